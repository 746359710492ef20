"""What the binomial and the Poisson model share: a total that is a whole number."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...types import FloatOrArray, Floats
from ..link_scale import OnLinkScale
from ..numerics import long_sum
from .base import Family, Model

_LONGEST_SUM = 2_000
# Panels of a longer sum end this many standard deviations from its mean.
_MARKS = np.array([-40, -16, -8, -4, -2, 0, 2, 4, 8, 16, 40])


@dataclass(frozen=True)
class CountModel(Model[Family]):
    discrete = True

    def log_unit_variance(self, prior: OnLinkScale, t: Floats) -> FloatOrArray:
        return -prior.log_stretch(t)

    def mean_line(self, prior: Family) -> tuple[float, float, float]:
        worth = float(self.prior_worth(prior))
        pull = worth / (worth + self.n)
        return self.n / (worth + self.n), pull, pull * float(prior.mean)

    def expected_variance(self, prior: Family) -> float:
        return float(prior.variance) * self.mean_line(prior)[1]

    def predictive_mean(self, prior: Family) -> float:
        return float(self.n * prior.mean)

    def predictive_expect(self, prior: Family, value: Callable[[Floats], Floats]) -> Floats:
        """A Poisson total's tail is geometric. The middle of a long sum is taken as an integral."""

        def term(totals: Floats) -> Floats:
            return np.exp(self.log_evidence(prior, totals)) * value(totals)

        mean = self.predictive_mean(prior)
        sd = float(prior.sd) * math.sqrt(self.n * (self.n + self.prior_worth(prior)))
        last = self.n * self.support[1]
        if math.isinf(last):
            last = float(math.ceil(mean + 12 * sd + 45 * (1 + sd * sd / mean)))
        if last <= _LONGEST_SUM:
            return term(np.arange(last + 1.0)).sum(axis=-1)
        head = np.arange(_LONGEST_SUM / 4)
        steps = len(head) * 4.0 ** np.arange(math.log(last / len(head), 4))
        marks = np.concatenate([steps, last - steps, mean + sd * _MARKS])
        edges = np.unique(np.clip(marks, len(head), last - len(head)))
        middle = long_sum(lambda _, totals: term(totals), edges[None])[..., 0]
        return term(np.concatenate([head, last - head])).sum(axis=-1) + middle
