"""A weighted mixture of Beta, Gamma or normal laws."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..types import Floats, Real
from . import tails
from .distributions import Beta, Distribution, Gamma, Normal, Pieces

_ZOOMS = 14


@dataclass(frozen=True)
class Mixture(Distribution):
    """Components of one family. The weights are scaled to sum to 1.

    >>> Mixture([3, 1], [Normal(0, 1), Normal(4, 1)]).mean
    1.0
    """

    weights: Sequence[Real]
    components: Sequence[Any]

    def __post_init__(self) -> None:
        components = tuple(self.components)
        if {type(law) for law in components} not in ({Beta}, {Gamma}, {Normal}):
            need = "all Beta, all Gamma or all Normal"
            raise InputError("components", f"must be {need}, got {components!r}")
        shares = np.atleast_1d(checks.non_negative("weights", self.weights))
        if len(shares) != len(components):
            raise InputError("weights", f"need {len(components)}, got {len(shares)}")
        total = shares.sum(axis=0)
        checks.require("weights", total, total > 0, "positive in total")
        weights = tuple(checks.finite("weights", share / total) for share in shares)
        checks.settle(self, weights=weights, components=components, support=components[0].support)
        mean = self._average(lambda law: law.mean)
        spread = self._average(lambda law: law.variance + (law.mean - mean) ** 2)
        checks.settle(self, mean=mean, sd=spread**0.5)

    @functools.cached_property
    def parts(self) -> list[tuple[Real, Any]]:
        """The (weight, component) pairs that have any weight."""
        return [(w, law) for w, law in zip(self.weights, self.components, strict=True) if np.any(w)]

    @property
    def mode(self) -> float | None:
        if len(self.parts) == 1:
            return self.parts[0][1].mode
        grid = self._grid
        level = np.concatenate([[-np.inf], self.logpdf(grid), [-np.inf]])
        if np.isposinf(level).any():
            ends = [end for end in self.support if self.logpdf(end) == np.inf]
            return ends[0] if len(ends) == 1 else None
        if np.ptp(level[1:-1]) < 1e-12:
            return None
        tops = (
            (level[1:-1] > level[:-2])
            & (level[1:-1] >= level[2:])
            & (level[1:-1] > level.max() - 1)
        )
        peaks = np.array([_peak(self.logpdf, grid, int(top)) for top in np.flatnonzero(tops)])
        heights = self.logpdf(peaks)
        highest = peaks[heights >= heights.max() - 1e-10]
        return float(highest[0]) if np.ptp(highest) <= 1e-6 * self.sd else None

    def logpdf(self, x: Real) -> Real:
        return self._log_average(lambda law: law.logpdf(x))

    def tail(self, x: Real, upper: bool) -> Real:
        return np.minimum(self._average(lambda law: law.tail(x, upper)), 1.0)

    def inverse_tail(self, q: Real, upper: bool) -> Real:
        own = np.broadcast_arrays(*(law.inverse_tail(q, upper) for _, law in self.parts))
        side = -1 if upper else 1
        low, high = np.min(own, axis=0), np.max(own, axis=0)
        if np.ndim(low) == np.ndim(self.mean) == 0 and low < high:

            def excess(x: float) -> float:
                return side * (self.tail(x, upper) - q)

            # Several times quicker than bisection, unless the scales differ vastly.
            if excess(low) < 0 < excess(high):
                root, search = scipy.optimize.brentq(
                    excess, low, high, xtol=1e-300, maxiter=40, full_output=True, disp=False
                )
                if search.converged:
                    return root
        return tails.least_float(lambda x: side * (self.tail(x, upper) - q) >= 0, low, high)

    def hdi(self, mass: float = 0.95) -> Pieces:
        """Takes cells in order of density, and splits those at the region's edges again."""
        mass = checks.fraction("mass", mass)
        if len(self.parts) == 1:
            return self.parts[0][1].hdi(mass)
        grid = self._grid
        for _ in range(_ZOOMS):
            edges, middles = grid, (grid[1:] + grid[:-1]) / 2
            order = np.lexsort((np.abs(middles - self.mean), -self.logpdf(middles)))
            held = np.cumsum(np.diff(self.cdf(edges))[order])
            inside = np.zeros(len(edges) + 1, dtype=bool)
            inside[1 + order[: np.searchsorted(held, mass) + 1]] = True
            ends = np.flatnonzero(inside[1:] != inside[:-1])
            near = edges[np.clip(ends[:16, None] + [-2, 2], 0, len(edges) - 1)]
            grid = np.union1d(edges, np.linspace(near[:, 0], near[:, 1], 30))
        return tuple((float(low), float(high)) for low, high in edges[ends].reshape(-1, 2))

    def log_mgf(self, t: float) -> Real:
        return self._log_average(lambda law: law.log_mgf(t))

    def best_window(self, epsilon: float) -> Real:
        if len(self.parts) == 1:
            return self.parts[0][1].best_window(epsilon)
        if np.ndim(self.mean):
            raise InputError("loss", "the zero-one action is found for one mixture at a time")

        def held(centre: Floats) -> Floats:
            return -(self.cdf(centre - epsilon) + self.sf(centre + epsilon))

        own = [law.best_window(epsilon) for _, law in self.parts]
        shifted = np.add.outer(self._grid, [-epsilon, 0, epsilon])
        centres = np.union1d(np.clip(shifted, *self.support), own)
        return _peak(held, centres, _highest(held(centres)))

    def mean_log(self) -> Real:
        return self._average(lambda law: law.mean_log())

    def mean_logit(self) -> Real:
        return self._average(lambda law: law.mean_logit())

    @functools.cached_property
    def _grid(self) -> Floats:
        """Points that resolve every component, with the support's finite ends."""
        levels = scipy.special.ndtr(np.linspace(-7, 7, 141))
        points = np.union1d([law.quantile(levels) for _, law in self.parts], self.support)
        return points[np.isfinite(points)]

    def _average(self, value: Callable[[Any], Real]) -> Real:
        return sum(weight * value(law) for weight, law in self.parts)

    def _log_average(self, log_value: Callable[[Any], Real]) -> Real:
        with np.errstate(divide="ignore"):
            terms = [np.log(weight) + log_value(law) for weight, law in self.parts]
        return functools.reduce(np.logaddexp, terms)


def parts_of(law: Distribution) -> list[tuple[Real, Any]]:
    """Any law as (weight, component) pairs."""
    return law.parts if isinstance(law, Mixture) else [(1.0, law)]


def _highest(values: Floats) -> int:
    ties = np.flatnonzero(values == values.max())
    return int(ties[len(ties) // 2])


def _peak(height: Callable[[Floats], Floats], grid: Floats, index: int) -> float:
    """The maximum that lies between the neighbours of grid[index]."""
    for _ in range(_ZOOMS):
        ends = grid[max(index - 1, 0)], grid[min(index + 1, len(grid) - 1)]
        grid = np.union1d(np.linspace(*ends, 16), grid[index])
        index = _highest(height(grid))
    return float(grid[index])
