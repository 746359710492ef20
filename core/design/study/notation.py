"""Factors, terms, constraints and matrices, as people type them."""

import math
import re
from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...types import Floats
from .. import limits
from .factors import CategoricalFactor, DesignFactor, NumericFactor

_UNSIGNED = r"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBER = rf"[-+−]?{_UNSIGNED}"
_RANGE = re.compile(rf"({_NUMBER})\s*(?:to|\.\.|…|–|-)\s*({_NUMBER})", re.IGNORECASE)
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LONGEST_TEXT = 1_500_000


def read_factors(text: str) -> list[DesignFactor]:
    """One a line: `heat: 150 to 200`, `time: 10, 20, 40` or `catalyst: A, B, C`."""
    factors: list[DesignFactor] = []
    for line in _lines("factors", text, limits.FACTORS):
        # A name or a level may itself hold a colon, as in `ratio A:B: 1:2, 1:3`.
        name, colon, rest = (part.strip() for part in line.partition(": " if ": " in line else ":"))
        if not colon or not rest:
            cause = f"write {line[:60]!r} as name: low to high, or as name: level, level"
            raise InputError("factors", cause)
        levels = [level.strip() for level in rest.split(";" if ";" in rest else ",")]
        # Between semicolons, and in a range, a comma is a decimal mark.
        pointed = [level.replace(",", ".") for level in levels]
        if re.search(r"\d,\d{3}\b", rest) and (";" in rest or ", " in rest or " to " in rest):
            raise InputError("factors", f"write the numbers of {name} without commas inside them")
        if ends := _RANGE.fullmatch(rest.replace(",", ".") if " to " in rest else rest):
            factors.append(NumericFactor(name, _number(ends[1]), _number(ends[2])))
        elif len(levels) == 1:
            raise InputError("factors", f"{name} needs a range or two levels, got {rest[:60]!r}")
        elif all(re.fullmatch(_NUMBER, level) for level in pointed):
            values = tuple(map(_number, pointed))
            factors.append(NumericFactor(name, min(values), max(values), values))
        else:
            factors.append(CategoricalFactor(name, tuple(level.strip('"“”') for level in levels)))
    return factors


def read_terms(text: str, names: Sequence[str]) -> list[tuple[int, ...]]:
    """Each term's power of each factor, from `a, b, a*b, a^2`. `-1` drops the intercept."""
    part = re.compile(
        rf"\s*(?:({_any_of(names)})(?:\s*(?:\^|\*\*)\s*(\d{{1,3}})|([{SUPERSCRIPTS}]{{1,3}}))?"
        r"|(1|intercept))[ \t]*([*×:·]|[,+;\n]|(?=[-−]\s*1)|$)"
    )
    drop = re.compile(r"\s*[-−]\s*1[ \t]*([,+;\n]|$)")
    terms, powers, position = {(0,) * len(names): None}, [0] * len(names), 0
    text = text.strip()
    while position < len(text) and len(terms) <= limits.TERMS:
        if found := drop.match(text, position):
            terms.pop((0,) * len(names), None)
        elif found := part.match(text, position):
            if found[1]:
                raised = (found[3] or "").translate(str.maketrans(SUPERSCRIPTS, "0123456789"))
                powers[names.index(found[1])] += int(found[2] or raised or 1)
            if not found[5] or found[5] not in "*×:·":
                terms[tuple(powers)], powers = None, [0] * len(names)
        else:
            raise InputError("model", _unread(text[position:], names))
        position = found.end()
    if any(powers) or not terms:
        raise InputError("model", f"a term is missing after {text[-30:]!r}")
    return list(terms)


def read_constraints(text: str, factors: Sequence[DesignFactor]) -> tuple[Floats, Floats]:
    """A and b, with Ax ≤ b in coded units, from lines like `2*a + b <= 10` in real units."""
    numeric = {f.name: (i, f) for i, f in enumerate(factors) if isinstance(f, NumericFactor)}
    piece = re.compile(
        rf"\s*([-+−]?)\s*(?:(?:({_UNSIGNED})\s*[*×·]?\s*)??({_any_of(list(numeric))})"
        rf"(?=\s*(?:[-+−]|$))|({_UNSIGNED})(?=\s*(?:[-+−]|$)))\s*"
    )

    def side(words: str) -> Floats:
        """The coefficients of the coded factors, and then the constant."""
        linear, position = np.zeros(len(factors) + 1), 0
        while position == 0 or position < len(words):
            if not (found := piece.match(words, position)):
                raise InputError("constraints", _unread(words[position:], list(numeric)))
            size = _number(found[1] + (found[2] or found[4] or "1"))
            if not abs(size) < 1e100:
                raise InputError("constraints", f"{found[0].strip()[:60]!r} is too large")
            if found[3]:
                index, factor = numeric[found[3]]
                linear[index] += size * (factor.high - factor.low) / 2
                size *= (factor.high + factor.low) / 2
            linear[-1] += size
            position = found.end()
        return linear

    rows = []
    signs = re.compile(rf"({_any_of(list(numeric))})|(<=|>=|==|[<>=≤≥])")
    for line in _lines("constraints", text, limits.CONSTRAINTS):
        marks = [mark for mark in signs.finditer(line) if mark[2]]
        if not 1 <= len(marks) <= 2:
            raise InputError("constraints", f"{line[:60]!r} needs one of <=, >= and =")
        cuts = [0, *(end for mark in marks for end in mark.span()), len(line)]
        sides = [side(line[a:b]) for a, b in zip(cuts[::2], cuts[1::2], strict=True)]
        for mark, left, right in zip(marks, sides, sides[1:], strict=False):
            size = np.abs(left - right)[:-1].sum()
            if not size:
                raise InputError("constraints", f"{line[:60]!r} does not depend on any factor")
            if mark[2][0] not in ">≥":
                rows.append((left - right) / size)
            if mark[2][0] not in "<≤":
                rows.append((right - left) / size)
    table = np.array(rows).reshape(-1, len(factors) + 1).round(12)
    return table[:, :-1], -table[:, -1]


def read_matrix(field: str, text: str) -> list[float] | list[list[float]] | None:
    """Numbers between commas or spaces: a list if they fill one row or column, None if blank."""
    rows = []
    for line in _lines(field, text.replace(";", "\n"), limits.TERMS):
        cells = re.findall(r"[^\s,\[\]]+", line)
        for cell in cells:
            if not re.fullmatch(_NUMBER, cell) or not math.isfinite(_number(cell)):
                raise InputError(field, f"{cell[:60]!r} is not a number")
        rows.append([_number(cell) for cell in cells])
        if len(cells) != len(rows[0]):
            cause = f"row {len(rows)} has {len(cells)} numbers, and row 1 has {len(rows[0])}"
            raise InputError(field, cause)
    if len(rows) > 1 and len(rows[0]) > 1:
        return rows
    return [cell for row in rows for cell in row] or None


def _lines(field: str, text: str, most: int) -> list[str]:
    if len(text) > LONGEST_TEXT:
        raise InputError(field, f"has {len(text):,} characters; the limit is {LONGEST_TEXT:,}")
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    if len(lines) > most:
        raise InputError(field, f"has {len(lines):,} lines; the limit is {most}")
    return lines


def _number(text: str) -> float:
    return float(text.replace("−", "-"))


def _any_of(names: Sequence[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _unread(rest: str, names: Sequence[str]) -> str:
    return f"cannot read {rest.strip()[:40]!r}; it may use {', '.join(names) or 'no factor'}"
