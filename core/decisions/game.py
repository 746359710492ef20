"""The minimax rule of a decision table, by linear programming."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..errors import InputError
from ..types import Floats, Progress
from . import limits
from .problem import DecisionTable, LikelihoodTable, experiment_for, risk_parts

TOLERANCES = {"primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}
LARGEST_COEFFICIENT = 1e12


@dataclass(frozen=True, eq=False)
class MinimaxDecision:
    """`rule` holds each action's probability, a row an outcome. `prior` is least favourable.

    `upper` is the rule's worst risk and `lower` the prior's Bayes risk. Both are computed from the
    tables and not taken from the solver, so the minimax risk lies between them.
    """

    table: DecisionTable
    experiment: LikelihoodTable
    rule: Floats
    risks: Floats
    prior: Floats
    lower: float
    upper: float

    @property
    def randomised(self) -> bool:
        return bool((self.rule.max(axis=1) < 1).any())


def minimax_decision(
    table: DecisionTable,
    experiment: LikelihoodTable | None = None,
    progress: Progress | None = None,
) -> MinimaxDecision:
    """An admissible rule with the least worst-case risk, randomised if need be.

    The unknowns are the probabilities of each action at each outcome, so no rules are enumerated.

    >>> minimax_decision(DecisionTable([[0, 3], [1, 0]])).rule.round(6).tolist()
    [[0.75, 0.25]]
    """
    experiment = experiment_for(table, experiment)
    cells = table.losses.size * len(experiment.outcomes)
    if cells > limits.MINIMAX_CELLS:
        cause = f"states × actions × outcomes is {cells:,}; the limit for the minimax rule is "
        raise InputError("likelihood", f"{cause}{limits.MINIMAX_CELLS:,}")
    parts = risk_parts(table, experiment)
    rule, prior = _solve(_rescaled(table, experiment), progress)
    risks = np.einsum("oa,oas->s", rule, parts)
    upper = float(risks.max())
    lower = min(float((parts @ prior).min(axis=1).sum()), upper)
    return MinimaxDecision(table, experiment, rule, risks, prior, lower, upper)


def _rescaled(table: DecisionTable, experiment: LikelihoodTable) -> Floats:
    """Risk parts in units that put the minimax risk between 0 and 1, whatever the largest loss."""
    floor = table.losses.min(axis=1).max()
    parts = experiment.likelihood.T[:, None, :] * (table.losses.T - floor)
    cautious = parts.max(axis=2).argmin(axis=1)
    ceiling = parts[np.arange(len(parts)), cautious].sum(axis=0).max()
    ceiling = min(ceiling, table.losses.max(axis=0).min() - floor)
    unit = ceiling if ceiling > 0 else np.abs(parts[parts != 0]).min(initial=np.inf)
    reach = LARGEST_COEFFICIENT * unit
    return np.clip(parts, -reach, reach) / unit


def _solve(parts: Floats, progress: Progress | None) -> tuple[Floats, Floats]:
    """Start from a few actions an outcome, and add the Bayes replies to the programme's duals."""
    outcomes, _, states = parts.shape
    allowed = _likely_actions(parts)
    for rounds in itertools.count():
        if progress:
            progress(rounds / (rounds + 3))
        rule, prior = _programme(parts, allowed, np.zeros(states), (None, None))
        replies = parts @ prior
        better = replies < np.where(allowed, replies, np.inf).min(axis=1, keepdims=True) - 1e-13
        if not better.any():
            break
        allowed |= better & (replies.argsort(axis=1).argsort(axis=1) < 5)
    tied = (replies <= replies.min(axis=1, keepdims=True) + 1e-10) | (rule > 0)
    if (prior < 1e-9).any() and tied.sum() > outcomes:
        # The states that the prior ignores may have risk to spare.
        worst = np.einsum("oa,oas->s", rule, parts).max()
        rule = _programme(parts, tied, np.ones(states), (worst, worst), fallback=rule)[0]
    return rule, prior


def _likely_actions(parts: Floats) -> Any:
    """The Bayes replies to a prior that keeps shifting towards the states with most risk."""
    outcomes, actions, states = parts.shape
    allowed = np.full((outcomes, actions), outcomes * actions <= 200)
    rows, scores = np.arange(outcomes), np.zeros(states)
    for step in range(0 if allowed.all() else 300):
        replies = (parts.reshape(-1, states) @ np.exp(scores - scores.max())).reshape(allowed.shape)
        choices = replies.argmin(axis=1)
        allowed[rows, choices] |= step >= 100
        risks = parts[rows, choices].sum(axis=0)
        scores += (risks - risks.mean()) / (np.ptp(risks) or 1) * 2 / np.sqrt(1 + step)
    return allowed


def _programme(
    parts: Floats,
    allowed: Any,
    weights: Floats,
    worst: tuple[float | None, float | None],
    fallback: Floats | None = None,
) -> tuple[Floats, Floats]:
    """Minimise the worst risk, held within `worst`, plus the `weights` times the risks."""
    outcome, action = np.nonzero(allowed)
    columns = parts[outcome, action]
    count = len(columns)
    sums = scipy.sparse.csr_array(
        (np.ones(count), (outcome, np.arange(count))), shape=(len(parts), count + 1)
    )
    for options in (TOLERANCES | {"presolve": False}, {}):
        solution = scipy.optimize.linprog(
            np.append(columns @ weights, 1),
            A_ub=np.column_stack([columns.T, -np.ones(len(weights))]),
            b_ub=np.zeros(len(weights)),
            A_eq=sums,
            b_eq=np.ones(len(parts)),
            bounds=[(0, None)] * count + [worst],
            options=options,
        )
        if solution.success:
            rule = np.zeros(allowed.shape)
            rule[outcome, action] = np.where(solution.x[:-1] > 1e-15, solution.x[:-1], 0)
            prior = np.maximum(-solution.ineqlin.marginals, 0)
            return rule / rule.sum(axis=1, keepdims=True), prior / (prior.sum() or 1) + 0.0
    if fallback is not None:
        return fallback, weights
    raise InputError("losses", "they span too many orders of magnitude for the minimax rule")
