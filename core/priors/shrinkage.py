"""The posterior mean as a weighted average of the MLE and the prior mean."""

from dataclasses import dataclass
from typing import Any

from ..estimation.distributions import Distribution
from ..estimation.models import Model, posterior


@dataclass(frozen=True)
class Shrinkage:
    model: Model[Any]
    prior: Distribution
    total: float
    posterior: Distribution
    mle: float | None
    weight: float
    prior_worth: float
    mass: float
    interval: tuple[float, float]


def shrink(model: Model[Any], prior: Distribution, total: float, mass: float = 0.95) -> Shrinkage:
    """Update the prior, keeping the named values that explain the estimate."""
    updated = posterior(model, prior, total)
    return Shrinkage(
        model=model,
        prior=prior,
        total=total,
        posterior=updated,
        mle=model.mle(total) if model.n else None,
        weight=model.data_weight(prior, total),
        prior_worth=model.prior_worth(prior),
        mass=mass,
        interval=updated.interval(mass),
    )
