"""Optimal weights: Newton steps on a small working set, which the worst violators then join."""

from dataclasses import dataclass, replace

import numpy as np

from ...types import Floats, Ints, Progress
from ..matrices import inverse_root, spanning_rows, squared_norms
from .criteria import LogDeterminant, Tangent, WorstVariance
from .problem import Problem
from .thinning import thin

TOLERANCE = 2e-8
KINKED_TOLERANCE = 4e-7  # for E and G, whose derivatives lose digits at the optimum
WORK = 1.5e11  # floating-point operations
LARGEST_SET = 1500


@dataclass(frozen=True, eq=False)
class Weights:
    """Fractional counts and a value that no design beats, proved by the sensitivity ‖fᵀ proof‖².

    `guide` holds the contrasts of the quadratic loss that the criterion resembles there.
    """

    counts: Floats
    bound: float
    proof: Floats
    at: Tangent
    guide: Floats


@dataclass(frozen=True, eq=False)
class _Iterate:
    counts: Floats
    root: Floats
    at: Tangent
    steps: int


def optimal_weights(
    problem: Problem,
    *,
    tolerance: float = TOLERANCE,
    work: float = WORK,
    tidy: bool = True,
    progress: Progress | None = None,
) -> Weights:
    """Stops at a certified efficiency of 1 − `tolerance`, or when the work is spent."""
    objective = problem.objective
    if problem.is_kiefer_wolfowitz():
        twin = problem.as_determinant()
        return as_worst_variance(
            problem,
            optimal_weights(twin, tolerance=tolerance, work=work, tidy=tidy, progress=progress),
        )
    if kinked := isinstance(objective, WorstVariance):
        tolerance = max(tolerance, KINKED_TOLERANCE)
    rng = np.random.default_rng(0)
    chosen, counts, spent = *_first_set(problem), 0.0
    watched = np.zeros(0, dtype=np.int64)
    root, gap = np.eye(problem.terms), 1.0
    best, least = Weights(counts, -np.inf, root, objective.tangent(root, 1.0), root), np.inf
    for _ in range(100):
        inner, watched = _watching(problem, root, watched)
        whole = len(chosen) == len(problem.rows) and inner is problem
        # While candidates are still missing, a close answer on the set is wasted.
        rough = min(gap, 0.3) ** 1.5 / 3 if kinked else min(gap, 0.5) / 4
        aim = tolerance / 2 if whole or gap < 1e-4 else max(tolerance / 2, rough)
        found = _newton(inner.among(chosen), counts, aim, min(gap, 0.3))
        root, value = found.root, problem.value_at(found.root)
        proof = root @ found.at.loading
        sensitivities = problem.sensitivities(proof)
        bound = problem.bound(proof, found.at, sensitivities)
        if bound > best.bound:
            guide: Floats = np.linalg.solve(root.T, found.at.loading).astype(float)
            best = replace(best, bound=bound, proof=proof, at=found.at, guide=guide)
        gap = 1 - objective.efficiency(value, bound)
        if value < least or gap <= tolerance:
            best, least = replace(best, counts=np.zeros(len(problem.rows))), value
            best.counts[chosen] = found.counts
        size = len(chosen)
        spent += found.steps * size**2 * (size + 8 * problem.terms + 1000)
        spent += 4 * problem.rows.size * (problem.terms + 50)
        if progress:
            progress(max(spent / work, np.log(max(gap, tolerance)) / np.log(tolerance)))
        if gap <= tolerance or spent > work or whole:
            break
        if 1 - objective.efficiency(least, best.bound) < (4 if kinked else 0.01) * tolerance:
            break
        chosen, counts = _next_set(problem, chosen, found, sensitivities, gap, rng)
    return _tidied(problem, best, tolerance) if tidy else best


def as_worst_variance(problem: Problem, found: Weights) -> Weights:
    """D-optimal weights as the answer to a Kiefer-Wolfowitz problem."""
    per_run = problem.noise_sd**2 / problem.runs
    return replace(found, bound=problem.terms * per_run, guide=found.guide * np.sqrt(per_run))


def _completing(problem: Problem, information: Floats) -> Ints:
    """Candidates whose tiny weights keep every coefficient estimable at a singular optimum."""
    values, vectors = np.linalg.eigh(information)
    return spanning_rows(problem.rows, vectors[:, values > 1e-11].T)


