"""How a conclusion depends on the prior's mean and strength."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ... import checks
from ...errors import InputError
from ...probability import numerics
from ...probability.distributions import Distribution, DistributionLike
from ...probability.mixture import Mixture
from ...probability.models import Improper, Model, as_prior, posterior
from ...results import Result
from ...types import Bools, FloatOrArray, Floats
from ..common_scale import on_common_scale
from .unknown_variance import NormalPosterior

_MEANS, _STRENGTHS = 49, 41


@dataclass(frozen=True, eq=False)
class PriorSensitivity(Result, shown=["value", "cut", "flip_mean", "flip_strength"]):
    """A conclusion under many priors: that a quantity exceeds `cut`.

    Attributes
    ----------
    threshold, level : float, float or None
        As given.
    cut : float
        The level if there is one, and else the threshold.
    value, mean, strength : float
        The quantity under the prior given, and that prior's mean and strength (None if it is
        improper).
    means, strengths, values : ndarray
        `values[i, j]` is the quantity at `strengths[i]` and `means[j]`.
    margin : ndarray
        A smooth function on that grid, which is zero where the conclusion flips.
    flip_mean, flip_strength : float or None
        The nearest flip if only the prior's mean moves, and if only its strength does.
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
    """Map a conclusion over the prior's mean and strength.

    In a mixture the first component varies and the others stay.

    Parameters
    ----------
    model : Model
        The model, with the number of observations.
    prior : Distribution or Improper
        A conjugate prior, a `Mixture` of them, or their improper limit.
    total : float
        The sum of the observations.
    threshold : float
        The value of θ that matters.
    level : float, optional
        With it, the conclusion is that P(θ > threshold) exceeds this. Without it, that the
        posterior mean exceeds the threshold.

    Returns
    -------
    PriorSensitivity
    """
    given = as_prior(prior)
    own = posterior(model, given, total)

    def varied(mean: FloatOrArray, strength: FloatOrArray) -> Distribution:
        other = model.prior_with(*np.broadcast_arrays(mean, strength))
        if isinstance(given, Mixture):
            other = Mixture(given.weights, [other, *given.components[1:]])
        return model.revise(other, total)

    first = given.components[0] if isinstance(given, Mixture) else given
    mean = strength = None
    if not isinstance(first, Improper):
        mean = min(float(first.mean), model.support[1] * (1 - 1e-14))
        strength = float(model.prior_worth(first))
    return _mapped(own, varied, model.n, mean, strength, threshold, level)


def normal_sensitivity(
    update: NormalPosterior, threshold: float, level: float | None = None
) -> PriorSensitivity:
    """Map a conclusion about a normal mean of unknown variance over its prior's mean and strength.

    Parameters
    ----------
    update : NormalPosterior
        The data and the prior.
    threshold : float
        The value of θ that matters.
    level : float, optional
        With it, the conclusion is that P(θ > threshold) exceeds this. Without it, that the
        posterior mean exceeds the threshold.

    Returns
    -------
    PriorSensitivity
    """
    strength = update.prior.strength or None
    mean = update.prior.mean if strength else None
    return _mapped(update.mu, update.under, update.n, mean, strength, threshold, level)


def _mapped(
    own: Distribution,
    varied: Callable[[FloatOrArray, FloatOrArray], Distribution],
    n: int,
    mean: float | None,
    strength: float | None,
    threshold: float,
    level: float | None,
) -> PriorSensitivity:
    """`own` is the posterior, and `varied` gives it under another prior mean and strength."""
    threshold = checks.finite("threshold", threshold)
    low, high = own.support
    if not low < threshold < high:
        raise InputError("threshold", f"must lie between {low:g} and {high:g}, got {threshold:g}")
    cut = threshold if level is None else checks.fraction("level", level)

    def quantity(after: Distribution) -> Floats:
        return np.asarray(after.mean if level is None else after.sf(threshold))

    def under(mean: FloatOrArray, strength: FloatOrArray) -> Floats:
        return quantity(varied(mean, strength))

    means = _mean_grid(own, np.array([threshold, own.mean, own.mean if mean is None else mean]))
    sizes = [max(n, 1), strength or 1]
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
    (linked,) = on_common_scale([own.parts[0][1]])
    bounded, capped = np.isfinite(own.support)
    t = linked.position(marks)
    t = np.clip(t, -80, 30 if capped else 80) if bounded else t
    pad = max(np.ptp(t) / 2, 6 * linked.width)
    pad = min(pad, 2.0) if bounded else pad
    return linked.theta(np.linspace(t.min() - pad, t.max() + pad, _MEANS))


def _nearest_flip(concluded: Callable[[Floats], Bools], grid: Floats, start: float) -> float | None:
    sides = concluded(grid)
    changes = np.flatnonzero(sides[1:] != sides[:-1])
    if not len(changes):
        return None
    cell = changes[np.abs(changes + 1 - np.searchsorted(grid, start)).argmin()]
    low, high = grid[[cell]], grid[[cell + 1]]
    return float(numerics.first_true(lambda x: concluded(x) != sides[cell], low, high)[0])
