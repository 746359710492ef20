"""Significant valleys, by a multiscale test that needs no bandwidth.

If a density has one mode, its average over an interval is never below its averages over both an
interval to the left and one to the right. So a second mode is claimed only where the data show such
a valley. The counts in a few thousand intervals of all sizes give confidence limits for those
averages, and a valley is significant if its upper limit lies below a lower limit on either side.
Short intervals are many, so their limits are widened by Dümbgen and Spokoiny's (2001) scale term.
Dümbgen and Walther (2008, "Multiscale inference about a density") find rises and falls in the same
way from spacings.

The limits are set on a flat density, which shows false valleys far more often than a peaked one.
"""

from dataclasses import dataclass

import numpy as np

from ...types import Floats, Ints
from .cells import Cells

# By sample size, the constant in the critical values that gives 3% of flat samples a false valley,
# found by simulation. `python -m benchmarks.density modes` checks the error rate and the power.
_CALIBRATION = {30: -2.16, 200: -1.93, 1_000: -1.70, 7_000: -1.52, 40_000: -1.40}
_PEAK_SHIFT = 0.4  # a valley needs two peaks, so power is best if their limits are the wider ones
_SHOULDER_SHIFT = 0.6  # more again for peaks under a third as high as the highest
_SCALE_FACTOR = 1.7  # above 1, it favours broad valleys; gaps.py looks for narrow, deep ones
_STARTS = 6  # intervals of one size start about this often within their own length


@dataclass(frozen=True, eq=False)
class Limits:
    """Limits for the average density from edge `first` to edge `last`, in order of `last`."""

    first: Ints
    last: Ints
    lower: Floats
    upper: Floats

    def between(self, start: int, end: int) -> "Limits":
        """Those of the intervals that lie between two edges."""
        kept = (self.first >= start) & (self.last <= end)
        return Limits(self.first[kept], self.last[kept], self.lower[kept], self.upper[kept])


def interval_limits(cells: Cells) -> Limits:
    """Poisson limits for each interval's count, in Fay and Feuer's (1997) form for weights."""
    first, last = _intervals(cells.size)
    mass, width = cells.mass(first, last), cells.width(first, last)
    squares, extra = cells.squares_to[last] - cells.squares_to[first], cells.sample.heavy_weight
    sizes, constants = zip(*_CALIBRATION.items(), strict=True)
    constant = np.interp(np.log(cells.sample.n), np.log(sizes), constants)
    z = _SCALE_FACTOR * cells.scale_term(mass) + constant
    lower = _gamma_quantile(mass, squares, -z - _PEAK_SHIFT) / width
    upper = _gamma_quantile(mass + extra, squares + extra**2, z - _PEAK_SHIFT) / width
    # On a flat shoulder beside a tall peak, chance has to supply one false peak and not two.
    cautious = _gamma_quantile(mass, squares, -z - _PEAK_SHIFT - _SHOULDER_SHIFT) / width
    return Limits(first, last, np.where(lower < lower.max() / 3, cautious, lower), upper)


def _gamma_quantile(mean: Floats, variance: Floats, z: Floats) -> Floats:
    """Wilson and Hilferty's approximation, at the normal deviate `z`."""
    spread = np.sqrt(variance.clip(0)) / (3 * mean.clip(1e-100))
    return mean * (1 - spread * (spread - z)).clip(0) ** 3


def _intervals(cells: int) -> tuple[Ints, Ints]:
    """Runs of cells whose lengths grow by √2, laid out alike from either end."""
    firsts, lasts = [], []
    for length in np.unique(np.round(2 ** np.arange(0, np.log2(cells) + 0.01, 0.5))).astype(int):
        room = max(cells - length, 0)
        half = np.arange(0, room // 2 + 1, max(length // _STARTS, 1))
        firsts.append(np.union1d(half, room - half))
        lasts.append(firsts[-1] + cells - room)
    first, last = np.concatenate(firsts), np.concatenate(lasts)
    order = np.argsort(last, kind="stable")
    return first[order], last[order]


def significant_valleys(limits: Limits) -> Ints:
    """Sweep from the left for a significant fall, then a rise, and so on. Each pair is a valley.

    Taking the earliest fall or rise each time leaves the most room for later ones.
    """
    valleys: list[int] = []
    start = 0
    while fall := _earliest_rise(limits, -limits.lower, -limits.upper, start):
        rise = _earliest_rise(
            limits, limits.upper, limits.lower, limits.first[fall[1]], limits.last[fall[1]]
        )
        if not rise:
            break
        valleys.append(rise[0])
        start = limits.first[rise[1]]
    return np.array(valleys, dtype=np.int64)


def _earliest_rise(
    limits: Limits, upper: Floats, lower: Floats, start: int, later_start: int = 0
) -> tuple[int, int] | None:
    """Two intervals from `start` on, the earlier one's upper limit below the later one's lower.

    The later one ends as soon as it can, and does not begin before `later_start`.
    """
    ceilings = np.where(limits.first >= start, upper, np.inf)
    ended = np.bincount(limits.last).cumsum()[limits.first]  # the intervals before each one
    rises = lower > np.append(np.inf, np.minimum.accumulate(ceilings))[ended]
    rises &= limits.first >= later_start
    if not rises.any():
        return None
    later = int(rises.argmax())
    return int(ceilings[: ended[later]].argmin()), later
