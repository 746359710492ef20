"""The choice of columns in a table with one row a group, or an arm."""

import re

from ui.parts.tables.source import Data

_IDENTIFIER = re.compile(r"(.*[\W_])?(id|no|nr|index|code|group|arm|variant|year|#)\.?", re.I)
# What the second column is called, in each kind of table.
SIZE = r"trial|^total$|size|visit|user|attempt|at.?bat|expos|period|person|time|hour|^n$"
ERROR = r"err|^s\.?e\.?m?$|_se$|sigma"


def likely_columns(data: Data, second: str) -> tuple[str, str]:
    """A first guess at the two columns of numbers. `second` matches the latter's usual names."""
    reading = data.reading
    names = reading.numeric_names or reading.names
    numbering = [str(row + 1) for row in range(min(reading.rows, 8))]
    plain = [
        name
        for name in names
        if not _IDENTIFIER.fullmatch(name) and reading.preview(name, 8) != numbering
    ]
    names = plain if len(plain) >= 2 else names
    named = [name for name in names if re.search(second, name, re.I)]
    later = named[0] if named else names[min(1, len(names) - 1)]
    return next((name for name in names if name != later), later), later


def name_column(data: Data, label: str) -> list[str] | None:
    reading = data.reading
    words = [name for name in reading.names if name not in reading.numeric_names]
    words += [name for name in reading.numeric_names if _IDENTIFIER.fullmatch(name)]
    column = data.optional_column("name", label, words[0] if words else None)
    return None if column is None else data.labels("names", column)
