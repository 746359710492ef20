"""What measurements cannot see: a Brownian bridge in each gap, and a free path past each end."""

from dataclasses import dataclass

import numpy as np

from ...types import Floats, Ints


@dataclass(frozen=True, eq=False)
class Bridges:
    """Independent Brownian paths, one on each segment between `edges`.

    The first and last segments lie outside the nodes, so their paths are 0 at the inner edge only.
    The others are 0 at both. `rates` is the variance that each path gains per unit of distance.
    """

    edges: Floats
    rates: Floats

    def covariance(self, x: Floats) -> Floats:
        """Of the path at these places."""
        segment, s = self._locate(x)
        widths, tied = np.diff(self.edges)[segment], self._tied[segment]
        unit = np.minimum.outer(s, s) - tied * np.outer(s, s)
        return (segment[:, None] == segment) * self.rates[segment] * widths * unit

    def integral_variances(self, low: float, high: float) -> Floats:
        """Of each segment's integral over its part of the interval."""
        a, b = self._parts(low, high)
        unit = (b - a) ** 2 * (a + (b - a) / 3 - self._tied * ((a + b) / 2) ** 2)
        return self.rates * np.diff(self.edges) ** 3 * unit

    def integral_covariances(self, x: Floats, low: float, high: float) -> Floats:
        """Of the path at these places with its integral."""
        segment, s = self._locate(x)
        a, b = (ends[segment] for ends in self._parts(low, high))
        turn = np.clip(s, a, b)
        unit = (turn**2 - a**2) / 2 + s * (b - turn) - self._tied[segment] * s * (b**2 - a**2) / 2
        return (self.rates * np.diff(self.edges) ** 2)[segment] * unit

    @property
    def _tied(self) -> Floats:
        return np.concatenate([[0.0], np.ones(len(self.rates) - 2), [0.0]])

    def _share(self, x: Floats, segment: Ints) -> Floats:
        """How far along its segment each place is, from an edge at which the path is 0."""
        start, end = self.edges[segment], self.edges[segment + 1]
        along = np.clip((x - start) / np.where(end > start, end - start, 1), 0, 1)
        return np.where(segment == 0, 1 - along, along)

    def _locate(self, x: Floats) -> tuple[Ints, Floats]:
        segment = np.searchsorted(self.edges[1:-1], x, side="right")
        return segment, self._share(x, segment)

    def _parts(self, low: float, high: float) -> tuple[Floats, Floats]:
        segments = np.arange(len(self.rates))
        a, b = (self._share(np.full(len(segments), end), segments) for end in (low, high))
        return np.minimum(a, b), np.maximum(a, b)
