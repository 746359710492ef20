"""Losses L(θ, a), each with its expectation under a posterior and the action that minimises it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..types import FloatOrArray, Floats
from .best_action import best_action
from .distributions import Distribution, DistributionLike, as_distribution


class InfiniteLossError(InputError):
    """Every action has an infinite expected loss, so there is no Bayes action."""


class Loss(ABC):
    """The price L(θ, a) of the action a when the truth is θ.

    A loss needs only `__call__`: its expectation and its Bayes action then come from quadrature.
    The attributes tell the risk calculations which closed forms and short cuts hold.

    Attributes
    ----------
    title, formula, tex, action_title : str
        Its name, its formula as text and as LaTeX, and the name of its Bayes action.
    symbols : mapping
        For each of its parameters, the symbol that stands for it in `tex`.
    has_minimax : bool
        `minimax` can solve it. That takes a `growth` and its own `_bayes_action`, and a `window`,
        a `quantile`, or the `derivatives` and `in_units` of a smooth convex loss.
    domain : tuple of float
        The values of θ for which it is defined, which `domain_title` puts into words.
    growth : float or None
        The power of a at which it grows as a → ∞, which decides which risks are finite. None if
        nothing is known of its shape, and then no short cut is taken.
    cornered : bool
        It has a corner at a = θ.
    smooth : bool
        It is smooth except where its `switches` change sign.
    translation_invariant : bool
        It depends on a − θ alone.
    homogeneity : float or None
        The power p, if L(kθ, ka) = k^p L(θ, a).
    quadratic, rescaled : bool
        It is (φ(a) − φ(θ))² for φ = `scale`; and φ is not the identity.
    quantile, window, tilt : float
        The q of a loss that is linear on each side, the ε of a zero-one loss, and the c of an
        exponential penalty exp(c(a − θ)). Zero for other losses.
    """

    title: ClassVar[str] = "Your own"
    action_title: ClassVar[str] = "action with the least posterior expected loss"
    symbols: ClassVar[Mapping[str, str]] = {}
    has_minimax: ClassVar[bool] = False
    formula = tex = "L(θ, a)"
    domain, domain_title = (-math.inf, math.inf), "a number"
    growth: float | None = None
    homogeneity: float | None = None
    cornered = smooth = translation_invariant = quadratic = rescaled = False
    quantile = window = tilt = 0.0

    @abstractmethod
    def __call__(self, theta: ArrayLike, action: ArrayLike) -> Floats:
        """L(θ, action), for arguments that broadcast."""

    def expected(self, posterior: DistributionLike, action: ArrayLike) -> Floats:
        """E L(θ, action) when θ follows `posterior`."""
        actions = checks.floats("action", action)[()]
        return self._expected(as_distribution("posterior", posterior), actions)

    def bayes_action(self, posterior: DistributionLike) -> FloatOrArray:
        """The action with the least expected loss when θ follows `posterior`."""
        return self._bayes_action(as_distribution("posterior", posterior))

    @classmethod
    def suits(cls, support: tuple[float, float]) -> bool:
        """Whether the loss is defined for every θ of a parameter space."""
        return cls.domain[0] <= support[0] and support[1] <= cls.domain[1]

    def breaks(self, action: FloatOrArray) -> list[FloatOrArray]:
        """The θ at which the loss of this action jumps or has a corner."""
        return [action] if self.cornered else []

    def breaks_between(self, actions: Floats, low: float, high: float) -> Floats:
        """The same for a list of actions, all together. Those beyond the range may be left out."""
        return np.ravel(np.array(self.breaks(actions)))

    def derivatives(self, theta: Floats, scaled: Floats) -> tuple[Floats, FloatOrArray]:
        """The first and second derivatives in the action, on its scale, of a smooth convex loss."""
        if not self.quadratic:
            raise InputError("loss", f"the {self.title.lower()} loss has no known derivatives")
        return 2 * (scaled - self.scale(theta)), 2.0

    def in_units(self, unit: float) -> tuple["Loss", float]:
        """The loss when θ and a are counted in this unit, and the factor that restores its size."""
        if self.homogeneity is None:
            raise InputError("loss", f"the {self.title.lower()} loss cannot be rescaled")
        return self, unit**self.homogeneity

    def switches(self, theta: Floats, scaled: Floats) -> Floats:
        """Quantities, along a new first axis, whose changes of sign mark its jumps and corners."""
        marks = self.breaks(scaled) if self.smooth else [scaled]
        shape = np.broadcast(theta, scaled).shape
        return np.array([mark - theta for mark in marks]).reshape(len(marks), *shape)

    def scale(self, x: Floats) -> Floats:
        """φ(x). Actions are carried on this scale, where none rounds to an end of the domain."""
        return x

    def unscale(self, scaled: Floats) -> Floats:
        """The inverse of `scale`."""
        return scaled

    def on_scale(self, theta: Floats, scaled: Floats) -> Floats:
        """The loss of an action that is given on the loss's own scale."""
        return self(theta, scaled)

    def bayes_on_scale(self, posterior: Distribution) -> Floats:
        """The Bayes action, on the loss's own scale."""
        return np.asarray(self._bayes_action(posterior))

    def expected_on_scale(self, posterior: Distribution, scaled: Floats) -> Floats:
        """The expected loss of an action that is given on the loss's own scale."""
        return self._expected(posterior, scaled)

    def _breaks_under(self, posterior: Distribution, action: FloatOrArray) -> list[FloatOrArray]:
        """The same breaks, for a loss that has to search for them where the posterior lies."""
        return self.breaks(action)

    def _expected(self, posterior: Distribution, action: FloatOrArray) -> Floats:
        breaks = [action, *self._breaks_under(posterior, action)]
        return posterior.expect(lambda theta: self(theta, action), breaks)

    def _bayes_action(self, posterior: Distribution) -> FloatOrArray:
        action = best_action(posterior, self, lambda action: self._expected(posterior, action))
        if np.isnan(action).any():
            cause = "under this prior no action has a least, finite expected loss"
            raise InfiniteLossError("loss", cause)
        return action


