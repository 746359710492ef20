"""A pointwise confidence band for the smoothed density.

At one x the estimate is a mean of n bumps, each between 0 and some largest height. In the tails
nearly all of them are 0, so a normal interval is far too short: the values that would have shown
the spread are the very ones that are missing. Gaffke's (2005) interval for a bounded mean allows
for that. Its upper limit adds one imagined observation at the largest height, its lower limit one
at 0, and each is a quantile of the mean under random Dirichlet weights. Here that mean's law is
taken as the beta with the same mean and variance. For the uniform kernel the result is
Clopper and Pearson's interval.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from ... import checks
from ...results import Tabular
from ...types import Floats
from ..estimate import DensityEstimate
from ..smoother import Smoother

_POINTS = 300
_MOST_VALUES = 20_000  # after merging
# Where values happen to crowd, an adaptive estimate also narrows their bumps. By simulation, that
# multiplies the variance by up to this much.
_ADAPTIVE_VARIANCE = 1.5


@dataclass(frozen=True, eq=False)
class DensityBand(Tabular, columns=["x", "low", "high", "standard_error"]):
    """At each x on its own, a confidence interval for the smoothed density E f̂(x).

    Attributes
    ----------
    x : ndarray
        Points across the estimate's central range.
    low, high : ndarray
        The lower and upper limits.
    standard_error : ndarray
        Of the estimate, as a mean of the observations' bumps.
    level : float
        The confidence level.
    """

    x: Floats
    low: Floats
    high: Floats
    standard_error: Floats
    level: float


def density_band(estimate: DensityEstimate, level: float = 0.95) -> DensityBand:
    """A band that covers E f̂(x) at each x with at least about the stated probability.

    It holds in the tails and for small samples too. It is not simultaneous, and it leaves out the
    smoothing bias E f̂ − f.

    Parameters
    ----------
    estimate : DensityEstimate
        From `kde`.
    level : float
        The confidence level.

    Returns
    -------
    DensityBand

    References
    ----------
    Gaffke (2005). Three test statistics for a nonparametric one-sided hypothesis on the mean of a
    nonnegative variable.
    """
    smoother, (start, end) = estimate.smoother, estimate.central_range
    n, level = smoother.sample.n, checks.fraction.one("level", level)
    checks.require("data", n, n >= 2, "worth at least 2 observations")
    corners = estimate.x[(estimate.x >= start) & (estimate.x <= end)]
    x = np.union1d(np.linspace(start, end, _POINTS // 3), corners[:: 1 + corners.size // _POINTS])
    tallest, mean, variance = _bump_moments(smoother, x)
    if smoother.edges.size:
        variance *= _ADAPTIVE_VARIANCE
    imagined, tail = smoother.sample.heavy_weight, (1 - level) / 2
    low = tallest * _limit(mean, variance, n, 0, imagined, tail)
    # The band reaches far out only in samples that have a stray value there, and such a value
    # would lift the lower limit too often. So one value alone does not lift it from 0.
    low[mean**2 < 1.5 * (variance + mean**2 / n)] = 0
    high = tallest * _limit(mean, variance, n, 1, imagined, 1 - tail)
    # Near a bound the estimate also moves with the slope that was fitted there.
    if others := smoother.domain.with_slope_errors(float(scipy.special.ndtri(1 - tail))):
        own = np.maximum(smoother.density(x), 1e-300)
        ratios = [replace(smoother, domain=domain).density(x) / own for domain in others]
        low, high = low * np.min(ratios, 0).clip(max=1), high * np.max(ratios, 0).clip(min=1)
    return DensityBand(x, low, high, tallest * np.sqrt(variance * n / (n - 1)), level)


def _bump_moments(smoother: Smoother, x: Floats) -> tuple[Floats, Floats, Floats]:
    """At each x: the tallest that a bump can be, and in that unit Σwt and Σw²(t − Σwt)²."""
    sample, error = smoother.sample, 1e-3
    while (starts := smoother.runs(sample.ordered, error, _MOST_VALUES)) is None and error < 1e3:
        error *= 8
    if starts is None:
        starts = np.arange(0, sample.size, 1 + sample.size // _MOST_VALUES)
    data, squares = sample.ordered.merged(starts), sample.squared_weights(starts)
    tallest = np.maximum(smoother.bumps(smoother.working_scale(x)[0], x).max(axis=0), 1e-300)
    mean, first, second = np.zeros((3, x.size))
    for start in range(0, starts.size, 512):
        rows = slice(start, start + 512)
        bumps = smoother.bumps(data.x[rows], x) / tallest
        mean += data.mass[rows] @ bumps
        first += squares[rows] @ bumps
        second += squares[rows] @ bumps**2
    return tallest, mean, np.maximum(second - 2 * mean * first + mean**2 / sample.n, 0)


def _limit(
    mean: Floats, variance: Floats, n: float, height: float, weight: float, level: float
) -> Floats:
    """A quantile of the randomly weighted mean, once an observation of this height is added."""
    centre = ((mean + weight * height) / (1 + weight)).clip(1e-100, 1 - 1e-12)
    squares = variance + (mean - centre) ** 2 / n + (weight * (height - centre)) ** 2
    spread = np.maximum(squares / ((1 + weight) * (1 + 2 * weight)), 1e-12 * centre**2)
    size = np.maximum(centre * (1 - centre) / spread - 1, 1e-3)
    return scipy.special.betaincinv(centre * size, (1 - centre) * size, level)
