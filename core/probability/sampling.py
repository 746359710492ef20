"""The law of the data given θ, for each model.

The data are reduced to one *outcome* that rises with the MLE: the total of the observations, or
log MLE for waiting times.
"""

import math
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..types import Floats, Ints, Real
from . import limits, tails
from .models import BinomialModel, ExponentialModel, Model, NormalModel, PoissonModel
from .numerics import integrate, long_sum

# Takes the rows' indices, a row of outcomes for each, and those outcomes' log densities.
Term = Callable[[Ints, Floats, Floats], Floats]

# A window of this many sd holds all but 10⁻¹⁵ of the probability.
DEPTH = 8.0
# Longer runs of counts are summed as integrals.
LONGEST_SUM = 1500
_BLOCK = 2**14


class Sampling(ABC):
    discrete: ClassVar[bool] = False
    first, last = -math.inf, math.inf

    def __init__(self, model: Model[Any]) -> None:
        self.model = model
        self.n = float(checks.count("n", model.n, 1, limits.OBSERVATIONS))

    @abstractmethod
    def error(self, theta: Real) -> Real:
        """One over the root of the Fisher information."""

    @abstractmethod
    def to_errors(self, theta: Real) -> Real:
        """θ on the scale where the standard error is 1 everywhere."""

    @abstractmethod
    def from_errors(self, z: Real) -> Real: ...

    @abstractmethod
    def log_density(self, outcome: Real, theta: Real) -> Real: ...

    @abstractmethod
    def tail(self, outcome: Real, theta: Real, upper: bool) -> Real:
        """The probability of this outcome or a lower one; or of a higher one."""

    def check(self, field: str, theta: Real) -> Real:
        theta, (low, high) = checks.finite(field, theta), self.model.family.support
        need = "from 0 to 1" if high == 1 else "zero or more"
        checks.require(field, theta, (theta >= low) & (theta <= high), need)
        return theta

    def total(self, outcome: Real) -> Real:
        return outcome

    def estimate(self, outcome: Real) -> Real:
        return outcome / self.n

    def outcome(self, estimate: Real) -> Real:
        return estimate * self.n

    def outcome_slope(self, estimate: Real) -> Real:
        return self.n

    def mle_moments(self, theta: Real) -> tuple[Real, Real]:
        """The MLE's bias and variance."""
        return 0.0, self.error(theta) ** 2

    def window(self, theta: Real, depth: float = DEPTH) -> tuple[Real, Real]:
        """The lowest and highest outcomes that are not negligible."""
        reach = depth * self.error(theta)
        return self.outcome(theta - reach), self.outcome(theta + reach)

    def expect(
        self, term: Term, theta: Floats, low: Floats, high: Floats, kinks: Real = None
    ) -> Floats:
        """Each θ's terms, added over its outcomes from `low` to `high`.

        `kinks(rows)` gives, for those rows, outcomes at corners in the terms. Its first column
        holds the first outcome past the one corner that may be sharp.
        """
        rows = np.arange(len(theta))
        middle = np.clip(self.outcome(theta), low, high)
        corners = middle if kinks is None else kinks(rows)
        edges = np.sort(np.column_stack([low, middle, corners, high]))
        return integrate(lambda at, y: term(at, y, self.log_density(y, theta[at, None])), edges)


