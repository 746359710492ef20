"""Which settings are allowed: constraints in real units, applied to coded settings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError
from ...types import Bools, Floats
from .. import limits
from .factors import DesignFactor, NumericFactor
from .notation import UNSIGNED, any_of, read_number, split_lines, unread

SLACK = 1e-9


@dataclass(frozen=True, eq=False)
class Condition:
    """A constraint that is not linear: the factors that it names, and its test of coded rows."""

    factors: list[int]
    holds: Callable[[Floats], Bools]


@dataclass(frozen=True, eq=False)
class Constraints:
    """Coded settings x are allowed if `slopes` @ x ≤ `bounds` and all the `conditions` hold."""

    slopes: Floats
    bounds: Floats
    conditions: Sequence[Condition] = ()

    def __len__(self) -> int:
        return len(self.bounds) + len(self.conditions)

    @property
    def involved(self) -> Bools:
        """Whether some constraint names each factor."""
        named = np.asarray((self.slopes != 0).any(axis=0))
        for condition in self.conditions:
            named[condition.factors] = True
        return named

    @property
    def equalities(self) -> Bools:
        """Whether each linear row is half of an equality, which is two opposite rows."""
        rows = np.column_stack([self.slopes, self.bounds])
        return np.asarray((np.abs(rows[:, None] + rows).max(axis=2) < SLACK).any(axis=1))

    def violation(self, points: Floats) -> Floats:
        """Zero where allowed. Otherwise the linear excess, plus one for each broken condition."""
        total = np.maximum(points @ self.slopes.T - self.bounds - SLACK, 0).sum(axis=-1)
        for condition in self.conditions:
            total += ~condition.holds(points)
        return total

    def allows(self, points: Floats) -> Bools:
        return self.violation(points) == 0

    def with_equality(self, slopes: Floats, value: float) -> "Constraints":
        row = np.append(slopes, value) / np.abs(slopes).sum()
        return replace(
            self,
            slopes=np.vstack([self.slopes, row[:-1], -row[:-1]]),
            bounds=np.append(self.bounds, [row[-1], -row[-1]]),
        )


def read_constraints(text: str, factors: Sequence[DesignFactor]) -> Constraints:
    """A and b, with Ax ≤ b in coded units, from lines like `2*a + b <= 10` in real units."""
    numeric = {f.name: (i, f) for i, f in enumerate(factors) if isinstance(f, NumericFactor)}
    piece = re.compile(
        rf"\s*([-+−]?)\s*(?:(?:({UNSIGNED})\s*[*×·]?\s*)??({any_of(list(numeric))})"
        rf"(?=\s*(?:[-+−]|$))|({UNSIGNED})(?=\s*(?:[-+−]|$)))\s*"
    )

    def side(words: str) -> Floats:
        """The coefficients of the coded factors, and then the constant."""
        linear, position = np.zeros(len(factors) + 1), 0
        while position == 0 or position < len(words):
            if not (found := piece.match(words, position)):
                raise InputError("constraints", unread(words[position:], list(numeric)))
            size = read_number(found[1] + (found[2] or found[4] or "1"))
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
    signs = re.compile(rf"({any_of(list(numeric))})|(<=|>=|==|[<>=≤≥])")
    for line in split_lines("constraints", text, limits.CONSTRAINTS):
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
    return Constraints(table[:, :-1], -table[:, -1])