class ErrorLoss(Loss):
    """A loss that depends on the error a − θ alone."""

    smooth = translation_invariant = True


@dataclass(frozen=True)
class SquaredLoss(ErrorLoss):
    """L(θ, a) = (a − θ)². Its Bayes action is the posterior mean.

    Examples
    --------
    >>> SquaredLoss().bayes_action(Beta(2, 3))
    0.4
    """

    title = "Squared"
    has_minimax = True
    formula = "(a − θ)²"
    tex = r"(a - \theta)^2"
    action_title = "posterior mean"
    growth = 2
    quadratic = True
    homogeneity = 2

    def __call__(self, theta: ArrayLike, action: ArrayLike) -> Floats:
        return np.subtract(action, theta) ** 2

    def _bayes_action(self, posterior: Distribution) -> FloatOrArray:
        if np.isinf(posterior.mean).any():
            raise InfiniteLossError(
                "prior", "its tail gives every action an infinite expected loss"
            )
        return posterior.mean

    def _expected(self, posterior: Distribution, action: FloatOrArray) -> Floats:
        return posterior.variance + self(posterior.mean, action)


@dataclass(frozen=True)
class AbsoluteLoss(ErrorLoss):
    """L(θ, a) = |a − θ|. Its Bayes action is the posterior median."""

    title = "Absolute"
    has_minimax = True
    formula = "|a − θ|"
    tex = r"|a - \theta|"
    action_title = "posterior median"
    cornered = True
    quantile = 0.5
    homogeneity = 1
    growth = 1

    def __call__(self, theta: ArrayLike, action: ArrayLike) -> Floats:
        return np.abs(np.subtract(action, theta))

    def _bayes_action(self, posterior: Distribution) -> FloatOrArray:
        return posterior.median

    def _expected(self, posterior: Distribution, action: FloatOrArray) -> Floats:
        return 2 * QuantileLoss(0.5).expected(posterior, action)