class Counts(Sampling):
    """Totals that are whole numbers. Densities and tails extend smoothly between them."""

    discrete = True
    first = 0.0

    @abstractmethod
    def step_ratio(self, outcome: Real, theta: Real) -> Real:
        """The probability of the next outcome over that of this one."""

    @abstractmethod
    def variance_slope(self, theta: Real) -> Real:
        """The derivative of one observation's variance."""

    def window(self, theta: Real, depth: float = DEPTH) -> tuple[Real, Real]:
        reach = depth * self.n * self.error(theta) + depth**2 / 6 + 2
        low, high = np.floor(self.n * theta - reach), np.ceil(self.n * theta + reach)
        return np.maximum(low, 0), np.minimum(high, self.last)

    def expect(
        self, term: Term, theta: Floats, low: Floats, high: Floats, kinks: Real = None
    ) -> Floats:
        sums, lengths = np.zeros(len(theta)), high - low + 1
        short = np.flatnonzero((lengths > 0) & (lengths <= LONGEST_SUM))
        step = _BLOCK // int(lengths[short].max(initial=1))
        for start in range(0, len(short), step):
            rows = short[start : start + step]
            outcomes, log_mass = self._run(theta[rows, None], low[rows, None], high[rows, None])
            sums[rows] = term(rows, outcomes, log_mass).sum(axis=1)
        long = np.flatnonzero(lengths > LONGEST_SUM)
        if long.size:
            first, last, both = low[long], high[long], np.tile(long, 2)
            corners = (first + last)[:, None] / 2 if kinks is None else kinks(long)
            cut = np.clip(np.floor(corners[:, 0]), first + 4, last - 4)
            lows, highs = np.append(first, cut)[:, None], np.append(cut - 1, last)[:, None]
            inner = np.clip(np.tile(corners[:, 1:], (2, 1)), lows, highs)
            halves = long_sum(
                lambda at, y: term(both[at], y, self.log_density(y, theta[both[at], None])),
                np.hstack([lows, inner, highs]),
            )
            sums[long] = halves.reshape(2, -1).sum(axis=0)
        return sums

    def _run(self, theta: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Consecutive outcomes and their log probabilities, padded with impossible ones."""
        outcomes = np.minimum(low + np.arange(int(np.max(high - low)) + 1), high)
        log_mass = np.empty(outcomes.shape)
        log_mass[:, :1] = self.log_density(low, theta)
        before = outcomes[:, :-1]
        with np.errstate(divide="ignore"):
            np.log(self.step_ratio(before, theta) * (before < high), out=log_mass[:, 1:])
        return outcomes, np.cumsum(log_mass, axis=1, out=log_mass)


class BinomialCounts(Counts):
    def __init__(self, model: Model[Any]) -> None:
        super().__init__(model)
        self.last = self.n

    def error(self, theta: Real) -> Real:
        return np.sqrt(theta * (1 - theta) / self.n)

    def to_errors(self, theta: Real) -> Real:
        return 2 * math.sqrt(self.n) * np.arcsin(np.sqrt(theta))

    def from_errors(self, z: Real) -> Real:
        return np.sin(z / (2 * math.sqrt(self.n))) ** 2

    def log_density(self, outcome: Real, theta: Real) -> Real:
        return tails.beta_logpdf(outcome + 1, self.n - outcome + 1, theta) - math.log(self.n + 1)

    def tail(self, outcome: Real, theta: Real, upper: bool) -> Real:
        inside = (outcome > -1) & (outcome < self.n)
        count = np.where(inside, outcome, 0)
        value = tails.beta_tail(count + 1, self.n - count, theta, not upper)
        return np.where(inside, value, (outcome < 0) == upper)

    def step_ratio(self, outcome: Real, theta: Real) -> Real:
        return (self.n - outcome) / (outcome + 1) * (theta / (1 - theta))

    def variance_slope(self, theta: Real) -> Real:
        return 1 - 2 * theta


class PoissonCounts(Counts):
    def error(self, theta: Real) -> Real:
        return np.sqrt(theta / self.n)

    def to_errors(self, theta: Real) -> Real:
        return 2 * np.sqrt(self.n * theta)

    def from_errors(self, z: Real) -> Real:
        return z * z / (4 * self.n)

    def log_density(self, outcome: Real, theta: Real) -> Real:
        return tails.gamma_logpdf(outcome + 1, self.n * theta)

    def tail(self, outcome: Real, theta: Real, upper: bool) -> Real:
        value = tails.gamma_tail(np.where(outcome > -1, outcome + 1, 1), self.n, theta, not upper)
        return np.where(outcome > -1, value, upper)

    def step_ratio(self, outcome: Real, theta: Real) -> Real:
        return self.n * theta / (outcome + 1)

    def variance_slope(self, theta: Real) -> Real:
        return 1.0

    def check(self, field: str, theta: Real) -> Real:
        theta, most = super().check(field, theta), limits.EXPECTED_COUNT / self.n
        checks.require(field, theta, theta <= most, f"at most {most:.3g} at this n")
        return theta


class Measurements(Sampling):
    def __init__(self, model: NormalModel) -> None:
        super().__init__(model)
        self.sd = model.sd / math.sqrt(self.n)

    def error(self, theta: Real) -> Real:
        return np.full(np.shape(theta), self.sd)

    def to_errors(self, theta: Real) -> Real:
        return theta / self.sd

    def from_errors(self, z: Real) -> Real:
        return z * self.sd

    def log_density(self, outcome: Real, theta: Real) -> Real:
        score = (outcome / self.n - theta) / self.sd
        return -score * score / 2 - math.log(self.n * self.sd * math.sqrt(2 * math.pi))

    def tail(self, outcome: Real, theta: Real, upper: bool) -> Real:
        return scipy.special.ndtr((outcome / self.n - theta) / (-self.sd if upper else self.sd))


class WaitingTimes(Sampling):
    first, last = -600.0, 600.0

    def error(self, theta: Real) -> Real:
        return theta / math.sqrt(self.n)

    def to_errors(self, theta: Real) -> Real:
        return math.sqrt(self.n) * np.log(theta)

    def from_errors(self, z: Real) -> Real:
        return np.exp(z / math.sqrt(self.n))

    def log_density(self, outcome: Real, theta: Real) -> Real:
        peak = math.log(self.n / (2 * math.pi)) / 2 - tails.stirling_error(self.n)
        gap = np.minimum(np.log(theta) - outcome, 600)
        return peak - self.n * (np.expm1(gap) - gap)

    def tail(self, outcome: Real, theta: Real, upper: bool) -> Real:
        return tails.gamma_tail(self.n, theta, self.total(outcome), not upper)

    def check(self, field: str, theta: Real) -> Real:
        theta = checks.positive(field, theta)
        checks.require(field, theta, (theta >= 1e-100) & (theta <= 1e100), "from 1e-100 to 1e100")
        return theta

    def total(self, outcome: Real) -> Real:
        return self.n * np.exp(-outcome)

    def estimate(self, outcome: Real) -> Real:
        return np.exp(outcome)

    def outcome(self, estimate: Real) -> Real:
        return np.log(estimate)

    def outcome_slope(self, estimate: Real) -> Real:
        return 1 / estimate

    def mle_moments(self, theta: Real) -> tuple[Real, Real]:
        n = self.n
        bias = 1 / (n - 1) if n > 1 else math.inf
        variance = (n / (n - 1)) ** 2 / (n - 2) if n > 2 else math.inf
        return bias * theta, variance * theta**2

    def window(self, theta: Real, depth: float = DEPTH) -> tuple[Real, Real]:
        # The square of a large estimate cancels two powers of the total from the density.
        below, above = (depth**2 / (2 * n) for n in (self.n, max(self.n - 2, 0.35)))
        low = np.log(theta) - math.log1p(below + math.sqrt(2 * below))
        return low, np.minimum(np.log(theta) + above + math.sqrt(2 * above), self.last)


_LAWS: dict[type, Callable[[Any], Sampling]] = {
    BinomialModel: BinomialCounts,
    PoissonModel: PoissonCounts,
    NormalModel: Measurements,
    ExponentialModel: WaitingTimes,
}


def sampling_law(model: Model[Any]) -> Sampling:
    require_kind("model", model, Model, "BinomialModel(20)")
    return _LAWS[type(model)](model)


def require_kind(field: str, value: object, kind: type, example: str) -> None:
    if not isinstance(value, kind):
        raise InputError(field, f"must be a {field} such as {example}, got {reprlib.repr(value)}")
