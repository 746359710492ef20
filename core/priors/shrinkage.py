"""The posterior mean as a weighted average of the MLE and the prior mean."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..probability.distributions import (
    Beta,
    Distribution,
    DistributionLike,
    Pieces,
    as_distribution,
)
from ..probability.losses import InfiniteLossError, Loss
from ..probability.mixture import Mixture
from ..probability.models import MODELS, Improper, Model, as_prior, posterior
from ..types import Floats, Ints
from .limits import LARGEST_VALUE
from .worth import effective_size

_MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class Observations:
    """Checked values in their given order.

    `sd` stands in for a known σ: the sample's, widened so that a flat prior's 95% interval is
    Student's. It is None for fewer than two values.
    """

    values: Floats
    n: int
    total: float
    sd: float | None
    missing: int


def observations(model: str, values: ArrayLike) -> Observations:
    """Raw data for a key of MODELS. NaN marks a missing value, which is left out and counted."""
    kind = checks.pick("model", model, MODELS)
    given = np.atleast_1d(checks.floats("values", values)).ravel()
    absent = np.isnan(given)
    checks.require("values", given, ~(np.abs(given) > LARGEST_VALUE), f"at most {LARGEST_VALUE:g}")
    kind.check_values(np.where(absent, 0, given))
    kept = given[~absent] if absent.any() else given
    if not len(kept):
        raise InputError("values", "there are none")
    sd = None
    if len(kept) > 1:
        widening = scipy.special.stdtrit(len(kept) - 1, 0.975) / scipy.special.ndtri(0.975)
        sd = float(np.std(kept, ddof=1) * widening)
    total = kept.sum() if kind.additive else kind.running_totals(kept)[-1]
    return Observations(kept, len(kept), float(total), sd, len(given) - len(kept))


@dataclass(frozen=True)
class Shrinkage:
    """The posterior mean is weight·mle + (1 − weight)·anchor.

    The anchor is the prior mean; for a mixture, its components' means as the data reweight them.
    An improper prior has none, and a weight of 1.
    """

    model: Model[Any]
    prior: Distribution | Improper
    total: float
    posterior: Distribution
    likelihood: Distribution | None
    mle: float | None
    weight: float
    anchor: float | None
    prior_worth: float
    mass: float
    interval: tuple[float, float]


def shrink(
    model: Model[Any], prior: DistributionLike | Improper, total: float, mass: float = 0.95
) -> Shrinkage:
    """Update the prior, keeping the named values that explain the estimate."""
    if not model.additive:
        cause = f"the {model.title.lower()} model's posterior mean is not such a weighted average"
        raise InputError("model", cause)
    prior = as_prior(prior)
    updated = posterior(model, prior, total)
    weight, anchor = _average(model, prior, updated, total)
    return Shrinkage(
        model=model,
        prior=prior,
        total=total,
        posterior=updated,
        likelihood=model.likelihood(total) if model.n else None,
        mle=float(model.mle(total)) if model.n else None,
        weight=weight,
        anchor=anchor,
        prior_worth=0.0 if isinstance(prior, Improper) else effective_size(model, prior),
        mass=mass,
        interval=updated.equal_tails(mass),
    )


def _average(
    model: Model[Any], prior: Distribution | Improper, updated: Distribution, total: float
) -> tuple[float, float | None]:
    if isinstance(prior, Improper):
        return 1.0, None
    if not (isinstance(prior, Mixture) and isinstance(updated, Mixture)):
        return float(model.data_weight(prior, total)), float(prior.mean)
    own = np.array([model.data_weight(law, total) for law in prior.components])
    pull = np.array(updated.weights) * np.maximum(1 - own, 1e-300)
    anchor = np.average([float(law.mean) for law in prior.components], weights=pull)
    return float(own @ np.array(updated.weights)), float(anchor)


@dataclass(frozen=True)
class PosteriorSummary:
    """`flat` says that every region of the right size has the highest density."""

    mean: float
    median: float
    mode: float | None
    sd: float
    mass: float
    interval: tuple[float, float]
    hdi: Pieces
    flat: bool


def summarise(law: DistributionLike, mass: float = 0.95) -> PosteriorSummary:
    law = as_distribution("law", law)
    flat = all(part == Beta(1, 1) for _, part in law.parts)
    interval = law.equal_tails(mass)
    hdi = (interval,) if flat else law.hdi(mass)
    mean, median, sd = float(law.mean), float(law.median), float(law.sd)
    return PosteriorSummary(mean, median, law.mode, sd, mass, interval, hdi, flat)


def bayes_actions(law: DistributionLike, losses: Sequence[Loss]) -> list[float | None]:
    """Each loss's best action, or None where every action's expected loss is infinite."""

    def action(loss: Loss) -> float | None:
        try:
            return float(loss.bayes_action(law))
        except InfiniteLossError:
            return None

    return [action(loss) for loss in losses]


@dataclass(frozen=True, eq=False)
class WeightCurve:
    n: Floats
    weight: Floats


def weight_curve(model: Model[Any], prior: DistributionLike, total: float) -> WeightCurve:
    """The data's weight against n, had more or fewer observations shown the same average."""
    prior = model.check_prior(prior)
    worth = max(float(model.prior_worth(law)) for _, law in prior.parts)
    average = total / model.n if model.n else dataclasses.replace(model, n=1).total_for(prior.mean)
    most = min(30 * max(model.n, worth, 3), LARGEST_VALUE)
    sizes = np.union1d(np.geomspace(1, most, 60).round(), [max(model.n, 1)])
    weights = []
    for n in sizes:
        sized = dataclasses.replace(model, n=n)
        weights.append(_average(sized, prior, sized.revise(prior, n * average), n * average)[0])
    return WeightCurve(sizes, np.array(weights))


@dataclass(frozen=True, eq=False)
class PosteriorPath:
    """After `n` observations, from where the posterior is proper. `mle` is NaN at n = 0."""

    n: Ints
    mean: Floats
    low: Floats
    high: Floats
    mle: Floats


def posterior_path(
    model: Model[Any], prior: DistributionLike | Improper, values: ArrayLike, mass: float = 0.95
) -> PosteriorPath:
    """The posterior after each observation; of a long series, after a hundred or so of them."""
    totals = np.concatenate([[0], model.running_totals(checks.vector("values", values))])
    last = len(totals) - 1
    steps = np.union1d(np.arange(min(last, 10)), np.linspace(0, last, _MOST_STEPS + 1).round())
    sizes, laws, mles = [], [], []
    for n in steps.astype(int):
        sized = dataclasses.replace(model, n=n)
        try:
            laws.append(posterior(sized, prior, totals[n]))
        except InputError:
            if n == last:
                raise
            continue
        sizes.append(n)
        mles.append(sized.mle(totals[n]) if n else np.nan)
    # As one distribution with arrays for parameters, all the intervals take one search.
    path = laws[0].stacked(laws)
    mean, low, high = np.array([path.mean, *path.interval(mass)])
    return PosteriorPath(np.array(sizes), mean, low, high, np.array(mles))
