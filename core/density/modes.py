"""The peaks of a drawn curve."""

from dataclasses import dataclass

import numpy as np

from ..types import Floats
from . import limits


@dataclass(frozen=True, eq=False)
class Modes:
    """From left to right. `share` is the area between the lowest points on either side."""

    x: Floats
    density: Floats
    share: Floats

    @property
    def main(self) -> Floats:
        """The places of the modes with a twentieth of the area each, if they hold most of it."""
        large = self.share >= 0.05
        return self.x[large & (self.share[large].sum() >= 0.85)]


def find_modes(x: Floats, y: Floats, *, smooth: bool) -> Modes:
    """Peaks that stand clear of the dips beside them by more than the curve's own error."""
    least = 2 * limits.CURVE_ERROR * float(y.max())
    rising = np.concatenate([[True], y[1:] > y[:-1], [False]])
    turns = np.flatnonzero(rising[1:] != rising[:-1])
    tops: list[int] = []
    dips = [0]
    best, height, climbing = 0, -np.inf, True
    for index, value in zip(turns.tolist(), y[turns].tolist(), strict=True):
        if (value > height) == climbing and value != height:
            best, height = index, value
        elif abs(value - height) > least:
            (tops if climbing else dips).append(best)
            best, height, climbing = index, value, not climbing
    if climbing:
        tops.append(best)
    top = np.array(tops)
    area = np.append(0, np.cumsum(np.diff(x) * (y[1:] + y[:-1]) / 2))
    share = np.diff(area[[*dips[: top.size], -1]]) / area[-1]
    left, right = np.maximum(top - 1, 0), np.minimum(top + 1, x.size - 1)
    before, after = x[top] - x[left], x[right] - x[top]
    # The vertex of the parabola through a peak and its neighbours; the middle of a flat top.
    shift = np.where(y[right] == y[top], after / 2, 0.0)
    if smooth:
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
            rise = (y[top] - y[left]) * after
            vertex = (before + after) / 2 * (rise / (rise + (y[top] - y[right]) * before))
        even = (np.abs(before - after) < 0.01 * after) & np.isfinite(vertex)
        shift = np.where(even, vertex - before / 2, shift)
    return Modes(x[top] + shift, y[top], share)
