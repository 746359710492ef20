"""The best runs for a study, as a run sheet in real units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...checks import pick
from ...errors import InputError
from ...results import Frame, Result, data_frame
from ...types import Floats, Ints, Progress
from .. import limits
from ..matrices import covariance_root, narrowed, squared_norms
from ..study.groups import Columns, whitened, whole_plots_of
from ..study.study import Study
from .aliasing import least_aliased
from .approximate import WORK, optimal_weights
from .criteria import DESIGN_CRITERIA, LogDeterminant, Objective, WorstVariance
from .exact import search
from .grid import GridNeighbourhood
from .grid_bounds import crude_bound, grid_bound, largest_on_grid
from .layout import (
    randomised_sheet,
    requested_runs,
    runs_by_block,
    whole_plot_sizes,
    with_replicates,
)
from .optimal import (
    OptimalDesign,
    certified,
    checked_runs,
    checked_search,
    require_size,
    rival_designs,
    solve,
)
from .problem import Problem, pose, require_enough_runs
from .progress import holding, portion
from .split_plot import split_plot_design
from .whole_plots import crossed_settings


@dataclass(frozen=True, eq=False)
class RunPlan(
    OptimalDesign, Result, shown=["criterion", "runs", "value", "efficiency_bound", "sheet"]
):
    """An optimal design for a study, in real units. `to_frame()` gives the run sheet.

    Attributes
    ----------
    counts : ndarray
        The runs at each of the `points`.
    value, bound, efficiency_bound, covariance
        As in `OptimalDesign`. With centre points, the bound is for designs that have them too.
    study : Study
        What was planned for.
    criterion : str
        A key of `DESIGN_CRITERIA`.
    runs : float
        The number of new runs.
    exact : bool
        Whether the counts are whole numbers, and not weights.
    points : ndarray
        The distinct settings, coded.
    settings : dict of lists
        The same in real units.
    sheet : dict of lists
        The runs in a random order, block by block and whole plot by whole plot. For weights it has
        each setting's share instead.
    """

    study: Study
    criterion: str
    runs: float
    exact: bool
    points: Floats
    settings: dict[str, list[Any]]
    sheet: dict[str, list[Any]]

    def to_frame(self) -> Frame:
        """The run sheet as a pandas DataFrame."""
        return data_frame(self.sheet)


def plan_runs(
    study: Study,
    criterion: str,
    runs: float,
    *,
    exact: bool = True,
    centre_points: int = 0,
    replicates: int = 0,
    seed: int = 0,
    effort: float = 1.0,
    skipped: int = 0,
    progress: Progress | None = None,
) -> RunPlan:
    """The new runs that minimise a criterion of Σ = (XᵀV⁻¹X/σ² + Σ₀⁻¹)⁻¹.

    X holds the regressors of these runs and of those already made. V is the identity, except in a
    split plot.

    Parameters
    ----------
    study : Study
        The factors, the model, the region and the prior.
    criterion : str
        "D", "A", "I", "G", "E" or "c".
    runs : float
        The number of new runs, centre points and replicates included.
    exact : bool
        Whether to give whole runs, or else the optimal weights.
    centre_points : int
        Runs at the middle of the numeric factors, which show curvature.
    replicates : int
        Runs that repeat others, which give pure error.
    seed : int
        Seeds the search and the order of the runs.
    effort : float
        Scales the length of the search.
    skipped : int
        Earlier runs that gave no response. The sheet's numbers go on from them and the runs made.
    progress : callable, optional
        Is told the fraction done.

    Returns
    -------
    RunPlan

    References
    ----------
    Goos and Jones (2011), Optimal Design of Experiments: A Case Study Approach.

    Examples
    --------
    >>> plan = plan_runs(Study("heat: 150 to 200", "quadratic"), "D", 6)
    >>> plan.settings, plan.counts.tolist()
    ({'heat': [150.0, 175.0, 200.0]}, [2, 2, 2])
    """
    runs = checked_runs(runs, exact, limits.RUNS if exact else limits.COUNTED_RUNS)
    seed, effort = checked_search(seed, effort)
    sizes = study.block_sizes(runs, exact)
    centres, repeated = requested_runs(study, sizes, exact, centre_points, replicates)
    plots = None
    if study.hard:
        if not exact:
            raise InputError("exact", "a split plot needs whole runs, not weights")
        listed, plots, bound = _split_plot(study, criterion, sizes, seed, effort, progress)
    else:
        free = np.array(sizes) - runs_by_block(study, centres)
        search = partial(_best, study, criterion, centres, seed, effort, progress)
        design, points = search(free - repeated, exact)
        if not exact:
            return _weights_plan(study, criterion, runs, design, points)
        listed = np.vstack([_each_run(design, points), centres])
        bound = design.bound
        if repeated.any():
            listed = with_replicates(study, _objective(study, criterion), listed, repeated)
            bound = search(free, False)[0].bound
    sheet = randomised_sheet(study, listed, plots, seed, skipped)
    return _whole_plan(study, criterion, listed, plots, bound, sheet)


def restore_plan(
    study: Study, criterion: str, sheet: Columns, *, bound: float | None = None
) -> RunPlan:
    """Value the runs that `plan_runs` found, without searching again.

    A seed repeats a search only on the same machine and libraries. The sheet is what lasts.

    Parameters
    ----------
    study : Study
        What it was planned for.
    criterion : str
        The criterion to value it by.
    sheet : table
        The plan's `sheet`.
    bound : float, optional
        The plan's `bound`. By default it is found from the optimal weights.

    Returns
    -------
    RunPlan
    """
    listed = study.code(sheet, "sheet")
    plots = whole_plots_of(sheet, listed[:, study.hard], "sheet")
    if study.blocked:
        blocks = study.terms.factors[-1].code(sheet.get("block", [""] * len(listed)), "sheet")
        listed = np.column_stack([listed, blocks])
    if bound is None:
        sizes = runs_by_block(study, listed).astype(float)
        bound = _best(study, criterion, listed[:0], 0, 1.0, None, sizes, False)[0].bound
    kept = {name: np.asarray(sheet[name]).tolist() for name in sheet}
    return _whole_plan(study, criterion, listed, plots, bound, kept | study.decode(listed))


def posed(study: Study, criterion: str, runs: float, exact: bool) -> tuple[Problem, Floats]:
    """The study's problem, and the coded settings of its candidates: the region once a block."""
    sizes = study.block_sizes(runs, exact)
    return _posed(study, criterion, sizes, study.region.points, study.known)


