"""The three kinds of groups that can be pooled: rates, counts and means."""

import functools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ... import checks
from ...errors import InputError
from ...probability import tails
from ...probability.distributions import Beta, Distribution, Gamma, Normal
from ...results import Labels, Result, labels_of
from ...types import Bools, FloatOrArray, Floats, Ints
from ..limits import LARGEST_VALUE, MOST_GROUPS
from .hyperposterior import (
    CountsHyperposterior,
    Hyperposterior,
    MeansHyperposterior,
    Population,
    RatesHyperposterior,
)
from .marginal_likelihood import (
    BinomialLikelihood,
    MarginalLikelihood,
    NormalLikelihood,
    PoissonLikelihood,
)


class Conditionals(NamedTuple):
    """Groups' posteriors given the prior's strength: a row a strength, with its `chance`.

    `moved` is the variance that uncertainty about the prior's mean adds to each of the `means`.
    """

    chance: Floats
    strength: Floats
    total: Floats
    size: Floats
    means: Floats
    prior_rest: Floats
    moved: Floats


@dataclass(frozen=True, eq=False)
class Groups(Result, ABC):
    """The data of many groups, of one of three kinds: rates, counts or means.

    Attributes
    ----------
    size : ndarray
        Each group's trials, exposure, or 1/se².
    raw : ndarray
        Its own estimate, which is NaN if it is empty.
    total : ndarray
        Their product: the successes or the count.
    labels : sequence or None
        The groups' names.
    """

    total: Floats
    size: Floats
    raw: Floats
    labels: Labels = None
    family: ClassVar[type[Distribution]]
    # The scale on which a raw value's variance does not depend on its mean.
    stable_scale: ClassVar[str] = "raw"
    # Whether a group's posterior given τ is in the conjugate family once μ is integrated out.
    merges_exactly: ClassVar[bool] = False

    @abstractmethod
    def hyperposterior(self, tau_scale: float | None) -> Hyperposterior:
        """The joint posterior of the overall mean and the spread."""

    @property
    @abstractmethod
    def wide_tau_scale(self) -> float:
        """The scale of a half-normal prior on τ that these data would never strain."""

    @property
    def reference_is_proper(self) -> bool:
        """Whether the reference prior on τ gives these groups a proper posterior."""
        return False

    @property
    def reference_suits(self) -> bool:
        """Whether the data also outweigh it."""
        return self.reference_is_proper

    @abstractmethod
    def updated(self, population: Population, total: Floats, size: Floats) -> Distribution:
        """The conjugate posteriors of groups with these data."""

    @abstractmethod
    def joined(self, rows: Any, shares: Floats, others: Any) -> Distribution:
        """`rows` merged along their last axis by mean and variance, followed by `others`."""

    @property
    def events(self) -> float:
        """The sum of all that was counted, whose size limits the likelihood's digits."""
        return 0.0

    @functools.cached_property
    def typical_size(self) -> float:
        """The median size of the groups that hold data."""
        return float(np.median(self.size[self.size > 0]))

    def distinct(self, which: Ints | slice = slice(None)) -> tuple[Floats, Floats, Ints]:
        """The different pairs of total and size, and each group's place among them."""
        pairs, inverse = np.unique(self.total[which] + 1j * self.size[which], return_inverse=True)
        return pairs.real, pairs.imag, inverse

    @abstractmethod
    def evidence(self, held: Bools | slice) -> MarginalLikelihood:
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
    def informative(self) -> Bools:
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
    merges_exactly = True

    def hyperposterior(self, tau_scale: float | None) -> Hyperposterior:
        return MeansHyperposterior(self.raw, self.size, tau_scale)

    @property
    def reference_is_proper(self) -> bool:
        return len(self.raw) > 2

    @property
    def wide_tau_scale(self) -> float:
        return _two_digits(2 * max(float(np.ptp(self.raw)), self.size.min() ** -0.5))

    def updated(self, population: Population, total: Floats, size: Floats) -> Normal:
        precision = population.strength + size
        shift = (total - size * population.mean) / precision
        return Normal(population.mean + shift, precision**-0.5)

    def joined(self, rows: Normal, shares: Floats, others: Normal) -> Normal:
        mean, variance = _merged_moments(rows, shares)
        return Normal(_followed(mean, others.mean), _followed(variance**0.5, others.sd))

    def evidence(self, held: Bools | slice) -> MarginalLikelihood:
        return NormalLikelihood(self.raw[held], self.size[held])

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

    def hyperposterior(self, tau_scale: float | None) -> Hyperposterior:
        held = self.size > 0
        scale = tau_scale or self.wide_tau_scale
        return CountsHyperposterior(self.total[held], self.size[held], scale)

    @property
    def wide_tau_scale(self) -> float:
        pooled = max(self.events, 1) / float(self.size.sum())
        return _two_digits(2 * max(pooled, float(np.nanstd(self.raw))))

    @property
    def events(self) -> float:
        return float(self.total.sum())

    def updated(self, population: Population, total: Floats, size: Floats) -> Gamma:
        return Gamma(population.strength * population.mean + total, population.strength + size)

    def joined(self, rows: Gamma, shares: Floats, others: Gamma) -> Gamma:
        mean, variance = _merged_moments(rows, shares)
        rate = mean / variance
        return Gamma(_followed(mean * rate, others.shape), _followed(rate, others.rate))

    def evidence(self, held: Bools | slice) -> MarginalLikelihood:
        return PoissonLikelihood(self.total[held], self.size[held])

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
    def informative(self) -> Bools:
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

    def hyperposterior(self, tau_scale: float | None) -> Hyperposterior:
        return RatesHyperposterior(self.total, self.size, tau_scale)

    @property
    def reference_is_proper(self) -> bool:
        return bool(self.informative.any())

    @property
    def reference_suits(self) -> bool:
        # It expects rates of tens of percent, and a few groups of rare events cannot overrule that.
        needed = 3 + 3 * max(self.log_size_of_one_event - 3, 0)
        return bool(np.count_nonzero(self.informative) >= needed)

    @property
    def wide_tau_scale(self) -> float:
        rarer = max(min(self.total.sum(), (self.size - self.total).sum()), 1) / self.size.sum()
        return _two_digits(2 * max(rarer, float(np.nanstd(self.raw))))

    @property
    def events(self) -> float:
        return float(self.size.sum())

    def updated(self, population: Population, total: Floats, size: Floats) -> Beta:
        mean, rest, strength = population
        return Beta(strength * mean + total, strength * rest + (size - total))

    def joined(self, rows: Beta, shares: Floats, others: Beta) -> Beta:
        mean, variance = _merged_moments(rows, shares)
        # As averages of their own, 1 − θ and θ(1 − θ) do not cancel near an end.
        rest = (shares * rows.b / (rows.a + rows.b)).sum(axis=-1)
        size = (shares * rows.variance * (rows.a + rows.b)).sum(axis=-1) / variance
        return Beta(_followed(mean * size, others.a), _followed(rest * size, others.b))

    def evidence(self, held: Bools | slice) -> MarginalLikelihood:
        return BinomialLikelihood(self.total[held], self.size[held])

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
        strength = chance @ (within * both) / (between + chance @ within)
        return Beta(mean * strength, chance @ rests * strength)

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
    def informative(self) -> Bools:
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


