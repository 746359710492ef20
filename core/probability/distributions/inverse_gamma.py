"""The inverse gamma family."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from ... import checks
from ...types import Bools, FloatOrArray, Floats
from .. import tails
from .base import Distribution, ratio_or_infinite


@dataclass(frozen=True)
class InverseGamma(Distribution):
    """The distribution of a variance, with density ∝ θ^(−shape − 1) exp(−scale/θ).

    1/θ follows Gamma(shape, scale).

    Parameters
    ----------
    shape, scale : float or array
        Positive. The mean is infinite unless shape > 1, and the variance unless shape > 2.

    Examples
    --------
    >>> InverseGamma(3, 4).mean
    2.0
    """

    shape: FloatOrArray
    scale: FloatOrArray
    support = (0.0, math.inf)
    unimodal = True

    def __post_init__(self) -> None:
        shape, scale = checks.positive("shape", self.shape), checks.positive("scale", self.scale)
        mean = ratio_or_infinite(scale, shape - 1)
        sd = ratio_or_infinite(mean, np.sqrt(np.maximum(shape - 2, 0)))
        checks.settle(self, shape=shape, scale=scale, mean=mean, sd=sd)

    @property
    def mode(self) -> float:
        return float(self.scale / (self.shape + 1))

    def logpdf(self, x: FloatOrArray) -> Floats:
        z = self._reciprocal(x)
        with np.errstate(divide="ignore"):
            value = tails.gamma_logpdf(self.shape + 2, z) + np.log(self.shape / self.scale)
        return np.where(np.greater(x, 0), value + np.log1p(self.shape), -np.inf)[()]

    def tail(self, x: FloatOrArray, upper: bool) -> Floats:
        return tails.gamma_tail(self.shape, 1.0, self._reciprocal(x), not upper)

    def inverse_tail(self, q: FloatOrArray, upper: bool) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            return self.scale / tails.gamma_quantile(self.shape, 1.0, q, not upper)

    def shortfall(self, x: FloatOrArray) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.mean * np.exp(tails.gamma_logpdf(self.shape, self._reciprocal(x)))

    def log_mgf(self, t: float) -> Floats:
        return super().log_mgf(t) if t <= 0 else np.full_like(self.mean, np.inf)[()]

    def best_window(self, epsilon: float) -> FloatOrArray:
        # The density is equal at the two ends of the best window, which holds the mode.
        def past(centre: Floats) -> Bools:
            with np.errstate(divide="ignore"):
                pull = self.scale * epsilon / ((centre - epsilon) * (centre + epsilon))
                return (self.shape + 1) * np.arctanh(epsilon / centre) >= pull

        mode = self.scale / (self.shape + 1)
        return tails.least_float(
            past, np.maximum(mode - epsilon, epsilon * (1 + 1e-15)), mode + epsilon
        )

    def log_moments(self) -> tuple[FloatOrArray, FloatOrArray]:
        return np.log(self.scale) - scipy.special.digamma(self.shape), tails.trigamma(self.shape)

    def link_entropy(self) -> Floats:
        return tails.log_gamma_entropy(self.shape)

    @classmethod
    def matching(cls, distribution: Distribution) -> Self:
        shape = 2 + distribution.mean**2 / distribution.variance
        return cls(shape, distribution.mean * (shape - 1))

    def _reciprocal(self, x: FloatOrArray) -> Floats:
        """scale/x, which follows Gamma(shape, 1)."""
        with np.errstate(divide="ignore", over="ignore"):
            return np.minimum(self.scale / np.maximum(x, 0.0), 1e300)
