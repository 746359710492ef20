"""The four conjugate models. Data enter through their total, the sum of the n observations."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np

from .. import checks
from ..errors import InputError
from ..types import Real
from .distributions import Beta, Distribution, Gamma, Normal

Law = TypeVar("Law", bound=Distribution)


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
        worth = self.prior_worth(prior)
        size = worth + self.n
        return Normal((worth * prior.mean + total) / size, self.sd / size**0.5)

    def prior_worth(self, prior: Normal) -> float:
        return (self.sd / prior.sd) ** 2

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

    def prior_with(self, mean: Real, strength: Real) -> Gamma:
        return Gamma(strength, strength / mean)

    def mle(self, total: Real) -> Real:
        return self.n / total

    def data_weight(self, prior: Gamma, total: Real) -> Real:
        return total / (prior.rate + total)


MODELS = {
    "binomial": BinomialModel,
    "poisson": PoissonModel,
    "normal": NormalModel,
    "exponential": ExponentialModel,
}


def posterior(model: Model[Law], prior: Law, total: Real) -> Law:
    """The posterior after n observations that sum to `total`.

    >>> posterior(BinomialModel(20), Beta(2, 3), 7)
    Beta(a=9.0, b=16.0)
    """
    model.check_prior(prior)
    total = model.check_total(total)
    if model.n == 0:
        checks.require("total", total, np.equal(total, 0), "0 when there are no observations")
    return model.update(prior, total)
