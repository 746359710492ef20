"""The law of the total of observations not yet seen, and how well it foresaw the data."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks
from ..probability import numerics, tails
from ..probability.distributions import Beta, Distribution, Gamma
from ..probability.mixture import parts_of
from ..probability.models import BinomialModel, ExponentialModel, Model, NormalModel, PoissonModel
from ..types import Floats, Ints, Real
from .difference import difference_cdf
from .line import on_line

_LONGEST_SUM = 2_000
# One table of all the counts beats a search by quadrature up to here.
_LONGEST_TABLE = 100_000
_DRAWN = 160
_MARKS = np.array([-16, -8, -4, -2, 0, 2, 4, 8, 16, 32])


@dataclass(frozen=True)
class Predictive:
    """The total of the model's n observations when θ follows `belief`, a prior or a posterior.

    It is beta-binomial, negative binomial, normal or beta prime (Lomax if n = 1).

    >>> round(Predictive(BinomialModel(20), Beta(2, 3)).pdf(7), 6)
    0.079051
    """

    model: Model[Any]
    belief: Distribution

    def __post_init__(self) -> None:
        checks.count("n", self.model.n, least=1)
        self.model.check_prior(parts_of(self.belief)[0][1])

    @property
    def discrete(self) -> bool:
        return isinstance(self.model, BinomialModel | PoissonModel)

    @property
    def support(self) -> tuple[float, float]:
        low, high = self.belief.support
        return low, high * self.model.n

    @property
    def mean(self) -> float:
        if not isinstance(self.model, ExponentialModel):
            return self.model.n * self.belief.mean
        wait = self._average(lambda law: law.rate / (law.shape - 1) if law.shape > 1 else math.inf)
        return self.model.n * wait

    def logpdf(self, total: Real) -> Real:
        """The log probability of a count, or the log density of a continuous total."""
        total = checks.finite("total", total)
        low, high = self.support
        possible = (total >= low) & (total <= high) & (total == np.floor(total))
        possible = possible if self.discrete else total > low
        value = self._log_mass(np.where(possible, total, 1.0))
        return np.where(possible, value, -np.inf)[()]

    def pdf(self, total: Real) -> Real:
        return checks.finite("total", np.exp(self.logpdf(total)))

    def tail(self, total: float, upper: bool = False) -> float:
        """The probability of `total` or less; if `upper`, of more."""
        total = math.floor(total) if self.discrete else total
        low, high = self.support
        if total >= high or total < low or (total == low and not self.discrete):
            return float((total >= high) != upper)
        if isinstance(self.model, BinomialModel) and self.model.n <= _LONGEST_SUM:
            return min(float(np.split(self._masses, [int(total) + 1])[upper].sum()), 1.0)
        return min(float(self._average(lambda law: self._tail(law, total, upper))), 1.0)

    def quantile(self, q: float) -> float:
        q, tail = checks.fraction("q", q), functools.cache(self.tail)
        if isinstance(self.model, BinomialModel) and self.model.n <= _LONGEST_TABLE:
            return float(np.searchsorted(np.cumsum(self._masses)[:-1], q * (1 - 1e-12)))

        def reached(total: Real) -> bool:
            return tail(math.floor(total) if self.discrete else float(total)) >= q

        return float(tails.least_float(reached, *np.clip(self.support, -1e300, 1e300)))

    def expect(self, value: Callable[[Floats], Floats], scale: float = 1.0) -> float:
        """The mean of a smooth function of the total, to about seven digits of `scale` at worst."""

        # The lift keeps the quadrature from chasing the rounding in a value near zero.
        def lifted(totals: Floats) -> Floats:
            lift = np.full(totals.shape, scale)
            return np.array([value(totals) + lift, lift])

        both: Real = self._average(lambda law: _expect(self.model, law, lifted))
        return float(both[0] - both[1])

    @functools.cached_property
    def _masses(self) -> Floats:
        return np.exp(self._log_mass(np.arange(self.model.n + 1.0)))

    def _log_mass(self, total: Floats) -> Floats:
        parts = parts_of(self.belief)
        return np.logaddexp.reduce(
            [np.log(weight) + self.model.log_evidence(law, total) for weight, law in parts]
        )

    def _average(self, value: Callable[[Any], float]) -> float:
        return sum(weight * value(law) for weight, law in parts_of(self.belief))

    def _tail(self, law: Any, total: float, upper: bool) -> float:
        model, n = self.model, self.model.n
        if isinstance(model, NormalModel):
            return model.total_law(law).tail(total, upper)
        if isinstance(model, BinomialModel):
            # At most k successes: θ lies below the (k + 1)th least of n uniform draws.
            order = Beta(total + 1, n - total)
            return difference_cdf(order, law, 0) if upper else difference_cdf(law, order, 0)
        if isinstance(model, PoissonModel):
            return _odds_tail(law.shape, total + 1, law.rate, n, upper)
        return _odds_tail(n, law.shape, total, law.rate, upper)


def _odds_tail(a: float, b: float, share: float, rest: float, upper: bool) -> float:
    """A tail of Beta(a, b) at share/(share + rest), taken from the end where floats are dense."""
    if share > rest:
        a, b, share, rest, upper = b, a, rest, share, not upper
    return Beta(a, b).tail(share / (share + rest), upper)


def _expect(model: Model[Any], law: Any, value: Callable[[Floats], Floats]) -> Real:
    if isinstance(model, BinomialModel | PoissonModel):
        return _expect_count(model, law, value)
    # For waiting times, rate/(rate + total) follows a Beta law.
    normal = isinstance(model, NormalModel)
    (line,) = on_line(
        [model.total_law(law) if isinstance(model, NormalModel) else Beta(law.shape, model.n)]
    )

    def term(_: Ints, t: Floats) -> Floats:
        total = line.theta(t) if normal else law.rate * np.exp(-np.clip(t, -200, 200))
        return np.exp(line.logpdf(t)) * value(total)

    return numerics.integrate(term, line.edges(50)[None])[..., 0]


def _expect_count(model: Model[Any], law: Beta | Gamma, value: Callable[[Floats], Floats]) -> Real:
    def term(totals: Floats) -> Floats:
        return np.exp(model.log_evidence(law, totals)) * value(totals)

    mean = model.n * law.mean
    sd = law.sd * math.sqrt(model.n * (model.n + model.prior_worth(law)))
    last = (
        model.n if isinstance(law, Beta) else math.ceil(mean + 12 * sd + 45 * (1 + sd * sd / mean))
    )
    if last <= _LONGEST_SUM:
        return term(np.arange(last + 1.0)).sum(axis=-1)
    head = np.arange(_LONGEST_SUM / 4)
    steps = len(head) * 4.0 ** np.arange(math.log(last / len(head), 4))
    marks = np.concatenate([steps, last - steps, mean + sd * _MARKS])
    edges = np.unique(np.clip(marks, len(head), float(last - len(head))))
    middle = numerics.long_sum(lambda _, totals: term(totals), edges[None])[..., 0]
    return term(np.concatenate([head, float(last) - head])).sum(axis=-1) + middle


@dataclass(frozen=True)
class Surprise:
    """`tail` is the prior probability of a total as far out as this one, on its `side`.

    `conflict` needs a tail under 0.5% and a total ten times less likely than the prior's own best
    guess, so that a flat prior conflicts with nothing.
    """

    tail: float
    side: str
    log_evidence: float
    conflict: bool


def surprise(model: Model[Any], prior: Distribution, total: float) -> Surprise:
    law, total = Predictive(model, prior), model.check_total(total)
    below, above = law.tail(total), law.tail(total - 1 if law.discrete else total, True)
    waiting = isinstance(model, ExponentialModel)
    guess = model.n / prior.mean if waiting else round(law.mean) if law.discrete else law.mean
    seen, usual = law.logpdf(np.array([total, guess], dtype=float))
    # Waiting times are compared on the log scale, where units drop out.
    deficit = usual - seen + (math.log(guess / total) if waiting else 0.0)
    tail = min(below, above)
    conflict = bool(tail < 0.005 and deficit > math.log(10))
    return Surprise(tail, "low" if below < above else "high", float(seen), conflict)


@dataclass(frozen=True, eq=False)
class Forecast:
    """A predictive law in numbers, and as a curve: `probability` at `total`, or density."""

    law: Predictive
    mean: float
    median: float
    mass: float
    interval: tuple[float, float]
    total: Floats
    probability: Floats


def forecast(model: Model[Any], belief: Distribution, mass: float = 0.95) -> Forecast:
    law, outside = Predictive(model, belief), (1 - checks.fraction("mass", mass)) / 2
    median, low, high = law.quantile(0.5), law.quantile(outside), law.quantile(1 - outside)
    near, far = (low, high) if mass == 0.95 else (law.quantile(0.025), law.quantile(0.975))
    # A heavy tail would flatten the rest of the curve.
    far = min(far, median + 8 * max(median - near, law.discrete))
    pad = (far - near) / 3 + 2 * law.discrete
    ends = np.clip([near - pad, far + pad], *law.support)
    total = np.linspace(ends[0], ends[1], _DRAWN)
    total = np.unique(total.round()) if law.discrete else total[1:]
    return Forecast(law, law.mean, median, mass, (low, high), total, np.exp(law.logpdf(total)))
