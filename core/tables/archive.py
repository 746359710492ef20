"""Measure a workbook before calamine opens it.

Calamine fills the whole rectangle that a sheet's cells span and copies a shared text for each use,
so a file of 5 kB can ask for more memory than there is, which ends the process.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from ..errors import InputError
from ..types import Progress
from . import limits

_INDEX_BYTES = 2**22
_TAG = rb"<(?:\w+:)?"
_DIMENSION = re.compile(_TAG + rb"""dimension\s+ref=["'](?:\w+:)?([A-Z]+)(\d{1,20})""")
# A cell that closes at once is only formatted, and takes no room.
_CELL = _TAG + rb"c(?=[\s>])(?![^<>]*+(?<=/)>)"
_PLACED = re.compile(_CELL + rb"""(?:[^<>]*?\sr\s*=\s*["']([A-Za-z]+)(\d{1,20}))?""")
_ROW = re.compile(_TAG + rb"""row(?=[\s>/])(?:[^<>]*?\sr\s*=\s*["'](\d{1,20}))?""")
_SHARED_USE = re.compile(rb"""t\s*=\s*["']s["'][^<>]{0,200}>\s*""" + _TAG + rb"v>\s*(\d{1,9})")
_SHARED_TEXT = re.compile(_TAG + rb"si[\s>/]")
_LONG_TEXT = 50
_TAG_BYTES = 40  # more than a sheet of numbers takes for each tag


class Archive:
    def __init__(self, raw: bytes) -> None:
        self.zip = zipfile.ZipFile(io.BytesIO(raw))
        parts = self.zip.infolist()
        most = min(limits.UNPACKED_BYTES, max(2**24, limits.PACKING_RATIO * len(raw)))
        limits.within(sum(part.file_size for part in parts), most, "bytes when unpacked")
        self.parts = {part.filename.lower().replace("\\", "/"): part for part in parts}
        targets = {
            link.get("Id"): link.get("Target", "").lower().removeprefix("/").removeprefix("xl/")
            for link in self._index("xl/_rels/workbook.xml.rels")
            if link.get("Type", "").endswith("/worksheet")
        }
        sheets = self._index("xl/workbook.xml").findall("{*}sheets/{*}sheet")
        self.sheets: dict[str, zipfile.ZipInfo] = {}
        for sheet in sorted(sheets, key=lambda sheet: sheet.get("state", "visible") != "visible"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            if link in targets:
                self.sheets.setdefault(sheet.get("name", ""), self.parts[f"xl/{targets[link]}"])
        self._long_texts: dict[int, int] | None = None
        self._cells = 0

    def check_sheet(self, name: str, progress: Progress | None) -> None:
        """Refuse a sheet that would take too much memory, with those checked before it."""
        long_texts, part = self._shared_texts(), self.sheets[name]
        height = width = row = cells = text = done = 0
        for block in self._blocks(part):
            if not done and (declared := _DIMENSION.search(block, 0, 2**12)):
                _check_range(name, int(declared[2]), _column(declared[1]), limits.CELLS)
            places = _PLACED.findall(block)
            letters = {place[0] for place in places}
            height = max([height, *(int(digits or 0) for digits in {p[1] for p in places})])
            width = max([width, *map(_column, letters)])
            if b"" in letters:
                # A cell or a row that gives no place follows the one before it.
                for number in _ROW.findall(block):
                    row = int(number) if number else row + 1
                    height = max(height, row)
                runs = (len(_PLACED.findall(xml)) for xml in block.split(b"row>"))
                width = max(width, max(runs) + max(map(_column, letters)))
            _check_range(name, height, width, limits.WORKBOOK_CELLS - self._cells)
            limits.within(height, limits.SHEET_ROWS, "rows or more in a sheet")
            cells += len(places)
            limits.within(cells, limits.WORKBOOK_CELLS, "cells or more in a sheet")
            text += max(0, len(block) - _TAG_BYTES * block.count(b"<"))
            if long_texts:
                text += sum(long_texts.get(int(use), 0) for use in _SHARED_USE.findall(block))
            limits.within(text, limits.WORKBOOK_TEXT_BYTES, "bytes of text or more")
            done += len(block)
            if progress:
                progress(done / part.file_size)
        self._cells += height * width

    def _shared_texts(self) -> dict[int, int]:
        """The lengths of the longer shared texts, by their number."""
        if self._long_texts is None:
            texts = self._whole("xl/sharedstrings.xml", limits.WORKBOOK_TEXT_BYTES)
            self._whole("xl/styles.xml", limits.WORKBOOK_TEXT_BYTES)
            for count in re.findall(rb"""uniqueCount=["'](\d{1,20})""", texts[: 2**12]):
                limits.within(int(count), limits.WORKBOOK_CELLS, "different texts")
            self._long_texts, start = {}, 0
            for number, match in enumerate(_SHARED_TEXT.finditer(texts + b"<si>"), -1):
                if match.start() - start > _LONG_TEXT and number >= 0:
                    self._long_texts[number] = match.start() - start
                start = match.start()
        return self._long_texts

    def _blocks(self, part: zipfile.ZipInfo) -> Iterator[bytes]:
        """Whole rows at a time. Reading to the end also proves the size that the part declares."""
        rest = b""
        with self.zip.open(part) as file:
            while more := file.read(2**20):
                rows, end, rest = (rest + more).rpartition(b"row>")
                limits.within(len(rest), 2**24, "bytes or more in one row")
                yield rows + end
        yield rest

    def _whole(self, name: str, limit: int) -> bytes:
        if name not in self.parts:
            return b""
        limits.within(self.parts[name].file_size, limit, f"bytes in {name}")
        with self.zip.open(self.parts[name]) as file:
            return file.read(limit + 1)

    def _index(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._whole(name, _INDEX_BYTES))


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1]))


def _check_range(sheet: str, rows: int, columns: int, limit: int) -> None:
    if rows * columns > limit:
        raise InputError(
            "table",
            f"the sheet {sheet!r} spans {rows:,} rows by {columns:,} columns; the limit is "
            f"{limits.WORKBOOK_CELLS:,} cells. Copy the data alone to a new sheet, or save as CSV",
        )
