"""Values typed along a line, or wrapped over several, are one column."""

import re
from collections import Counter
from collections.abc import Sequence

from . import limits
from .cells import is_number, is_text
from .lines import Line
from .separators import NONE, split

# As R, Python and MATLAB print or take them: x <- c(1, 2), array([1, 2]), [1] 1 2.
_OPENING = re.compile(
    r"\s*(?:(?P<name>[^\W\d][\w. ]{0,40}?)\s*(?:<-|=|:)\s*)?"
    r"(?P<bracket>(?:c|(?:np\.)?array)\(\[?|\[(?!1\] )|[({](?=[^)}]*[,;] ?[^)}]*[,;]|[^)}]*, ))?"
)
_R_INDEX = re.compile(r"(?m)^ *\[\d+\] ")


def as_column(data: bytes, lines: Sequence[Line]) -> tuple[str | None, bytes] | None:
    """The name, if any, and the values one to a line. None if the text is not a list."""
    name = None
    if len(lines) > 1 and not re.search(r"[,;\t|]|\d", lines[0].text):
        name, lines = split(lines[0].text, NONE)[0], lines[1:]
    opening = _OPENING.match(lines[0].text)
    assert opening is not None
    texts = [lines[0].text[opening.end() :], *(line.text for line in lines[1:])]
    indexed = _R_INDEX.match(texts[0]) is not None
    texts = [_R_INDEX.sub("", text).strip() for text in texts]
    closed = bool(opening["bracket"])
    if closed:
        texts[-1] = texts[-1].rstrip(")]}; ")
        if any(re.search(r"[\])}]", text) for text in texts):
            return None
    separator = _separator(" ".join(text[:500] for text in texts[:20]))
    rows = [[cell.strip() for cell in _cells(text, separator)] for text in texts]
    cells = [cell for row in rows[:20] for cell in row[:20]]
    if len(cells) < 2 or is_text(cells[0]) or 2 * sum(map(is_number, cells)) < len(cells):
        return None
    words = len(name.split()) if name and separator == " " and not name.endswith(")") else 0
    if words > 1 and (words == len(rows[0]) or len(rows) > 1):
        return None
    one_number = len(texts) == 1 and is_number(texts[0]) and len(cells) == 2
    is_list = not one_number if len(texts) == 1 else _wrapped(texts, rows, separator)
    if not (is_list or closed or indexed):
        return None
    body = data[lines[0].start + len(opening[0].encode()) :].rstrip(b")]}; \n" if closed else b"")
    if indexed:
        body = re.sub(_R_INDEX.pattern.encode(), b"", body)
    return opening["name"] or name, _one_to_a_line(body, separator)


def _separator(text: str) -> str:
    for separator in (";", "\t", "|"):
        if separator in text:
            return separator
    if ", " in text:
        # In "1,2, 3,4,5" the spaces are only untidy; in "1,5, 2,5" they tell the commas apart.
        parts = [part.strip(" ,") for part in text.split(", ")]
        mixed = any("," in part and not is_number(part) for part in parts)
        return "," if mixed else ", "
    words = text.split()
    spaced = len(words) > 1 and all(is_number(word) for word in words if "," in word)
    return " " if spaced or "," not in text else ","


def _cells(text: str, separator: str) -> list[str]:
    return text.split() if separator == " " else text.rstrip(",;").split(separator)


def _wrapped(texts: Sequence[str], rows: Sequence[list[str]], separator: str) -> bool:
    """Rows of one width are a table, even if a few of them are short."""
    if any(is_text(cell) or not cell for row in rows for cell in row[:20]):
        return False
    if all(map(is_number, texts)):
        return False
    *upper, last = map(len, rows)
    end = separator.strip()
    if end and all(text.endswith(end) for text in texts[:-1]) and not texts[-1].endswith(end):
        return True
    if len(set(upper)) == 1:
        typed = separator in (" ", ", ") and (upper[0] >= 5 or (upper[0] >= 3 and len(rows) == 2))
        return last < upper[0] and separator != "\t" and (typed or last + 1 < upper[0] >= 4)
    usual = Counter([*upper, last]).most_common(1)[0][1]
    return max(upper) >= 3 and 2 * usual <= len(rows) and separator != "\t"


def _one_to_a_line(body: bytes, separator: str) -> bytes:
    mark = separator.encode()
    if separator != " ":
        limits.within(body.count(mark) + 1, limits.ROWS, "values")
    body = body.rstrip(b",; \n").replace(mark.strip() + b"\n", b"\n").replace(mark, b"\n")
    if separator == " ":
        while b"\n\n" in body:
            body = body.replace(b"\n\n", b"\n")
        limits.within(body.count(b"\n") + 1, limits.ROWS, "values")
    return body.lstrip(b"\n")
