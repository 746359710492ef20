"""How many observations a prior, or a mixture of priors, is worth."""

from typing import Any

import numpy as np

from ..probability.distributions import Beta, Distribution, Gamma, Normal
from ..probability.mixture import parts_of
from ..probability.models import ExponentialModel, Model, NormalModel
from ..probability.numerics import integrate
from ..types import Floats, Ints
from .line import on_line, shared_edges


def effective_size(model: Model[Any], prior: Distribution) -> float:
    """The worth of the conjugate prior with the same mean and variance."""
    parts = parts_of(prior)
    model.check_prior(parts[0][1])
    if len(parts) == 1:
        return model.prior_worth(parts[0][1])
    mean, variance = prior.mean, prior.variance
    if model.family is Beta:
        # E θ(1 − θ), which is mean·(1 − mean) − variance without the cancellation.
        return sum(w * law.variance * (law.a + law.b) for w, law in parts) / variance
    if model.family is Gamma:
        return model.prior_worth(Gamma(mean * mean / variance, mean / variance))
    return model.prior_worth(Normal(mean, prior.sd))


def information_size(model: Model[Any], prior: Distribution) -> float | None:
    """The expected local information ratio of Neuenschwander et al. (2020), on the link scale.

    It is the components' average worth, less the information that their disagreement costs. None
    where that diverges, or leaves nothing.
    """
    weights, laws = zip(*parts_of(prior), strict=True)
    model.check_prior(laws[0])
    average = float(np.dot(weights, [model.prior_worth(law) for law in laws]))
    if len(set(laws)) == 1:
        return average
    if not isinstance(model, NormalModel | ExponentialModel):
        for end in ("a", "b") if model.family is Beta else ("shape",):
            powers = sorted({getattr(law, end) for law in laws})
            if len(powers) > 1 and powers[1] <= 1:
                return None
    lines = on_line(laws, min(laws, key=lambda law: law.sd))

    def disagreement(_: Ints, t: Floats) -> Floats:
        logs = [np.log(w) + line.logpdf(t) for w, line in zip(weights, lines, strict=True)]
        scores = [line.score(t) for line in lines]
        if isinstance(model, NormalModel):
            unit = -2 * np.log(model.sd)
        else:
            unit = 0.0 if isinstance(model, ExponentialModel) else lines[0].log_stretch(t)
        whole = np.logaddexp.reduce(logs) + unit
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
