"""Where a search may move a run. A point is a vector of integers, in an array's last axis."""

from typing import Protocol

import numpy as np

from ...types import Floats, Ints
from ..matrices import squared_norms
from .problem import Problem


class Moves(Protocol):
    points: Ints  # one for each of the problem's candidates
    width: int  # the number of options of a run, itself included
    work: float  # spent so far on finding options, in the search's units

    def options(self, points: Ints, rng: np.random.Generator) -> Ints:
        """Each point, followed by the points of its block that it may move to."""

    def rows(self, points: Ints) -> Floats: ...

    def settings(self, points: Ints) -> Ints:
        """A number that two points share if one repeats the other, in whichever block."""

    def classics(self, runs: int) -> Ints:
        """Known designs to start from, if there are any."""


class ListMoves:
    """On a list of candidates: to any of a short list, else to the nearest and to a few others."""

    def __init__(self, problem: Problem, near: int, far: int) -> None:
        self._rows = problem.rows
        count = len(problem.rows)
        self._block = count // len(problem.sizes)  # each block lists the same settings in turn
        self.points = np.arange(count)[:, None]
        self.width = min(1 + near + far, 1 + self._block)
        self.work = 0.0
        self._near = near if self.width <= self._block else self._block
        self._nearest = np.broadcast_to(np.arange(self._block), (self._block, self._block))
        if self._near < self._block:
            self._nearest = np.full((self._block, self._near), -1)
        self._places = problem.rows[: self._block].astype(np.float32)
        self._across = np.ascontiguousarray(self._places.T)
        self._halves = squared_norms(self._places) / 2
        self.favour(squared_norms(problem.rows))

    def favour(self, weights: Floats) -> None:
        """Draw the far options in proportion to these."""
        total = np.cumsum(weights.reshape(-1, self._block).sum(axis=0) + 1e-300)
        self._urn = np.searchsorted(total, (np.arange(4096) + 0.5) / 4096 * total[-1])

    def options(self, points: Ints, rng: np.random.Generator) -> Ints:
        own = self.settings(points)
        missing = own[self._nearest[own, 0] < 0]
        if len(missing):
            missing = np.unique(missing)
            for part in np.array_split(missing, 1 + len(missing) * self._block // 2_000_000):
                self._find_nearest(part)
        far = self._urn[rng.integers(4096, size=(*own.shape, self.width - 1 - self._near))]
        others = np.concatenate([own[..., None], self._nearest[own], far], axis=-1)
        return (others + (points - own[..., None]))[..., None]

    def rows(self, points: Ints) -> Floats:
        return self._rows.take(points[..., 0], axis=0)

    def settings(self, points: Ints) -> Ints:
        return points[..., 0] % self._block

    def classics(self, runs: int) -> Ints:
        return np.zeros((0, runs, 1), dtype=np.int64)

    def _find_nearest(self, settings: Ints) -> None:
        distances = self._halves - (self._places[settings, None] @ self._across)[:, 0]
        distances[np.arange(len(settings)), settings] = np.inf
        self._nearest[settings] = np.argpartition(distances, self._near, axis=1)[:, : self._near]
        self.work += distances.size * (3 + self._places.shape[1] / 15)
