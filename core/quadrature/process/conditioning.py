"""What the solvers of all priors have in common. Amplitudes are 1 throughout."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ...probability.gaussian import EPSILON, factor
from ...types import Floats


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a curve is measured, integrated and looked at.

    Attributes
    ----------
    nodes : array
        Where it is measured, sorted and distinct.
    interval : (float, float)
        The ends of the integral.
    points : array
        Where else its posterior is wanted.
    origin : float
        Where a Wiener prior starts.
    trend_terms : int
        How many of a level and a slope are added to it with a flat prior.
    """

    nodes: Floats
    interval: tuple[float, float]
    points: Floats
    origin: float
    trend_terms: int

    @property
    def hull(self) -> tuple[float, float]:
        """The first and the last of the nodes, the points and the interval's ends."""
        ends = np.concatenate([self.nodes[[0, -1]], self.interval, self.points])
        return float(ends.min()), float(ends.max())


@dataclass(frozen=True, eq=False)
class Integral:
    """The posterior of the integral, and its covariance with the curve at the system's points.

    Unless `resolved`, rounding has hidden the variance and this is an upper bound on it.
    """

    weights: Floats
    variance: float
    resolved: bool
    covariances: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """Posterior means, and the two parts of −2 log likelihood: yᵀK⁻¹y and log det K."""

    integral: float
    at_points: Floats
    misfit: float
    log_det: float


class Paths(Protocol):
    """A prior on the curve's values at some nodes and on its integral."""

    def error_variance(self, weights: Floats) -> float:
        """The variance of the integral less the weighted values."""

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        """Values, a column a path, and the paths' exact integrals."""


class Conditioned(Protocol):
    """A prior conditioned on measurements at nodes, seen at some other points."""

    def integral(self) -> Integral: ...

    def fit(self, values: Floats) -> Fit: ...

    def covariance(self) -> Floats:
        """The posterior covariance of the curve at the points."""


@dataclass(frozen=True, eq=False)
class Smoothed:
    """For columns Y of data with covariance K: K⁻¹Y, YᵀK⁻¹Y, and the posterior means."""

    solved: Floats
    gram: Floats
    at_points: Floats
    integrals: Floats


class ZeroMeanSystem(Protocol):
    """A conditioned prior with no trend, to which `WithTrend` can add one."""

    @property
    def log_det(self) -> float: ...

    def integral(self) -> Integral: ...

    def covariance(self) -> Floats: ...

    def smooth(self, trend_terms: int, values: Floats | None = None) -> Smoothed:
        """Smooth the trend's terms, a level and then a slope, and after them any values.

        A term's posterior means come less the term itself: they are what smoothing gets wrong.
        """


@dataclass(frozen=True, eq=False)
class WithTrend:
    """Adds a trend with a flat prior to a zero-mean system, as in universal kriging.

    The trend's coefficients are estimated by generalised least squares, and their uncertainty is
    added to the variances (Rasmussen and Williams 2006, section 2.7).
    """

    system: ZeroMeanSystem
    trend_terms: int

    @cached_property
    def _trend(self) -> Smoothed:
        return self.system.smooth(self.trend_terms)

    def integral(self) -> Integral:
        known = self.system.integral()
        if not self.trend_terms:
            return known
        trend = self._trend
        shift = factor(trend.gram).solve(trend.integrals)
        return Integral(
            weights=known.weights - trend.solved @ shift,
            variance=known.variance + float(trend.integrals @ shift),
            resolved=known.resolved,
            covariances=known.covariances + trend.at_points @ shift,
        )

    def covariance(self) -> Floats:
        known = self.system.covariance()
        if not self.trend_terms:
            return known
        spread = factor(self._trend.gram).whiten(self._trend.at_points.T)
        return known + spread.T @ spread

    def fit(self, values: Floats) -> Fit:
        both = self.system.smooth(self.trend_terms, values)
        combination, log_det = np.ones(1), self.system.log_det
        if self.trend_terms:
            precision = factor(both.gram[:-1, :-1])
            combination = np.append(-precision.solve(both.gram[:-1, -1]), 1)
            log_det += precision.log_det
        misfit = max(both.gram[-1] @ combination, EPSILON * both.gram[-1, -1])
        integral = float(both.integrals @ combination)
        return Fit(integral, both.at_points @ combination, float(misfit), log_det)
