"""The criteria of the data-driven selectors, for the Gaussian kernel, and their solutions."""

import math
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

import numpy as np
import scipy

from ..types import Floats
from .kernels import GAUSSIAN
from .pairs import Pairs, self_pair

Criterion: TypeAlias = Callable[[float], float]
_ROOT_TWO = math.sqrt(2)


def oversmoothed(scale: float, n: float) -> float:
    """Terrell's bound: no density with this sd has a larger asymptotically best h."""
    return 1.144 * scale * n**-0.2


def sheather_jones_gap(pairs: Pairs, scale: float) -> Criterion:
    """log(h / the AMISE-best bandwidth that h implies), with the constants of R's bw.SJ."""
    n = pairs.n
    a, b = 1.24 * scale * n ** (-1 / 7), 1.23 * scale * n ** (-1 / 9)
    ratio = pairs.pair_sum(4, a) / pairs.pair_sum(6, b)
    pilot_at_a = 1.357 * b * ratio ** (1 / 7)

    def gap(h: float) -> float:
        g = pilot_at_a * (h / a) ** (5 / 7)
        curvature = pairs.pair_sum(4, g) * n / (n - 1)
        return math.log(h / g) - 0.2 * math.log(GAUSSIAN.roughness / (n * curvature))

    return gap


def improved_gap(pairs: Pairs) -> Criterion:
    """The same for Botev, Grotowski and Kroese's chain of pilots, which assumes no normal."""

    def gap(h: float) -> float:
        g = _ROOT_TWO * h
        for order in range(6, 1, -1):
            higher = pairs.pair_sum(2 * order + 2, g)
            constant = (1 + 0.5 ** (order + 0.5)) / 3 * 2 * self_pair(2 * order)
            g *= _ROOT_TWO * (constant / (pairs.n * higher)) ** (1 / (2 * order + 3))
        curvature = pairs.pair_sum(4, g)
        return math.log(h / g) - 0.2 * math.log(GAUSSIAN.roughness / (pairs.n * curvature))

    return gap


def unbiased_score(pairs: Pairs, h: float) -> tuple[float, float]:
    """h × UCV(h), and h² × its slope. UCV estimates the integrated squared error less ∫f²."""
    spectrum, n = pairs.spectrum(h), pairs.n
    square, bend = (spectrum.pair_sum(order, _ROOT_TWO * h) / _ROOT_TWO for order in (0, 2))
    left_out, left_bend = (
        (spectrum.pair_sum(order, h) - self_pair(order) / n) * n / (n - 1) for order in (0, 2)
    )
    return square - 2 * left_out, 2 * left_bend - bend


def biased_score(pairs: Pairs, h: float) -> tuple[float, float]:
    """h × BCV(h), and h² × its slope. BCV is the AMISE, with ∫f″² estimated at h itself."""
    spectrum, n = pairs.spectrum(h), pairs.n
    fourth, sixth = (
        (spectrum.pair_sum(order, _ROOT_TWO * h) - self_pair(order) / n) / (16 * _ROOT_TWO)
        for order in (4, 6)
    )
    variance = GAUSSIAN.roughness / n
    return variance + fourth, 4 * fourth - sixth - variance


def root_between(criterion: Criterion, low: float, high: float) -> float:
    def along(share: float) -> float:
        return criterion(high if share == 1 else low * (high / low) ** share)

    return low * (high / low) ** scipy.optimize.brentq(along, 0, 1, xtol=1e-6)


def nearest_root(gap: Criterion, start: float, floor: float) -> float:
    """The first root of `gap` met on the way from `start`, or `floor` if that comes first."""
    h, gap = max(start, floor), cache(gap)
    rising = gap(h) < 0
    for _ in range(400):
        further = h * 1.5 if rising else max(h / 1.5, floor)
        if (gap(further) < 0) != rising:
            return root_between(gap, min(h, further), max(h, further))
        if further == floor:
            break
        h = further
    return further


def rising_roots(criterion: Criterion, grid: Floats) -> list[float]:
    """Each h at which the criterion turns from negative to positive."""
    negative = np.array([criterion(h) < 0 for h in grid.tolist()])
    turns = np.flatnonzero(negative[:-1] & ~negative[1:])
    return [root_between(criterion, float(grid[i]), float(grid[i + 1])) for i in turns]
