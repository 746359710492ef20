"""Uniform observations with an unknown upper limit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ... import checks
from ...types import FloatOrArray, Floats, Ints
from ..distributions import Pareto
from ..numerics import integrate
from ..sampling import DEPTH, ScaleFamily
from .base import Improper, Model, require_proper


@dataclass(frozen=True)
class UniformModel(Model[Pareto]):
    """n observations, each uniform from 0 to θ. The statistic is their maximum, which is the MLE.

    Its conjugate prior Pareto(a, b) becomes Pareto(a + n, max(b, M)) after a maximum of M.

    Parameters
    ----------
    n : int
        The number of observations.

    Examples
    --------
    >>> posterior(UniformModel(5), Pareto(3, 1), 2.5)
    Pareto(shape=8.0, scale=2.5)
    """

    title = "Uniform"
    parameter = "upper limit"
    statistic = "maximum"
    family = Pareto
    jeffreys_shape = 0.0
    additive = False

    @cached_property
    def sampling(self) -> "Maxima":
        return Maxima(self)

    def check_total(self, total: ArrayLike) -> FloatOrArray:
        return checks.positive("total", total) if self.n else checks.finite("total", total)

    @classmethod
    def running_totals(cls, values: Floats) -> Floats:
        return np.maximum.accumulate(values)

    def update(self, prior: Pareto, total: FloatOrArray) -> Pareto:
        return Pareto(prior.shape + self.n, np.maximum(prior.scale, total))

    def update_improper(self, prior: Improper, total: FloatOrArray) -> Pareto:
        require_proper(self.n - prior.shape, "two observations")
        return Pareto(self.n - prior.shape, total)

    def prior_worth(self, prior: Pareto) -> FloatOrArray:
        return prior.shape

    def prior_with(self, mean: FloatOrArray, strength: FloatOrArray) -> Pareto:
        checks.require("strength", strength, strength > 1, "above 1 for this prior to have a mean")
        return Pareto(strength, mean * (1 - 1 / strength))

    def log_evidence(self, prior: Pareto, total: FloatOrArray) -> FloatOrArray:
        if self.n == 0:
            return 0.0 * total
        gap = np.log(total / prior.scale)
        peak = np.log(self.n * prior.shape / (self.n + prior.shape) / total)
        return peak + np.minimum(self.n * gap, -prior.shape * gap)

    def mle(self, total: FloatOrArray) -> FloatOrArray:
        return total

    def total_for(self, mle: FloatOrArray) -> FloatOrArray:
        return mle

    def posterior_bends(self, prior: Pareto) -> list[float]:
        return [float(prior.scale)]

    def unbiased_pull(self) -> float:
        return -1 / self.n

    def predictive_mean(self, prior: Pareto) -> float:
        return float(prior.mean) * self.n / (self.n + 1)

    def predictive_tail(self, prior: Pareto, total: float, upper: bool) -> float:
        gap, shape = math.log(total / prior.scale), float(prior.shape)
        if gap < 0:
            below = shape / (self.n + shape) * math.exp(self.n * gap)
            return 1 - below if upper else below
        above = self.n / (self.n + shape) * math.exp(-shape * gap)
        return above if upper else 1 - above

    def predictive_expect(self, prior: Pareto, value: Callable[[Floats], Floats]) -> Floats:
        def term(_: Ints, gap: Floats) -> Floats:
            total = prior.scale * np.exp(gap)
            return np.exp(self.log_evidence(prior, total)) * total * value(total)

        steps = 2.0 ** np.arange(8)
        edges = np.concatenate([-steps[::-1] / self.n, [0], np.minimum(steps / prior.shape, 200)])
        return integrate(term, edges[None])[..., 0]


class Maxima(ScaleFamily):
    """n·log(θ/maximum) is a standard exponential variable."""

    def __init__(self, model: UniformModel) -> None:
        super().__init__(model)
        self.relative_error = 1 / self.n

    def log_density(self, outcome: FloatOrArray, theta: FloatOrArray) -> Floats:
        gap = outcome - np.log(theta)
        return np.where(gap <= 0, math.log(self.n) + self.n * gap, -np.inf)

    def tail(self, outcome: FloatOrArray, theta: FloatOrArray, upper: bool) -> Floats:
        log_below = self.n * np.minimum(outcome - np.log(theta), 0)
        return -np.expm1(log_below) if upper else np.exp(log_below)

    def mle_moments(self, theta: FloatOrArray) -> tuple[Floats, Floats]:
        bias = np.divide(theta, -(self.n + 1))
        return bias, bias * bias * self.n / (self.n + 2)

    def window(self, theta: FloatOrArray, depth: float = DEPTH) -> tuple[Floats, Floats]:
        top = np.log(theta)
        return np.maximum(top - (depth**2 / 2 + depth) / self.n, self.first), top

    def draw(self, theta: float, size: int, generator: np.random.Generator) -> Floats:
        return math.log(theta) - generator.exponential(1 / self.n, size)
