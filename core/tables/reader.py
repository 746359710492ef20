"""The one reader behind every upload and paste."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pandas as pd

from .. import checks
from ..errors import InputError
from ..limits import FILE_BYTES
from ..types import Progress
from . import limits
from .cells import MARKS
from .columns import read_columns
from .grid import Grid
from .layout import find_layout
from .lines import as_lines, head, line_ends
from .lists import as_column
from .reading import Reading, assemble
from .separators import NONE, SEPARATORS, SPACE, TAB, find_separator, with_labels_quoted
from .workbook import is_workbook, sheet_text

_DECLARED = re.compile(r'"?sep=([,;|\t])"?[,;\t ]*', re.IGNORECASE)


def read_table(path_or_file: str | os.PathLike[str] | IO[Any], **options: Any) -> pd.DataFrame:
    """The table in a file, with numbers as numbers. The options are those of `read_source`."""
    if not isinstance(path_or_file, str | os.PathLike):
        return read_source(path_or_file.read(FILE_BYTES + 1), **options).frame
    try:
        limits.within(Path(path_or_file).stat().st_size, FILE_BYTES, "bytes")
        file = Path(path_or_file).open("rb")  # noqa: SIM115
    except OSError as error:
        cause = f"{str(path_or_file)[:200]!r} cannot be opened: {error.strerror}"
        raise InputError("table", cause) from None
    with file:
        return read_table(file, **options)


def read_source(
    source: bytes | str,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    progress: Progress | None = None,
) -> Reading:
    """Read a file's bytes, or pasted text. An option left at None is worked out from the data.

    `separator` is ",", ";", "\\t", "|", " ", two spaces for wide gaps, or "none" for one column.
    `decimal` is "." or ",". `header` is the line that holds the names, or 0 if none does.
    Where the data read two ways, an InputError names the line, the value and the option.
    """
    if len(source) > FILE_BYTES:
        raise InputError("table", f"it is larger than the limit of {FILE_BYTES:,} bytes")
    if separator is not None and separator not in SEPARATORS:
        raise InputError("separator", f"must be one of {list(SEPARATORS)}, got {separator!r}")
    if decimal is not None and decimal not in MARKS:
        raise InputError("decimal", f"must be '.' or ',', got {decimal!r}")
    header = None if header is None else checks.count("header", header)

    notes: list[str] = []
    unit, name = "line", None
    if isinstance(source, bytes) and is_workbook(source):
        sheet, source, decimal = sheet_text(source, sheet, decimal, progress)
        separator, unit = TAB, "row"
    elif sheet is not None:
        raise InputError("sheet", f"only a workbook has sheets, got {sheet!r}")
    data = as_lines(source)
    lines = head(data)
    if lines and (declared := _DECLARED.fullmatch(lines[0].text)):
        separator, lines = separator or declared[1], lines[1:]
    if not lines:
        raise InputError("table", "it is empty")
    if separator is None and not header and (listed := as_column(data, lines)):
        name, data = listed
        lines, separator, header, unit = head(data), NONE, 0, "value"
        notes.append("The values were read as one column.")

    separator = separator or find_separator(lines, decimal)
    if separator == SPACE:
        data = with_labels_quoted(data, lines)
        lines = head(data)
    layout = find_layout(data, lines, separator, header)
    grid = Grid(data, replace(layout, names=[name]) if name else layout, unit)
    limits.within(line_ends(data, layout.start, layout.end) * grid.width, limits.CELLS, "cells")
    columns, rows, mark, remarks = read_columns(grid, decimal, progress)
    return assemble(grid, columns, rows, notes + layout.notes + remarks, sheet, mark)
