"""The posterior of the difference between two arms."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .. import checks
from ..probability.distributions import Distribution, Normal
from ..probability.mixture import parts_of
from ..probability.numerics import integrate
from ..types import Floats, Ints, Real
from .arms import checked_arms
from .line import on_line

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
    first: Distribution, second: Distribution, mass: float = 0.95, margin: float = 0.0
) -> ArmDifference:
    """Summarise θ₁ − θ₂, with the probabilities that it is above `margin` and below −`margin`."""
    checked_arms([first, second])
    outside, margin = (1 - checks.fraction("mass", mass)) / 2, checks.finite("margin", margin)
    mean, sd = first.mean - second.mean, float(np.hypot(first.sd, second.sd))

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
    first: Distribution, second: Distribution, at: ArrayLike, tolerance: float = 1e-6
) -> Real:
    """P(θ₁ − θ₂ ≤ at), for independent θ₁ and θ₂ of one family."""
    gaps = np.atleast_1d(checks.finite("at", at)).ravel()
    total = sum(
        weight * share * _pair_cdf(one, other, gaps, tolerance)
        for weight, one in parts_of(first)
        for share, other in parts_of(second)
    )
    return np.clip(total, 0, 1).reshape(np.shape(at))[()]


def _pair_cdf(first: Distribution, second: Distribution, gaps: Floats, tolerance: float) -> Floats:
    if isinstance(first, Normal):
        return Normal(first.mean - second.mean, np.hypot(first.sd, second.sd)).cdf(gaps)
    # Integrate over the narrower law, against which the other's tail is smooth.
    swapped = first.sd < second.sd
    narrow, wide = on_line([first, second] if swapped else [second, first])
    shifts = (-gaps if swapped else gaps)[:, None]
    drop = 740 if tolerance < 1e-5 else 30
    own, other = narrow.edges(drop), wide.edges(drop)
    moved = narrow.position(np.append(wide.theta(other), first.support) - shifts)
    moved[:, : len(other)] = np.where(shifts == 0, other, moved[:, : len(other)])
    edges = np.hstack([np.tile(own, (len(gaps), 1)), np.clip(moved, own[0], own[-1])])

    def integrands(row: Ints, t: Floats) -> Floats:
        # Without a shift, t itself keeps apart values that round to the same θ.
        there = np.where(shifts[row] == 0, t, wide.position(narrow.theta(t) + shifts[row]))
        return np.exp(narrow.logpdf(t)) * wide.tails(there)[swapped]

    return integrate(integrands, np.sort(edges), tolerance=tolerance)
