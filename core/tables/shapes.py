"""Read many cells at once. $1,250.50 and $3,970.20 have one shape, which is parsed only once."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..types import Floats, Ints
from .cells import MISSING, values

# Zeros stay, since 0,125 reads one way and 1,125 two.
_TO_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_NOT_DIGITS = bytes(set(range(1, 256)) - set(b"0123456789"))
_EXACT_DIGITS = 15
_IRREGULAR = re.compile(r"[^\W0-9]|/")  # powers, fractions, other scripts' digits


@dataclass(frozen=True, eq=False)
class Cells:
    """Row 0 of `numbers` and `valid` is with a decimal point, and row 1 with a decimal comma."""

    numbers: Floats
    valid: NDArray[np.bool_]
    shapes: list[str]
    kinds: Ints  # each cell's index in `shapes`

    def holding(self, sign: str) -> NDArray[np.bool_]:
        return np.array([sign in shape for shape in self.shapes])[self.kinds]


def read_cells(texts: Sequence[str]) -> Cells:
    """Tidy cells as numbers, NaN if missing. Those after the first that is text may be unread."""
    joined = "\0".join(texts).encode()
    kinds, distinct = pd.factorize(np.array(joined.translate(_TO_SHAPE).split(b"\0"), object))
    shapes = [shape.decode() for shape in distinct]
    divisors = np.full((2, len(shapes)), np.nan)
    readable, singly = np.zeros(divisors.shape, bool), np.zeros(len(shapes), bool)
    for kind, shape in enumerate(shapes):
        pair = (math.nan, math.nan) if shape in MISSING else values(shape)
        if pair == (None, None):
            break
        readable[:, kind] = [value is not None for value in pair]
        if shape in MISSING:
            continue
        digits = distinct[kind].translate(None, _NOT_DIGITS)
        singly[kind] = not 0 < len(digits) <= _EXACT_DIGITS or bool(_IRREGULAR.search(shape))
        if not singly[kind]:
            divisors[:, kind] = [_divisor(int(digits), value) for value in pair]

    # Both sides of the division are exact, so the result is the nearest float.
    integers = (b"0" + joined.translate(None, _NOT_DIGITS)).replace(b"\0", b" 0")
    numbers = np.fromstring(integers, np.int64, sep=" ") / divisors[:, kinds]
    if alone := np.flatnonzero(singly[kinds]).tolist():
        numbers[:, alone] = np.array([values(texts[index]) for index in alone], float).T
    return Cells(numbers, readable[:, kinds], shapes, kinds)


def _divisor(digits: int, value: float | None) -> float:
    """The signed power of ten that turns a cell's digits into its value."""
    if value is None:
        return math.nan
    return math.copysign(10 ** round(math.log10(digits / abs(value))) if value else 1, value)
