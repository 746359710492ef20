"""The posterior of the difference between two arms."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .. import checks
from ..probability.distributions import DistributionLike, as_distribution
from ..types import Floats, Real
from .arms import checked_arms

_BINS = 120


@dataclass(frozen=True, eq=False)
class ArmDifference:
    """Of `first` less `second`. `x` and `density` are the curve to draw."""

    mean: float
    sd: float
    median: float
    mass: float
    interval: tuple[float, float]
    margin: float
    above_margin: float
    below_margin: float
    x: Floats
    density: Floats


def arm_difference(
    first: DistributionLike, second: DistributionLike, mass: float = 0.95, margin: float = 0.0
) -> ArmDifference:
    """Summarise θ₁ − θ₂, with the probabilities that it is above `margin` and below −`margin`."""
    first, second = checked_arms([first, second])
    outside, margin = (1 - checks.fraction("mass", mass)) / 2, checks.finite("margin", margin)
    mean, sd = float(first.mean - second.mean), float(np.hypot(first.sd, second.sd))

    def quantile(q: float, precision: float = 1e-8) -> float:
        def excess(score: float) -> float:
            return float(difference_cdf(first, second, mean + score * sd, 1e-5)) - q

        # Cantelli's inequality brackets any quantile.
        reach = -1.01 * q**-0.5, 1.01 * (1 - q) ** -0.5
        if excess(reach[0]) >= 0 or excess(reach[1]) <= 0:
            return mean
        return mean + sd * scipy.optimize.brentq(excess, *reach, xtol=precision)

    edges = np.linspace(quantile(5e-4, 1e-2), quantile(1 - 5e-4, 1e-2), _BINS + 1)
    step = max(edges[1] - edges[0], 1e-6 * sd)
    return ArmDifference(
        mean=mean,
        sd=sd,
        median=quantile(0.5),
        mass=mass,
        interval=(quantile(outside), quantile(1 - outside)),
        margin=margin,
        above_margin=float(difference_cdf(second, first, -margin)),
        below_margin=float(difference_cdf(first, second, -margin)),
        x=edges[1:] - step / 2,
        density=np.maximum(np.diff(difference_cdf(first, second, edges, 1e-3)), 0) / step,
    )


def difference_cdf(
    first: DistributionLike, second: DistributionLike, at: ArrayLike, tolerance: float = 1e-6
) -> Real:
    """P(θ₁ − θ₂ ≤ at), for independent θ₁ and θ₂ of one family."""
    gaps = np.atleast_1d(checks.finite("at", at)).ravel()
    total = sum(
        weight * share * one.difference_cdf(other, gaps, tolerance)
        for weight, one in as_distribution("first", first).parts
        for share, other in as_distribution("second", second).parts
    )
    return np.clip(total, 0, 1).reshape(np.shape(at))[()]