def _posed(
    study: Study, criterion: str, sizes: Sequence[float], points: Floats, known: Floats
) -> tuple[Problem, Floats]:
    objective = _objective(study, criterion)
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
        known=known,
        noise_sd=study.noise_sd,
        names=study.names,
        field="model",
        blocks=blocks,
        repeats=study.repeats,
    )
    return problem, points


def _objective(study: Study, criterion: str) -> Objective:
    return pick("criterion", criterion, DESIGN_CRITERIA).objective(study.aims)


def _best(
    study: Study,
    criterion: str,
    centres: Floats,
    seed: int,
    effort: float,
    progress: Progress | None,
    sizes: Floats,
    exact: bool,
) -> tuple[OptimalDesign, Floats]:
    """The best design with `sizes` runs in the blocks, besides the centre points."""
    known = np.vstack([study.known, study.terms.regressors(centres) / study.noise_sd])
    problem, points = _posed(study, criterion, sizes.tolist(), study.region.points, known)
    if not exact:
        if study.region.listed:
            return solve(problem, False, seed, effort, progress), points
        return _on_grid(study, criterion, problem, points, False, seed, effort, progress)
    require_enough_runs(known, sizes.sum())

    def rival(name: str, progress: Progress) -> Floats:
        return _each_run(*_best(study, name, centres, seed, effort, progress, sizes, True))

    rivals, progress = rival_designs(problem, rival, progress)
    searching = portion(progress, 0, 0.95)
    if study.region.listed:
        index = {point.tobytes(): row for row, point in enumerate(points)}
        chosen = [[index[run.tobytes()] for run in runs] for runs in rivals]
        counts = [np.bincount(rows, minlength=len(points)).astype(float) for rows in chosen]
        design, used = solve(problem, True, seed, effort, searching, counts), points
    else:
        design, used = _on_grid(
            study, criterion, problem, points, True, seed, effort, searching, rivals
        )
    runs = _each_run(design, used)
    if problem.objective.smooth:
        runs = least_aliased(study, problem, points, runs, seed, portion(progress, 0.95, 1))
    progress(1)
    used, repeats = np.unique(runs, axis=0, return_counts=True)
    found = replace(problem, rows=study.terms.regressors(used) @ problem.transform)
    return certified(found, repeats, design.bound), used


def _each_run(design: OptimalDesign, points: Floats) -> Floats:
    return np.repeat(points, design.counts.astype(int), axis=0)


def _split_plot(
    study: Study,
    criterion: str,
    sizes: Sequence[float],
    seed: int,
    effort: float,
    progress: Progress | None,
) -> tuple[Floats, Ints, float]:
    """The coded runs, the whole plot of each, and a bound."""
    region, points = study.region, study.region.points
    if not region.listed:
        points = crossed_settings(points, study.hard, len(study.names) * len(sizes))
        points = points[region.allows(points)]
    problem, points = _posed(study, criterion, sizes, points, study.known)
    require_enough_runs(study.known, sum(sizes))
    layout = points, study.hard, whole_plot_sizes(study, sizes), study.variance_ratio
    search = partial(split_plot_design, seed=seed, effort=effort)

    def rival(name: str, progress: Progress) -> Ints:
        objective = _objective(study, name).transformed(problem.transform * study.noise_sd)
        return search(replace(problem, objective=objective), *layout, progress=progress).chosen

    rivals, progress = rival_designs(problem, rival, progress)
    design = search(problem, *layout, progress=progress, rivals=rivals)
    bound = design.bound
    if not region.listed:
        # That bound covers the sample alone. No split plot beats the best fully randomised design.
        held = holding(progress, 1)
        bound = _on_grid(study, criterion, problem, points, False, seed, effort, held)[0].bound
    return points[design.chosen], design.whole_plot, bound


