"""Where the values can lie: an interval, which may be the whole line, or a circle.

A kernel near an end spills over it. Each domain makes up for that by continuing the sample beyond
its ends, so that the estimate is still an ordinary kernel sum and cannot go negative.

On a circle the continuation is the sample itself, a period later. At a bound it is the sample's
mirror image (Schuster 1985). Plain mirroring forces the estimate to meet the bound level, which is
a bias of order h wherever the density is steep. So the images are weighted to continue the
density's slope: if log f rises at the rate s away from the bound, then f(−d) = f(d) exp(−2sd). The
slope comes from a local log-linear fit (Loader 1996; Hjort and Jones 1996).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

import numpy as np

from .. import checks
from ..errors import InputError
from ..types import Floats
from . import limits
from .data.sample import Sample
from .data.weighted import WeightedValues
from .kernels import Kernel

Bounds: TypeAlias = tuple[float | None, float | None]
# Rows of positions, one column a value, and the factors on those values' weights.
Images: TypeAlias = Iterator[tuple[Floats, Floats]]

_HEAVIEST_IMAGE = 4.0  # a fitted slope is not trusted far beyond the bound
_WINDOW_REACH = 5  # in sds of the window of the local fit


@dataclass(frozen=True)
class Domain(ABC):
    """The range of an estimate, from `low` to `high`, and what happens at its ends."""

    low: float = -math.inf
    high: float = math.inf

    @property
    def length(self) -> float:
        return self.high - self.low

    @property
    def bounded(self) -> bool:
        return self.low > -math.inf or self.high < math.inf

    @property
    def period(self) -> float | None:
        return None

    @abstractmethod
    def images(self, x: Floats, reach: float) -> Images:
        """The positions themselves, then their images up to `reach` beyond the ends."""

    @abstractmethod
    def admit(self, sample: Sample) -> Sample:
        """The sample with every value between the ends, or an InputError."""

    def wrap(self, points: Floats) -> Floats:
        """The points between the ends that stand for these."""
        return points

    def unrolled(self, sample: Sample) -> tuple["Domain", Sample]:
        """The domain and the sample, laid on a line so that the sd and quartiles make sense."""
        return self, sample

    def fitted(self, sample: Sample, sd: float) -> "Domain":
        """The domain with its images suited to this sample, for a Gaussian kernel of this `sd`."""
        return self

    @abstractmethod
    def cuts_density(self, sample: Sample, h: float) -> bool:
        """Whether the density seems to be well above 0 at an end, at this bandwidth."""

    def with_slope_errors(self, errors: float) -> list["Domain"]:
        """The domain with its fitted slopes moved down and up by so many standard errors."""
        return []

    def extra_area(self, data: WeightedValues, kernel: Kernel, h: float) -> float:
        """The area that the images bring in, less the area that spills out."""
        return 0.0

    def continued(self, data: WeightedValues, reach: float) -> WeightedValues:
        """The data, with those of their images that lie within `reach` of the ends."""
        if not self.bounded:
            return data
        places, masses = [], []
        for rows, factors in self.images(data.x, reach):
            near = (rows >= self.low - reach) & (rows <= self.high + reach)
            places.append(rows[near])
            masses.append((data.mass * factors)[near])
        x = np.concatenate(places)
        order = np.argsort(x, kind="stable")
        return WeightedValues(x[order], np.concatenate(masses)[order])


@dataclass(frozen=True)
class Slope:
    """The rate at which log f rises away from a bound: as `used`, and as `fitted` ± `error`."""

    used: float = 0.0
    fitted: float = 0.0
    error: float = 0.0

    def image_weights(self, distance: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp((-2 * self.used * distance).clip(-50, math.log(_HEAVIEST_IMAGE)))


@dataclass(frozen=True)
class Interval(Domain):
    """Values between two bounds, either of which may be infinite."""

    slopes: tuple[Slope, Slope] = (Slope(), Slope())

    def _ends(self) -> list[tuple[float, Slope]]:
        ends = zip((self.low, self.high), self.slopes, strict=True)
        return [(end, slope) for end, slope in ends if math.isfinite(end)]

    def images(self, x: Floats, reach: float) -> Images:
        mirrored = [end + (end - x) for end, _ in self._ends()]
        weights = [slope.image_weights(np.abs(x - end)) for end, slope in self._ends()]
        yield np.array([x, *mirrored]), np.array([np.ones(x.size), *weights])
        if reach < self.length:
            return
        # A kernel this wide is mirrored again in the opposite bound, and so on.
        for shifts in _shifts(2 * self.length, reach, x.size):
            rows = np.concatenate(
                [x - shifts, x + shifts, mirrored[0] - shifts, mirrored[1] + shifts]
            )
            yield rows, np.ones(rows.shape)

    def admit(self, sample: Sample) -> Sample:
        if self.bounded:
            least, most = sample.extremes
            if least < self.low or most > self.high:
                stray = least if least < self.low else most
                raise InputError("bounds", f"must hold all the data, but {stray:.15g} lies outside")
        return sample

    def fitted(self, sample: Sample, sd: float) -> "Interval":
        # A window that reaches the other bound says nothing about the slope at this one.
        trust = min(4 - 12 * sd / self.length, 1)
        if not self.bounded or trust <= 0:
            return self
        low, high = (_slope_at(end, sample, sd, trust) for end in (self.low, self.high))
        return replace(self, slopes=(low, high))

    def cuts_density(self, sample: Sample, h: float) -> bool:
        # One that climbs steeply from a bound is on its way to 0 there.
        slopes = [_slope_at(end, sample, h, 1) for end in (self.low, self.high)]
        return any(slope.error and slope.fitted * h < 0.3 for slope in slopes)

    def with_slope_errors(self, errors: float) -> list[Domain]:
        low, high = self.slopes
        if not (low.error or high.error):
            return []
        return [
            replace(
                self,
                slopes=(Slope(low.fitted + z * low.error), Slope(high.fitted + z * high.error)),
            )
            for z in (-errors, errors)
        ]

    def extra_area(self, data: WeightedValues, kernel: Kernel, h: float) -> float:
        extra = 0.0
        for end, slope in self._ends():
            if slope.used:
                distance, mass = _near(data, end, 1.5 * kernel.reach * h)
                extra += float(
                    (slope.image_weights(distance) - 1) * kernel.tail(distance / h) @ mass
                )
        return extra


@dataclass(frozen=True)
class Circle(Domain):
    """Values that repeat with a period, such as angles: `low` and `high` are the same place."""

    @property
    def period(self) -> float:
        return self.length

    def images(self, x: Floats, reach: float) -> Images:
        yield x[None], np.ones((1, x.size))
        for shifts in _shifts(self.length, reach, x.size):
            rows = np.concatenate([x - shifts, x + shifts])
            yield rows, np.ones(rows.shape)

    def admit(self, sample: Sample) -> Sample:
        least, most = sample.extremes
        if self.low <= least and most < self.high:
            return sample
        return replace(sample, values=self.wrap(sample.values))

    def cuts_density(self, sample: Sample, h: float) -> bool:
        return sample.extremes[1] - sample.extremes[0] > self.length - 6 * h

    def wrap(self, points: Floats) -> Floats:
        wrapped = self.low + (points - self.low) % self.length
        return np.where(wrapped < self.high, wrapped, self.low)  # rounding can land on `high`

    def unrolled(self, sample: Sample) -> tuple[Domain, Sample]:
        """Cut opposite the circular mean, so that nothing depends on where the clock starts."""
        data, turn = sample.binned, 2 * math.pi / self.length
        mean = float(np.angle(np.exp(1j * turn * data.x) @ data.mass)) / turn
        return self.cut_at(mean - self.length / 2, sample)

    def cut_at(self, place: float, sample: Sample) -> tuple[Domain, Sample]:
        circle = Circle(place, place + self.length)
        return circle, circle.admit(sample)


def placed(sample: Sample, bounds: Bounds | None, period: float | None) -> tuple[Domain, Sample]:
    """The domain that a caller's `bounds` and `period` describe, and the sample within it."""
    domain = _domain_of(sample, bounds, period)
    return domain, domain.admit(sample)


