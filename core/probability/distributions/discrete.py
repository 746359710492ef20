"""A distribution on a few values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ... import checks
from ...errors import InputError
from ...types import FloatOrArray, Floats
from .base import Distribution, Pieces


@dataclass(frozen=True)
class Discrete(Distribution):
    """θ is one of a few values. `pdf` gives their probabilities, and 0 elsewhere.

    Parameters
    ----------
    values : sequence of float
        The possible values, all different. They are kept in rising order.
    weights : sequence of float
        Their probabilities, which are scaled to sum to 1. Left out, they are equal.

    Examples
    --------
    >>> Discrete([0.25, 0.75], [3, 1]).mean
    0.375
    """

    values: Sequence[float]
    weights: Sequence[float] = ()

    def __post_init__(self) -> None:
        values = checks.vector("values", self.values)
        weights = checks.non_negative.array("weights", self.weights)
        weights = weights if weights.size else np.ones(len(values))
        if weights.shape != values.shape:
            cause = f"need one for each of the {len(values)} values, got {weights.size}"
            raise InputError("weights", cause)
        if len(set(values)) < len(values):
            raise InputError("values", "must all be different")
        checks.require("weights", weights.sum(), weights.sum() > 0, "positive in total")
        order = np.argsort(values)
        values, weights = values[order], weights[order] / weights.sum()
        low, high = (
            (0.0, 1.0 if values[-1] <= 1 else math.inf) if values[0] >= 0 else (-math.inf, math.inf)
        )
        checks.settle(self, support=(low, high))
        mean = float(weights @ values)
        checks.settle(self, values=tuple(values.tolist()), weights=tuple(weights.tolist()))
        checks.settle(self, mean=mean, sd=math.sqrt(weights @ (values - mean) ** 2))

    @property
    def mode(self) -> float | None:
        tops = np.flatnonzero(np.array(self.weights) >= max(self.weights) * (1 - 1e-12))
        return self.values[tops[0]] if len(tops) == 1 else None

    def logpdf(self, x: FloatOrArray) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(np.equal.outer(x, self.values) @ self.weights)

    def tail(self, x: FloatOrArray, upper: bool) -> Floats:
        return (np.less.outer(x, self.values) == upper) @ np.array(self.weights)

    def inverse_tail(self, q: FloatOrArray, upper: bool) -> Floats:
        step = -1 if upper else 1
        held = np.cumsum(self.weights[::step])[:-1]
        return np.array(self.values[::step])[np.searchsorted(held, q * (1 - 1e-12))]

    def hdi(self, mass: float = 0.95) -> Pieces:
        """The fewest values that hold `mass`, each as a piece of no width."""
        order = np.argsort(self.weights)[::-1]
        held = np.cumsum(np.take(self.weights, order))
        kept = order[: np.searchsorted(held, checks.fraction("mass", mass)) + 1]
        return tuple((self.values[index], self.values[index]) for index in sorted(kept))

    def quadrature(self, breaks: Sequence[FloatOrArray] = ()) -> tuple[Floats, Floats]:
        shape = (-1, *[1] * max(map(np.ndim, breaks), default=0))
        return np.reshape(self.values, shape), np.reshape(self.weights, shape)

    def expect(
        self, function: Callable[[Floats], Floats], breaks: Sequence[FloatOrArray] = ()
    ) -> Floats:
        values, weights = self.quadrature(breaks)
        with np.errstate(all="ignore"):
            return np.where(weights > 0, weights * function(values), 0.0).sum(axis=0)

    def log_mgf(self, t: float) -> Floats:
        values = np.array(self.values)
        return np.logaddexp.reduce(t * values + self.logpdf(values))

    def best_window(self, epsilon: float) -> float:
        values, weights = self.quadrature()
        gaps = values - values[:, None]
        inside = (gaps >= 0) & (gaps <= 2 * epsilon)
        held = values[inside[np.argmax(inside @ weights)]]
        return float(held[0] + held[-1]) / 2
