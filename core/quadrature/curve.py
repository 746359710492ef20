"""The posterior of the curve itself, and where one more measurement would help most."""

from dataclasses import dataclass

import numpy as np

from ..types import Floats, Progress
from .estimate import Measurements, Quadrature
from .model import CurveModel
from .priors import SquaredExponential

GRID = 125  # at most: from 128, factoring starts BLAS threads, which slows a drag
DRAWN_NODES = 40  # up to this many, the grid holds every node and the middle of every gap
NEIGHBOURS = 4
CLEARANCE = 0.05  # of its gap, between the next node and any other


@dataclass(frozen=True, eq=False)
class CurvePosterior:
    """The curve at `times`, with sample `paths` a row each.

    `remaining` is the integral's sd after one more measurement at each time, and NaN where none
    is proposed. `next_node` makes it least. It is None if the variance is below resolution.
    """

    times: Floats
    mean: Floats
    sd: Floats
    paths: Floats
    remaining: Floats
    next_node: float | None
    next_sd: float | None


def curve_posterior(
    result: Quadrature, paths: int = 3, seed: int = 0, progress: Progress | None = None
) -> CurvePosterior:
    """The curve behind a quadrature, and the best next node for the integral."""
    model, data = result.model, result.data
    times = _grid(model, data.nodes)
    system = model.given(data.nodes, data.counts, times)
    mean = data.fit(model, system).at_points
    if progress:
        progress(0.5)
    nodes, counts = _thinned(model, data, times)
    covariance = (system if nodes is data.nodes else model.given(nodes, counts, times)).covariance()
    variances = np.maximum(np.diag(covariance), 0)
    rng = np.random.default_rng(seed)
    wander = _root(covariance, variances) @ rng.standard_normal((len(times), paths))
    if result.dof < np.inf:
        wander /= np.sqrt(rng.chisquare(result.dof, paths) / result.dof)

    shares = np.full(len(times), np.nan)
    best = None
    if result.resolved:
        integral = system.integral()
        shares = _shares(result, times, integral.covariances / integral.variance**0.5, variances)
    if not np.isnan(shares).all():
        best = _best(result, times, shares)
    return CurvePosterior(
        times=times,
        mean=mean,
        sd=np.sqrt(variances) * model.amplitude,
        paths=mean + wander.T * model.amplitude,
        remaining=result.sd * np.sqrt(1 - shares),
        next_node=best and best[0],
        next_sd=best and result.sd * (1 - best[1]) ** 0.5,
    )


def _grid(model: CurveModel, nodes: Floats) -> Floats:
    low, high = model.interval
    ends = np.concatenate([[low], nodes[(nodes > low) & (nodes < high)], [high]])
    gaps = np.diff(ends)
    few = len(nodes) <= DRAWN_NODES
    widest = slice(None) if few else np.argsort(-gaps, kind="stable")[: DRAWN_NODES // 2]
    middles = ends[:-1][widest] + gaps[widest] / 2
    special = np.unique(np.concatenate([[low, high], middles, nodes if few else []]))
    even = np.linspace(min(low, nodes[0]), max(high, nodes[-1]), GRID - len(special))
    crowded = np.abs(even[:, None] - special).min(axis=1) < (even[1] - even[0]) / 4
    return np.union1d(special, even[~crowded])


def _thinned(model: CurveModel, data: Measurements, times: Floats) -> tuple[Floats, Floats]:
    """Nodes and counts that give nearly the same variances at `times`, at a bounded cost.

    Each time keeps its neighbours. These screen off exact nodes further away, which are dropped;
    noisy ones are pooled.
    """
    count = len(data.nodes)
    if count <= 2 * NEIGHBOURS * len(times) or isinstance(model.prior, SquaredExponential):
        return data.nodes, data.counts
    near = np.searchsorted(data.nodes, times)[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS)
    kept = np.unique(np.clip(near, 0, count - 1))
    if not model.noise_sd:
        return data.nodes[kept], data.counts[kept]
    doublings = 2 ** np.arange(int(np.log2(count / len(times))))
    further = near[:, -1:] + doublings, near[:, :1] - doublings
    starts = np.unique(np.clip(np.hstack([near, *further]), 0, count - 1))
    counts = np.add.reduceat(data.counts, starts)
    offsets = np.add.reduceat((data.nodes - data.nodes[0]) * data.counts, starts) / counts
    nodes, group = np.unique(data.nodes[0] + offsets, return_inverse=True)
    return nodes, np.bincount(group, counts).astype(float)


def _root(covariance: Floats, variances: Floats) -> Floats:
    """For drawing only. Without pivoting, paths move smoothly as a slider does."""
    sd = np.sqrt(variances)
    divisor = np.where(sd > 1e-7 * sd.max(), sd, np.inf)
    correlations = np.clip(covariance / divisor / divisor[:, None], -1, 1)
    for jitter in (1e-8, 1e-5, 1e-2):
        np.fill_diagonal(correlations, 1 + jitter)
        try:
            return sd[:, None] * np.linalg.cholesky(correlations)
        except np.linalg.LinAlgError:
            continue
    return np.diag(sd)


def _shares(result: Quadrature, times: Floats, covariances: Floats, variances: Floats) -> Floats:
    """The squared correlation of the integral with a new measurement at each time."""
    model, nodes = result.model, result.data.nodes
    low, high = model.interval
    measured = variances + (model.noise_sd / model.amplitude) ** 2
    allowed = (times >= low) & (times <= high) & (measured > 0)
    if not model.noise_sd:
        after = np.searchsorted(nodes, times)
        left = np.where(after > 0, nodes[after - 1], -np.inf)
        right = np.where(after < len(nodes), nodes[after % len(nodes)], np.inf)
        gap = np.minimum(right, high) - np.maximum(left, low)
        allowed &= np.minimum(times - left, right - times) > CLEARANCE * gap
    shares = np.divide(covariances**2, measured, out=np.full(len(times), np.nan), where=allowed)
    return np.minimum(shares, 1 - 1e-12)


def _best(result: Quadrature, times: Floats, shares: Floats) -> tuple[float, float]:
    """The first of the best times on the grid, improved on a finer one around it."""
    at = _first_best(shares)
    if len(result.data.nodes) > 30 * DRAWN_NODES:
        return float(times[at]), float(shares[at])
    before, after = times[max(at - 1, 0)], times[min(at + 1, len(times) - 1)]
    fine = np.union1d(np.linspace(before, times[at], 13), np.linspace(times[at], after, 13))
    system = result.model.given(result.data.nodes, result.data.counts, fine)
    integral = system.integral()
    covariances = integral.covariances / integral.variance**0.5
    shares = np.fmax(_shares(result, fine, covariances, np.diag(system.covariance())), 0)
    at = int(shares.argmax())
    return float(fine[at]), float(shares[at])


def _first_best(shares: Floats) -> int:
    """Symmetric nodes tie, and rounding should not pick the side."""
    return int(np.argmax(shares >= np.nanmax(shares) * (1 - 1e-7)))
