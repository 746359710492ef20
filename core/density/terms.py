"""An estimate taken apart: each observation's bump, and its part in the sum at one point."""

import math
from dataclasses import dataclass

import numpy as np

from .. import checks
from ..types import Floats
from .estimate import DensityEstimate

_LISTED = 200
_IN_ORDER = 12  # a longer list starts with the nearest value
_MOST_BUMPS = 100


@dataclass(frozen=True, eq=False)
class PointTerms:
    """The sum at `x`, with the terms of the nearest observations. `rest` is that of the others."""

    x: float
    density: float
    naive: float  # with the same h
    within_h: float  # the share of the sample behind the naive estimate
    values: Floats
    weights: Floats
    u: Floats
    kernel: Floats
    terms: Floats  # mirror images included
    rest: float


def point_terms(estimate: DensityEstimate, x: float | None = None) -> PointTerms:
    """The weights that make up the estimate at `x`, by default a round number near its peak."""
    smoother = estimate.smoother
    if x is None:
        peak = float(estimate.modes.x[estimate.modes.density.argmax()])
        digits = 1 - math.floor(math.log10(estimate.h) + smoother.log * math.log10(abs(peak) or 1))
        x = min(max(round(peak, digits), float(estimate.x[0])), float(estimate.x[-1]))
    x = checks.finite("x", x)
    atoms, h = smoother.sample.exact, smoother.h
    (place,), (factor,) = smoother.working_scale(np.array([x]))
    middle = int(atoms.x.searchsorted(place))
    near = atoms.only(slice(max(middle - _LISTED, 0), middle + _LISTED))
    if near.x.size > _IN_ORDER:
        near = near.only(np.argsort(np.abs(near.x - place), kind="stable")[:_LISTED])
    with np.errstate(over="ignore"):
        u = (place - near.x) / smoother.local_h(near.x)
    terms = near.mass * smoother.bumps(near.x, np.array([x]))[:, 0]
    density = float(estimate.at(x))
    inner = h * (1 - 1e-12)  # the window is open, also where floats blur its ends
    within = float(atoms.between(place - inner, place + inner))
    return PointTerms(
        x,
        density,
        float(factor) * within / (2 * h),
        within,
        np.exp(near.x) if smoother.log else near.x,
        near.mass,
        u,
        smoother.kernel(u),
        terms,
        max(density - float(terms.sum()), 0.0) if atoms.x.size > _LISTED else 0.0,
    )


@dataclass(frozen=True, eq=False)
class Bumps:
    """One row an observation. The rows of `density` add up to the estimate."""

    x: Floats
    density: Floats


def observation_bumps(estimate: DensityEstimate) -> Bumps:
    """Each observation's bump, for a small sample."""
    smoother, size = estimate.smoother, estimate.sample.size
    checks.require("data", size, size <= _MOST_BUMPS, f"at most {_MOST_BUMPS} values")
    atoms, kernel = smoother.sample.exact, smoother.kernel
    u = np.linspace(-1, 1, 41) * min(kernel.support, 3.5)
    u = np.concatenate([u[:1], u * (1 - 1e-6), u[-1:]])
    x = atoms.x[:, None] + smoother.local_h(atoms.x)[:, None] * u
    x = x.clip(smoother.low, smoother.high)
    x = np.exp(x.clip(-700, 700)) if smoother.log else x
    rows = [smoother.bumps(atoms.x[i : i + 1], x[i])[0] for i in range(size)]
    return Bumps(x, np.array(rows) * atoms.mass[:, None])
