"""The normal family."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import scipy

from ... import checks
from ...types import FloatOrArray, Floats
from .. import link_scale
from .base import Distribution, Pieces


@dataclass(frozen=True)
class Normal(Distribution):
    """The normal distribution, with density ∝ exp(−(θ − mean)²/(2 sd²)).

    Parameters
    ----------
    mean : float or array
    sd : float or array
        The standard deviation, which is positive.

    Examples
    --------
    >>> Normal(1, 2).variance
    4.0
    """

    # `field()` keeps the base class's numerical moments from serving as default values.
    mean: FloatOrArray = field()
    sd: FloatOrArray = field()
    support = (-math.inf, math.inf)
    closed_form_mgf = True

    def __post_init__(self) -> None:
        checks.settle(
            self, mean=checks.finite("mean", self.mean), sd=checks.positive("sd", self.sd)
        )

    @property
    def mode(self) -> float:
        return float(self.mean)

    def logpdf(self, x: FloatOrArray) -> Floats:
        with np.errstate(over="ignore"):
            return -0.5 * self._score(x) ** 2 - np.log(self.sd * math.sqrt(2 * math.pi))

    def tail(self, x: FloatOrArray, upper: bool) -> Floats:
        return scipy.special.ndtr(-self._score(x) if upper else self._score(x))

    def inverse_tail(self, q: FloatOrArray, upper: bool) -> Floats:
        return self.mean + (-self.sd if upper else self.sd) * scipy.special.ndtri(q)

    def hdi(self, mass: float = 0.95) -> Pieces:
        return (self.equal_tails(mass),)

    def log_mgf(self, t: float) -> Floats:
        return np.add(t * self.mean, (t * self.sd) ** 2 / 2)

    def best_window(self, epsilon: float) -> FloatOrArray:
        return self.mean

    def shortfall(self, x: FloatOrArray) -> Floats:
        return self.variance * self.pdf(x)

    def on_link_scale(self, origin: float) -> link_scale.OnLinkScale:
        return link_scale.ShiftedNormal(float(self.mean), float(self.sd), origin)

    def difference_cdf(self, other: Distribution, gaps: Floats, tolerance: float) -> Floats:
        if not isinstance(other, Normal):
            return super().difference_cdf(other, gaps, tolerance)
        return Normal(self.mean - other.mean, np.hypot(self.sd, other.sd)).cdf(gaps)

    @classmethod
    def matching(cls, distribution: Distribution) -> Self:
        return cls(distribution.mean, distribution.sd)

    def _score(self, x: FloatOrArray) -> Floats:
        return np.subtract(x, self.mean) / self.sd
