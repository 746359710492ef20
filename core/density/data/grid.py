"""An even grid over sorted values, with the empty gaps between their clusters cut short.

One outlier would otherwise stretch the grid until it had no resolution left for the rest.
"""

from dataclasses import dataclass

import numpy as np

from ...types import Floats, Ints


@dataclass(frozen=True, eq=False)
class GappedGrid:
    """Each cluster has a stretch of nodes of its own, with `margin` empty nodes at both ends.

    A kernel that reaches no farther than the margin cannot tell that the gaps were shortened.
    """

    step: float
    places: Floats  # of the values, counted in nodes
    size: int
    origins: Floats  # each cluster's first value
    bases: Ints  # its node
    margin: int

    @classmethod
    def over(cls, x: Floats, step: float, margin: int) -> "GappedGrid":
        apart = x[1:] - x[:-1] > (2 * margin + 2) * step
        if not apart.any():
            places = (x - x[0]) / step + margin
            size = int(places[-1]) + margin + 2
            return cls(step, places, size, x[:1], np.array([margin]), margin)
        first = np.append(0, 1 + np.flatnonzero(apart))
        sizes, origins = np.append(first[1:], x.size) - first, x[first]
        lengths = ((x[first + sizes - 1] - origins) / step).astype(np.int64) + 2 * margin + 2
        bases = lengths.cumsum() - lengths + margin
        places = (x - origins.repeat(sizes)) / step + bases.repeat(sizes)
        return cls(step, places, int(lengths.sum()), origins, bases, margin)

    def positions(self, places: Floats) -> Floats:
        """Rising places as floats on the data's axis."""
        origins, bases = self._anchors(places)
        return origins + (places - bases) * self.step

    def marked(self, places: Floats, positions: Floats) -> Floats:
        """The places that those floats really mark, once rounded."""
        origins, bases = self._anchors(places)
        return (positions - origins) / self.step + bases

    def _anchors(self, places: Floats) -> tuple[Floats, Ints]:
        if self.bases.size == 1:
            return self.origins, self.bases
        first = places.searchsorted(self.bases - self.margin)
        sizes = np.append(first[1:], places.size) - first
        return self.origins.repeat(sizes), self.bases.repeat(sizes)


def linear_bins(places: Floats, mass: Floats, size: int) -> Floats:
    """Linear binning: share each mass between the two nodes around it, which keeps its mean."""
    node = places.astype(np.int64)
    upper = mass * (places - node)
    bins = np.bincount(node, mass - upper, size).astype(np.float64, copy=False)
    bins[1:] += np.bincount(node, upper, size)[:-1]
    return bins
