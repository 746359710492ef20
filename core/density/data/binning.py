"""Bin a large unsorted sample in one pass, which is several times quicker than sorting it.

Each cell of an even grid keeps its count and the mean of its values. Keeping the mean makes the
error of a kernel sum second order in the cell's width, as with linear binning (Hall and Wand 1996,
"On the accuracy of binned kernel density estimators"). Values beyond the grid are kept exactly.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...types import Floats, Ints
from .weighted import BLOCK, WeightedValues

_SMALLEST_SAMPLE = 20_000  # below this, sorting is as fast
_MOST_CELLS = 2**17
_FRACTION_BITS = 12
_ONE_COUNT = 1 << 37  # well above the sum of any cell's fractions


@dataclass(frozen=True)
class Grid:
    low: float
    step: float  # a power of two
    cells: int

    def finer(self, factor: int) -> "Grid":
        return Grid(self.low, self.step / factor, self.cells * factor)


def probe_rows(size: int, count: int) -> Ints:
    """Rows spread through a sample by the golden ratio, so as to be in step with no period."""
    return (_golden_fractions(count) * size).astype(np.int64)


@cache
def _golden_fractions(count: int) -> Floats:
    return np.sort(np.arange(count) * (math.sqrt(5) - 1) / 2 % 1)


def plan_grid(values: Floats) -> Grid | None:
    """A grid over the bulk, or None if a probe finds ties, clusters or tails that defeat one."""
    if values.size < _SMALLEST_SAMPLE:
        return None
    probe = np.sort(values[probe_rows(values.size, 1024)])
    probe = probe[np.abs(probe) < 1e100]
    if probe.size < 256 or np.count_nonzero(probe[1:] == probe[:-1]) > probe.size // 4:
        return None
    if (probe[12:] - probe[:-12]).min() < 1e-100:
        return None
    # The narrowest window that holds a sixteenth of the mass foretells the bandwidth.
    likely_h = 8 * float((probe[64:] - probe[:-64]).min()) * values.size**-0.2
    step = 2.0 ** math.floor(math.log2(likely_h / 32))
    span = float(probe[-3] - probe[2])
    if 2 * span / step > min(values.size / 2, _MOST_CELLS) or abs(probe[2]) > 2**44 * step:
        return None
    return Grid(math.floor((probe[2] - span / 2) / step) * step, step, int(2 * span / step))


def bin_values(values: Floats, weights: Floats | None, grid: Grid) -> WeightedValues:
    """The occupied cells, between the values outside the grid. Any NaN comes last."""
    quantum = grid.step / 2**_FRACTION_BITS
    # Adding 2⁵² quanta leaves a value's fixed-point position in the low bits of the float.
    magic = np.float64(2**52 * quantum)
    counts = np.zeros(grid.cells + 1, dtype=np.int64 if weights is None else np.complex128)
    shift, zero = magic - grid.low, magic.view(np.uint64)
    # Vector instructions are much faster on buffers that start on a cache line.
    spare = np.empty(2 * BLOCK + 512)
    spare = spare[-spare.ctypes.data % 64 // 8 :]
    shifted, index = spare[:BLOCK], spare[BLOCK + 256 :].view(np.uint64)
    beyond = grid.cells << _FRACTION_BITS
    strays = [np.empty(0, dtype=np.int64)]
    for first in range(0, values.size, BLOCK):
        block = values[first : first + BLOCK]
        place = np.add(block, shift, out=shifted[: block.size]).view(np.uint64)
        place -= zero
        if np.maximum.reduce(place) >= beyond:
            outside = np.flatnonzero(place >= beyond)
            strays.append(first + outside)
            place[outside] = beyond
        cell = np.right_shift(place, _FRACTION_BITS, out=index[: block.size]).view(np.int64)
        if weights is None:
            place += _ONE_COUNT  # one addition then carries both the count and the position
            np.add.at(counts, cell, place.view(np.int64))
        else:
            both = np.empty(block.size, dtype=np.complex128)
            both.real = weights[first : first + BLOCK]
            np.multiply(both.real, place, out=both.imag)
            np.add.at(counts, cell, both)

    occupied = np.flatnonzero(counts[:-1] != 0)
    totals, corners = counts[occupied], occupied << _FRACTION_BITS
    stray = np.concatenate(strays)
    stray = stray[np.argsort(values[stray])]
    if weights is None:
        each = corners + _ONE_COUNT
        count = np.floor(totals.astype(np.float64) / each.astype(np.float64) + 0.01)
        fractions = (totals - count.astype(np.int64) * each).astype(np.float64)
        mass, centre = count / values.size, corners.astype(np.float64) + fractions / count
        stray_mass = np.full(stray.size, 1 / values.size)
    else:
        mass, centre, stray_mass = totals.real, totals.imag / totals.real, weights[stray]
    far = values[stray]
    left = far.searchsorted(grid.low)
    return WeightedValues(
        np.concatenate([far[:left], grid.low + quantum * centre, far[left:]]),
        np.concatenate([stray_mass[:left], mass, stray_mass[left:]]),
        grid.step,
    )
