"""The settings that a run may take: listed if they are few, and else a grid that is never built."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...types import Floats, Ints
from .factors import CategoricalFactor, DesignFactor, NumericFactor
from .terms import Terms

SLACK = 1e-9
FINE_GRID = 2500  # continuous factors get as many levels as keep the grid below this
LISTED = 7000
LISTED_IF_CONSTRAINED = 70_000
SAMPLE = 3000


@dataclass(frozen=True, eq=False)
class Region:
    """Coded settings with `limits` @ x ≤ `room`. Unless `listed`, `points` are only a sample."""

    levels: list[Floats]
    limits: Floats
    room: Floats
    points: Floats
    listed: bool

    def allows(self, points: Floats) -> np.typing.NDArray[np.bool_]:
        return np.asarray((points @ self.limits.T <= self.room + SLACK).all(axis=-1))


def listed_region(points: Floats, limits: Floats, room: Floats) -> Region:
    region = Region([np.unique(column) for column in points.T], limits, room, points, True)
    return _kept(region, points)


def grid_region(
    terms: Terms, limits: Floats, room: Floats, count: int | None, repeats: bool, copies: int
) -> Region:
    """`count` is the number of levels of a continuous factor, and `copies` that of the blocks."""
    varied = (limits != 0).any(axis=0) | (not repeats)
    for fine in (count,) if count else (201 if len(varied) == 1 else 21, 11, 5, 2):
        levels = [
            _levels(factor, count or _resolution(int(degree), bool(bounded), fine, len(room) > 0))
            for factor, degree, bounded in zip(terms.factors, terms.highest, varied, strict=True)
        ]
        if (size := math.prod(map(len, levels))) <= FINE_GRID:
            break
    region = Region(levels, limits, room, np.zeros((0, len(levels))), True)
    most = LISTED_IF_CONSTRAINED if len(room) else LISTED
    if size > most or size * copies * len(terms.names) > 4e6:
        points = _sampled(region, max(500, min(SAMPLE, 4_000_000 // (copies * len(terms.names)))))
        return _kept(Region(levels, limits, room, points, False), points)
    grid = np.stack(np.meshgrid(*levels, indexing="ij"), axis=-1).reshape(-1, len(levels))
    free = [isinstance(f, NumericFactor) and not f.levels for f in terms.factors]
    inside = grid[region.allows(grid)]
    return _kept(region, np.vstack([inside, _on_boundary(region, grid, np.array(free))]))


def uniform_sample(terms: Terms, region: Region, size: int) -> Floats:
    """Settings spread evenly over the region. If it has no volume, its own points stand in."""
    rng, found = np.random.default_rng(0), np.zeros((0, len(terms.factors)))
    for _ in range(20):
        # A Latin hypercube evens out each factor.
        shares = (rng.random((len(terms.factors), size)).argsort(axis=1) + 0.5) / size
        columns = [
            np.floor(share * len(f.levels)) if isinstance(f, CategoricalFactor) else 2 * share - 1
            for f, share in zip(terms.factors, shares, strict=True)
        ]
        drawn = np.column_stack(columns)
        found = np.vstack([found, drawn[region.allows(drawn)]])
        if len(found) >= size:
            break
    return found[:size] if len(found) > 5 * len(terms.names) else region.points


def _resolution(degree: int, bounded: bool, fine: int, constrained: bool) -> int:
    """A factor that enters only linearly is best set at its ends, if nothing hems it in."""
    if degree <= 1:
        return max(fine, 3 if constrained else 2) if bounded else 2
    return max(fine, degree + 1)


def _levels(factor: DesignFactor, count: int) -> Floats:
    if isinstance(factor, CategoricalFactor):
        return np.arange(len(factor.levels), dtype=float)
    if factor.levels:
        return factor.code(factor.levels, "factors")
    return np.linspace(-1, 1, count).round(12) + 0.0


def _kept(region: Region, points: Floats) -> Region:
    points = np.unique(points[region.allows(points)].round(12) + 0.0, axis=0)
    if not len(points):
        found = "satisfies" if region.listed else "was found that satisfies"
        raise InputError("constraints", f"the region is empty: no setting {found} them all")
    return Region(region.levels, region.limits, region.room, points, region.listed)


def _on_boundary(region: Region, grid: Floats, free: np.typing.NDArray[np.bool_]) -> Floats:
    """Where the grid's lines cross a constraint, and where two constraints meet in its planes."""
    found, rng = [grid[:0]], np.random.default_rng(0)
    rows, axes = np.nonzero((region.limits != 0) & free)
    crossings = [([row], [axis]) for row, axis in zip(rows, axes, strict=True)]
    pairs = np.argwhere((rows[:, None] < rows) & (axes[:, None] < axes))
    pairs = np.vstack([pairs, np.argwhere((rows[:, None] < rows) & (axes[:, None] > axes))])
    crossings += [(list(rows[pair]), list(axes[pair])) for pair in rng.permutation(pairs)[:150]]
    for met, moved in crossings:
        slopes = region.limits[np.ix_(met, moved)]
        if abs(np.linalg.det(slopes)) > 1e-12:
            lines = grid[(grid[:, moved] == -1).all(axis=1)]
            shortfall = region.room[met] - lines @ region.limits[met].T
            lines[:, moved] += np.linalg.solve(slopes, shortfall.T).T
            lines = lines[(np.abs(lines[:, moved]) <= 1 + SLACK).all(axis=1)]
            found.append(lines[region.allows(lines)])
    points = np.vstack(found).round(10)
    return points if len(points) <= 20_000 else rng.permutation(points)[:20_000]


def _sampled(region: Region, size: int) -> Floats:
    """Random points of the grid, from corners to the centre, that walk into the region."""
    rng = np.random.default_rng(0)
    outward = rng.uniform(0.3, 1.2, size)
    columns = []
    for levels in region.levels:
        ends = rng.choice(levels[[0, -1]], size)
        anywhere = rng.choice(levels if levels[0] == 0 or len(levels) < 3 else levels[1:-1], size)
        columns.append(np.where((rng.random(size) < outward) & (levels[0] < 0), ends, anywhere))
    points = np.column_stack(columns)
    excess = points @ region.limits.T - region.room
    bound = np.flatnonzero((region.limits != 0).any(axis=0))
    for axis in np.tile(bound, 30):
        faults = np.maximum(excess, 0).sum(axis=1)
        if faults.max() <= SLACK:
            break
        step = rng.choice(region.levels[axis], size) - points[:, axis]
        moved = excess + step[:, None] * region.limits[:, axis]
        better = (faults > SLACK) & (np.maximum(moved, 0).sum(axis=1) <= faults + SLACK)
        points[better, axis] += step[better]
        excess[better] = moved[better]
    return points


def level_indices(levels: list[Floats], points: Floats) -> Ints:
    """The index of the level nearest to each coordinate."""
    pairs = zip(levels, points.T, strict=True)
    return np.column_stack([np.abs(x[:, None] - own).argmin(axis=1) for own, x in pairs])
