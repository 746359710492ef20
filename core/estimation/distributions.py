"""Beta, Gamma and normal laws, as priors and posteriors.

Parameters may be arrays, one law an element, for everything but `mode` and `hdi`. That lets a
rule's actions for all outcomes be found in one call.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..types import Real

Pieces = tuple[tuple[float, float], ...]


class Distribution(ABC):
    """What a loss needs of a posterior, and what a page shows of it."""

    support: ClassVar[tuple[float, float]]
    mean: Real
    sd: Real

    @property
    @abstractmethod
    def mode(self) -> float | None:
        """Where the density is highest, or None if that is not one point."""

    @abstractmethod
    def logpdf(self, x: Real) -> Real: ...

    @abstractmethod
    def cdf(self, x: Real) -> Real: ...

    @abstractmethod
    def sf(self, x: Real) -> Real:
        """1 − cdf, accurate in the upper tail."""

    @abstractmethod
    def quantile(self, q: Real) -> Real: ...

    @abstractmethod
    def upper_quantile(self, tail: Real) -> Real:
        """The point with probability `tail` above it."""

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
        return self.sd**2

    @property
    def median(self) -> Real:
        return self.quantile(0.5)

    def pdf(self, x: Real) -> Real:
        with np.errstate(over="ignore"):
            return np.exp(self.logpdf(x))

    def interval(self, mass: float = 0.95) -> tuple[Real, Real]:
        """The equal-tailed interval."""
        tail = (1 - checks.fraction("mass", mass)) / 2
        return self.quantile(tail), self.upper_quantile(tail)

    def hdi(self, mass: float = 0.95) -> Pieces:
        """The highest-density region, as (low, high) pieces."""
        outside = 1 - checks.fraction("mass", mass)
        return (self._level_interval(outside),)

    def _level_interval(self, outside: float) -> tuple[float, float]:
        """The interval that leaves `outside` out and whose ends are as level as can be."""

        def ends(below: float) -> tuple[float, float]:
            return float(self.quantile(below)), float(self.upper_quantile(outside - below))

        def imbalance(below: float) -> float:
            low, high = ends(below)
            return math.atan(float(self.logpdf(low)) - float(self.logpdf(high)))

        first, last = outside * 1e-14, outside * (1 - 1e-14)
        if self.mode == self.support[0]:
            return ends(0.0)
        if self.mode == self.support[1]:
            return ends(outside)
        at_first, at_last = imbalance(first), imbalance(last)
        if not at_first * at_last < 0:
            return ends(0.0 if abs(at_first) < abs(at_last) else outside)
        return ends(scipy.optimize.brentq(imbalance, first, last, xtol=1e-14))


@dataclass(frozen=True)
class Beta(Distribution):
    a: Real
    b: Real
    support = (0.0, 1.0)

    def __post_init__(self) -> None:
        checks.settle(self, a=checks.positive("a", self.a), b=checks.positive("b", self.b))
        size = self.a + self.b
        mean = self.a / size
        checks.settle(self, mean=mean, sd=(mean * (self.b / size) / (size + 1)) ** 0.5)

    @property
    def mode(self) -> float | None:
        a, b = self.a, self.b
        if a > 1 and b > 1:
            return (a - 1) / (a + b - 2)
        if (a < 1 and b < 1) or a == b:
            return None
        return 0.0 if a < b else 1.0

    def logpdf(self, x: Real) -> Real:
        special, inside = scipy.special, np.clip(x, 0, 1)
        value = special.xlogy(self.a - 1, inside) + special.xlog1py(self.b - 1, -inside)
        return np.where(inside == x, value - special.betaln(self.a, self.b), -np.inf)[()]

    def cdf(self, x: Real) -> Real:
        return scipy.special.betainc(self.a, self.b, np.clip(x, 0, 1))

    def sf(self, x: Real) -> Real:
        return scipy.special.betaincc(self.a, self.b, np.clip(x, 0, 1))

    def quantile(self, q: Real) -> Real:
        return scipy.special.betaincinv(self.a, self.b, q)

    def upper_quantile(self, tail: Real) -> Real:
        return scipy.special.betainccinv(self.a, self.b, tail)

    def hdi(self, mass: float = 0.95) -> Pieces:
        """Two pieces when U-shaped. A flat density has no single region: it gets the middle."""
        if self.a == self.b == 1:
            return (self.interval(mass),)
        if self.mode is None:
            left, right = self._level_interval(checks.fraction("mass", mass))
            return ((0.0, left), (right, 1.0))
        return super().hdi(mass)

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
        z = self.rate * np.clip(x, 0, None)
        with np.errstate(invalid="ignore"):
            value = scipy.special.xlogy(self.shape - 1, z) - z - scipy.special.gammaln(self.shape)
        return np.where(np.less(x, 0) | np.isinf(x), -np.inf, value + np.log(self.rate))[()]

    def cdf(self, x: Real) -> Real:
        return scipy.special.gammainc(self.shape, self.rate * np.clip(x, 0, None))

    def sf(self, x: Real) -> Real:
        return scipy.special.gammaincc(self.shape, self.rate * np.clip(x, 0, None))

    def quantile(self, q: Real) -> Real:
        return scipy.special.gammaincinv(self.shape, q) / self.rate

    def upper_quantile(self, tail: Real) -> Real:
        return scipy.special.gammainccinv(self.shape, tail) / self.rate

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
        return -0.5 * self._score(x) ** 2 - np.log(self.sd * math.sqrt(2 * math.pi))

    def cdf(self, x: Real) -> Real:
        return scipy.special.ndtr(self._score(x))

    def sf(self, x: Real) -> Real:
        return scipy.special.ndtr(-self._score(x))

    def quantile(self, q: Real) -> Real:
        return self.mean + self.sd * scipy.special.ndtri(q)

    def upper_quantile(self, tail: Real) -> Real:
        return self.mean - self.sd * scipy.special.ndtri(tail)

    def hdi(self, mass: float = 0.95) -> Pieces:
        return (self.interval(mass),)

    def log_mgf(self, t: float) -> Real:
        return t * self.mean + (t * self.sd) ** 2 / 2

    def best_window(self, epsilon: float) -> Real:
        return self.mean

    def _score(self, x: Real) -> Real:
        return np.subtract(x, self.mean) / self.sd
