"""The estimator itself: a sample, a kernel and a bandwidth, with bounds, logs and adaptation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..types import Floats, Ints, Real
from .atoms import BLOCK, Atoms, ragged
from .kernels import Kernel
from .sample import Sample

_EXACT_TERMS = 30_000_000
_EXACT_SAMPLE = 2_000_000
_RADII = np.array([0.0, 0.25, 0.5, 0.75, 0.95, 1.5])
_LEVELS = np.linspace(0, 1, 33)


@dataclass(frozen=True, eq=False)
class Smoother:
    """With `log`, the sample, h, bounds and edges are all on the scale of logarithms.

    An observation between two `edges` has its bandwidth multiplied by that stretch's factor.
    """

    sample: Sample
    kernel: Kernel
    h: float
    low: float = -math.inf
    high: float = math.inf
    log: bool = False
    edges: Floats = field(default_factory=lambda: np.empty(0))
    factors: Floats = field(default_factory=lambda: np.ones(1))

    @property
    def bounded(self) -> bool:
        return self.low > -math.inf or self.high < math.inf

    @property
    def plain(self) -> bool:
        return not self.log and not self.edges.size

    def local_h(self, x: Real) -> Real:
        return self.h * self.factors[self.edges.searchsorted(x, "right")]

    def is_flat(self, h: float) -> bool:
        """Whether reflections of so wide a kernel sum to a constant between the bounds."""
        return h > (self.high - self.low) * (3 if self.kernel.support > 1 else 10_000)

    def reach(self, h: float) -> float:
        """How far a kernel is drawn. Division by x moves a Gaussian's peak by h of its sds."""
        return h * min(self.kernel.reach + self.log * h, self.kernel.support)

    @cached_property
    def _anchor(self) -> float:
        return float(self.sample.summary.x[0])

    def _per_log(self, x: Floats) -> Real:
        """The density of logs that stands for a drawn density of 1 at x, up to a constant."""
        return np.exp(np.minimum(x - self._anchor, 600)) if self.log else 1.0

    def least_peak(self, atoms: Atoms) -> float:
        """Roughly the peak, and below it, from the mass near a few of the atoms."""
        x = atoms.x[atoms.holding(_LEVELS)][:, None]
        h = self.local_h(x)
        heights = self.kernel(_RADII)
        near = atoms.between(x - h * _RADII, x + h * _RADII)
        drawn = near @ (heights - np.append(heights[1:], 0)) / h[:, 0] / self._per_log(x[:, 0])
        peak = float(drawn.max()) / (2 if self.edges.size else 1)
        return peak if self.log else max(peak, 1 / (self.high - self.low))

    def runs(self, atoms: Atoms, error: float, most: float, *, light: bool = False) -> Ints | None:
        """Runs of atoms that can be merged while moving the estimate by `error` × its peak.

        Merging runs of mass m and width d moves it by at most max(md) × variation(K′)/(4h²).
        With `light`, runs of any width pass if they are too light to matter, at twice the error.
        """
        allowed = error * self.least_peak(atoms)

        def parts(low: Floats, high: Floats, mass: Floats) -> Floats:
            h = self.local_h(low) if self.edges.size else self.h
            share = mass / (allowed * h * self._per_log(low))
            if self.log:
                share *= np.exp(h) * (1 + h) ** 2
            width = (high - low) / h
            if self.kernel.jumps:
                wanted = share / 2
            else:
                wanted = np.sqrt(share * width * (self.kernel.slope_variation / 4))
                wanted = np.minimum(wanted, share * self.kernel(0.0)) if light else wanted
            # On the data's own scale a wide run of logs would misplace area.
            return np.maximum(wanted, width) if self.log else wanted

        return atoms.runs(parts, atoms.x.searchsorted(self.edges), most)

    def layers(self, atoms: Atoms) -> Iterator[tuple[float, Atoms]]:
        """Each bandwidth in use, with its atoms."""
        if not self.edges.size:
            yield self.h * float(self.factors[0]), atoms
            return
        local = self.local_h(atoms.x)
        for h in np.unique(local).tolist():
            yield h, atoms.only(local == h)

    def images(self, x: Floats, reach: float) -> Iterator[Floats]:
        """Positions and their mirror images in the bounds, a few rows of them at a time."""
        mirrors = [end + (end - x) for end in (self.low, self.high) if math.isfinite(end)]
        yield np.array([x, *mirrors])
        length = self.high - self.low
        if reach < length:
            return
        shifts = 2 * length * np.arange(1, math.ceil(reach / length / 2) + 1)[:, None]
        for some in np.array_split(shifts, min(1 + shifts.size * x.size // 2**18, shifts.size)):
            yield np.concatenate([x - some, x + some, mirrors[0] - some, mirrors[1] + some])

    def reflected(self, atoms: Atoms, reach: float) -> Atoms:
        """The atoms, with those of their mirror images that reach inside the bounds."""
        if not self.bounded:
            return atoms
        places, masses = [], []
        for rows in self.images(atoms.x, reach):
            near = (rows >= self.low - reach) & (rows <= self.high + reach)
            places.append(rows[near])
            masses.append(np.broadcast_to(atoms.mass, rows.shape)[near])
        x = np.concatenate(places)
        order = np.argsort(x, kind="stable")
        return Atoms(x[order], np.concatenate(masses)[order])

    def working_scale(self, points: Floats) -> tuple[Floats, Floats]:
        """Points on the sample's scale, and the factor from its density to theirs (0 outside)."""
        if self.log:
            safe = np.where(points > 1e-307, points, 1.0)
            points, factor = np.log(safe), (points > 1e-307) / safe
        else:
            factor = np.ones(points.shape)
        return points, factor * ((points >= self.low) & (points <= self.high))

    def density(self, points: Floats) -> Floats:
        """The sum over all observations; to 10⁻⁶ of the peak if it has very many terms."""
        points, factor = self.working_scale(points)
        smooth = self.plain and not (self.kernel.kinks or self.kernel.jumps)
        if smooth and self.sample.size > _EXACT_SAMPLE:
            atoms = self.sample.atoms(self.h * math.sqrt(8e-6 / self.kernel.curvature))
        else:
            atoms = self.sample.exact
        widest = self.h * float(self.factors.max())
        copies = 1 + min(widest / (self.high - self.low), 10_000) * self.kernel.support
        terms = atoms.x.size * copies * max(points.size, 100 * (self.bounded or not self.plain))
        support = self.kernel.support
        if terms > _EXACT_TERMS / 10:
            support = min(support, 9 + self.log * widest)
        if terms > _EXACT_TERMS:
            starts = self.runs(atoms, 1e-6, atoms.x.size / 2)
            atoms = atoms if starts is None else atoms.merged(starts)
        total = np.zeros(points.shape)
        for h, layer in self.layers(atoms):
            if self.is_flat(h):
                total += layer.mass.sum() / (self.high - self.low)
            else:
                near = self.reflected(layer, support * h)
                total += _kernel_sums(near, points, self.kernel, h, support) / h
        return total * factor

    def bumps(self, x: Floats, points: Floats) -> Floats:
        """The density at `points` (columns) of the bump of an observation at each `x` (rows)."""
        points, factor = self.working_scale(points)
        total = np.zeros((x.size, points.size))
        local = self.local_h(x)
        for h in np.unique(local).tolist():
            rows, reach = local == h, self.reach(h) * 2
            if self.is_flat(h):
                total[rows] = 1 / (self.high - self.low)
                continue
            for image in (row for some in self.images(x[rows], reach) for row in some):
                if image.min() < self.high + reach and image.max() > self.low - reach:
                    with np.errstate(over="ignore"):
                        total[rows] += self.kernel((points - image[:, None]) / h) / h
        return total * factor


def _kernel_sums(atoms: Atoms, points: Floats, kernel: Kernel, h: float, support: float) -> Floats:
    """Σ w K((point − x)/h) over the atoms within reach of each point."""
    x, mass, reach = atoms.x, atoms.mass, support * h * (1 + 1e-9)
    first, end = x.searchsorted(points - reach), x.searchsorted(points + reach, "right")
    sums = np.zeros(points.size)
    crowded = end - first > 1024
    for row in np.flatnonzero(crowded):
        start, stop, point = first[row], end[row], points[row]
        if kernel.jumps:  # only atoms at the window's very ends need looking at
            low, high = x.searchsorted([point - 0.999999 * h, point + 0.999999 * h])
            low = min(x.searchsorted(x[low], "right") if low < stop else low, high)
            sums[row] = (atoms.before(high) - atoms.before(low)) / 2
            spans = [(start, low), (high, stop)]
        else:
            spans = [(at, min(at + BLOCK, stop)) for at in range(start, stop, BLOCK)]
        sums[row] += sum((kernel((point - x[a:b]) / h) * mass[a:b]).sum() for a, b in spans)
    sparse = np.flatnonzero(~crowded)
    for rows in np.array_split(sparse, 1 + int((end - first)[sparse].sum()) // BLOCK):
        owner, rank = ragged(end[rows] - first[rows])
        index = first[rows][owner] + rank
        terms = kernel((points[rows][owner] - x[index]) / h) * mass[index]
        sums[rows] = np.bincount(owner, terms, rows.size)
    return sums
