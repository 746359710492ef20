"""What repeated values say about a sample: its rounding step, and its point masses."""

from dataclasses import dataclass, field

import numpy as np

from ...types import Floats
from .weighted import WeightedValues

_EXAMINED = 2**17


@dataclass(frozen=True, eq=False)
class Ties:
    """`step` is 0 unless the data are rounded. `spikes` are values far commoner than the rest."""

    step: float = 0.0
    spikes: Floats = field(default_factory=lambda: np.empty(0))
    distinct: WeightedValues | None = None


def find_ties(data: WeightedValues, observations: float | None) -> Ties:
    """Find the distinct values, and from their counts the rounding step and any point masses.

    A point mass holds 2% of the sample and is 8 times as common as either neighbour.
    `observations` is the total count if the weights are shares of counts.
    """
    x = data.x
    counts = None if observations is None else data.mass * observations
    if x.size > _EXAMINED:
        x, counts = x[data.index_at((np.arange(_EXAMINED) + 0.5) / _EXAMINED)], None
    gaps = np.diff(x)
    apart = gaps > 1e-14 * np.abs(x[1:])
    if counts is None and apart.all():
        return Ties()
    if (steps := np.sort(gaps[gaps > 0])).size:  # 0.1 + 0.2 and 0.3 are the same reading
        apart |= gaps > 1e-6 * steps[steps.size * 4 // 5]
    starts = np.append(0, 1 + np.flatnonzero(apart))
    if starts.size == 1 or (counts is None and starts.size == x.size):
        return Ties()
    counts = np.add.reduceat(np.ones(x.size) if counts is None else counts, starts)
    distinct = WeightedValues(x[starts], counts / counts.sum())
    neighbours = np.maximum(np.append(0, counts[:-1]), np.append(counts[1:], 0))
    spiky = (distinct.mass >= 0.02) & (counts >= 8 * neighbours) & (counts.size > 10)
    return Ties(_rounding_step(distinct, counts), distinct.x[spiky], distinct)


def _rounding_step(distinct: WeightedValues, counts: Floats) -> float:
    """The usual gap between tied values, or else the smallest gap if all are multiples of it."""
    gaps = np.diff(distinct.x)
    tied = distinct.mass[counts > 1.5]
    if not tied.size:
        return 0.0
    step = gaps.min()
    with np.errstate(over="ignore", invalid="ignore"):
        multiples = gaps / step
        on_lattice = np.all(np.abs(multiples - np.round(multiples)) < 1e-3)
    order = np.argsort(gaps)
    support = np.cumsum(np.minimum(counts[1:], counts[:-1])[order])
    # A few finer readings among coarse ones leave the coarse step in charge.
    usual = gaps[order[support.searchsorted(support[-1] / 4)]]
    if tied.sum() - tied.max() >= 0.5:
        step = usual
    elif not on_lattice or usual > 100 * step:
        return 0.0
    # Floats blur the gaps: take the round number that they suggest, or else err upwards.
    alike = np.abs(gaps - step) < 1e-3 * step
    step = float(gaps[alike].mean())
    blur = min(4e-16 * (np.abs(distinct.x[1:][alike]).max() + step), 1e-3 * step)
    tidy = float(f"{step:.4g}")
    return tidy if abs(tidy - step) <= blur else float(step + blur)
