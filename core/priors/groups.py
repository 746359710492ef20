"""The three kinds of groups that can be pooled: rates, counts and means."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..probability import tails
from ..probability.distributions import Beta, Distribution, Gamma, Normal
from ..types import Bools, Floats
from .evidence import BinomialEvidence, Evidence, NormalEvidence, PoissonEvidence


class Conditionals(NamedTuple):
    """Groups' posteriors given the prior's strength: a row a strength, with its `chance`.

    `moved` is the variance that doubt about the prior's mean adds to each of the `means`.
    """

    chance: Floats
    strength: Floats
    total: Floats
    size: Floats
    means: Floats
    prior_rest: Floats
    moved: Floats


@dataclass(frozen=True, eq=False)
class Groups(ABC):
    """Each group's `raw` value (NaN if it is empty) and `size`: trials, exposure, or 1/se²."""

    total: Floats
    size: Floats
    raw: Floats
    family: ClassVar[type[Distribution]]
    # The scale on which a raw value's variance does not depend on its mean.
    stable_scale: ClassVar[str] = "raw"

    @abstractmethod
    def evidence(self, held: Bools | slice) -> Evidence:
        """The marginal likelihood of the groups that hold data."""

    @abstractmethod
    def prior_with(self, mean: float, rest: float, strength: float) -> Distribution:
        """`rest` is 1 − mean, for a probability."""

    @abstractmethod
    def log_likelihood(self, prior: Any) -> float:
        """The log marginal likelihood."""

    @abstractmethod
    def matched(self, mean: Floats, between: Floats, given: Conditionals) -> Distribution:
        """The conjugate distribution with the mean and variance of the averaged conditionals.

        `between` is the variance of their means.
        """

    @abstractmethod
    def unit_variance(self, mean: float) -> float:
        """The variance of the raw value of a group of size 1."""

    def point_prior(self, mean: float, strength: float) -> Distribution:
        """A prior too strong to tell from the point `mean`, which may be an end of its range."""
        return self.prior_with(mean, 1, strength)

    @property
    def show_spread(self) -> bool:
        """Whether such groups can say anything of how their true values differ."""
        return True

    @property
    def telling(self) -> Bools:
        """The groups whose data count against a very wide prior."""
        return self.size > 0

    @property
    def log_size_of_one_event(self) -> float:
        """The log of the size in which one event is expected; −∞ if the data are not counts."""
        return -math.inf

    def stabilised(self, raw: Floats) -> Floats:
        return raw

    def unstabilised(self, values: Floats) -> Floats:
        return values


class MeanGroups(Groups):
    family = Normal

    def evidence(self, held: Bools | slice) -> Evidence:
        return NormalEvidence(self.raw[held], self.size[held])

    def prior_with(self, mean: float, rest: float, strength: float) -> Normal:
        return Normal(mean, strength**-0.5)

    def log_likelihood(self, prior: Normal) -> float:
        spread = np.hypot(prior.sd, self.size**-0.5)
        return float(Normal(prior.mean, spread).logpdf(self.raw).sum())

    def matched(self, mean: Floats, between: Floats, given: Conditionals) -> Normal:
        return Normal(mean, np.sqrt(between + given.chance @ (1 / (given.strength + given.size))))

    def unit_variance(self, mean: float) -> float:
        return 1.0


class CountGroups(Groups):
    family = Gamma
    stable_scale = "square root"

    def evidence(self, held: Bools | slice) -> Evidence:
        return PoissonEvidence(self.total[held], self.size[held])

    def prior_with(self, mean: float, rest: float, strength: float) -> Gamma:
        return Gamma(mean * strength, strength)

    def log_likelihood(self, prior: Gamma) -> float:
        total, size = self.total[self.size > 0], self.size[self.size > 0]
        after = Gamma(prior.shape + total, prior.rate + size)
        return _by_bayes_rule(prior, after, tails.gamma_logpdf(total + 1, size * after.centre))

    def matched(self, mean: Floats, between: Floats, given: Conditionals) -> Gamma:
        rate = mean / (between + given.chance @ (given.means / (given.strength + given.size)))
        return Gamma(mean * rate, rate)

    def unit_variance(self, mean: float) -> float:
        return mean

    def point_prior(self, mean: float, strength: float) -> Distribution:
        return self.prior_with(max(mean, 1e-100), 1, strength)

    @property
    def telling(self) -> Bools:
        return self.total > 0

    @property
    def log_size_of_one_event(self) -> float:
        return -math.log(max(self.total.sum() / self.size.sum(), 1e-300))

    def stabilised(self, raw: Floats) -> Floats:
        return 2 * np.sqrt(raw)

    def unstabilised(self, values: Floats) -> Floats:
        return values**2 / 4


class RateGroups(Groups):
    family = Beta
    stable_scale = "arcsine"

    def evidence(self, held: Bools | slice) -> Evidence:
        return BinomialEvidence(self.total[held], self.size[held])

    def prior_with(self, mean: float, rest: float, strength: float) -> Beta:
        return Beta(mean * strength, rest * strength)

    def log_likelihood(self, prior: Beta) -> float:
        total, size = self.total[self.size > 0], self.size[self.size > 0]
        after = Beta(prior.a + total, prior.b + (size - total))
        fit = tails.beta_logpdf(total + 1, size - total + 1, after.centre) - np.log1p(size)
        return _by_bayes_rule(prior, after, fit)

    def matched(self, mean: Floats, between: Floats, given: Conditionals) -> Beta:
        chance, both = given.chance, given.strength + given.size
        rests = ((given.size - given.total) + given.strength * given.prior_rest) / both
        within = (given.means * rests - given.moved) / (both + 1)
        worth = chance @ (within * both) / (between + chance @ within)
        return Beta(mean * worth, chance @ rests * worth)

    def unit_variance(self, mean: float) -> float:
        return mean * (1 - mean)

    def point_prior(self, mean: float, strength: float) -> Distribution:
        rest = float((self.size - self.total).sum() / self.size.sum())
        return self.prior_with(max(mean, 1e-100), max(rest, 1e-100), strength)

    @property
    def show_spread(self) -> bool:
        # Single trials say nothing of how their probabilities differ.
        return bool(self.size.max() > 1)

    @property
    def telling(self) -> Bools:
        return (self.total > 0) & (self.total < self.size)

    @property
    def log_size_of_one_event(self) -> float:
        share = self.total.sum() / self.size.sum()
        return -math.log(max(min(share, 1 - share), 1e-300))

    def stabilised(self, raw: Floats) -> Floats:
        return np.arcsin(2 * raw - 1)

    def unstabilised(self, values: Floats) -> Floats:
        return (np.sin(values) + 1) / 2


def _by_bayes_rule(prior: Distribution, after: Distribution, fit: Floats) -> float:
    """Evidence is likelihood × prior / posterior at any θ. `fit` is at the posterior's centre."""
    return float((fit + prior.logpdf(after.centre) - after.logpdf(after.centre)).sum())
