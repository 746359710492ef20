"""Losses L(θ, a), each with its expectation under a posterior and the action that minimises it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..types import Real
from .distributions import Beta, Distribution, Gamma


class Loss(ABC):
    title: ClassVar[str]
    formula: ClassVar[str]
    action_title: ClassVar[str]
    # Whether the loss has a corner at a = θ, which quadrature must not straddle.
    cornered: ClassVar[bool] = False

    @abstractmethod
    def __call__(self, theta: Real, action: Real) -> Real: ...

    @abstractmethod
    def bayes_action(self, posterior: Distribution) -> Real: ...

    @abstractmethod
    def expected(self, posterior: Distribution, action: Real) -> Real:
        """E L(θ, action) when θ follows `posterior`."""

    @property
    @abstractmethod
    def growth(self) -> float:
        """The power of a at which the loss grows as a → ∞. It decides which risks are finite."""


@dataclass(frozen=True)
class SquaredLoss(Loss):
    title = "Squared"
    formula = "(a − θ)²"
    action_title = "posterior mean"
    growth = 2

    def __call__(self, theta: Real, action: Real) -> Real:
        return np.subtract(action, theta) ** 2

    def bayes_action(self, posterior: Distribution) -> Real:
        return posterior.mean

    def expected(self, posterior: Distribution, action: Real) -> Real:
        return posterior.variance + self(posterior.mean, action)


@dataclass(frozen=True)
class AbsoluteLoss(Loss):
    title = "Absolute"
    formula = "|a − θ|"
    action_title = "posterior median"
    cornered = True
    growth = 1

    def __call__(self, theta: Real, action: Real) -> Real:
        return np.abs(np.subtract(action, theta))

    def bayes_action(self, posterior: Distribution) -> Real:
        return posterior.median

    def expected(self, posterior: Distribution, action: Real) -> Real:
        return 2 * QuantileLoss(0.5).expected(posterior, action)


@dataclass(frozen=True)
class ZeroOneLoss(Loss):
    epsilon: float
    title = "Zero-one"
    formula = "0 if |a − θ| < ε, else 1"
    action_title = "centre of the most probable window of width 2ε"
    growth = 0

    def __post_init__(self) -> None:
        checks.settle(
            self, epsilon=checks.single("epsilon", checks.positive("epsilon", self.epsilon))
        )

    def __call__(self, theta: Real, action: Real) -> Real:
        # A distance of exactly ε is a miss, whichever way rounding moved it.
        rounding = 4 * np.finfo(float).eps * np.maximum(np.abs(theta), np.abs(action))
        reach = self.epsilon - np.minimum(rounding, self.epsilon / 2)
        return 1.0 * (np.abs(np.subtract(action, theta)) >= reach)

    def bayes_action(self, posterior: Distribution) -> Real:
        return posterior.best_window(self.epsilon)

    def expected(self, posterior: Distribution, action: Real) -> Real:
        low, high = np.subtract(action, self.epsilon), np.add(action, self.epsilon)
        # A window meant to reach an end may round short of it, where a steep law has real mass.
        (floor, ceiling), rounding = posterior.support, 1e-15 * np.abs(action)
        low = np.where(low <= floor + rounding, np.minimum(low, floor), low)
        high = np.where(high >= ceiling - rounding, np.maximum(high, ceiling), high)
        return posterior.cdf(low) + posterior.sf(high)


@dataclass(frozen=True)
class LinexLoss(Loss):
    c: float
    title = "LINEX"
    formula = "exp(c(a − θ)) − c(a − θ) − 1"
    action_title = "−(1/c) log E exp(−cθ)"

    def __post_init__(self) -> None:
        checks.settle(self, c=checks.single("c", checks.finite("c", self.c)))
        checks.require("c", self.c, self.c != 0, "other than zero")

    @property
    def growth(self) -> float:
        return math.inf if self.c > 0 else 1

    def __call__(self, theta: Real, action: Real) -> Real:
        return _above_tangent(self.c * np.subtract(action, theta))

    def bayes_action(self, posterior: Distribution) -> Real:
        log_mgf = posterior.log_mgf(-self.c)
        if np.isinf(log_mgf).any():
            cause = f"at {self.c:g} the prior's tail gives every action an infinite expected loss"
            raise InputError("c", cause)
        return -log_mgf / self.c

    def expected(self, posterior: Distribution, action: Real) -> Real:
        # The least expected loss is a difference that cancels when the posterior is narrow.
        least = posterior.log_mgf(-self.c) + self.c * posterior.mean
        leading = (self.c * posterior.sd) ** 2 / 2
        least = np.where(leading < 1e-8 * np.abs(self.c * posterior.mean), leading, least)
        return least + _above_tangent(self.c * np.subtract(action, posterior.mean) + least)


@dataclass(frozen=True)
class QuantileLoss(Loss):
    q: float
    title = "Quantile"
    formula = "(1 − q)(a − θ) if a > θ, else q(θ − a)"
    action_title = "posterior q-quantile"
    cornered = True
    growth = 1

    def __post_init__(self) -> None:
        checks.settle(self, q=checks.single("q", checks.fraction("q", self.q)))

    def __call__(self, theta: Real, action: Real) -> Real:
        miss = np.subtract(action, theta)
        return np.abs(miss * ((miss > 0) - self.q))

    def bayes_action(self, posterior: Distribution) -> Real:
        return posterior.quantile(self.q)

    def expected(self, posterior: Distribution, action: Real) -> Real:
        share = posterior.cdf(action) - self.q
        return np.subtract(action, posterior.mean) * share + _shortfall(posterior, action)


class ScaledSquaredLoss(Loss):
    """Squared loss on a scale φ. An action outside φ's domain loses without limit."""

    domain: ClassVar[tuple[float, float]]
    domain_title: ClassVar[str]
    growth = 0

    @abstractmethod
    def scale(self, x: Real) -> Real: ...

    @abstractmethod
    def centre(self, posterior: Distribution) -> Real:
        """E φ(θ)."""

    @abstractmethod
    def spread(self, posterior: Distribution) -> Real:
        """The variance of φ(θ)."""

    def __call__(self, theta: Real, action: Real) -> Real:
        with np.errstate(invalid="ignore"):
            miss = self.scale(action) - self.scale(theta)
        return np.where(np.equal(action, theta), 0.0, np.where(np.isnan(miss), np.inf, miss**2))[()]

    def expected(self, posterior: Distribution, action: Real) -> Real:
        return (self.scale(action) - self.centre(posterior)) ** 2 + self.spread(posterior)


