"""The histogram, as a density, over the bulk of a sample or any other range."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..types import Floats
from . import limits
from .sample import Sample, prepare_sample
from .view import bulk


@dataclass(frozen=True, eq=False)
class Histogram:
    """Bins hold their left edge. `shares` are of the whole sample, in the range or not."""

    edges: Floats
    shares: Floats
    width: float

    @property
    def density(self) -> Floats:
        return self.shares / self.width

    @property
    def centres(self) -> Floats:
        return self.edges[:-1] + self.width / 2


def bin_width(data: ArrayLike | Sample) -> float:
    """Freedman and Diaconis's width (Scott's if the IQR is 0), in whole rounding steps."""
    sample = prepare_sample(data)
    width = (2 * sample.iqr or 3.49 * sample.sd or 1.0) * sample.n ** (-1 / 3)
    step = sample.rounding_step
    return step * max(round(width / step), 1) if step else width


def histogram(
    data: ArrayLike | Sample,
    width: float | None = None,
    origin: float = 0.0,
    *,
    span: tuple[float, float] | None = None,
) -> Histogram:
    """Bins with edges at origin + k·width that cover `span`, by default the sample's bulk.

    >>> histogram([2.1, 2.8, 3.3, 4.0, 5.2], width=1).density.round(3).tolist()
    [0.4, 0.2, 0.2, 0.2]
    """
    sample = prepare_sample(data)
    width = checks.positive("width", bin_width(sample) if width is None else width)
    origin = checks.finite("origin", origin)
    low, high = bulk(sample, width) if span is None else checks.finite("span", span).tolist()
    checks.require("span", high, high >= low, "a range from low to high")
    if span is None and sample.summary.blur:
        blur, (least, most) = sample.summary.blur, sample.extremes
        low, high = max(low - blur, least), min(high + blur, most)
    least = max((high - low) / limits.HISTOGRAM_BINS, 1e-14 * max(-low, high), 1e-300)
    checks.require("width", width, width >= least, f"at least {least:.3g} for this range")
    # A value that is on an edge in decimals belongs to its right, whatever floats make of it.
    slack = 1e-9 * width
    if abs(origin - low) > 1e6 * width:
        origin = low - math.fmod(low - origin, width)
    first, last = (math.floor((end - origin + slack) / width) for end in (low, high))
    edges = origin + width * np.arange(first, last + 2)
    atoms = sample.exact
    return Histogram(edges, np.diff(atoms.before(atoms.x.searchsorted(edges - slack))), width)


def value_bars(data: ArrayLike | Sample, span: tuple[float, float]) -> Histogram:
    """One bar for each possible value of rounded data, or for a few if there are very many."""
    sample = prepare_sample(data)
    step = sample.rounding_step
    checks.require("data", step, step > 0, "rounded to a step above 0")
    common = float(sample.exact.x[sample.exact.holding(0.5)])
    steps = max(math.ceil((span[1] - span[0]) / step / 1_000), 1)
    return histogram(sample, step * steps, common - step / 2, span=span)
