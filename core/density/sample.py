"""A sample, checked once and summarised so that later work does not grow with its size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..types import Floats, Ints, Real
from . import limits
from .atoms import BLOCK, Atoms
from .binning import bin_values, plan_grid
from .ties import Ties, find_ties

_FINER = 8


@dataclass(frozen=True, eq=False)
class Sample:
    """Made by `prepare_sample`. Its summaries are computed on first use and then kept."""

    values: Floats
    weights: Floats | None  # positive, with sum 1
    n: float  # the effective size: 1/Σw², or the total of weights that are counts
    counts: bool = False
    missing: int = 0
    weightless: int = 0
    name: str = ""

    @property
    def size(self) -> int:
        return self.values.size

    @cached_property
    def exact(self) -> Atoms:
        if self.weights is None:
            return Atoms(np.sort(self.values))
        order = np.argsort(self.values)
        return Atoms(self.values[order], self.weights[order])

    @cached_property
    def summary(self) -> Atoms:
        """The cheapest atoms that describe the sample well."""
        grid = plan_grid(self.values)
        return self.exact if grid is None else bin_values(self.values, self.weights, grid)

    @cached_property
    def _finer(self) -> Atoms:
        grid = plan_grid(self.values)
        assert grid is not None
        return bin_values(self.values, self.weights, grid.finer(_FINER))

    def atoms(self, blur: float) -> Atoms:
        """The cheapest atoms whose blur is at most that given."""
        if self.summary.blur <= blur:
            return self.summary
        return self._finer if self.summary.blur <= _FINER * blur else self.exact

    @cached_property
    def extremes(self) -> tuple[float, float]:
        if self.summary.blur:
            return float(self.values.min()), float(self.values.max())
        return float(self.exact.x[0]), float(self.exact.x[-1])

    @property
    def point_mass(self) -> float | None:
        """The sample's one value, if it has no other."""
        x = self.summary.x
        return float(x[0]) if x[0] == x[-1] else None

    def quantile(self, level: Real) -> Floats:
        """R's default quantile, with weights: the mean of the values in a window of mass 1/n."""
        atoms = self.summary
        level = np.asarray(level, dtype=np.float64)
        start = level * (1 - 1 / self.n)
        if atoms.blur:
            middle = start + 0.5 / self.n
            index = atoms.holding(middle)
            within = (middle - atoms.before(index)) / atoms.mass[index] - 0.5
            return atoms.x[index] + atoms.blur * within
        if atoms.weights is None:
            place = level * (self.size - 1)
            index = place.astype(np.int64)
            low, high = atoms.x[index], atoms.x[np.minimum(index + 1, self.size - 1)]
            return low + (place - index) * (high - low)
        means = [_window_mean(atoms, low, 1 / self.n) for low in start.ravel()]
        return np.reshape(means, level.shape)

    @cached_property
    def quartiles(self) -> tuple[float, float, float]:
        low, middle, high = self.quantile([0.25, 0.5, 0.75]).tolist()
        return low, middle, high

    @property
    def iqr(self) -> float:
        return self.quartiles[2] - self.quartiles[0]

    @cached_property
    def sd(self) -> float:
        atoms, centre = self.summary, self.quartiles[1]
        unit = float(atoms.x[-1] - atoms.x[0])
        if not unit or self.n <= 1:
            return 0.0
        mean = square = 0.0
        for first in range(0, atoms.x.size, BLOCK):
            offset = (atoms.x[first : first + BLOCK] - centre) / unit
            weighted = offset * atoms.mass[first : first + BLOCK]
            mean, square = mean + weighted.sum(), square + (weighted * offset).sum()
        variance = max(square - mean**2, 0) + (atoms.blur / unit) ** 2 / 12
        return unit * math.sqrt(variance * self.n / (self.n - 1))

    @cached_property
    def ties(self) -> Ties:
        if self.summary.blur:  # only samples without marked ties are binned
            return Ties()
        return find_ties(self.exact, self.n if self.counts else None)

    @property
    def rounding_step(self) -> float:
        return self.ties.step

    def outside(self, low: float, high: float) -> tuple[float, float]:
        """The shares of the sample below `low` and above `high`."""
        x, before = self.summary.x, self.summary.before
        above = before(x.size) - before(x.searchsorted(high, "right"))
        return float(before(x.searchsorted(low))), float(above)

    def squared_weights(self, starts: Ints) -> Floats:
        """Σw² over the observations in each run of the exact atoms."""
        atoms = self.exact
        if self.weights is None or self.counts:
            return np.diff(atoms.before(np.append(starts, self.size))) / self.n
        return np.add.reduceat(atoms.mass**2, starts)

    @cached_property
    def _logarithms(self) -> "Sample":
        checks.require("data", self.extremes[0], self.extremes[0] > 0, "positive on a log scale")
        same = self.weights, self.n, self.counts, self.missing, self.weightless, self.name
        return Sample(np.log(self.values), *same)

    def logarithms(self) -> "Sample":
        """The sample of natural logarithms."""
        return self._logarithms

    def without(self, values: Floats) -> "Sample":
        kept = ~np.isin(self.values, values)
        if self.weights is None:
            return prepare_sample(self.values[kept])
        return prepare_sample(self.values[kept], self.weights[kept] * self.n, counts=self.counts)


