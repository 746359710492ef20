"""A table that has been read, and how."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import InputError
from ..types import Floats
from .cells import POINT, counted, counts_up, quoted
from .columns import Column
from .grid import Grid
from .profiles import SAMPLE_ROWS, Profile

_MEAN = re.compile(r"mean|average|avg\.?", re.IGNORECASE)
_SUMMARY = re.compile(rf"|all|overall|total\b.*|{_MEAN.pattern}", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """`notes` tell what was left out or converted. `sheet` is None unless it is a workbook."""

    columns: dict[str, Column]
    rows: int
    notes: tuple[str, ...]
    grid: Grid
    sheet: str | None = None
    decimal: str = POINT
    per_line: int = 1
    _texts: dict[int, pd.Series] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"Reading(names={self.names}, rows={self.rows})"

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    @property
    def numeric_names(self) -> list[str]:
        """Also those with some text among their numbers, which `numbers` then points out."""
        names = [name for name, column in self.columns.items() if column.numeric]
        first = next(iter(self.columns.values()))
        # Under an empty corner stand the rows' own names, which may be numbers.
        corner = first.numeric and self.has_header and not self.grid.layout.names[first.index]
        return names[1:] if corner and len(names) > 1 else names

    @property
    def measured_names(self) -> list[str]:
        """The numeric columns, without those that only number the rows."""
        few = self.rows <= 6  # such as the faces of a die
        return [name for name in self.numeric_names if few or not counts_up(self.preview(name, 50))]

    @property
    def has_header(self) -> bool:
        return any(self.grid.layout.names)

    @property
    def frame(self) -> pd.DataFrame:
        """Numbers as numbers, and any other column as text. `attrs["notes"]` has the notes."""
        parts = {}
        for name, column in self.columns.items():
            if column.numeric and column.numbers is not None:
                parts[name] = pd.Series(column.numbers, copy=False)
            else:
                text = self._text(column)
                parts[name] = text.where(text != "")
        frame = pd.DataFrame(parts, copy=False)
        frame.attrs["notes"] = self.notes
        return frame

    def numbers(self, name: str) -> Floats:
        """A column as floats, with NaN where a cell is missing."""
        column = self.column(name)
        if column.numbers is None:
            raise InputError(name, column.fault)
        return column.numbers.astype(float, copy=False)

    def all_numbers(self) -> Floats:
        """Every cell, row by row: one sample that was printed as a block."""
        return np.column_stack([self.numbers(name) for name in self.columns]).ravel()

    @property
    def is_block(self) -> bool:
        """Several columns of numbers with no names, or with numbers for names, as a plate has."""
        names = self.numeric_names
        headings = [self.grid.layout.names[self.columns[name].index] for name in names]
        readable = all(self.columns[name].numbers is not None for name in names)
        return len(names) > 1 and readable and all(h == "" or h.isdigit() for h in headings)

    def stacked(self) -> "Reading":
        """The columns of numbers, row by row, as one column named "value"."""
        names = self.numeric_names
        numbers = np.column_stack([self.numbers(name) for name in names]).ravel()
        column = Column(self.columns[names[0]].index, numbers, "", True, None)
        unnamed = replace(self.grid.layout, names=[""] * len(self.grid.layout.names))
        grid = replace(self.grid, layout=unnamed)
        return replace(
            self, columns={"value": column}, rows=len(numbers), grid=grid, per_line=len(names)
        )

    def labels(self, name: str) -> list[str]:
        """A column as it was written, with "" where a cell is empty."""
        return self._text(self.column(name)).tolist()

    def preview(self, name: str, rows: int) -> list[str]:
        """A column's first cells as they were understood. Numbers get no thousands separators."""
        column = self.column(name)
        if column.numeric and column.numbers is not None:
            return [
                "—" if cell != cell else f"{cell:.12g}" for cell in column.numbers[:rows].tolist()
            ]
        sample = self.grid.layout.sample[: min(rows, self.rows)]
        if column.text is not None:
            return column.text[:rows].tolist()
        return [row[column.index] if column.index < len(row) else "" for row in sample]

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """What each column could be, judged from a sample of its rows."""
        # A prime step does not fall in with rows that alternate between arms.
        step = next(s for s in (1, 7, 31, 101, 1009, 10007, 30011) if self.rows <= s * SAMPLE_ROWS)
        rows, profiles = slice(0, self.rows, step), {}
        for name, column in self.columns.items():
            as_written = column.numbers is None or not column.numeric or column.has_fractions
            cells = self._text(column).iloc[rows].tolist() if as_written else None
            profiles[name] = Profile(self.grid.layout.names[column.index], column, rows, cells)
        return profiles

    def text(self, name: str) -> pd.Series:
        """Like `labels`, as a pandas Series."""
        return self._text(self.column(name))

    def place(self, row: int, label: str | None = None) -> str:
        """Where a row stands in the file, with its cell of column `label`: "line 7 ('Oslo')"."""
        place = self.grid.place_of(row // self.per_line)
        cell = "" if label is None else self.text(label).iloc[row]
        return f"{place} ({quoted(cell)})" if cell else place

    def column(self, name: str) -> Column:
        """The column under a heading."""
        if name not in self.columns:
            known = ", ".join(map(quoted, self.names[:12]))
            raise InputError("column", f"must be one of {known}, got {name!r}")
        return self.columns[name]

    def _text(self, column: Column) -> pd.Series:
        if column.text is not None:
            return column.text
        if column.index not in self._texts:
            written = self.grid.written(column.index)[: self.rows]
            self._texts[column.index] = pd.Series(written, dtype="str")
        return self._texts[column.index]


def assemble(
    grid: Grid, columns: list[Column], rows: int, notes: list[str], sheet: str | None, mark: str
) -> Reading:
    """Name the columns, and drop what is no data: nameless empty columns, a last row of sums."""
    written = grid.layout.names
    if _ends_in_summary(columns, rows):
        rows, columns = rows - 1, [_without_last(column) for column in columns]
        notes.append("Left out the last row, which holds the sums or means of the others.")
    kept = [c for c in columns if written[c.index] or _missing(c) < rows] or columns[:1]
    named: dict[str, Column] = {}
    taken, repeats = set(written), dict.fromkeys(written, 1)
    for position, column in enumerate(kept, 1):
        name = base = written[column.index] or f"column {position}"
        while name in named or (name != written[column.index] and name in taken):
            repeats[base] = repeats.get(base, 1) + 1
            name = f"{base} ({repeats[base]})"
        named[name] = column
    if renamed := [name for name, c in named.items() if written[c.index] not in ("", name)]:
        notes.append(f"Columns with the same name were numbered, as in {quoted(renamed[0])}.")
    return Reading(named, rows, (*notes, *_remarks(named)), grid, sheet, mark)


def _missing(column: Column) -> int:
    if column.numbers is None or not column.numeric or column.numbers.dtype.kind != "f":
        return 0
    return int(np.isnan(column.numbers).sum())


def _remarks(columns: dict[str, Column]) -> list[str]:
    by_remark: dict[str, list[str]] = {}
    for name, column in columns.items():
        for remark in column.remarks:
            by_remark.setdefault(remark, []).append(name)
    notes = [f"In {_listed(names)}, {remark}." for remark, names in by_remark.items()]
    if gaps := {name: count for name, c in columns.items() if (count := _missing(c))}:
        notes.append(f"Found {counted(sum(gaps.values()), 'missing value')} in {_listed([*gaps])}.")
    return notes


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:3])) + f" and {len(names) - 3} more" * (len(names) > 3)


