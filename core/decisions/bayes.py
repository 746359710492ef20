"""The Bayes rule of a decision table, and what each experiment is worth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..types import Floats, Ints, Real
from . import limits
from .problem import DecisionTable, LikelihoodTable, experiment_for

TIE = 1e-12


@dataclass(frozen=True, eq=False)
class BayesDecision:
    """Arrays have a row an outcome, but `risks`, which is the rule's risk in each state.

    Risks leave out the experiment's cost, and `total` adds it. An outcome that cannot happen
    keeps the prior as its posterior. `information_gain` is in nats.
    """

    table: DecisionTable
    experiment: LikelihoodTable
    marginal: Floats
    posteriors: Floats
    expected_losses: Floats
    choices: Ints
    risks: Floats
    bayes_risk: float
    total: float
    information_gain: float
    bpn: float

    @property
    def rule(self) -> dict[str, str]:
        actions = (self.table.actions[choice] for choice in self.choices)
        return dict(zip(self.experiment.outcomes, actions, strict=True))


def bayes_decision(
    table: DecisionTable, experiment: LikelihoodTable | None = None
) -> BayesDecision:
    """At each outcome, the action with the least posterior expected loss.

    >>> table = DecisionTable([[0, 10], [2, 0]], [0.1, 0.9], actions=["treat", "wait"])
    >>> bayes_decision(table, LikelihoodTable([[0.9, 0.1], [0.2, 0.8]], outcomes="+-")).rule
    {'+': 'treat', '-': 'wait'}
    """
    experiment = experiment_for(table, experiment)
    likelihood = experiment.likelihood.T
    joint = likelihood * table.prior
    marginal = joint.sum(axis=1)
    possible = marginal[:, None] > 0
    posteriors = np.divide(
        joint, marginal[:, None], out=np.tile(table.prior, (len(joint), 1)), where=possible
    )
    # Regrets, so that a large loss common to all actions does not pass for a tie.
    regrets = table.losses - table.losses.min(axis=1, keepdims=True)
    tied = _least(joint @ regrets)
    # Among tied actions, the best under equal weights keeps the rule admissible.
    choices = np.where(tied, likelihood @ regrets, np.inf).argmin(axis=1)
    risks = (experiment.likelihood * table.losses[:, choices]).sum(axis=1)
    risk = float(table.prior @ risks)
    ratio = np.divide(likelihood, marginal[:, None], out=np.ones_like(joint), where=joint > 0)
    gain = float((joint * np.log(ratio)).sum())
    return BayesDecision(
        table=table,
        experiment=experiment,
        marginal=marginal,
        posteriors=posteriors,
        expected_losses=posteriors @ table.losses,
        choices=choices,
        risks=risks,
        bayes_risk=risk,
        total=risk + experiment.cost,
        information_gain=gain if np.abs(ratio - 1).max() > TIE and gain > 0 else 0.0,
        bpn=float((joint @ _losses_between_states(table, regrets) * posteriors).sum()),
    )


def _least(values: Floats) -> Real:
    """Marks each row's least entries, which are not negative, and those that tie to rounding."""
    return values <= values.min(axis=1, keepdims=True) * (1 + TIE)


def _losses_between_states(table: DecisionTable, regrets: Floats) -> Floats:
    """ℓ(x, x′): the loss in state x of naming x′, or else of acting as if x′ were certain."""
    if set(table.states) <= set(table.actions):
        return table.losses[:, [table.actions.index(state) for state in table.states]]
    best = regrets == 0
    return table.losses @ (best / best.sum(axis=1, keepdims=True)).T


@dataclass(frozen=True, eq=False)
class ExperimentRanking:
    """`decisions[0]` uses no experiment and the rest follow the input, as do the arrays.

    `best` indexes the least Bayes risk plus cost. `ranks` start at 1, and ties share one.
    """

    decisions: tuple[BayesDecision, ...]
    best: int
    perfect_risk: float
    perfect_value: float
    sample_values: Floats
    bayes_risks: Floats
    information_gains: Floats
    bpns: Floats
    ranks: dict[str, Ints]


def rank_experiments(
    table: DecisionTable, experiments: Sequence[LikelihoodTable] = ()
) -> ExperimentRanking:
    """Score experiments by Bayes risk, information gain and BPN, and value their information."""
    if len(experiments) > limits.EXPERIMENTS:
        cause = f"there are {len(experiments):,}; the limit is {limits.EXPERIMENTS}"
        raise InputError("experiments", cause)
    decisions = tuple(bayes_decision(table, each) for each in (None, *experiments))
    risks, totals, gains, bpns = np.array(
        [(each.bayes_risk, each.total, each.information_gain, each.bpn) for each in decisions]
    ).T
    perfect = float(table.prior @ table.losses.min(axis=1))
    ranks = {
        "total": _ranks(totals),
        "bayes_risk": _ranks(risks),
        "information_gain": _ranks(-gains),
        "bpn": _ranks(bpns),
    }
    values = risks[0] - np.append(risks, perfect)
    values[values <= TIE * abs(risks[0])] = 0
    return ExperimentRanking(
        decisions=decisions,
        best=int(ranks["total"].argmin()),
        perfect_risk=perfect,
        perfect_value=float(values[-1]),
        sample_values=values[:-1],
        bayes_risks=risks,
        information_gains=gains,
        bpns=bpns,
        ranks=ranks,
    )


def _ranks(scores: Floats) -> Ints:
    return 1 + (scores < (scores - TIE * np.abs(scores))[:, None]).sum(axis=1)
