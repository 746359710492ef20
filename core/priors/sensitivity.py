"""How a conclusion depends on the prior's mean and strength."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..probability import numerics
from ..probability.distributions import Distribution, DistributionLike
from ..probability.mixture import Mixture
from ..probability.models import Improper, Model, as_prior, posterior
from ..types import Floats, Real
from .line import on_line

_MEANS, _STRENGTHS = 49, 41


@dataclass(frozen=True, eq=False)
class PriorSensitivity:
    """`values[i, j]` is the quantity at `strengths[i]` and `means[j]`; `value` is the prior's own.

    The conclusion is that the quantity exceeds `cut`. It flips where `margin`, a smooth function on
    the same grid, is zero. The nearest flips are at `flip_mean` if the prior keeps its strength,
    and at `flip_strength` if it keeps its mean.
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
    margin: Floats
    flip_mean: float | None
    flip_strength: float | None

    @property
    def flips(self) -> bool:
        return bool(self.margin.min() < 0 < self.margin.max())


def prior_sensitivity(
    model: Model[Any],
    prior: DistributionLike | Improper,
    total: float,
    threshold: float,
    level: float | None = None,
) -> PriorSensitivity:
    """Map the estimate against `threshold`; or, given a `level`, P(θ > threshold) against that.

    In a mixture the first component varies and the others stay.
    """
    prior = as_prior(prior)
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
    mean = strength = None
    if not isinstance(first, Improper):
        mean, strength = min(float(first.mean), high * (1 - 1e-14)), float(model.prior_worth(first))
    means = _mean_grid(own, np.array([threshold, own.mean, own.mean if mean is None else mean]))
    sizes = [max(model.n, 1), strength or 1]
    strengths = np.geomspace(min(sizes) / 10, max(sizes) * 30, _STRENGTHS)
    values = under(means, strengths[:, None])
    margin = values - cut
    if level is not None:
        margin = np.clip(scipy.special.ndtri(values), -9, 9) - scipy.special.ndtri(cut)
    flip_mean = flip_strength = None
    if mean is not None and strength is not None:
        flip_mean = _nearest_flip(lambda m: under(m, strength) > cut, means, mean)
        flip_strength = _nearest_flip(lambda s: under(mean, s) > cut, strengths, strength)
    return PriorSensitivity(
        threshold=threshold,
        level=level,
        cut=cut,
        value=float(quantity(own)),
        mean=mean,
        strength=strength,
        means=means,
        strengths=strengths,
        values=values,
        margin=margin,
        flip_mean=flip_mean,
        flip_strength=flip_strength,
    )


def _mean_grid(own: Distribution, marks: Floats) -> Floats:
    """Prior means that reach well past the marks, evenly spaced on the link scale."""
    (line,) = on_line([own.parts[0][1]])
    bounded, capped = np.isfinite(own.support)
    t = line.position(marks)
    t = np.clip(t, -80, 30 if capped else 80) if bounded else t
    pad = max(np.ptp(t) / 2, 6 * line.width)
    pad = min(pad, 2.0) if bounded else pad
    return line.theta(np.linspace(t.min() - pad, t.max() + pad, _MEANS))


def _nearest_flip(concluded: Callable[[Floats], Real], grid: Floats, start: float) -> float | None:
    sides = concluded(grid)
    changes = np.flatnonzero(sides[1:] != sides[:-1])
    if not len(changes):
        return None
    cell = changes[np.abs(changes + 1 - np.searchsorted(grid, start)).argmin()]
    low, high = grid[[cell]], grid[[cell + 1]]
    return float(numerics.first_true(lambda x: concluded(x) != sides[cell], low, high)[0])
