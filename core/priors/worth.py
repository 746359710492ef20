"""How many observations a prior, or a mixture of priors, is worth."""

from typing import Any

import numpy as np

from ..probability.distributions import (
    DistributionLike,
)
from ..probability.models import Model
from ..probability.numerics import integrate
from ..types import Floats, Ints
from .line import on_line, shared_edges


def effective_size(model: Model[Any], prior: DistributionLike) -> float:
    """The worth of the conjugate prior with the same mean and variance."""
    prior = model.check_prior(prior)
    single = len(prior.parts) == 1
    return float(model.prior_worth(prior.parts[0][1] if single else model.family.matching(prior)))


def information_size(model: Model[Any], prior: DistributionLike) -> float | None:
    """The expected local information ratio of Neuenschwander et al. (2020), on the link scale.

    It is the components' average worth, less the information that their disagreement costs. None
    where that diverges, or leaves nothing.
    """
    weights, laws = zip(*model.check_prior(prior).parts, strict=True)
    average = float(np.dot(weights, np.array([model.prior_worth(law) for law in laws])))
    if len(set(laws)) == 1:
        return average
    for end in zip(*map(model.end_powers, laws), strict=True):
        powers = sorted(set(end))
        if len(powers) > 1 and powers[1] <= 1:
            return None
    lines = on_line(laws, min(laws, key=lambda law: law.sd))

    def disagreement(_: Ints, t: Floats) -> Floats:
        logs = [np.log(w) + line.logpdf(t) for w, line in zip(weights, lines, strict=True)]
        scores = [line.score(t) for line in lines]
        whole = np.logaddexp.reduce(logs) - model.log_unit_variance(lines[0], t)
        with np.errstate(divide="ignore"):
            terms = [
                np.exp(logs[i] + logs[j] - whole + 2 * np.log(np.abs(scores[i] - scores[j])))
                for i in range(len(laws))
                for j in range(i)
            ]
        return np.sum(terms, axis=0)

    with np.errstate(over="ignore", invalid="ignore"):
        size = average - float(integrate(disagreement, shared_edges(lines))[0])
    return size if size > 0 else None
