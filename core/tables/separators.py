"""Which character parts the cells. Libraries' sniffers go wrong here, as they ignore numbers."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from . import limits
from .ambiguity import AmbiguityError
from .cells import (
    COMMA,
    MISSING,
    POINT,
    UNIT,
    counts_up,
    is_doubtful,
    is_number,
    is_text,
    quoted,
    tidy,
    values,
)
from .lines import Line

TAB, SPACE, NONE = "\t", " ", "none"
GAP = "  "  # two spaces or more, so that names may hold single ones
GAPS = r" *\t[ \t]*| {2,}"
SEPARATORS = {
    TAB: "tabs", ";": "semicolons", "|": "bars", COMMA: "commas", GAP: "wide gaps",
    SPACE: "spaces", NONE: "nothing",
}  # fmt: skip
TOTAL = re.compile(
    r"[\W_]*((grand |sub-?)?totals?|sum|summe|gesamt|insgesamt|totale|totaal|somme|suma)\b",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(r"\s*[-+]?\d+(?:[.,]\d+)? ([^\d\s,;|]{1,6})\s*")
_ONE_QUOTED = re.compile(r'\s*"((?:[^"]|"")*+)"\s*')


def split(text: str, separator: str) -> list[str]:
    """A line's tidy cells."""
    if separator == NONE:
        match = _ONE_QUOTED.fullmatch(text)
        return [tidy(match[1].replace('""', '"') if match else text)]
    if separator == GAP:
        text, separator = re.sub(GAPS, TAB, text.strip(" \t")), TAB
    elif separator == SPACE:
        text = text.replace(TAB, SPACE).strip(SPACE)
    if '"' not in text:
        cells = text.split(separator)
        return [tidy(cell) for cell in cells if cell or separator != SPACE]
    try:
        return list(map(tidy, next(csv.reader([text], delimiter=separator, skipinitialspace=True))))
    except csv.Error:
        raise InputError("table", f"the line {quoted(text)} holds a very long cell") from None


@dataclass(frozen=True)
class _Fit:
    """How well a separator makes a table of the first lines."""

    separator: str
    rows: dict[int, list[str]]  # those of the usual width, by their index
    numeric: bool
    even: bool  # every line is as wide
    agreement: int  # of the line above them: 2 as wide or absent, 1 without its corner, else 0


def find_separator(lines: Sequence[Line], decimal: str | None) -> str:
    totals = [line for line in lines[1:] if TOTAL.match(line.text) and re.search(r"\d", line.text)]
    lines = [line for line in lines if line not in totals]
    text = "\n".join(line.text for line in lines)
    if "," not in lines[0].text or _WITH_UNIT.fullmatch(lines[0].text):
        units = {(unit := _WITH_UNIT.fullmatch(line.text)) and unit[1] for line in lines[1:]}
        if len(units) == 1 and UNIT.fullmatch(units.pop() or "") and not is_number(lines[-1].text):
            return SPACE  # the comma in "5,5 kg" parts nothing
    present = [s for s in SEPARATORS if s != NONE and (s in text or (s.isspace() and TAB in text))]
    fits = [fit for separator in present if (fit := _fit(lines, separator))]
    whole = [line for line in lines if is_number(split(line.text, NONE)[0])]
    most = max((len(fit.rows) for fit in fits if fit.numeric), default=0)
    if 2 * len(whole) > most:
        return _column_or_columns(lines, whole, decimal)
    fits = [fit for fit in fits if 2 * len(fit.rows) >= (most if fit.numeric else len(lines))]
    if any(fit.even and fit.separator not in (SPACE, GAP) for fit in fits):
        fits = [fit for fit in fits if fit.even or fit.separator not in (SPACE, GAP)]
    spaced = [fit for fit in fits if fit.separator.isspace()]
    best_spaced = _best_spaced(spaced) if spaced else None
    fits = [fit for fit in fits if not fit.separator.isspace() or fit is best_spaced]

    def rank(fit: _Fit) -> tuple[bool, bool, bool]:
        all_numbers = not any(
            is_text(cell) for row in [*fit.rows.values()][-5:] for cell in row[:20]
        )
        return fit.agreement > 0, fit.numeric, all_numbers

    return max(fits, key=rank).separator if fits else NONE


def _best_spaced(fits: Sequence[_Fit]) -> _Fit:
    """Tabs, or else wide gaps, unless a looser separator makes rows of more of the same lines."""
    span = range(min(fits[0].rows), max(fits[0].rows) + 1)

    def rank(fit: _Fit) -> tuple[int, int]:
        return fit.agreement, sum(i in span or not is_text(row[0]) for i, row in fit.rows.items())

    best = max(fits, key=rank)
    # Gaps narrow as numbers grow, so they are relied on only where single spaces would not do.
    return fits[-1] if best.separator == GAP and best.rows == fits[-1].rows else best


def with_labels_quoted(data: bytes, lines: Sequence[Line]) -> bytes:
    """In "New York 7 20" above "Boston 9 30", the words before the numbers are one label."""
    shapes = set()
    for line in lines[1:]:
        kinds = "".join("w" if is_text(cell) else "n" for cell in split(line.text, SPACE))
        if re.fullmatch("w+n+", kinds):
            shapes.add((kinds.count("w"), kinds.count("n")))
    if len(shapes) < 2 or len({numbers for _, numbers in shapes}) > 1:
        return data
    words = rb'(?m)^ *([^\s\d"#+-]\S*(?: [^\s\d"+-]\S*)+)(?=(?:[ \t]+[-+.$]*\d\S*){%d} *$)'
    return re.sub(words % shapes.pop()[1], rb'"\1"', data)


