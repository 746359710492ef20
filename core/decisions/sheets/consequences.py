"""A table of losses or payoffs, with its prior, either way up."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from ...types import Floats
from .. import limits
from ..problem import DecisionTable
from .cells import bookkeeping_in, check_shape, headed, is_words, numbers, remarks_in

if TYPE_CHECKING:
    from ...tables import Reading

_PROBABILITY = r"(prior )?(prior|prob\.?|probabilit(y|ies)|chances?|belief)s?|p|pr|π|pi"
_PRIOR = re.compile(rf"({_PROBABILITY})( of .*| ?[(\[].*[)\]]| ?%)?", re.IGNORECASE)
_ACTIONS = re.compile(r"(act|action|decision|alternative|option|choice|strategy)s?", re.IGNORECASE)
_STATES = re.compile(r"states?( of nature)?", re.IGNORECASE)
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
        The heading of the first column, as it was written.
    """

    states: list[str]
    columns: dict[str, Floats]
    corner: str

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


def read_sheet(reading: "Reading") -> Sheet:
    """The table with a row a state, however it was written."""
    most = limits.ACTIONS + 3
    check_shape("losses", reading, most, most)
    spare = (*remarks_in(reading), *bookkeeping_in(reading))
    names = [name for name in reading.names if name not in spare]
    words = [name for name in names if is_words(reading, name)]
    # Under another heading, text may only describe states that are numbers, such as demands.
    if len(words) == 1 and (headed(words, _STATES) or headed(words, _ACTIONS)):
        names.sort(key=lambda name: name not in words)
    elif _PRIOR.fullmatch(names[0]) and names[0] in reading.numeric_names:
        names[:2] = names[1::-1]
    corner, *headings = names
    rows = reading.labels(corner)
    if not headings or (corner in reading.numeric_names and not reading.has_header):
        raise InputError("losses", "needs the states' names first, then a column for each action")
    cells = np.column_stack([numbers("losses", reading, name, rows) for name in headings])
    filled = [i for i, name in enumerate(rows) if name or not np.isnan(cells[i]).all()]
    if unnamed := [i for i in filled if not rows[i]]:
        raise InputError("losses", f"row {unnamed[0] + 1} has no name")
    rows, cells = [rows[i] for i in filled], cells[filled]
    upright = Sheet(rows, dict(zip(headings, cells.T, strict=True)), corner)
    if upright.named_prior:
        return upright
    turned = Sheet(headings, dict(zip(rows, cells, strict=True)), corner)
    if not turned.named_prior and not headed([corner], _ACTIONS):
        return upright
    if repeated := [name for name in rows if rows.count(name) > 1]:
        raise InputError("actions", f"the action {repeated[0]!r} appears more than once")
    return turned


def decision_table_from(
    reading: "Reading", *, payoffs: bool = False, prior: str | None = None
) -> DecisionTable:
    """A decision table from a table that has been read.

    The first column names the states, unless another is headed "state". Ids are left out. Each
    other column is an action, or the prior if it has a heading such as "prior", "p" or "P(state)".
    If a row has such a name, or the names are headed "action" or "decision", the rows are the
    actions and the columns the states. A column of text headed "remarks" or "notes" is left out.

    Parameters
    ----------
    reading : Reading
        From `riskscope.core.tables.read_source`.
    payoffs : bool
        Whether the numbers are payoffs, of which more is better, and not losses.
    prior : str, optional
        The prior's heading, if that does not say so itself.

    Returns
    -------
    DecisionTable
    """
    sheet = read_sheet(reading)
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
