"""Approximate designs: the optimal weights, when a setting may take a fraction of a run.

The problem is convex, and few candidates get any weight. So it is solved on a small working set,
by a primal-dual interior-point method. The candidates that most violate the equivalence theorem
then join the set, those without weight leave, and this is repeated until none violates it.

References
----------
Yang, Biedermann and Tang (2013), On optimal designs for nonlinear models: a general and efficient
algorithm. Journal of the American Statistical Association 108, 1411-1420.
Boyd and Vandenberghe (2004), Convex Optimization, sections 7.5 and 11.7.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...types import Floats, Ints, Progress
from ..matrices import inverse_root, spanning_rows, squared_norms
from .criteria import Tangent, WorstVariance
from .problem import Problem
from .progress import holding, portion
from .thinning import thin

TOLERANCE = 2e-8
NONSMOOTH_TOLERANCE = 4e-7  # for E and G, whose derivatives lose digits at the optimum
WORK = 1.5e11  # floating-point operations
LARGEST_SET = 1500
SMALL_LIST = 130  # candidates; so few are all put in the working set
NEAR_COPY = 0.93  # the cosine above which two rows are too alike for both to join the set


@dataclass(frozen=True, eq=False)
class Weights:
    """Fractional `counts`, and a `bound` that no design beats.

    The sensitivities ‖fᵀ certificate‖² prove the bound.
    `at` is the criterion's tangent there, and `contrasts` holds K of the quadratic loss
    tr(KᵀΣK) that has the same tangent.
    """

    counts: Floats
    bound: float
    certificate: Floats
    at: Tangent
    contrasts: Floats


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
    if not objective.smooth:
        tolerance = max(tolerance, NONSMOOTH_TOLERANCE)
    rng = np.random.default_rng(0)
    done, progress = 0.0, portion(progress)
    chosen, counts, spent = *_first_set(problem, holding(progress, 0)), 0.0
    active = np.zeros(0, dtype=np.int64)
    root, gap = np.eye(problem.terms), 1.0
    best, least = Weights(counts, -np.inf, root, objective.tangent(root, 1.0), root), np.inf
    for _ in range(100):
        inner, active = _active_variances(problem, root, active)
        whole = len(chosen) == len(problem.rows) and inner is problem
        # While candidates are still missing, a close answer on the set is wasted.
        rough = min(gap, 0.5) / 4 if objective.smooth else min(gap, 0.3) ** 1.5 / 3
        aim = tolerance / 2 if whole or gap < 1e-4 else max(tolerance / 2, rough)
        found = _newton(inner.among(chosen), counts, aim, min(gap, 0.3), holding(progress, done))
        root, value = found.root, problem.value_at(found.root)
        certificate = root @ found.at.loading
        progress(done)
        sensitivities = problem.sensitivities(certificate)
        progress(done)
        bound = problem.bound(certificate, found.at, sensitivities)
        if bound > best.bound:
            contrasts: Floats = np.linalg.solve(root.T, found.at.loading).astype(float)
            best = replace(
                best, bound=bound, certificate=certificate, at=found.at, contrasts=contrasts
            )
        gap = 1 - objective.efficiency(value, bound)
        if value < least or gap <= tolerance:
            best, least = replace(best, counts=np.zeros(len(problem.rows))), value
            best.counts[chosen] = found.counts
        size = len(chosen)
        spent += found.steps * size**2 * (size + 8 * problem.terms + 1000)
        spent += 4 * problem.rows.size * (problem.terms + 50)
        done = max(done, spent / work, np.log(max(gap, tolerance)) / np.log(tolerance))
        progress(done)
        if gap <= tolerance or spent > work or whole:
            break
        if (
            1 - objective.efficiency(least, best.bound)
            < (0.01 if objective.smooth else 4) * tolerance
        ):
            break
        chosen, counts = _next_set(problem, chosen, found, sensitivities, gap, rng)
    return _tidied(problem, best, tolerance, holding(progress, done)) if tidy else best


def as_worst_variance(problem: Problem, found: Weights) -> Weights:
    """D-optimal weights as the answer to a Kiefer-Wolfowitz problem."""
    per_run = problem.noise_sd**2 / problem.runs
    return replace(
        found, bound=problem.terms * per_run, contrasts=found.contrasts * np.sqrt(per_run)
    )


def completing_rows(problem: Problem, information: Floats) -> Ints:
    """Candidates whose tiny weights keep every coefficient estimable at a singular optimum."""
    values, vectors = np.linalg.eigh(information)
    return spanning_rows(problem.rows, vectors[:, values > 1e-11].T)


def _active_variances(problem: Problem, root: Floats, active: Ints) -> tuple[Problem, Ints]:
    """G over a large region: only the points that have been among the worst so far."""
    objective = problem.objective
    if type(objective) is not WorstVariance or objective.contrasts.shape[1] <= 250:
        return problem, active
    points = objective.contrasts.T @ root
    variances = squared_norms(points)
    above = np.flatnonzero(variances > variances[active].max(initial=0))
    worst = _distinct_peaks(
        points, variances, above, 3 * problem.terms, np.random.default_rng(len(active))
    )
    active = np.union1d(active, worst) if len(active) else np.union1d(worst, spanning_rows(points))
    return replace(problem, objective=WorstVariance(objective.contrasts[:, active])), active


def _first_set(problem: Problem, progress: Progress) -> tuple[Ints, Floats]:
    """Candidates that span the model, and a random choice of others with high leverage."""
    rows, terms = problem.rows, problem.terms
    if len(rows) <= SMALL_LIST:
        return np.arange(len(rows)), np.ones(len(rows))
    leverages = squared_norms(rows)
    chosen = [spanning_rows(rows, progress=progress)]
    rng = np.random.default_rng(0)
    for block, size in enumerate(problem.sizes):
        own = np.flatnonzero(problem.blocks == block)
        count = 2 * terms // len(problem.sizes) + 2 + (0 if problem.repeats else int(1.3 * size))
        scores = leverages[own] * rng.random(len(own)) ** 0.5
        chosen.append(own[np.argpartition(-scores, min(count, len(own) - 1))[:count]])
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
    """Drop the candidates that have no use, and add those whose sensitivity is too high."""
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
        fresh = _distinct_peaks(problem.rows, excess, violators, max(count, 20), rng, found.root)
    else:
        fresh = violators[np.argsort(-excess[violators])[: max(count, 20)]]
    return np.concatenate([chosen[needed], fresh]), np.append(counts[needed], np.zeros(len(fresh)))


def _distinct_peaks(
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
    copies = np.tril(np.abs(unit @ unit.T) > NEAR_COPY, -1).any(axis=1)
    return among[~copies][:count]


def _newton(
    problem: Problem, counts: Floats, tolerance: float, mixing: float, progress: Progress
) -> _Iterate:
    """The optimal weights on a working set, by a primal-dual interior-point method.

    It starts from `counts`, moved the share `mixing` of the way to equal weights. A logarithmic
    barrier of size `softness` keeps the counts inside their limits, and shrinks with the duality
    gap. Each step solves Newton's equations with the blocks' totals fixed, and backtracks until
    the barrier function falls.
    """
    objective, rows, size = problem.objective, problem.rows, len(counts)
    member = (problem.blocks == np.arange(len(problem.sizes))[:, None]).astype(float)
    even = (problem.sizes / member.sum(axis=1))[problem.blocks]
    counts = counts * (problem.sizes / (member @ counts))[problem.blocks]
    counts = counts + mixing * (even - counts)
    # Rows: the distance from zero and, without repeats, from one.
    signs = np.array([[1.0]] if problem.repeats else [[1.0], [-1.0]])
    offsets = np.array([[0.0]] if problem.repeats else [[0.0], [1 + 1e-10]])
    if not problem.repeats and counts.max() >= 1:
        counts = even
    barriers = size * len(signs)
    if isinstance(objective, WorstVariance):
        barriers += objective.contrasts.shape[1]
    root = problem.root(counts)
    unit = objective.unit(problem.value_at(root))
    softness = mixing * unit / barriers
    slack = offsets + signs * counts
    multipliers = softness / slack
    at = objective.tangent(root, softness)
    system = np.zeros((size + len(member),) * 2)
    best, least = _Iterate(counts, root, at, 0), np.inf
    for step in range(1, 200):
        progress(0)
        whitened = rows @ root
        loaded = whitened @ at.loading
        sensitivities = squared_norms(loaded)
        bound = problem.bound(root @ at.loading, at, sensitivities)
        gap = 1 - objective.efficiency(at.value, bound)
        if gap < least:
            best, least = _Iterate(counts, root, at, step), gap
        if gap <= tolerance or step > best.steps + (8 if least < 1e-5 else 25):
            break
        wanted = (at.value - bound) / barriers * (0.03 if objective.smooth else 0.25)
        hessian = objective.curvature(whitened, loaded, at, softness)
        if wanted < softness / (1 if objective.smooth else 2):
            # Aiming with the old curvature carries the step along the central path.
            softness = wanted
            if not objective.smooth:
                at = objective.tangent(root, softness)
                sensitivities = squared_norms(whitened @ at.loading)
        descent = sensitivities + softness * (signs / slack).sum(axis=0)
        hessian.flat[:: size + 1] += (multipliers / slack).sum(axis=0)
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
                if at.smoothed - softness * np.log(offsets + signs * tried).sum() <= merit:
                    break
                length /= 2
        except np.linalg.LinAlgError:
            break
        change = (softness - multipliers * signs * move) / slack - multipliers
        multipliers = multipliers + change * (0.995 / max(0.995, (-change / multipliers).max()))
        counts, slack = tried, offsets + signs * tried
    return replace(best, steps=step)


def _tidied(problem: Problem, found: Weights, tolerance: float, progress: Progress) -> Weights:
    """The same quality on a small support, without the tiny weights that the barrier leaves."""
    objective = problem.objective
    allowed = objective.efficiency(problem.value(found.counts), found.bound) - 4 * tolerance
    polish = allowed > 0.9999 and objective.smooth
    fullest = 0 if problem.repeats else problem.sizes
    for cutoff in (1e-3, 1e-5, 1e-7, 0):
        kept = np.flatnonzero(found.counts > cutoff * found.counts.max())
        few = problem.among(kept)
        if len(np.unique(few.blocks)) < len(problem.sizes):
            continue
        counts = np.zeros(len(problem.rows))
        counts[kept] = found.counts[kept]
        if np.isinf(problem.value(counts)):
            extra = completing_rows(problem, problem.information(counts))
            counts[extra] += problem.runs * tolerance / problem.terms
        elif cutoff and polish and (np.bincount(few.blocks) > fullest).all():
            counts[kept] = _newton(few, counts[kept], tolerance / 20, 1e-7, progress).counts
        counts *= (problem.sizes / np.bincount(problem.blocks, counts))[problem.blocks]
        counts = thin(problem, counts, progress) if problem.repeats else np.minimum(counts, 1)
        value = problem.value(counts)
        filled = np.isclose(counts.sum(), problem.runs, rtol=1e-9, atol=0)
        if filled and objective.efficiency(value, found.bound) >= allowed:
            return replace(found, counts=counts)
    return found
