"""Quadrature over the posterior of (μ, τ): a row of nodes in μ for each of some values of τ.

Both directions use the trapezoid rule after a sinh map. For a smooth density that converges
geometrically, and the map reaches far into heavy tails with few nodes. The density is even in τ, so
the rule keeps that speed where it does not vanish at τ = 0.
Trefethen and Weideman, The exponentially convergent trapezoidal rule, SIAM Review 56 (2014).
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from ...probability.distributions import Distribution, tabulate
from ...types import Floats
from .hyperposterior import Hyperposterior, Population

# A row's nodes, in widths from its peak, and their spacing.
_Z = np.linspace(-8.4, 8.4, 25)
_OFFSETS, _SPACING = 3 * np.sinh(_Z / 3), np.cosh(_Z / 3) * (_Z[1] - _Z[0])
# Rows whose log density is this far below the highest are left out.
_NEGLIGIBLE = 15.0
_SCAN_STEP, _LONGEST_STEP, _LEAST_ROWS = 0.8, 0.25, 24


@dataclass(frozen=True, eq=False)
class Hypergrid:
    """Row i has probability `weights[i]` at `r[i]`, and shares it among its nodes `t[i]`."""

    posterior: Hyperposterior
    r: Floats
    weights: Floats
    t: Floats
    shares: Floats
    # The log of the density's integral over t, in each row.
    levels: Floats

    @property
    def population(self) -> Population:
        return self.posterior.population(self.t, self.r[:, None])

    @property
    def tau(self) -> Floats:
        return self.posterior.tau(self.r)

    def coarsened(self, rows: int, columns: int) -> "Hypergrid":
        """The Gauss rules of this posterior: a few nodes, for averages of smooth functions."""
        r, weights = self.r, self.weights
        if len(r) > rows:
            # On this scale a heavy tail is drawn in.
            typical = r[np.searchsorted(np.cumsum(weights), 0.5)]
            places, weights = gauss_rule(r / (r + typical), weights, rows)
            r = typical * places / (1 - places)
        fine = grid_at(self.posterior, r, weights)
        rules = [gauss_rule(*row, columns) for row in zip(fine.t, fine.shares, strict=True)]
        t, shares = np.swapaxes(rules, 0, 1)
        return Hypergrid(self.posterior, r, weights, t, shares, fine.levels)

    def mean_distribution(self, support: tuple[float, float]) -> Distribution:
        """The posterior of μ: its density in each row, summed over the rows."""
        offsets = np.log(self.weights) - self.levels
        # Between its nodes a row's log density is nearly a parabola, which a spline follows.
        heights = self.posterior.log_density(self.t, self.r[:, None]) + offsets[:, None]
        spline = scipy.interpolate.make_interp_spline(_OFFSETS, heights.T, k=5)
        middles = (_OFFSETS[1:] + _OFFSETS[:-1]) / 2
        series = np.array([spline(middles, order) / math.factorial(order) for order in range(6)])
        centre = self.t[:, len(_Z) // 2]
        width, rows = (self.t[:, -1] - centre) / _OFFSETS[-1], np.arange(len(self.r))

        def log_density(mean: Floats) -> Floats:
            t, log_stretch = self.posterior.position(mean[..., None], self.r)
            z = (t - centre) / width
            piece = np.searchsorted(_OFFSETS[1:-1], z)
            level = np.polynomial.polynomial.polyval(
                z - middles[piece], series[:, piece, rows], tensor=False
            )
            # Far out the spline can overshoot, but the density lies between its nodes' values.
            level = np.minimum(
                level, np.maximum(heights[rows, piece], heights[rows, piece + 1]) + 1
            )
            level = np.where(np.abs(z) <= _OFFSETS[-1], level - log_stretch, -np.inf)
            return np.logaddexp.reduce(level, axis=-1)

        marks = self.population.mean[self.weights.argmax(), ::3]
        return tabulate(log_density, support, marks, tolerance=1e-5)

    def tau_distribution(self) -> Distribution:
        """The posterior of τ: a spline through the rows' log densities, mirrored about 0."""
        unit = _unit(self.posterior)
        v, levels = np.arcsinh(self.r / unit), self.levels - self.levels.max()
        half_step = (v[1] - v[0]) / 2
        first, last = v[0] - 1.001 * half_step, v[-1] + half_step
        if first < 0:
            v, levels = np.append(-v[::-1], v), np.append(levels[::-1], levels)
        spline = scipy.interpolate.make_interp_spline(v, levels, k=5)

        def log_density(tau: Floats) -> Floats:
            r, log_stretch = self.posterior.r(tau)
            at = np.arcsinh(r / unit)
            level = spline(np.clip(at, v[0], v[-1])) + log_stretch
            return np.where((at >= first) & (at <= last), level, -np.inf)

        ends = self.posterior.tau(unit * np.sinh([max(first, 0), last]))
        marks = np.append(self.tau[::4], ends[ends > 0])
        return tabulate(log_density, (0.0, self.posterior.most_tau), marks, tolerance=1e-5)


def grid_at(posterior: Hyperposterior, r: Floats, weights: Floats | None = None) -> Hypergrid:
    """Rows at these r. Unless `weights` are given, they are evenly spaced in arsinh r."""
    centre, width = posterior.peak(r)
    t = centre[:, None] + width[:, None] * _OFFSETS
    logs = posterior.log_density(t, r[:, None]) + np.log(width[:, None] * _SPACING)
    levels = np.logaddexp.reduce(logs, axis=1)
    if weights is None:
        masses = levels + np.log(np.hypot(_unit(posterior), r))
        weights = np.maximum(scipy.special.softmax(masses), 1e-300)
    return Hypergrid(posterior, r, weights, t, scipy.special.softmax(logs, axis=1), levels)


def hypergrid(posterior: Hyperposterior) -> Hypergrid:
    """Scan τ by Laplace's approximation, close in on where the posterior lies, and cover that."""
    unit = _unit(posterior)
    low, high = 0.0, math.asinh(posterior.reach / unit)
    count = max(math.ceil(high / _SCAN_STEP), 16)
    for _ in range(12):
        v, step = _midpoints(low, high, count), (high - low) / count
        r = unit * np.sinh(v)
        centre, width = posterior.peak(r)
        level = posterior.log_density(centre, r) + np.log(width * np.cosh(v))
        kept = np.flatnonzero(level > level.max() - _NEGLIGIBLE)
        low, high, count = max(v[kept[0]] - step, 0), v[kept[-1]] + step, 16
        if len(kept) >= 4:
            break
    count = max(math.ceil((high - low) / _LONGEST_STEP), _LEAST_ROWS)
    return grid_at(posterior, unit * np.sinh(_midpoints(low, high, count)))


def gauss_rule(points: Floats, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """`count` nodes and weights with the same first 2·count − 1 moments as the given ones.

    They are the eigenvalues of the Jacobi matrix, and its eigenvectors' squared first entries.
    Golub and Welsch, Calculation of Gauss quadrature rules, Mathematics of Computation 23 (1969).
    """
    mean = weights @ points
    gaps = points - mean
    powers = np.vander(gaps / (math.sqrt(weights @ gaps**2) or 1), count, increasing=True)
    basis = np.linalg.qr(np.sqrt(weights)[:, None] * powers)[0]
    nodes, vectors = np.linalg.eigh(basis.T * gaps @ basis)
    return mean + nodes, vectors[0] ** 2


def _unit(posterior: Hyperposterior) -> float:
    return min(posterior.resolution, posterior.tau_scale or math.inf)


def _midpoints(low: float, high: float, count: int) -> Floats:
    return low + (high - low) * (np.arange(count) + 0.5) / count
