"""The neighbourhood of a run: the few points to which a search may move it.

Scoring every candidate for every run is what makes Fedorov's algorithm slow, and good exchanges
are mostly between near points. A point is a vector of integers, along an array's last axis.
"""

from typing import Protocol

import numpy as np

from ...types import Floats, Ints, Progress
from ..matrices import squared_norms
from .problem import Problem

SAMPLING_SLOTS = 4096  # far options are drawn from a table of this length
WORK_AT_ONCE = 40_000_000  # multiplications


class Neighbourhood(Protocol):
    """How a search sees the settings, be they a list or a grid that is never built."""

    points: Ints  # one for each of the problem's candidates
    width: int  # the number of options of a run, itself included
    work: float  # spent so far on finding options, in the units of `budget`

    def options(self, points: Ints, rng: np.random.Generator, progress: Progress) -> Ints:
        """Each point, followed by the points of its block that it may move to."""

    def rows(self, points: Ints) -> Floats:
        """The regressors of the points, in the problem's coordinates."""

    def settings(self, points: Ints) -> Ints:
        """A number that two points share if one repeats the other, in whichever block."""

    def favour(self, weights: Floats) -> None:
        """Take a hint of which candidates good designs use."""

    def known_designs(self, runs: int) -> Ints:
        """Classical designs to start from, if there are any."""


class ListNeighbourhood:
    """On a list of candidates: the `near` nearest ones, and `far` others drawn at random.

    If the list is no longer than that, a run may move to any candidate.
    """

    def __init__(self, problem: Problem, near: int, far: int) -> None:
        self._rows = problem.rows
        count = len(problem.rows)
        self._per_block = size = count // len(problem.sizes)  # each block lists the same settings
        self.points = np.arange(count)[:, None]
        self.width = min(1 + near + far, 1 + size)
        self.work = 0.0
        self._near = near if self.width <= size else size
        self._nearest = np.broadcast_to(np.arange(size), (size, size))
        if self._near < size:
            self._nearest = np.full((size, self._near), -1)  # found when first needed
        self._positions = problem.rows[:size].astype(np.float32)
        self._half_norms = squared_norms(self._positions) / 2
        self.favour(squared_norms(problem.rows))

    def favour(self, weights: Floats) -> None:
        """Draw the far options in proportion to these weights."""
        total = np.cumsum(weights.reshape(-1, self._per_block).sum(axis=0) + 1e-300)
        quantiles = (np.arange(SAMPLING_SLOTS) + 0.5) / SAMPLING_SLOTS
        self._sampling_table = np.searchsorted(total, quantiles * total[-1])

    def options(self, points: Ints, rng: np.random.Generator, progress: Progress) -> Ints:
        own = self.settings(points)
        missing = own[self._nearest[own, 0] < 0]
        if len(missing):
            missing = np.unique(missing)
            parts = 1 + min(len(missing) * self._positions.size // WORK_AT_ONCE, len(missing) - 1)
            for part in np.array_split(missing, parts):
                self._find_nearest(part)
                progress(0)
        slots = rng.integers(SAMPLING_SLOTS, size=(*own.shape, self.width - 1 - self._near))
        far = self._sampling_table[slots]
        others = np.concatenate([own[..., None], self._nearest[own], far], axis=-1)
        return (others + (points - own[..., None]))[..., None]

    def rows(self, points: Ints) -> Floats:
        return self._rows.take(points[..., 0], axis=0)

    def settings(self, points: Ints) -> Ints:
        return points[..., 0] % self._per_block

    def known_designs(self, runs: int) -> Ints:
        return np.zeros((0, runs, 1), dtype=np.int64)

    def _find_nearest(self, settings: Ints) -> None:
        # Half the squared distance, less a term that is the same along each row.
        distances = (
            self._half_norms - (self._positions @ self._positions[settings, :, None])[..., 0]
        )
        distances[np.arange(len(settings)), settings] = np.inf
        self._nearest[settings] = np.argpartition(distances, self._near, axis=1)[:, : self._near]
        self.work += distances.size * (3 + self._positions.shape[1] / 15)
