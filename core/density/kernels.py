"""Kernels, each on the scale h of f̂(x) = Σ K((x − Xᵢ)/h)/(nh)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import checks
from ..types import FloatOrArray, Floats


@dataclass(frozen=True)
class Kernel:
    """A kernel and its constants. From `slope_variation` to `support`, they bound drawing errors.

    `curvature` is at least the largest |f̂″(0)| over all mixtures f̂(x) = Σ wᵢK(x − uᵢ) with wᵢ ≥ 0,
    f̂ ≤ 1 everywhere and no kink at 0. On a grid of uᵢ, that is a linear programme in the weights.
    """

    title: str
    formula: str
    latex: str
    shape: Callable[[Floats], Floats]  # K at |u|, within its support
    variance: float  # μ₂(K)
    roughness: float  # ∫K²
    slope_variation: float  # the total variation of K′
    curvature: float  # the most that h²|f̂″|/max f̂ can be between kinks, on any data
    kinks: tuple[tuple[int, float], ...] = ()  # each u at which K′ jumps, and the jump
    support: float = 1.0
    r_name: str | None = None  # its name in R's `density`, if R has it

    def __call__(self, u: FloatOrArray) -> Floats:
        size = np.minimum(np.abs(u), self.support)
        return np.where(size < self.support, self.shape(size), 0.0)

    def at(self, points: FloatOrArray, x: Floats, h: FloatOrArray) -> Floats:
        """K((point − x)/h), with a value on the window's edge in decimals left outside it.

        In floats 3.3 − 3 is just under 0.3, which would put 3.3 inside the open window 3 ± 0.3.
        """
        with np.errstate(over="ignore"):
            size = np.abs(points - x) / h
            if self.jumps:
                size += np.minimum(2.0**-53 * ((np.abs(points) + np.abs(x)) / h + 2), 1e-9)
        return self(size)

    def tail(self, u: Floats) -> Floats:
        """The area under K beyond each u ≥ 0."""
        return np.interp(u, *self._tails)

    @cached_property
    def _tails(self) -> tuple[Floats, Floats]:
        u, step = np.linspace(0, min(self.support, 7), 4097, retstep=True)
        return u, np.append(np.cumsum(self(u[:0:-1] - step / 2))[::-1] * step, 0)

    @property
    def jumps(self) -> bool:
        """Whether K itself is discontinuous, as the uniform kernel is."""
        return math.isinf(self.slope_variation)

    @property
    def reach(self) -> float:
        """The u beyond which K is too small to draw."""
        return min(self.support, 4.6)

    @property
    def sd(self) -> float:
        return math.sqrt(self.variance)

    @property
    def canonical_ratio(self) -> float:
        """The h that smooths as much as a Gaussian h of 1: the ratio of canonical bandwidths."""
        return (self.roughness / self.variance**2 / GAUSSIAN.roughness) ** 0.2

    @property
    def efficiency(self) -> float:
        """The share of the sample with which the Epanechnikov kernel reaches the same AMISE."""
        best = KERNELS["epanechnikov"]
        return best.roughness * best.sd / (self.roughness * self.sd)

    @property
    def excess_amise(self) -> float:
        """How far its least AMISE exceeds the Epanechnikov kernel's, as a share of that."""
        return self.efficiency**-0.8 - 1


GAUSSIAN = Kernel(
    "Gaussian",
    "exp(−u²/2)/√(2π)",
    r"e^{-u^2/2} / \sqrt{2\pi}",
    lambda u: np.exp(-0.5 * u * u) / math.sqrt(2 * math.pi),
    variance=1.0,
    roughness=0.5 / math.sqrt(math.pi),
    slope_variation=0.968,
    curvature=1.0,
    support=37.0,
    r_name="gaussian",
)
KERNELS = {
    "gaussian": GAUSSIAN,
    "epanechnikov": Kernel(
        "Epanechnikov",
        "¾(1 − u²) on |u| < 1",
        r"\tfrac34 (1 - u^2) \text{ for } |u| < 1",
        lambda u: 0.75 * (1 - u * u),
        variance=1 / 5,
        roughness=3 / 5,
        slope_variation=6.0,
        curvature=6.0,
        kinks=((-1, 1.5), (1, 1.5)),
        r_name="epanechnikov",
    ),
    "uniform": Kernel(
        "Uniform (naive estimator)",
        "½ on |u| < 1",
        r"\tfrac12 \text{ for } |u| < 1",
        lambda u: np.full_like(u, 0.5),
        variance=1 / 3,
        roughness=1 / 2,
        slope_variation=math.inf,
        curvature=0.0,
        r_name="rectangular",
    ),
    "triangular": Kernel(
        "Triangular",
        "1 − |u| on |u| < 1",
        r"1 - |u| \text{ for } |u| < 1",
        lambda u: 1 - u,
        variance=1 / 6,
        roughness=2 / 3,
        slope_variation=4.0,
        curvature=0.0,
        kinks=((-1, 1.0), (0, -2.0), (1, 1.0)),
        r_name="triangular",
    ),
    "biweight": Kernel(
        "Biweight",
        "(15/16)(1 − u²)² on |u| < 1",
        r"\tfrac{15}{16} (1 - u^2)^2 \text{ for } |u| < 1",
        lambda u: 15 / 16 * (1 - u * u) ** 2,
        variance=1 / 7,
        roughness=5 / 7,
        slope_variation=5.78,
        curvature=16.0,
        r_name="biweight",
    ),
    "triweight": Kernel(
        "Triweight",
        "(35/32)(1 − u²)³ on |u| < 1",
        r"\tfrac{35}{32} (1 - u^2)^3 \text{ for } |u| < 1",
        lambda u: 35 / 32 * (1 - u * u) ** 2 * (1 - u * u),
        variance=1 / 9,
        roughness=350 / 429,
        slope_variation=7.52,
        curvature=10.0,
    ),
    "cosine": Kernel(
        "Cosine",
        "(π/4) cos(πu/2) on |u| < 1",
        r"\tfrac{\pi}{4} \cos(\pi u/2) \text{ for } |u| < 1",
        lambda u: math.pi / 4 * np.cos(math.pi / 2 * u),
        variance=1 - 8 / math.pi**2,
        roughness=math.pi**2 / 16,
        slope_variation=math.pi**2 / 2,
        curvature=2.5,
        kinks=((-1, math.pi**2 / 8), (1, math.pi**2 / 8)),
        r_name="optcosine",
    ),
}


def equivalent_h(h: float, kernel: str, other: str) -> float:
    """The bandwidth with which one kernel smooths as much as another does with `h`.

    It is h × δ(other)/δ(kernel), where δ(K) = (∫K²/μ₂(K)²)^(1/5) is the canonical bandwidth.

    Parameters
    ----------
    h : float
        A bandwidth for `kernel`.
    kernel, other : str
        Names in `KERNELS`.

    Returns
    -------
    float
        The bandwidth for `other`.

    References
    ----------
    Marron and Nolan (1988). Canonical kernels for density estimation.

    Examples
    --------
    >>> round(equivalent_h(1, "gaussian", "epanechnikov"), 4)
    2.2138
    """
    before, after = (
        checks.pick("kernel", name, KERNELS).canonical_ratio for name in (kernel, other)
    )
    return checks.positive.one("h", h) * (after / before)
