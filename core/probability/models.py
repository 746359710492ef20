"""The four conjugate models. Data enter through their total, the sum of the n observations."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar, overload

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..types import Real
from .distributions import Beta, Distribution, Gamma, Normal
from .mixture import Mixture, parts_of

Law = TypeVar("Law", bound=Distribution)


@dataclass(frozen=True)
class Improper:
    """A conjugate prior's limit that has no finite area.

    That is Beta(shape, shape), Gamma(shape, 0), or for a normal mean the flat prior.
    """

    shape: float = 1.0

    def __post_init__(self) -> None:
        checks.settle(self, shape=checks.non_negative("shape", self.shape))


@dataclass(frozen=True)
class Model(ABC, Generic[Law]):
    n: int
    title: ClassVar[str]
    parameter: ClassVar[str]
    family: ClassVar[type[Distribution]]

    def __post_init__(self) -> None:
        checks.settle(self, n=checks.count("n", self.n))

    @abstractmethod
    def check_total(self, total: Real) -> Real:
        """The total as a float, if n observations can sum to it."""

    @abstractmethod
    def update(self, prior: Law, total: Real) -> Law:
        """The conjugate posterior; an array of totals gives an array of posteriors."""

    @abstractmethod
    def prior_worth(self, prior: Law) -> float:
        """The number of observations that the prior is worth."""

    @abstractmethod
    def prior_with(self, mean: Real, strength: Real) -> Law:
        """The conjugate prior with this mean that is worth `strength` observations."""

    @abstractmethod
    def update_improper(self, prior: Improper, total: Real) -> Law:
        """The posterior, for at least one observation."""

    def likelihood(self, total: Real) -> Law:
        """The likelihood scaled to unit area, which is the posterior under a flat prior."""
        return self.update_improper(Improper(), total)

    def likelihood_area(self, total: Real) -> Real:
        """The log of the integral over θ of the total's probability, or density."""
        return -np.log(self.n)

    def log_evidence(self, prior: Law, total: Real) -> Real:
        """The log prior predictive probability, or density, of the total."""
        if self.n == 0:
            return 0.0 * total
        # Bayes' rule holds at any θ. At the posterior mean no large terms cancel.
        after = self.update(prior, total)
        theta = np.minimum(after.mean, np.nextafter(after.support[1], 0))
        fit = self.likelihood(total).logpdf(theta) + self.likelihood_area(total)
        return fit + prior.logpdf(theta) - after.logpdf(theta)

    def reweight(self, prior: Mixture, total: Real) -> list[Real]:
        """The components' posterior probabilities, which follow their evidence."""
        pairs = zip(prior.weights, prior.components, strict=True)
        with np.errstate(divide="ignore"):
            logs = [np.log(weight) + self.log_evidence(law, total) for weight, law in pairs]
        return list(scipy.special.softmax(np.broadcast_arrays(*logs), axis=0))

    def revise(self, prior: Any, total: Real) -> Distribution:
        """Like `update`, for mixtures too."""
        if not isinstance(prior, Mixture):
            return self.update(prior, total)
        components = [self.update(law, total) for law in prior.components]
        return Mixture(self.reweight(prior, total), components)

    def mle(self, total: Real) -> Real:
        return total / self.n

    def data_weight(self, prior: Law, total: Real) -> Real:
        """The w in: posterior mean = w·MLE + (1 − w)·prior mean."""
        return self.n / (self.n + self.prior_worth(prior))

    def check_prior(self, prior: Distribution) -> None:
        if not isinstance(prior, self.family):
            need = f"a {self.family.__name__} for the {self.title.lower()} model"
            raise InputError("prior", f"must be {need}, got {prior!r}")


@dataclass(frozen=True)
class BinomialModel(Model[Beta]):
    """n trials, each a success with probability θ."""

    title = "Binomial"
    parameter = "success probability"
    family = Beta

    def check_total(self, total: Real) -> Real:
        total = checks.whole("total", total)
        checks.require("total", total, total <= self.n, f"at most the {self.n:,} trials")
        return total

    def update(self, prior: Beta, total: Real) -> Beta:
        return Beta(prior.a + total, prior.b + (self.n - total))

    def prior_worth(self, prior: Beta) -> float:
        return prior.a + prior.b

    def update_improper(self, prior: Improper, total: Real) -> Beta:
        a, b = prior.shape + total, prior.shape + (self.n - total)
        _require_proper(np.minimum(a, b), "a success and a failure")
        return Beta(a, b)

    def likelihood_area(self, total: Real) -> Real:
        return -np.log1p(self.n)

    def prior_with(self, mean: Real, strength: Real) -> Beta:
        # Not (1 − mean)·strength, which turns 0.9 and 10 into a b just short of 1.
        return Beta(mean * strength, strength - mean * strength)


