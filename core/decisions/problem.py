"""A finite decision problem: a table of losses, and experiments as tables of likelihoods."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..checks import finite, floats, non_negative, require, settle
from ..errors import InputError
from ..types import Floats, Real
from . import limits

SUM_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class DecisionTable:
    """`losses` has a row a state and a column an action. Without a prior, states weigh alike."""

    losses: Real
    prior: Real = None
    states: Sequence[str] = ()
    actions: Sequence[str] = ()

    def __post_init__(self) -> None:
        losses = _matrix("losses", self.losses, "actions", limits.ACTIONS)
        finite("losses", losses)
        require("losses", losses, np.abs(losses) <= limits.LOSS, f"within ±{limits.LOSS:g}")
        count = len(losses)
        states = _names("states", self.states, count, "state")
        prior = np.full(count, 1 / count) if self.prior is None else floats("prior", self.prior)
        if prior.shape != (count,):
            raise InputError("prior", f"must hold {count} numbers, got shape {prior.shape}")
        settle(
            self,
            losses=losses,
            prior=_distribution("prior", prior, "the prior", states),
            states=states,
            actions=_names("actions", self.actions, losses.shape[1], "action"),
        )

    def with_probability(self, state: int, probability: float) -> Self:
        """The table with one state's prior probability changed, and the others in proportion."""
        require("probability", probability, 0 <= probability <= 1, "from 0 to 1")
        others = np.arange(len(self.prior)) != state
        if others.all() or not others.any():
            raise InputError("state", f"must be one of two or more states, got {state!r}")
        rest = self.prior * others if self.prior[others].any() else others
        prior = np.where(others, rest / rest.sum() * (1 - probability), probability)
        return replace(self, prior=prior)


@dataclass(frozen=True, eq=False)
class LikelihoodTable:
    """An experiment: a row a state, a column an outcome, and a cost in the units of the loss.

    `states` names the rows in messages. The rows are in the order of the decision table's.
    """

    likelihood: Real
    name: str = "experiment"
    outcomes: Sequence[str] = ()
    cost: float = 0.0
    states: Sequence[str] = ()

    def __post_init__(self) -> None:
        table = _matrix("likelihood", self.likelihood, "outcomes", limits.OUTCOMES)
        states = _names("states", self.states, len(table), "state")
        outcomes = _names("outcomes", self.outcomes, table.shape[1], "outcome")
        rows = [
            _distribution("likelihood", row, f"the row for {state!r} in {self.name!r}", outcomes)
            for state, row in zip(states, table, strict=True)
        ]
        cost = non_negative("cost", self.cost)
        require("cost", cost, cost <= limits.LOSS, f"at most {limits.LOSS:g}")
        settle(self, likelihood=np.array(rows), outcomes=outcomes, cost=cost, states=states)


def experiment_for(table: DecisionTable, experiment: LikelihoodTable | None) -> LikelihoodTable:
    """The experiment, checked against the table. None is one whose only outcome says nothing."""
    count = len(table.states)
    if experiment is None:
        return LikelihoodTable(np.ones((count, 1)), "no experiment", ["no data"])
    if len(experiment.likelihood) != count:
        rows = len(experiment.likelihood)
        raise InputError("likelihood", f"{experiment.name!r} has {rows} rows for {count} states")
    return experiment


def risk_parts(table: DecisionTable, experiment: LikelihoodTable) -> Floats:
    """What each action adds to the risk at each outcome, indexed by outcome, action and state."""
    return experiment.likelihood.T[:, None, :] * table.losses.T


def _matrix(field: str, value: Real, columns: str, most: int) -> Floats:
    matrix = floats(field, value)
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(field, f"must be a table with a row a state, got shape {matrix.shape}")
    for size, limit, noun in zip(
        matrix.shape, (limits.STATES, most), ("states", columns), strict=True
    ):
        if size > limit:
            raise InputError(field, f"has {size:,} {noun}; the limit is {limit}")
    return matrix


def _names(field: str, given: Sequence[str], count: int, noun: str) -> tuple[str, ...]:
    names = tuple(map(str, given)) or tuple(f"{noun} {i + 1}" for i in range(count))
    if len(names) != count:
        raise InputError(field, f"must hold {count} names, got {len(names)}")
    name, uses = Counter(names).most_common(1)[0]
    if uses > 1:
        raise InputError(field, f"the {noun} {name!r} appears {uses} times")
    return names


def _distribution(field: str, row: Floats, title: str, names: Sequence[str]) -> Floats:
    valid = (row >= 0) & (row <= 1 + SUM_TOLERANCE)
    if not valid.all():
        bad = int(np.argmin(valid))
        cause = f"{title} gives {names[bad]!r} the probability {row[bad]:.6g}, outside 0 to 1"
        raise InputError(field, cause)
    total = row.sum()
    if abs(total - 1) > SUM_TOLERANCE:
        raise InputError(field, f"{title} sums to {total:.7g}, not 1")
    return row / total
