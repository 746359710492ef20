"""The range that holds the bulk of a sample: all of it, unless far values would dwarf the rest."""

import numpy as np

from .sample import Sample


def bulk(sample: Sample, h: float) -> tuple[float, float]:
    """The first and last value within five interquartile ranges of the quartiles, as a rule."""
    data = sample.binned
    first, _, third = sample.quartiles
    spread = max(third - first, 3 * h)
    low, high = first - 5 * spread, third + 5 * spread
    if high - low > 6_000 * h:
        # That is too wide to resolve h, as with far-apart clusters: take the fullest window.
        starts = data.x[data.index_at(np.linspace(0, 1, 201))]
        held = data.mass_between(starts - 100 * h, starts + 500 * h)
        if held.max() > 0.02 and held.max() * sample.n >= 3:
            start = float(starts[np.argmax(held)])
            ends = start + h * np.array([-100, 500])
            # A long tail runs on past an end of that window, where a cluster would have stopped.
            tails = data.mass_between(ends - 50 * h, ends + 50 * h) > 0.002
            wider = np.clip(start + h * np.array([-3_000, 3_000]), low, high)
            low, high = np.where(tails, wider, ends).tolist()
    index = data.x.searchsorted(low), data.x.searchsorted(high, "right") - 1
    least, most = np.sort(data.x[np.clip(index, 0, data.x.size - 1)]).tolist()
    return least, most