def wrap_sample(sample: Sample, period: float) -> Sample:
    """Move each value by whole periods, to lie from 0 up to the period.

    Parameters
    ----------
    sample : Sample
        From `prepare_sample`.
    period : float
        Such as 24 for hours of the day.

    Returns
    -------
    Sample
    """
    return placed(sample, None, period)[1]


def _domain_of(sample: Sample, bounds: Bounds | None, period: float | None) -> Domain:
    if period is not None:
        if bounds is not None:
            raise InputError("period", "cannot be combined with bounds, since a circle has no ends")
        period = checks.positive.one("period", sample.duration("period", period))
        within = 1 / limits.MAGNITUDE <= period <= limits.MAGNITUDE
        checks.require("period", period, within, "between 1e-300 and 1e300")
        return Circle(0.0, period)
    if bounds is None:
        return Interval()
    if np.shape(np.array(bounds, dtype=object)) != (2,):
        raise InputError("bounds", f"must be a pair (low, high), got {bounds!r}")
    low, high = (
        open_end if end is None else checks.single("bounds", sample.numbers("bounds", end))
        for end, open_end in zip(bounds, (-math.inf, math.inf), strict=True)
    )
    if not low < high:
        raise InputError("bounds", f"must have low below high, got {low:.15g} and {high:.15g}")
    return Interval(low, high)


