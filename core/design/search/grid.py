"""Search and certificate on a grid that is too large to list."""

import math

import numpy as np

from ...types import Floats, Ints
from ..matrices import inverse_root
from ..study.factors import NumericFactor
from ..study.region import Region, level_indices
from ..study.terms import Terms
from .criteria import LogDeterminant, Objective, Trace
from .orthogonal import hadamard_matrices
from .problem import Problem

MOST_MOVES = 48
JUMPS = 3
LARGEST_FOLD = 2**21


class GridNeighbourhood:
    """A point holds each factor's level. A run changes one factor, or jumps to a sampled point."""

    def __init__(
        self, terms: Terms, region: Region, coded: Floats, transform: Floats, forbidden: Floats
    ) -> None:
        """`coded` are the problem's candidates, and no run may take a `forbidden` setting."""
        self._terms, self._region, self._transform = terms, region, transform
        self._free = len(region.levels)  # a further column is the block
        levels = [*region.levels, *(np.arange(c.max() + 1) for c in coded.T[self._free :])]
        self.points = level_indices(levels, coded)
        self._counts = np.array([len(own) for own in levels])
        self._starts = np.cumsum(self._counts) - self._counts
        self._values = np.concatenate(levels)
        bases = [terms.basis(index, own) for index, own in enumerate(levels)]
        self._owners = np.repeat(np.arange(len(levels)), [basis.shape[1] for basis in bases])
        self._bases = np.concatenate([basis.T.ravel() for basis in bases])
        self._offsets = np.cumsum(self._counts[self._owners]) - self._counts[self._owners]
        self._axes = np.repeat(np.arange(self._free), self._counts[: self._free] - 1)
        self._shifts = np.concatenate([np.arange(1, n) for n in self._counts[: self._free]])
        self._keys = np.random.default_rng(0).integers(2**50, size=self._free)
        on_grid = level_indices(region.levels, forbidden)
        self._forbidden = self.settings(
            on_grid[np.isclose(self.coded(on_grid), forbidden).all(axis=1)]
        )
        self.width = 1 + min(len(self._axes), MOST_MOVES) + JUMPS
        self.work = 0.0

    def options(self, points: Ints, rng: np.random.Generator) -> Ints:
        flat = points.reshape(-1, points.shape[-1])
        options = np.repeat(flat[:, None], self.width, axis=1)
        changes = np.arange(len(self._axes))
        if len(changes) > MOST_MOVES:
            changes = rng.random((len(flat), len(changes))).argsort(axis=1)[:, :MOST_MOVES]
        axes = self._axes[changes]
        where = np.arange(len(flat))[:, None], np.arange(1, self.width - JUMPS), axes
        options[where] = (options[where] + self._shifts[changes]) % self._counts[axes]
        jumps = rng.integers(len(self.points), size=(len(flat), JUMPS))
        options[:, -JUMPS:, : self._free] = self.points[jumps, : self._free]
        if self._region.constrained or len(self._forbidden):
            allowed = self._region.allows(self.coded(options[..., : self._free]))
            allowed &= ~np.isin(self.settings(options), self._forbidden)
            options = np.where(allowed[..., None], options, flat[:, None])
        return options.reshape(*points.shape[:-1], self.width, -1)

    def rows(self, points: Ints) -> Floats:
        flat = points.reshape(-1, points.shape[-1])
        bases = self._bases.take(flat.take(self._owners, axis=1) + self._offsets)
        return (self._terms.products(bases) @ self._transform).reshape(*points.shape[:-1], -1)

    def settings(self, points: Ints) -> Ints:
        return points[..., : self._free] @ self._keys

    def favour(self, weights: Floats) -> None:
        """Jumps stay uniform: weights on a sample say little about the rest of the grid."""

    def known_designs(self, runs: int) -> Ints:
        """The Plackett-Burman design nearest in size, which exchanges seldom find past 16 runs."""
        width = len(self._counts)
        matrices = hadamard_matrices(4 * max((runs + 1) // 4, width // 4 + 1))
        if not matrices or width > self._free or self._region.constrained or len(self._forbidden):
            return np.zeros((0, runs, width), dtype=np.int64)
        high = matrices[0][np.arange(runs) % len(matrices[0]), 1 : width + 1] > 0
        return (high * (self._counts - 1))[None]

    def coded(self, points: Ints) -> Floats:
        return self._values[points + self._starts[: points.shape[-1]]]


def grid_bound(
    problem: Problem, terms: Terms, levels: list[Floats], contrasts: Floats | None
) -> float:
    """A value that no design on the whole grid beats, whatever its constraints.

    Any positive semi-definite B proves a bound, given the largest fᵀBf on the grid. This takes B
    from the best symmetric design, for which that maximum can be found. For every criterion but D,
    `contrasts` holds the contrasts of a Trace that is nowhere above it.
    """
    objective = problem.objective if contrasts is None else Trace(contrasts)
    transform = problem.transform
    shapes = [
        terms.moments([_symmetric(terms, i, own, outward) for i, own in enumerate(levels)])
        for outward in np.linspace(0.1, 1, 10)
    ]
    informations = problem.runs * (transform.T @ np.array(shapes) @ transform)
    shares = np.full(len(shapes), 1 / len(shapes))
    for _ in range(60):
        root = inverse_root(problem.base + np.tensordot(shares, informations, 1))
        certificate = root @ objective.tangent(root, 1.0).loading
        gains = np.maximum(np.tensordot(informations, certificate @ certificate.T), 1e-300)
        shares *= (gains / gains.max()) ** (1 if contrasts is None else 0.5)
        shares /= shares.sum()
    form = transform @ certificate @ (transform @ certificate).T
    kinds = _symmetry_classes(terms)
    form *= kinds[:, None] == kinds
    return _proved(problem, objective, form, _largest_symmetric(terms, levels, form, kinds))


def crude_bound(problem: Problem, certificate: Floats, contrasts: Floats | None) -> float:
    """The bound from any B = certificate proofᵀ, using only that no regressor passes 1."""
    form = problem.transform @ certificate @ (problem.transform @ certificate).T
    objective = problem.objective if contrasts is None else Trace(contrasts)
    return _proved(problem, objective, form, largest_possible(form))


def largest_possible(form: Floats) -> float:
    return float(min(np.abs(form).sum(), len(form) * np.linalg.eigvalsh(form)[-1]))


def _proved(problem: Problem, objective: Objective, form: Floats, largest: float) -> float:
    """No design has tr(BM) above a total. This is the least value of any M that obeys that."""
    back = np.linalg.inv(problem.transform)
    form = back @ form @ back.T
    total = np.vdot(form, problem.base) + problem.runs * largest
    if isinstance(objective, LogDeterminant):
        return float(objective.value(form * (problem.terms / total)))
    squares = np.linalg.eigvalsh(objective.contrasts.T @ form @ objective.contrasts)
    return float(np.sqrt(squares[squares > 1e-14 * squares[-1]]).sum() ** 2 / total)


def _symmetric(terms: Terms, index: int, levels: Floats, outward: float) -> tuple[Floats, Floats]:
    """A factor's values and their probabilities, with the share `outward` at its ends."""
    if not isinstance(terms.factors[index], NumericFactor):
        return levels, np.full(len(levels), 1 / len(levels))
    inner = _folded(terms, index, levels)[:-1]
    inner = inner if len(inner) else np.ones(1)
    shares = np.append(np.full(len(inner), (1 - outward) / len(inner)), outward) / 2
    return np.append(inner, 1.0)[:, None].dot([[1, -1]]).ravel(), np.repeat(shares, 2)


def _folded(terms: Terms, index: int, levels: Floats) -> Floats:
    """The values that can maximise a symmetric form. Up to degree 2 it is convex in x²."""
    if not isinstance(terms.factors[index], NumericFactor):
        return levels
    sizes, degree = np.abs(levels), terms.highest[index]
    return np.unique([*(sizes if degree > 2 else [sizes.min()] if degree == 2 else []), 1.0])


def _symmetry_classes(terms: Terms) -> Ints:
    """Columns are alike if they have the same odd powers and involve the same categories."""
    numeric = np.array([isinstance(factor, NumericFactor) for factor in terms.factors])
    marks = np.where(numeric, terms.parts % 2, terms.parts > 0)
    return np.unique(marks, axis=0, return_inverse=True)[1]


def _largest_symmetric(terms: Terms, levels: list[Floats], form: Floats, kinds: Ints) -> float:
    folded = [_folded(terms, index, own) for index, own in enumerate(levels)]
    categorical = [not isinstance(factor, NumericFactor) for factor in terms.factors]
    groups = [np.ones(len(form), dtype=bool)]
    if math.prod(map(len, folded)) > LARGEST_FOLD:
        plain = terms.parts[:, categorical].sum(axis=1) == 0
        groups = [plain, *(kinds == kind for kind in np.unique(kinds[~plain]))]
    return sum(_largest(terms, folded, form * np.outer(group, group)) for group in groups)


def _largest(terms: Terms, folded: list[Floats], form: Floats) -> float:
    """The maximum over the folded grid, as one product of a table for each half of the factors."""
    first, second = np.nonzero(np.triu(form))
    used = np.flatnonzero(terms.parts[np.union1d(first, second)].any(axis=0)).tolist()
    if math.prod(len(folded[index]) for index in used) * len(first) > LARGEST_FOLD * 1000:
        return largest_possible(form)
    halves = [np.where(first == second, 1, 2)[None] * form[first, second], np.ones((1, len(first)))]
    for index in sorted(used, key=lambda index: -len(folded[index])):
        basis = terms.basis(index, folded[index])
        table = basis[:, terms.parts[first, index]] * basis[:, terms.parts[second, index]]
        halves.sort(key=len)
        halves[0] = (halves[0][:, None] * table).reshape(-1, len(first))
    return float(
        max(
            (part @ halves[1].T).max()
            for part in np.array_split(halves[0], 1 + len(halves[0]) // 256)
        )
    )
