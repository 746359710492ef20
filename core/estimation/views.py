"""Curves derived from a comparison or a minimax solution."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..probability.distributions import Normal
from ..probability.losses import Loss
from ..probability.models import Model, NormalModel, sampling_law
from ..probability.models.exponential import WaitingTimes
from ..types import Floats, Progress
from .comparison import RuleComparison, compare_rules
from .games.solve import Minimax
from .risks import bayes_risk, bias_and_variance, risk
from .rules import MLE, BayesRule, Rule
from .theorems import Verdict, admissibility

_POINTS = 241


@dataclass(frozen=True)
class RiskTerms:
    """One rule's risk at one θ, taken apart. For counts, the likeliest totals' terms are listed."""

    theta: float
    risk: float
    bias: float
    variance: float
    totals: list[float]
    probabilities: list[float]
    losses: list[float]


def risk_terms(comparison: RuleComparison) -> dict[str, RiskTerms]:
    """Each rule's risk a little below the middle of the range, where symmetry hides nothing."""
    model, loss, sampling = comparison.model, comparison.loss, sampling_law(comparison.model)
    theta = float(np.dot(comparison.bounds, [0.65, 0.35]))
    totals = np.unique(
        np.clip(round(model.n * theta) + np.arange(-1.0, 2), sampling.first, sampling.last)
    )
    totals = totals if sampling.discrete else totals[:0]
    probabilities = np.exp(sampling.log_density(totals, theta)).tolist()
    terms = {}
    for name, entry in comparison.rules.items():
        value = float(risk(model, entry.rule, loss, theta))
        bias, variance = map(float, bias_and_variance(model, entry.rule, theta))
        losses = loss(theta, entry.rule(model, totals)).tolist()
        terms[name] = RiskTerms(
            theta, value, bias, variance, totals.tolist(), probabilities, losses
        )
    return terms


def judge_rules(comparison: RuleComparison) -> dict[str, Verdict]:
    """Whether each rule is admissible, where a theorem says."""
    model, loss = comparison.model, comparison.loss
    return {name: admissibility(model, e.rule, loss) for name, e in comparison.rules.items()}


def risk_relative_to_mle(comparison: RuleComparison) -> dict[str, Floats]:
    """Each rule's risk over the MLE's, and NaN where that is 0/0 or ∞/∞."""
    baseline = risk(comparison.model, MLE(), comparison.loss, comparison.theta)
    with np.errstate(all="ignore"):
        return {name: entry.risks / baseline for name, entry in comparison.rules.items()}


def variance_and_squared_bias(comparison: RuleComparison) -> dict[str, tuple[Floats, Floats]]:
    """The two parts of each rule's risk under squared loss."""
    parts = {}
    for name, entry in comparison.rules.items():
        bias, variance = bias_and_variance(comparison.model, entry.rule, comparison.theta)
        parts[name] = (variance, bias * bias)
    return parts


@dataclass(frozen=True)
class BayesLimit:
    """Bayes rules for ever wider normal priors: their weights on the data, risks and averages."""

    prior_sds: list[float]
    weights: list[float]
    risks: list[Floats]
    bayes_risks: list[float]
    mle_risk: float
    mle_excess: list[float]


def bayes_limit(model: NormalModel, loss: Loss, prior: Normal, theta: Floats) -> BayesLimit:
    """The sample mean as the limit of Bayes rules, and its excess Bayes risk under each prior."""
    priors = [Normal(prior.mean, prior.sd * factor) for factor in (1, 2, 4, 10, 100)]
    rules = [BayesRule(wider, loss) for wider in priors]
    least = [bayes_risk(model, rule, loss, rule.prior) for rule in rules]
    constant = bayes_risk(model, MLE(), loss, prior)
    return BayesLimit(
        [float(wider.sd) for wider in priors],
        [float(model.data_weight(wider, 0)) for wider in priors],
        [risk(model, rule, loss, theta) for rule in rules],
        least,
        constant,
        [max(0.0, constant - value) for value in least],
    )


def minimax_against_mle(result: Minimax, progress: Progress | None = None) -> RuleComparison:
    """The rules "Minimax" and "MLE" over the bounds, or over a part of them if they are endless."""
    sampling, (low, high) = sampling_law(result.model), result.bounds
    if isinstance(result.model, NormalModel):
        span = max([10 * result.model.sd, *(abs(end) for end in (low, high) if math.isfinite(end))])
        low = low if low > -math.inf else high - span if high < math.inf else -span / 2
        high = high if high < math.inf else low + span
    elif math.isinf(high):
        high = max(10.0, 2 * low)
    if isinstance(sampling, WaitingTimes) and low == 0:
        low = high / 1000
    if low == high:
        # A known θ leaves no range to draw, so its surroundings stand in.
        floor, ceiling = result.model.support
        reach = max(float(sampling.error(low)), sampling.discrete / sampling.n, 1e-6 * abs(low)) / 2
        low, high = max(low - reach, floor), min(high + reach, ceiling)
    rules = {"Minimax": result.rule} if result.rule else {}
    return compare_rules(
        result.model, rules | {"MLE": MLE()}, result.loss, (low, high), None, progress
    )


@dataclass(frozen=True)
class RuleGraph:
    """A rule's actions against the MLE. `totals` are the counts, if the data are counts."""

    estimates: Floats
    actions: Floats
    totals: Floats | None


def rule_graph(model: Model[Any], rule: Rule, bounds: tuple[float, float]) -> RuleGraph:
    """The rule over the data that are likely when θ lies within `bounds`."""
    sampling = sampling_law(model)
    low, high = sampling.check("bounds", bounds)
    reach = 3 * sampling.error(np.array([low, high])) + 2 * sampling.discrete / sampling.n
    floor, ceiling = model.support
    estimates = np.linspace(max(low - reach[0], floor), min(high + reach[1], ceiling), _POINTS)
    if sampling.discrete:
        totals: Floats = np.unique(np.rint(sampling.outcome(estimates)))
        return RuleGraph(sampling.estimate(totals), rule(model, totals), totals)
    estimates = estimates[estimates > floor]
    return RuleGraph(estimates, rule(model, sampling.total(sampling.outcome(estimates))), None)
