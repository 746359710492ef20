"""Optimal whole numbers of runs. Effort is counted in work, so a seed repeats its design."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...errors import InputError
from ...types import Floats, Ints, Progress
from ..matrices import narrowed
from .approximate import Weights, optimal_weights
from .criteria import LogDeterminant, Trace, WorstDirection, WorstVariance
from .moves import ListMoves, Moves
from .problem import Problem
from .tabu import Chains, greedy_starts

NEAR, FAR = 16, 5
CLOSE = 12, 1  # fewer options, which suit coarse grids as the others suit fine ones
EPOCH = 4  # steps for each run, before chains that copy others start afresh
GOOD_ENOUGH = 1 - 1e-6
# A unit of work is about a nanosecond on one core.
STEP_WORK = 130_000


@dataclass(frozen=True, eq=False)
class Runs:
    """The best design so far, a value that no design beats, and the share of the work done."""

    points: Ints
    value: float
    bound: float
    done: float


def optimal_counts(
    problem: Problem,
    seed: int,
    effort: float = 1.0,
    progress: Progress | None = None,
    weights: Weights | None = None,
) -> tuple[Floats, float]:
    """The runs at each candidate of a list, and a value that no design beats."""

    def relax() -> tuple[Weights, float]:
        work = 1e10 * max(effort, 0.5)
        found = weights or optimal_weights(problem, tolerance=5e-7, work=work, tidy=False)
        return found, found.bound

    bulk, rest = np.zeros(len(problem.rows)), problem
    free = max(5 * problem.terms, 40)
    if problem.repeats and problem.runs > 1.5 * free:
        # With this many runs, all but a few can follow the weights.
        weights = weights or optimal_weights(problem, tolerance=5e-7, progress=progress)
        bulk = np.floor(weights.counts * (1 - free / problem.runs))
        weights = replace(weights, counts=weights.counts - bulk)
        rest = replace(
            problem,
            base=problem.information(bulk),
            sizes=problem.sizes - np.bincount(problem.blocks, bulk),
        )
    found = best_runs(search(rest, ListMoves(rest, NEAR, FAR), relax, seed, effort), progress)
    counts = bulk + np.bincount(found.points[:, 0], minlength=len(bulk))
    root = problem.root(counts)
    own = problem.objective.tangent(root, abs(found.value) * 1e-9 + 1e-300)
    proof = root @ own.loading
    return counts, max(found.bound, problem.bound(proof, own, problem.sensitivities(proof)))


def best_runs(stages: Iterator[Runs], progress: Progress | None) -> Runs:
    for found in stages:
        if progress:
            progress(found.done)
    return found


def search(
    problem: Problem,
    moves: Moves,
    relax: Callable[[], tuple[Weights | None, float]],
    seed: int,
    effort: float = 1.0,
) -> Iterator[Runs]:
    """The best design after each stretch of the search.

    `relax` gives the optimal weights, if it has them, and a value that no design beats.
    """
    rng, objective = np.random.default_rng(seed), problem.objective
    runs, kinked = int(problem.runs), isinstance(objective, WorstVariance)
    budget = _budget(problem) * effort
    shortlist, cost = _chain_step(problem, moves.width, budget)
    count = _chain_count(problem, budget, cost)
    smooth, guide = problem, None
    if not isinstance(objective, LogDeterminant):
        root = narrowed(objective.contrasts)
        smooth, guide = replace(problem, objective=Trace(root)), _unit(root @ root.T)

    close = moves
    if isinstance(moves, ListMoves) and problem.terms > 15 and not kinked:
        close = ListMoves(problem, *CLOSE)

    # A first descent, which for E and G follows the sum of their pieces.
    starts = np.concatenate([greedy_starts(problem, moves, count, rng), moves.classics(runs)])
    starts, stretch = _estimable(problem, moves, starts), max(3, runs // 6)
    each = stretch * (STEP_WORK + count * _chain_step(smooth, moves.width, budget)[1])
    stretches, spent = min(round(budget / 4 / each), 15), 0.0
    if kinked and problem.terms > 24:
        # Here examining moves is so dear that the sum gets further in the same time.
        stretches, spent = round(0.6 * budget / each), 0.6 * budget
    best = _best(problem, moves, starts[:1])
    if stretches:
        chains = Chains(smooth, close, guide, starts, rng)
        for stage in range(stretches):
            chains.advance(stretch)
            starts = chains.leaders()
            best = _best(smooth, moves, starts[:1])
            yield replace(best, done=spent / budget * stage / stretches)
        best = _best(problem, moves, starts[:1])

    weights, bound = relax()
    best = replace(best, bound=bound)
    if weights is not None:
        for way in {moves, close}:
            if isinstance(way, ListMoves):
                way.favour(weights.counts / runs + 0.5 / len(weights.counts))
        rounded = _rounded(
            problem, moves, weights.counts, (1 if budget > 1e9 else 4) + count // 6, rng
        )
        starts = _estimable(problem, moves, np.concatenate([starts, rounded]))
        if kinked and guide is not None:
            guide = (guide + _unit(weights.guide @ weights.guide.T)) / 2
    polish = (
        isinstance(moves, ListMoves)
        and moves.width <= len(problem.rows) / len(problem.sizes)
        and runs * problem.rows.size <= np.clip(budget / 20, 1e5, 4e6)
    )
    if polish and budget < 4 * STEP_WORK:
        # So few steps would find nothing that the polish does not.
        best = _best(problem, moves, starts, replace(best, done=1.0))
        if objective.efficiency(best.value, bound) < GOOD_ENOUGH:
            best = _best(
                problem, moves, _polished(problem, guide, best.points, shortlist, rng), best
            )
        yield best
        return
    chains = Chains(problem, moves, guide, starts, rng)
    stretch = int(min(np.clip(runs, 10, 50), 1 + budget / STEP_WORK))
    # A hard problem, on which few chains agree, may take longer.
    longest = max(budget, min(20 * budget, 1.3e9 * effort)) if effort >= 1 else budget
    retired: list[float] = []
    while True:
        values = [*retired, *chains.best_values]
        agreed = sum(objective.efficiency(v, best.value) > 0.998 for v in values)
        allowed = budget if agreed >= min(4, count) else longest
        done = min((spent + sum(way.work for way in {moves, close})) / allowed, 1)
        yield (best := _best(problem, moves, chains.leaders()[:2], replace(best, done=done)))
        if objective.efficiency(best.value, bound) >= GOOD_ENOUGH:
            return
        if done == 1:
            break
        if done > 0.35 and chains.moves is not close:
            chains = Chains(problem, close, guide, chains.best_points, rng)
            cost = _chain_step(problem, close.width, budget)[1]
        if chains.time >= EPOCH * runs and len(copies := _copies(chains)) > len(starts) / 3:
            retired += chains.best_values[copies].tolist()
            starts = chains.best_points.copy()
            starts[copies] = greedy_starts(problem, moves, len(copies), rng)
            starts = _estimable(problem, moves, starts)
            chains = Chains(problem, chains.moves, guide, starts, rng)
            spent += len(copies) * runs * _building(problem) + 3 * len(starts) * cost
        chains.advance(stretch, shortlist)
        spent += stretch * (STEP_WORK * (1 + kinked) + len(starts) * cost)

    if polish:
        yield _best(problem, moves, _polished(problem, guide, best.points, shortlist, rng), best)


def _copies(chains: Chains) -> Ints:
    """The chains that have only matched another: they are caught in the same valley."""
    order = np.argsort(chains.best_values)
    values, efficiency = chains.best_values[order], chains.problem.objective.efficiency
    return order[[False, *(efficiency(b, a) > 1 - 1e-7 for a, b in pairwise(values))]]


def _polished(
    problem: Problem, guide: Floats | None, points: Ints, shortlist: int, rng: np.random.Generator
) -> Ints:
    """A few more moves, in which every run may go to any candidate."""
    chains = Chains(problem, ListMoves(problem, len(problem.rows), 0), guide, points[None], rng)
    while chains.time < min(chains.improved[0] + 2, 3 * len(points)):
        chains.advance(1, 4 * shortlist)
    return chains.best_points


def _budget(problem: Problem) -> float:
    work = np.interp(problem.terms, [6, 15, 21, 28, 36, 200], [8e6, 2e7, 4e8, 1.3e9, 1.6e9, 6e9])
    if isinstance(problem.objective, WorstVariance):
        return float(max(work, min(10 * work, 1.3e9)))
    return float(work + np.interp(problem.terms, [21, 28, 36, 60], [0, 3e8, 4e8, 0]))


def _chain_count(problem: Problem, budget: float, cost: float) -> int:
    """Large problems gain more from long chains than from many."""
    steps, most = (12, 16) if problem.terms > 24 else (3, 32)
    return int(np.clip(budget / problem.runs / max(steps * cost, 6 * _building(problem)), 1, most))


def _building(problem: Problem) -> float:
    """The work of adding one run to one start."""
    return problem.rows.size / 8 + 4 * len(problem.rows)


def _chain_step(problem: Problem, width: int, budget: float) -> tuple[int, float]:
    """How many moves E and G examine closely, and the work of one chain's step."""
    objective, terms = problem.objective, problem.terms
    cost = problem.runs * width * (6 + 0.35 * terms) + 4 * terms**2 + 1000
    if isinstance(objective, LogDeterminant):
        return 0, cost
    if not isinstance(objective, WorstVariance):
        return 0, 1.6 * cost
    pieces = objective.contrasts.shape[1]
    each, once = pieces * (2 + terms / 25) + 150, pieces * terms * (1 + terms / 12)
    if isinstance(objective, WorstDirection):
        each, once = 700 + 2 * terms**2 + terms**3 / 12, 60 * terms**2
    shortlist = int(np.clip(budget / 3000 / each, 4, min(150, problem.runs * width)))
    return shortlist, 1.6 * cost + once + 1.6 * shortlist * each