def _window_mean(atoms: Atoms, start: float, mass: float) -> float:
    first, last = atoms.holding(np.array([start, start + mass]))
    edges = np.clip(atoms.cumulative[first : last + 2], start, start + mass)
    shares, x = np.diff(edges), atoms.x[first : last + 1]
    shares[shares < 1e-7 * mass] = 0  # rounding must not let a far outlier in
    anchor = x[np.argmax(shares)]
    return float(anchor + (x - anchor) @ shares / (shares.sum() or 1))


def prepare_sample(
    data: "ArrayLike | Sample",
    weights: ArrayLike | None = None,
    *,
    counts: bool = False,
    name: str = "",
) -> Sample:
    """Check data once, for any number of estimates. NaN and None are counted as missing.

    Weights are relative, and the sample is worth (Σw)²/Σw² observations. With `counts` each
    weight is the number of times that its value was seen. The sample keeps a view of `data`.

    >>> sample = prepare_sample([1.5, None, 2.5, 4])
    >>> sample.size, sample.missing
    (3, 1)
    """
    if isinstance(data, Sample):
        if weights is not None:
            raise InputError("weights", "must be given when the sample is prepared")
        return data
    values = _column("data", data)
    given = None if weights is None else _column("weights", weights, values.size)
    if given is None and values.size:
        # The summary's ends show any bad value, which spares clean data a pass of their own.
        sample = Sample(values, None, values.size, name=name)
        if np.all(np.abs(sample.summary.x[[0, -1]]) <= limits.MAGNITUDE):
            return sample
        del sample
    absent = np.isnan(values)
    huge = (values > limits.MAGNITUDE) | (values < -limits.MAGNITUDE)
    checks.require("data", values, ~huge, f"finite and at most {limits.MAGNITUDE:g} in size")
    if given is not None:
        absent |= np.isnan(given)
        checks.require("weights", given, ~((given < 0) | np.isinf(given)), "finite and 0 or more")
    missing = int(np.count_nonzero(absent))
    if missing == values.size:
        raise InputError("data", f"has no values ({missing:,} missing)")
    if given is None:
        return Sample(values[~absent], None, values.size - missing, missing=missing, name=name)
    largest = float(np.max(given, where=~absent, initial=0))
    checks.require("weights", largest, largest > 0, "positive for at least one value")
    kept = ~absent & (given > 1e-100 * largest)
    if not kept.all():
        values, given = values[kept], given[kept]
    shares = given / largest
    total = float(shares.sum())
    shares /= total
    if counts:
        checks.whole("weights", given)
        checks.require("weights", total * largest, total * largest <= 1e15, "at most 1e15 in all")
    n = float(given.sum()) if counts else 1 / float(np.einsum("i,i", shares, shares))
    weightless = kept.size - values.size - missing
    if not counts and shares.min() == shares.max():
        return Sample(values, None, values.size, False, missing, weightless, name)
    return Sample(values, shares, max(n, 1.0), counts, missing, weightless, name)


def _column(name: str, values: ArrayLike, size: int | None = None) -> Floats:
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, checks.floats(name, values))
    column = checks.floats(name, values)
    if getattr(getattr(values, "dtype", None), "kind", "") in ("m", "M"):  # NaT is a huge integer
        column = np.where(column == -(2.0**63), np.nan, column)
    if sum(length != 1 for length in column.shape) > 1:
        raise InputError(name, f"must be one list of numbers, got shape {column.shape}")
    if column.size > limits.VALUES:
        raise InputError(name, f"must have at most {limits.VALUES:,} values, got {column.size:,}")
    if size not in (None, column.size):
        raise InputError(name, f"must have one entry a value, got {column.size:,} for {size:,}")
    return column.reshape(-1)


@dataclass(frozen=True, eq=False)
class GroupedSamples:
    """One sample a group, in order of appearance. Rows without a label or value are `missing`."""

    samples: list[Sample] = field(default_factory=list)
    missing: int = 0


def prepare_groups(
    data: ArrayLike,
    labels: Sequence[str],
    weights: ArrayLike | None = None,
    *,
    counts: bool = False,
) -> GroupedSamples:
    """Split data by their labels, for estimates to overlay. An empty label is a missing one."""
    values = _column("data", data)
    given = None if weights is None else _column("weights", weights, values.size)
    if len(labels) != values.size:
        raise InputError("labels", f"must have one entry a value, got {len(labels):,}")
    names = [name for name in dict.fromkeys(labels) if name != ""]
    if len(names) > limits.GROUPS:
        raise InputError("labels", f"must name at most {limits.GROUPS} groups, got {len(names):,}")
    codes = {name: code for code, name in enumerate(names)} | {"": -1}
    group = np.fromiter(map(codes.__getitem__, labels), np.int8, values.size)
    group[np.isnan(values)] = -1
    samples = [
        prepare_sample(
            values[rows], None if given is None else given[rows], counts=counts, name=str(name)
        )
        for code, name in enumerate(names)
        if (rows := group == code).any()
    ]
    if not samples:
        raise InputError("labels", "must name a group for at least one value")
    return GroupedSamples(samples, int(np.count_nonzero(group < 0)))