def rate_groups(successes: ArrayLike, trials: ArrayLike, labels: Labels = None) -> Groups:
    """Checked groups of successes in trials."""
    total, size, labels = _columns(labels, successes=successes, trials=trials)
    checks.whole("successes", total)
    checks.whole("trials", size)
    checks.require("successes", total, total <= size, "at most the group's trials")
    return _with_data(RateGroups(total, size, _raw(total, size), labels), "trials")


def count_groups(counts: ArrayLike, exposure: ArrayLike, labels: Labels = None) -> Groups:
    """Checked groups of counts over an exposure."""
    total, size, labels = _columns(labels, counts=counts, exposure=exposure)
    checks.whole("counts", total)
    usable = (size >= 1 / LARGEST_VALUE) | ((size == 0) & (total == 0))
    checks.require("exposure", size, usable, f"at least {1 / LARGEST_VALUE:g}")
    return _with_data(CountGroups(total, size, _raw(total, size), labels), "exposure")


def mean_groups(estimates: ArrayLike, standard_errors: ArrayLike, labels: Labels = None) -> Groups:
    """Checked groups of estimates with standard errors."""
    raw, errors, labels = _columns(labels, estimates=estimates, standard_errors=standard_errors)
    least = 1 / LARGEST_VALUE
    checks.require("standard_errors", errors, errors >= least, f"at least {least:g}")
    precision = errors**-2.0
    return _with_data(MeanGroups(raw * precision, precision, raw, labels), "estimates")


def _columns(labels: Labels, **given: ArrayLike) -> tuple[Floats, Floats, Labels]:
    """Two columns of equal length; one number serves as the second for every group."""
    (first, values), (second, sizes) = given.items()
    index = labels_of(**given)
    left, right = checks.vector(first, values), checks.vector(second, sizes)
    if len(left) > MOST_GROUPS:
        raise InputError(first, f"must hold at most {MOST_GROUPS:,} groups, got {len(left):,}")
    if np.ndim(sizes) and len(right) != len(left):
        raise InputError(second, f"need {len(left):,} values like {first}, got {len(right):,}")
    if labels is not None and len(labels) != len(left):
        raise InputError("labels", f"need {len(left):,} names like {first}, got {len(labels):,}")
    for name, column in ((first, left), (second, right)):
        if max(column.max(), -column.min()) > LARGEST_VALUE:
            usable = np.abs(column) <= LARGEST_VALUE
            checks.require(name, column, usable, f"at most {LARGEST_VALUE:g}")
    return left, np.broadcast_to(right, left.shape), index if labels is None else labels


def _raw(total: Floats, size: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return total / size


def _with_data(groups: Groups, field: str) -> Groups:
    if (count := np.count_nonzero(groups.size)) < 2:
        raise InputError(field, f"at least two groups must hold data, got {count}")
    return groups


def _merged_moments(parts: Distribution, shares: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of a mixture along the last axis, by the law of total variance."""
    mean = (shares * parts.mean).sum(axis=-1)
    return mean, (shares * (parts.variance + (parts.mean - mean[..., None]) ** 2)).sum(axis=-1)


def _followed(first: FloatOrArray, second: FloatOrArray) -> Floats:
    return np.concatenate([np.asarray(first), np.asarray(second)], axis=-1)


def _two_digits(value: float) -> float:
    return float(f"{value:.2g}")