def _shifts(step: float, reach: float, values: int) -> list[Floats]:
    """The multiples of `step` up to `reach`, as columns short enough to hold in memory."""
    shifts = step * np.arange(1, max(math.ceil(reach / step), 1) + 1)[:, None]
    return np.array_split(shifts, min(1 + shifts.size * values // 2**18, shifts.size))


def _near(data: WeightedValues, end: float, reach: float) -> tuple[Floats, Floats]:
    """The distances from a bound, and the masses, of the values within `reach` of it."""
    near = slice(data.x.searchsorted(end - reach), data.x.searchsorted(end + reach, "right"))
    return np.abs(data.x[near] - end), data.mass[near]


def _slope_at(end: float, sample: Sample, sd: float, trust: float) -> Slope:
    """Fit f(d) ∝ exp(s·d) to the distances d from a bound, under a Gaussian window.

    Under that model the windowed distances follow a normal law cut off at 0, so their mean gives
    the slope. That is then pulled towards 0 by its own standard error, in the manner of
    James and Stein, so that a flat density pays almost nothing for the fit.
    """
    if math.isinf(end):
        return Slope()
    distance, mass = _near(sample.binned_within(sd / 8), end, _WINDOW_REACH * sd)
    if not distance.size:
        return Slope()
    u = distance / sd
    window = mass * np.exp(-0.5 * u * u)
    slope = float(np.interp(window @ u / window.sum(), *_slopes_by_mean()))
    error = 1.13 / math.sqrt(sample.n * window.sum())  # the delta method, at a flat density
    used = slope * max(1 - error**2 / max(slope**2, 1e-300), 0)
    return Slope(trust * used / sd, trust * slope / sd, trust * min(error, 1) / sd)


@cache
def _slopes_by_mean() -> tuple[Floats, Floats]:
    """The mean t + φ(t)/Φ(t) of N(t, 1) cut off at 0, and t, over the slopes that are allowed."""
    t = np.linspace(-1.5, 4, 111)
    twice_cdf = np.array([math.erfc(-each / math.sqrt(2)) for each in t])
    return t + math.sqrt(2 / math.pi) * np.exp(-0.5 * t * t) / twice_cdf, t
