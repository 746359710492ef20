"""A table of losses or payoffs, with its prior, either way up."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from ...types import Floats
from .. import limits
from ..problem import DecisionTable
from .cells import AMOUNT, check_shape, headed, holds_names, numbers, remarks_in

if TYPE_CHECKING:
    from ...tables import Reading

_PROBABILITY = r"(prior )?(prior|prob\.?|probabilit(y|ies)|chances?|belief)s?|p|pr|π|pi"
_PRIOR = re.compile(rf"({_PROBABILITY})( of .*| ?[(\[].*[)\]]| ?%)?", re.IGNORECASE)
_ACTIONS = re.compile(r"(act|action|decision|alternative|option|choice|strategy)s?", re.IGNORECASE)
_STATES = re.compile(r"(state|scenario|event)s?( of .*)?", re.IGNORECASE)
_PAYOFFS = re.compile(r"pay-?off|profit|gain|revenue|utilit|return|reward|npv", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Sheet:
    """The numbers of a table with a row a state, and NaN for empty cells.

    Attributes
    ----------
    states : list of str
    columns : dict
        The numbers under each heading: the actions' and the prior's.
    corner : str
        The heading of the column of names.
    left_out : list of str
        The headings of the columns that are neither names, actions nor the prior.
    """

    states: list[str]
    columns: dict[str, Floats]
    corner: str
    left_out: list[str]

    @property
    def named_prior(self) -> str | None:
        """The column whose heading says that it is the prior."""
        named = [name for name in self.columns if _PRIOR.fullmatch(name)]
        # "P" and "Pi" may also be the names of actions, as among O, P and Q.
        named = [name for name in named if len(name) > 2 or _in_range(self.columns[name])]
        return max(named, key=lambda name: _adds_up(self.columns[name]), default=None)

    @property
    def possible_priors(self) -> list[str]:
        """Where no heading names a prior, the columns that add up as one does."""
        if self.named_prior or len(self.columns) < 3:
            return []
        # Zero-one losses add up to 1 too.
        fitting = (name for name, column in self.columns.items() if _adds_up(column))
        return [name for name in fitting if self.columns[name].max() < 1]

    @property
    def may_be_payoffs(self) -> bool:
        """Whether a heading or a negative number suggests that more is better."""
        negative = any((column < 0).any() for column in self.columns.values())
        return negative or any(map(_PAYOFFS.search, [self.corner, *self.columns]))

    @property
    def is_blank(self) -> bool:
        return all(np.isnan(column).all() for column in self.columns.values())


def _in_range(column: Floats) -> bool:
    return not ((column < 0) | (column > 1)).any() or bool(np.isclose(column.sum(), 100))


def _adds_up(column: Floats) -> bool:
    return bool((column >= 0).all() and np.isclose(column.sum(), 1, atol=0.011))


def _is_row_index(reading: "Reading", name: str) -> bool:
    """pandas and R write the rows' numbers first, under no heading."""
    profile = reading.profiles[name]
    return name == reading.names[0] and not profile.heading and profile.is_run


def _is_bookkeeping(reading: "Reading", name: str) -> bool:
    """Whether a column is empty, or holds dates or codes."""
    profile = reading.profiles[name]
    if profile.is_empty:
        return not _PRIOR.fullmatch(name)
    # "3 days" and "5000k" are an action's amounts, which must be reported and not left out.
    dates = profile.is_dates and not profile.is_durations
    codes = profile.is_identifier and not any(map(AMOUNT.match, reading.labels(name)))
    return holds_names(reading, name) and (dates or codes)


def name_columns(reading: "Reading") -> list[str]:
    """The columns that may hold the rows' names. There are several only if that is in doubt."""
    check_shape("losses", reading, limits.ACTIONS + 3, limits.ACTIONS + 3)
    first, profiles = reading.names[0], reading.profiles
    if named := headed(reading.names, _STATES) or headed([first], _ACTIONS):
        return [named]
    texts = [
        name
        for name in reading.names
        if holds_names(reading, name) and not profiles[name].is_empty
        and not _is_bookkeeping(reading, name) and name not in remarks_in(reading)
    ]  # fmt: skip
    if _PRIOR.fullmatch(first) and first not in texts:
        return texts or reading.names[1:2]
    if not texts or first in texts:
        return [first]
    # Numbers in the first column may be the states, such as levels of demand, or an action.
    no_names = _is_row_index(reading, first) or _is_bookkeeping(reading, first)
    return texts if no_names else [first, *texts]


