"""Student's t family, which includes the Cauchy."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from ... import checks
from ...types import FloatOrArray, Floats
from .. import tails
from .base import Distribution, Pieces, ratio_or_infinite


@dataclass(frozen=True)
class StudentT(Distribution):
    """Student's t, with density ∝ (1 + z²/df)^(−(df + 1)/2) at z = (θ − location)/scale.

    Parameters
    ----------
    df : float or array
        The degrees of freedom. One gives the Cauchy. The sd is infinite unless df > 2. For df ≤ 1
        no mean exists, and `mean` holds the centre of symmetry.
    location, scale : float or array
        The centre, and a positive width.

    Examples
    --------
    >>> round(float(StudentT(1, 0, 2).quantile(0.75)), 6)
    2.0
    """

    df: FloatOrArray
    location: FloatOrArray = 0.0
    scale: FloatOrArray = 1.0
    support = (-math.inf, math.inf)

    def __post_init__(self) -> None:
        df, scale = checks.positive("df", self.df), checks.positive("scale", self.scale)
        location = checks.finite("location", self.location)
        sd = scale * ratio_or_infinite(df, df - 2) ** 0.5
        checks.settle(self, df=df, location=location, scale=scale, mean=location + 0 * df, sd=sd)

    @property
    def mode(self) -> float:
        return float(self.location)

    def logpdf(self, x: FloatOrArray) -> Floats:
        df, z = self.df, np.abs(self._score(x))
        # Stirling's form of the ratio of two gamma functions does not cancel for large df.
        ratio = tails.stirling_error((df + 1) / 2) - tails.stirling_error(df / 2)
        peak = ratio + (df * np.log1p(1 / df) - 1) / 2 - np.log(self.scale * math.sqrt(2 * math.pi))
        with np.errstate(divide="ignore"):
            return peak - (df + 1) / 2 * np.logaddexp(0, 2 * np.log(z) - np.log(df))

    def tail(self, x: FloatOrArray, upper: bool) -> Floats:
        return scipy.special.stdtr(self.df, -self._score(x) if upper else self._score(x))

    def inverse_tail(self, q: FloatOrArray, upper: bool) -> Floats:
        if np.min(q) < 1e-30:  # SciPy's inverse fails far out in the tail
            return super().inverse_tail(q, upper)
        z = scipy.special.stdtrit(self.df, q)
        return self.location + (-self.scale if upper else self.scale) * z

    def hdi(self, mass: float = 0.95) -> Pieces:
        return (self.equal_tails(mass),)

    def log_mgf(self, t: float) -> Floats:
        return np.full(np.shape(self.mean), np.inf if t else 0.0)[()]

    def best_window(self, epsilon: float) -> FloatOrArray:
        return self.mean

    def shortfall(self, x: FloatOrArray) -> Floats:
        stretch = ratio_or_infinite(self.df + self._score(x) ** 2, self.df - 1)
        return stretch * self.scale**2 * self.pdf(x)

    def _score(self, x: FloatOrArray) -> Floats:
        with np.errstate(over="ignore"):
            return np.subtract(x, self.location) / self.scale
