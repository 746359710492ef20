"""The risk R(θ, d) = E L(θ, d(X)), by closed forms, sums and quadrature."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import require_kind
from ..errors import InputError
from ..probability.distributions import Normal
from ..probability.losses import LinexLoss, Loss, ScaledSquaredLoss, SquaredLoss, ZeroOneLoss
from ..probability.models import Model, sampling_law
from ..probability.models.exponential import WaitingTimes
from ..probability.models.normal import Measurements
from ..probability.numerics import Interpolant, climb, first_true
from ..types import Floats, Ints, Real
from .rules import BayesRule, Rule

# Actions for counts below this are found once and looked up.
_TABLE = 2**14
# This many counts from an end, a Bayes rule is smooth enough to interpolate.
_SMOOTH = 200
# Normal tails underflow this many sd out.
_UNDERFLOW = 40.0
_BLOCK = 2048


def risk(model: Model[Any], rule: Rule, loss: Loss, theta: ArrayLike) -> Floats:
    """The expected loss of `rule` at each θ, which may be infinite.

    >>> risk(BinomialModel(20), MLE(), SquaredLoss(), [0.35, 0.5])
    array([0.011375, 0.0125  ])
    """
    curve = RiskFunction(model, rule, loss)
    return curve(np.asarray(curve.law.check("theta", theta)))


def bias_and_variance(model: Model[Any], rule: Rule, theta: ArrayLike) -> tuple[Floats, Floats]:
    """The two parts of the risk under squared loss, variance + bias², at each θ."""
    curve = RiskFunction(model, rule, SquaredLoss())
    points = np.asarray(curve.law.check("theta", theta))
    bias, variance = curve.moments(points.ravel())
    return bias.reshape(points.shape), variance.reshape(points.shape)


class RiskFunction:
    """One rule's risk as a function of θ, which is taken to be valid."""

    def __init__(self, model: Model[Any], rule: Rule, loss: Loss) -> None:
        self.law = sampling_law(model)
        require_kind("rule", rule, Rule, "MLE()")
        check_loss(model, loss)
        rule.check(model)
        self.model, self.rule, self.loss, self.line = model, rule, loss, rule.line(model)
        self._table = np.empty(0)

    def __call__(self, theta: Floats) -> Floats:
        flat = theta.ravel()
        with np.errstate(over="ignore"):
            blocks = [self._risk(flat[at : at + _BLOCK]) for at in range(0, flat.size, _BLOCK)]
        return np.concatenate([[], *blocks]).reshape(theta.shape)

    def actions(self, outcomes: Floats) -> Floats:
        """The rule's estimates, on the loss's own scale if it has one."""
        if not self.law.discrete or (outcomes != np.floor(outcomes)).any():
            return self._actions(outcomes)
        top = outcomes.max(initial=0)
        if top >= _TABLE:
            if self.line:
                return self._actions(outcomes)
            distinct, which = np.unique(outcomes, return_inverse=True)
            return self._actions(distinct)[which].reshape(outcomes.shape)
        if top >= len(self._table):
            more = np.arange(len(self._table), min(2 * top + 32, self.law.last) + 1)
            self._table = np.append(self._table, self._actions(more))
        return self._table[outcomes.astype(np.intp)]

    def diverges(self) -> bool:
        """Whether the risk is infinite at every θ inside the parameter space."""
        law, line = self.law, self.line
        # A total of n waiting times has inverse moments of orders below n only.
        if (
            isinstance(law, WaitingTimes)
            and line
            and line.weight
            and (self.loss.growth or 0) >= law.n
        ):
            return True
        if not isinstance(self.loss, ScaledSquaredLoss):
            return False
        if self.rule.monotone:
            return bool(np.isinf(self.actions(np.array([law.first, min(law.last, 1e12)]))).any())
        return bool(np.isinf(self.actions(np.arange(law.last + 1))).any())

    def moments(self, theta: Floats) -> tuple[Floats, Floats]:
        """The bias and the variance."""
        if self.line:
            weight, pull, offset = self.line
            bias, variance = self.law.mle_moments(theta) if weight else (0, np.zeros(theta.shape))
            return offset - pull * theta + weight * bias, weight**2 * variance
        bias, variance = np.zeros(theta.shape), np.zeros(theta.shape)
        certain = self._certain(theta)
        bias[certain] = self.actions(self.law.outcome(theta[certain])) - theta[certain]
        inside = theta[~certain]

        def moment(centre: Floats, power: int) -> Floats:
            def term(rows: Ints, outcomes: Floats, log_mass: Floats) -> Floats:
                return np.exp(log_mass) * (self.actions(outcomes) - centre[rows, None]) ** power

            return self.law.expect(term, inside, *self._window(inside))

        bias[~certain] = moment(inside, 1)
        variance[~certain] = moment(inside + bias[~certain], 2)
        return bias, variance

    def _actions(self, outcomes: Floats) -> Floats:
        costly = self.law.discrete and isinstance(self.rule, BayesRule) and not self.line
        # Ties under zero-one loss need an action's last digits.
        if (
            costly
            and not isinstance(self.loss, ZeroOneLoss)
            and outcomes.max(initial=0) > 4 * _SMOOTH
        ):
            return self._smooth_actions(outcomes)
        return self._exact_actions(outcomes)

    @cached_property
    def _smooth_actions(self) -> Interpolant:
        """Pieces double in length away from the ends of the counts, where a rule bends."""
        last = min(self.law.last, 1e20)
        steps = np.geomspace(_SMOOTH, last / 2, math.ceil(math.log2(last / _SMOOTH)))
        edges = np.append(steps, last - steps[-2::-1]) if last == self.law.last else steps
        return Interpolant(self._exact_actions, edges)

    def _exact_actions(self, outcomes: Floats) -> Floats:
        rule, loss, totals = self.rule, self.loss, self.law.total(outcomes)
        if not isinstance(loss, ScaledSquaredLoss):
            return rule(self.model, totals)
        if isinstance(rule, BayesRule) and rule.loss == loss:
            # The action itself may round to 0 or 1, which would look infinitely far.
            return loss.bayes_on_scale(rule.posterior(self.model, totals))
        return loss.scale(rule(self.model, totals))

    def _risk(self, theta: Floats) -> Floats:
        line, loss = self.line, self.loss
        if line and not line.weight:
            return loss(theta, line.offset)
        if line and isinstance(loss, SquaredLoss):
            bias, variance = self.moments(theta)
            return variance + bias * bias
        if line and isinstance(self.law, Measurements):
            bias = line.offset - line.pull * theta
            return loss.expected(Normal(-bias, line.weight * self.law.sd), 0.0)
        risks, certain = np.full(theta.shape, math.inf), self._certain(theta)
        if certain.any():
            edge = theta[certain]
            risks[certain] = self._losses(edge, self.actions(self.law.outcome(edge)))
        if not (certain.all() or self.diverges()):
            by_tails = isinstance(loss, ZeroOneLoss) and self.rule.monotone
            risks[~certain] = (self._misses if by_tails else self._expected)(theta[~certain])
        return risks

    def _certain(self, theta: Floats) -> Real:
        """Where θ is at an end of its space, so that only one outcome can happen."""
        low, high = self.model.family.support
        return (theta == low) | (theta == high)

    def _losses(self, theta: Floats, actions: Floats) -> Floats:
        if not isinstance(self.loss, ScaledSquaredLoss):
            return self.loss(theta, actions)
        truth = self.loss.scale(theta)
        with np.errstate(invalid="ignore"):
            return np.where(actions == truth, 0.0, (actions - truth) ** 2)

    def _window(self, theta: Floats) -> tuple[Floats, Floats]:
        if self.rule.monotone:
            return self.law.window(theta)
        return np.zeros(theta.shape), np.full(theta.shape, self.law.last)

    def _expected(self, theta: Floats) -> Floats:
        law, loss = self.law, self.loss
        low, high = self._window(theta)

        def term(rows: Ints, outcomes: Floats, log_mass: Floats) -> Floats:
            truth, actions = theta[rows, None], self.actions(outcomes)
            if isinstance(loss, LinexLoss):
                return weighted(loss(truth, actions), log_mass, loss.c * (actions - truth))
            return np.exp(log_mass) * self._losses(truth, actions)

        def kinks(rows: Ints) -> Floats:
            def past(outcomes: Floats) -> Real:
                return self.actions(outcomes) > theta[rows, None]

            first, last = low[rows], high[rows]
            cut = (first + last) / 2
            if loss.cornered:
                cut = first_true(past, first, last, whole=law.discrete, precision=1e-6)
            return np.column_stack([cut, np.clip(bends, first[:, None], last[:, None])])

        bends = law.outcome(self.rule.bends())
        risks = law.expect(term, theta, low, high, kinks if loss.cornered or len(bends) else None)
        if isinstance(loss, LinexLoss) and self.rule.monotone:
            risks += law.expect(term, theta, *self._far_window(theta, loss.c, low, high))
        return risks

    def _far_window(self, theta: Floats, c: float, low: Floats, high: Floats) -> Real:
        """The further outcomes, however unlikely, that an exponential penalty makes count."""
        law, step = self.law, float(self.law.discrete)
        centre, unit = law.outcome(theta)[:, None], (high - low)[:, None] / 16
        if law.discrete:
            tilt = abs(c) * (self.actions(high) - self.actions(low))
            if np.all((tilt < 4) | (high == law.last if c > 0 else low == 0)):
                return high + 1, high

        def outcomes(stretch: Floats) -> Floats:
            found = np.clip(
                centre + unit * np.sinh(math.copysign(1, c) * stretch), law.first, law.last
            )
            return np.round(found) if law.discrete else found

        def height(stretch: Floats) -> Floats:
            found = outcomes(stretch)
            return law.log_density(found, theta[:, None]) + c * self.actions(found)

        best, _ = climb(height, np.zeros(theta.shape), np.full(theta.shape, 14.0), 4, 21)
        far_low, far_high = law.window(law.estimate(outcomes(best[:, None])[:, 0]), 10)
        if c > 0:
            return np.maximum(far_low, high + step), np.maximum(far_high, high)
        return np.minimum(far_low, low), np.minimum(far_high, low - step)

    def _misses(self, theta: Floats) -> Floats:
        """Zero-one risk: the hits are a run of outcomes, so the misses are two tails."""
        law, step = self.law, float(self.law.discrete)
        low, high = (np.tile(end, 2) for end in law.window(theta, _UNDERFLOW))
        truth, above = np.tile(theta, 2)[:, None], np.repeat([False, True], len(theta))[:, None]

        def past(outcomes: Floats) -> Real:
            actions = self.actions(np.minimum(outcomes, high[:, None]))
            missed, over = self.loss(truth, actions) > 0, actions > truth
            return np.where(above, missed & over, over | ~missed) | (outcomes > high[:, None])

        ends = first_true(past, low - step, high + step, whole=law.discrete) - step
        last_under, last_hit = ends.reshape(2, -1)
        misses = law.tail(last_under, theta, False) + law.tail(last_hit, theta, True)
        return np.where(last_hit > last_under, np.minimum(misses, 1.0), 1.0)


def weighted(losses: Floats, log_mass: Floats, log_losses: Real) -> Floats:
    """Probability times an exponential loss, where one may underflow as the other overflows."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where(losses > 1e20, np.exp(log_mass + log_losses), np.exp(log_mass) * losses)


def check_loss(model: Model[Any], loss: Loss) -> None:
    require_kind("loss", loss, Loss, "SquaredLoss()")
    low, high = model.family.support
    if isinstance(loss, ScaledSquaredLoss) and (low < loss.domain[0] or high > loss.domain[1]):
        subject = f"the {model.title.lower()} model's {model.parameter}"
        raise InputError("loss", f"this scale needs θ to be {loss.domain_title}; {subject} is not")
