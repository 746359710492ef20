"""One value for "this call with these arguments".

A call is run, keyed for the cache and printed as Python from the same record, so the page, the
cache and the exported script cannot drift apart.
"""

import dataclasses
import hashlib
import itertools
import math
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import core
from ui.shell.links import Upload

WIDTH = 96


@dataclass
class Call:
    name: str
    expression: str
    key: str
    imports: set[tuple[str, str]]
    shown: Sequence[str]
    result: Any = None


@dataclass
class Script:
    """The calls of one run. An argument that an earlier call returned is printed by its name."""

    calls: list[Call] = field(default_factory=list)
    _returned: dict[int, tuple[str, str]] = field(default_factory=dict)

    def describe(
        self,
        name: str,
        function: Callable[..., Any],
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        shown: Sequence[str] = (),
    ) -> Call:
        printer = _Printer(self._returned)
        expression = printer.call(function, args, kwargs)
        identity = "\n".join([function.__module__, expression, *printer.digests])
        key = hashlib.sha256(identity.encode(errors="backslashreplace")).hexdigest()
        taken = {call.name for call in self.calls}
        while name in taken or name == function.__name__ or name in vars(core):
            name += "_"
        return Call(name, expression, key, printer.imports, shown)

    def record(self, call: Call, result: Any) -> None:
        call.result = result
        self.calls.append(call)
        for path, part in _parts(result, depth=2):
            self._returned.setdefault(id(part), (call.name + path, call.key))

    def text(self) -> str:
        names: dict[str, set[str]] = {}
        for module, name in set().union(*(call.imports for call in self.calls)):
            names.setdefault(module, set()).add(name)
        lines = [f"from {m} import {', '.join(sorted(names[m]))}" for m in sorted(names)]
        lines.append("")
        for call in self.calls:
            lines.append(_folded(f"{call.name} = {call.expression}"))
            for path in call.shown:
                target = f"{call.name}.{path}" if path else call.name
                lines.append(f"print({target + ' ='!r}, {target})")
        return "\n".join(lines).replace(_BREAK, " ") + "\n"


# Marks where a line may break. `repr` escapes it, so it never stands inside a string.
_BREAK = "\t"


def _folded(line: str) -> str:
    rows = [""]
    for piece in line.split(_BREAK):
        if rows[-1] and len(rows[-1]) + len(piece) >= WIDTH:
            rows.append(piece)
        else:
            rows[-1] += f" {piece}" if rows[-1] else piece
    return rows[0] + textwrap.indent("".join(f"\n{row}" for row in rows[1:]), "    ")


def _parts(value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """A result and the parts of it that a later call may take, each with its path."""
    record = dataclasses.is_dataclass(value)
    if not (record or isinstance(value, np.ndarray | list | dict | tuple)) or value is _EMPTY:
        if depth == 2 and type(value).__module__.startswith(core.__name__):
            yield "", value
        return
    yield "", value
    inner: list[tuple[str, Any]] = []
    if depth and record:
        inner = [(f".{f.name}", getattr(value, f.name)) for f in dataclasses.fields(value)]
    elif depth and isinstance(value, list | tuple) and len(value) <= 50:
        inner = [(f"[{index}]", item) for index, item in enumerate(value)]
    for step, part in inner:
        for path, found in _parts(part, depth - 1):
            yield step + path, found


_EMPTY = ()


@dataclass
class _Printer:
    returned: Mapping[int, tuple[str, str]]
    imports: set[tuple[str, str]] = field(default_factory=set)
    digests: list[str] = field(default_factory=list)

    def call(self, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
        if "." in function.__qualname__:
            head, args = f"{self.source(args[0])}.{function.__name__}", args[1:]
        else:
            head = self._imported(function)
        named = [f"{key}={self.source(value)}" for key, value in kwargs.items()]
        return f"{head}({_listed([*map(self.source, args), *named])})"

    def source(self, value: Any) -> str:
        if id(value) in self.returned:
            path, key = self.returned[id(value)]
            self.digests.append(key)
            return path
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or isinstance(value, int | float | str):
            return repr(value)
        if isinstance(value, Upload):
            self.imports.add(("pathlib", "Path"))
            self.digests.append(value.digest)
            return f"Path({value.name!r}).read_bytes()"
        if isinstance(value, np.ndarray):
            self.imports.add(("numpy", "array"))
            return f"array({self.source(value.tolist())})"
        if isinstance(value, list):
            return f"[{_listed([self.source(item) for item in value])}]"
        if isinstance(value, tuple):
            return f"({_listed([self.source(item) for item in value])}{',' * (len(value) == 1)})"
        if isinstance(value, dict):
            pairs = [f"{self.source(key)}: {self.source(item)}" for key, item in value.items()]
            return f"{{{_listed(pairs)}}}"
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            given = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
            return self.call(type(value), (), given)
        return self._imported(value)

    def _imported(self, target: Any) -> str:
        module, name = target.__module__, target.__name__
        if not module.startswith(core.__name__):
            raise TypeError(f"A script can only name things in core, and {target!r} is not")
        packages = itertools.accumulate(module.split("."), "{}.{}".format)
        shortest = next(p for p in packages if vars(sys.modules[p]).get(name) is target)
        self.imports.add((shortest, name))
        return name


def _listed(items: list[str]) -> str:
    return f",{_BREAK}".join(items)
