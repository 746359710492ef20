"""The range in which an estimate opens: all of it, unless far values would squeeze the bulk."""

import math
from dataclasses import dataclass

import numpy as np

from .sample import Sample
from .smoother import Smoother


@dataclass(frozen=True)
class DensityView:
    """`below` and `above` are the shares of the sample outside the range."""

    low: float
    high: float
    below: float
    above: float


def bulk(sample: Sample, h: float) -> tuple[float, float]:
    """The first and last value worth showing at bandwidth `h`."""
    atoms = sample.summary
    first, _, third = sample.quartiles
    spread = max(third - first, 3 * h)
    low, high = first - 5 * spread, third + 5 * spread
    if high - low > 6_000 * h:
        # Bumps would be thinner than a pixel, so show the window that holds most of the sample.
        starts = atoms.x[atoms.holding(np.linspace(0, 1, 201))]
        held = atoms.between(starts - 100 * h, starts + 500 * h)
        if held.max() > 0.02 and held.max() * sample.n >= 3:
            start = float(starts[np.argmax(held)])
            ends = start + h * np.array([-100, 500])
            # A long tail runs on past an end of that window, where a cluster would have stopped.
            tails = atoms.between(ends - 50 * h, ends + 50 * h) > 0.002
            wider = np.clip(start + h * np.array([-3_000, 3_000]), low, high)
            low, high = np.where(tails, wider, ends).tolist()
    index = atoms.x.searchsorted(low), atoms.x.searchsorted(high, "right") - 1
    least, most = np.sort(atoms.x[np.clip(index, 0, atoms.x.size - 1)]).tolist()
    return least, most


def opening_view(smoother: Smoother, h: float) -> DensityView:
    least, most = bulk(smoother.sample, h)
    margin = max(min(smoother.kernel.support * 1.1, 3) * h, 0.02 * (most - least))
    if smoother.log:
        first, _, third = np.exp(smoother.sample.quartiles).tolist()
        top = min(most + margin, math.log(third + 5 * max(third - first, third * h)))
        low, high = max(least - margin, smoother.low), min(top, smoother.high)
    else:
        low, high = max(least - margin, smoother.low), min(most + margin, smoother.high)
    shares = smoother.sample.outside(low, high)
    if smoother.log:
        low, high = math.exp(low), math.exp(high)
    return DensityView(low, high, *shares)
