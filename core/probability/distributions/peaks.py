"""Modes, highest-density regions and best windows of a density with any number of peaks.

Each search starts on the distribution's own grid and closes in where the answer lies.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from ...types import Floats

if TYPE_CHECKING:
    from .base import Distribution, Pieces

_ZOOMS = 14


def mode(distribution: "Distribution") -> float | None:
    """The highest peak, or None if several are equally high."""
    grid, logpdf = distribution.grid, distribution.logpdf
    level = np.concatenate([[-np.inf], logpdf(grid), [-np.inf]])
    if np.isposinf(level).any():
        ends = [end for end in distribution.support if logpdf(end) == np.inf]
        return ends[0] if len(ends) == 1 else None
    inner = level[1:-1]
    if np.ptp(inner) < 1e-12:
        return None
    tops = (inner > level[:-2]) & (inner >= level[2:]) & (inner > level.max() - 1)
    peaks = np.array([_peak(logpdf, grid, int(top)) for top in np.flatnonzero(tops)])
    heights = logpdf(peaks)
    highest = peaks[heights >= heights.max() - 1e-10]
    return float(highest[0]) if np.ptp(highest) <= 1e-6 * distribution.sd else None


def densest_region(distribution: "Distribution", mass: float) -> "Pieces":
    """Takes cells in order of density, and splits those at the region's edges again."""
    grid = distribution.grid
    for _ in range(_ZOOMS):
        edges, middles = grid, (grid[1:] + grid[:-1]) / 2
        order = np.lexsort((np.abs(middles - distribution.mean), -distribution.logpdf(middles)))
        held = np.cumsum(np.diff(distribution.cdf(edges))[order])
        inside = np.zeros(len(edges) + 1, dtype=bool)
        inside[1 + order[: np.searchsorted(held, mass) + 1]] = True
        ends = np.flatnonzero(inside[1:] != inside[:-1])
        near = edges[np.clip(ends[:16, None] + [-2, 2], 0, len(edges) - 1)]
        grid = np.union1d(edges, np.linspace(near[:, 0], near[:, 1], 30))
    return tuple((float(low), float(high)) for low, high in edges[ends].reshape(-1, 2))


def best_window(distribution: "Distribution", epsilon: float) -> float:
    """The centre of the window of width 2ε that leaves the least probability outside."""
    if np.ndim(distribution.mean):
        raise InputError("loss", "the zero-one action is found for one such posterior at a time")

    def held(centre: Floats) -> Floats:
        return -(distribution.cdf(centre - epsilon) + distribution.sf(centre + epsilon))

    shifted = np.add.outer(distribution.grid, [-epsilon, 0, epsilon])
    centres = np.unique(np.clip(shifted, *distribution.support))
    if len(distribution.parts) > 1:
        centres = np.union1d(centres, [part.best_window(epsilon) for _, part in distribution.parts])
    return _peak(held, centres, _highest(held(centres)))


def _highest(values: Floats) -> int:
    ties = np.flatnonzero(values == values.max())
    return int(ties[len(ties) // 2])


def _peak(height: Callable[[Floats], Floats], grid: Floats, index: int) -> float:
    """The maximum that lies between the neighbours of grid[index]."""
    for _ in range(_ZOOMS):
        ends = grid[max(index - 1, 0)], grid[min(index + 1, len(grid) - 1)]
        grid = np.union1d(np.linspace(*ends, 16), grid[index])
        index = _highest(height(grid))
    return float(grid[index])
