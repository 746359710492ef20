"""Mixtures: factors that are the parts of a blend, and so add up to a fixed total.

The allowed blends form a polytope. Good runs lie at its vertices and at the centroids of its edges
and faces (McLean and Anderson 1966; Snee and Marquardt 1974), so those are the candidates,
together with a simplex lattice (Scheffé 1958).
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...types import Bools, Floats
from .constraints import SLACK, Constraints
from .factors import DesignFactor, NumericFactor, factor_indices

MOST_VERTICES = 1500
LATTICE_DIVISIONS = (20, 12, 10, 6, 4, 3, 2, 1)
# Recorded blends are rounded, as thirds are to 0.33.
ROUNDING = 0.015


@dataclass(frozen=True, eq=False)
class Mixture:
    """The `components`, which stand at `indices` among the factors, add up to `total`."""

    components: list[NumericFactor]
    indices: list[int]
    total: float

    @property
    def names(self) -> list[str]:
        return [component.name for component in self.components]

    @property
    def middles(self) -> Floats:
        return np.array([component.middle for component in self.components])

    @property
    def half_ranges(self) -> Floats:
        return np.array([component.half_range for component in self.components])

    def amounts(self, points: Floats) -> Floats:
        """The components of coded settings, in real units."""
        return self.middles + self.half_ranges * points[..., self.indices]

    def with_amounts(self, points: Floats, amounts: Floats) -> Floats:
        """The coded settings with their components replaced."""
        changed = points.copy()
        changed[..., self.indices] = (amounts - self.middles) / self.half_ranges
        return changed

    def adds_up(self, points: Floats) -> Bools:
        return np.abs(self.amounts(points).sum(axis=-1) / self.total - 1) <= ROUNDING

    def constrain(self, constraints: Constraints) -> Constraints:
        slopes = np.zeros(constraints.slopes.shape[1])
        slopes[self.indices] = self.half_ranges
        return constraints.with_equality(slopes, self.total - self.middles.sum())

    def blends(self, constraints: Constraints, most: int, divisions: int | None) -> Floats:
        """Coded candidate blends, with a lattice of at most about `most` points."""
        size = len(self.indices)
        others = np.delete(constraints.slopes, self.indices, axis=1)
        own = ~others.any(axis=1)
        slopes = np.vstack([-np.eye(size), np.eye(size), constraints.slopes[own][:, self.indices]])
        bounds = np.concatenate([np.ones(2 * size), constraints.bounds[own]])
        # The simplex of pseudocomponents: each corner gives all that is spare to one component.
        spare = self.total - sum(component.low for component in self.components)
        corners = np.diag(spare / self.half_ranges) - 1
        vertices = _vertices(corners, slopes, bounds)
        if not len(vertices):
            return vertices
        fitting = (m for m in LATTICE_DIVISIONS if math.comb(m + size - 1, m) <= max(most, size))
        if divisions is None or math.comb(divisions + size - 1, divisions) > 100_000:
            divisions = next(fitting)
        touching = np.abs(vertices @ slopes.T - bounds) < SLACK
        first, second = np.nonzero(np.triu(_adjacent(touching, touching, size), 1))
        edges = np.random.default_rng(0).permutation(len(first))[: 2 * MOST_VERTICES]
        faces = [vertices[face].mean(axis=0) for face in touching.T if face.any()]
        points = np.vstack(
            [
                vertices,
                (vertices[first[edges]] + vertices[second[edges]]) / 2,
                *faces,
                vertices.mean(axis=0),
                _lattice(size, divisions) @ corners,
            ]
        )
        return points[(points @ slopes.T <= bounds + SLACK).all(axis=1)]


def find_mixture(
    factors: Sequence[DesignFactor], names: Sequence[str], constraints: Constraints
) -> Mixture | None:
    """The mixture that is named, or else the one that a constraint such as a + b + c = 1 makes."""
    numeric = {i: f for i, f in enumerate(factors) if isinstance(f, NumericFactor)}
    named = factor_indices("mixture", names, factors)
    equal = constraints.equalities
    for slopes, bound in zip(constraints.slopes[equal], constraints.bounds[equal], strict=True):
        indices = np.flatnonzero(slopes).tolist()
        parts = [numeric[index] for index in indices]
        weights = slopes[indices] / [part.half_range for part in parts]
        is_sum = len(parts) > 1 and np.allclose(weights, weights[0], 1e-8, 0)
        if is_sum and min(part.low for part in parts) >= 0 and named in ([], indices):
            total = bound / weights[0] + sum(part.middle for part in parts)
            if total > 0:
                return Mixture(parts, indices, float(f"{total:.9g}"))
    if not named:
        return None
    if len(named) < 2:
        raise InputError("mixture", "needs at least two components")
    for index in named:
        if index not in numeric or numeric[index].low < 0:
            raise InputError("mixture", f"{factors[index].name} must be a number, zero or more")
    parts = [numeric[index] for index in named]
    total = 1.0 if max(part.high for part in parts) <= 1 else 100.0
    least, most = sum(part.low for part in parts), sum(part.high for part in parts)
    if not least + SLACK < total < most - SLACK:
        cause = (
            f"the components can add up to {least:g} to {most:g}, which leaves no choice of blends "
            f"that add up to {total:g}. Widen their ranges, or give the total as a constraint"
        )
        raise InputError("mixture", cause)
    return Mixture(parts, named, total)


def _vertices(corners: Floats, slopes: Floats, bounds: Floats) -> Floats:
    """The vertices left when a simplex is cut by each constraint in turn.

    This is the double description method (Motzkin and others 1953): a cut puts a new vertex on
    every edge that it crosses. The first constraints are the simplex's own faces.
    """
    size, rng, vertices = len(corners), np.random.default_rng(0), corners
    for cut in range(len(bounds)):
        excess = vertices @ slopes[cut] - bounds[cut]
        touching = np.abs(vertices @ slopes[:cut].T - bounds[:cut]) < SLACK
        inside, outside = np.flatnonzero(excess < -SLACK), np.flatnonzero(excess > SLACK)
        near, far = np.nonzero(_adjacent(touching[inside], touching[outside], size))
        near, far = inside[near], outside[far]
        share = (excess[near] / (excess[near] - excess[far]))[:, None]
        crossings = vertices[near] + share * (vertices[far] - vertices[near])
        vertices = np.unique(np.vstack([vertices[excess <= SLACK], crossings]).round(12), axis=0)
        if len(vertices) > MOST_VERTICES:
            vertices = rng.permutation(vertices)[:MOST_VERTICES]
    return vertices


def _adjacent(first: Bools, second: Bools, size: int) -> Bools:
    """Two vertices can share an edge only if they touch `size` − 2 of the same constraints."""
    return first.astype(float) @ second.T.astype(float) >= size - 2


def _lattice(size: int, divisions: int) -> Floats:
    """Every way to share out 1 among `size` parts in multiples of 1/`divisions`."""
    bars = np.array(list(itertools.combinations(range(divisions + size - 1), size - 1)))
    return (np.diff(bars, axis=1, prepend=-1, append=divisions + size - 1) - 1) / divisions
