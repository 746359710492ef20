"""An estimate taken apart: each observation's bump, and its part in the sum at one point."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .. import checks
from ..results import Result, Tabular
from ..types import Floats
from .estimate import DensityEstimate
from .kernels import KERNELS
from .smoother import Smoother

_LISTED = 200
_IN_ORDER = 12  # a longer list starts with the nearest value
_MOST_BUMPS = 100


@dataclass(frozen=True, eq=False)
class PointTerms(Tabular, columns=["values", "weights", "u", "kernel", "terms"]):
    """The estimate at one point, term by term, for the 200 nearest observations.

    Attributes
    ----------
    x, density : float
        The point, and the estimate there.
    naive : float
        The naive estimate with the same h: `within_h`/(2h).
    within_h : float
        The share of the sample less than h away.
    values, weights : ndarray
        The observations Xᵢ and their weights.
    u, kernel : ndarray
        (x − Xᵢ)/h, and K at it.
    terms : ndarray
        What each adds to the estimate, its images beyond any bounds included.
    rest : float
        What the observations that are not listed add.
    """

    x: float
    density: float
    naive: float
    within_h: float
    values: Floats
    weights: Floats
    u: Floats
    kernel: Floats
    terms: Floats
    rest: float


def point_terms(estimate: DensityEstimate, x: float | None = None) -> PointTerms:
    """The terms wᵢ K((x − Xᵢ)/h)/h that make up an estimate at one point.

    Parameters
    ----------
    estimate : DensityEstimate
        From `kde`.
    x : float, optional
        The point; by default a round number near the highest peak.

    Returns
    -------
    PointTerms
    """
    smoother = estimate.smoother
    if x is None:
        peak = float(estimate.modes.x[estimate.modes.density.argmax()])
        digits = 1 - math.floor(math.log10(estimate.h) + smoother.log * math.log10(abs(peak) or 1))
        x = min(max(round(peak, digits), float(estimate.x[0])), float(estimate.x[-1]))
    x = checks.finite.one("x", x)
    data, h = smoother.sample.ordered, smoother.h
    (place,), (factor,) = smoother.working_scale(np.array([x]))
    period = smoother.domain.period
    middle = int(data.x.searchsorted(place))
    listed = np.arange(middle - _LISTED, middle + _LISTED)
    near = data.subset(
        np.unique(listed % data.x.size if period else listed.clip(0, data.x.size - 1))
    )
    if near.x.size > _IN_ORDER:
        distance = np.abs(_nearest_images(near.x, place, period) - place)
        near = near.subset(np.argsort(distance, kind="stable")[:_LISTED])
    nearest, local_h = _nearest_images(near.x, place, period), smoother.local_h(near.x)
    with np.errstate(over="ignore"):
        u = (place - nearest) / local_h
    terms = near.mass * smoother.bumps(near.x, np.array([x]))[:, 0]
    density = float(estimate.at(x))
    naive = Smoother(smoother.sample, KERNELS["uniform"], h)
    if period:
        naive = replace(naive, domain=smoother.domain)
    within = 2 * h * float(naive.density(np.array([place]))[0])
    return PointTerms(
        x,
        density,
        float(factor) * within / (2 * h),
        within,
        np.exp(near.x) if smoother.log else near.x,
        near.mass,
        u,
        smoother.kernel.at(place, nearest, local_h),
        terms,
        max(density - float(terms.sum()), 0.0) if data.x.size > _LISTED else 0.0,
    )


def _nearest_images(x: Floats, place: float, period: float | None) -> Floats:
    """The values, on a circle moved by whole periods to lie nearest to `place`."""
    return x if period is None else x - period * np.round((x - place) / period)


@dataclass(frozen=True, eq=False)
class Bumps(Result):
    """The bumps whose sum is an estimate.

    Attributes
    ----------
    x, density : ndarray
        A row for each observation: the points of its bump, and the heights there.
    """

    x: Floats
    density: Floats


def observation_bumps(estimate: DensityEstimate) -> Bumps:
    """Each observation's bump, wᵢ K((x − Xᵢ)/h)/h.

    Parameters
    ----------
    estimate : DensityEstimate
        Of at most 100 values.

    Returns
    -------
    Bumps
    """
    smoother, size = estimate.smoother, estimate.sample.size
    checks.require("data", size, size <= _MOST_BUMPS, f"at most {_MOST_BUMPS} values")
    data, kernel = smoother.sample.ordered, smoother.kernel
    u = np.linspace(-1, 1, 41) * min(kernel.support, 3.5)
    u = np.concatenate([u[:1], u * (1 - 1e-6), u[-1:]])
    x = data.x[:, None] + smoother.local_h(data.x)[:, None] * u
    if smoother.domain.period:  # a bump may wrap round, so each is taken over the whole circle
        x = np.sort(
            np.hstack([smoother.domain.wrap(x), np.tile([0, smoother.domain.high], (size, 1))])
        )
    x = x.clip(smoother.domain.low, smoother.domain.high)
    x = np.exp(x.clip(-700, 700)) if smoother.log else x
    rows = [smoother.bumps(data.x[i : i + 1], x[i])[0] for i in range(size)]
    return Bumps(x, np.array(rows) * data.mass[:, None])
