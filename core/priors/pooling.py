"""Shrink many groups towards a prior fitted to them all by marginal likelihood."""

import functools
import math
from dataclasses import dataclass, field

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..probability.distributions import (
    Distribution,
)
from ..types import Floats, Ints
from .evidence import Evidence
from .groups import CountGroups, Groups, MeanGroups, RateGroups
from .limits import LARGEST_VALUE, MOST_GROUPS

# The search ends where even the largest group would keep only this share of the weight.
_LEAST_WEIGHT = 1e-7
_STEP = 0.75


@dataclass(frozen=True, eq=False)
class Pooling:
    """`estimates` are the posterior means under `prior`: weights·raw + (1 − weights)·mean.

    With no spread beyond chance the best prior is a point. Then `complete` is true, `strength` is
    infinite, every estimate is `mean`, and `prior` is a law too narrow to tell from that point.
    """

    groups: Groups
    prior: Distribution
    mean: float
    strength: float
    weights: Floats
    estimates: Floats
    raw_range: float
    evidence: Evidence = field(repr=False)
    search: tuple[float, float] = field(repr=False)

    @property
    def complete(self) -> bool:
        return math.isinf(self.strength)

    @functools.cached_property
    def typical_size(self) -> float:
        return float(np.median(self.groups.size[self.groups.size > 0]))

    @property
    def typical_weight(self) -> float:
        return self.typical_size / (self.typical_size + self.strength)

    @functools.cached_property
    def log_likelihood(self) -> float:
        return self.groups.log_likelihood(self.prior)


def pool_rates(successes: ArrayLike, trials: ArrayLike) -> Pooling:
    """Fit a Beta prior to groups' successes in trials, and shrink each group's rate.

    >>> pool_rates([2, 9, 30], [20, 20, 40]).estimates.round(3)
    array([0.147, 0.448, 0.726])
    """
    successes, trials = _columns("successes", successes, "trials", trials)
    checks.whole("successes", successes)
    checks.whole("trials", trials)
    checks.require("successes", successes, successes <= trials, "at most the group's trials")
    return _fit(_counted(RateGroups, successes, trials), "trials")


def pool_counts(counts: ArrayLike, exposure: ArrayLike) -> Pooling:
    """Fit a Gamma prior to groups' Poisson counts, and shrink each rate per unit of exposure."""
    counts, exposure = _columns("counts", counts, "exposure", exposure)
    checks.whole("counts", counts)
    usable = (exposure >= 1 / LARGEST_VALUE) | ((exposure == 0) & (counts == 0))
    checks.require("exposure", exposure, usable, f"at least {1 / LARGEST_VALUE:g}")
    return _fit(_counted(CountGroups, counts, exposure), "exposure")


def pool_means(estimates: ArrayLike, standard_errors: ArrayLike) -> Pooling:
    """Fit a normal prior to groups' estimates with known standard errors, and shrink each."""
    estimates, errors = _columns("estimates", estimates, "standard_errors", standard_errors)
    least = 1 / LARGEST_VALUE
    checks.require("standard_errors", errors, errors >= least, f"at least {least:g}")
    precision = errors**-2.0
    return _fit(MeanGroups(estimates * precision, precision, estimates), "estimates")


def _columns(first: str, values: ArrayLike, second: str, sizes: ArrayLike) -> tuple[Floats, Floats]:
    """Two columns of equal length; one number serves as the second for every group."""
    left, right = checks.vector(first, values), checks.vector(second, sizes)
    if len(left) > MOST_GROUPS:
        raise InputError(first, f"must hold at most {MOST_GROUPS:,} groups, got {len(left):,}")
    if np.ndim(sizes) and len(right) != len(left):
        raise InputError(second, f"need {len(left):,} values like {first}, got {len(right):,}")
    for name, column in ((first, left), (second, right)):
        if max(column.max(), -column.min()) > LARGEST_VALUE:
            checks.require(
                name, column, np.abs(column) <= LARGEST_VALUE, f"at most {LARGEST_VALUE:g}"
            )
    return left, np.broadcast_to(right, left.shape)


def _counted(kind: type[Groups], total: Floats, size: Floats) -> Groups:
    with np.errstate(invalid="ignore"):
        return kind(total, size, total / size)


def _fit(groups: Groups, named: str) -> Pooling:
    size, held = groups.size, groups.size > 0
    if (count := np.count_nonzero(held)) < 2:
        raise InputError(named, f"at least two groups must hold data, got {count}")
    evidence = groups.evidence(slice(None) if count == len(size) else held)
    search = math.log(evidence.weakest), math.log(size.max() / _LEAST_WEIGHT)
    pooled = float(groups.total.sum() / size.sum())

    @functools.cache
    def prior_at(strength: float) -> tuple[float, Distribution]:
        if math.isinf(strength):
            return pooled, groups.point_prior(pooled, 1e12 * float(size.max()))
        ridge = evidence.ridge(np.array([strength]))
        return float(ridge.mean[0]), groups.prior_with(ridge.mean[0], ridge.rest[0], strength)

    raw_range = float(np.nanmax(groups.raw) - np.nanmin(groups.raw))
    uninformative = raw_range == 0 or not groups.show_spread
    peaks = [math.inf] if uninformative else _peaks(evidence, search)
    # Groups of unequal size can give the likelihood several peaks.
    strength = peaks[0]
    if len(peaks) > 1:
        strength = max(peaks, key=lambda peak: groups.log_likelihood(prior_at(peak)[1]))
    mean, prior = prior_at(strength)
    weights = size / (size + strength)
    if math.isinf(strength):
        estimates = np.full(len(size), mean)
    else:
        estimates = (groups.total + strength * mean) / (size + strength)
    return Pooling(groups, prior, mean, strength, weights, estimates, raw_range, evidence, search)


def _peaks(evidence: Evidence, search: tuple[float, float]) -> list[float]:
    """The strengths at which the likelihood peaks, the ends of the search included."""
    grid = np.arange(search[0], search[1] + _STEP, _STEP)
    scan = evidence.ridge(np.exp(grid))
    known = dict(zip(grid, scan.slope, strict=True))

    def slope(at: float) -> float:
        if at in known:
            return known[at]
        return evidence.ridge(np.exp([at]), start=np.interp(at, grid, scan.link)).slope[0]

    rising = scan.slope >= 0
    falls: Ints = np.flatnonzero(rising[:-1] & ~rising[1:])
    peaks = [math.exp(scipy.optimize.brentq(slope, *grid[i : i + 2], xtol=1e-9)) for i in falls]
    # Groups that are each all or nothing fit best with no pooling at all.
    return peaks + [math.inf] * bool(rising[-1]) + [1e-12] * (not rising[0])
