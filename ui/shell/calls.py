"""One value for "this call with these arguments".

A call is run, keyed for the cache and printed as Python from the same record, so the page, the
cache and the exported script cannot drift apart.
"""

import dataclasses
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ui.shell.links import Upload
from ui.shell.scripts.values import constructor_arguments, in_core, parts
from ui.shell.scripts.writer import Call, Writer


@dataclass
class Script:
    """The calls of one run of a page, in order."""

    calls: list[Call] = field(default_factory=list)
    # By `id`, where each part of a result came from. It spares hashing large data twice.
    _origins: dict[int, str] = field(default_factory=dict)

    def describe(
        self,
        name: str,
        function: Callable[..., Any],
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        shown: Sequence[str] = (),
    ) -> Call:
        """A call that has yet to be run, with its key for the cache."""
        content = repr(list(self._tokens((function, list(args), dict(kwargs)))))
        key = hashlib.sha256(content.encode()).hexdigest()
        return Call(name, function, args, kwargs, shown, key)

    def record(self, call: Call, result: Any) -> None:
        """Add a call that has been run."""
        call.result = result
        self.calls.append(call)
        # A fresh result holds this run's inputs, and a cached one holds an earlier run's. Leaving
        # them out gives later calls the same keys either way.
        inputs = {id(value) for value in (*call.args, *call.kwargs.values())}
        for path, part in parts(result):
            if id(part) not in inputs:
                self._origins.setdefault(id(part), call.key + path)

    def text(self) -> str:
        """The calls as a Python script."""
        return Writer(self.calls).text

    def _tokens(self, value: Any) -> Iterator[object]:
        """Plain values that tell this value from any other."""
        if id(value) in self._origins:
            yield "result", self._origins[id(value)]
            return
        match value:
            case np.generic():
                yield value.item()
            case None | int() | float() | str():
                yield value
            case Upload():
                yield "upload", value.digest
            case np.ndarray() if value.dtype != object:
                yield value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).digest()
            case np.ndarray():
                yield from self._nested("array", value.tolist())
            case list() | tuple():
                yield from self._nested(type(value).__name__, value)
            case dict():
                yield from self._nested("dict", list(value.items()))
            case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
                yield from self._nested("new", [type(value), constructor_arguments(value)])
            # "<" marks a lambda or a closure, which its name does not tell from another.
            case _ if in_core(value) and "<" not in getattr(value, "__qualname__", "<"):
                yield value.__module__, value.__qualname__
            case _:
                raise TypeError(f"A script can only name things in core, and {value!r} is not")

    def _nested(self, kind: str, items: Sequence[Any]) -> Iterator[object]:
        yield kind, len(items)
        for item in items:
            yield from self._tokens(item)
