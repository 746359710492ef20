"""An even mesh in whitened coordinates, and linear binning on it.

A linear map that takes a covariance matrix to the identity makes a Gaussian kernel round, so that
it can be applied along each axis in turn. It also makes the mesh as fine across a narrow ridge of
correlated data as along it, whatever the units.
"""

from dataclasses import dataclass

import numpy as np

from ...types import Floats
from ..data.weighted import BLOCK
from .sample import PairedSample

_BLOCK = BLOCK // 2  # several arrays of this size share the cache


def square_root(matrix: Floats) -> Floats:
    """Cholesky's lower triangle L, with LLᵀ = matrix. Unlike eigenvectors, it suits any units."""
    return np.asarray(np.linalg.cholesky(matrix), dtype=np.float64)


def whiten(root: Floats, centre: Floats, x: Floats, y: Floats) -> Floats:
    """L⁻¹(point − centre) for a Cholesky root L, as a row for each coordinate."""
    u = (x - centre[0]) / root[0, 0]
    return np.array([u, (y - centre[1] - root[1, 0] * u) / root[1, 1]])


@dataclass(frozen=True, eq=False)
class Mesh:
    """Node (i, j) lies at `corner` + `steps` @ (i, j), where `steps` is lower triangular."""

    corner: Floats
    steps: Floats
    shape: tuple[int, int]

    @classmethod
    def over(cls, root: Floats, centre: Floats, low: Floats, high: Floats, step: Floats) -> "Mesh":
        """The mesh from `low` to `high`, with `step` along each axis, all in whitened units."""
        rows, columns = (np.ceil((high - low) / step).astype(int) + 1).tolist()
        return cls(centre + root @ low, root * step, (rows, columns))

    def places(self, x: Floats, y: Floats) -> Floats:
        """Points as fractional node numbers."""
        return whiten(self.steps, self.corner, x, y)

    def points(self, places: Floats) -> Floats:
        """Fractional node numbers as points."""
        return self.corner[:, None] + self.steps @ places

    def binned(self, sample: PairedSample) -> Floats:
        """Each node's share of the sample, by linear binning. Points off the mesh are left out.

        A point at fractions (s, t) of its cell gives the four corners (1 − s)(1 − t), s(1 − t),
        (1 − s)t and st. Those follow from each cell's sums of 1, s, t and st, and two complex
        numbers carry the four sums in half the passes.
        """
        rows, columns = self.shape
        sums = np.zeros((2, rows * columns + 1), dtype=np.complex128)  # the last cell takes strays
        terms = np.ones((2, _BLOCK), dtype=np.complex128)
        (across, _), (shear, up) = self.steps
        for start in range(0, sample.size, _BLOCK):
            s = sample.x.values[start : start + _BLOCK] - self.corner[0]
            t = sample.y.values[start : start + _BLOCK] - self.corner[1]
            s *= 1 / across
            t -= shear * s
            t *= 1 / up
            i, j = np.floor(s), np.floor(t)
            s -= i
            t -= j
            if min(i.min(), j.min()) < 0 or i.max() > rows - 2 or j.max() > columns - 2:
                off = np.flatnonzero((i < 0) | (j < 0) | (i > rows - 2) | (j > columns - 2))
                i[off], j[off] = rows, 0
            i *= columns
            i += j
            cell, (first, second) = i.astype(np.intp), terms[:, : s.size]
            first.imag, second.real = s, t
            np.multiply(s, t, out=second.imag)
            np.add.at(sums[0], cell, first)
            np.add.at(sums[1], cell, second)
        first, second = sums[:, :-1].reshape(2, rows, columns)
        upper = second.real - second.imag
        counts = first.real - first.imag - upper
        counts[1:] += (first.imag - second.imag)[:-1]
        counts[:, 1:] += upper[:, :-1]
        counts[1:, 1:] += second.imag[:-1, :-1]
        return counts / sample.size


def fullest_window(points: Floats, width: float, *, widen: bool) -> tuple[Floats, Floats]:
    """The corners of a box that holds most of the points, with sides of at most `width`.

    With `widen` the points are only a probe, so the box is grown to take in the rest.
    """
    for axis in (0, 1):
        ordered = np.sort(points[axis])
        ends = ordered.searchsorted(ordered + width, "right")
        first = int(np.argmax(ends - np.arange(ordered.size)))
        inside = (points[axis] >= ordered[first]) & (points[axis] <= ordered[ends[first] - 1])
        points = points[:, inside]
    low, high = points.min(axis=1), points.max(axis=1)
    spare = np.minimum(0.15 * (high - low), (width - (high - low)) / 2) if widen else 0
    return low - spare, high + spare