def _unit(matrix: Floats) -> Floats:
    return matrix / np.trace(matrix)


def _value(problem: Problem, moves: Moves, points: Ints) -> float:
    return replace(problem, rows=moves.rows(points)).value(np.ones(len(points)))


def _best(problem: Problem, moves: Moves, designs: Ints, held: Runs | None = None) -> Runs:
    held = held or Runs(designs[0].copy(), np.inf, -np.inf, 0.0)
    for points in designs:
        if (value := _value(problem, moves, points)) < held.value:
            held = replace(held, points=points.copy(), value=value)
    return held


def _estimable(problem: Problem, moves: Moves, designs: Ints) -> Ints:
    rows = moves.rows(designs)
    sound = np.linalg.eigvalsh(problem.base + rows.swapaxes(1, 2) @ rows)[:, 0] > 1e-13
    if not problem.repeats:
        sound &= np.diff(np.sort(moves.settings(designs)), axis=1).all(axis=1)
    if not sound.any():
        mend = "Add runs, drop terms or give a prior whose sds are within a million noise sds"
        raise InputError("runs", f"no design this small was found that estimates each term. {mend}")
    return designs[sound]


def _rounded(
    problem: Problem, moves: Moves, counts: Floats, designs: int, rng: np.random.Generator
) -> Ints:
    """Whole runs by systematic sampling, so that each count is rounded up or down."""
    support = np.flatnonzero(counts)
    chosen = []
    for _ in range(designs):
        order = rng.permutation(support)
        order = order[np.argsort(problem.blocks[order], kind="stable")]
        ticks = np.arange(problem.runs) + rng.uniform(0.01, 0.99)
        chosen.append(order[np.searchsorted(np.cumsum(counts[order]), ticks)])
    return moves.points[np.array(chosen)]
