"""Several tables in one file, one below another with blank lines between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from .ambiguity import AmbiguityError
from .cells import is_number, is_text
from .lines import Line, head, is_aside, lines_between
from .separators import NONE, find_separator, split

SEARCHED_LINES = 20_000
_SEARCHED_BYTES = 2**20
_GAP_BEFORE_TEXT = re.compile(rb'\n(?:[ \t,;|"]*+|#[^\n]*)\n[ \t,;|"]*+[^-+.\d\n]')
_MOST_TITLES = 3  # lines between a gap and the header under it


@dataclass(frozen=True)
class StackedTable:
    """One of the tables in a file.

    Attributes
    ----------
    first_line, last_line : int or None
        Where it lies. The last table runs to the end of the file, and has None.
    names : tuple of str
        Its header.
    """

    first_line: int
    last_line: int | None
    names: tuple[str, ...]


def find_stack(data: bytes, separator: str | None, decimal: str | None) -> list[StackedTable]:
    """The file's tables if it has several, and otherwise none.

    A table begins after a gap, with a line of names above two rows of numbers. The same names
    again, with no title of their own, only continue it.
    """
    if not _GAP_BEFORE_TEXT.search(data, 0, _SEARCHED_BYTES) or not head(data):
        return []
    try:
        separator = separator or find_separator(head(data), decimal)
    except AmbiguityError:
        return []  # bare numbers
    if separator == NONE:
        return []
    lines = list(islice(lines_between(data, 0, _SEARCHED_BYTES), SEARCHED_LINES))
    lines = [line for line in lines if not is_aside(line.text)]
    starts: list[tuple[int, tuple[str, ...]]] = []
    for index in _after_gaps(lines):
        for titles in range(_MOST_TITLES + 1):
            names = _header(lines[index + titles : index + titles + 3], separator)
            if names:
                is_new = not starts or (index + titles > starts[-1][0] + _MOST_TITLES - 1)
                if is_new and (not starts or titles or names != starts[-1][1]):
                    starts.append((index, names))
                break
    if len(starts) < 2:
        return []
    ends = [_last_row(lines[:index], separator) for index, _ in starts[1:]]
    return [
        StackedTable(lines[index].number, last, names)
        for (index, names), last in zip(starts, [*ends, None], strict=True)
    ]


def usual_table(stack: list[StackedTable]) -> int:
    """The first, counted from 1, unless it has the two columns of an export's details."""
    return 2 if len(stack[0].names) <= 2 < len(stack[1].names) else 1


def _after_gaps(lines: list[Line]) -> Iterator[int]:
    for index, line in enumerate(lines):
        if index == 0 or line.start > lines[index - 1].end + 1:
            yield index


def _header(lines: list[Line], separator: str) -> tuple[str, ...]:
    """The first line's names, if it is all text, and the next two are rows of numbers under it."""
    if len(lines) < 3:
        return ()
    header = split(lines[0].text, separator)
    names = tuple(filter(None, header))
    if len(names) < 2 or not all(map(is_text, names)) or lines[1].start > lines[0].end + 1:
        return ()
    rows = [split(line.text, separator) for line in lines[1:]]
    fits = any(len(row) - len(header) in (0, 1) for row in rows)
    return names if fits and all(any(map(is_number, row)) for row in rows) else ()


def _last_row(lines: list[Line], separator: str) -> int:
    return next(x.number for x in reversed(lines) if any(map(is_number, split(x.text, separator))))
