"""The curve to draw: within 0.1% of the estimate's peak everywhere, and with its area.

Observations are merged into atoms, the atoms are summed into a densely sampled line, and the line
is thinned. The first two steps report their errors, and thinning spends what is left.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..types import Floats
from . import limits
from .atoms import Atoms
from .polylines import Line, added, averaged, convolved, lattice_for, staircase
from .smoother import Smoother
from .thinning import thinned

# Shares of the peak that each approximation may cost.
_BINNING = 2.5e-4
_MERGING = 1.5e-4
_MERGING_JUMPS = 3e-4
_LATTICE = 2.5e-4
_DIM = 5e-5
_KINKS = 1.5e-4

_DIM_LEVEL = 0.005  # of the peak: below this a coarse lattice will do
_FEW_ATOMS = 8_000
_FEW_NODES = 60_000


@dataclass(frozen=True)
class Budget:
    """Shares of the peak: the whole error, the bumps too faint to draw, and the most for thinning.

    The cost of each other approximation is divided by `care`.
    """

    error: float
    faint: float
    thinning: float
    care: float


FINISHED = Budget(limits.CURVE_ERROR, 1.5e-4, limits.CURVE_ERROR, 1)
DRAFT = Budget(limits.DRAFT_ERROR, 0.03, 0.005, 0.1)


@dataclass(frozen=True, eq=False)
class Curve:
    """`error` bounds its distance from the estimate, as a share of the peak."""

    x: Floats
    y: Floats
    error: float


def draw(smoother: Smoother, budget: Budget) -> Curve:
    """The curve; or a local average with an infinite error, if no curve was found to fit."""
    # In units of about h, no slope or area can overflow.
    size = smoother.sample.quartiles[1] / math.log(2) if smoother.log else math.log2(smoother.h)
    unit = 2.0 ** math.floor(size)
    for care in (1, 3):
        line, rough = _dense_line(smoother, 1.0 if smoother.log else unit, budget, care)
        if line is None:
            break
        line = _unlogged(line, unit) if smoother.log else line
        peak = float(line.y.max())
        error = rough + line.error / peak
        spare, enough = 0.99 * budget.error - error, budget.error / 10
        if spare < enough and care == 1:
            continue
        tolerance = peak * min(spare if spare >= enough else budget.error / 2, budget.thinning)
        if _too_spiky(line, peak * budget.thinning):
            break
        thin = thinned(line, tolerance, smooth=not smoother.kernel.jumps)
        if thin is not None and abs(thin.area - 1) < limits.CURVE_AREA:
            return Curve(thin.x * unit, thin.y / unit, rough + thin.error / peak)
        if spare > 0.7 * budget.thinning or line.x.size > limits.CURVE_LATTICE / 4:
            break
    return _local_average(smoother, unit)


def _too_spiky(line: Line, allowed: float) -> bool:
    """Whether the line swings so often that each swing cannot have a point of its own."""
    if line.x.size <= limits.CURVE_POINTS:
        return False
    rising = line.y[1:] > line.y[:-1]
    turns = line.y[1:-1][rising[1:] != rising[:-1]]
    swings = np.abs(np.diff(turns)) > 2 * allowed
    return int(np.count_nonzero(swings)) > limits.CURVE_POINTS


def _dense_line(
    smoother: Smoother, unit: float, budget: Budget, care: int
) -> tuple[Line | None, float]:
    """The line, and the share of the peak by which the atoms behind it may be off."""
    atoms, rough = _atoms(smoother, care * budget.care)
    if atoms is None:
        return None, math.inf
    low, high = smoother.low / unit, smoother.high / unit
    layers = list(smoother.layers(atoms))
    peak = cache(lambda: smoother.least_peak(atoms) * unit)
    lines: list[Line] = []
    for h, layer in layers:
        if smoother.is_flat(h):
            level = np.full(2, layer.mass.sum() / (high - low))
            lines.append(Line(np.array([low, high]), level, level[0] * 1e-4))
            continue
        layer = smoother.reflected(layer, smoother.reach(h))
        extra = care * (3 if layers[1:] else 1)
        painter = _Painter(
            smoother, unit, h / unit, budget.care * extra, budget.faint / extra, peak
        )
        found = painter.lines(Atoms(layer.x / unit, layer.mass), limits.CURVE_LATTICE / len(layers))
        if found is None:
            return None, math.inf
        lines += [line.within(low, high) for line in found]
    return added(lines), rough


def _atoms(smoother: Smoother, care: float) -> tuple[Atoms | None, float]:
    kernel, h = smoother.kernel, smoother.h
    blur = 0.0
    if smoother.plain and not kernel.jumps:
        blur = h * math.sqrt(8 * _BINNING / care / (12 if kernel.kinks else kernel.curvature))
    atoms = smoother.sample.atoms(blur)
    error = (atoms.blur / h) ** 2 * kernel.curvature / 8
    if atoms.blur and kernel.kinks:
        heaviest = float(atoms.mass.max()) / (smoother.least_peak(atoms) * h)
        error = heaviest * (atoms.blur / h) * kernel.slope_variation / 4
        if error > _BINNING / care:
            atoms, error = smoother.sample.exact, 0.0
    wide = h > smoother.high - smoother.low
    if not wide and (atoms.blur or atoms.x.size <= _FEW_ATOMS * care):
        return atoms, error
    allowed = (_MERGING_JUMPS if kernel.jumps else _MERGING) / care
    starts = smoother.runs(atoms, allowed, limits.CURVE_ATOMS, light=care < 1)
    if starts is None:
        return None, math.inf
    lossless = np.array_equal(atoms.x[starts], atoms.x[np.append(starts[1:], 0) - 1])
    if not kernel.jumps:
        return atoms.merged(starts), error + (0 if lossless else allowed)
    # At its median, a run is off by at most half its mass at each end of the window.
    edges = atoms.before(np.append(starts, atoms.x.size))
    middle = np.clip(atoms.holding((edges[1:] + edges[:-1]) / 2), starts, None)
    return Atoms(atoms.x[middle], np.diff(edges)), 0 if lossless else allowed


@dataclass(frozen=True)
class _Painter:
    """Draws the atoms that share one bandwidth. `h` and `peak` are in the curve's `unit`."""

    smoother: Smoother
    unit: float
    h: float
    care: float
    faint: float
    peak: Callable[[], float]

    def lines(self, atoms: Atoms, most_nodes: float) -> list[Line] | None:
        smoother, kernel, h = self.smoother, self.smoother.kernel, self.h
        lines = []
        # Beyond this a bump falls between floats. A Gaussian needs the fewest to keep its area.
        farthest = h * 2.0 ** (52 if kernel.support > 1 else 46)
        if max(-atoms.x[0], atoms.x[-1]) > farthest:
            lost = np.abs(atoms.x) > farthest
            lines += self._spread(atoms.only(lost))
            atoms = atoms.only(~lost)
            if not atoms.x.size:
                return None
        if kernel.jumps:
            small = 0 if smoother.log else self.peak() * 1.5 * _MERGING_JUMPS / self.care
            doubt = 2.0**-50 * (h + 2 * smoother.log)
            return [*lines, staircase(atoms, h, small * (atoms.x.size > 2_000), doubt)]

        reach = smoother.reach(h * self.unit) / self.unit
        curvature = (kernel.curvature + 1) * (1 + h) ** 2 if smoother.log else kernel.curvature
        # A short Gaussian curve needs few points, so its lattice can have more of the budget.
        short = kernel.support > 1 and atoms.x[-1] - atoms.x[0] < 400 * h
        lattice = lattice_for(atoms, h, reach, curvature, _LATTICE * (1 + short) / self.care)
        parts = [(atoms, lattice)]
        if lattice.size > _FEW_NODES * min(self.care, 1) and not smoother.log:
            level = self._ceiling(atoms) / self.peak()
            faint, bright = level < self.faint, level >= max(_DIM_LEVEL, self.faint)
            lines += self._spread(atoms.only(faint))
            tiers = [(bright, _LATTICE), (~faint & ~bright, _DIM / _DIM_LEVEL)]
            parts = [
                (part, lattice_for(part, h, reach, curvature, error / self.care))
                for chosen, error in tiers
                if (part := atoms.only(chosen)).x.size
            ]
        if sum(lattice.size for _, lattice in parts) > most_nodes:
            return None
        small = self.peak() * _KINKS / self.care if kernel.kinks and not smoother.log else 0.0
        return lines + [
            convolved(part, kernel, h, reach, lattice, small) for part, lattice in parts
        ]

    def _ceiling(self, atoms: Atoms) -> Floats:
        """Atoms whose ceilings are all below some density sum to less than it, everywhere."""
        heights = self.smoother.kernel(np.abs(np.arange(-6, 7)).clip(0.5) - 0.5)
        return atoms.between(atoms.x, atoms.x + self.h) * (heights.sum() / self.h)

    def _spread(self, atoms: Atoms) -> list[Line]:
        """Bumps too faint or too narrow to draw one by one, as a low line with their area."""
        low, high = self.smoother.low / self.unit, self.smoother.high / self.unit
        inside = atoms.only((atoms.x >= low) & (atoms.x <= high))
        if not inside.x.size:
            return []
        # An atom on a bound is its own mirror image.
        on_bound = (inside.x == low) | (inside.x == high)
        inside = Atoms(inside.x, inside.mass / (1 + on_bound))
        line = averaged(inside, self.h, low, high, 200)
        return [Line(line.x, line.y, float(max(line.y.max(), self._ceiling(atoms).max())))]


def _unlogged(line: Line, unit: float) -> Line:
    """A density of logarithms as the density of the values."""
    grid = np.arange(max(line.x[0], -700), min(line.x[-1], 700), 0.01)
    logs = np.union1d(line.x, grid[np.interp(grid, line.x, line.y) > 0]).clip(-700, 700)
    x = np.exp(logs) / unit
    rising = np.append(True, x[1:] > x[:-1])
    x, y = x[rising], (np.interp(logs, line.x, line.y) / x)[rising]
    return Line(x, y, float(y.max()) * (line.error / float(line.y.max()) + 5e-5))


def _local_average(smoother: Smoother, unit: float) -> Curve:
    atoms = smoother.sample.summary
    atoms = atoms.merged(np.arange(0, atoms.x.size, 1 + atoms.x.size // 2**15))
    pieces = min(max(int(math.sqrt(smoother.sample.n)), 4), 500)
    inner = 1.0 if smoother.log else unit
    low, high = smoother.low / inner, smoother.high / inner
    line = averaged(Atoms(atoms.x / inner, atoms.mass), smoother.h / inner, low, high, pieces)
    line = _unlogged(line, unit) if smoother.log else line
    return Curve(line.x * unit, line.y / unit, math.inf)
