"""Densities on one window, ready to draw, however their scales differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..probability.distributions import DistributionLike, as_distribution
from ..types import Floats

_LEVELS = np.array([5e-4, 1 - 5e-4])
# A law is left partly outside the window if it would stretch that by more than this.
_STRETCH = 12


@dataclass(frozen=True, eq=False)
class DensityCurves:
    """One `x` and `density` a law. `top` is a height that ignores unbounded peaks."""

    window: tuple[float, float]
    top: float
    x: list[Floats]
    density: list[Floats]


def density_curves(distributions: Sequence[DistributionLike], leading: int) -> DensityCurves:
    """The first `leading` laws are shown whole, and the others if they fit."""
    laws = [as_distribution("distributions", law) for law in distributions]
    spans = [[part.quantile(_LEVELS) for _, part in law.parts] for law in laws]
    cores = [
        [span for span, (weight, _) in zip(own, law.parts, strict=True) if weight > 0.01]
        for own, law in zip(spans, laws, strict=True)
    ]
    ends = np.concatenate(cores[:leading])
    low, high = ends.min(), ends.max()
    room = _STRETCH * (high - low)
    for span in (span for core in cores[leading:] for span in core):
        if max(high, span[1]) - min(low, span[0]) <= room:
            low, high = min(low, span[0]), max(high, span[1])
    pad = max((high - low) / 15, 1e-13 * abs(high), 1e-3 * np.nan_to_num(laws[0].sd, posinf=0))
    whole = high - low > 0.4 * np.ptp(laws[0].support)
    low, high = laws[0].support if whole else np.clip([low - pad, high + pad], *laws[0].support)
    common, top, xs, densities = np.linspace(low, high, 161), 0.0, [], []
    for law, own in zip(laws, spans, strict=True):
        x = np.union1d(
            common, [np.linspace(1.2 * a - 0.2 * b, 1.2 * b - 0.2 * a, 90) for a, b in own]
        )
        x = x[(x >= law.support[0]) & (x <= law.support[1])]
        density = law.pdf(x)
        seen = (x >= low) & (x <= high) & np.isfinite(density)
        for end in x[np.isinf(density)]:
            seen &= np.abs(x - end) > (high - low) / 100
        top = max(top, density[seen].max(initial=0))
        xs.append(x)
        densities.append(density)
    top = top or 1 / (high - low)
    return DensityCurves(
        (low, high), top, xs, [np.minimum(density, 50 * top) for density in densities]
    )
