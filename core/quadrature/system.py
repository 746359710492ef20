"""What the solvers of all priors have in common. Amplitudes are 1 throughout."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ..probability.gaussian import EPSILON, factor
from ..types import Floats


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


class System(Protocol):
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
    @property
    def log_det(self) -> float: ...

    def integral(self) -> Integral: ...

    def covariance(self) -> Floats: ...

    def smooth(self, terms: int, values: Floats | None = None) -> Smoothed:
        """Smooth the first `terms` of level and slope, and then any values.

        For the terms, the means come less the term itself: they are what smoothing gets wrong.
        """


@dataclass(frozen=True, eq=False)
class WithTrend:
    """Adds `terms` with a flat prior to a zero-mean system, by generalised least squares."""

    system: ZeroMeanSystem
    terms: int

    @cached_property
    def _trend(self) -> Smoothed:
        return self.system.smooth(self.terms)

    def integral(self) -> Integral:
        known = self.system.integral()
        if not self.terms:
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
        if not self.terms:
            return known
        spread = factor(self._trend.gram).whiten(self._trend.at_points.T)
        return known + spread.T @ spread

    def fit(self, values: Floats) -> Fit:
        both = self.system.smooth(self.terms, values)
        mix, log_det = np.ones(1), self.system.log_det
        if self.terms:
            precision = factor(both.gram[:-1, :-1])
            mix = np.append(-precision.solve(both.gram[:-1, -1]), 1)
            log_det += precision.log_det
        misfit = max(both.gram[-1] @ mix, EPSILON * both.gram[-1, -1])
        return Fit(float(both.integrals @ mix), both.at_points @ mix, float(misfit), log_det)
