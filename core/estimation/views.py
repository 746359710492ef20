"""Curves derived from a comparison or a minimax solution."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..probability.distributions import DistributionLike, Normal
from ..probability.losses import Loss
from ..probability.models import Model, NormalModel, sampling_law
from ..results import Result
from ..types import Floats, Progress
from .comparison import RuleComparison, compare_rules
from .games.solve import Minimax
from .risks import bayes_risk, bias_and_variance, risk
from .rules import MLE, BayesRule, Rule, RuleLike
from .theorems import Verdict, admissibility

_POINTS = 241


@dataclass(frozen=True)
class RiskTerms(Result):
    """One rule's risk at one θ, taken apart. For counts, the likeliest totals' terms are listed.

    Attributes
    ----------
    theta, risk : float
        The true value, and the risk there.
    bias, variance : float
        The rule's bias and variance there.
    totals, probabilities, losses : list of float
        The likeliest counts, with the probability and the loss of each.
    """

    theta: float
    risk: float
    bias: float
    variance: float
    totals: list[float]
    probabilities: list[float]
    losses: list[float]


def risk_terms(comparison: RuleComparison) -> dict[str, RiskTerms]:
    """Each rule's risk a little below the middle of the range, where symmetry hides nothing.

    Parameters
    ----------
    comparison : RuleComparison
        The result of `compare_rules`.

    Returns
    -------
    dict of str to RiskTerms
    """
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
        losses = loss(theta, entry.rule(model, totals)).tolist() if len(totals) else []
        terms[name] = RiskTerms(
            theta, value, bias, variance, totals.tolist(), probabilities, losses
        )
    return terms


def judge_rules(comparison: RuleComparison) -> dict[str, Verdict]:
    """Whether each rule is admissible, where a theorem says.

    Parameters
    ----------
    comparison : RuleComparison
        The result of `compare_rules`.

    Returns
    -------
    dict of str to Verdict
    """
    model, loss = comparison.model, comparison.loss
    return {name: admissibility(model, e.rule, loss) for name, e in comparison.rules.items()}


def risk_relative_to_mle(comparison: RuleComparison) -> dict[str, Floats]:
    """Each rule's risk over the MLE's, and NaN where that is 0/0 or ∞/∞.

    Parameters
    ----------
    comparison : RuleComparison
        The result of `compare_rules`.

    Returns
    -------
    dict of str to ndarray
        At the comparison's θ.
    """
    baseline = risk(comparison.model, MLE(), comparison.loss, comparison.theta)
    with np.errstate(all="ignore"):
        return {name: entry.risks / baseline for name, entry in comparison.rules.items()}


def variance_and_squared_bias(comparison: RuleComparison) -> dict[str, tuple[Floats, Floats]]:
    """The two parts of each rule's risk under squared loss.

    Parameters
    ----------
    comparison : RuleComparison
        The result of `compare_rules`.

    Returns
    -------
    dict of str to pair of ndarray
        The variance and the squared bias at the comparison's θ.
    """
    parts = {}
    for name, entry in comparison.rules.items():
        bias, variance = bias_and_variance(comparison.model, entry.rule, comparison.theta)
        parts[name] = (variance, np.where(np.abs(bias) < 1e150, bias, np.inf) ** 2)
    return parts


@dataclass(frozen=True)
class BayesLimit(Result):
    """Bayes rules for ever wider normal priors.

    Attributes
    ----------
    prior_sds, weights : list of float
        Each prior's sd, and the weight that its posterior mean gives to the data.
    risks, bayes_risks : list
        Each rule's risk at the given θ, and its Bayes risk under its own prior.
    mle_risk : float
        The sample mean's constant risk.
    mle_excess : list of float
        How far that lies above each Bayes risk.
    """

    prior_sds: list[float]
    weights: list[float]
    risks: list[Floats]
    bayes_risks: list[float]
    mle_risk: float
    mle_excess: list[float]


def bayes_limit(
    model: NormalModel, loss: Loss, prior: DistributionLike, theta: Floats
) -> BayesLimit:
    """The sample mean as the limit of Bayes rules, and its excess Bayes risk under each prior.

    Parameters
    ----------
    model : NormalModel
        The distribution of the data.
    loss : Loss
        A loss of the error a − θ alone.
    prior : Normal
        The narrowest prior. The others have the same mean, and up to 100 times its sd.
    theta : array
        Where to find the risks.

    Returns
    -------
    BayesLimit
    """
    prior = model.check_prior(prior)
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


def minimax_against_mle(
    result: Minimax,
    progress: Progress | None = None,
    *,
    rivals: Mapping[str, RuleLike] | None = None,
) -> RuleComparison:
    """The rules "Minimax" and "MLE" over the bounds, or over a part of them if they are endless.

    Parameters
    ----------
    result : Minimax
        The result of `minimax`.
    progress : function, optional
        Called with the share of the work that is done.
    rivals : mapping of str to Rule, optional
        Further rules to set against the solution.

    Returns
    -------
    RuleComparison
    """
    model, (low, high) = result.model, result.bounds
    sampling = model.sampling
    if sampling.location:
        sd = float(sampling.error(0.0)) * model.n**0.5
        span = max([10 * sd, *(abs(end) for end in (low, high) if math.isfinite(end))])
        low = low if low > -math.inf else high - span if high < math.inf else -span / 2
        high = high if high < math.inf else low + span
    elif math.isinf(high):
        high = max(10.0, 2 * low)
    if sampling.scale and low == 0:
        low = high / 1000
    if low == high:
        # A known θ leaves no range to draw, so its surroundings stand in.
        floor, ceiling = result.model.support
        reach = max(float(sampling.error(low)), sampling.discrete / sampling.n, 1e-6 * abs(low)) / 2
        low, high = max(low - reach, floor), min(high + reach, ceiling)
    rules = {"Minimax": result.rule} if result.rule else {}
    return compare_rules(
        result.model,
        {**rules, "MLE": MLE(), **(rivals or {})},
        result.loss,
        (low, high),
        None,
        progress,
    )


@dataclass(frozen=True)
class RuleGraph(Result):
    """A rule's actions against the MLE.

    Attributes
    ----------
    estimates, actions : ndarray
        Values of the MLE, and the rule's action at each.
    totals : ndarray or None
        The counts that give them, if the data are counts.
    """

    estimates: Floats
    actions: Floats
    totals: Floats | None


def rule_graph(model: Model[Any], rule: Rule, bounds: tuple[float, float]) -> RuleGraph:
    """The rule over the data that are likely when θ lies within `bounds`.

    Parameters
    ----------
    model : Model
        The distribution of the data.
    rule : Rule
        The rule.
    bounds : pair of float
        The lower and upper θ.

    Returns
    -------
    RuleGraph
    """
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
