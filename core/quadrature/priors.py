"""Gaussian priors on a curve, each with zero mean and unit amplitude."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy

from ..checks import positive, require, settle
from ..types import Floats
from . import limits


@dataclass(frozen=True)
class Wiener:
    """Covariance min(s, t): a rough path that is 0 at time 0.

    Markov priors are white noise passed through `order` integrators that each leak at `rate`.
    """

    title = "Wiener"
    order = 1
    rate = 0.0
    length = None
    most_nodes = limits.ROUGH_NODES


@dataclass(frozen=True)
class IntegratedWiener:
    """The integral of a Wiener path, so its value and its slope are 0 at time 0."""

    title = "integrated Wiener"
    order = 2
    rate = 0.0
    length = None
    most_nodes = limits.MARKOV_NODES


@dataclass(frozen=True)
class Matern:
    """Stationary, in √(2ν)·|s − t|/length, with ν − ½ derivatives for ν = ½, 3/2 or 5/2."""

    nu: float
    length: float

    def __post_init__(self) -> None:
        nu = positive("nu", self.nu)
        require("nu", nu, np.ndim(nu) == 0 and nu in (0.5, 1.5, 2.5), "0.5, 1.5 or 2.5")
        settle(self, nu=nu, length=positive("length", self.length))

    @property
    def title(self) -> str:
        return f"Matérn {2 * self.nu:.0f}/2"

    @property
    def order(self) -> int:
        return round(self.nu + 0.5)

    @property
    def rate(self) -> float:
        return math.sqrt(2 * self.nu) / self.length

    @property
    def most_nodes(self) -> int:
        return limits.ROUGH_NODES if self.order == 1 else limits.MARKOV_NODES


@dataclass(frozen=True)
class SquaredExponential:
    """Covariance exp(−(s − t)²/(2·length²)): infinitely smooth."""

    length: float

    title = "squared exponential"
    most_nodes = limits.DENSE_NODES

    def __post_init__(self) -> None:
        settle(self, length=positive("length", self.length))

    def covariance(self, s: Floats, t: Floats) -> Floats:
        exponent = np.subtract.outer(s, t)
        exponent *= exponent
        exponent *= -0.5 / self.length**2
        # Products of numbers this small are subnormal, and slow.
        return np.exp(exponent, out=np.zeros_like(exponent), where=exponent > -100)

    def covariance_with_integral(self, t: Floats, low: float, high: float) -> Floats:
        scale = math.sqrt(2) * self.length
        return scale * bump_integral((low - t) / scale, (high - t) / scale)

    def integral_variance(self, width: float) -> float:
        x = width / (math.sqrt(2) * self.length)
        return 2 * self.length**2 * (math.sqrt(math.pi) * x * math.erf(x) + math.expm1(-x * x))


def bump_integral(low: Floats, high: Floats) -> Floats:
    """∫ exp(−u²) du, by way of the tail that is small, so that nothing cancels far out."""
    side = np.where(low + high > 0, 1, -1)
    tails = scipy.special.erfc(side * low) - scipy.special.erfc(side * high)
    return math.sqrt(math.pi) / 2 * side * tails


MarkovPrior: TypeAlias = Wiener | IntegratedWiener | Matern
CurvePrior: TypeAlias = MarkovPrior | SquaredExponential

# From rough to smooth. Each takes a length, which the Wiener priors do without.
CURVE_PRIORS: dict[str, Callable[[float], CurvePrior]] = {
    "wiener": lambda length: Wiener(),
    "matern12": lambda length: Matern(0.5, length),
    "integrated_wiener": lambda length: IntegratedWiener(),
    "matern32": lambda length: Matern(1.5, length),
    "matern52": lambda length: Matern(2.5, length),
    "squared_exponential": SquaredExponential,
}
