"""The Pareto family."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ... import checks
from ...types import FloatOrArray, Floats
from .base import Distribution, Pieces, ratio_or_infinite


@dataclass(frozen=True)
class Pareto(Distribution):
    """The distribution of an upper limit, with P(θ > x) = (scale/x)^shape for x ≥ scale.

    Parameters
    ----------
    shape : float or array
        Positive. The mean is infinite unless shape > 1, and the variance unless shape > 2.
    scale : float or array
        The least value that θ can take, which is positive.

    Examples
    --------
    >>> Pareto(3, 2).mean
    3.0
    """

    shape: FloatOrArray
    scale: FloatOrArray
    support = (0.0, math.inf)

    def __post_init__(self) -> None:
        shape, scale = checks.positive("shape", self.shape), checks.positive("scale", self.scale)
        mean = ratio_or_infinite(shape * scale, shape - 1)
        sd = ratio_or_infinite(mean, np.sqrt(shape * np.maximum(shape - 2, 0)))
        checks.settle(self, shape=shape, scale=scale, mean=mean, sd=sd)

    @property
    def mode(self) -> float:
        return float(self.scale)

    def logpdf(self, x: FloatOrArray) -> Floats:
        value = np.log(self.shape / self.scale) - (self.shape + 1) * self._log_ratio(x)
        return np.where(np.less(x, self.scale), -np.inf, value)[()]

    def tail(self, x: FloatOrArray, upper: bool) -> Floats:
        log_above = -self.shape * self._log_ratio(x)
        return np.exp(log_above) if upper else -np.expm1(log_above)

    def inverse_tail(self, q: FloatOrArray, upper: bool) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            return self.scale * np.exp(-(np.log(q) if upper else np.log1p(-q)) / self.shape)

    def hdi(self, mass: float = 0.95) -> Pieces:
        return ((self.mode, float(self.quantile(checks.fraction("mass", mass)))),)

    def shortfall(self, x: FloatOrArray) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.mean * self.sf(x) * np.expm1(self._log_ratio(x))

    def log_mgf(self, t: float) -> Floats:
        return super().log_mgf(t) if t <= 0 else np.full_like(self.mean, np.inf)[()]

    def best_window(self, epsilon: float) -> FloatOrArray:
        return np.add(self.scale, np.full_like(self.shape, epsilon))

    def log_moments(self) -> tuple[FloatOrArray, FloatOrArray]:
        return np.log(self.scale) + 1 / self.shape, self.shape**-2

    def link_entropy(self) -> Floats:
        return 1 - np.log(self.shape)

    @classmethod
    def matching(cls, distribution: Distribution) -> Self:
        shape = 1 + (1 + distribution.mean**2 / distribution.variance) ** 0.5
        return cls(shape, distribution.mean * (1 - 1 / shape))

    def _log_ratio(self, x: FloatOrArray) -> Floats:
        with np.errstate(over="ignore"):
            return np.log(np.maximum(x / self.scale, 1.0))