def _fit(lines: Sequence[Line], separator: str) -> _Fit | None:
    rows = [split(line.text, separator) for line in lines]
    numeric = [i for i, row in enumerate(rows) if len(row) > 1 and any(map(is_number, row[:50]))]
    plain = [i for i, row in enumerate(rows) if len(row) > 1]
    has_numbers = 4 * len(numeric) >= len(plain) > 0 or len(numeric) > 2
    if not plain or (separator == SPACE and not has_numbers):
        return None
    widths = Counter(len(rows[i]) for i in (numeric if has_numbers else plain))
    width = max(widths, key=lambda width: (widths[width], width))
    usual = [i for i in (numeric if has_numbers else plain) if len(rows[i]) == width]
    if separator == GAP and any(_several_numbers(cell) for i in usual for cell in rows[i][:50]):
        return None
    top = min(usual[0], next((i for i in numeric if len(rows[i]) > width), usual[0]))
    above = len(rows[top - 1]) if top else width
    if not has_numbers:
        above = width if top < 10 else 0
    even = len(rows) > 1 and all(len(row) == width for row in rows)
    wider = above > width and not separator.isspace()
    agreement = 2 if above == width or wider else int(above > 1 and above >= width - 1)
    return _Fit(separator, {i: rows[i] for i in usual}, has_numbers, even, agreement)


def _several_numbers(cell: str) -> bool:
    return SPACE in cell and not is_number(cell) and not any(map(is_text, cell.split()))


def _column_or_columns(lines: Sequence[Line], whole: Sequence[Line], decimal: str | None) -> str:
    """Most lines are a number as they stand, but 1,5 and 1 234 may also be two."""
    above = [line for line in lines if line.number < whole[0].number]
    while above and any(map(is_number, split(above[-1].text, COMMA)[1:])):
        above.pop()
    header = above[-1].text.strip() if above else ""
    body = lines[len(above) :]
    for separator in (TAB, ";", "|"):
        if len(split(header, separator)) > 1 and any(separator in line.text for line in body):
            return separator
    for separator in (SPACE, COMMA):
        parted = [line for line in whole if _parts_numbers(line.text, separator)]
        if parted:
            break
    else:
        trailing = [s for s in (COMMA, ";") if any(line.text.endswith(s) for line in body)]
        return trailing[0] if trailing else NONE
    rows = [split(line.text, separator) for line in parted]
    names = split(header, separator)
    if header and (len(names) == 1 or re.search(r"[(\[]", names[-1][:1])):
        return NONE
    if header and separator == COMMA and ", " not in header:
        return COMMA
    if len(names) == 2 and len(names[0]) > 2 and UNIT.fullmatch(names[1]):
        return NONE
    if any(len(row := split(line.text, separator)) > 1 and not is_text(row[0]) and
           not is_number(line.text.strip()) for line in body):  # fmt: skip
        return separator
    if len(parted) < len(whole) or any(re.match(r"0\d", row[-1]) for row in rows):
        return NONE
    if header and separator == SPACE:
        return SPACE if len(names) == len(rows[0]) else NONE
    units = {row[0] for row in rows}
    if len({len(row) for row in rows}) > 1 or "-0" in units or units == {"0"}:
        return NONE
    return _settled(parted, rows, separator, decimal)


def _parts_numbers(text: str, separator: str) -> bool:
    cells = split(text, separator)
    return len(cells) > 1 and all(cell in MISSING or is_number(cell) for cell in cells)


def _settled(
    lines: Sequence[Line], rows: Sequence[list[str]], separator: str, decimal: str | None
) -> str:
    """Every line reads both ways, and no header tells."""
    limits.within(len(rows[0]), limits.COLUMNS, "columns")
    texts = [line.text.strip() for line in lines]
    if decimal is not None:
        valid = all(values(text)[decimal != POINT] is not None for text in texts)
        return NONE if valid else separator
    # Decimals come in a fixed number, or without zeros at the end.
    widths = {len(row[-1]) for row in rows}
    if not any(POINT in text for text in texts):
        if min(widths) >= 9:
            return NONE
        if len(widths) > 1 and any(row[-1].endswith("0") for row in rows):
            return separator
        # Among so many, a column of whole numbers would show a last zero.
        if len(rows) >= 60 and len(widths) > 1:
            return NONE
        if len(rows) >= 8 and counts_up([row[0] for row in rows]):
            return separator
        # A first decimal takes every digit about equally often, unlike a count or a rating.
        digits = Counter(row[-1] for row in rows)
        if widths == {1} and len(digits) >= 9 and 4 * max(digits.values()) <= len(rows) >= 30:
            return NONE
    place = f"line {lines[0].number} holds {quoted(texts[0])}"
    if all(map(is_doubtful, texts)):
        raise AmbiguityError(
            f"{place}, which may have a decimal comma, a thousands separator or two columns",
            {"decimal": "',' or '.'", "separator": "','"},
        )
    raise AmbiguityError(
        f"{place}, which may be one number or {len(rows[0])} columns",
        {"separator": f"'none' or {separator!r}, or add a header"},
    )
