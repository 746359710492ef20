"""Sums of Gaussian derivatives over all pairs of observations, from the sample's spectrum.

ψᵣ(g) = ΣΣ wᵢwⱼ φ⁽ʳ⁾((Xᵢ − Xⱼ)/g)/gʳ⁺¹ is a weighted integral of |Σ w exp(iωX)|². One FFT serves
every g within a factor of four, after which each ψᵣ(g) is a short dot product.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..types import Floats
from .atoms import Atoms
from .lattice import Lattice
from .sample import Sample

_BAND = 4
_STEPS = 6  # lattice steps in a band's smallest g
_MARGIN = 6 * _BAND * _STEPS  # half the distance at which a pair stops counting, in steps
_MOST_NODES = 2**20
_FREQUENCIES = 512


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Power at squared frequencies, in units of the bandwidth `unit`."""

    unit: float
    squares: Floats
    power: Floats

    def pair_sum(self, order: int, g: float) -> float:
        """gʳ⁺¹|ψᵣ(g)| for an even order r, which no choice of units can overflow."""
        ratio = g / self.unit
        exponent = self.squares * (ratio * ratio)
        terms = np.exp(-0.5 * exponent)
        for _ in range(order // 2):
            terms *= exponent
        return ratio * float(terms @ self.power)


def self_pair(order: int) -> float:
    """|φ⁽ʳ⁾(0)|: what an observation paired with itself adds to a pair sum, over w²."""
    return math.prod(range(1, order, 2)) / math.sqrt(2 * math.pi)


class Pairs:
    """The spectra of one sample, each made when a bandwidth first calls for it."""

    def __init__(self, sample: Sample, unit: float) -> None:
        self.sample, self.n, self._unit = sample, sample.n, unit
        self._spectra: dict[int, Spectrum] = {}

    def spectrum(self, g: float) -> Spectrum:
        """A spectrum that is accurate from `g` to √2 `g`."""
        band = math.floor((math.log(g) - math.log(self._unit)) / math.log(_BAND))
        if band not in self._spectra:
            unit = math.exp(math.log(self._unit) + band * math.log(_BAND))
            self._spectra[band] = _spectrum(self.sample, unit)
        return self._spectra[band]

    def pair_sum(self, order: int, g: float) -> float:
        return self.spectrum(g).pair_sum(order, g)


def _spectrum(sample: Sample, unit: float) -> Spectrum:
    step = unit / _STEPS
    atoms = sample.atoms(step / 2)
    if atoms.x.size > 2**15:
        atoms = atoms.merged(atoms.runs_of_width(step / 4))
    lattice, lone = Lattice.over(atoms.x, step, _MARGIN), 0.0
    if lattice.size > _MOST_NODES:
        atoms, lone = _crowded(atoms, step)
        lattice = Lattice.over(atoms.x, step, _MARGIN)

    # A quadratic spline blurs every atom alike, wherever it falls, so the blur can be divided out.
    node = (lattice.places + 0.5).astype(np.int64)
    offset = lattice.places - node
    size = _fast_size(lattice.size)
    moment = atoms.mass * offset
    mass, first, second = (
        np.bincount(node, m, size) for m in (atoms.mass, moment, moment * offset)
    )
    bins, side = 0.75 * mass - second, 0.125 * mass + 0.5 * second
    bins[1:] += (side + 0.5 * first)[:-1]
    bins[:-1] += (side - 0.5 * first)[1:]

    transform = np.fft.rfft(bins)[: size // 4]
    half_angle = np.arange(transform.size) * (math.pi / size)
    half_angle[0] = 1e-100
    blur = (np.sin(half_angle) / half_angle) ** 2
    power = ((transform.real**2 + transform.imag**2) / (blur * blur * blur) + lone) / size
    power *= 2 * _STEPS
    power[0] /= 2
    squares = (2 * _STEPS * half_angle) ** 2
    if power.size > 4 * _FREQUENCIES:
        starts = np.unique(np.geomspace(1, power.size, 4 * _FREQUENCIES).astype(np.int64)) - 1
        power += 1e-200
        moments, power = np.add.reduceat(power * squares, starts), np.add.reduceat(power, starts)
        squares = moments / power
    return Spectrum(unit, squares, power)


def _crowded(atoms: Atoms, step: float) -> tuple[Atoms, float]:
    """The atoms of the fullest stretches, and Σw² of the rest, which pair only with themselves."""
    starts = atoms.runs_of_width(2 * _MARGIN * step)
    mass, squares = (np.add.reduceat(m, starts) for m in (atoms.mass, atoms.mass**2))
    kept = np.zeros(starts.size, dtype=bool)
    kept[np.argsort(squares - mass**2)[: _MOST_NODES // (2 * _MARGIN)]] = True
    chosen = kept.repeat(np.diff(starts, append=atoms.x.size))
    return atoms.only(chosen), float(squares[~kept].sum())


def _fast_size(least: int) -> int:
    return min(factor << (-(-least // factor) - 1).bit_length() for factor in (4, 5, 6))