def id_columns(reading: "Reading", sheet: Sheet) -> list[str]:
    """Columns of numbers that are headed like ids, and yet may be actions, such as "no"."""
    upright = [name for name in sheet.columns if name in reading.profiles]
    return [name for name in upright if reading.profiles[name].is_identifier]


def read_sheet(
    reading: "Reading", names: str | None = None, leave_out: Collection[str] = ()
) -> Sheet:
    """The table with a row a state, however it was written."""
    corner = names or name_columns(reading)[0]
    others = [name for name in reading.names if name != corner]
    unwanted = {*leave_out, *remarks_in(reading)}
    left_out = [
        name
        for name in others
        if name in unwanted or _is_row_index(reading, name) or _is_bookkeeping(reading, name)
    ]
    headings = [name for name in others if name not in left_out]
    rows = reading.labels(corner)
    if corner in reading.numeric_names and not reading.has_header:
        raise InputError("losses", "needs the states' names first, then a column for each action")
    columns = [numbers("losses", reading, name, rows) for name in headings]
    cells = np.reshape(columns, (len(headings), len(rows))).T
    filled = [i for i, name in enumerate(rows) if name or not np.isnan(cells[i]).all()]
    if unnamed := [i for i in filled if not rows[i]]:
        raise InputError("losses", f"row {unnamed[0] + 1} has no name")
    rows, cells = [rows[i] for i in filled], cells[filled]
    upright = Sheet(rows, dict(zip(headings, cells.T, strict=True)), corner, left_out)
    if upright.named_prior:
        return upright
    wanted = {name: row for name, row in zip(rows, cells, strict=True) if name not in leave_out}
    turned = Sheet(headings, wanted, corner, left_out)
    if not turned.named_prior and not headed([corner], _ACTIONS):
        return upright
    if repeated := [name for name in rows if rows.count(name) > 1]:
        raise InputError("actions", f"the action {repeated[0]!r} appears more than once")
    return turned


def decision_table_from(
    reading: "Reading",
    *,
    payoffs: bool = False,
    prior: str | None = None,
    names: str | None = None,
    leave_out: Collection[str] = (),
) -> DecisionTable:
    """A decision table from a table that has been read.

    The first column names the states, and each other column is an action, or the prior if it has
    a heading such as "prior", "p" or "P(state)". If a row has such a name, or the first column is
    headed "action" or "decision", the rows are the actions and the columns the states. Empty
    columns, dates, codes and text headed "remarks" or "notes" are left out.

    Parameters
    ----------
    reading : Reading
        From `riskscope.core.tables.read_source`.
    payoffs : bool
        Whether the numbers are payoffs, of which more is better, and not losses.
    prior : str, optional
        The prior's heading, if that does not say so itself.
    names : str, optional
        The heading of the column that names the rows. By default "state", or else the first.
    leave_out : collection of str
        The headings of columns to ignore, such as an id, or the names of actions in rows.

    Returns
    -------
    DecisionTable
    """
    sheet = read_sheet(reading, names, leave_out)
    columns, heading = dict(sheet.columns), prior or sheet.named_prior
    if heading is not None and heading not in columns:
        raise InputError("prior", f"must be one of the table's headings, got {heading!r}")
    if heading and np.isnan(columns[heading]).all():
        del columns[heading]
        heading = None
    for name, column in columns.items():
        if np.isnan(column).any():
            state = sheet.states[np.isnan(column).argmax()]
            raise InputError("losses", f"there is no number for {state!r} under {name!r}")
    probabilities = columns.pop(heading) if heading else None
    if probabilities is not None and np.isclose(probabilities.sum(), 100):
        probabilities = probabilities / 100
    if not columns or not sheet.states:
        raise InputError("losses", "needs a row for each state, and a column for each action")
    matrix, actions = np.column_stack(list(columns.values())), list(columns)
    if payoffs:
        return DecisionTable(None, probabilities, sheet.states, actions, payoffs=matrix)
    return DecisionTable(matrix, probabilities, sheet.states, actions)
