"""What n observations are expected to teach, and how many are worth their cost."""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..estimation import BayesRule, bayes_risk
from ..probability.distributions import DistributionLike
from ..probability.losses import Loss, SquaredLoss
from ..probability.mixture import Mixture
from ..probability.models import Model
from ..types import Floats, Progress, Real
from .limits import MOST_PLANNED
from .predictive import Predictive

_POINTS = 24


def information_gain(model: Model[Any], prior: DistributionLike) -> float:
    """The expected Kullback-Leibler divergence of the posterior from the prior, in nats.

    >>> from .. import Beta, BinomialModel
    >>> round(information_gain(BinomialModel(20), Beta(2, 3)), 6)
    0.794082
    """
    prior = model.check_prior(prior)
    parts = prior.parts
    if model.n == 0:
        return 0.0
    gain = sum(weight * model.information_gain(law) for weight, law in parts)
    if isinstance(prior, Mixture):
        # The data also tell which component is right.
        def learnt(totals: Floats) -> Real:
            pairs = zip(model.reweight(prior, totals), prior.weights, strict=True)
            return sum(scipy.special.rel_entr(new, old) for new, old in pairs)

        gain += Predictive(model, prior).expect(learnt, 1e-2)
    return max(float(gain), 0.0)


def least_risk(model: Model[Any], prior: DistributionLike, loss: Loss) -> float:
    """The Bayes risk of the Bayes rule: the loss expected before the data are seen."""
    prior = model.check_prior(prior)
    parts = prior.parts
    if loss == SquaredLoss():
        if model.n == 0:
            return float(prior.variance)
        within = float(sum(weight * model.expected_variance(law) for weight, law in parts))
        if len(parts) == 1:
            return within

        def between(totals: Floats) -> Real:
            after = model.revise(prior, totals)
            return sum(w * (law.mean - after.mean) ** 2 for w, law in after.parts)

        return within + Predictive(model, prior).expect(between, within)
    if len(parts) > 1:
        raise InputError("loss", "a mixture is planned under squared loss or the log score only")
    law = parts[0][1]
    if model.n == 0:
        return float(loss.expected(law, loss.bayes_action(law)))
    return bayes_risk(model, BayesRule(law, loss), loss, law)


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
    prior: DistributionLike,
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
