"""The SiZer map: where the smoothed density rises or falls significantly, at each bandwidth."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from ... import checks
from ...results import Result
from ...types import Floats, Ints
from ..data.weighted import WeightedValues
from ..domains import Interval
from ..estimate import DensityEstimate
from ..smoother import Smoother

FALLING, FLAT, RISING, SPARSE = range(4)
_COLUMNS, _ROWS = 200, 25
_LEAST_NEARBY = 5  # effective observations, for a slope to be tested


def _standard_error(mean: Floats, first: Floats, second: Floats, n: float) -> Floats:
    """Of a weighted mean Σwt, from Σw²t and Σw²t²."""
    return np.sqrt(np.maximum(second - 2 * mean * first + mean**2 / n, 0) * n / (n - 1))


@dataclass(frozen=True, eq=False)
class SizerMap(Result):
    """The verdict on the slope at each x and bandwidth.

    Attributes
    ----------
    x, h : ndarray
        The map's columns and rows.
    slopes : ndarray of int
        0 for falling, 1 for no clear slope, 2 for rising, and 3 where the data are too few.
    peaks : ndarray of int
        In each row, the number of significant rises that a significant fall follows.
    level : float
        The confidence level of each row.
    """

    x: Floats
    h: Floats
    slopes: Ints
    peaks: Ints
    level: float


def sizer_map(estimate: DensityEstimate, level: float = 0.95) -> SizerMap:
    """Test the slope of the smoothed density at each x and h, simultaneously along each row.

    A slope is significant where |f̂′| exceeds its standard error times a threshold that allows for
    the number of independent places in the row. The slopes are those of the Gaussian kernel with
    the same smoothing, and of the logarithms' density on a log scale.

    Parameters
    ----------
    estimate : DensityEstimate
        Gives the data, the range and the kernel whose h labels the rows.
    level : float
        The confidence level.

    Returns
    -------
    SizerMap

    References
    ----------
    Chaudhuri and Marron (1999). SiZer for exploration of structures in curves. The thresholds are
    Hannig and Marron's (2006).
    """
    smoother, span = estimate.smoother, estimate.central_range
    sample, level = smoother.sample, checks.fraction.one("level", level)
    checks.require("data", sample.n, sample.n >= 2, "worth at least 2 observations")
    low, high = np.log(span) if smoother.log else span
    checks.require("h", smoother.h, bool(high > low), "wide enough to show beside these values")
    x, own = np.linspace(low, high, _COLUMNS), smoother.h / smoother.kernel.canonical_ratio
    pixel = (high - low) / (_COLUMNS - 1)
    # Below half the rounding step every value is a significant bump, of the rounding.
    least = max(min(pixel, own), pixel / 4, sample.rounding_step / 2)
    hs = np.geomspace(least, max((high - low) / 4, 4 * least), _ROWS)

    exact, reach = sample.ordered, 4 * hs[-1]
    cuts = np.arange(-reach, high - low + reach, least / 4) + low
    starts = np.unique(np.append(0, exact.x.searchsorted(cuts)))
    starts = starts[starts < sample.size]
    data, squares = exact.merged(starts), sample.squared_weights(starts)
    rows = [_slopes(smoother, data, squares, x, h, level) for h in hs.tolist()]
    return SizerMap(
        np.exp(x) if smoother.log else x,
        hs * smoother.kernel.canonical_ratio,
        np.array(rows),
        np.array([_peaks(row, circular=bool(smoother.domain.period)) for row in rows]),
        level,
    )


def _slopes(
    smoother: Smoother, data: WeightedValues, squares: Floats, x: Floats, h: float, level: float
) -> Ints:
    """One row of the map: a t test of the estimate's slope at each x."""
    starts = data.runs_of_width(h / 4)
    data, squares = data.merged(starts), np.add.reduceat(squares, starts)
    # Plain mirror images: a fitted slope would put its own error into the test.
    domain = (
        smoother.domain
        if smoother.domain.period
        else Interval(smoother.domain.low, smoother.domain.high)
    )
    images = np.concatenate([rows for rows, _ in domain.images(data.x, 0)])
    u = np.clip(x - images[:, :, None], -9 * h, 9 * h) / h
    closeness = np.exp(-0.5 * u * u)
    terms, n = (-u * closeness).sum(axis=0), smoother.sample.n
    slope = data.mass @ terms
    sd = _standard_error(slope, squares @ terms, squares @ terms**2, n)
    nearby = (data.mass @ closeness[0]) ** 2 / (squares @ closeness[0])
    cluster = math.erf(math.sqrt(1.5 * math.log(x.size)) * (x[1] - x[0]) / (2 * h))
    chance = (1 - (1 - level) / 2) ** (1 / max(cluster * x.size, 1))
    # The standard error is itself estimated, from the few observations nearby.
    threshold = scipy.special.stdtrit(np.maximum(2 * nearby, 2), chance)
    significant = np.abs(slope) > threshold * sd + 1e-3 * (data.mass @ closeness[0])
    verdict = np.where(significant, np.where(slope > 0, RISING, FALLING), FLAT)
    enough = np.minimum(nearby, n * (data.mass @ closeness[0])) >= _LEAST_NEARBY
    return np.where(enough, verdict, SPARSE)


def _peaks(row: Ints, *, circular: bool) -> int:
    signs = row[(row == RISING) | (row == FALLING)]
    if circular:
        signs = np.append(signs, signs[:1])
    return int(np.count_nonzero((signs[:-1] == RISING) & (signs[1:] == FALLING)))
