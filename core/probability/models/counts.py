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

    def mean_line(self, prior: Family) -> tuple[float, float]:
        worth = float(self.prior_worth(prior))
        return worth / (worth + self.n), worth / (worth + self.n) * float(prior.mean)

    def expected_variance(self, prior: Family) -> float:
        return float(prior.variance) * self.mean_line(prior)[0]

    def predictive_mean(self, prior: Family) -> float:
        return float(self.n * prior.mean)

    def predictive_expect(self, prior: Family, value: Callable[[Floats], Floats]) -> Floats:
        return self.predictive_sum(prior, lambda x: np.exp(self.log_evidence(prior, x)) * value(x))

    def predictive_sum(
        self, prior: Family, term: Callable[[Floats], Floats], reach: float = 45
    ) -> Floats:
        """Σ term(total) over the totals that the prior makes possible.

        A Poisson total's tail is geometric, and is followed until it has fallen by e^`reach`. The
        middle of a long sum is taken as an integral.
        """
        mean = self.predictive_mean(prior)
        sd = float(prior.sd) * math.sqrt(self.n * (self.n + self.prior_worth(prior)))
        last = self.n * self.support[1]
        if math.isinf(last):
            last = float(math.ceil(mean + 12 * sd + reach * (1 + sd * sd / mean)))
        if last <= _LONGEST_SUM:
            return term(np.arange(last + 1.0)).sum(axis=-1)
        head = np.arange(_LONGEST_SUM / 4)
        steps = len(head) * 4.0 ** np.arange(math.log(last / len(head), 4))
        marks = np.concatenate([steps, last - steps, mean + sd * _MARKS])
        edges = np.unique(np.clip(marks, len(head), last - len(head)))
        middle = long_sum(lambda _, totals: term(totals), edges[None])[..., 0]
        return term(np.concatenate([head, last - head])).sum(axis=-1) + middle
