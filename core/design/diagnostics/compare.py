"""A design against the optima of every criterion, and a criterion against the number of runs."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError
from ...types import Floats, Progress
from .. import limits
from ..matrices import rank
from ..search.plan import RunPlan, plan_runs, variance_ceiling
from .scoring import ScoredDesign, objectives, score_design


@dataclass(frozen=True, eq=False)
class Efficiencies:
    """`relative[i, j]` is a design's efficiency under `criteria[j]` against the best one found.

    Row 0 is the given design, and row i + 1 the one that is optimal for `criteria[i]`. `certified`
    bounds the given design's efficiency from below, against every design there is.
    """

    criteria: list[str]
    relative: Floats
    certified: Floats


def compare_criteria(
    design: ScoredDesign,
    criteria: list[str] | None = None,
    *,
    exact: bool = True,
    progress: Progress | None = None,
) -> Efficiencies:
    """Against designs with as many runs, under the given criteria or all that the study defines."""
    study, aims = design.study, objectives(design.study)
    names, effort = criteria or list(aims), 1 if criteria else 0.4
    plans = [
        plan_runs(
            study,
            name,
            design.runs,
            exact=exact,
            effort=effort,
            progress=_part(progress, i, len(names)),
        )
        for i, name in enumerate(names)
    ]
    scores = [design, *(score_design(study, plan) for plan in plans)]
    best = {name: min(score.values[name] for score in scores) for name in names}
    relative = [[aims[n].efficiency(score.values[n], best[n]) for n in names] for score in scores]
    certified = [
        aims[plan.criterion].efficiency(_at_most(design, plan.criterion), plan.bound)
        for plan in plans
    ]
    return Efficiencies(names, np.array(relative), np.array(certified))


@dataclass(frozen=True, eq=False)
class RunsCurve:
    """For each number of `runs`, the best `values` found and the `bounds` that none can beat."""

    criterion: str
    runs: list[int]
    values: Floats
    bounds: Floats


def criterion_by_runs(plan: RunPlan, *, progress: Progress | None = None) -> RunsCurve:
    """From the fewest runs that estimate the model to twice the plan's, in blocks of even size."""
    study = replace(plan.study, blocks=len(plan.study.new_blocks))
    least = max(len(study.names) - rank(study.known), len(study.new_blocks), 1)
    most = min(max(2 * plan.runs, least + 8), limits.RUNS)
    tries = 12 if len(study.names) <= 21 else 6
    wanted = np.unique(np.linspace(least, most, tries).round().astype(int)).tolist()
    found = {plan.runs: plan} if plan.exact else {}
    for step, runs in enumerate(wanted):
        try:
            if runs not in found:
                part = _part(progress, step, len(wanted))
                found[runs] = plan_runs(study, plan.criterion, runs, effort=0.2, progress=part)
        except InputError:
            continue  # too few runs for these blocks, or too many without repeats
    plans = [found[runs] for runs in sorted(found)]
    values, bounds = np.array([(p.value, p.bound) for p in plans]).reshape(-1, 2).T
    return RunsCurve(plan.criterion, [int(p.runs) for p in plans], values, bounds)


def _at_most(design: ScoredDesign, criterion: str) -> float:
    if criterion == "G" and not design.study.region.listed:
        return variance_ceiling(design.study, design.posterior.covariance)
    return design.values[criterion]


def _part(progress: Progress | None, step: int, steps: int) -> Progress | None:
    return None if progress is None else lambda done: progress((step + min(done, 1)) / steps)
