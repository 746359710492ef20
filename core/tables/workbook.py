"""A sheet of an xlsx workbook as tab-separated text, so that one reader serves both."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook

from ..errors import InputError
from ..types import Progress
from .archive import Archive
from .cells import BREAK, COMMA, POINT, is_number, proven_marks, quoted

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, ParseError, CalamineError, KeyError, EOFError, OSError,
    RuntimeError, ValueError,
)  # fmt: skip


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((_ZIP, _OLD_EXCEL))


def sheet_names(raw: bytes) -> list[str]:
    """The sheets of a workbook, hidden ones last. Any other file has none."""
    if not is_workbook(raw):
        return []
    with _opened(raw) as archive:
        return list(archive.sheets)


def sheet_text(
    raw: bytes, sheet: str | None, decimal: str | None, progress: Progress | None
) -> tuple[str, str, str | None]:
    """The sheet's name, its text and its decimal mark. The default is the first with numbers."""
    with _opened(raw) as archive:
        if sheet is not None and sheet not in archive.sheets:
            known = ", ".join(map(quoted, list(archive.sheets)[:12]))
            raise InputError("sheet", f"must be one of {known}, got {sheet!r}")
        found: list[tuple[str, list[list[Any]]]] = []
        for name in list(archive.sheets) if sheet is None else [sheet]:
            archive.check_sheet(name, progress)
            if not found:
                book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
            found.append((name, rows))
            if sum(map(_holds_number, rows[:200])) > 1:
                found = found[-1:]
                break
        name, rows = max(found, key=lambda pair: len(pair[1]))
    typed = [cell.strip() for row in rows[:200] for cell in row if isinstance(cell, str)]
    if decimal is None and set(proven_marks(typed)) == {COMMA}:
        decimal = COMMA
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    mark, count = decimal or POINT, len(rows)
    rows.reverse()
    while rows:
        writer.writerow([_written(cell, mark) for cell in rows.pop()])
        if progress and len(rows) % 4096 == 0:
            progress(1 - len(rows) / count)
    return name, text.getvalue(), decimal


def _holds_number(row: list[Any]) -> bool:
    return any(is_number(str(cell)) for cell in row)


def _written(cell: Any, mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(POINT, mark)
    return str(cell).replace("\r\n", BREAK).replace("\n", BREAK)


@contextmanager
def _opened(raw: bytes) -> Iterator[Archive]:
    if raw.startswith(_OLD_EXCEL):
        raise InputError("table", "it is an old xls file, or has a password. Save it as xlsx")
    try:
        yield Archive(raw)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            "table", "it is damaged, or is no xlsx workbook. Save it again as xlsx or CSV"
        ) from None
