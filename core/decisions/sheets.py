"""Decision tables and experiments from tables as people write them."""

import contextlib
import re
from typing import TYPE_CHECKING

import numpy as np

from ..errors import InputError
from ..types import Floats
from . import limits
from .problem import DecisionTable, LikelihoodTable

if TYPE_CHECKING:
    from ..tables import Reading

PRIOR_HEADINGS = ("prior", "probability", "prior probability")
STATE_HEADINGS = ("state", "states")


def decision_table_from(reading: "Reading") -> DecisionTable:
    """The first column names the states, one headed "prior" is optional, the rest are actions."""
    _check_size("losses", reading, limits.STATES, limits.ACTIONS + 2)
    first, *rest = reading.names
    prior = _headed(rest, PRIOR_HEADINGS)
    actions = [name for name in rest if name != prior]
    if not actions or _headed([first], PRIOR_HEADINGS):
        raise InputError("losses", "needs the states' names first, then a column for each action")
    states = reading.labels(first)
    if "" in states:
        raise InputError("losses", f"row {states.index('') + 1} names no state")
    columns = {name: _numbers("losses", reading, name, states) for name in rest}
    for name, column in columns.items():
        if np.isnan(column).any():
            state = states[np.isnan(column).argmax()]
            raise InputError("losses", f"the row for {state!r} has no number under {name!r}")
    losses = np.column_stack([columns[name] for name in actions])
    return DecisionTable(losses, None if prior is None else columns[prior], states, actions)


def experiments_from(reading: "Reading", table: DecisionTable) -> tuple[LikelihoodTable, ...]:
    """Columns are the experiment, the state, the outcomes and, if it is not free, the cost.

    An empty experiment is the one above, and a lone experiment needs no column. An empty
    probability is 0, and an outcome that is 0 throughout an experiment is not one of its own.
    """
    most_rows = limits.EXPERIMENTS * limits.STATES
    _check_size("likelihood", reading, most_rows, 5 * limits.OUTCOMES)
    cost = _headed(reading.names, ("cost",))
    headings = [name for name in reading.names if name != cost]
    state = _state_column(reading, headings, table)
    group = next((name for name in headings[:2] if name != state and _names(reading, name)), None)
    if headings[0] != state:
        group = headings[0]
    states = reading.labels(state)
    rows = _rows_by_experiment(reading.labels(group) if group else [""] * reading.rows)
    outcomes = [name for name in headings if name not in (state, group)]
    if not outcomes:
        raise InputError("likelihood", "needs a column for each outcome, after the state")
    cells = np.column_stack([_numbers("likelihood", reading, name, states) for name in outcomes])
    costs = _numbers("likelihood", reading, cost, states) if cost else np.zeros(reading.rows)
    experiments = []
    for name, own in rows.items():
        block = cells[_in_order(name, own, states, table)]
        block[np.isnan(block)] = 0
        used = np.flatnonzero(block.any(axis=0) | (not block.any()))
        prices = np.unique(costs[own][~np.isnan(costs[own])])
        if len(prices) > 1:
            raise InputError("cost", f"{name!r} has two costs, {prices[0]:g} and {prices[1]:g}")
        names = [outcomes[column] for column in used]
        experiments.append(LikelihoodTable(block[:, used], name, names, prices.sum(), table.states))
    return tuple(experiments)


def _check_size(field: str, reading: "Reading", rows: int, columns: int) -> None:
    if reading.rows > rows or len(reading.names) > columns:
        found = f"has {reading.rows:,} rows and {len(reading.names):,} columns"
        raise InputError(field, f"{found}; the limits are {rows:,} and {columns:,}")
    if not reading.rows or len(reading.names) < 2:
        raise InputError(field, "needs a row of headings, then a row of cells for each state")


def _headed(names: list[str], headings: tuple[str, ...]) -> str | None:
    return next((name for name in names if name.casefold() in headings), None)


def _names(reading: "Reading", column: str) -> bool:
    """Whether a column holds names, as opposed to numbers in any spelling."""
    cells = [cell for cell in reading.labels(column) if cell]
    return column not in reading.numeric_names and all(_spelled(c) is None for c in cells)


def _state_column(reading: "Reading", headings: list[str], table: DecisionTable) -> str:
    known = set(table.states)
    first_two = headings[:2]
    return _headed(first_two, STATE_HEADINGS) or max(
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
            known = ", ".join(map(repr, table.states[:4])) + ", …" * (len(table.states) > 4)
            cause = f"{name!r} names {state!r}, which is not a state of the losses"
            raise InputError("likelihood", f"{cause}; it needs a row for each of {known}")
        if row_of.setdefault(state, row) != row:
            raise InputError("likelihood", f"{name!r} has two rows for {state!r}")
    for state in table.states:
        if state not in row_of:
            raise InputError("likelihood", f"{name!r} has no row for {state!r}")
    return [row_of[state] for state in table.states]


def _numbers(field: str, reading: "Reading", column: str, states: list[str]) -> Floats:
    """A column with NaN for its empty cells. It may hold fractions and percentages."""
    with contextlib.suppress(InputError):
        return reading.numbers(column)
    numbers = []
    for state, cell in zip(states, reading.labels(column), strict=True):
        number = _spelled(cell) if cell else np.nan
        if number is None:
            cause = f"the row for {state!r} has {cell[:40]!r} under {column!r}, not a number"
            raise InputError(field, cause)
        numbers.append(number)
    return np.array(numbers)


def _spelled(cell: str) -> float | None:
    plain = re.sub(r"^(-?0),", r"\1.", cell.removesuffix("%").replace("−", "-"))
    top, slash, bottom = plain.partition("/")
    try:
        value = float(top) / (float(bottom) if slash else 1)
    except (ValueError, ZeroDivisionError):
        return None
    return value / 100 if cell.endswith("%") else value
