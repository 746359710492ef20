"""A table of experiments, with a row for each experiment and state."""

import re
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from .. import limits
from ..problem import DecisionTable, LikelihoodTable
from .cells import check_shape, headed, holds_names, numbers, remarks_in

if TYPE_CHECKING:
    from ...tables import Reading

_STATE = re.compile("states?", re.IGNORECASE)
_COST = re.compile(r"(test )?(cost|price|fee)s?( ?[(\[].*[)\]])?", re.IGNORECASE)


def experiments_from(reading: "Reading", table: DecisionTable) -> tuple[LikelihoodTable, ...]:
    """Experiments from a table that has been read.

    Its columns are the experiment, the state, the outcomes and, if it is not free, the cost. An
    empty experiment is the one above, and a lone experiment needs no column. An empty probability
    is 0, and an outcome that is 0 throughout an experiment is not one of its own. An experiment
    with no probabilities at all is left out.

    Parameters
    ----------
    reading : Reading
        From `riskscope.core.tables.read_source`.
    table : DecisionTable
        The problem, whose states the rows must name.

    Returns
    -------
    tuple of LikelihoodTable
    """
    most_rows = limits.EXPERIMENTS * limits.STATES
    check_shape("likelihood", reading, most_rows, 5 * limits.OUTCOMES)
    cost = headed(reading.names, _COST)
    headings = [name for name in reading.names if name not in (cost, *remarks_in(reading))]
    state = _state_column(reading, headings, table)
    group = next(
        (name for name in headings[:2] if name != state and holds_names(reading, name)), None
    )
    if headings[0] != state:
        group = headings[0]
    states = reading.labels(state)
    rows = _rows_by_experiment(reading.labels(group) if group else [""] * reading.rows)
    outcomes = [name for name in headings if name not in (state, group)]
    if not outcomes:
        raise InputError("likelihood", "needs a column for each outcome, after the state")
    cells = np.column_stack([numbers("likelihood", reading, name, states) for name in outcomes])
    costs = numbers("likelihood", reading, cost, states) if cost else np.zeros(reading.rows)
    experiments = []
    for name, own in rows.items():
        if np.isnan(cells[own]).all():
            continue
        own = [row for row in own if states[row] or not np.isnan(cells[row]).all()]
        block = cells[_in_order(name, own, states, table)]
        block[np.isnan(block)] = 0
        if np.allclose(block.sum(axis=1), 100):
            block /= 100
        used = np.flatnonzero(block.any(axis=0) | (not block.any()))
        prices = np.unique(costs[own][~np.isnan(costs[own])])
        if len(prices) > 1:
            raise InputError("cost", f"{name!r} has two costs, {prices[0]:g} and {prices[1]:g}")
        names = [outcomes[column] for column in used]
        experiments.append(LikelihoodTable(block[:, used], name, names, prices.sum(), table.states))
    return tuple(experiments)


def _state_column(reading: "Reading", headings: list[str], table: DecisionTable) -> str:
    known = set(table.states)
    first_two = headings[:2]
    return headed(first_two, _STATE) or max(
        first_two, key=lambda name: len(known.intersection(reading.labels(name)))
    )


def _rows_by_experiment(labels: list[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    name = "the experiment"
    for row, label in enumerate(labels):
        name = label or name
        rows.setdefault(name, []).append(row)
    return rows


def _in_order(name: str, own: list[int], states: list[str], table: DecisionTable) -> list[int]:
    """An experiment's rows, in the order of the table's states."""
    row_of: dict[str, int] = {}
    for row in own:
        state = states[row]
        if state not in table.states:
            known = ", ".join(map(repr, table.states[:4]))
            if len(table.states) > 4:
                known += ", …"
            cause = f"{name!r} names {state!r}, which is not a state of the first table"
            raise InputError("likelihood", f"{cause}; it needs a row for each of {known}")
        if row_of.setdefault(state, row) != row:
            raise InputError("likelihood", f"{name!r} has two rows for {state!r}")
    for state in table.states:
        if state not in row_of:
            raise InputError("likelihood", f"{name!r} has no row for {state!r}")
    return [row_of[state] for state in table.states]