def _watching(problem: Problem, root: Floats, watched: Ints) -> tuple[Problem, Ints]:
    """G over a large region: only the points that have been among the worst so far."""
    objective = problem.objective
    if type(objective) is not WorstVariance or objective.contrasts.shape[1] <= 250:
        return problem, watched
    points = objective.contrasts.T @ root
    variances = squared_norms(points)
    above = np.flatnonzero(variances > variances[watched].max(initial=0))
    worst = _peaks(points, variances, above, 3 * problem.terms, np.random.default_rng(len(watched)))
    watched = (
        np.union1d(watched, worst) if len(watched) else np.union1d(worst, spanning_rows(points))
    )
    return replace(problem, objective=WorstVariance(objective.contrasts[:, watched])), watched


def _first_set(problem: Problem) -> tuple[Ints, Floats]:
    rows, terms = problem.rows, problem.terms
    if len(rows) <= 130:
        return np.arange(len(rows)), np.ones(len(rows))
    leverages = squared_norms(rows)
    chosen = [spanning_rows(rows)]
    rng = np.random.default_rng(0)
    for block, size in enumerate(problem.sizes):
        own = np.flatnonzero(problem.blocks == block)
        count = 2 * terms // len(problem.sizes) + 2 + (0 if problem.repeats else int(1.3 * size))
        luck = leverages[own] * rng.random(len(own)) ** 0.5
        chosen.append(own[np.argpartition(-luck, min(count, len(own) - 1))[:count]])
    joined = np.unique(np.concatenate(chosen))
    return joined, np.ones(len(joined))