@dataclass(frozen=True)
class PoissonModel(Model[Gamma]):
    """n counts, each with mean θ."""

    title = "Poisson"
    parameter = "mean count"
    family = Gamma

    def check_total(self, total: Real) -> Real:
        return checks.whole("total", total)

    def update(self, prior: Gamma, total: Real) -> Gamma:
        return Gamma(prior.shape + total, prior.rate + self.n)

    def prior_worth(self, prior: Gamma) -> float:
        return prior.rate

    def update_improper(self, prior: Improper, total: Real) -> Gamma:
        _require_proper(prior.shape + total, "a count above zero")
        return Gamma(prior.shape + total, self.n)

    def prior_with(self, mean: Real, strength: Real) -> Gamma:
        return Gamma(mean * strength, strength)


@dataclass(frozen=True)
class NormalModel(Model[Normal]):
    """n measurements with mean θ and a known sd."""

    sd: float
    title = "Normal"
    parameter = "mean"
    family = Normal

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.settle(self, sd=checks.positive("sd", self.sd))

    def check_total(self, total: Real) -> Real:
        return checks.finite("total", total)

    def update(self, prior: Normal, total: Real) -> Normal:
        if self.n == 0:
            return Normal(prior.mean + total, prior.sd)
        # As shares of a hypotenuse the weights cannot overflow, whatever the scales.
        error = self.sd / self.n**0.5
        both = np.hypot(error, prior.sd)
        kept, gained = error / both, prior.sd / both
        return Normal(kept**2 * prior.mean + gained**2 * (total / self.n), error * gained)

    def update_improper(self, prior: Improper, total: Real) -> Normal:
        return Normal(total / self.n, self.sd / self.n**0.5)

    def log_evidence(self, prior: Normal, total: Real) -> Real:
        return self.total_law(prior).logpdf(total) if self.n else 0.0 * total

    def total_law(self, prior: Normal) -> Normal:
        """The prior predictive law of the total."""
        return Normal(self.n * prior.mean, np.hypot(self.sd * self.n**0.5, self.n * prior.sd))

    def prior_worth(self, prior: Normal) -> float:
        return self.sd / prior.sd * (self.sd / prior.sd)

    def prior_with(self, mean: Real, strength: Real) -> Normal:
        return Normal(mean, self.sd / strength**0.5)


@dataclass(frozen=True)
class ExponentialModel(Model[Gamma]):
    """n waiting times with rate θ."""

    title = "Exponential"
    parameter = "rate"
    family = Gamma

    def check_total(self, total: Real) -> Real:
        return checks.positive("total", total) if self.n else checks.finite("total", total)

    def update(self, prior: Gamma, total: Real) -> Gamma:
        return Gamma(prior.shape + self.n, prior.rate + total)

    def prior_worth(self, prior: Gamma) -> float:
        return prior.shape

    def update_improper(self, prior: Improper, total: Real) -> Gamma:
        return Gamma(prior.shape + self.n, total)

    def likelihood_area(self, total: Real) -> Real:
        return np.log(self.n) - 2 * np.log(total)

    def prior_with(self, mean: Real, strength: Real) -> Gamma:
        return Gamma(strength, strength / mean)

    def mle(self, total: Real) -> Real:
        return self.n / total

    def data_weight(self, prior: Gamma, total: Real) -> Real:
        return total / (prior.rate + total)


MODELS: dict[str, type[Model[Any]]] = {
    "binomial": BinomialModel,
    "poisson": PoissonModel,
    "normal": NormalModel,
    "exponential": ExponentialModel,
}


def _require_proper(parameter: Real, need: str) -> None:
    if np.any(parameter <= 0):
        raise InputError(
            "prior",
            "the posterior is improper: like this prior it has infinite area, so it gives no "
            f"estimate or interval. The data need {need}, or else choose a proper prior",
        )


@overload
def posterior(model: Model[Law], prior: Mixture, total: Real) -> Mixture: ...
@overload
def posterior(model: Model[Law], prior: Law | Improper, total: Real) -> Law: ...
def posterior(model: Model[Any], prior: Distribution | Improper, total: Real) -> Distribution:
    """The posterior after n observations that sum to `total`.

    >>> posterior(BinomialModel(20), Beta(2, 3), 7)
    Beta(a=9.0, b=16.0)
    """
    total = model.check_total(total)
    if model.n == 0:
        checks.require("total", total, np.equal(total, 0), "0 when there are no observations")
    if isinstance(prior, Improper):
        _require_proper(model.n, "at least one observation")
        return model.update_improper(prior, total)
    model.check_prior(parts_of(prior)[0][1])
    return model.revise(prior, total)
