"""The kernel density estimate."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..types import Floats, Real
from . import limits
from .bandwidths import Bandwidth, bandwidth
from .curve import DRAFT, FINISHED, Budget, draw
from .kernels import KERNELS
from .modes import Modes, find_modes
from .polylines import Line
from .sample import Sample, prepare_sample
from .smoother import Smoother
from .view import DensityView, opening_view

Bounds = tuple[float | None, float | None]
_FACTORS = 2 ** (np.arange(-8, 13) / 4)


@dataclass(frozen=True, eq=False)
class DensityEstimate:
    """`x` and `density`, joined by straight lines, are within `error` × the peak of the sum.

    If `resolved` is false that error is over its budget, and `notes` say why; `at` is still right.
    """

    x: Floats
    density: Floats
    h: float
    kernel: str
    error: float
    budget: Budget
    sample: Sample
    smoother: Smoother
    choice: Bandwidth | None = None  # None if h was given

    @property
    def method(self) -> str:
        return self.choice.method if self.choice else "given"

    @property
    def missing(self) -> int:
        return self.sample.missing

    @property
    def resolved(self) -> bool:
        return self.error <= self.budget.error

    @property
    def drawn(self) -> bool:
        """False if the curve is only a local average of the estimate."""
        return math.isfinite(self.error)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = self.choice.notes if self.choice else ()
        if not self.drawn:
            return (
                *notes,
                f"At this bandwidth the estimate's detail is too fine for {limits.CURVE_POINTS:,} "
                "points, or for floating point, so the curve is only its local average.",
            )
        if not self.resolved:
            return (
                *notes,
                "Some values are so large beside the bandwidth that floating point cannot trace "
                "their bumps. The curve keeps their area, and is right elsewhere.",
            )
        return notes

    def at(self, points: ArrayLike) -> Real:
        """The estimate at any points, from the data and not from the curve."""
        given = checks.floats("points", points)
        checks.require("points", given, ~np.isnan(given), "a number")
        inside = np.clip(given.ravel(), -1e305, 1e305)
        return self.smoother.density(inside).reshape(given.shape)[()]

    def area_below(self, x: float) -> float:
        """The area under the drawn curve to the left of `x`."""
        return Line(self.x, self.density).within(-math.inf, checks.finite("x", x)).area

    def local_h(self, values: ArrayLike) -> Real:
        """The bandwidth of an observation at each value, which varies if the estimate adapts."""
        return self.smoother.local_h(
            self.smoother.working_scale(checks.floats("values", values))[0]
        )

    @cached_property
    def modes(self) -> Modes:
        clearance = max(2 * self.budget.thinning, self.budget.faint)
        return find_modes(self.x, self.density, self.smoother, clearance)

    @cached_property
    def view(self) -> DensityView:
        """A range that shows the bulk, and what lies outside it."""
        return self.view_at(self.h)

    def view_at(self, h: float) -> DensityView:
        """The view that suits another bandwidth, for axes that hold still while h changes."""
        return opening_view(self.smoother, checks.positive("h", h))


def kde(
    data: ArrayLike | Sample,
    h: float | str | None = None,
    *,
    kernel: str = "gaussian",
    weights: ArrayLike | None = None,
    bounds: Bounds | None = None,
    log: bool = False,
    adaptive: bool = False,
    draft: bool = False,
) -> DensityEstimate:
    """f̂(x) = Σ wᵢ K((x − Xᵢ)/h)/h. `h` is a number, the name of a selector, or None for "auto".

    Mass that would cross `bounds` (either may be None) is reflected back. With `log` the
    logarithms are smoothed, with h on their scale, and the result is a density of the values.
    With `adaptive`, h widens where data are sparse, by Abramson's square-root law.
    A `draft` curve is quicker on a huge sample, as it averages over bumps below 3% of the peak.

    >>> estimate = kde([2.1, 2.8, 3.3, 4.0, 5.2], h=0.8)
    >>> print(f"{estimate.at(3):.6f}")
    0.290536
    """
    shape = checks.pick("kernel", kernel, KERNELS)
    sample = prepare_sample(data, weights)
    low, high = _checked_bounds(bounds, sample)
    working, log = sample, bool(log)
    if log:
        working = sample.logarithms()
        low, high = float(np.log(low)) if low > 0 else -math.inf, float(np.log(high))
    choice = None
    if h is None or isinstance(h, str):
        choice = bandwidth(working, "auto" if h is None else h, kernel=kernel)
        h = choice.h
    smoother = Smoother(working, shape, _checked_h(h, working, log), low, high, log)
    budget = DRAFT if draft else FINISHED
    if adaptive:
        smoother = _adapted(smoother, budget)
    curve = draw(smoother, budget)
    return DensityEstimate(
        curve.x, curve.y, smoother.h, kernel, curve.error, budget, sample, smoother, choice
    )


def _checked_h(given: float, sample: Sample, log: bool) -> float:
    h = checks.single("h", checks.positive("h", given))
    most = limits.LOG_BANDWIDTH if log else limits.MAGNITUDE
    checks.require("h", h, h <= most, f"at most {most:g}" + " on a log scale" * log)
    least = max(-sample.summary.x[0], sample.summary.x[-1], 1e-4) / limits.MAGNITUDE / 100
    checks.require("h", h, bool(h >= least), f"at least {least:.3g} for these data")
    return h


def _checked_bounds(bounds: Bounds | None, sample: Sample) -> tuple[float, float]:
    if bounds is None:
        return -math.inf, math.inf
    if checks.floats("bounds", cast(ArrayLike, bounds)).shape != (2,):
        raise InputError("bounds", f"must be a pair (low, high), got {bounds!r}")
    low, high = (
        open_end if end is None else float(checks.floats("bounds", end))
        for end, open_end in zip(bounds, (-math.inf, math.inf), strict=True)
    )
    if not low < high:
        raise InputError("bounds", f"must have low below high, got {low:.15g} and {high:.15g}")
    least, most = sample.extremes
    if least < low or most > high:
        stray = least if least < low else most
        raise InputError("bounds", f"must hold all the data, but {stray:.15g} lies outside")
    return low, high


def _adapted(fixed: Smoother, budget: Budget) -> Smoother:
    """Factors (pilot/its geometric mean)^(−1/2), rounded to the nearest of _FACTORS."""
    pilot_h = fixed.h / fixed.kernel.stretch
    pilot = draw(replace(fixed, kernel=KERNELS["gaussian"], h=pilot_h, log=False), budget)
    heights = np.maximum(pilot.y / pilot.y.max(), 1e-9)
    atoms = fixed.sample.summary
    probes = atoms.x[atoms.holding(np.arange(0.5, 4096) / 4096)]
    typical = np.log(np.interp(probes, pilot.x, heights)).mean()
    # One factor for each segment of the pilot's curve, so that no pass over the data is needed.
    wanted = (typical - np.log((heights[1:] + heights[:-1]) / 2)) / 2
    rank = np.round((wanted - math.log(_FACTORS[0])) / math.log(_FACTORS[1] / _FACTORS[0]))
    factors = _FACTORS[rank.clip(0, _FACTORS.size - 1).astype(np.int64)]
    if fixed.log:
        factors = np.minimum(factors, limits.LOG_BANDWIDTH / fixed.h)
    changes = 1 + np.flatnonzero(factors[1:] != factors[:-1])
    return replace(fixed, edges=pilot.x[changes], factors=factors[np.append(0, changes)])
