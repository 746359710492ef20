"""From a file or a paste to UTF-8 in which each line is one row."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import charset_normalizer
import numpy as np

from ..errors import InputError
from . import limits
from .cells import BREAK

HEAD_BYTES = 2**20
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x19]|^%PDF-")
_NOT_TEXT = "it is not text or a workbook. Save it as CSV in UTF-8"
_MARKUP = re.compile(
    rb'\s{0,99}(<(\?xml|!doctype|html|table)|\{\\rtf|(\[\s*)?\{\s*")', re.IGNORECASE
)
# No-break spaces, as web pages have them, except where they part thousands.
_PADDING = re.compile(rb"\xc2\xa0(?!(?<=\d..)\d{3}(?!\d))")
_NOT_END = re.compile(rb"[^\n]")
_NOT_QUOTE_OR_END = bytes(set(range(256)) - set(b'"\n'))
_QUOTED_CELL = re.compile(rb'"(?<![^\n,;\t| ]")(?:[^"]++|"")*+"(?= *(?:[\n,;\t|]|\Z)| )')

# Lines that are no row wherever they stand. "#1" may be a label, and "#N/A" is a missing value.
BLANK = r"""(?:[ \t,;|]|"")++"""
COMMENT = r"(?:#(?! of )[ \t#][^\n]*|#|#(?![0-9 ]|N/?[AV]\b)[^\n,;\t|!?]*|//[^\n]*)"
RULE = r"(?:(?:```|~~~)\w*|(?=[^\n]*?(?:---[-|:+]|[|:+] ?---|===|___))[-=_+|: \t]++)"
_ASIDE = re.compile(f"{BLANK}|{COMMENT}|{RULE}|")


class Line(NamedTuple):
    number: int
    start: int
    end: int
    text: str


def as_lines(source: bytes | str) -> bytes:
    """UTF-8 with plain line ends, and with `BREAK` for those inside a quoted cell."""
    data = source.encode(errors="replace") if isinstance(source, str) else source
    _check_rows(data)
    is_ascii = data.isascii()
    if isinstance(source, bytes):
        if not is_ascii:
            data = _in_utf_8(source)
        if _BINARY.search(data, 0, 2000):
            raise InputError("table", _NOT_TEXT)
    if b"\0" in data:
        data = data.replace(b"\0", b"")
    data = data.removeprefix("\ufeff".encode()).removesuffix(b"\x1a")
    if _MARKUP.match(data):
        raise InputError("table", "it is HTML, XML, JSON or RTF, not a table. Save it as CSV")
    if b"\r" in data:
        data = _with_plain_ends(data)
        _check_rows(data)
    if not is_ascii and b"\xc2" in data:
        data = _PADDING.sub(b" ", data)
    if b'"' in data and b'"' in data.translate(None, _NOT_QUOTE_OR_END).replace(b'""', b""):
        data = _with_cells_joined(data)
    return data


def _check_rows(data: bytes) -> None:
    if len(data) > limits.ROWS:
        limits.within(line_ends(data) - 1, limits.ROWS, "rows")


def _with_plain_ends(data: bytes) -> bytes:
    codes, step = np.frombuffer(data, np.uint8), 2**18
    blocks = (codes[first : first + step + 1] for first in range(0, codes.size, step))
    if not any(np.any((block[:-1] == ord("\r")) & (block[1:] != ord("\n"))) for block in blocks):
        return data.translate(None, b"\r")  # Windows' ends alone, which this drops quickest
    ending = b"\r\r\n" if data.find(b"\r\r\n", 0, HEAD_BYTES) >= 0 else b"\r\n"
    return data.replace(ending, b"\n").replace(b"\r", b"\n")


def only_lines(data: bytes, first: int | None, last: int | None, header: int | None) -> bytes:
    """Lines `first` to `last`, and the `header`'s. Those above are emptied, so numbers hold."""
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero((codes == ord("\n")) | (codes == ord(BREAK)))

    def start_of(line: int) -> int:
        return 0 if line == 1 else int(ends[line - 2]) + 1 if line - 2 < len(ends) else len(data)

    first = first or 1
    if start_of(first) == len(data):
        raise InputError("first_line", f"the file ends before line {first:,}")
    if last is not None and last < first:
        raise InputError("last_line", f"must not be above the first line, {first:,}, got {last:,}")
    above = b""
    if header and header < first:
        above = b"\n" * (header - 1) + data[start_of(header) : start_of(header + 1)]
    above += b"\n" * (first - line_number(above, len(above)))
    return above + data[start_of(first) : start_of(last + 1) if last else len(data)]


def _in_utf_8(raw: bytes) -> bytes:
    # The library scores how much text looks like prose, and numbers with a − or ° score badly.
    # With no sample to score and no bar to pass, it takes the first encoding that fits.
    best = charset_normalizer.from_bytes(
        raw, cp_isolation=_ENCODINGS, threshold=100.0, steps=1, chunk_size=1
    ).best()
    if best is None:
        raise InputError("table", _NOT_TEXT)
    return raw if best.encoding == "utf_8" else str(best).encode()


def _with_cells_joined(data: bytes) -> bytes:
    joined = bytearray(data)
    for cell in _QUOTED_CELL.finditer(data):
        if b"\n" in cell[0]:
            joined[cell.start() : cell.end()] = cell[0].replace(b"\n", BREAK.encode())
    return bytes(joined)


def line_ends(data: bytes, start: int = 0, end: int | None = None) -> int:
    """Several times as fast as `bytes.count`, on a large file."""
    codes, step = np.frombuffer(data, np.uint8)[start:end], 2**18
    blocks = (codes[first : first + step] for first in range(0, codes.size, step))
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def line_number(data: bytes, offset: int) -> int:
    """As an editor counts them."""
    ends = data.count(b"\n", 0, offset) if offset < 2**16 else line_ends(data, 0, offset)
    has_breaks = data.find(BREAK.encode(), 0, offset) >= 0
    return 1 + ends + (data.count(BREAK.encode(), 0, offset) if has_breaks else 0)


def is_aside(text: str) -> bool:
    """Blank, a comment or a rule."""
    return _ASIDE.fullmatch(text) is not None


def lines_between(data: bytes, start: int, end: int) -> Iterator[Line]:
    """The lines that are not empty. The last is cut short if `end` falls inside it."""
    number, counted_to = line_number(data, start), start
    for match in re.compile(rb"[^\n]+").finditer(data, start, end):
        number += line_number(data[counted_to : match.start()], end) - 1
        counted_to = match.start()
        yield Line(number, match.start(), match.end(), match[0].decode(errors="ignore"))


def head(data: bytes, start: int = 0) -> list[Line]:
    """Enough of the first rows to tell how the table is laid out."""
    lines: list[Line] = []
    if text := _NOT_END.search(data, start):
        start = text.start()
    size, end = 0, start + HEAD_BYTES
    for line in lines_between(data, start, end):
        if len(lines) >= 100 or (len(lines) >= 12 and size > 2**12):
            break
        if not is_aside(line.text) and (line.end < end or len(lines) < 2):
            lines.append(line)
            size += len(line.text)
    return lines
