"""Named factors in real units. A number is coded from −1 to 1, and a category by its index."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...checks import finite, require, settle, vector
from ...errors import InputError
from ...types import Floats
from .. import limits


@dataclass(frozen=True)
class NumericFactor:
    """Any value from `low` to `high`, or only the `levels`, if there are any."""

    name: str
    low: float
    high: float
    levels: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        low, high = finite("factors", self.low), finite("factors", self.high)
        if not max(1e-11 * abs(low), 1e-100) < high - low < 1e100:
            raise InputError(
                "factors", f"{self.name} must rise from {low:.15g}, not to {high:.15g}"
            )
        levels = np.unique(vector("factors", self.levels)) if len(self.levels) else np.zeros(0)
        require("factors", levels, (levels >= low) & (levels <= high), f"in {self.name}'s range")
        if len(levels):
            _require_levels(self.name, len(levels))
        settle(self, low=low, high=high, levels=tuple(levels.tolist()))

    def code(self, values: Any, field: str) -> Floats:
        try:
            numbers = np.atleast_1d(finite(field, values))
            coded = ((numbers - self.low) - (self.high - numbers)) / (self.high - self.low)
            span = f"near its range, {self.low:.15g} to {self.high:.15g}"
            require(field, numbers, np.abs(coded) <= 100, span)
        except InputError as error:
            raise InputError(field, f"column {self.name!r} {error.cause}") from None
        # The units leave rounding errors behind, and those would steer the search.
        return coded.round(12) + 0.0

    def decode(self, coded: Floats) -> list[Any]:
        values = (self.low * (1 - coded) + self.high * (1 + coded)) / 2
        if self.levels:
            levels = np.array(self.levels)
            nearest = levels[np.abs(values[:, None] - levels).argmin(axis=1)]
            close = np.abs(nearest - values) < 1e-10 * (self.high - self.low)
        digits = 10 - int(np.floor(np.log10(self.high - self.low)))
        tidy = np.array([round(value, digits) + 0.0 for value in values.tolist()])
        tidy = np.where(coded == -1, self.low, np.where(coded == 1, self.high, tidy))
        return (np.where(close, nearest, tidy) if self.levels else tidy).tolist()


@dataclass(frozen=True)
class CategoricalFactor:
    """Effects coded: a level's column is 1 at that level, −1 at the last level, and else 0."""

    name: str
    levels: tuple[str, ...]

    def __post_init__(self) -> None:
        levels = tuple(map(level_label, self.levels))
        _require_levels(self.name, len(levels))
        if len(set(levels)) < len(levels) or "" in levels:
            raise InputError("factors", f"{self.name} has an empty or repeated level")
        settle(self, levels=levels)

    def code(self, values: Any, field: str) -> Floats:
        index = {level: i for i, level in enumerate(self.levels)}
        # A table reader turns the level 01 into the number 1.
        index = {_as_number(level): i for level, i in index.items()} | index
        coded = []
        for row, label in enumerate(map(level_label, values), 1):
            if (found := index.get(label, index.get(_as_number(label)))) is None:
                known = reprlib.repr(list(self.levels))
                cause = (
                    f"row {row} of column {self.name!r} holds {label[:60]!r}, not one of {known}"
                )
                raise InputError(field, cause)
            coded.append(found)
        return np.array(coded, dtype=float)

    def decode(self, coded: Floats) -> list[Any]:
        return [self.levels[int(index)] for index in coded]


DesignFactor = NumericFactor | CategoricalFactor


def level_label(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def check_factors(factors: Sequence[DesignFactor]) -> None:
    if not 1 <= len(factors) <= limits.FACTORS:
        raise InputError("factors", f"there must be 1 to {limits.FACTORS}, got {len(factors)}")
    names = [factor.name for factor in factors]
    for name in names:
        if not name.strip() or names.count(name) > 1:
            raise InputError("factors", f"each needs a name of its own, got {name!r}")
        if name in ("run", "block", "response", "share of runs", "intercept", "1"):
            raise InputError("factors", f"the name {name!r} has another use here; choose another")


def _as_number(label: str) -> str:
    try:
        return level_label(float(label))
    except ValueError:
        return label.casefold()


def _require_levels(name: str, count: int) -> None:
    if not 2 <= count <= limits.LEVELS:
        raise InputError("factors", f"{name} needs 2 to {limits.LEVELS} levels, got {count}")
