"""The Bayes risk r(π, d) = ∫ R(θ, d) dπ(θ).

A risk curve of counts has a corner or a jump for every outcome, so the integral is taken the other
way round: the posterior expected loss, in closed form, averaged over the predictive law.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..probability.distributions import Distribution, Gamma, Normal
from ..probability.losses import LinexLoss, Loss, SquaredLoss
from ..probability.models import Model, sampling_law
from ..probability.models.normal import Measurements
from ..probability.numerics import integrate, long_sum
from ..probability.sampling import LONGEST_SUM
from ..types import Floats, Real
from .frequentist import RiskFunction, weighted
from .rules import BayesRule, Rule

_MARKS = np.array([-40, -16, -8, -4, 0, 4, 8, 16, 40.0])


@dataclass(frozen=True, eq=False)
class DiscretePrior:
    """A prior with probability `weights` at the points `support`."""

    support: Floats
    weights: Floats

    def __post_init__(self) -> None:
        support = checks.vector("support", self.support)
        weights = checks.non_negative("weights", checks.vector("weights", self.weights))
        if len(weights) != len(support) or not math.isclose(weights.sum(), 1):
            raise InputError("weights", "must be one a point, and sum to 1")
        checks.settle(self, support=support, weights=weights)


@dataclass(frozen=True)
class PosteriorMeanRule(Rule):
    """The Bayes rule of a discrete prior under squared loss."""

    prior: DiscretePrior

    def __call__(self, model: Model[Any], total: Real) -> Real:
        law, theta, (least, most) = sampling_law(model), self.prior.support, model.family.support
        # Log likelihoods are linear in the total, so those of two outcomes give them all.
        low, high = law.window(theta, 1)
        anchors = np.array([low.min(), high.max()])
        inside = np.clip(theta, least + 1e-300, np.nextafter(most, 0))
        start, end = law.log_density(anchors[:, None], inside)
        first, last = law.total(anchors)
        shares = (checks.floats("total", total) - first) / (last - first)
        with np.errstate(divide="ignore"):
            base = start + np.log(self.prior.weights)

        def means(share: Floats) -> Floats:
            logs = base + share[:, None] * (end - start)
            weights = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -100))
            return theta[0] + weights @ (theta - theta[0]) / weights.sum(axis=1)

        blocks = np.array_split(shares.ravel(), 1 + shares.size * len(theta) // 2**15)
        return np.concatenate([means(block) for block in blocks]).reshape(shares.shape)[()]


def bayes_risk(
    model: Model[Any], rule: Rule, loss: Loss, prior: Distribution | DiscretePrior
) -> float:
    """The risk of `rule` averaged over `prior`, which may be infinite.

    >>> round(bayes_risk(BinomialModel(20), MLE(), SquaredLoss(), Beta(2, 3)), 12)
    0.01
    """
    curve = RiskFunction(model, rule, loss)
    if isinstance(prior, DiscretePrior):
        held = prior.weights > 0
        return float(curve(curve.law.check("prior", prior.support[held])) @ prior.weights[held])
    model.check_prior(prior)
    return average_risk(curve, prior)


def average_risk(curve: RiskFunction, prior: Distribution) -> float:
    law, line, loss = curve.law, curve.line, curve.loss
    if line and not line.weight:
        return float(loss.expected(prior, line.offset))
    if curve.diverges():
        return math.inf
    if isinstance(law, Measurements):
        return _normal_average(curve, law, prior)
    if line and law.discrete and isinstance(loss, SquaredLoss):
        # One observation's variance, averaged over a conjugate prior, is worth × its variance.
        noise = line.weight**2 * curve.model.prior_worth(prior) / law.n
        bias = line.offset - line.pull * prior.mean
        return float((noise + line.pull**2) * prior.variance + bias * bias)
    with np.errstate(over="ignore"):
        if law.discrete:
            return _count_average(curve, prior)
        assert isinstance(prior, Gamma)
        return _waiting_average(curve, prior)


def _normal_average(curve: RiskFunction, law: Measurements, prior: Distribution) -> float:
    if curve.line:
        weight, pull, offset = curve.line
        sd = math.hypot(weight * law.sd, pull * prior.sd)
        return float(curve.loss.expected(Normal(pull * prior.mean - offset, sd), 0.0))
    return _integral(curve, prior, law.outcome(prior.mean + math.hypot(prior.sd, law.sd) * _MARKS))


def _count_average(curve: RiskFunction, prior: Distribution) -> float:
    law = curve.law
    mean = law.n * prior.mean
    sd = prior.sd * math.sqrt(law.n * (law.n + curve.model.prior_worth(prior)))
    last = law.last
    if math.isinf(last):
        # A Poisson total's tail is geometric; LINEX can offset it and make the sum diverge.
        reach = 1e6 if isinstance(curve.loss, LinexLoss) else 45
        last = float(np.ceil(mean + 12 * sd + reach * (1 + sd * sd / mean)))
    if last <= LONGEST_SUM:
        return float(_terms(curve, prior, np.arange(last + 1.0)).sum())
    head = LONGEST_SUM // 3
    ends = np.concatenate([np.arange(float(head)), last - np.arange(float(head))])
    steps = head * 4.0 ** np.arange(math.ceil(math.log(last / head, 4)))
    marks = np.concatenate([steps, last - steps[: 99 * (last == law.last)], mean + sd * _MARKS])
    edges = np.unique(np.clip(np.append(marks, last), head, last - head))
    middle = long_sum(lambda _, outcomes: _terms(curve, prior, outcomes), edges[None])
    return float(_terms(curve, prior, ends).sum() + middle[0])


def _waiting_average(curve: RiskFunction, prior: Gamma) -> float:
    law, loss = curve.law, curve.loss
    if isinstance(loss, LinexLoss) and prior.rate <= -loss.c:
        keeps_up = curve.line is not None or curve.rule == BayesRule(prior, loss)
        if prior.rate < -loss.c or not keeps_up:
            return math.inf
    steps = 2.0 ** np.arange(8)
    sd = math.sqrt(1 / law.n + 1 / prior.shape)
    marks = np.clip(np.concatenate([-steps, steps, sd * _MARKS]), -128, 128)
    edges = math.log(prior.mean) + np.unique(marks)
    # A prior of tiny shape puts real probability on totals beyond any float.
    beyond = scipy.special.betainc(prior.shape, law.n, 1 / (1 + law.total(edges[0]) / prior.rate))
    posterior = curve.model.update(prior, law.total(edges[:1]))
    rest = beyond * _posterior_loss(curve, posterior, edges[:1])[0] if beyond else 0.0
    return _integral(curve, prior, edges) + float(rest)


def _integral(curve: RiskFunction, prior: Distribution, edges: Floats) -> float:
    return float(integrate(lambda _, outcomes: _terms(curve, prior, outcomes), edges[None])[0])


def _terms(curve: RiskFunction, prior: Distribution, outcomes: Floats) -> Floats:
    """The predictive density of each outcome times the posterior expected loss there."""
    law, loss = curve.law, curve.loss
    posterior = BayesRule(prior, loss).posterior(curve.model, law.total(outcomes))
    # Bayes' theorem holds at any θ, and cancels least at a likely one.
    theta = np.minimum(posterior.mean, np.nextafter(prior.support[1], 0))
    log_mass = law.log_density(outcomes, theta) + prior.logpdf(theta) - posterior.logpdf(theta)
    losses = _posterior_loss(curve, posterior, outcomes)
    if isinstance(loss, LinexLoss):
        exponent = loss.c * curve.actions(outcomes) + posterior.log_mgf(-loss.c)
        return weighted(losses, log_mass, exponent)
    return np.exp(log_mass) * losses


def _posterior_loss(curve: RiskFunction, posterior: Distribution, outcomes: Floats) -> Floats:
    return curve.loss.expected_on_scale(posterior, curve.actions(outcomes))