def _next_set(
    problem: Problem,
    chosen: Ints,
    found: _Iterate,
    sensitivities: Floats,
    gap: float,
    rng: np.random.Generator,
) -> tuple[Ints, Floats]:
    counts, blocks = found.counts, problem.blocks[chosen]
    level = np.zeros(len(problem.sizes))
    room = np.ones(len(counts), bool) if problem.repeats else counts < 0.9
    np.maximum.at(level, blocks[room], sensitivities[chosen][room])
    excess = sensitivities - level[problem.blocks]
    # A run with a tiny weight may still be all that keeps some direction estimable.
    leverages = counts * squared_norms(problem.rows[chosen] @ found.root)
    needed = (counts > 0.02 * counts.mean()) | (leverages > 0.02 * leverages.mean())
    needed |= excess[chosen] > -gap * level[blocks]
    if len(chosen) <= 60 + (0 if problem.repeats else 2 * problem.runs):
        needed[:] = True
    excess[chosen] = 0
    count = min(max(2 * problem.terms, int(needed.sum()) // 2), LARGEST_SET - int(needed.sum()))
    violators = np.flatnonzero(excess > 0)
    if problem.repeats:
        fresh = _peaks(problem.rows, excess, violators, max(count, 20), rng, found.root)
    else:
        fresh = violators[np.argsort(-excess[violators])[: max(count, 20)]]
    return np.concatenate([chosen[needed], fresh]), np.append(counts[needed], np.zeros(len(fresh)))


def _peaks(
    rows: Floats,
    heights: Floats,
    among: Ints,
    count: int,
    rng: np.random.Generator,
    root: Floats | None = None,
) -> Ints:
    """Up to `count` high rows, of which none is a near-copy of a higher one."""
    among = among[np.argsort(-heights[among])]
    half = max(100, count)
    if len(among) > 2 * half:
        later = np.unique((half * (len(among) / half) ** rng.random(half)).astype(int))
        among = np.concatenate([among[:half], among[later]])
    unit = rows[among] if root is None else rows[among] @ root
    unit = unit / np.sqrt(squared_norms(unit))[:, None]
    copies = np.tril(np.abs(unit @ unit.T) > 0.93, -1).any(axis=1)
    return among[~copies][:count]


def _newton(problem: Problem, counts: Floats, tolerance: float, doubt: float) -> _Iterate:
    """A primal-dual barrier method, from `counts` moved towards an even spread by `doubt`."""
    objective, rows, size = problem.objective, problem.rows, len(counts)
    member = (problem.blocks == np.arange(len(problem.sizes))[:, None]).astype(float)
    even = (problem.sizes / member.sum(axis=1))[problem.blocks]
    counts = counts * (problem.sizes / (member @ counts))[problem.blocks]
    counts = counts + doubt * (even - counts)
    # Rows: the distance from zero and, without repeats, from one.
    signs = np.array([[1.0]] if problem.repeats else [[1.0], [-1.0]])
    walls = np.array([[0.0]] if problem.repeats else [[0.0], [1 + 1e-10]])
    if not problem.repeats and counts.max() >= 1:
        counts = even
    kinked = isinstance(objective, WorstVariance)
    barriers = size * len(signs)
    if isinstance(objective, WorstVariance):
        barriers += objective.contrasts.shape[1]
    root = problem.root(counts)
    unit = problem.terms if isinstance(objective, LogDeterminant) else problem.value_at(root)
    softness = doubt * unit / barriers
    slack = walls + signs * counts
    prices = softness / slack
    at = objective.tangent(root, softness)
    system = np.zeros((size + len(member),) * 2)
    best, least = _Iterate(counts, root, at, 0), np.inf
    for step in range(1, 200):
        turned = rows @ root
        loaded = turned @ at.loading
        sensitivities = squared_norms(loaded)
        bound = problem.bound(root @ at.loading, at, sensitivities)
        gap = 1 - objective.efficiency(at.value, bound)
        if gap < least:
            best, least = _Iterate(counts, root, at, step), gap
        if gap <= tolerance or step > best.steps + (8 if least < 1e-5 else 25):
            break
        wanted = (at.value - bound) / barriers * (0.25 if kinked else 0.03)
        hessian = objective.curvature(turned, loaded, at, softness)
        if wanted < softness / (2 if kinked else 1):
            # Aiming with the old curvature carries the step along the central path.
            softness = wanted
            if kinked:
                at = objective.tangent(root, softness)
                sensitivities = squared_norms(turned @ at.loading)
        descent = sensitivities + softness * (signs / slack).sum(axis=0)
        hessian.flat[:: size + 1] += (prices / slack).sum(axis=0)
        scale = np.abs(hessian.diagonal()) ** -0.5
        system[:size, :size] = hessian * scale * scale[:, None]
        system[size:, :size] = member * (scale / scale.max())
        system[:size, size:] = system[size:, :size].T
        descent -= ((member @ (descent * counts)) / problem.sizes)[problem.blocks]
        try:
            move = (
                scale
                * np.linalg.solve(system, np.append(descent * scale, 0 * problem.sizes))[:size]
            )
            length = 0.995 / max(0.995, (-signs * move / slack).max())
            merit = at.smoothed - softness * np.log(slack).sum() + 1e-13 * (unit + abs(at.value))
            for _ in range(30):
                tried = counts + length * move
                root = inverse_root(problem.base + (rows.T * tried) @ rows)
                at = objective.tangent(root, softness)
                if at.smoothed - softness * np.log(walls + signs * tried).sum() <= merit:
                    break
                length /= 2
        except np.linalg.LinAlgError:
            break
        change = (softness - prices * signs * move) / slack - prices
        prices = prices + change * (0.995 / max(0.995, (-change / prices).max()))
        counts, slack = tried, walls + signs * tried
    return replace(best, steps=step)


def _tidied(problem: Problem, found: Weights, tolerance: float) -> Weights:
    """The same quality on a small support, without the barrier's crumbs of weight."""
    objective = problem.objective
    allowed = objective.efficiency(problem.value(found.counts), found.bound) - 4 * tolerance
    polish = allowed > 0.9999 and not isinstance(objective, WorstVariance)
    fullest = 0 if problem.repeats else problem.sizes
    for crumb in (1e-3, 1e-5, 1e-7, 0):
        kept = np.flatnonzero(found.counts > crumb * found.counts.max())
        few = problem.among(kept)
        if len(np.unique(few.blocks)) < len(problem.sizes):
            continue
        counts = np.zeros(len(problem.rows))
        counts[kept] = found.counts[kept]
        if np.isinf(problem.value(counts)):
            extra = _completing(problem, problem.information(counts))
            counts[extra] += problem.runs * tolerance / problem.terms
        elif crumb and polish and (np.bincount(few.blocks) > fullest).all():
            counts[kept] = _newton(few, counts[kept], tolerance / 20, 1e-7).counts
        counts *= (problem.sizes / np.bincount(problem.blocks, counts))[problem.blocks]
        counts = thin(problem, counts) if problem.repeats else np.minimum(counts, 1)
        value = problem.value(counts)
        filled = np.isclose(counts.sum(), problem.runs, rtol=1e-9, atol=0)
        if filled and objective.efficiency(value, found.bound) >= allowed:
            return replace(found, counts=counts)
    return found
