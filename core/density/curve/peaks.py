"""The peaks of a traced curve. Which of them the data support is asked in inference/modes.py."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...results import Tabular
from ...types import Floats, Ints
from ..smoother import Smoother


@dataclass(frozen=True, eq=False)
class Modes(Tabular, columns=["x", "density", "share"]):
    """The peaks of one estimate, from left to right, whether or not they are noise.

    Attributes
    ----------
    x, density : ndarray
        The place and the height of each peak.
    share : ndarray
        The area under it, between the lowest points on either side.
    """

    x: Floats
    density: Floats
    share: Floats


def find_modes(x: Floats, y: Floats, smoother: Smoother, clearance: float) -> Modes:
    """Peaks that stand clear of the dips beside them by more than `clearance` × the highest."""
    period = smoother.domain.period
    if period is None:
        return _along_line(x, y, smoother, clearance)
    # Start the circle at its lowest point, so that no peak is cut in two.
    cut = int(y[:-1].argmin())
    x, y = np.append(x[cut:-1], x[: cut + 1] + period), np.append(y[cut:-1], y[: cut + 1])
    found = _along_line(x, y, smoother, clearance)
    places = smoother.domain.wrap(found.x)
    order = np.argsort(places)
    return Modes(places[order], found.density[order], found.share[order])


def _along_line(x: Floats, y: Floats, smoother: Smoother, clearance: float) -> Modes:
    """Walk along the curve, and turn round once it has moved far enough from its last extreme."""
    least, kernel = clearance * float(y.max()), smoother.kernel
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
    if kernel.jumps or kernel.kinks:
        top = _without_ripples(x, y, top, smoother)
        dips = [0, *(a + int(y[a:b].argmin()) for a, b in pairwise(top.tolist()))]
    area = np.append(0, np.cumsum(np.diff(x) * (y[1:] + y[:-1]) / 2))
    share = np.diff(area[[*dips[: top.size], -1]]) / area[-1]
    left, right = np.maximum(top - 1, 0), np.minimum(top + 1, x.size - 1)
    before, after = x[top] - x[left], x[right] - x[top]
    # The vertex of the parabola through a peak and its neighbours; the middle of a flat top.
    shift = np.where(y[right] == y[top], after / 2, 0.0)
    if not kernel.jumps:
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
            rise = (y[top] - y[left]) * after
            vertex = (before + after) / 2 * (rise / (rise + (y[top] - y[right]) * before))
        even = (np.abs(before - after) < 0.01 * after) & np.isfinite(vertex)
        shift = np.where(even, vertex - before / 2, shift)
    return Modes(x[top] + shift, y[top], share)


def _without_ripples(x: Floats, y: Floats, top: Ints, smoother: Smoother) -> Ints:
    """A kernel with corners leaves a ripple at every value, so a mode must be highest within h."""
    places = smoother.working_scale(x)[0] if smoother.log else x
    reach = smoother.local_h(places[top])
    first, end = (places.searchsorted(places[top] + side * reach, "right") for side in (-1, 1))
    windows = np.column_stack([np.minimum(first, top), end]).ravel()
    highest = y[top] >= np.maximum.reduceat(np.append(y, 0), windows)[::2] * (1 - 1e-9)
    top, first = top[highest], first[highest]
    return top[np.append(True, top[:-1] < first[1:])]  # of equal steps, the first
