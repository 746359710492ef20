"""The criteria of the data-driven selectors, for the Gaussian kernel, and their solutions.

The plug-in selectors solve h = (∫K²/(nψ₄))^(1/5), where the estimate of ψ₄ = ∫f″² itself depends
on h: Sheather and Jones (1991), and Botev, Grotowski and Kroese (2010). The cross-validation
selectors minimise an estimate of the error: Rudemo (1982) and Bowman (1984) for the unbiased one,
Scott and Terrell (1987) for the biased one.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Protocol, TypeAlias

import numpy as np
import scipy

from ...types import Floats
from ..kernels import GAUSSIAN
from .functionals import DensityFunctionals, diagonal_term

Criterion: TypeAlias = Callable[[float], float]
_ROOT_TWO = math.sqrt(2)


class Functionals(Protocol):
    """Estimates of gʳ⁺¹|ψᵣ(g)| from a sample of effective size `n`."""

    n: float

    def scaled_psi(self, order: int, g: float) -> float: ...


def oversmoothed(scale: float, n: float) -> float:
    """Terrell's bound: no density with this sd has a larger asymptotically best h."""
    return 1.144 * scale * n**-0.2


def sheather_jones_gap(functionals: Functionals, scale: float) -> Criterion:
    """log(h / the AMISE-best bandwidth that h implies), with the constants of R's bw.SJ."""
    n = functionals.n
    a, b = 1.24 * scale * n ** (-1 / 7), 1.23 * scale * n ** (-1 / 9)
    ratio = functionals.scaled_psi(4, a) / functionals.scaled_psi(6, b)
    pilot_at_a = 1.357 * b * ratio ** (1 / 7)

    def gap(h: float) -> float:
        g = pilot_at_a * (h / a) ** (5 / 7)
        curvature = functionals.scaled_psi(4, g) * n / (n - 1)
        return math.log(h / g) - 0.2 * math.log(GAUSSIAN.roughness / (n * curvature))

    return gap


def improved_gap(functionals: DensityFunctionals) -> Criterion:
    """The same for Botev, Grotowski and Kroese's chain of pilots, which assumes no normal."""

    def gap(h: float) -> float:
        g = _ROOT_TWO * h
        for order in range(6, 1, -1):
            higher = functionals.scaled_psi(2 * order + 2, g)
            constant = (1 + 0.5 ** (order + 0.5)) / 3 * 2 * diagonal_term(2 * order)
            g *= _ROOT_TWO * (constant / (functionals.n * higher)) ** (1 / (2 * order + 3))
        curvature = functionals.scaled_psi(4, g)
        return math.log(h / g) - 0.2 * math.log(GAUSSIAN.roughness / (functionals.n * curvature))

    return gap


def unbiased_score(functionals: DensityFunctionals, h: float) -> tuple[float, float]:
    """h × UCV(h), and h² × its slope. UCV estimates the integrated squared error less ∫f²."""
    spectrum, n = functionals.spectrum(h), functionals.n
    square, bend = (spectrum.scaled_psi(order, _ROOT_TWO * h) / _ROOT_TWO for order in (0, 2))
    left_out, left_bend = (
        (spectrum.scaled_psi(order, h) - diagonal_term(order) / n) * n / (n - 1) for order in (0, 2)
    )
    return square - 2 * left_out, 2 * left_bend - bend


def biased_score(functionals: DensityFunctionals, h: float) -> tuple[float, float]:
    """h × BCV(h), and h² × its slope. BCV is the AMISE, with ∫f″² estimated at h itself."""
    spectrum, n = functionals.spectrum(h), functionals.n
    fourth, sixth = (
        (spectrum.scaled_psi(order, _ROOT_TWO * h) - diagonal_term(order) / n) / (16 * _ROOT_TWO)
        for order in (4, 6)
    )
    variance = GAUSSIAN.roughness / n
    return variance + fourth, 4 * fourth - sixth - variance


def root_between(criterion: Criterion, low: float, high: float) -> float:
    def along(share: float) -> float:
        return criterion(high if share == 1 else low * (high / low) ** share)

    return low * (high / low) ** scipy.optimize.brentq(along, 0, 1, xtol=1e-6)


def nearest_root(gap: Criterion, start: float, floor: float, ceiling: float = math.inf) -> float:
    """The first root of `gap` met on the way from `start`, or the limit if that comes first."""
    h, gap = max(start, floor), cache(gap)
    rising = gap(h) < 0
    for _ in range(400):
        further = min(h * 1.5, ceiling) if rising else max(h / 1.5, floor)
        if (gap(further) < 0) != rising:
            return root_between(gap, min(h, further), max(h, further))
        if further in (floor, ceiling):
            break
        h = further
    return further


def rising_roots(criterion: Criterion, grid: Floats) -> list[float]:
    """Each h at which the criterion turns from negative to positive."""
    negative = np.array([criterion(h) < 0 for h in grid.tolist()])
    turns = np.flatnonzero(negative[:-1] & ~negative[1:])
    return [root_between(criterion, float(grid[i]), float(grid[i + 1])) for i in turns]
