"""From calls to a script: inputs get names, results are passed on by name, output is labelled.

An argument is recognised by its contents and never by its identity. Which objects are shared
depends on what the cache held, and the same view must always give the same script.
"""

import builtins
import dataclasses
import inspect
import itertools
import keyword
import math
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.results import Tabular
from ui.shell.links import Upload
from ui.shell.scripts.layout import (
    WIDTH,
    Brackets,
    Code,
    block_quoted,
    flat,
    laid_out,
    prefixed,
    quoted,
)
from ui.shell.scripts.values import constructor_arguments, parts, same

# An argument that takes more characters than this gets a line and a name of its own.
_LONGEST_INLINE = 32
# A number with more digits than this was computed, and not typed.
_MOST_TYPED_DIGITS = 10
_MOST_PRINTED_ROWS = 500


@dataclass
class Call:
    """`name = function(*args, **kwargs)`. `shown` are the attributes to print, "" for all."""

    name: str
    function: Callable[..., Any]
    args: Sequence[Any]
    kwargs: Mapping[str, Any]
    shown: Sequence[str]
    key: str
    result: Any = None


class Writer:
    """`text` is the script, and `variables` has the name in it of each call's result."""

    def __init__(self, calls: Sequence[Call]) -> None:
        named = [value for c in calls for value in (c.function, *c.args, *c.kwargs.values())]
        self._reserved = {*dir(builtins), *keyword.kwlist, "np", "Path"}
        self._reserved |= {value.__name__ for value in named if inspect.isfunction(value)}
        self._promised = {call.name for call in calls}
        self._taken: set[str] = set()
        self._imports: dict[str, set[str]] = defaultdict(set)
        self._uses_numpy = False
        # What the script holds so far, by type: each value, with the code that gives it.
        self._held: dict[type, list[tuple[Any, str]]] = defaultdict(list)
        self._inputs: list[tuple[Any, str]] = []
        self._assigned: dict[str, str] = {}
        self._printed: set[str] = set()
        self._explained: set[Callable[..., Any]] = set()
        self._lines: list[str] = []
        self._paragraphs: list[list[str]] = []
        self.variables = [self._write(call) for call in calls]
        paragraphs = [*self._import_lines(), *self._paragraphs]
        self.text = "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"

    def _write(self, call: Call) -> str:
        self._lines = []
        code = self._call(call.function, call.args, call.kwargs, owner=call.name)
        variable = self._assigned.get(flat(code))
        if variable is None:
            variable = self._assigned[flat(code)] = self._free_name(_telling_name(call))
            self._lines.append(laid_out(prefixed(f"{variable} = ", code)))
            for path, part in parts(call.result, numbers=True):
                if not path or not _looks_typed(part):
                    # A column is taken from the last step that gives it, which may have cleaned it.
                    is_column = isinstance(part, np.ndarray | list) and path.count(".") <= 1
                    self._hold(part, variable + path, first=is_column)
            if not _is_method(call.function):
                is_new = call.function not in self._explained
                self._paragraphs.append(_comment(call.function) if is_new else [])
                self._explained.add(call.function)
        for line in _print_lines(call, variable):
            if line not in self._printed:
                self._printed.add(line)
                self._lines.append(line)
        self._paragraphs[-1] += self._lines
        return variable

    def _call(
        self, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any], owner: str = ""
    ) -> Brackets:
        """A call. With an `owner`, it is a statement, and its inputs get lines of their own."""
        parameters = inspect.signature(function).parameters
        by_position = [p for p in parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
        can_name = len(args) <= len(by_position)
        names = [p.name for p in by_position] if can_name else ["values"] * len(args)
        given = list(zip(names, args, strict=False))
        if _is_method(function):
            head = f"{flat(self._argument(given.pop(0)[1], 'data', owner))}.{function.__name__}"
        else:
            head = self._imported(function)
        positional = len(given)
        items: list[Code] = []
        for place, (name, value) in enumerate([*given, *kwargs.items()]):
            # A bare number says nothing, so it goes by keyword, and then so must all that follow.
            if can_name and not (place == 0 and isinstance(value, str)) and _looks_typed(value):
                positional = min(positional, place)
            is_default = name in parameters and parameters[name].default is None
            if place >= positional and value is None and is_default:
                continue
            code = self._argument(value, name, owner)
            items.append(code if place < positional else prefixed(f"{name}=", code))
        return Brackets(f"{head}(", items, ")")

    def _argument(self, value: Any, name: str, owner: str) -> Code:
        if known := self._known(value):
            return known
        if isinstance(value, str) and "\n" in value:
            return self._define(f"{owner or name}_text", block_quoted(value), value)
        code = self._literal(value, name)
        is_input = dataclasses.is_dataclass(value) and not isinstance(value, type | Upload)
        is_long = len(flat(code)) > _LONGEST_INLINE and not isinstance(value, Upload)
        if owner and (is_input or is_long or isinstance(value, np.ndarray)):
            return self._define(name, code, value)
        if isinstance(value, float) and not _looks_typed(value):
            # Results echo their inputs, and a later use of this number is not a use of the echo.
            self._hold(value, flat(code))
        return code

    def _literal(self, value: Any, name: str) -> Code:
        match value:
            case np.generic():
                return self._literal(value.item(), name)
            case float() if not math.isfinite(value):
                self._uses_numpy = True
                return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
            case None | int() | float():
                return repr(value)
            case str():
                return quoted(value)
            case Upload():
                self._imports["pathlib"].add("Path")
                return f"Path({quoted(value.name)}).read_bytes()"
            case np.ndarray() if value.ndim == 0:
                return self._literal(value.item(), name)
            case np.ndarray():
                self._uses_numpy = True
                return self._sequence("np.array([", value.tolist(), "])", name)
            case list():
                return self._sequence("[", value, "]", name)
            case tuple():
                return self._sequence("(", value, ",)" if len(value) == 1 else ")", name)
            case dict():
                keys = [f"{flat(self._literal(key, name))}: " for key in value]
                items = [self._argument(item, name, "") for item in value.values()]
                return Brackets("{", list(map(prefixed, keys, items)), "}")
            case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
                return self._call(type(value), (), constructor_arguments(value))
        return self._imported(value)

    def _sequence(self, opening: str, values: Sequence[Any], closing: str, name: str) -> Brackets:
        if len(values) > 2 and all(map(np.isscalar, values)):
            return Brackets(opening, [self._literal(v, name) for v in values], closing, fill=True)
        return Brackets(opening, [self._argument(v, name, "") for v in values], closing)

    def _known(self, value: Any) -> str | None:
        """The first code in the script that gives this value."""
        if np.isscalar(value) and _looks_typed(value):
            return None
        candidates = [*self._inputs, *self._held[_kind(value)]]
        return next((code for held, code in candidates if same(value, held)), None)

    def _hold(self, value: Any, code: str, first: bool = False) -> None:
        held = self._held[_kind(value)]
        held.insert(0 if first else len(held), (value, code))

    def _define(self, name: str, code: Code, value: Any) -> str:
        variable = self._free_name(f"given_{name}" if name in self._promised else name)
        self._lines.append(laid_out(prefixed(f"{variable} = ", code)))
        self._inputs.append((value, variable))
        return variable

    def _free_name(self, wanted: str) -> str:
        stem = f"the_{wanted}" if wanted in self._reserved else wanted
        numbered = (f"{stem}_{number}" for number in itertools.count(2))
        name = next(n for n in itertools.chain([stem], numbered) if n not in self._taken)
        self._taken.add(name)
        return name

    def _imported(self, target: Any) -> str:
        """Imports from the outermost package that lists the name, or else from its own module."""
        name = target.__name__
        packages = itertools.accumulate(target.__module__.split("."), "{}.{}".format)
        listing = (p for p in packages if name in getattr(sys.modules[p], "__all__", ()))
        found = (p for p in listing if getattr(sys.modules[p], name) is target)
        self._imports[next(found, target.__module__)].add(name)
        return name

    def _import_lines(self) -> list[list[str]]:
        lines = {}
        for module, names in sorted(self._imports.items()):
            line = f"from {module} import {', '.join(sorted(names))}"
            folded = Brackets(f"from {module} import (", sorted(names), ")")
            lines[module] = line if len(line) <= WIDTH else laid_out(folded)
        standard = [lines.pop("pathlib")] if "pathlib" in lines else []
        return [standard, ["import numpy as np"] if self._uses_numpy else [], [*lines.values()]]


def _is_method(function: Any) -> bool:
    return inspect.isfunction(function) and "." in function.__qualname__


def _kind(value: Any) -> type:
    return float if isinstance(value, float) else type(value)


def _looks_typed(value: Any) -> bool:
    """Whether a value is so plain that it may equal a part of a result by chance."""
    if isinstance(value, float):
        return not math.isfinite(value) or float(f"{value:.{_MOST_TYPED_DIGITS}g}") == value
    if isinstance(value, list | tuple):
        return len(value) <= 2 and all(map(_looks_typed, value))
    if isinstance(value, str):
        return "\n" not in value
    return value is None or np.isscalar(value)


def _telling_name(call: Call) -> str:
    """The page's name for a result, unless that is just `result`, or a numbered column."""
    if re.search(r"_\d+$", call.name) and call.args and isinstance(call.args[-1], str):
        words = re.findall(r"[a-z][a-z0-9]*", call.args[-1].lower())
        return "_".join(words)[:_LONGEST_INLINE] or call.name
    if call.name != "result" or not dataclasses.is_dataclass(call.result):
        return call.name
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(call.result).__name__).lower()
    return f"{name}_result" if name == call.function.__name__ else name


def _comment(function: Any) -> list[str]:
    """The first sentence of a docstring."""
    summary = re.split(r"(?<=\.)\s|\n\n", inspect.cleandoc(function.__doc__ or ""))[0]
    return textwrap.wrap(summary, WIDTH, initial_indent="# ", subsequent_indent="# ")


def _print_lines(call: Call, variable: str) -> list[str]:
    """Each shown attribute after its label. Columns of a table are printed as that table."""
    is_table = isinstance(call.result, Tabular)
    columns = call.result.column_paths.values() if is_table else ()
    lines = []
    for path in call.shown:
        target = f"{variable}.{path}" if path else variable
        if path not in columns:
            words = [re.sub(r"[\W_]+", " ", name).strip() for name in (variable, path) if name]
            label = quoted(f"{', '.join(words)}:")
            lines.append(laid_out(Brackets("print(", [label, target], ")")))
        if is_table and (not path or path in columns):
            lines.append(f"print({variable}.to_frame().to_string(max_rows={_MOST_PRINTED_ROWS}))")
    return lines
