"""The Beta family."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from ... import checks
from ...types import FloatOrArray, Floats
from .. import link_scale, tails
from .base import Distribution, Pieces


@dataclass(frozen=True)
class Beta(Distribution):
    """The distribution of a probability, with density ∝ θ^(a − 1) (1 − θ)^(b − 1).

    Parameters
    ----------
    a, b : float or array
        Positive. As a prior they act like a earlier successes and b earlier failures.

    Examples
    --------
    >>> Beta(2, 3).mean
    0.4
    """

    a: FloatOrArray
    b: FloatOrArray
    support = (0.0, 1.0)
    closed_form_mgf = True
    unimodal = True

    def __post_init__(self) -> None:
        checks.settle(self, a=checks.positive("a", self.a), b=checks.positive("b", self.b))
        size = self.a + self.b
        mean = self.a / size
        checks.settle(self, mean=mean, sd=(mean * (self.b / size)) ** 0.5 / (size + 1) ** 0.5)

    @property
    def mode(self) -> float | None:
        a, b = float(self.a), float(self.b)
        if a > 1 and b > 1:
            return (a - 1) / ((a - 1) + (b - 1))
        if (a < 1 and b < 1) or a == b:
            return None
        return 0.0 if a < b else 1.0

    def logpdf(self, x: FloatOrArray) -> Floats:
        inside = np.clip(x, 0.0, 1.0)
        return np.where(inside == x, tails.beta_logpdf(self.a, self.b, inside), -np.inf)[()]

    def tail(self, x: FloatOrArray, upper: bool) -> Floats:
        return tails.beta_tail(self.a, self.b, np.clip(x, 0.0, 1.0), upper)

    def inverse_tail(self, q: FloatOrArray, upper: bool) -> Floats:
        return tails.beta_quantile(self.a, self.b, q, upper)

    def _end_levels(self, below: float, above: float) -> tuple[float, float]:
        # Floats are sparse near 1, so the upper end is found as the mirror image's lower one.
        left, right = (
            float(tails.beta_logpdf(a, b, tails.beta_quantile(a, b, q, False)))
            for a, b, q in ((self.a, self.b, below), (self.b, self.a, above))
        )
        return left, right

    def hdi(self, mass: float = 0.95) -> Pieces:
        """Two pieces if the density is U-shaped. If it is flat, the central interval."""
        if self.a == self.b == 1:
            return (self.equal_tails(mass),)
        if self.mode is not None:
            return super().hdi(mass)
        mass, trough = checks.fraction("mass", mass), (1 - self.a) / (2 - self.a - self.b)
        least, most = max(mass - float(self.sf(trough)), 0.0), min(mass, float(self.cdf(trough)))
        left, right = self._level_ends(mass, least, most)
        return ((0.0, left), (right, 1.0))

    def log_mgf(self, t: float) -> Floats:
        checks.require("c", abs(t), abs(t) <= 500, "at most 500 in size for a probability")
        # Kummer's transformation keeps the series' terms positive where they would cancel.
        flipped = t < -5
        top, z = (self.b, -t) if flipped else (self.a, t)
        term, total = np.ones_like(self.mean), np.zeros_like(self.mean)
        for k in range(int(abs(z) + 10 * abs(z) ** 0.5 + 20)):
            term = term * ((top + k) / (self.a + self.b + k) * z / (k + 1))
            total = total + term
        return np.log1p(total) + (t if flipped else 0.0)

    def best_window(self, epsilon: float) -> FloatOrArray:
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

    def shortfall(self, x: FloatOrArray) -> Floats:
        return self.variance * Beta(self.a + 1, self.b + 1).pdf(x)

    def log_moments(self) -> tuple[FloatOrArray, FloatOrArray]:
        a, size, digamma = self.a, self.a + self.b, scipy.special.digamma
        return digamma(a) - digamma(size), tails.trigamma(a) - tails.trigamma(size)

    def logit_moments(self) -> tuple[FloatOrArray, FloatOrArray]:
        a, b, digamma = self.a, self.b, scipy.special.digamma
        return digamma(a) - digamma(b), tails.trigamma(a) + tails.trigamma(b)

    def link_entropy(self) -> Floats:
        entropy = tails.log_gamma_entropy
        return entropy(self.a) + entropy(self.b) - entropy(self.a + self.b)

    def on_link_scale(self, origin: float) -> link_scale.OnLinkScale:
        return link_scale.LogitBeta(float(self.a), float(self.b))

    @classmethod
    def matching(cls, distribution: Distribution) -> Self:
        # Averaged over Beta components, 1 − θ and θ(1 − θ) do not cancel near an end.
        parts = [(w, part) for w, part in distribution.parts if isinstance(part, cls)]
        mean, variance = distribution.mean, distribution.variance
        rest = sum(w * part.b / (part.a + part.b) for w, part in parts) or 1 - mean
        product = sum(w * part.variance * (part.a + part.b) for w, part in parts)
        size = (product or mean * rest - variance) / variance
        return cls(mean * size, rest * size)