@dataclass(frozen=True)
class ZeroOneLoss(ErrorLoss):
    """L(θ, a) = 0 if |a − θ| < ε, and 1 otherwise.

    Its Bayes action is the centre of the most probable window of width 2ε, which is the posterior
    mode only as ε → 0.

    Parameters
    ----------
    epsilon : float
        The positive error ε from which on an estimate is a miss.
    """

    epsilon: float
    title = "Zero-one"
    symbols: ClassVar[Mapping[str, str]] = {"epsilon": r"\varepsilon"}
    has_minimax = True
    formula = "0 if |a − θ| < ε, else 1"
    tex = r"\mathbf{1}(|a - \theta| \ge \varepsilon)"
    action_title = "centre of the most probable window of width 2ε"
    growth = 0

    def __post_init__(self) -> None:
        checks.settle(self, epsilon=checks.positive.one("epsilon", self.epsilon))
        checks.settle(self, window=self.epsilon)

    def breaks(self, action: FloatOrArray) -> list[FloatOrArray]:
        return [action - self.epsilon, action + self.epsilon]

    def __call__(self, theta: ArrayLike, action: ArrayLike) -> Floats:
        # A distance of exactly ε is a miss, whichever way rounding moved it.
        rounding = 4 * np.finfo(float).eps * np.maximum(np.abs(theta), np.abs(action))
        reach = self.epsilon - np.minimum(rounding, self.epsilon / 2)
        return (np.abs(np.subtract(action, theta)) >= reach).astype(float)

    def _bayes_action(self, posterior: Distribution) -> FloatOrArray:
        return posterior.best_window(self.epsilon)

    def _expected(self, posterior: Distribution, action: FloatOrArray) -> Floats:
        low, high = np.subtract(action, self.epsilon), np.add(action, self.epsilon)
        # A window meant to reach an end may round short of it, where a steep law has real mass.
        (floor, ceiling), rounding = posterior.support, 1e-15 * np.abs(action)
        low = np.where(low <= floor + rounding, np.minimum(low, floor), low)
        high = np.where(high >= ceiling - rounding, np.maximum(high, ceiling), high)
        return posterior.cdf(low) + posterior.sf(high)


@dataclass(frozen=True)
class LinexLoss(ErrorLoss):
    """L(θ, a) = exp(c(a − θ)) − c(a − θ) − 1, with the Bayes action −(1/c) log E exp(−cθ).

    Parameters
    ----------
    c : float
        Not zero. If it is positive, overestimates cost exponentially and underestimates linearly.

    References
    ----------
    Zellner (1986), Bayesian estimation and prediction using asymmetric loss functions.
    """

    c: float
    title = "LINEX"
    symbols: ClassVar[Mapping[str, str]] = {"c": "c"}
    has_minimax = True
    formula = "exp(c(a − θ)) − c(a − θ) − 1"
    tex = r"e^{c(a - \theta)} - c(a - \theta) - 1"
    action_title = "−(1/c) log E exp(−cθ)"

    def __post_init__(self) -> None:
        checks.settle(self, c=checks.single("c", checks.finite("c", self.c)))
        checks.require("c", self.c, self.c != 0, "other than zero")
        checks.settle(self, tilt=self.c, growth=math.inf if self.c > 0 else 1)

    def __call__(self, theta: ArrayLike, action: ArrayLike) -> Floats:
        return _above_tangent(self.c * np.subtract(action, theta))

    def derivatives(self, theta: Floats, scaled: Floats) -> tuple[Floats, FloatOrArray]:
        growth = np.expm1(self.c * (scaled - theta))
        return self.c * growth, self.c**2 * (1 + growth)

    def in_units(self, unit: float) -> tuple[Loss, float]:
        return LinexLoss(self.c * unit), 1.0

    def _bayes_action(self, posterior: Distribution) -> FloatOrArray:
        log_mgf = posterior.log_mgf(-self.c)
        if np.isinf(log_mgf).any():
            cause = f"at {self.c:g} the prior's tail gives every action an infinite expected loss"
            raise InfiniteLossError("c", cause)
        return -log_mgf / self.c

    def _expected(self, posterior: Distribution, action: FloatOrArray) -> Floats:
        # The least expected loss is a difference that cancels when the posterior is narrow.
        if np.isinf(posterior.mean).any():
            return np.full(np.broadcast(posterior.mean, action).shape, np.inf)[()]
        least = posterior.log_mgf(-self.c) + self.c * posterior.mean
        leading = (self.c * posterior.sd) ** 2 / 2
        least = np.where(leading < 1e-8 * np.abs(self.c * posterior.mean), leading, least)
        return least + _above_tangent(self.c * np.subtract(action, posterior.mean) + least)


@dataclass(frozen=True)
class QuantileLoss(ErrorLoss):
    """L(θ, a) = (1 − q)(a − θ) if a > θ, and q(θ − a) otherwise.

    Its Bayes action is the posterior q-quantile.

    Parameters
    ----------
    q : float
        Strictly between 0 and 1. Above ½, underestimates cost more than overestimates.
    """

    q: float
    title = "Quantile"
    symbols: ClassVar[Mapping[str, str]] = {"q": "q"}
    has_minimax = True
    formula = "(1 − q)(a − θ) if a > θ, else q(θ − a)"
    tex = r"\max((1 - q)(a - \theta), q(\theta - a))"
    action_title = "posterior q-quantile"
    cornered = True
    homogeneity = 1
    growth = 1

    def __post_init__(self) -> None:
        checks.settle(self, q=checks.single("q", checks.fraction("q", self.q)))
        checks.settle(self, quantile=self.q)

    def __call__(self, theta: ArrayLike, action: ArrayLike) -> Floats:
        miss = np.subtract(action, theta)
        return np.abs(miss * ((miss > 0) - self.q))

    def _bayes_action(self, posterior: Distribution) -> FloatOrArray:
        return posterior.quantile(self.q)

    def _expected(self, posterior: Distribution, action: FloatOrArray) -> Floats:
        share = posterior.cdf(action) - self.q
        with np.errstate(invalid="ignore"):
            value = np.subtract(action, posterior.mean) * share + posterior.shortfall(action)
        return np.where(np.isinf(posterior.mean), np.inf, value)[()]


