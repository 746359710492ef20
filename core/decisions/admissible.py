"""Admissible rules, and the risk set of a problem with two states.

With finitely many states and rules, a rule is admissible exactly when it is Bayes for a prior
that gives every state some probability.

References
----------
Arrow, Barankin and Blackwell (1953), Admissible points of convex sets, Contributions to the Theory
of Games II.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from ..errors import InputError
from ..results import Frame, Result, Tabular, data_frame
from ..types import Floats, Ints
from . import limits
from .minimax import TOLERANCES
from .problem import DecisionTable, LikelihoodTable, experiment_for, risk_parts

SEARCH_BUDGET = 150_000  # coefficients, over all the linear programmes of one search
SAMPLED_PRIORS = 2_000
MOST_PURE_RULES = 300


@dataclass(frozen=True, eq=False)
class RiskSet(Result):
    """The risks of all rules for two states. A point is a row of the two risks.

    Attributes
    ----------
    outline : array
        The polygon's corners, in order.
    boundary : array
        The corners of its admissible edge, starting with the best rule for the first state.
    switches : array
        Corner i is Bayes while the first state's prior lies between `switches[i + 1]` and
        `switches[i]`.
    pure : array
        Every non-randomised rule, if they are few.
    """

    outline: Floats
    boundary: Floats
    switches: Floats
    pure: Floats


def risk_set(table: DecisionTable, experiment: LikelihoodTable | None = None) -> RiskSet:
    """The set of risks that some rule has, for a problem with two states.

    Each outcome adds a polygon of its own, and the set is their Minkowski sum, so its edges are
    theirs in order of slope.

    Parameters
    ----------
    table : DecisionTable
        With two states.
    experiment : LikelihoodTable, optional
        What is observed first.

    Returns
    -------
    RiskSet
    """
    if len(table.states) != 2:
        raise InputError("states", f"a risk set needs two states, got {len(table.states)}")
    experiment = experiment_for(table, experiment)
    likelihood = experiment.likelihood.T
    lower, steps = _summed_hull(table.losses.T, likelihood)
    upper = -_summed_hull(-table.losses.T, likelihood)[0]
    # The edge starts and ends with any vertical and horizontal stretch, which is dominated.
    first = int(((steps[:, 0] == 0) & (steps[:, 1] < 0)).sum())
    falling = steps[(steps[:, 0] > 0) & (steps[:, 1] < 0)]
    switches = -falling[:, 1] / (falling[:, 0] - falling[:, 1])
    corner = np.diff(switches, append=-1) < -1e-12 * switches
    few = len(table.actions) ** len(likelihood) <= MOST_PURE_RULES
    pure = np.zeros((1 if few else 0, 2))
    for part in risk_parts(table, experiment):
        pure = (pure[:, None] + part).reshape(-1, 2)
    return RiskSet(
        outline=np.vstack([lower, upper, lower[:1]]),
        boundary=lower[first : first + len(falling) + 1][np.append(True, corner)],
        switches=np.concatenate([[1], switches[corner], [0]]),
        pure=pure,
    )


def _summed_hull(losses: Floats, likelihood: Floats) -> tuple[Floats, Floats]:
    """The corners and edges of the risk set's underside, from left to right."""
    hull: list[Floats] = []
    for point in np.unique(losses, axis=0):
        while len(hull) > 1:
            (a, b), (c, d) = hull[-1] - hull[-2], point - hull[-1]
            if a * d > b * c:
                break
            hull.pop()
        hull.append(point)
    steps = (likelihood[:, None] * np.diff(hull, axis=0)).reshape(-1, 2)
    steps = steps[steps.any(axis=1)]
    steps = steps[np.argsort(np.arctan2(steps[:, 1], steps[:, 0]), kind="stable")]
    return np.cumsum(np.vstack([hull[0], steps]), axis=0), steps


@dataclass(frozen=True, eq=False)
class AdmissibleRules(Tabular, shown=["choices", "risks", "complete"]):
    """The non-randomised admissible rules, a row each.

    Attributes
    ----------
    table : DecisionTable
        The problem.
    experiment : LikelihoodTable
        What is observed first.
    choices : array of int
        The action at each outcome.
    risks : array
        The expected loss in each state.
    priors : array
        A prior for which the rule is Bayes.
    ranges : array or None
        With two states, the least and greatest prior of the first for which it is.
    complete : bool
        False if the rules are too many, and these are a sample.
    """

    table: DecisionTable
    experiment: LikelihoodTable
    choices: Ints
    risks: Floats
    priors: Floats
    ranges: Floats | None
    complete: bool

    def to_frame(self) -> Frame:
        """A row a rule, with its action at each outcome and its risk in each state."""
        named = np.array(self.table.actions)[self.choices]
        actions = zip(self.experiment.outcomes, named.T, strict=True)
        risks = zip(self.table.states, self.risks.T, strict=True)
        columns = {f"if {outcome}": column for outcome, column in actions}
        return data_frame(columns | {f"risk if {state}": column for state, column in risks})


