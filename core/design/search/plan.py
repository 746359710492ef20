"""The best runs for a study, as a run sheet in real units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...checks import pick
from ...errors import InputError
from ...types import Floats, Progress, Real
from .. import limits
from ..matrices import narrowed, squared_norms
from ..study.study import Study
from .approximate import WORK, optimal_weights
from .criteria import DESIGN_CRITERIA, LogDeterminant, WorstVariance
from .exact import search
from .grid import GridNeighbourhood, crude_bound, grid_bound, largest_possible
from .optimal import OptimalDesign, certified, checked_runs, checked_search, require_size, solve
from .problem import Problem, pose, require_enough_runs
from .progress import holding


@dataclass(frozen=True, eq=False)
class RunPlan(OptimalDesign):
    """`counts` runs at each of the coded `points`, which `settings` gives in real units.

    `sheet` lists whole runs in a random order, block by block. For weights it has each setting's
    share instead.
    """

    study: Study
    criterion: str
    runs: float
    exact: bool
    points: Floats
    settings: dict[str, list[Any]]
    sheet: dict[str, list[Any]]


def plan_runs(
    study: Study,
    criterion: str,
    runs: float,
    *,
    exact: bool = True,
    seed: int = 0,
    effort: float = 1.0,
    skipped: int = 0,
    progress: Progress | None = None,
) -> RunPlan:
    """The optimal new runs, given the prior and the runs already made.

    The sheet's numbers go on from those runs, and from `skipped` others that gave no response.

    >>> plan = plan_runs(Study("heat: 150 to 200", "quadratic"), "D", 6)
    >>> plan.settings, plan.counts.tolist()
    ({'heat': [150.0, 175.0, 200.0]}, [2, 2, 2])
    """
    runs = checked_runs(runs, exact, limits.RUNS if exact else limits.COUNTED_RUNS)
    seed, effort = checked_search(seed, effort)
    problem, points = posed(study, criterion, runs, exact)
    if exact:
        require_enough_runs(study.known, runs)
    if study.region.listed:
        design = solve(problem, exact, seed, effort, progress)
    else:
        design, points = _on_grid(study, problem, points, exact, seed, effort, progress)
    used = design.counts > 0
    points, counts = points[used], design.counts[used]
    settings = study.decode(points)
    sheet = {"share of runs": (counts / runs).tolist()} | settings
    if exact:
        listed = np.random.default_rng(seed).permutation(np.repeat(points, counts, axis=0))
        if study.blocked:
            listed = listed[np.argsort(listed[:, -1], kind="stable")]
        first = len(study.made_points) + skipped + 1
        sheet = {"run": list(range(first, first + len(listed)))} | study.decode(listed)
    found = vars(replace(design, counts=counts))
    return RunPlan(
        **found,
        study=study,
        criterion=criterion,
        runs=runs,
        exact=exact,
        points=points,
        settings=settings,
        sheet=sheet,
    )


def posed(study: Study, criterion: str, runs: float, exact: bool) -> tuple[Problem, Floats]:
    """The study's problem, and the coded settings of its candidates: the region once a block."""
    objective = pick("criterion", criterion, DESIGN_CRITERIA).objective(study.aims)
    sizes, points = study.block_sizes(runs, exact), study.region.points
    if not study.repeats:
        taken = {row.tobytes() for row in study.made_points[:, : points.shape[1]]}
        points = points[[row.tobytes() not in taken for row in points]]
    if not len(points):
        raise InputError("runs", "without repeats no setting is left")
    require_size("candidates", len(points) * len(sizes), len(study.names))
    blocks = np.repeat(np.arange(len(sizes)), len(points))
    if study.blocked:
        points = np.column_stack([np.tile(points, (len(sizes), 1)), blocks + study.new_blocks[0]])
    problem = pose(
        study.terms.regressors(points),
        objective,
        sizes,
        known=study.known,
        noise_sd=study.noise_sd,
        names=study.names,
        field="model",
        blocks=blocks,
        repeats=study.repeats,
    )
    return problem, points


def worst_variance(study: Study, root: Floats) -> float:
    """The largest fᵀΣf among the candidates. On an unlisted grid, the largest a climb finds."""
    region = study.region

    def variances(points: Floats) -> Floats:
        return squared_norms(study.predictors(points) @ root)

    heights = variances(region.points)
    if region.listed:
        return float(heights.max())
    tops = np.argsort(-heights)[:60]
    points, heights = region.points[tops], heights[tops]
    for _ in range(6):
        before = heights
        for axis, levels in enumerate(region.levels):
            tried = np.repeat(points[:, None], len(levels), axis=1)
            tried[..., axis] = levels
            found = variances(tried.reshape(-1, points.shape[1])).reshape(tried.shape[:2])
            found[~region.allows(tried)] = -np.inf
            points[:, axis], heights = levels[found.argmax(axis=1)], found.max(axis=1)
        if np.allclose(before, heights, atol=0):
            break
    return float(heights.max())


def variance_ceiling(study: Study, covariance: Floats) -> float:
    """A value that fᵀΣf passes nowhere on the grid."""
    size = len(study.plain.names)
    return largest_possible(covariance[:size, :size])


def _on_grid(
    study: Study,
    problem: Problem,
    points: Floats,
    exact: bool,
    seed: int,
    effort: float,
    progress: Progress | None,
) -> tuple[OptimalDesign, Floats]:
    """The problem's candidates are a sample. Runs may leave it, and the bound covers the grid."""
    objective = problem.objective
    guide = None if isinstance(objective, LogDeterminant) else objective.contrasts
    levels = [
        *study.region.levels,
        *[np.arange(study.new_blocks.stop, dtype=float)] * study.blocked,
    ]
    weights = None
    # For D, A and I symmetry proves more than weights on the sample can.
    if (
        not exact
        or isinstance(objective, WorstVariance)
        or (guide is not None and guide.shape[1] < 3)
    ):
        work = WORK / 5 * min(effort, 1) if exact else WORK
        weights = optimal_weights(
            problem, work=work, tidy=not exact, progress=holding(progress, 0) if exact else progress
        )
        guide = None if guide is None else narrowed(weights.contrasts)
    bound = grid_bound(problem, study.terms, levels, guide)
    if weights is not None:
        bound = max(bound, crude_bound(problem, weights.certificate, guide))
    if weights is not None and not exact:
        counts: Real = weights.counts
    else:
        barred = study.made_points[: 0 if study.repeats else None, : len(study.region.levels)]
        moves = GridNeighbourhood(study.terms, study.region, points, problem.transform, barred)
        *_, found = search(problem, moves, lambda _: (weights, bound), seed, effort, progress)
        chosen, counts = np.unique(found.points, axis=0, return_counts=True)
        problem, points = replace(problem, rows=moves.rows(chosen)), moves.coded(chosen)
    design = certified(problem, counts, bound)
    if type(objective) is WorstVariance:
        efficiency = objective.efficiency(variance_ceiling(study, design.covariance), bound)
        value = worst_variance(study, problem.transform @ problem.root(counts) * study.noise_sd)
        design = replace(design, value=value, efficiency_bound=efficiency)
    return design, points
