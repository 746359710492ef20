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
from ..probability.distributions import Beta, Distribution, Gamma, Normal, Pieces
from ..probability.losses import Loss
from ..probability.mixture import Mixture, parts_of
from ..probability.models import MODELS, ExponentialModel, Improper, Model, posterior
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
    checks.pick("model", model, MODELS)
    given = np.atleast_1d(checks.floats("values", values)).ravel()
    absent = np.isnan(given)
    checks.require("values", given, ~(np.abs(given) > LARGEST_VALUE), f"at most {LARGEST_VALUE:g}")
    if model == "binomial":
        checks.require("values", given, absent | (given == 0) | (given == 1), "0 or 1")
    elif model != "normal":
        check = checks.whole if model == "poisson" else checks.non_negative
        check("values", np.where(absent, 0, given))
    kept = given[~absent] if absent.any() else given
    if not len(kept):
        raise InputError("values", "there are none")
    sd = None
    if len(kept) > 1:
        widening = scipy.special.stdtrit(len(kept) - 1, 0.975) / scipy.special.ndtri(0.975)
        sd = float(np.std(kept, ddof=1) * widening)
    return Observations(kept, len(kept), float(kept.sum()), sd, len(given) - len(kept))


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
    model: Model[Any], prior: Distribution | Improper, total: float, mass: float = 0.95
) -> Shrinkage:
    """Update the prior, keeping the named values that explain the estimate."""
    updated = posterior(model, prior, total)
    weight, anchor = _average(model, prior, updated, total)
    return Shrinkage(
        model=model,
        prior=prior,
        total=total,
        posterior=updated,
        likelihood=model.likelihood(total) if model.n else None,
        mle=model.mle(total) if model.n else None,
        weight=weight,
        anchor=anchor,
        prior_worth=0.0 if isinstance(prior, Improper) else effective_size(model, prior),
        mass=mass,
        interval=updated.interval(mass),
    )


def _average(
    model: Model[Any], prior: Distribution | Improper, updated: Distribution, total: float
) -> tuple[float, float | None]:
    if isinstance(prior, Improper):
        return 1.0, None
    if not (isinstance(prior, Mixture) and isinstance(updated, Mixture)):
        return model.data_weight(prior, total), prior.mean
    own = np.array([model.data_weight(law, total) for law in prior.components])
    pull = np.array(updated.weights) * np.maximum(1 - own, 1e-300)
    anchor = np.average([law.mean for law in prior.components], weights=pull)
    return float(own @ updated.weights), float(anchor)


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


def summarise(law: Distribution, mass: float = 0.95) -> PosteriorSummary:
    flat = all(part == Beta(1, 1) for _, part in parts_of(law))
    interval = law.interval(mass)
    hdi = (interval,) if flat else law.hdi(mass)
    return PosteriorSummary(law.mean, law.median, law.mode, law.sd, mass, interval, hdi, flat)


def bayes_actions(law: Distribution, losses: Sequence[Loss]) -> list[float | None]:
    """Each loss's best action, or None where every action's expected loss is infinite."""

    def action(loss: Loss) -> float | None:
        try:
            return float(loss.bayes_action(law))
        except InputError as error:
            if error.field == "c" and isinstance(parts_of(law)[0][1], Gamma):
                return None
            raise

    return [action(loss) for loss in losses]


@dataclass(frozen=True, eq=False)
class WeightCurve:
    n: Floats
    weight: Floats


def weight_curve(model: Model[Any], prior: Distribution, total: float) -> WeightCurve:
    """The data's weight against n, had more or fewer observations shown the same average."""
    worth = max(model.prior_worth(law) for _, law in parts_of(prior))
    if model.n:
        average = total / model.n
    else:
        average = 1 / prior.mean if isinstance(model, ExponentialModel) else prior.mean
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
    model: Model[Any], prior: Distribution | Improper, values: ArrayLike, mass: float = 0.95
) -> PosteriorPath:
    """The posterior after each observation; of a long series, after a hundred or so of them."""
    totals = np.concatenate([[0], np.cumsum(checks.vector("values", values))])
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
    path = _stacked(laws)
    return PosteriorPath(np.array(sizes), path.mean, *path.interval(mass), np.array(mles))


def _stacked(laws: Sequence[Any]) -> Beta | Gamma | Normal | Mixture:
    """One law with array parameters, so that all the intervals take one search."""
    if isinstance(laws[0], Mixture):
        columns = zip(*(law.components for law in laws), strict=True)
        weights = np.transpose([law.weights for law in laws])
        return Mixture(list(weights), [_stacked(column) for column in columns])
    return type(laws[0])(*np.transpose([dataclasses.astuple(law) for law in laws]))
