"""The rows' names: two spellings of one thing, one name for two, and whose rows were left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..types import Floats
from .contents import numbers_among_text
from .selection import Selection


def plain_spelling(label: str) -> str:
    """A label without its case and spaces."""
    return "".join(label.casefold().split())


def spellings(labels: Iterable[str]) -> list[list[str]]:
    """The sets of labels that differ only in case or spacing, the commonest of each first."""
    alike: dict[str, list[str]] = {}
    for label in pd.Series(labels, dtype="str").value_counts().index.tolist():
        alike.setdefault(plain_spelling(label), []).append(label)
    return [found for found in alike.values() if len(found) > 1]


def unify_spellings(labels: Sequence[str]) -> list[str]:
    """Give labels that differ only in case or spacing their commonest spelling.

    Parameters
    ----------
    labels : sequence of str
        One for each row.

    Returns
    -------
    list of str

    Examples
    --------
    >>> unify_spellings(["placebo", "Drug", "Placebo", "Placebo"])
    ['Placebo', 'Drug', 'Placebo', 'Placebo']
    """
    usual = {label: found[0] for found in spellings(labels) for label in found}
    return [usual.get(label, label) for label in labels]


@dataclass(frozen=True)
class Namesakes:
    """Two rows that share a label, and the column in which they differ."""

    first: int
    second: int
    column: str


def find_namesakes(selection: Selection, labels: Sequence[str], heading: str) -> Namesakes | None:
    """Rows that may be different things of one name, in a table where most names stand once."""
    names = pd.Series(labels, dtype="str")
    counts = names[names != ""].value_counts()
    if 2 * (counts > 1).sum() > len(counts):
        return None
    for column, profile in selection.table.profiles.items():
        is_label = profile.is_identifier or not (profile.column.numeric or profile.is_dates)
        if column == heading or not is_label:
            continue
        cells = _filled_down(selection, column)
        differing = (cells != cells.groupby(names).transform("first")) & (names != "")
        if differing.any():
            second = int(differing.argmax())
            return Namesakes(labels.index(labels[second]), second, column)
    return None


def qualify_labels(selection: Selection, labels: Sequence[str], column: str) -> list[str]:
    """Tell rows of one name apart by another column, as in "General (North)".

    Parameters
    ----------
    selection : Selection
        From `select`.
    labels : sequence of str
        One for each of its rows.
    column : str
        The heading of the other column. An empty cell continues the one above, as merged cells do.

    Returns
    -------
    list of str
    """
    names, cells = pd.Series(labels, dtype="str"), _filled_down(selection, column)
    is_shared = (cells.groupby(names).transform("nunique") > 1) & (names != "") & (cells != "")
    return names.mask(is_shared, names + " (" + cells + ")").tolist()


def sizes_left_out(
    selection: Selection, label: str, size: str | None, names: Sequence[str]
) -> Floats | None:
    """Each name's share of the incomplete rows: their `size`, or their number. None if unknown."""
    table, rows = selection.table, selection.incomplete_rows
    if not rows.size:
        return np.zeros(len(names))
    places = {plain_spelling(name): place for place, name in enumerate(names)}
    places |= {name: place for place, name in enumerate(names)}
    cells = table.text(label).iloc[rows].tolist()
    owners = np.array([places.get(cell, places.get(plain_spelling(cell), -1)) for cell in cells])
    sizes = np.ones(len(rows)) if size is None else numbers_among_text(table, size)[0][rows]
    if np.any(owners < 0) or not np.all(np.isfinite(sizes) & (sizes >= 0)):
        return None
    return np.bincount(owners, sizes, len(names)).astype(float)


def _filled_down(selection: Selection, column: str) -> pd.Series:
    text = selection.table.text(column)
    return text.mask(text == "").ffill().fillna("").iloc[selection.rows].reset_index(drop=True)
