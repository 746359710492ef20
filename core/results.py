"""How results print, and how those that are tables become DataFrames."""

import dataclasses
import reprlib
import textwrap
from collections.abc import Collection, Hashable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from .errors import InputError

if TYPE_CHECKING:
    import pandas

# A pandas DataFrame, named without importing pandas.
Frame: TypeAlias = "pandas.DataFrame"
# The names of a result's rows: a pandas index, a sequence of names, or None for 0, 1, 2, ...
Labels: TypeAlias = Collection[Hashable] | None

__all__ = ["Frame", "Labels", "Result", "Tabular", "data_frame", "labels_of"]

_WIDTH = 88
_MOST_LINES = 8
_MOST_ITEMS = 4


class Result:
    """A dataclass that prints in a few lines, with six digits and never a whole array.

    Fields print in their order, so the answer belongs first. `field(repr=False)` hides one, and
    `class Fit(Result, shown=["mean", "sd"])` chooses the fields and properties outright.
    """

    _shown: ClassVar[Sequence[str]] = ()

    def __init_subclass__(cls, shown: Sequence[str] = ()) -> None:
        cls._shown = shown or cls._shown
        # @dataclass replaces an inherited __repr__, but keeps one that the class holds itself.
        if "__repr__" not in vars(cls):
            type.__setattr__(cls, "__repr__", Result.__repr__)

    def __repr__(self) -> str:
        return _summary(self)


class Tabular(Result):
    """A result with a row for each group, arm, run or point.

    `class Fit(Tabular, columns=["data.raw", "estimates"], index="labels")` names the attributes
    that hold the columns and the row labels. A column is headed by the last part of its path, or
    by its key if `columns` is a mapping. A result whose columns vary writes its own `to_frame`,
    with `data_frame`.
    """

    column_paths: ClassVar[Mapping[str, str]] = {}
    """The attribute behind each column of `to_frame`."""
    _index: ClassVar[str] = ""

    def __init_subclass__(
        cls,
        columns: Sequence[str] | Mapping[str, str] = (),
        index: str = "",
        shown: Sequence[str] = (),
    ) -> None:
        super().__init_subclass__(shown)
        if not isinstance(columns, Mapping):
            columns = {path.rpartition(".")[2]: path for path in columns}
        cls.column_paths, cls._index = columns or cls.column_paths, index or cls._index

    def to_frame(self) -> Frame:
        """The result as a pandas DataFrame, whose rows keep the caller's labels."""
        columns = {heading: attrgetter(path)(self) for heading, path in self.column_paths.items()}
        return data_frame(columns, attrgetter(self._index)(self) if self._index else None)


def data_frame(columns: Mapping[str, object], labels: Labels = None) -> Frame:
    """A DataFrame that holds copies of the columns, so that editing it leaves the result alone."""
    import pandas  # slower to import than all the rest of the library

    return pandas.DataFrame(dict(columns), index=labels, copy=True)


def labels_of(**arguments: object) -> Labels:
    """The index of the first argument that is a pandas object, or None if none is.

    Arguments are matched by position. Two that hold the same labels in different orders would
    pair the wrong rows, so they are refused.
    """
    indexes: dict[str, Any] = {
        name: value.axes[0] for name, value in arguments.items() if hasattr(value, "axes")
    }
    if not indexes:
        return None
    (first_name, first), *others = indexes.items()
    for name, index in others:
        if len(index) == len(first) and not index.equals(first) and set(index) == set(first):
            raise InputError(name, f"has the labels of {first_name} in another order")
    return first


def _summary(result: Any) -> str:
    names = result._shown or [field.name for field in dataclasses.fields(result) if field.repr]
    pairs = [f"{name}={_brief(attrgetter(name)(result))}" for name in names]
    # A field is not broken across lines: its own spaces are hidden from the wrapping.
    text = " ".join(pair.replace(" ", "\0") + "," for pair in pairs).removesuffix(",")
    lines = textwrap.wrap(
        f"{type(result).__name__}({text})",
        _WIDTH,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
        max_lines=_MOST_LINES,
        placeholder=" ...)",
    )
    return "\n".join(lines).replace("\0", " ")


def _brief(value: Any) -> str:
    text = _BRIEF.repr(value)
    return text if len(text) <= _BRIEF.maxother else f"<{len(value)} values>"


class _Brief(reprlib.Repr):
    """Shortens one field. `reprlib` picks the method that bears the name of the value's type."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxdict = _MOST_ITEMS
        self.maxstring = self.maxother = 60
        self.maxlevel = 2

    def repr_float(self, value: float, level: int) -> str:
        return f"{value:.6g}"

    def repr_ndarray(self, value: np.ndarray, level: int) -> str:
        if value.size <= _MOST_ITEMS:
            return self.repr1(value.tolist(), level)
        return f"<{' × '.join(map(str, value.shape))} values>"

    def repr_instance(self, value: object, level: int) -> str:
        if isinstance(value, np.generic):
            return self.repr1(value.item(), level)
        name = type(value).__name__
        if dataclasses.is_dataclass(value):
            shown = [field.name for field in dataclasses.fields(value) if field.repr]
            pairs = (f"{field}={self.repr1(getattr(value, field), level - 1)}" for field in shown)
            text = f"{name}({', '.join(pairs)})" if level > 0 else f"{name}(...)"
        else:
            text = repr(value)
        return text if len(text) <= self.maxother and "\n" not in text else f"{name}(...)"


_BRIEF = _Brief()