def _ends_in_summary(columns: list[Column], rows: int) -> bool:
    """A last row with no label, or one like "All", whose numbers all follow from those above."""
    labels = [c.text for c in columns if c.text is not None and not c.numeric]
    if rows < 3 or not labels or not all(_SUMMARY.fullmatch(text.iloc[-1]) for text in labels):
        return False
    if (labels[0].iloc[:-1] == labels[0].iloc[-1]).any():
        return False
    ends = [c.numbers for c in columns if c.numeric and c.numbers is not None]
    ends = [numbers for numbers in ends if np.isfinite(numbers[-1])]
    label = labels[0].iloc[-1]
    with np.errstate(all="ignore"):
        sums = np.array([np.nansum(numbers[:-1], dtype=float) for numbers in ends])
        last = np.array([numbers[-1] for numbers in ends], dtype=float)
        if _MEAN.fullmatch(label):
            return rows > 3 and bool(ends) and np.allclose(last, sums / (rows - 1), 1e-3, 0)
        added = np.isclose(last, sums, 1e-9, 0) & (sums != 0)
    # Rates do not add up, so two columns that do are enough.
    return bool(added.sum() > 1 or (added.any() and added.all() and (rows > 3 or label)))


def _without_last(column: Column) -> Column:
    numbers = None if column.numbers is None else column.numbers[:-1]
    return replace(column, numbers=numbers, text=None if column.text is None else column.text[:-1])