def admissible_rules(
    table: DecisionTable, experiment: LikelihoodTable | None = None
) -> AdmissibleRules:
    """The rules that no rule dominates, not even a randomised one.

    Parameters
    ----------
    table : DecisionTable
        Its prior is not used.
    experiment : LikelihoodTable, optional
        What is observed first.

    Returns
    -------
    AdmissibleRules
    """
    experiment = experiment_for(table, experiment)
    regrets = table.regrets
    # Each state may have its own unit of loss without changing which rules are admissible.
    units = np.where(regrets.any(axis=1), regrets.max(axis=1), 1)
    regrets = regrets / units[:, None]
    found = _search(regrets, experiment.likelihood)
    if found is None:
        weights = _trial_priors(table, experiment, units)
        rules = [((weights * chances) @ regrets).argmin(1) for chances in experiment.likelihood.T]
        choices, first = np.unique(np.column_stack(rules), axis=0, return_index=True)
        weights = weights[first]
    else:
        choices, weights = found
    complete = found is not None and len(choices) <= limits.LISTED_RULES
    listed = np.linspace(0, len(choices) - 1, min(len(choices), limits.LISTED_RULES)).astype(int)
    choices, priors = choices[listed], weights[listed] / units
    risks = np.zeros_like(priors)
    for chances, chosen in zip(experiment.likelihood.T, choices.T, strict=True):
        risks += chances * table.losses.T[chosen]
    order = np.lexsort(risks.T[::-1])
    choices, risks, priors = choices[order], risks[order], priors[order]
    ranges = _ranges(table, experiment, choices) if len(units) == 2 else None
    priors /= priors.sum(axis=1, keepdims=True)
    return AdmissibleRules(table, experiment, choices, risks, priors, ranges, complete)


def _search(regrets: Floats, likelihood: Floats) -> tuple[Ints, Floats] | None:
    """Extend rules an outcome at a time, keeping those that some positive prior supports."""
    states, actions = regrets.shape
    choices = np.zeros((1, 0), dtype=np.int64)
    weights, spent = np.ones((1, states)), 0
    for seen, chances in enumerate(likelihood.T, start=1):
        options = np.arange(actions if chances.any() else 1)
        spent += len(choices) * len(options) * (seen * actions + 20) * states
        if spent > SEARCH_BUDGET:
            return None
        choices = np.column_stack(
            [np.repeat(choices, len(options), axis=0), np.tile(options, len(choices))]
        )
        excess = (regrets.T[choices][:, :, None] - regrets.T) * likelihood.T[:seen, None]
        supported = _supporting_priors(excess.reshape(len(choices), -1, states))
        if supported is None:
            return None
        admissible = supported.min(axis=1) > 0.5
        choices, weights = choices[admissible], supported[admissible]
    return choices, weights


def _supporting_priors(excess: Floats) -> Floats | None:
    """For each rule, weights of 1 or more with `excess @ weights` ≤ 0, or zeros if there are none.

    One programme serves all rules: the weights are t + u with u ≥ 0, and each t rises to 1 if it
    can leave 0 at all.
    """
    rules, _, states = excess.shape
    size = np.abs(excess).max(axis=2, keepdims=True)
    excess = excess / np.where(size > 0, size, 1)
    blocks = np.concatenate([excess.sum(axis=2, keepdims=True), excess], axis=2)
    matrix = scipy.sparse.bsr_array((blocks, np.arange(rules), np.arange(rules + 1)))
    solution = scipy.optimize.linprog(
        np.tile([-1] + [0] * states, rules),
        A_ub=matrix.tocsr(),
        b_ub=np.zeros(matrix.shape[0]),
        bounds=np.tile([(0, 1)] + [(0, np.inf)] * states, (rules, 1)),
        options=TOLERANCES,
    )
    if not solution.success:
        return None
    found = solution.x.reshape(rules, -1)
    return (found[:, :1] + found[:, 1:]) * (found[:, :1] > 0.5)


def _trial_priors(table: DecisionTable, experiment: LikelihoodTable, units: Floats) -> Floats:
    """Positive weights on rescaled states: one a corner if there are two, else a seeded sample."""
    if len(units) == 2:
        switches = risk_set(table, experiment).switches
        middles = np.clip((switches[1:] + switches[:-1]) / 2, 1e-300, 1 - 1e-16)
        middles = middles[:: 1 + len(middles) // SAMPLED_PRIORS]
        return np.column_stack([middles, 1 - middles]) * units
    rng = np.random.default_rng(0)
    return np.exp(rng.normal(size=(SAMPLED_PRIORS, len(units))) * 3)


def _ranges(table: DecisionTable, experiment: LikelihoodTable, choices: Ints) -> Floats:
    """Where p·first + (1 − p)·second ≤ 0 for the excess risk over every other action."""
    low, high = np.zeros(len(choices)), np.ones(len(choices))
    for part, chosen in zip(risk_parts(table, experiment), choices.T, strict=True):
        first, second = (part[chosen][:, None] - part).T
        crossing = second / np.where(first == second, 1, second - first)
        low = np.maximum(low, np.where(first < second, crossing, 0).max(axis=0))
        high = np.minimum(high, np.where(first > second, crossing, 1).min(axis=0))
    return np.column_stack([low, np.maximum(low, high)]) + 0.0
