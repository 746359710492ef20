"""The bias, variance and squared error of estimates of a known density: exact and asymptotic."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..types import Floats, Real
from .kernels import GAUSSIAN, KERNELS, Kernel
from .mixtures import NormalMixture


@dataclass(frozen=True, eq=False)
class IntegratedError:
    """Of the Gaussian kernel. Each field is shaped like the `h` that was given."""

    h: Real
    squared_bias: Real
    variance: Real
    mise: Real
    asymptotic_squared_bias: Real
    asymptotic_variance: Real
    amise: Real


def mise(truth: NormalMixture, n: float, h: ArrayLike) -> IntegratedError:
    """The mean integrated squared error, by Marron and Wand's closed form.

    >>> from . import marron_wand
    >>> print(f"{mise(marron_wand('claw'), 100, 0.2).mise:.8f}")
    0.04963933
    """
    n, width = _checked(n, h)
    twice = truth.overlap(2 * width**2)
    bias = np.maximum(twice - 2 * truth.overlap(width**2) + truth.overlap(0.0), 0)
    rough_bias, rough_variance = width**4 * truth.roughness / 4, GAUSSIAN.roughness / (n * width)
    # Where that difference has cancelled away, the expansion is the more accurate.
    bias = np.where(width < 1e-3 * min(truth.sds), rough_bias, bias)[()]
    variance = np.maximum(rough_variance - twice / n, 0)
    return IntegratedError(
        width, bias, variance, bias + variance, rough_bias, rough_variance,
        rough_bias + rough_variance,
    )  # fmt: skip


def _checked(n: float, h: ArrayLike) -> tuple[float, Real]:
    width = checks.positive("h", h)
    checks.require("h", width, (width >= 1e-30) & (width <= 1e30), "between 1e-30 and 1e30")
    return float(checks.count("n", n, 1)), width


@dataclass(frozen=True)
class BestBandwidths:
    """The h with the least MISE and the h with the least AMISE, and those least values."""

    h: float
    mise: float
    asymptotic_h: float
    amise: float
    roughness: float  # ∫f″²


def best_bandwidths(truth: NormalMixture, n: float) -> BestBandwidths:
    rough = (GAUSSIAN.roughness / (checks.count("n", n, 1) * truth.roughness)) ** 0.2
    # MISE can have several minima, so close in on the best of a wide grid.
    widest = max(truth.sds) + max(truth.means) - min(truth.means)
    grid = np.geomspace(rough / 2, 4 * widest, 120)
    for _ in range(6):
        errors = mise(truth, n, grid).mise
        best = min(max(int(np.argmin(errors)), 1), grid.size - 2)
        h, grid = float(grid[best]), np.linspace(grid[best - 1], grid[best + 1], 25)
    least = float(mise(truth, n, rough).amise)
    return BestBandwidths(h, float(errors[best]), rough, least, truth.roughness)


@dataclass(frozen=True, eq=False)
class ErrorRates:
    """The least MISE and AMISE at each n, beside an error that starts level and falls as 1/n."""

    n: Floats
    h: Floats
    mise: Floats
    amise: Floats
    parametric: Floats


def error_rates(truth: NormalMixture) -> ErrorRates:
    n = np.geomspace(10, 1e7, 13).round()
    best = [best_bandwidths(truth, size) for size in n.tolist()]
    h, exact, rough = np.array([(b.h, b.mise, b.amise) for b in best]).T
    return ErrorRates(n, h, exact, rough, exact[0] * n[0] / n)


@dataclass(frozen=True, eq=False)
class PointError:
    """The errors at one x. `best_h` has the least asymptotic MSE, and is infinite if f″ = 0."""

    truth: float
    second_derivative: float
    mean: Real
    bias: Real
    variance: Real
    mse: Real
    asymptotic_bias: Real
    asymptotic_variance: Real
    asymptotic_mse: Real
    best_h: float


def point_error(
    truth: NormalMixture, n: float, h: ArrayLike, x: float, kernel: str = "gaussian"
) -> PointError:
    """For any kernel; "uniform" is the naive estimator."""
    shape = checks.pick("kernel", kernel, KERNELS)
    (n, width), x = _checked(n, h), checks.finite("x", x)
    height, bend = float(truth.pdf(x)), float(truth.second_derivative(x))
    mean, square = kernel_moments(truth, shape, width, x)
    bias, variance = mean - height, np.maximum(square - mean**2, 0) / n
    rough_bias = width**2 * shape.variance * bend / 2
    rough_variance = height * shape.roughness / (n * width)
    best = math.inf
    if bend:
        best = (height * shape.roughness / n) ** 0.2 / (shape.variance * abs(bend)) ** 0.4
    return PointError(
        height, bend, mean, bias, variance, bias**2 + variance, rough_bias, rough_variance,
        rough_bias**2 + rough_variance, best,
    )  # fmt: skip


def kernel_moments(truth: NormalMixture, kernel: Kernel, h: Real, x: Real) -> tuple[Real, Real]:
    """The mean of K((x − X)/h)/h, and of its square."""
    if kernel is GAUSSIAN:
        return truth.pdf(x, h), kernel.roughness / h * truth.pdf(x, h / math.sqrt(2))
    if kernel.jumps:
        mean = truth.mass_near(x, h) / (2 * h)
        return mean, mean / (2 * h)
    # Gauss-Legendre on each half of the kernel, cut to where a component has any mass.
    nodes, weights = np.polynomial.legendre.leggauss(48)
    width = np.asarray(h)[..., None, None]
    centre = (np.asarray(x)[..., None, None] - np.array(truth.means)[:, None]) / width
    sd = np.array(truth.sds)[:, None] / width
    mean = square = 0.0
    for low in (-1, 0):
        start, end = (np.clip(centre + side * 9 * sd, low, low + 1) for side in (-1, 1))
        u = start + (end - start) * (nodes + 1) / 2
        measure = GAUSSIAN((u - centre) / sd) / sd * (end - start) / 2
        mean += (measure * kernel(u)) @ weights @ truth.weights / h
        square += (measure * kernel(u) ** 2) @ weights @ truth.weights / h**2
    return mean, square
