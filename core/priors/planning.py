"""What n observations are expected to teach, and how many are worth their cost."""

import dataclasses
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..estimation import BayesRule, bayes_risk
from ..probability import tails
from ..probability.distributions import Beta, Distribution
from ..probability.losses import Loss, SquaredLoss
from ..probability.mixture import Mixture, parts_of
from ..probability.models import ExponentialModel, Model, NormalModel
from ..types import Floats, Progress, Real
from .limits import MOST_PLANNED
from .predictive import Predictive

_POINTS = 24


def information_gain(model: Model[Any], prior: Distribution) -> float:
    """The expected Kullback-Leibler divergence of the posterior from the prior, in nats.

    >>> from .. import Beta, BinomialModel
    >>> round(information_gain(BinomialModel(20), Beta(2, 3)), 6)
    0.794082
    """
    parts = parts_of(prior)
    model.check_prior(parts[0][1])
    if model.n == 0:
        return 0.0
    gain = sum(weight * _conjugate_gain(model, law) for weight, law in parts)
    if isinstance(prior, Mixture):
        # The data also tell which component is right.
        def learnt(totals: Floats) -> Real:
            pairs = zip(model.reweight(prior, totals), prior.weights, strict=True)
            return sum(scipy.special.rel_entr(new, old) for new, old in pairs)

        gain += Predictive(model, prior).expect(learnt, 1e-2)
    return max(float(gain), 0.0)


def _conjugate_gain(model: Model[Any], prior: Any) -> float:
    """The expected fall in entropy, taken on the log or logit scale, where it stays moderate."""
    if isinstance(model, NormalModel):
        return math.log1p(model.n / model.prior_worth(prior)) / 2
    of = tails.log_gamma_entropy

    def entropy(law: Any) -> Real:
        return of(law.a) + of(law.b) - of(law.a + law.b) if isinstance(law, Beta) else of(law.shape)

    if isinstance(model, ExponentialModel):
        return entropy(prior) - entropy(model.update(prior, 1.0))
    before = entropy(prior)
    return Predictive(model, prior).expect(
        lambda totals: before - entropy(model.update(prior, totals)), 1e-3
    )


def least_risk(model: Model[Any], prior: Distribution, loss: Loss) -> float:
    """The Bayes risk of the Bayes rule: the loss expected before the data are seen."""
    parts = parts_of(prior)
    model.check_prior(parts[0][1])
    if loss == SquaredLoss():
        within = sum(weight * _expected_variance(model, law) for weight, law in parts)
        if len(parts) == 1 or model.n == 0:
            return within if model.n else prior.variance

        def between(totals: Floats) -> Real:
            after = model.revise(prior, totals)
            return sum(w * (law.mean - after.mean) ** 2 for w, law in parts_of(after))

        return within + Predictive(model, prior).expect(between, within)
    if len(parts) > 1:
        raise InputError("loss", "a mixture is planned under squared loss or the log score only")
    law = parts[0][1]
    if model.n == 0:
        return float(loss.expected(law, loss.bayes_action(law)))
    return bayes_risk(model, BayesRule(law, loss), loss, law)


def _expected_variance(model: Model[Any], prior: Distribution) -> float:
    # A rate's posterior variance grows with the rate, which acts like one more prior observation.
    worth = model.prior_worth(prior) + isinstance(model, ExponentialModel)
    return prior.variance * (worth / (worth + model.n))


@dataclass(frozen=True, eq=False)
class SamplePlan:
    """`risk` and `gain` at each `n`; `best` indexes the least of `total`, risk + cost·n."""

    cost: float
    n: Floats
    risk: Floats
    gain: Floats
    total: Floats
    best: int

    @property
    def best_n(self) -> int:
        return int(self.n[self.best])

    @property
    def capped(self) -> bool:
        """Still more observations than the search allows might pay."""
        return self.best_n == MOST_PLANNED


def plan_sample(
    model: Model[Any],
    prior: Distribution,
    loss: Loss | None,
    cost: float,
    progress: Progress | None = None,
) -> SamplePlan:
    """The best n at `cost` an observation, in units of loss. The model's own n is one point.

    A `loss` of None is the log score, whose Bayes risk is minus the information gain.
    """
    cost = checks.positive("cost", cost)

    @functools.cache
    def gain(n: int) -> float:
        return information_gain(dataclasses.replace(model, n=n), prior)

    def total(n: int) -> float:
        if n not in risks:
            if progress:
                progress(len(risks) / (len(risks) + 30))
            sized = dataclasses.replace(model, n=n)
            risks[n] = -gain(n) if loss is None else least_risk(sized, prior, loss)
        return risks[n] + cost * n

    risks: dict[int, float] = {}
    # Double n until its cost alone passes the best total so far, or all that it can gain.
    sizes = [0, 1]
    while sizes[-1] < MOST_PLANNED:
        least, last = min(map(total, sizes)), sizes[-1]
        if cost * last > (least if loss else 1 + gain(last)):
            break
        sizes.append(min(2 * last, MOST_PLANNED))
    best = _least_whole(total, sizes)
    most = min(max(3 * best, 10), MOST_PLANNED)
    drawn = np.geomspace(1, most, _POINTS // 2), np.linspace(0, most, _POINTS // 2 + 1)
    n = np.union1d(np.concatenate(drawn).round(), [best, model.n if model.n <= most else 0])
    totals = np.array([total(int(size)) for size in n])
    risk, gains = np.array([(risks[int(size)], gain(int(size))) for size in n]).T
    return SamplePlan(cost, n, risk, gains, totals, int(np.searchsorted(n, best)))


def _least_whole(total: Callable[[int], float], sizes: list[int]) -> int:
    """Close in on the least of the sizes' totals, down to neighbouring whole numbers."""
    while True:
        index = min(range(len(sizes)), key=lambda i: total(sizes[i]))
        low, best, high = (
            sizes[max(index - 1, 0)],
            sizes[index],
            sizes[min(index + 1, len(sizes) - 1)],
        )
        if high - low <= 16:
            return min(range(low, high + 1), key=total)
        sizes = sorted({low, (low + best) // 2, best, (best + high) // 2, high})
