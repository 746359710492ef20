"""The posterior after each observation in turn."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import checks
from ...errors import InputError
from ...probability.distributions import Distribution, DistributionLike
from ...probability.models import Improper, Model, posterior
from ...results import Tabular
from ...types import Floats, Ints
from .unknown_variance import NormalInverseGamma, normal_summary_posterior

_MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class PosteriorPath(Tabular, columns=["n", "mean", "low", "high", "mle"]):
    """The posterior as the data came in, from where it is proper.

    Attributes
    ----------
    n : ndarray
        Numbers of observations: all of a short series, and about a hundred of a long one.
    mean, low, high : ndarray
        The posterior mean and the ends of the credible interval after each.
    mle : ndarray
        The MLE, which is NaN without data.
    """

    n: Ints
    mean: Floats
    low: Floats
    high: Floats
    mle: Floats


def posterior_path(
    model: Model[Any],
    prior: DistributionLike | Improper,
    values: ArrayLike,
    mass: float = 0.95,
    ended: ArrayLike | None = None,
) -> PosteriorPath:
    """Update a conjugate prior by one observation after another.

    Parameters
    ----------
    model : Model
        The model. Its own n is not used.
    prior : Distribution or Improper
        A conjugate prior, a `Mixture` of them, or their improper limit.
    values : array_like
        The observations, in order.
    mass : float
        The probability in the interval.
    ended : array_like of 0 and 1, optional
        For censored waiting times, 1 where the event was seen.

    Returns
    -------
    PosteriorPath
    """
    totals = np.append(0, model.running_totals(checks.vector("values", values)))
    counts = np.arange(len(totals)) if ended is None else np.append(0, np.cumsum(np.ravel(ended)))

    def after(step: int) -> tuple[Distribution, float]:
        sized = dataclasses.replace(model, n=int(counts[step]))
        return posterior(sized, prior, totals[step]), (
            float(sized.mle(totals[step])) if sized.n else np.nan
        )

    return _path(after, len(totals) - 1, mass)


def normal_path(
    values: ArrayLike, prior: NormalInverseGamma | None = None, mass: float = 0.95
) -> PosteriorPath:
    """Update a normal mean of unknown variance by one measurement after another.

    Parameters
    ----------
    values : array_like
        The measurements, in order.
    prior : NormalInverseGamma, optional
        By default the reference prior, p(μ, σ²) ∝ 1/σ², whose intervals are Student's confidence
        intervals.
    mass : float
        The probability in the interval.

    Returns
    -------
    PosteriorPath
    """
    values = checks.vector("values", values)
    gaps = np.append(0, values - values[0])
    sums, squares = np.cumsum(gaps), np.cumsum(gaps**2)

    def after(n: int) -> tuple[Distribution, float]:
        shift = sums[n] / max(n, 1)
        sd = np.sqrt(max(squares[n] - n * shift**2, 0) / max(n - 1, 1))
        return normal_summary_posterior(n, values[0] + shift, sd, prior).mu, values[0] + shift

    return _path(after, len(values), mass)


def _path(
    after: Callable[[int], tuple[Distribution, float]], last: int, mass: float
) -> PosteriorPath:
    """`after(n)` gives the posterior and the MLE, or raises while the data are too few."""
    steps = np.union1d(np.arange(min(last, 10)), np.linspace(0, last, _MOST_STEPS + 1).round())
    found = {}
    for n in steps.astype(int).tolist():
        try:
            found[n] = after(n)
        except InputError:
            if n == last:
                raise
    posteriors, mles = zip(*found.values(), strict=True)
    # As one distribution with arrays for parameters, all the intervals take one search.
    path = posteriors[0].stacked(posteriors)
    mean, low, high = np.array([path.mean, *path.interval(mass)])
    return PosteriorPath(np.array(list(found)), mean, low, high, np.array(mles))
