"""A table's text as the rows of an editable grid."""

import csv
import io
from collections.abc import Iterable, Sequence

MOST_CELLS = 2_000
MOST_CHARACTERS = 100_000


def separator_of(text: str) -> str:
    """The grid writes back with the separator that it found, which keeps decimal commas whole."""
    heading = text.lstrip().partition("\n")[0]
    return next((mark for mark in "\t;|" if mark in heading), ",")


def rows_of(text: str) -> list[list[str]]:
    lines = io.StringIO(text, newline="")
    rows = csv.reader(lines, delimiter=separator_of(text), skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows if any(row)]


def text_of(rows: Iterable[Sequence[str]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()
