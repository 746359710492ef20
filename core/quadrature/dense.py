"""The squared-exponential prior, by the Gaussian conditioning that regression uses.

The curve is a sum of features with independent N(0, 1) coefficients, exact to rounding. Working
with the features and not with their products doubles the digits that survive. Where the length is
so short that features are too many, the covariance matrix is factored instead.
"""

import math
from functools import cache, cached_property

import numpy as np
import scipy

from ..probability.gaussian import EPSILON, Conditioning, Factor, factor
from ..types import Floats
from .priors import SquaredExponential, bump_integral
from .system import Fit, Integral, Smoothed, System, WithTrend

ROUNDING = 16 * EPSILON  # the noise that stands in for exact values, in amplitudes
MOST_FEATURES = 1_000  # and half as many beyond FEW_NODES, where they would be the slower way
FEW_NODES = 300
BUMPS_PER_LENGTH = 4  # the sum over bumps is then the kernel to exp(−8π²)
BUMP_REACH = 6.25  # in lengths
TAYLOR_REACH = 2.0  # half the span, in lengths


class Features:
    """The features at the nodes and at the points, a row each, and their integrals.

    `constant` holds the coefficients of the curve that is 1 throughout.
    """

    def __init__(
        self, length: float, nodes: Floats, interval: tuple[float, float], points: Floats
    ) -> None:
        first, last = _hull(nodes, interval, points)
        centre, reach = (first + last) / 2, (last - first) / 2 / length
        width = interval[1] - interval[0]
        abscissae, weights = _legendre()
        inner = (interval[0] - centre + width * abscissae) / length
        u = np.concatenate([(nodes - centre) / length, (points - centre) / length, inner])[:, None]
        if reach <= TAYLOR_REACH:
            # Feature k is exp(−u²/2)·uᵏ/√k!. Each has its own scale, and keeps its digits.
            steps = 1 / np.sqrt(np.arange(1, 120))
            sizes = np.append(1, np.cumprod(reach * steps))
            self.rounding = max(ROUNDING * min(sizes[min(len(nodes) - 1, 12)], 1), 1e-130)
            steps = steps[: (sizes > self.rounding / 100).sum() + 2]
            rows = np.cumprod(np.hstack([np.exp(-(u**2) / 2), u * steps]), axis=1)
            odd = np.arange(1, len(steps), 2)
            self.constant = np.zeros(len(steps) + 1)
            self.constant[::2] = np.append(1, np.cumprod(np.sqrt(odd / (odd + 1))))
            self.integrals = width * weights @ rows[-len(inner) :]
        else:
            count = math.ceil((reach + BUMP_REACH) * BUMPS_PER_LENGTH)
            bumps = np.arange(-count, count + 1) / BUMPS_PER_LENGTH
            height = (2 / math.pi) ** 0.25 / math.sqrt(BUMPS_PER_LENGTH)
            self.rounding = ROUNDING
            self.constant = np.full(
                len(bumps), 1 / (height * BUMPS_PER_LENGTH * math.sqrt(math.pi))
            )
            rows = height * np.exp(-np.minimum((u - bumps) ** 2, 100))
            low, high = ((end - centre) / length - bumps for end in interval)
            self.integrals = height * length * bump_integral(low, high)
            if width < length:
                self.integrals = width * weights @ rows[-len(inner) :]
        self.at_nodes, self.at_points = rows[: len(nodes)], rows[len(nodes) : -len(inner)]

    def error_variance(self, weights: Floats) -> float:
        return float(np.sum((self.integrals - weights @ self.at_nodes) ** 2))

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        coefficients = rng.standard_normal((len(self.integrals), count))
        return self.at_nodes @ coefficients, self.integrals @ coefficients


@cache
def _legendre() -> tuple[Floats, Floats]:
    """Exact, to rounding, for the integrals of features over a few lengths."""
    abscissae, weights = scipy.special.roots_legendre(64)
    return (abscissae + 1) / 2, weights / 2


def _hull(nodes: Floats, interval: tuple[float, float], points: Floats) -> tuple[float, float]:
    ends = np.concatenate([nodes[[0, -1]], interval, points])
    return float(ends.min()), float(ends.max())


class FeatureSystem:
    """A regression on the features. An unknown level is a flat prior along the constant curve."""

    def __init__(self, features: Features, noise: Floats, rounding: float, terms: int) -> None:
        self.features = features
        self.rounding = max(rounding, features.rounding)
        # How much of the variance may be owed to rounding. An estimated prior needs fewer digits.
        self.tolerance = 1e-2 if rounding else 1e-7
        self.noisy = noise.min() * self.tolerance > self.rounding**2
        self.sd = np.sqrt(noise + self.rounding**2)[:, None]
        self.prior_rows = np.eye(len(features.integrals))
        self.log_det = 2 * float(np.log(self.sd).sum())
        if terms:
            size = float(np.linalg.norm(features.constant))
            mirror = features.constant / size + self.prior_rows[0]
            self.prior_rows = (self.prior_rows - np.outer(mirror, mirror) / mirror[0])[1:]
            self.log_det += 2 * math.log(size)
        self.update = Conditioning(features.at_nodes / self.sd, self.prior_rows)

    def integral(self) -> Integral:
        update, target = self.update, self.features.integrals[:, None]
        spread = update.spread(target)[:, 0]
        weights = (update.weights(target) / self.sd)[:, 0]
        variance = float(spread @ spread)
        rounding = self.rounding**2 * float(weights @ weights)
        resolved = self.noisy or max(rounding / variance, self._unheard()) < self.tolerance
        covariances = spread @ update.spread(self.features.at_points.T)
        return Integral(weights, variance, bool(resolved), covariances)

    def _unheard(self) -> float:
        """How many measurements' worth of information the stand-in noise has cost."""
        from_prior = np.sum(self.update.spread(self.prior_rows.T) ** 2)
        return self.update.observations - self.update.size + from_prior

    def fit(self, values: Floats) -> Fit:
        coefficients, misfit = self.update.fit(values / self.sd[:, 0])
        return Fit(
            integral=float(self.features.integrals @ coefficients),
            at_points=self.features.at_points @ coefficients,
            misfit=misfit,
            log_det=self.log_det + self.update.log_det_precision,
        )

    def covariance(self) -> Floats:
        spread = self.update.spread(self.features.at_points.T)
        return spread.T @ spread