class ScaledSquaredLoss(Loss):
    """Squared loss on a scale φ. An action outside φ's domain loses without limit."""

    growth = 0
    has_minimax = quadratic = True
    smooth = rescaled = True

    @abstractmethod
    def moments(self, posterior: Distribution) -> tuple[FloatOrArray, FloatOrArray]:
        """The mean and the variance of φ(θ)."""

    def __call__(self, theta: ArrayLike, action: ArrayLike) -> Floats:
        theta, action = checks.floats("theta", theta), checks.floats("action", action)
        with np.errstate(invalid="ignore"):
            miss = self.scale(action) - self.scale(theta)
        return np.where(action == theta, 0.0, np.where(np.isnan(miss), np.inf, miss**2))[()]

    def on_scale(self, theta: Floats, scaled: Floats) -> Floats:
        truth = self.scale(theta)
        with np.errstate(invalid="ignore"):
            return np.where(scaled == truth, 0.0, (scaled - truth) ** 2)

    def bayes_on_scale(self, posterior: Distribution) -> Floats:
        return np.asarray(self.moments(posterior)[0])

    def expected_on_scale(self, posterior: Distribution, scaled: Floats) -> Floats:
        mean, variance = self.moments(posterior)
        return (scaled - mean) ** 2 + variance

    def _bayes_action(self, posterior: Distribution) -> FloatOrArray:
        return self.unscale(self.bayes_on_scale(posterior))

    def _expected(self, posterior: Distribution, action: FloatOrArray) -> Floats:
        return self.expected_on_scale(posterior, self.scale(np.asarray(action)))


@dataclass(frozen=True)
class LogSquaredLoss(ScaledSquaredLoss):
    """L(θ, a) = (log a − log θ)², for a positive θ. Its Bayes action is exp E log θ."""

    title = "Squared, log scale"
    formula = "(log a − log θ)²"
    tex = r"(\log a - \log \theta)^2"
    action_title = "exp E log θ"
    domain, domain_title = (0, math.inf), "positive"
    homogeneity = 0

    def scale(self, x: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(x, 0.0))

    def unscale(self, scaled: Floats) -> Floats:
        return np.exp(scaled)

    def moments(self, posterior: Distribution) -> tuple[FloatOrArray, FloatOrArray]:
        return posterior.log_moments()


@dataclass(frozen=True)
class LogitSquaredLoss(ScaledSquaredLoss):
    """L(θ, a) = (logit a − logit θ)², for a probability θ.

    Its Bayes action is the a with logit a = E logit θ.
    """

    title = "Squared, logit scale"
    formula = "(logit a − logit θ)²"
    tex = r"(\mathrm{logit}\, a - \mathrm{logit}\, \theta)^2"
    action_title = "the a with logit a = E logit θ"
    domain, domain_title = (0, 1), "a probability"

    def scale(self, x: Floats) -> Floats:
        return scipy.special.logit(np.clip(x, 0.0, 1.0))

    def unscale(self, scaled: Floats) -> Floats:
        return scipy.special.expit(scaled)

    def moments(self, posterior: Distribution) -> tuple[FloatOrArray, FloatOrArray]:
        return posterior.logit_moments()


LOSSES: dict[str, type[Loss]] = {
    "squared": SquaredLoss,
    "absolute": AbsoluteLoss,
    "zero_one": ZeroOneLoss,
    "linex": LinexLoss,
    "quantile": QuantileLoss,
    "log": LogSquaredLoss,
    "logit": LogitSquaredLoss,
}


def _above_tangent(x: FloatOrArray) -> Floats:
    """exp(x) − x − 1, without cancellation near 0."""
    with np.errstate(over="ignore"):
        plain = np.expm1(x) - np.minimum(x, 1e300)
        return np.where(np.abs(x) < 1e-5, x * x * (0.5 + x / 6), plain)[()]
