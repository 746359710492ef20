"""How a conclusion depends on the prior's mean and strength."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks
from ..errors import InputError
from ..estimation import numerics
from ..estimation.distributions import Beta, Distribution, Gamma
from ..estimation.mixture import Mixture
from ..estimation.models import Improper, Model, posterior
from ..types import Floats, Real
from .line import on_line

_MEANS, _STRENGTHS = 49, 41


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """`values[i, j]` is the quantity at `strengths[i]` and `means[j]`; `value` is the prior's own.

    The conclusion is that the quantity exceeds `cut`. It flips along `flip_means` (one for each
    strength, NaN if off the map), and at `flip_strength` if the prior keeps its mean.
    """

    threshold: float
    level: float | None
    cut: float
    value: float
    mean: float | None
    strength: float | None
    means: Floats
    strengths: Floats
    values: Floats
    flip_means: Floats
    flip_mean: float | None
    flip_strength: float | None

    @property
    def flips(self) -> bool:
        return not np.isnan(self.flip_means).all()


def prior_sensitivity(
    model: Model[Any],
    prior: Distribution | Improper,
    total: float,
    threshold: float,
    level: float | None = None,
) -> Sensitivity:
    """Map the estimate against `threshold`; or, given a `level`, P(θ > threshold) against that.

    In a mixture the first component varies and the others stay.
    """
    own = posterior(model, prior, total)
    threshold = checks.finite("threshold", threshold)
    low, high = own.support
    if not low < threshold < high:
        raise InputError("threshold", f"must lie between {low:g} and {high:g}, got {threshold:g}")
    cut = threshold if level is None else checks.fraction("level", level)

    def quantity(law: Distribution) -> Real:
        return law.mean if level is None else law.sf(threshold)

    def under(mean: Real, strength: Real) -> Real:
        varied = model.prior_with(*np.broadcast_arrays(mean, strength))
        if isinstance(prior, Mixture):
            varied = Mixture(prior.weights, [varied, *prior.components[1:]])
        return quantity(model.revise(varied, total))

    first = prior.components[0] if isinstance(prior, Mixture) else prior
    mean, strength = (
        (None, None) if isinstance(first, Improper) else (first.mean, model.prior_worth(first))
    )
    means = _mean_grid(model, own, [threshold, own.mean, own.mean if mean is None else mean])
    sizes = [max(model.n, 1), strength or 1]
    strengths = np.geomspace(min(sizes) / 10, max(sizes) * 30, _STRENGTHS)
    values = under(means, strengths[:, None])
    rows = np.append(strengths, strength or 1)[:, None]
    flips = _crossings(lambda m: under(m, rows) > cut, means, len(rows))
    along = np.nan
    if mean is not None:
        along = _crossings(lambda s: under(mean, s) > cut, strengths, 1)[0]
    return Sensitivity(
        threshold=threshold,
        level=level,
        cut=cut,
        value=float(quantity(own)),
        mean=mean,
        strength=strength,
        means=means,
        strengths=strengths,
        values=values,
        flip_means=flips[:-1],
        flip_mean=None if mean is None or np.isnan(flips[-1]) else float(flips[-1]),
        flip_strength=None if np.isnan(along) else float(along),
    )


def _mean_grid(model: Model[Any], own: Distribution, marks: list[float]) -> Floats:
    """Prior means that reach well past the marks, evenly spaced on the link scale."""
    (line,) = on_line([own.components[0] if isinstance(own, Mixture) else own])
    bounded = model.family in (Beta, Gamma)
    t = line.position(np.array(marks))
    t = np.clip(t, -80, 32 if model.family is Beta else 80) if bounded else t
    pad = max(np.ptp(t) / 2, 6 * line.width)
    pad = min(pad, 2.0) if bounded else pad
    return line.theta(np.linspace(t.min() - pad, t.max() + pad, _MEANS))


def _crossings(concluded: Callable[[Floats], Real], grid: Floats, rows: int) -> Floats:
    """For each row, the first place along the grid where the conclusion changes, or NaN."""
    sides = concluded(np.tile(grid, (rows, 1)))
    changes = sides != sides[:, :1]
    after = np.maximum(changes.argmax(axis=1), 1)
    found = numerics.first_true(
        lambda x: concluded(x) != sides[:, :1], grid[after - 1], grid[after]
    )
    return np.where(changes.any(axis=1), found, np.nan)
