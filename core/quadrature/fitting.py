"""Quadrature with the prior's amplitude, length and noise estimated from the data.

Estimates maximise the likelihood of what the unknown level leaves of the data (REML).
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..checks import non_negative, pick, require
from ..errors import InputError
from ..probability.gaussian import EPSILON
from ..types import Floats, Progress
from . import limits
from .estimate import Measurements, Quadrature, Smoothness, integrate, measurements
from .model import CurveModel
from .priors import CURVE_PRIORS, CurvePrior, SquaredExponential, Wiener

# Allowed for in exact values, in amplitudes, so that their last digits do not steer a smooth fit.
ROUNDING = 1e-10
LONGEST = 10  # times the span of the nodes
SEARCH_NODES, DENSE_SEARCH_NODES = 1_500, 240
MOST_STEPS = 80
RESOLUTION = 0.08  # of a search along one logarithm
SMOOTH = "matern32"  # what "auto" takes, unless the values leave the curve's smoothness in doubt
NOISY_EVIDENCE = 6  # a likelihood ratio of 20


def fit_quadrature(
    nodes: ArrayLike,
    values: ArrayLike,
    prior: str = "auto",
    interval: tuple[float, float] | None = None,
    *,
    length: float | None = None,
    amplitude: float | None = None,
    noise_sd: float | None = 0.0,
    unknown_level: bool = True,
    progress: Progress | None = None,
) -> Quadrature:
    """The integral of your own data. Whichever of length, amplitude and noise is None is estimated.

    `prior` is a key of CURVE_PRIORS, or "auto": Matérn 3/2 if the values show that the curve is
    smooth, and otherwise Wiener. The interval defaults to the range of the nodes.

    >>> hours, levels = [0, 1, 2, 4, 8], [0, 6, 7, 4, 1]
    >>> area, raised = (fit_quadrature(hours, [y + c for y in levels]) for c in (0, 100))
    >>> round(raised.mean - area.mean, 9), round(raised.sd / area.sd, 9)
    (800.0, 1.0)
    """
    family = pick("prior", prior, {"auto": CURVE_PRIORS[SMOOTH], **CURVE_PRIORS})
    if noise_sd is not None:
        noise_sd = non_negative("noise_sd", noise_sd)
        require("noise_sd", noise_sd, not 0 < noise_sd < 1e-50, "0 or at least 1e-50")
    data = measurements(nodes, values, family(1.0), exact=noise_sd == 0)
    if interval is None:
        if len(data.nodes) == 1:
            raise InputError("interval", "one node spans nothing, so give a start and an end")
        interval = data.nodes[0], data.nodes[-1]
    width = CurveModel(CURVE_PRIORS["wiener"](1), interval).width
    model = CurveModel(
        prior=family(width if length is None else length),
        interval=interval,
        amplitude=1.0 if amplitude is None else amplitude,
        unknown_level=unknown_level,
    )
    open_ones = {"length": length if model.prior.length else 0, "amplitude": amplitude}
    estimated = tuple(k for k, v in (open_ones | {"noise_sd": noise_sd}).items() if v is None)
    if not estimated:
        return integrate(replace(model, noise_sd=noise_sd or 0.0), data)
    search = _Search(replace(model, rounding=ROUNDING), family, estimated, noise_sd, data)
    if search.spare(data) < 1:
        cause = (
            "are too few to estimate the prior from; add a node, or give the amplitude and length"
        )
        raise InputError("values", cause)
    best, deviance = search.minimum(progress)
    smoothness = None
    if prior == "auto" and unknown_level and length is None and amplitude is None:
        rough = replace(search, base=replace(search.base, prior=Wiener()), estimated=estimated[1:])
        rough_best, rough_deviance = rough.minimum(progress)
        # A cusp or a steep start also favours the smooth prior, but by little for each node.
        needed = search.spare(search.sample) if noise_sd == 0 else NOISY_EVIDENCE
        smoothness = Smoothness(float(rough_deviance - deviance), needed)
        if not smoothness.shown:
            search, best = rough, rough_best
    model = search.at(best)
    if search.scaled:
        scale = search.deviance(best, data)[1]
        model = replace(model, amplitude=scale, noise_sd=model.noise_sd * scale)
    if progress:
        progress(0.9)
    result = integrate(model, data)
    dof = search.spare(data) if amplitude is None else math.inf
    # Values that the trend fits to their last digit say only that the amplitude is smaller still.
    flat = amplitude is None and not noise_sd and result.model.typical_sd < 2 * search.least_sd
    resolved = result.resolved and not flat
    return replace(
        result, dof=dof, estimated=search.estimated, resolved=resolved, smoothness=smoothness
    )


@dataclass(frozen=True, eq=False)
class _Search:
    """The search runs over logarithms: of the length, and of one sd relative to another."""

    base: CurveModel
    family: Callable[[float], CurvePrior]
    estimated: tuple[str, ...]
    noise_sd: float | None
    data: Measurements

    @property
    def scaled(self) -> bool:
        """Whether a common factor on amplitude and noise is free, and has a closed form."""
        return "amplitude" in self.estimated and not self.noise_sd

    @cached_property
    def least_sd(self) -> float:
        return max(8 * EPSILON * float(np.abs(self.data.values).max()), 1e-20 / limits.MAGNITUDE)

    @cached_property
    def sample(self) -> Measurements:
        dense = self.family is SquaredExponential
        return _sample(self.data, DENSE_SEARCH_NODES if dense else SEARCH_NODES)

    def minimum(self, progress: Progress | None) -> tuple[Floats, float]:
        spacing = 0.8 if self.family is SquaredExponential else 1.6  # it has the sharpest peaks
        return _minimise(
            lambda logs: self.deviance(logs, self.sample)[0], self.bounds(), spacing, progress
        )

    def spare(self, data: Measurements) -> float:
        count = len(data.nodes) if self.noise_sd == 0 else float(data.counts.sum())
        return count - (self.base.terms(data.nodes) if self.noise_sd == 0 else self.base.unknowns)

    def bounds(self) -> Floats:
        nodes, width, ranges = self.data.nodes, self.base.width, []
        if "length" in self.estimated:
            # Much below the gaps the data look like white noise, which says nothing of length.
            gap = float(np.median(np.diff(nodes))) if len(nodes) > 1 else width
            span = max(nodes[-1] - nodes[0], gap)
            shortest = min(2 * gap, span) if self.noise_sd is None else gap / 2
            ratios = np.array([shortest, LONGEST * span]) / width
            ranges.append(np.clip(ratios, [1e-14, 2e-14], [5e13, 1e14]))
        if self.noise_sd is None:
            ranges.append(np.array([1e-8, 1e2]))
        elif self.noise_sd and "amplitude" in self.estimated:
            moves = max(float(np.ptp(self.data.values)) / self.noise_sd, 1)
            ranges.append(np.array([0.1, min(1e4 * moves, 1e30)]))
        return np.log(np.reshape(ranges, (-1, 2)))

    def at(self, logs: Floats) -> CurveModel:
        base, found = self.base, np.exp(logs).tolist()
        prior = self.family(found.pop(0) * base.width) if "length" in self.estimated else base.prior
        amplitude, noise = base.amplitude, self.noise_sd
        if noise is None:
            noise = found.pop() * base.typical_sd
        elif found:
            amplitude *= found.pop() * noise / base.typical_sd
        return replace(base, prior=prior, amplitude=amplitude, noise_sd=noise)

    def deviance(self, logs: Floats, data: Measurements) -> tuple[float, float]:
        """−2 log likelihood, less a constant, and the amplitude that has it."""
        model = self.at(logs)
        fit = data.fit(model, model.given(data.nodes, data.counts))
        misfit, log_det, spare = fit.misfit, fit.log_det, self.spare(data)
        if model.noise_sd:
            ratio = (model.noise_sd / model.amplitude) ** 2
            misfit += data.scatter / ratio
            log_det += (data.counts.sum() - len(data.nodes)) * math.log(ratio)
        amplitude = model.amplitude
        if self.scaled:
            amplitude = max(math.sqrt(misfit / spare), self.least_sd / model.typical_sd)
        # The likelihood alone often puts the smaller sd at 0, and the interval is then too narrow.
        has_ratio = len(logs) > ("length" in self.estimated)
        penalty = 2 * math.log1p(math.exp(-logs[-1])) if has_ratio else 0
        return log_det + 2 * spare * math.log(
            amplitude
        ) + misfit / amplitude**2 + penalty, amplitude


def _sample(data: Measurements, most: int) -> Measurements:
    """Nodes to search on: some spread out, for long lengths, and runs of neighbours for short."""
    count = len(data.nodes)
    if count <= most:
        return data
    spread = np.linspace(0, count - 1, most // 2).astype(int)
    runs = np.linspace(0, count - most // 12, 6).astype(int)[:, None] + np.arange(most // 12)
    kept = np.union1d(spread, runs)
    repeats = (data.counts[kept] - 1).sum() / max((data.counts - 1).sum(), 1)
    return Measurements(
        data.nodes[kept], data.values[kept], data.counts[kept], kept, data.scatter * repeats
    )


def _minimise(
    cost: Callable[[Floats], float], bounds: Floats, spacing: float, progress: Progress | None
) -> tuple[Floats, float]:
    """A coarse grid, since the likelihood may have several peaks, and then a local search."""
    if not len(bounds):
        return np.empty(0), cost(np.empty(0))
    spacings = [spacing] if len(bounds) == 1 else [1.3, 3.0]
    axes = [
        np.linspace(low, high, min(math.ceil((high - low) / step), 24) + 1)
        for (low, high), step in zip(bounds, spacings, strict=True)
    ]
    grid = np.array(list(itertools.product(*axes)))
    steps = itertools.count(1)

    def counted(logs: Floats) -> float:
        if progress:
            progress(next(steps) / (len(grid) + MOST_STEPS / 2))
        return cost(logs)

    costs = np.array([counted(logs) for logs in grid])
    best = grid[np.argmax(costs <= costs.min() + 1e-7)]
    cell = np.array([axis[1] - axis[0] for axis in axes])
    if np.ptp(costs) < 1e-7:
        return bounds.mean(axis=1), costs.min()
    if len(bounds) == 1:
        inside = np.clip(best, *(bounds[0] + [RESOLUTION, -RESOLUTION]))
        if inside != best and counted(inside) >= costs.min():
            return best, costs.min()
        near = np.clip([best[0] - cell[0], best[0] + cell[0]], *bounds[0])
        found = scipy.optimize.minimize_scalar(
            lambda log: counted(np.array([log])), bounds=near, options={"xatol": RESOLUTION}
        )
    else:
        inwards = np.where(best < bounds.mean(axis=1), 0.5, -0.5) * cell
        simplex = np.vstack([best, best + np.diag(inwards)])
        options = {"initial_simplex": simplex, "xatol": 0.05, "fatol": 0.01, "maxfev": MOST_STEPS}
        found = scipy.optimize.minimize(
            counted, best, method="Nelder-Mead", bounds=bounds, options=options
        )
    better = found.fun < costs.min() - 1e-7
    return (np.atleast_1d(found.x), found.fun) if better else (best, costs.min())


def fit_every_prior(
    nodes: ArrayLike,
    values: ArrayLike,
    interval: tuple[float, float] | None = None,
    *,
    noise_sd: float | None = 0.0,
    progress: Progress | None = None,
) -> list[Quadrature]:
    """`fit_quadrature` under each prior, from rough to smooth, that these data can be fitted to."""
    fits, refusals = [], []
    for done, prior in enumerate(CURVE_PRIORS):
        if progress:
            progress(done / len(CURVE_PRIORS))
        try:
            fits.append(fit_quadrature(nodes, values, prior, interval, noise_sd=noise_sd))
        except InputError as error:
            refusals.append(error)
    if not fits:
        raise refusals[0]
    return fits
