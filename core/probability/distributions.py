"""Beta, Gamma and normal laws, as priors and posteriors.

Parameters may be arrays, one law an element, for everything but `mode` and `hdi`. That lets a
rule's actions for all outcomes be found in one call.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..types import Real
from . import tails

Pieces = tuple[tuple[float, float], ...]


class Distribution(ABC):
    """What a loss needs of a posterior, and what a page shows of it."""

    support: tuple[float, float]
    mean: Real
    sd: Real

    @property
    @abstractmethod
    def mode(self) -> float | None:
        """Where the density is highest, or None if that is not one point."""

    @abstractmethod
    def logpdf(self, x: Real) -> Real: ...

    @abstractmethod
    def tail(self, x: Real, upper: bool) -> Real:
        """The probability below x, or above it."""

    @abstractmethod
    def inverse_tail(self, q: Real, upper: bool) -> Real: ...

    @abstractmethod
    def log_mgf(self, t: float) -> Real:
        """log E exp(tθ), which may be infinite."""

    @abstractmethod
    def best_window(self, epsilon: float) -> Real:
        """The centre of the most probable window of width 2ε."""

    def mean_log(self) -> Real:
        raise InputError("loss", f"the log scale needs a positive parameter, which {self} is not")

    def mean_logit(self) -> Real:
        raise InputError("loss", f"the logit scale needs a probability, which {self} is not")

    @property
    def variance(self) -> Real:
        return self.sd * self.sd

    @property
    def median(self) -> Real:
        return _plain(self.quantile(0.5))

    def pdf(self, x: Real) -> Real:
        with np.errstate(over="ignore"):
            return np.exp(self.logpdf(x))

    def cdf(self, x: Real) -> Real:
        return self.tail(x, False)

    def sf(self, x: Real) -> Real:
        """1 − cdf, accurate in the upper tail."""
        return self.tail(x, True)

    def quantile(self, q: Real) -> Real:
        return self.inverse_tail(_probability("q", q), False)

    def upper_quantile(self, tail: Real) -> Real:
        """The point with probability `tail` above it."""
        return self.inverse_tail(_probability("tail", tail), True)

    def interval(self, mass: float = 0.95) -> tuple[Real, Real]:
        """The equal-tailed interval."""
        tail = (1 - checks.fraction("mass", mass)) / 2
        return _plain(self.quantile(tail)), _plain(self.upper_quantile(tail))

    def hdi(self, mass: float = 0.95) -> Pieces:
        """The highest-density region, as (low, high) pieces."""
        outside = 1 - checks.fraction("mass", mass)
        if self.mode in self.support:
            below = 0.0 if self.mode == self.support[0] else outside
            return (self._ends(below, outside - below),)
        return (self._level_ends(outside, 0.0, outside),)

    def _ends(self, below: float, above: float) -> tuple[float, float]:
        return float(self.quantile(below)), float(self.upper_quantile(above))

    def _level_ends(self, outside: float, least: float, most: float) -> tuple[float, float]:
        """Two points of equal density with `outside` beyond them, `least` to `most` of it below."""

        def imbalance(below: float) -> float:
            left, right = self._end_levels(below, outside - below)
            return 0.0 if left == right else math.atan(left - right)

        below = scipy.optimize.brentq(imbalance, least, most, xtol=1e-18, rtol=1e-11, maxiter=300)
        return self._ends(below, outside - below)

    def _end_levels(self, below: float, above: float) -> tuple[float, float]:
        """The log density at the two points that leave these probabilities outside."""
        low, high = self.inverse_tail(below, False), self.inverse_tail(above, True)
        return float(self.logpdf(low)), float(self.logpdf(high))


def _probability(field: str, value: Real) -> Real:
    number = checks.finite(field, value)
    checks.require(field, number, (number >= 0) & (number <= 1), "from 0 to 1")
    return number


def _plain(value: Real) -> Real:
    return value if np.ndim(value) else float(value)


@dataclass(frozen=True)
class Beta(Distribution):
    a: Real
    b: Real
    support = (0.0, 1.0)

    def __post_init__(self) -> None:
        checks.settle(self, a=checks.positive("a", self.a), b=checks.positive("b", self.b))
        size = self.a + self.b
        mean = self.a / size
        checks.settle(self, mean=mean, sd=(mean * (self.b / size)) ** 0.5 / (size + 1) ** 0.5)

    @property
    def mode(self) -> float | None:
        a, b = self.a, self.b
        if a > 1 and b > 1:
            return (a - 1) / ((a - 1) + (b - 1))
        if (a < 1 and b < 1) or a == b:
            return None
        return 0.0 if a < b else 1.0

    def logpdf(self, x: Real) -> Real:
        inside = np.clip(x, 0.0, 1.0)
        return np.where(inside == x, tails.beta_logpdf(self.a, self.b, inside), -np.inf)[()]

    def tail(self, x: Real, upper: bool) -> Real:
        return tails.beta_tail(self.a, self.b, np.clip(x, 0.0, 1.0), upper)

    def inverse_tail(self, q: Real, upper: bool) -> Real:
        return tails.beta_quantile(self.a, self.b, q, upper)

    def _end_levels(self, below: float, above: float) -> tuple[float, float]:
        # Floats are sparse near 1, so the upper end is found as the mirror image's lower one.
        left, right = (
            float(tails.beta_logpdf(a, b, tails.beta_quantile(a, b, q, False)))
            for a, b, q in ((self.a, self.b, below), (self.b, self.a, above))
        )
        return left, right

    def hdi(self, mass: float = 0.95) -> Pieces:
        """Two pieces when U-shaped. A flat density has no single region: it gets the middle."""
        if self.a == self.b == 1:
            return (self.interval(mass),)
        if self.mode is not None:
            return super().hdi(mass)
        mass, trough = checks.fraction("mass", mass), (1 - self.a) / (2 - self.a - self.b)
        least, most = max(mass - self.sf(trough), 0.0), min(mass, self.cdf(trough))
        left, right = self._level_ends(mass, least, most)
        return ((0.0, left), (right, 1.0))

    def log_mgf(self, t: float) -> Real:
        checks.require("c", abs(t), abs(t) <= 500, "at most 500 in size for a probability")
        # Kummer's transformation keeps the series' terms positive where they would cancel.
        flipped = t < -5
        top, z = (self.b, -t) if flipped else (self.a, t)
        term, total = 1.0, 0.0
        for k in range(int(abs(z) + 10 * abs(z) ** 0.5 + 20)):
            term = term * ((top + k) / (self.a + self.b + k) * z / (k + 1))
            total = total + term
        return np.log1p(total) + (t if flipped else 0.0)

    def best_window(self, epsilon: float) -> Real:
        a, b = np.broadcast_arrays(self.a, self.b)
        if epsilon >= 0.5:
            return np.full(a.shape, 0.5)[()]
        low, high = np.full(a.shape, epsilon), np.full(a.shape, 1 - epsilon)
        with np.errstate(divide="ignore", invalid="ignore"):
            for _ in range(64):
                middle = (low + high) / 2
                gain = (a - 1) * np.arctanh(epsilon / middle)
                rising = gain > (b - 1) * np.arctanh(epsilon / (1 - middle))
                low, high = np.where(rising, middle, low), np.where(rising, high, middle)
        edge = np.where(self.cdf(2 * epsilon) >= self.sf(1 - 2 * epsilon), epsilon, 1 - epsilon)
        centre = np.where((a > 1) & (b > 1), middle, edge)
        return np.where((a == 1) & (b == 1), 0.5, centre)[()]

    def mean_log(self) -> Real:
        return scipy.special.digamma(self.a) - scipy.special.digamma(self.a + self.b)

    def mean_logit(self) -> Real:
        return scipy.special.digamma(self.a) - scipy.special.digamma(self.b)


@dataclass(frozen=True)
class Gamma(Distribution):
    shape: Real
    rate: Real
    support = (0.0, math.inf)

    def __post_init__(self) -> None:
        shape, rate = checks.positive("shape", self.shape), checks.positive("rate", self.rate)
        checks.settle(self, shape=shape, rate=rate, mean=shape / rate, sd=shape**0.5 / rate)

    @property
    def mode(self) -> float:
        return max(self.shape - 1, 0.0) / self.rate

    def logpdf(self, x: Real) -> Real:
        with np.errstate(over="ignore"):
            z = np.clip(np.multiply(self.rate, x), 0.0, 1e300)
        value = tails.gamma_logpdf(self.shape, z) + np.log(self.rate)
        return np.where(np.less(x, 0) | np.isinf(x), -np.inf, value)[()]

    def tail(self, x: Real, upper: bool) -> Real:
        return tails.gamma_tail(self.shape, self.rate, np.maximum(x, 0.0), upper)

    def inverse_tail(self, q: Real, upper: bool) -> Real:
        return tails.gamma_quantile(self.shape, self.rate, q, upper)

    def log_mgf(self, t: float) -> Real:
        with np.errstate(divide="ignore"):
            return -self.shape * np.log1p(np.maximum(-t / self.rate, -1.0))

    def best_window(self, epsilon: float) -> Real:
        with np.errstate(divide="ignore"):
            return epsilon / np.tanh(self.rate * epsilon / np.maximum(self.shape - 1, 0.0))

    def mean_log(self) -> Real:
        return scipy.special.digamma(self.shape) - np.log(self.rate)


@dataclass(frozen=True)
class Normal(Distribution):
    mean: Real
    sd: Real
    support = (-math.inf, math.inf)

    def __post_init__(self) -> None:
        checks.settle(
            self, mean=checks.finite("mean", self.mean), sd=checks.positive("sd", self.sd)
        )

    @property
    def mode(self) -> float:
        return self.mean

    def logpdf(self, x: Real) -> Real:
        with np.errstate(over="ignore"):
            return -0.5 * self._score(x) ** 2 - np.log(self.sd * math.sqrt(2 * math.pi))

    def tail(self, x: Real, upper: bool) -> Real:
        return scipy.special.ndtr(-self._score(x) if upper else self._score(x))

    def inverse_tail(self, q: Real, upper: bool) -> Real:
        return self.mean + (-self.sd if upper else self.sd) * scipy.special.ndtri(q)

    def hdi(self, mass: float = 0.95) -> Pieces:
        return (self.interval(mass),)

    def log_mgf(self, t: float) -> Real:
        return t * self.mean + (t * self.sd) ** 2 / 2

    def best_window(self, epsilon: float) -> Real:
        return self.mean

    def _score(self, x: Real) -> Real:
        return np.subtract(x, self.mean) / self.sd
