"""How much of an estimate is noise: a pointwise band, and the SiZer map of significant slopes."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from .. import checks
from ..types import Floats, Ints
from .atoms import Atoms
from .estimate import DensityEstimate
from .smoother import Smoother

FALLING, FLAT, RISING, SPARSE = range(4)
_BAND_POINTS = 300
_COLUMNS, _ROWS = 200, 25
_LEAST_NEARBY = 5  # effective observations, for a slope to be tested


@dataclass(frozen=True, eq=False)
class DensityBand:
    """At each x on its own, covers the smoothed density E f̂(x) with probability `level`."""

    x: Floats
    low: Floats
    high: Floats
    standard_error: Floats
    level: float


def density_band(estimate: DensityEstimate, level: float = 0.95) -> DensityBand:
    """A normal interval for √f̂, whose variance is steady, squared. It spans the opening view."""
    smoother, view = estimate.smoother, estimate.view
    sample, level = smoother.sample, checks.fraction("level", level)
    checks.require("data", sample.n, sample.n >= 2, "worth at least 2 observations")
    corners = estimate.x[(estimate.x >= view.low) & (estimate.x <= view.high)]
    even = np.linspace(view.low, view.high, _BAND_POINTS // 3)
    x = np.union1d(even, corners[:: 1 + corners.size // _BAND_POINTS])
    error = 1e-3
    while (starts := smoother.runs(sample.exact, error, 20_000)) is None and error < 1e3:
        error *= 8
    if starts is None:
        starts = np.arange(0, sample.size, 1 + sample.size // 20_000)
    atoms, squares = sample.exact.merged(starts), sample.squared_weights(starts)
    mean, first, second = np.zeros((3, x.size))
    unit = float(estimate.density.max())
    for start in range(0, starts.size, 512):
        rows = slice(start, start + 512)
        bumps = smoother.bumps(atoms.x[rows], x) / unit
        mean += atoms.mass[rows] @ bumps
        first += squares[rows] @ bumps
        second += squares[rows] @ bumps**2
    sd = _standard_error(mean, first, second, sample.n)
    root = np.sqrt(mean)
    half = scipy.special.ndtri((1 + level) / 2) * sd / np.maximum(2 * root, 1e-150)
    low, high = np.maximum(root - half, 0) ** 2, (root + half) ** 2
    return DensityBand(x, unit * low, unit * high, unit * sd, level)


def _standard_error(mean: Floats, first: Floats, second: Floats, n: float) -> Floats:
    """Of a weighted mean Σwt, from Σw²t and Σw²t²."""
    return np.sqrt(np.maximum(second - 2 * mean * first + mean**2 / n, 0) * n / (n - 1))


@dataclass(frozen=True, eq=False)
class SizerMap:
    """`slopes` has a row for each h: FALLING, FLAT, RISING, or SPARSE where data are too few.

    `peaks` counts each row's significant rises that a significant fall follows.
    """

    x: Floats
    h: Floats
    slopes: Ints
    peaks: Ints
    level: float


def sizer_map(estimate: DensityEstimate, level: float = 0.95) -> SizerMap:
    """Where the smoothed density rises and falls, simultaneously along each row.

    After Chaudhuri and Marron, with Hannig and Marron's thresholds. The slopes are those of the
    Gaussian kernel with the same smoothing, and of the logarithms' density on a log scale.
    """
    smoother, view = estimate.smoother, estimate.view
    sample, level = smoother.sample, checks.fraction("level", level)
    checks.require("data", sample.n, sample.n >= 2, "worth at least 2 observations")
    low, high = np.log([view.low, view.high]) if smoother.log else (view.low, view.high)
    checks.require("h", smoother.h, bool(high > low), "wide enough to show beside these values")
    x, own = np.linspace(low, high, _COLUMNS), smoother.h / smoother.kernel.stretch
    pixel = (high - low) / (_COLUMNS - 1)
    # Below half the rounding step every value is a significant bump, of the rounding.
    least = max(min(pixel, own), pixel / 4, sample.rounding_step / 2)
    hs = np.geomspace(least, max((high - low) / 4, 4 * least), _ROWS)

    exact, reach = sample.exact, 4 * hs[-1]
    cuts = np.arange(-reach, high - low + reach, least / 4) + low
    starts = np.unique(np.append(0, exact.x.searchsorted(cuts)))
    starts = starts[starts < sample.size]
    atoms, squares = exact.merged(starts), sample.squared_weights(starts)
    rows = [_slopes(smoother, atoms, squares, x, h, level) for h in hs.tolist()]
    return SizerMap(
        np.exp(x) if smoother.log else x,
        hs * smoother.kernel.stretch,
        np.array(rows),
        np.array([_peaks(row) for row in rows]),
        level,
    )


def _slopes(
    smoother: Smoother, atoms: Atoms, squares: Floats, x: Floats, h: float, level: float
) -> Ints:
    starts = atoms.runs_of_width(h / 4)
    atoms, squares = atoms.merged(starts), np.add.reduceat(squares, starts)
    u = np.clip(x - next(smoother.images(atoms.x, 0))[:, :, None], -9 * h, 9 * h) / h
    closeness = np.exp(-0.5 * u * u)
    terms, n = (-u * closeness).sum(axis=0), smoother.sample.n
    slope = atoms.mass @ terms
    sd = _standard_error(slope, squares @ terms, squares @ terms**2, n)
    nearby = (atoms.mass @ closeness[0]) ** 2 / (squares @ closeness[0])
    cluster = math.erf(math.sqrt(1.5 * math.log(x.size)) * (x[1] - x[0]) / (2 * h))
    chance = (1 - (1 - level) / 2) ** (1 / max(cluster * x.size, 1))
    # The standard error is itself estimated, from the few observations nearby.
    threshold = scipy.special.stdtrit(np.maximum(2 * nearby, 2), chance)
    significant = np.abs(slope) > threshold * sd + 1e-3 * (atoms.mass @ closeness[0])
    verdict = np.where(significant, np.where(slope > 0, RISING, FALLING), FLAT)
    enough = np.minimum(nearby, n * (atoms.mass @ closeness[0])) >= _LEAST_NEARBY
    return np.where(enough, verdict, SPARSE)


def _peaks(row: Ints) -> int:
    signs = row[(row == RISING) | (row == FALLING)]
    return int(np.count_nonzero((signs[:-1] == RISING) & (signs[1:] == FALLING)))
