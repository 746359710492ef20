"""Sorted weighted points, and ways to merge neighbours into their centre of mass."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..types import Floats, Ints, Real

BLOCK = 2**15  # values handled at once, so that temporary arrays stay in the cache
_MOST_PARTS = 32


@dataclass(frozen=True, eq=False)
class Atoms:
    """Positions in rising order. Without `weights` each holds an equal share of 1.

    An atom stands for observations that lie in an interval no wider than `blur`.
    """

    x: Floats
    weights: Floats | None = None
    blur: float = 0.0

    @property
    def mass(self) -> Floats:
        if self.weights is None:
            return np.broadcast_to(1 / self.x.size, self.x.shape)
        return self.weights

    @cached_property
    def cumulative(self) -> Floats:
        total = np.zeros(self.x.size + 1)
        np.cumsum(self.mass, out=total[1:])
        return total

    def before(self, index: Real) -> Floats:
        """The mass of the first `index` atoms."""
        return index / self.x.size if self.weights is None else self.cumulative[index]

    def between(self, low: Real, high: Real) -> Floats:
        """The mass from `low` to `high`, both included."""
        first, last = self.x.searchsorted(low), self.x.searchsorted(high, "right")
        return self.before(last) - self.before(first)

    def holding(self, level: Real) -> Ints:
        """The index of the atom at which the cumulative mass passes each level."""
        index: Real
        if self.weights is None:
            index = np.asarray(level * self.x.size).astype(np.int64)
        else:
            index = self.cumulative.searchsorted(level, "right") - 1
        return np.minimum(index, self.x.size - 1)

    def only(self, chosen: Real) -> "Atoms":
        return Atoms(self.x[chosen], self.mass[chosen], self.blur)

    def merged(self, starts: Ints) -> "Atoms":
        """One atom for each run that begins at one of `starts`."""
        ends = np.append(starts[1:], self.x.size)
        if self.weights is None:
            sizes = ends - starts
            mass, centre = sizes / self.x.size, np.add.reduceat(self.x, starts) / sizes
        else:
            mass = np.add.reduceat(self.weights, starts)
            centre = np.add.reduceat(self.weights * self.x, starts) / mass
        return Atoms(np.clip(centre, self.x[starts], self.x[ends - 1]), mass, self.blur)

    def runs_of_width(self, width: float) -> Ints:
        """The starts of runs that are at most `width` wide."""
        starts = []
        for first in range(0, self.x.size, BLOCK):
            block = self.x[first : first + BLOCK]
            with np.errstate(over="ignore", invalid="ignore"):
                cell = np.floor(block / width)
                starts += [np.array([first]), first + 1 + np.flatnonzero(cell[1:] - cell[:-1])]
        return np.concatenate(starts)

    def runs(
        self, parts: Callable[[Floats, Floats, Floats], Floats], cuts: Ints, most: float
    ) -> Ints | None:
        """The starts of runs for which `parts(low, high, mass)` is at most 1; None past `most`.

        Runs are split by count, so the work depends on neither the range nor the sample size.
        """
        edges = np.unique(np.concatenate([[0], cuts, [self.x.size]]))
        first, end = edges[:-1], edges[1:]
        done, count = [], 0
        while first.size:
            if count + first.size > most:
                return None
            low, high = self.x[first], self.x[end - 1]
            with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
                wanted = parts(low, high, self.before(end) - self.before(first))
            split = (wanted > 1) & (high > low)
            done.append(first[~split])
            count += done[-1].size
            first, sizes, wanted = first[split], (end - first)[split], wanted[split]
            # Stopping well short of the goal lets the last split land close to it.
            wanted = np.where(wanted > _MOST_PARTS, np.minimum(wanted / 8, _MOST_PARTS), wanted)
            pieces = np.minimum(np.ceil(1.1 * wanted), sizes).astype(np.int64)
            owner, rank = ragged(pieces)
            first, sizes, pieces = first[owner], sizes[owner], pieces[owner]
            first, end = first + sizes * rank // pieces, first + sizes * (rank + 1) // pieces
        return np.sort(np.concatenate(done))


def ragged(sizes: Ints) -> tuple[Ints, Ints]:
    """For lists of the given sizes laid end to end: each item's list, and its place in it."""
    owner = np.repeat(np.arange(sizes.size), sizes)
    return owner, np.arange(owner.size) - (np.cumsum(sizes) - sizes)[owner]
