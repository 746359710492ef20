"""Designs from which a search starts."""

import numpy as np

from ...errors import InputError
from ...types import Floats, Ints, Progress
from ..matrices import squared_norms
from .neighbourhood import Neighbourhood
from .problem import Problem

RIDGE = 1e-7  # makes the information invertible before there are enough runs
MOST_CLASSES = 8


def greedy_starts(
    problem: Problem,
    neighbourhood: Neighbourhood,
    count: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Ints:
    """`count` designs, each built by adding the run whose prediction variance is largest.

    That run raises the determinant most. The variances are multiplied by random factors from ½
    to 1, so that the designs differ.

    References
    ----------
    Wynn (1970), The sequential generation of D-optimum experimental designs. Annals of
    Mathematical Statistics 41, 1655-1664.
    """
    rows, designs = problem.rows, np.arange(count)
    settings = neighbourhood.settings(neighbourhood.points)
    progress(0)
    before = np.linalg.inv(problem.base + RIDGE * np.eye(problem.terms))
    covariance = np.tile(before, (count, 1, 1))
    variances = np.tile(np.einsum("ij,ij->i", rows @ before, rows), (count, 1))
    # Random windows on one long draw are cheaper than a new draw for each run.
    progress(0)
    factors = rng.uniform(0.5, 1, 2 * variances.size)
    blocks = rng.permutation(np.repeat(np.arange(len(problem.sizes)), problem.sizes.astype(int)))
    windows = rng.integers(variances.size, size=len(blocks))
    chosen = np.empty((count, len(blocks)), dtype=np.int64)
    for run, (block, window) in enumerate(zip(blocks, windows, strict=True)):
        scores = variances * factors[window : window + variances.size].reshape(variances.shape)
        if len(problem.sizes) > 1:
            scores[:, problem.blocks != block] = -np.inf
        chosen[:, run] = picked = scores.argmax(axis=1)
        update = (covariance @ rows[picked][:, :, None])[:, :, 0]
        update /= np.sqrt(1 + np.abs(variances[designs, picked]))[:, None]
        covariance -= update[:, :, None] * update[:, None]
        variances -= np.square(update @ rows.T)
        if not problem.repeats:
            variances[settings == settings[picked][:, None]] = -np.inf
        progress(run / len(blocks))
    return neighbourhood.points[chosen]


def rounded_starts(
    problem: Problem,
    neighbourhood: Neighbourhood,
    counts: Floats,
    designs: int,
    rng: np.random.Generator,
) -> Ints:
    """Whole runs from fractional `counts` by systematic sampling, which rounds each up or down."""
    support = np.flatnonzero(counts)
    chosen = []
    for _ in range(designs):
        order = rng.permutation(support)
        order = order[np.argsort(problem.blocks[order], kind="stable")]
        ticks = np.arange(problem.runs) + rng.uniform(0.01, 0.99)
        chosen.append(order[np.searchsorted(np.cumsum(counts[order]), ticks)])
    return neighbourhood.points[np.array(chosen)]


def symmetric_starts(problem: Problem, neighbourhood: Neighbourhood) -> Ints:
    """The best two designs that treat symmetric candidates alike, as classical designs do.

    On a grid, the corners form one class, the midpoints of the edges another, and so on. The
    classes are told by their leverages. A design made of whole classes can be far better than
    any near it, so that exchanges do not lead there.
    """
    runs = int(problem.runs)
    leverages = squared_norms(problem.rows)
    classes = np.unique((leverages / leverages.max()).round(9), return_inverse=True)[1]
    sizes = np.bincount(classes)
    small = np.flatnonzero(sizes <= runs)
    most = [runs // sizes[own] if problem.repeats else 1 for own in small]
    if len(problem.sizes) > 1 or not 0 < len(small) <= MOST_CLASSES or np.prod(most) > 20_000:
        return neighbourhood.points[np.zeros((0, runs), dtype=np.int64)]
    copies = np.indices([int(own) + 1 for own in most]).reshape(len(small), -1).T
    copies = copies[copies @ sizes[small] == runs][:200]
    members = np.flatnonzero(sizes[classes] <= runs)
    designs = [np.repeat(members, own[np.searchsorted(small, classes[members])]) for own in copies]
    designs.sort(key=lambda design: problem.value_of(problem.rows[design]))
    return neighbourhood.points[np.array(designs[:2], dtype=np.int64).reshape(-1, runs)]


def estimable(problem: Problem, neighbourhood: Neighbourhood, designs: Ints) -> Ints:
    """The designs that estimate every term, and repeat no setting where that is forbidden."""
    rows = neighbourhood.rows(designs)
    sound = np.linalg.eigvalsh(problem.base + rows.swapaxes(1, 2) @ rows)[:, 0] > 1e-13
    if not problem.repeats:
        sound &= np.diff(np.sort(neighbourhood.settings(designs)), axis=1).all(axis=1)
    if not sound.any():
        mend = "Add runs, drop terms or give a prior whose sds are within a million noise sds"
        raise InputError("runs", f"no design this small was found that estimates each term. {mend}")
    return designs[sound]
