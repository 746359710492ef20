"""Intervals for pooled groups that carry the uncertainty of the fitted prior.

The prior's mean and strength are integrated out: the mean under Jeffreys' prior, and the strength
under a prior that is flat in the variance between groups (Stein's harmonic prior), tempered where
groups are too few for that to be proper. Each interval is that of the conjugate law with the
resulting posterior mean and variance.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .. import checks
from ..probability.distributions import (
    Distribution,
)
from ..types import Floats, Progress
from .evidence import Ridge
from .groups import Conditionals, Groups
from .pooling import Pooling

_NEGLIGIBLE = 11.0
_BLOCK = 2**13


@dataclass(frozen=True, eq=False)
class PriorDoubt:
    """The posterior of the prior: `probability` for each `strength`, with its mean there.

    The same is given for a typical group's `weight`, with its 90% interval.
    """

    strength: Floats
    probability: Floats
    ridge: Ridge
    weight: Floats
    weight_cdf: Floats
    weight_interval: tuple[float, float]


@dataclass(frozen=True, eq=False)
class GroupIntervals:
    mass: float
    sd: Floats
    low: Floats
    high: Floats


def _hyperprior_slope(groups: Groups, typical: float) -> Callable[[Floats], Floats]:
    """The slope in log strength of the log prior density. `typical` is a log size."""
    expit = scipy.special.expit
    # The density is B^(power − 1), in the share B by which a typical group shrinks.
    power = np.clip(1.25 - np.count_nonzero(groups.telling) / 2, -1, 0.5)
    # Counts hardly rule out priors worth less than one event, so the density must fall there.
    floor = min(typical, groups.log_size_of_one_event) - 1
    return lambda u: power - (1 + power) * expit(u - typical) + (1 - power) * expit(floor - u)


def prior_doubt(pooling: Pooling) -> PriorDoubt:
    typical = np.log(pooling.typical_size)
    hyperprior_slope = _hyperprior_slope(pooling.groups, typical)
    low, high = min(pooling.search[0], typical - 20), max(pooling.search[1], typical + 22)
    grid = np.arange(low, high, 0.75)
    for _ in range(12):
        ridge = pooling.evidence.ridge(np.exp(grid), padding=0.5)
        slope = ridge.slope + hyperprior_slope(grid)
        step = grid[1] - grid[0]
        # The trapezoid rule with its end correction, then the mean by Laplace's method.
        level = step * (np.cumsum(slope) - slope / 2 - np.gradient(slope) / 12)
        level -= np.log(ridge.curvature) / 2
        kept = np.flatnonzero(level > level.max() - _NEGLIGIBLE)
        if len(kept) >= 14:
            break
        grid = np.linspace(grid[max(kept[0] - 1, 0)], grid[min(kept[-1] + 1, len(grid) - 1)], 25)
    ridge = Ridge(*(column[kept] for column in ridge))
    fine = np.linspace(grid[kept[-1]], grid[kept[0]], 200)
    density = scipy.special.softmax(np.interp(fine, grid, level))
    weight, cdf = scipy.special.expit(typical - fine), np.cumsum(density) - density / 2
    ends = np.interp([0.05, 0.95], cdf, weight)
    probability = scipy.special.softmax(level[kept])
    return PriorDoubt(np.exp(grid[kept]), probability, ridge, weight, cdf, (ends[0], ends[1]))


def group_intervals(
    pooling: Pooling,
    mass: float = 0.95,
    which: ArrayLike | None = None,
    *,
    doubt: PriorDoubt | None = None,
    progress: Progress | None = None,
) -> GroupIntervals:
    """Equal-tailed intervals for all groups, or for those indexed by `which`.

    Each is stretched, if need be, to reach the group's estimate.
    """
    mass, doubt = checks.fraction("mass", mass), doubt or prior_doubt(pooling)
    groups, chosen = pooling.groups, slice(None) if which is None else np.asarray(which)
    # Groups with the same data share an interval.
    pairs, inverse = np.unique(groups.total[chosen] + 1j * groups.size[chosen], return_inverse=True)
    columns = np.empty((3, len(pairs)))
    for start in range(0, len(pairs), _BLOCK):
        if progress:
            progress(start / len(pairs))
        block = pairs[start : start + _BLOCK]
        law = _matched(groups, doubt, block.real, block.imag)
        columns[:, start : start + _BLOCK] = law.sd, *law.interval(mass)
    sd, low, high = columns[:, inverse]
    estimates = pooling.estimates[chosen]
    return GroupIntervals(mass, sd, np.minimum(low, estimates), np.maximum(high, estimates))


def _matched(groups: Groups, doubt: PriorDoubt, total: Floats, size: Floats) -> Distribution:
    strength, chance = doubt.strength[:, None], doubt.probability
    prior_mean, prior_rest, prior_variance = (column[:, None] for column in doubt.ridge[:3])
    inverse = 1 / (strength + size)
    means = (total + strength * prior_mean) * inverse
    moved = (strength * inverse) ** 2 * prior_variance
    mean = chance @ means
    between = chance @ (moved + (means - mean) ** 2)
    given = Conditionals(chance, strength, total, size, means, prior_rest, moved)
    return groups.matched(mean, between, given)
