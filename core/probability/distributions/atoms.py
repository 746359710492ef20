"""A distribution on finitely many points."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...types import FloatOrArray, Floats
from .base import Distribution


@dataclass(frozen=True, eq=False)
class Atoms(Distribution):
    """Probability `weights` at the rising `points`, both along the first axis.

    Any further axes of the two, which broadcast, hold further distributions. They are taken to be
    valid: this is the posterior of a discrete prior, not an input.
    """

    points: Floats
    weights: Floats
    support: tuple[float, float] = (-math.inf, math.inf)

    @cached_property
    def mean(self) -> FloatOrArray:
        # Measured from the first point, the sum keeps its digits when the points are close.
        return self.points[0] + np.einsum("i...,i...", self.weights, self.points - self.points[0])

    def logpdf(self, x: FloatOrArray) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.expect(lambda theta: 1.0 * (theta == x), [x]))

    def tail(self, x: FloatOrArray, upper: bool) -> Floats:
        return self.expect(lambda theta: 1.0 * ((theta > x) == upper), [x])

    def inverse_tail(self, q: FloatOrArray, upper: bool) -> Floats:
        points, weights = np.broadcast_arrays(*self.quadrature([q]))
        below = np.cumsum(weights, axis=0)
        first = (below >= np.minimum(1 - q if upper else q, below[-1])).argmax(axis=0)
        return np.take_along_axis(points, first[None], axis=0)[0]

    def quadrature(self, breaks: Sequence[FloatOrArray] = ()) -> tuple[Floats, Floats]:
        extra = max(map(np.ndim, breaks), default=0) - (self.weights.ndim - 1)
        axes = tuple(range(1, 1 + extra))
        return np.expand_dims(self.points, axes), np.expand_dims(self.weights, axes)

    def expect(
        self, function: Callable[[Floats], Floats], breaks: Sequence[FloatOrArray] = ()
    ) -> Floats:
        points, weights = self.quadrature(breaks)
        with np.errstate(all="ignore"):
            return np.where(weights > 0, weights * function(points), 0.0).sum(axis=0)

    def log_mgf(self, t: float) -> Floats:
        # About the mean, the sum keeps its digits when t is small.
        gaps = t * (self.points - self.mean)
        if gaps.max() < 600:
            return t * self.mean + np.log1p((self.weights * np.expm1(gaps)).sum(axis=0))
        with np.errstate(divide="ignore"):
            return np.logaddexp.reduce(t * self.points + np.log(self.weights), axis=0)