class Covariances:
    """The same prior by its covariances, as paths and as a system."""

    def __init__(
        self,
        prior: SquaredExponential,
        nodes: Floats,
        noise: Floats,
        interval: tuple[float, float],
        points: Floats,
    ) -> None:
        self.prior, self.points, self.width = prior, points, interval[1] - interval[0]
        self.matrix = prior.covariance(nodes, nodes)
        self.matrix[np.diag_indices(len(nodes))] += noise
        self.cross = prior.covariance(nodes, points)
        self.nodes_integral = prior.covariance_with_integral(nodes, *interval)
        self.points_integral = prior.covariance_with_integral(points, *interval)
        self.prior_variance = prior.integral_variance(self.width)

    @cached_property
    def factor(self) -> Factor:
        return factor(self.matrix)

    @property
    def log_det(self) -> float:
        lost = len(self.matrix) - self.factor.rank
        return self.factor.log_det + lost * math.log(len(self.matrix) * EPSILON)

    @property
    def well_conditioned(self) -> bool:
        full = self.factor.rank == len(self.matrix)
        return full and bool(self.factor.root[self.factor.kept[-1], -1] > 1e-2)

    def integral(self) -> Integral:
        weights = self.factor.solve(self.nodes_integral)
        variance = self.prior_variance - float(weights @ self.nodes_integral)
        sizes = np.abs(weights)
        rounding = ROUNDING * (self.prior_variance + float(sizes @ self.matrix @ sizes))
        resolved = self.factor.rank == len(weights) and variance > 1e5 * rounding
        variance = variance if resolved else max(variance, 0) + rounding
        return Integral(weights, variance, resolved, self.points_integral - weights @ self.cross)

    def smooth(self, terms: int, values: Floats | None = None) -> Smoothed:
        columns = [np.ones(len(self.matrix))] * terms + ([] if values is None else [values])
        is_level = np.arange(len(columns)) < terms
        whitened = self.factor.whiten(np.column_stack(columns))
        solved = self.factor.unwhiten_weights(whitened)
        return Smoothed(
            solved=solved,
            gram=whitened.T @ whitened,
            at_points=self.cross.T @ solved - is_level,
            integrals=self.nodes_integral @ solved - self.width * is_level,
        )

    def covariance(self) -> Floats:
        whitened = self.factor.whiten(self.cross)
        return self.prior.covariance(self.points, self.points) - whitened.T @ whitened

    def error_variance(self, weights: Floats) -> float:
        explained = weights @ (2 * self.nodes_integral - self.matrix @ weights)
        return max(self.prior_variance - float(explained), ROUNDING * self.prior_variance)

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        white = rng.standard_normal((self.factor.rank + 1, count))
        shared = self.factor.whiten(self.nodes_integral)
        own = math.sqrt(max(self.prior_variance - float(shared @ shared), 0))
        return self.factor.root @ white[:-1], np.append(shared, own) @ white


def _feature_count(
    length: float, nodes: Floats, interval: tuple[float, float], points: Floats
) -> float:
    first, last = _hull(nodes, interval, points)
    return ((last - first) / length + 2 * BUMP_REACH) * BUMPS_PER_LENGTH


def dense_paths(
    prior: SquaredExponential, nodes: Floats, interval: tuple[float, float]
) -> Features | Covariances:
    if _feature_count(prior.length, nodes, interval, nodes[:0]) <= MOST_FEATURES:
        return Features(prior.length, nodes, interval, nodes[:0])
    return Covariances(prior, nodes, np.zeros(len(nodes)), interval, nodes[:0])


def dense_system(
    prior: SquaredExponential,
    nodes: Floats,
    noise: Floats,
    interval: tuple[float, float],
    points: Floats,
    rounding: float,
    terms: int,
) -> System:
    count = _feature_count(prior.length, nodes, interval, points)
    most = MOST_FEATURES if len(nodes) <= FEW_NODES else MOST_FEATURES // 2
    if count > min(max(len(nodes), 100), most):
        direct = Covariances(prior, nodes, noise, interval, points)
        if count > most or (direct.well_conditioned and direct.integral().resolved):
            return WithTrend(direct, terms)
    return FeatureSystem(Features(prior.length, nodes, interval, points), noise, rounding, terms)
