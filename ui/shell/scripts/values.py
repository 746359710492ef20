"""Looking inside the arguments and results of calls."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

import core
from ui.shell.scripts.layout import quoted

# A longer list is data, and a page does not pick single items from it.
_MOST_ITEMS = 50


def in_core(value: Any) -> bool:
    """Whether this is a function or class of the library, or an instance of one."""
    return str(getattr(value, "__module__", "")).startswith(core.__name__)


def constructor_arguments(value: Any) -> dict[str, Any]:
    """What builds this dataclass instance again."""
    return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}


def parts(value: Any, depth: int = 2, *, numbers: bool = False) -> Iterator[tuple[str, Any]]:
    """A result and the parts of it that a later call may take, each with its path."""
    inner: list[tuple[str, Any]] = []
    match value:
        case float() if not numbers:
            return
        case float() | np.ndarray():
            pass
        case list() | tuple() if value:
            if len(value) <= _MOST_ITEMS:
                inner = [(f"[{index}]", item) for index, item in enumerate(value)]
        case dict():
            if len(value) <= _MOST_ITEMS:
                inner = [(f"[{quoted(k)}]", item) for k, item in value.items() if type(k) is str]
        case _ if not in_core(value) or hasattr(value, "__qualname__"):
            return
        case _ if dataclasses.is_dataclass(value):
            inner = [(f".{f.name}", getattr(value, f.name)) for f in dataclasses.fields(value)]
    yield "", value
    for step, part in inner if depth else []:
        for path, found in parts(part, depth - 1, numbers=numbers):
            yield step + path, found


def same(first: Any, second: Any) -> bool:
    """Whether two values have equal contents, so that one can stand for the other."""
    if first is second:
        return True
    if isinstance(first, float) and isinstance(second, float):
        return first.hex() == second.hex()
    if type(first) is not type(second):
        return False
    match first:
        case np.ndarray():
            nan = first.dtype.kind == "f"
            return first.dtype == second.dtype and np.array_equal(first, second, equal_nan=nan)
        case list() | tuple():
            return len(first) == len(second) and all(map(same, first, second))
        case dict():
            return same(list(first.items()), list(second.items()))
        case int() | str() | bytes() | np.generic():
            return bool(first == second)
    is_instance = in_core(first) and not hasattr(first, "__qualname__")
    return is_instance and same(_state(first), _state(second))


def _state(value: Any) -> dict[str, Any]:
    """An object's attributes, without those that it fills in when they are first read."""
    if dataclasses.is_dataclass(value):
        return constructor_arguments(value)
    return {
        name: item
        for name, item in vars(value).items()
        if not isinstance(getattr(type(value), name, None), functools.cached_property)
    }