@dataclass(frozen=True)
class LogSquaredLoss(ScaledSquaredLoss):
    title = "Squared, log scale"
    formula = "(log a − log θ)²"
    action_title = "exp E log θ"
    domain, domain_title = (0, math.inf), "positive"

    def scale(self, x: Real) -> Real:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(x, 0.0))

    def centre(self, posterior: Distribution) -> Real:
        return posterior.mean_log()

    def spread(self, posterior: Distribution) -> Real:
        if isinstance(posterior, Beta):
            return _trigamma(posterior.a) - _trigamma(posterior.a + posterior.b)
        assert isinstance(posterior, Gamma)
        return _trigamma(posterior.shape)

    def bayes_action(self, posterior: Distribution) -> Real:
        return np.exp(self.centre(posterior))


@dataclass(frozen=True)
class LogitSquaredLoss(ScaledSquaredLoss):
    title = "Squared, logit scale"
    formula = "(logit a − logit θ)²"
    action_title = "the a with logit a = E logit θ"
    domain, domain_title = (0, 1), "a probability"

    def scale(self, x: Real) -> Real:
        return scipy.special.logit(np.clip(x, 0.0, 1.0))

    def centre(self, posterior: Distribution) -> Real:
        return posterior.mean_logit()

    def spread(self, posterior: Distribution) -> Real:
        assert isinstance(posterior, Beta)
        return _trigamma(posterior.a) + _trigamma(posterior.b)

    def bayes_action(self, posterior: Distribution) -> Real:
        return scipy.special.expit(self.centre(posterior))


LOSSES: dict[str, type[Loss]] = {
    "squared": SquaredLoss,
    "absolute": AbsoluteLoss,
    "zero_one": ZeroOneLoss,
    "linex": LinexLoss,
    "quantile": QuantileLoss,
    "log": LogSquaredLoss,
    "logit": LogitSquaredLoss,
}


def _above_tangent(x: Real) -> Real:
    """exp(x) − x − 1, without cancellation near 0."""
    with np.errstate(over="ignore"):
        plain = np.expm1(x) - np.minimum(x, 1e300)
        return np.where(np.abs(x) < 1e-5, x * x * (0.5 + x / 6), plain)[()]


def _shortfall(law: Distribution, x: Real) -> Real:
    """E[(mean − θ); θ < x]. In these families it is the density of a neighbouring law."""
    if isinstance(law, Beta):
        law, variance = Beta(law.a + 1, law.b + 1), law.variance
    elif isinstance(law, Gamma):
        law, variance = Gamma(law.shape + 1, law.rate), law.variance
    else:
        variance = law.variance
    return variance * law.pdf(x)


def _trigamma(x: Real) -> Real:
    return scipy.special.zeta(2, x)
