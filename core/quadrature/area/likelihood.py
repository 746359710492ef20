"""A stationary prior's length, amplitude and noise, by restricted maximum likelihood (REML).

The restricted likelihood is that of the contrasts of the values, which an unknown level does not
affect. Where amplitude and noise are both free, their common factor has a closed form. What is
left, at most two logarithms, is searched on a grid and then locally.

References
----------
Patterson and Thompson (1971), Recovery of inter-block information when block sizes are unequal,
Biometrika 58.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from ...probability.gaussian import EPSILON
from ...types import Floats, Progress
from .. import limits
from ..process.model import CurveModel
from ..process.priors import CurvePrior
from .measurements import Measurements

LONGEST = 10  # the greatest length, in spans of the nodes
MOST_STEPS = 80
RESOLUTION = 0.08  # of a search along one logarithm


@dataclass(frozen=True, eq=False)
class LikelihoodSearch:
    """The search runs over logarithms: of the length, and of one sd relative to another.

    `base` holds whatever is not `estimated`, and `family` makes the prior from a length.
    """

    base: CurveModel
    family: Callable[[float], CurvePrior]
    estimated: tuple[str, ...]
    noise_sd: float | None
    data: Measurements

    @property
    def profiled(self) -> bool:
        """Whether a common factor on amplitude and noise is free, and has a closed form."""
        return "amplitude" in self.estimated and not self.noise_sd

    @cached_property
    def least_sd(self) -> float:
        """Below this, the curve's movement would be rounding in the values."""
        return max(8 * EPSILON * float(np.abs(self.data.values).max()), 1e-20 / limits.MAGNITUDE)

    @cached_property
    def subsample(self) -> Measurements:
        return _subsample(self.data, self.base.prior.search_nodes)

    def minimum(self, progress: Progress | None) -> tuple[Floats, float]:
        """The best logarithms, and their deviance."""

        def deviance(logs: Floats) -> float:
            return self.deviance(logs, self.subsample)[0]

        return _minimise(deviance, self.bounds(), self.base.prior.search_step, progress)

    def dof(self, data: Measurements) -> float:
        """The number of contrasts: the measurements less the trend's terms."""
        count = len(data.nodes) if self.noise_sd == 0 else float(data.counts.sum())
        return count - (
            self.base.trend_terms(data.nodes) if self.noise_sd == 0 else self.base.unknowns
        )

    def bounds(self) -> Floats:
        """The range of each logarithm, a row each."""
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
        """The model that these logarithms stand for."""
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
        misfit, log_det, dof = fit.misfit, fit.log_det, self.dof(data)
        if model.noise_sd:
            ratio = (model.noise_sd / model.amplitude) ** 2
            misfit += data.scatter / ratio
            log_det += (data.counts.sum() - len(data.nodes)) * math.log(ratio)
        amplitude = model.amplitude
        if self.profiled:
            amplitude = max(math.sqrt(misfit / dof), self.least_sd / model.typical_sd)
        # The likelihood alone often puts the smaller sd at 0, and the interval is then too narrow.
        has_ratio = len(logs) > ("length" in self.estimated)
        penalty = 2 * math.log1p(math.exp(-logs[-1])) if has_ratio else 0
        deviance = log_det + 2 * dof * math.log(amplitude) + misfit / amplitude**2
        return deviance + penalty, amplitude


def _subsample(data: Measurements, most: int) -> Measurements:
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
