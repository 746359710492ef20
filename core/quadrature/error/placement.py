"""The nodes that leave the least variance in the integral."""

import math
from dataclasses import dataclass, replace

import numpy as np
import scipy

from ...checks import count
from ...errors import InputError
from ...results import Result
from ...types import Floats, Progress
from .. import limits
from ..area.posterior import Quadrature
from ..process.model import CurveModel
from ..process.priors import CurvePrior

MOST_STEPS = 150


@dataclass(frozen=True, eq=False)
class OptimalNodes(Result):
    """The nodes that leave the least variance in the area.

    Attributes
    ----------
    nodes : array
        In order.
    variance : float
        The area's posterior variance with them.
    resolved : bool
        False if that is only an upper bound, so that other nodes may do as well.
    closed_form : bool
        Whether the optimum is known to be global. If not, it is the one nearest even spacing.
    """

    nodes: Floats
    variance: float
    resolved: bool
    closed_form: bool

    @property
    def sd(self) -> float:
        return math.sqrt(self.variance)


def optimal_nodes(
    n: int,
    prior: CurvePrior | CurveModel,
    interval: tuple[float, float] = (0, 1),
    *,
    fix_last: bool = False,
    progress: Progress | None = None,
) -> OptimalNodes:
    """The nodes that leave the least posterior variance in the area.

    Under the Wiener prior on [0, 1] they are 2i/(2n + 1), or i/n with the last one fixed. For other
    priors a quasi-Newton search starts from those.

    Parameters
    ----------
    n : int
        How many, besides a known start.
    prior : CurvePrior or CurveModel
        A model, such as a result's `.model`, brings its own interval, amplitude and noise.
    interval : (float, float)
        The ends of the integral.
    fix_last : bool
        Whether the last node stays at the interval's end.
    progress : callable, optional
        Called with the fraction done.

    Returns
    -------
    OptimalNodes

    References
    ----------
    Sacks and Ylvisaker (1966), Designs for regression problems with correlated errors, Annals of
    Mathematical Statistics 37.

    Examples
    --------
    >>> from riskscope.core import Wiener
    >>> best = optimal_nodes(2, Wiener())
    >>> best.nodes.tolist(), round(1 / best.variance, 9)
    ([0.4, 0.8], 75.0)
    """
    model = prior if isinstance(prior, CurveModel) else CurveModel(prior, interval)
    pinned, closed_form = model.start == model.interval[0], _has_closed_form(model)
    n = count("n", n, 1, model.prior.most_nodes)
    if n > limits.OPTIMISED_NODES and not closed_form:
        cause = f"the search for the best nodes takes up to {limits.OPTIMISED_NODES}, got {n:,}"
        raise InputError("n", cause)
    # The Wiener optimum: equal gaps, with half of one wherever an end is not held.
    gaps = np.ones(n + (not fix_last))
    gaps[0] = 1 if pinned else 0.5
    if not fix_last:
        gaps[-1] = 0.5
    if not closed_form and len(gaps) > 1:
        gaps = _improved(model, gaps, n, progress)
    nodes = _nodes(model, gaps, n)
    distinct, counts = np.unique(nodes, return_counts=True)
    integral = model.given(distinct, counts).integral()
    variance = integral.variance * model.amplitude**2
    return OptimalNodes(nodes, variance, integral.resolved, closed_form)


def optimal_nodes_for(
    result: Quadrature, *, fix_last: bool = False, progress: Progress | None = None
) -> OptimalNodes | None:
    """The best places for as many measurements as a quadrature used, under its model.

    Parameters
    ----------
    result : Quadrature
        A fitted area.
    fix_last, progress
        As for `optimal_nodes`.

    Returns
    -------
    OptimalNodes or None
        None if they are too many to search for.
    """
    model, data = result.model, result.data
    used = data.counts.sum() if model.noise_sd else (data.nodes != model.start).sum()
    if used > limits.OPTIMISED_NODES and not _has_closed_form(model):
        return None
    return optimal_nodes(max(int(used), 1), model, fix_last=fix_last, progress=progress)


def _has_closed_form(model: CurveModel) -> bool:
    known_ends = model.start == model.interval[0] or model.unknown_level
    return model.prior.integrations == 1 and not model.noise_sd and known_ends


def _nodes(model: CurveModel, gaps: Floats, n: int) -> Floats:
    sums = np.cumsum(gaps)
    share = sums[:n] / sums[-1]
    low, high = model.interval
    return np.where(share < 1, low + model.width * share, high)


def _improved(model: CurveModel, gaps: Floats, n: int, progress: Progress | None) -> Floats:
    """Quasi-Newton steps on the gaps, which keeps the nodes in order."""
    if model.start is None:
        model = replace(model, interval=(0, model.width))  # far from 0, nodes have fewer digits
    if not model.given(_nodes(model, gaps, n)).integral().resolved:
        return gaps
    calls = 0

    def log_variance(gaps: Floats) -> tuple[float, Floats]:
        nonlocal calls
        calls += 1
        if progress:
            progress(calls / MOST_STEPS)
        nodes = _nodes(model, gaps, n)
        steps = 1e-3 * model.width / gaps.sum() * np.minimum(gaps, np.append(gaps[1:], 1))[:n]
        integral = model.given(nodes, 1, np.append(nodes - steps, nodes + steps)).integral()
        # With the weights optimal, moving a node changes the variance by −2w times the slope of
        # the error's covariance with the curve.
        below, above = integral.covariances.reshape(2, n)
        by_node = -integral.weights * (above - below) / steps / integral.variance
        by_share = np.append(by_node * model.width, np.zeros(len(gaps) - n))
        shares = np.cumsum(gaps) / gaps.sum()
        by_gap = (np.cumsum(by_share[::-1])[::-1] - by_share @ shares) / gaps.sum()
        return n * math.log(integral.variance), n * by_gap

    found = scipy.optimize.minimize(
        log_variance,
        gaps,
        jac=True,
        method="L-BFGS-B",
        bounds=[(1e-3, 1e2)] * len(gaps),
        options={"maxfun": MOST_STEPS, "ftol": 1e-12, "gtol": 1e-6},
    )
    return found.x
