"""Turn arguments into floats, counts and arrays, or raise an InputError that names them."""

import math
import reprlib
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError
from .types import Floats, Real

Entry = TypeVar("Entry")


def require(field: str, value: Real, holds: Real, need: str) -> None:
    """Raise unless `holds` is true throughout, quoting the first value for which it is not."""
    if holds is True or np.all(holds):
        return
    first = int(np.argmin(holds))
    bad = np.broadcast_to(value, np.shape(holds)).flat[first]
    got = "a missing value" if bad != bad else f"{bad:.15g}"
    raise InputError(field, f"must be {need}, got {got}", first if np.ndim(holds) else None)


def floats(field: str, value: ArrayLike) -> Floats:
    """An array of floats of any shape, which may hold NaN and infinities."""
    try:
        return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(field, f"must be numeric, got {reprlib.repr(value)}") from None


def finite(field: str, value: ArrayLike) -> Real:
    """A finite float, or an array of them."""
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    array = floats(field, value)
    require(field, array, np.isfinite(array), "a finite number")
    return float(array) if array.ndim == 0 else array


def positive(field: str, value: ArrayLike) -> Real:
    number = finite(field, value)
    require(field, number, number > 0, "positive")
    return number


def non_negative(field: str, value: ArrayLike) -> Real:
    number = finite(field, value)
    require(field, number, number >= 0, "zero or more")
    return number


def fraction(field: str, value: ArrayLike) -> Real:
    """A number strictly between 0 and 1."""
    number = finite(field, value)
    require(field, number, (number > 0) & (number < 1), "strictly between 0 and 1")
    return number


def whole(field: str, value: ArrayLike) -> Real:
    """Counts, as floats so that formulas on them cannot overflow."""
    number = non_negative(field, value)
    require(field, number, number == np.floor(number), "a whole number")
    return number


def single(field: str, number: Real) -> float:
    """A checked number that must not be an array of them."""
    if np.ndim(number):
        raise InputError(field, f"must be one number, got {np.size(number)}")
    return float(number)


def count(field: str, value: float, least: int = 0, most: float = 2**53) -> int:
    """One whole number from `least` to `most`."""
    number = single(field, whole(field, value))
    require(field, number, number >= least, f"at least {least:,}")
    require(field, number, number <= most, f"at most {most:,.0f}")
    return int(number)


def vector(field: str, values: ArrayLike) -> Floats:
    """A non-empty one-dimensional array of finite floats."""
    array = np.atleast_1d(finite(field, values))
    if array.ndim != 1 or array.size == 0:
        raise InputError(field, f"must be a non-empty list of numbers, got shape {array.shape}")
    return array


def pick(field: str, name: str, catalogue: Mapping[str, Entry]) -> Entry:
    """The catalogue's entry for `name`."""
    if name not in catalogue:
        raise InputError(field, f"must be one of {', '.join(catalogue)}, got {name!r}")
    return catalogue[name]


def settle(instance: object, **checked: object) -> None:
    """Store checked values on a frozen dataclass, from its `__post_init__`."""
    for name, value in checked.items():
        object.__setattr__(instance, name, value)