def _whole_plan(
    study: Study,
    criterion: str,
    listed: Floats,
    plots: Ints | None,
    bound: float,
    sheet: dict[str, list[Any]],
) -> RunPlan:
    objective = _objective(study, criterion)
    rows = whitened(study.terms.regressors(listed), plots, study.variance_ratio) / study.noise_sd
    root = covariance_root(np.vstack([study.known, rows]), study.names, "sheet")
    value = ceiling = objective.tangent(root, 1.0).value
    if criterion == "G" and not study.region.listed:
        value, ceiling = worst_variance(study, root), variance_ceiling(study, root @ root.T)
    points, counts = np.unique(listed, axis=0, return_counts=True)
    return RunPlan(
        counts=counts,
        value=value,
        bound=float(min(bound, value)),
        efficiency_bound=float(objective.efficiency(ceiling, bound)),
        covariance=root @ root.T,
        study=study,
        criterion=criterion,
        runs=len(listed),
        exact=True,
        points=points,
        settings=study.decode(points),
        sheet=sheet,
    )


def _weights_plan(
    study: Study, criterion: str, runs: float, design: OptimalDesign, points: Floats
) -> RunPlan:
    used = design.counts > 0
    settings = study.decode(points[used])
    return RunPlan(
        **vars(replace(design, counts=design.counts[used])),
        study=study,
        criterion=criterion,
        runs=runs,
        exact=False,
        points=points[used],
        settings=settings,
        sheet={"share of runs": (design.counts[used] / runs).tolist()} | settings,
    )


def worst_variance(study: Study, root: Floats) -> float:
    """The largest fᵀΣf among the candidates. On an unlisted grid, the largest a climb finds."""
    region = study.region

    def variances(points: Floats) -> Floats:
        return squared_norms(study.predictors(points) @ root)

    heights = variances(region.points)
    if region.listed:
        return float(heights.max())
    tops = region.points[np.argsort(-heights)[:60]]
    return float(variances(region.climbed(tops, lambda x: -variances(x), region.levels)).max())


def variance_ceiling(study: Study, covariance: Floats) -> float:
    """A value that fᵀΣf passes nowhere on the grid."""
    size = len(study.plain.names)
    return largest_on_grid(study.plain, study.region.levels, covariance[:size, :size])


def _on_grid(
    study: Study,
    criterion: str,
    problem: Problem,
    points: Floats,
    exact: bool,
    seed: int,
    effort: float,
    progress: Progress | None,
    rivals: Sequence[Floats] = (),
) -> tuple[OptimalDesign, Floats]:
    """The problem's candidates are a sample. Runs may leave it, and the bound covers the grid."""
    objective = problem.objective
    contrasts = None if isinstance(objective, LogDeterminant) else objective.contrasts
    levels = [
        *study.region.levels,
        *[np.arange(study.new_blocks.stop, dtype=float)] * study.blocked,
    ]
    weights = None
    # For D, A and I symmetry proves more than weights on the sample can.
    if (
        not exact
        or isinstance(objective, WorstVariance)
        or (contrasts is not None and contrasts.shape[1] < 3)
    ):
        work = WORK / 5 * min(effort, 1) if exact else WORK
        weights = optimal_weights(
            problem, work=work, tidy=not exact, progress=holding(progress, 0) if exact else progress
        )
        contrasts = None if contrasts is None else narrowed(weights.contrasts)
    bound = grid_bound(problem, study.terms, levels, contrasts)
    if weights is not None:
        bound = max(bound, crude_bound(problem, weights.certificate, contrasts))
    if criterion == "G" and not problem.base.any():
        # The prediction variances at a design's own runs average terms × σ² / runs.
        bound = max(bound, len(study.plain.names) * study.noise_sd**2 / problem.runs)
    if weights is not None and not exact:
        counts = weights.counts
    else:
        forbidden = study.made_points[: 0 if study.repeats else None, : len(study.region.levels)]
        grid = GridNeighbourhood(study.terms, study.region, points, problem.transform, forbidden)
        starts = [grid.indices(runs) for runs in rivals]
        *_, found = search(
            problem, grid, lambda _: (weights, bound), seed, effort, progress, starts
        )
        best = found.points
        if criterion == "G":
            # The search saw G on the sample alone, so the grid has the last word.
            roots = (
                replace(problem, rows=grid.rows(runs)).root(np.ones(len(runs)))
                for runs in [best, *starts]
            )
            worst = [worst_variance(study, problem.transform @ root) for root in roots]
            best = [best, *starts][int(np.argmin(worst))]
        chosen, repeats = np.unique(best, axis=0, return_counts=True)
        counts = repeats.astype(float)
        problem, points = replace(problem, rows=grid.rows(chosen)), grid.coded(chosen)
    design = certified(problem, counts, bound)
    if criterion == "G":
        efficiency = objective.efficiency(variance_ceiling(study, design.covariance), bound)
        value = worst_variance(study, problem.transform @ problem.root(counts) * study.noise_sd)
        design = replace(design, value=value, efficiency_bound=efficiency)
    return design, points
