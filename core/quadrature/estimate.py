"""Bayesian quadrature: the posterior of an integral, given values of the curve."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..checks import fraction
from ..errors import InputError
from ..probability.gaussian import EPSILON
from ..types import Floats, Ints
from .model import CurveModel, bounded, check_size
from .priors import CurvePrior
from .rules import classical_weights
from .system import Fit, System

SMALLEST_VARIANCE = float(np.finfo(float).tiny)


@dataclass(frozen=True, eq=False)
class Measurements:
    """Sorted, distinct nodes with the mean and the number of the values at each.

    `index` is each given measurement's node, and `scatter` their sum of squares about the means.
    """

    nodes: Floats
    values: Floats
    counts: Floats
    index: Ints
    scatter: float

    def fit(self, model: CurveModel, system: System) -> Fit:
        """An unknown level comes out first, so that not even rounding depends on it."""
        level = float(self.values[0]) if model.terms(self.nodes) else 0.0
        fit = system.fit(self.values - level)
        return replace(
            fit, integral=fit.integral + level * model.width, at_points=fit.at_points + level
        )


def measurements(
    nodes: ArrayLike, values: ArrayLike, prior: CurvePrior, exact: bool
) -> Measurements:
    """Sort the pairs and merge repeats, which must agree if the values are `exact`."""
    times, heights = bounded("nodes", nodes), bounded("values", values)
    if len(times) != len(heights):
        raise InputError("values", f"must be one a node, got {len(heights)} for {len(times)} nodes")
    check_size(prior, len(times))
    order = np.argsort(times) if (times[1:] < times[:-1]).any() else np.arange(len(times))
    times, heights = times[order], heights[order]
    gaps = np.diff(times)
    agree = np.abs(np.diff(heights)) <= 1e-12 * np.abs(heights).max()
    if exact and (clash := (gaps == 0) & ~agree).any():
        at = int(clash.argmax())
        found = f"the node {times[at]:.15g} has the values {heights[at]:.15g} and "
        raise InputError("noise_sd", f"{found}{heights[at + 1]:.15g}, so give a noise level")
    # 0.1 + 0.2 and 0.3 are one node: the slope between them is all rounding.
    new = np.append(True, (gaps > 0) & ~(agree & (gaps <= 1e-14 * (times[-1] - times[0]))))
    index = np.empty(len(times), dtype=np.int64)
    index[order] = group = np.cumsum(new) - 1
    if new.all():
        return Measurements(times, heights, np.ones(len(times)), index, 0.0)
    counts = np.bincount(group).astype(float)
    means = np.bincount(group, heights) / counts
    scatter = 0.0 if exact else float(np.sum((heights - means[group]) ** 2))
    return Measurements(times[new], means, counts, index, scatter)


def complete_pairs(nodes: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Two columns of a table, without the rows in which either is missing."""
    present = ~(np.isnan(nodes) | np.isnan(values))
    if not present.any():
        raise InputError("values", "no row holds both a node and a value")
    return nodes[present], values[present]


@dataclass(frozen=True)
class Smoothness:
    """Twice the log likelihood ratio of a smooth prior to a rough one, and what it must exceed."""

    evidence: float
    needed: float

    @property
    def shown(self) -> bool:
        return self.evidence > self.needed


@dataclass(frozen=True, eq=False)
class Quadrature:
    """The integral's posterior. `weights` are in the order given: `weights @ values` is `mean`.

    Unless `resolved`, the variance is below what floating point resolves, and `variance` is an
    upper bound. If the amplitude was estimated, the posterior is Student's t with `dof` degrees of
    freedom and scale `sd`. `rounding` is how far rounding in the values can move the mean.
    `smoothness` is there if the data chose the prior.
    """

    mean: float
    variance: float
    weights: Floats
    resolved: bool
    rounding: float
    model: CurveModel
    data: Measurements
    dof: float = math.inf
    estimated: tuple[str, ...] = ()
    smoothness: Smoothness | None = None

    @property
    def sd(self) -> float:
        return math.sqrt(self.variance)

    @property
    def node_weights(self) -> Floats:
        """The weights on `data.values`, at the sorted and distinct nodes."""
        return np.bincount(self.data.index, self.weights).astype(float)

    @cached_property
    def _classical(self) -> Floats:
        return np.array(classical_weights(self.model, self.data.nodes)) @ self.data.values

    @property
    def left_endpoint(self) -> float:
        return float(self._classical[0])

    @property
    def trapezoid(self) -> float:
        return float(self._classical[1])

    def multiplier(self, mass: float = 0.95) -> float:
        """How many `sd` either side of the mean hold `mass`."""
        return -float(scipy.special.stdtrit(self.dof, (1 - fraction("mass", mass)) / 2))

    def margin(self, mass: float = 0.95) -> float:
        return max(self.multiplier(mass) * self.sd, self.rounding)

    def interval(self, mass: float = 0.95) -> tuple[float, float]:
        return self.mean - self.margin(mass), self.mean + self.margin(mass)

    def relative_density(self, offsets: Floats) -> Floats:
        """The posterior density this far from the mean, as a share of its peak."""
        z, dof = offsets * self.multiplier() / self.margin(), min(self.dof, 1e15)
        return np.exp(-(dof + 1) / 2 * np.log1p(z**2 / dof))


def bayesian_quadrature(
    nodes: ArrayLike,
    values: ArrayLike,
    prior: CurvePrior,
    interval: tuple[float, float] = (0, 1),
    *,
    amplitude: float = 1.0,
    noise_sd: float = 0.0,
    unknown_level: bool = False,
) -> Quadrature:
    """The posterior of the integral over `interval`, under the prior as it is given.

    >>> from .priors import Wiener
    >>> area = bayesian_quadrature([0.5, 1], [2, 1], Wiener())
    >>> round(area.mean, 12), round(48 * area.variance, 12)
    (1.25, 1.0)
    """
    model = CurveModel(prior, interval, amplitude, noise_sd, unknown_level)
    return integrate(model, measurements(nodes, values, prior, exact=not model.noise_sd))


def integrate(model: CurveModel, data: Measurements) -> Quadrature:
    posterior = model.given(data.nodes, data.counts)
    integral = posterior.integral()
    sizes = float(np.abs(integral.weights) @ np.abs(data.values))
    mean = float(integral.weights @ data.values)
    if np.abs(integral.weights).sum() > 10 * model.width:
        # Large weights of either sign cancel, and the integral of the fitted curve does not.
        mean = data.fit(model, posterior).integral
    variance = float(integral.variance * model.amplitude**2)
    if not math.isfinite(mean + variance):
        raise InputError("nodes", "they and the values span too many orders of magnitude")
    return Quadrature(
        mean=mean,
        variance=max(variance, SMALLEST_VARIANCE),
        weights=(integral.weights / data.counts)[data.index],
        resolved=bool(integral.resolved) and variance >= SMALLEST_VARIANCE,
        rounding=4 * EPSILON * sizes,
        model=model,
        data=data,
    )
