"""What typed rules and losses share: free letters, and Python functions of single numbers."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .. import checks
from ..errors import InputError
from ..expressions import Expression
from ..types import Floats


def refuse_equation(field: str, formula: Expression) -> None:
    """An equation such as d = x/n would be read as a condition, whose value is 0 or 1."""
    if formula.tree.kind == "=":
        raise InputError(field, "must be the right-hand side alone, with no = sign")


def letter_values(formula: Expression, given: Mapping[str, float]) -> dict[str, float]:
    """The values of the formula's free letters, as far as they are given."""
    return {name: checks.finite.one(name, given[name]) for name in formula.free if name in given}


def require_values(field: str, formula: Expression, given: Mapping[str, float]) -> None:
    if missing := [name for name in formula.free if name not in given]:
        raise InputError(field, f"needs a value for its letter {missing[0]} in `letters`")


def elementwise(function: Callable[..., Any], *arguments: Floats) -> Floats:
    """The function on whole arrays; or element by element, if it uses `if` or `math`."""
    arrays = np.broadcast_arrays(*arguments)

    def one(*numbers: float) -> float:
        try:
            return float(
                function(*(int(x) if x.is_integer() and abs(x) < 2**53 else x for x in numbers))
            )
        except (ZeroDivisionError, OverflowError):
            return math.inf
        except (ValueError, TypeError):
            # The logarithm of a negative number raises the first, and a complex power the second.
            return math.nan

    with np.errstate(all="ignore"):
        try:
            return np.asarray(function(*arrays), dtype=float) + np.zeros(arrays[0].shape)
        except (ValueError, TypeError, IndexError):
            return np.vectorize(one, otypes=[float])(*arrays)
