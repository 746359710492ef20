"""Optimal designs for a curve on an interval, with settings anywhere in it."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ...checks import pick, vector
from ...types import Floats, Real
from .. import limits
from ..matrices import condensed, contrast, squared_norms, weighting_root
from ..search.approximate import Weights, as_worst_variance, optimal_weights
from ..search.criteria import DESIGN_CRITERIA, Aims, WorstVariance
from ..search.exact import optimal_counts
from ..search.optimal import OptimalDesign, certified, checked_runs, checked_scale
from ..search.problem import Problem, pose, require_enough_runs
from ..study.prior import prior_rows
from .models import ResponseCurve

ZOOM = 12


@dataclass(frozen=True, eq=False)
class CurveDesign(OptimalDesign):
    """`counts` runs at each of the `points`."""

    points: Floats


@dataclass(frozen=True, eq=False)
class IntervalDesigns:
    """The optimal weights, the best whole runs, and equal spacing (None if it is singular).

    The `sensitivity` at `x` is what a run there would gain, relative to the weights' own runs. They
    are optimal exactly if it nowhere passes 1.
    """

    curve: ResponseCurve
    criterion: str
    runs: int
    noise_sd: float
    prior_precision: Floats
    weights: CurveDesign
    exact: CurveDesign
    spaced: CurveDesign | None
    x: Floats
    sensitivity: Floats


def interval_designs(
    curve: ResponseCurve,
    criterion: str,
    runs: int,
    *,
    prior_sd: ArrayLike | None = None,
    prior_covariance: ArrayLike | None = None,
    noise_sd: float = 1.0,
    weighting: ArrayLike | None = None,
    c: ArrayLike | None = None,
    predict_at: float | None = None,
) -> IntervalDesigns:
    """Where to put the runs. For the c criterion, `predict_at` stands for c = f(predict_at)."""
    build = pick("criterion", criterion, DESIGN_CRITERIA).objective
    terms, runs = len(curve.names), int(checked_runs(runs, True, limits.COUNTED_RUNS))
    known = prior_rows(prior_sd, prior_covariance, terms)
    require_enough_runs(known, runs)
    if predict_at is not None:
        c = curve.regressors(vector("predict_at", predict_at))[0]
    fine = _arcsine(2000)
    regressors = curve.regressors(curve.place(fine))
    average = _average_root(curve) if criterion == "I" else None
    aims = Aims(
        np.eye(terms), regressors.T, average, weighting_root(weighting, terms), contrast(c, terms)
    )
    noise_sd = checked_scale("noise_sd", noise_sd)
    whole = pose(
        regressors,
        build(aims),
        [runs],
        known=known,
        noise_sd=noise_sd,
        names=curve.names,
        field="curve",
    )
    anchors = _arcsine(2 * ((terms + 1) // 2))
    if predict_at is not None and curve.low < predict_at < curve.high:
        anchors = np.append(anchors, _position(curve, predict_at))
    support, found = _weights(curve, whole, fine, anchors)

    # The whole runs choose among a grid and the weights' own points.
    grid = np.linspace(0, 1, 101)
    grid = np.union1d(grid[np.abs(grid[:, None] - support).min(axis=1) > 0.004], support)
    shares = np.zeros(len(grid))
    shares[np.searchsorted(grid, support)] = found.counts
    listed = _at(whole, curve, curve.place(grid))
    if criterion == "G":
        listed = replace(listed, objective=WorstVariance(listed.rows.T * noise_sd))
    effort = 0.5 if criterion in "EG" else 0.05 if runs > 2 * terms else 0.2
    counts, _ = optimal_counts(listed, 0, effort, weights=replace(found, counts=shares))

    def design(points: Floats, counts: Real) -> CurveDesign:
        scored = certified(_at(whole, curve, points), counts, found.bound)
        return CurveDesign(**vars(scored), points=points)

    even = np.linspace(curve.low, curve.high, min(runs, 10_000))
    even = even if runs > 1 else np.array([(curve.low + curve.high) / 2])
    repeats = np.full(len(even), runs / len(even))
    sound = np.isfinite(_at(whole, curve, even).value(repeats))
    x = np.unique(
        np.append(curve.place(np.union1d(_arcsine(160), support)), [curve.low, curve.high])
    )
    weights = design(curve.place(support), found.counts)
    own, along = (
        squared_norms(_at(whole, curve, at).rows @ found.certificate) for at in (weights.points, x)
    )
    return IntervalDesigns(
        curve,
        criterion,
        runs,
        noise_sd,
        known.T @ known,
        weights,
        design(curve.place(grid[counts > 0]), counts[counts > 0].astype(np.int64)),
        design(even, repeats) if sound else None,
        x,
        along / max(float(own @ found.counts) / runs, 1e-300),
    )


def _arcsine(panels: int) -> Floats:
    """Points of [0, 1] that crowd towards the ends, as the optimal points of polynomials do."""
    return (1 + np.sin(np.linspace(-np.pi / 2, np.pi / 2, panels + 1))) / 2


def _position(curve: ResponseCurve, x: float) -> float:
    """The t that the curve places at x."""
    t = np.linspace(0, 1, 2001)
    near = np.interp(x, curve.place(t), t) + np.linspace(-5e-4, 5e-4, 2001)
    return float(np.interp(x, curve.place(np.clip(near, 0, 1)), near))


def _at(problem: Problem, curve: ResponseCurve, x: Floats) -> Problem:
    rows = curve.regressors(x) @ problem.transform
    return replace(problem, rows=rows, blocks=np.zeros(len(x), dtype=np.int64))


def _weights(
    curve: ResponseCurve, whole: Problem, fine: Floats, anchors: Floats
) -> tuple[Floats, Weights]:
    """Solve on a grid, then on finer ones around the support, until the whole interval agrees."""
    if whole.is_kiefer_wolfowitz():
        support, found = _weights(curve, whole.as_determinant(), fine, anchors)
        return support, as_worst_variance(whole, found)
    objective, bound = whole.objective, -np.inf
    wanted = 1 - (5e-6 if isinstance(objective, WorstVariance) else 2e-7)
    grid = np.union1d(_arcsine(2 * max(20, 4 * whole.terms)), anchors)
    step = float(np.diff(grid).max())
    for _ in range(6):
        listed = _at(whole, curve, curve.place(grid))
        found = optimal_weights(listed, tolerance=5e-8, tidy=False)
        support, counts = _merged(grid, found.counts, max(1.01 * step, 0.012))
        # The sensitivity peaks beside the support, too narrowly for the fine grid.
        beside = np.clip(support[:, None] + np.linspace(-1.5e-3, 1.5e-3, 101), 0, 1)
        places = np.concatenate([fine, grid, beside.ravel()])
        everywhere = _at(whole, curve, curve.place(places))
        sensitivities = everywhere.sensitivities(found.certificate)
        bound = max(bound, everywhere.bound(found.certificate, found.at, sensitivities))
        few = _at(whole, curve, curve.place(support))
        proved = objective.efficiency(listed.value(found.counts), bound) > wanted
        if np.isfinite(few.value(counts)):
            if proved:
                counts *= whole.runs / counts.sum()
                if not np.isclose(support[:, None], grid, 0, 1e-7).any(axis=1).all():
                    counts = optimal_weights(few, tidy=False).counts
                if objective.efficiency(few.value(counts), bound) > wanted:
                    return support, replace(found, counts=counts, bound=bound)
        elif proved:
            break  # the optimum is singular, and its points cannot be merged
        around = support[:, None] + np.linspace(-0.75, 0.75, ZOOM + 1) * step
        finer = [around.ravel(), anchors, places[[sensitivities.argmax()]]]
        coarser, grid = grid, np.unique(np.clip(np.concatenate(finer), 0, 1))
        step *= 1.5 / ZOOM
    else:
        grid = coarser
    counts = optimal_weights(listed).counts
    return grid[counts > 0], replace(found, counts=counts[counts > 0], bound=bound)


def _merged(grid: Floats, counts: Floats, reach: float) -> tuple[Floats, Floats]:
    """Neighbours that share a weight become one point, at their mean, and crumbs of weight go."""
    kept = np.flatnonzero(counts > 1e-4 * counts.max())
    cluster = np.cumsum(np.diff(grid[kept], prepend=-1) > reach) - 1
    totals = np.bincount(cluster, counts[kept])
    centres = np.bincount(cluster, (counts * grid)[kept]) / totals
    halves = (2 * centres).round() / 2
    return np.where(np.abs(centres - halves) < 1e-7, halves, centres), totals.astype(float)


def _average_root(curve: ResponseCurve) -> Floats:
    """A root of the mean of ffᵀ over the interval, by Gauss-Legendre panels."""
    ends = curve.place(np.linspace(0, 1, 25))
    shrinking = curve.low + (curve.high - curve.low) * 0.5 ** np.arange(50)
    ends = np.unique(np.concatenate([ends, shrinking, [curve.low]]))
    nodes, weights = _legendre()
    widths = np.diff(ends)[:, None]
    rows = curve.regressors((ends[:-1, None] + widths * (nodes + 1) / 2).ravel())
    shares = (widths * weights / 2 / (curve.high - curve.low)).reshape(-1, 1)
    return condensed(rows * np.sqrt(shares)).T


@cache
def _legendre() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(limits.DEGREE + 1)


def credible_ellipse(covariance: Floats, first: int, second: int, mass: float = 0.95) -> Floats:
    """Rows x and y of the contour that holds `mass` for two coefficients, about their mean."""
    values, vectors = np.linalg.eigh(covariance[np.ix_([first, second], [first, second])])
    angles = np.linspace(0, 2 * np.pi, 121)
    radii = np.sqrt(-2 * np.log1p(-mass) * np.maximum(values, 0))
    return (vectors * radii) @ np.array([np.cos(angles), np.sin(angles)])
