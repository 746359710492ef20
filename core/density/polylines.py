"""Kernel sums as densely sampled lines, each with a bound on its distance from the sum."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..types import Floats
from .atoms import Atoms
from .kernels import Kernel
from .lattice import Lattice, linear_bins


@dataclass(frozen=True, eq=False)
class Line:
    """Points joined by straight lines, and 0 beyond them. `x` rises strictly."""

    x: Floats
    y: Floats
    error: float = 0.0

    @property
    def area(self) -> float:
        return float(np.diff(self.x) @ (self.y[1:] + self.y[:-1])) / 2

    def within(self, low: float, high: float) -> "Line":
        if low <= self.x[0] and self.x[-1] <= high:
            return self
        ends = np.clip(self.x[[0, -1]], low, high)
        x = np.concatenate([ends[:1], self.x[(self.x > ends[0]) & (self.x < ends[1])], ends[1:]])
        return Line(x, np.interp(x, self.x, self.y), self.error)


def added(lines: Sequence[Line]) -> Line:
    if len(lines) == 1:
        return lines[0]
    x = np.sort(np.concatenate([line.x for line in lines]), kind="stable")
    x = x[np.append(True, x[1:] > x[:-1])]
    y = np.zeros(x.size)
    for line in lines:
        first, last = x.searchsorted(line.x[[0, -1]])
        y[first : last + 1] += np.interp(x[first : last + 1], line.x, line.y)
    return Line(x, y, sum(line.error for line in lines))


def lattice_for(atoms: Atoms, h: float, reach: float, curvature: float, error: float) -> Lattice:
    """A lattice on which binning and joining by lines together cost `error` × the peak."""
    steps = max(math.ceil(math.sqrt(curvature / (4 * error))), 1)
    # Each cluster must still end at 0 once its nodes are rounded to floats.
    rounding = min(max(-atoms.x[0], atoms.x[-1]) * 2.0**-52, h)
    return Lattice.over(atoms.x, h / steps, math.ceil((reach + rounding) / h * steps) + 2)


def convolved(
    atoms: Atoms, kernel: Kernel, h: float, reach: float, lattice: Lattice, small: float
) -> Line:
    """The sum for a continuous kernel. Kinks get points unless the line misses them by `small`.

    As h is a whole number of steps, they cost nothing in the binning.
    """
    steps, half = round(h / lattice.step), math.ceil(reach / lattice.step)
    bins = linear_bins(lattice.places, atoms.mass, lattice.size)
    y = np.convolve(bins, kernel(np.arange(-half, half + 1) / steps) / h, "same")
    places = np.arange(float(lattice.size))
    error = float(y.max()) * (kernel.curvature / (4 * steps**2) + 3e-5)
    if kernel.kinks:
        fullest = np.bincount(lattice.places.astype(np.int64), atoms.mass).max()
        sag = float(fullest) * sum(abs(jump) for _, jump in kernel.kinks) / (4 * steps * h)
        error += sag * (sag <= small)
    if kernel.kinks and sag > small:
        at = np.concatenate([lattice.places + u * steps for u, _ in kernel.kinks])
        bends = np.concatenate([atoms.mass * (jump / steps / h) for _, jump in kernel.kinks])
        places, y = _with_kinks(y, at, bends)
    x = lattice.positions(places)
    if max(-x[0], x[-1]) > 1e9 * h:  # so far out that floats lie noticeably off the nodes
        marked = lattice.marked(places, x)
        exact, y = y, np.interp(marked, places, y)
        if kernel.kinks:
            moved = np.abs(np.interp(places, marked, y) - exact)
            error += float(moved.max())
    elif places.size == lattice.size:
        return Line(x, y, error)
    rising = np.append(True, x[1:] > x[:-1])
    return Line(x, y, error) if rising.all() else Line(x[rising], y[rising], error)


def _with_kinks(y: Floats, at: Floats, bends: Floats) -> tuple[Floats, Floats]:
    """Add a point at each change of slope, where the chord between two nodes misses the sum."""
    order = np.argsort(at, kind="stable")
    at, bends = at[order], bends[order]
    node = at.astype(np.int64)
    part = at - node
    first = np.flatnonzero(np.append(True, node[1:] > node[:-1]))
    sizes = np.diff(first, append=node.size)
    left = np.append(0, np.cumsum(bends * part))
    right = np.append(0, np.cumsum(bends * (1 - part)))
    sag = (1 - part) * (left[1:] - left[first].repeat(sizes))
    sag += part * (right[first + sizes].repeat(sizes) - right[1:])
    heights = np.maximum((1 - part) * y[node] + part * y[node + 1] - sag, 0)
    heights[heights < 1e-13 * y.max()] = 0
    places = np.concatenate([np.arange(float(y.size)), at])
    order = np.argsort(places, kind="stable")
    return places[order], np.concatenate([y, heights])[order]


def staircase(atoms: Atoms, h: float, small: float, doubt: float) -> Line:
    """The sum for the uniform kernel. A jump below `small` gets one point, halfway up.

    Each side of a larger jump is drawn a float and `doubt` away, clear of any rounding.
    """
    at = np.concatenate([atoms.x - h, atoms.x + h])
    order = np.argsort(at, kind="stable")
    at = at[order]
    entered = np.cumsum(order < atoms.x.size)
    level = (atoms.before(entered) - atoms.before(np.arange(1, at.size + 1) - entered)) / (2 * h)
    aside = np.abs(at) * 2.0**-52 + doubt
    gaps = np.diff(at)
    last = np.flatnonzero(np.append(gaps > 3 * aside[1:], True))
    first = np.append(0, last[:-1] + 1)
    after = level[last]
    before = np.append(0, after[:-1])
    lonely = np.concatenate([[True], gaps[last[:-1]] > h / 16, [True]])
    jump = np.abs(after - before)
    both = (jump > small) | lonely[1:] | lonely[:-1]
    sizes = 1 + both
    x, y = at[first].repeat(sizes), ((before + after) / 2).repeat(sizes)
    second = (np.cumsum(sizes) - 1)[both]
    x[second - 1], y[second - 1] = (at - aside)[first[both]], before[both]
    x[second], y[second] = (at + aside)[last[both]], after[both]
    error = float(np.max(jump, where=~both, initial=0)) / 2
    if (crowded := at[last] - at[first] > 16 * aside[last]).any():  # jumps on float after float
        swing = np.maximum.reduceat(level, first) - np.minimum.reduceat(level, first)
        error += float(swing[crowded].max())
    return Line(x, y, error)


def averaged(atoms: Atoms, h: float, low: float, high: float, pieces: int) -> Line:
    """A line with the atoms' area, spread over stretches of about equal mass."""
    x = atoms.x
    picks = atoms.holding(np.linspace(0, float(atoms.before(x.size)), pieces + 1))
    gaps = np.diff(x)
    widest = np.argsort(gaps)[-pieces // 4 :]
    starts, ends = x[np.append(0, widest + 1)], x[np.append(widest, -1)]
    marks = np.concatenate([x[picks], starts, ends])
    side = np.repeat([0, -1, 1], [picks.size, starts.size, ends.size])
    step = np.maximum(2 * h, 4 * np.spacing(np.abs(marks)))
    snapped = np.round(marks / step) * step
    nodes = np.unique(np.clip([snapped + k * side * step for k in (0, 1, 2)], low, high))
    if nodes.size < 2:
        nodes = np.array([max(low, x[0] - step[0]), min(high, x[-1] + step[0])])
    places = np.minimum(np.interp(x, nodes, np.arange(nodes.size)), nodes.size - 1 - 1e-9)
    mass = linear_bins(places, atoms.mass, nodes.size)
    widths = np.diff(nodes)
    return Line(nodes, 2 * mass / (np.append(widths, 0) + np.append(0, widths)))
