"""Widgets whose values live in the page's View, and so in its link.

Each takes a stable `name`, which is its link parameter, and a label, which may change freely.
An InputError whose field is that name, or one of `fields`, is shown beside the widget. A bad value
is reported there too; the widget then returns its default so that the other controls still appear,
and the page stops before it computes.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError
from ui.parts.text import inert, num
from ui.shell import browser
from ui.shell.links import check_length
from ui.shell.nowhere import nowhere, on_screen
from ui.shell.state import View

Value = TypeVar("Value")
LARGEST = 1e15
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Mark:
    """A tick on a slider, with a button that jumps there and also sets `sets`."""

    label: str
    value: float
    sets: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LiveSlider:
    """What a drag needs to know of a slider: what else a move sets, and where it stands."""

    sets: Mapping[str, str]
    section: str | None


class Controls:
    def __init__(self, stem: str, view: View, place: DeltaGenerator) -> None:
        self.stem, self.view, self.place = stem, view, place
        self.slider_place: DeltaGenerator | None = None
        self.closed_fold = ""
        self.in_section: str | None = None
        self.live_sliders: dict[str, LiveSlider] = {}
        self.used: dict[str, str] = {}
        self.inputs: list[tuple[str, str]] = []
        self.problems: list[str] = []
        self._slots: dict[str, tuple[str, DeltaGenerator]] = {}

    @contextmanager
    def within(self, place: DeltaGenerator) -> Iterator[None]:
        """Put controls, sliders too, in another container."""
        before = self.place, self.slider_place
        self.place, self.slider_place = place, None
        try:
            yield
        finally:
            self.place, self.slider_place = before

    def row(self) -> Any:
        """`with page.row():` sets controls side by side."""
        return self.within(self.place.container(horizontal=True, gap="xsmall"))

    @contextmanager
    def more(self, label: str = "More options") -> Iterator[None]:
        """`with page.more():` folds controls away. They are drawn only once it is open."""
        key = f"{self.stem}.fold.{label}"
        fold = self.place.expander(label, key=key, on_change=self.view.touch)
        is_open, outer = fold.open is True, self.closed_fold
        self.closed_fold = outer or ("" if is_open else label)
        try:
            with self.within(fold if is_open else nowhere(errors=self.place)):
                yield
        finally:
            self.closed_fold = outer

    def complain(self, error: InputError) -> None:
        """Show the error beside its control, if it has one, and keep the page from computing."""
        label, slot = self._slots.get(error.field, (error.field, None))
        message = f"**{inert(label)}**: {inert(error.detail).rstrip('.')}."
        if slot is not None:
            slot.error(message)
        self.problems.append(message)

    def slot(
        self, name: str, label: str, fields: Sequence[str] = (), place: DeltaGenerator | None = None
    ) -> DeltaGenerator:
        """A container for one control and the errors that name it."""
        slot = (place or self.place).container(gap="xsmall")
        self._slots.update(dict.fromkeys((name, *fields), (label, slot)))
        return slot

    def alias(self, name: str, *fields: str) -> None:
        """Show the errors that name `fields` beside the control `name`."""
        self._slots.update(dict.fromkeys(fields, self._slots[name]))

    def number(
        self,
        name: str,
        label: str,
        default: float,
        low: float = -LARGEST,
        high: float = LARGEST,
        *,
        positive: bool = False,
        **options: Any,
    ) -> float:
        """Options, here and in the next two: `step`, `help`, `fields`."""
        parse = _number_parser(low, high, positive=positive)
        return self._number_box(name, label, float(default), parse, float, **options)

    def optional_number(
        self,
        name: str,
        label: str,
        default: float | None = None,
        low: float = -LARGEST,
        high: float = LARGEST,
        *,
        positive: bool = False,
        **options: Any,
    ) -> float | None:
        """A number that may be left empty. `placeholder` says what empty means."""
        parse = _number_parser(low, high, positive=positive)
        return self._number_box(
            name, label, default, lambda text: parse(text) if text else None, float, **options
        )

    def integer(
        self,
        name: str,
        label: str,
        default: int,
        low: int = 0,
        high: float = LARGEST,
        **options: Any,
    ) -> int:
        parse = _number_parser(low, high, integer=True)
        return int(self._number_box(name, label, default, parse, int, **options))

    def choice(
        self,
        name: str,
        label: str,
        options: Mapping[str, str],
        default: str | None = None,
        *,
        buttons: bool = False,
        clears: Sequence[str] = (),
        fields: Sequence[str] = (),
        help: str | None = None,
    ) -> str:
        """One key of `options`, a map of stable keys to plain labels. The default is the first."""
        slot = self.slot(name, label, fields)
        fallback = next(iter(options)) if default is None else default
        text = self._stored(name, fallback)
        bound = self._bound(slot, name, text if text in options else None, str, clears)
        if buttons:
            shown = {key: inert(title) for key, title in options.items()}
            slot.segmented_control(
                label, options, format_func=shown.__getitem__, required=True, help=help, **bound
            )
        else:
            bound["index"] = 0 if text in options else None
            slot.selectbox(label, options, format_func=options.__getitem__, help=help, **bound)
        self.inputs.append((label, options.get(text, text)))
        return self._parsed(name, lambda text: _known(text, options), fallback)

    def choices(
        self,
        name: str,
        label: str,
        options: Mapping[str, str],
        default: Sequence[str],
        *,
        fields: Sequence[str] = (),
        help: str | None = None,
    ) -> list[str]:
        """Any of the keys of `options`, which must not hold commas."""
        slot = self.slot(name, label, fields)
        keys = list(dict.fromkeys(filter(None, self._stored(name, ",".join(default)).split(","))))
        known = [key for key in keys if key in options]
        bound = self._bound(slot, name, known, ",".join)
        slot.multiselect(
            label, options, format_func=options.__getitem__, help=help, wrap=True, **bound
        )
        self.inputs.append((label, ", ".join(options[key] for key in known)))
        return self._parsed(name, lambda _: [_known(key, options) for key in keys], list(default))

    def toggle(self, name: str, label: str, default: bool = False, help: str | None = None) -> bool:
        slot = self.slot(name, label)
        text = self._stored(name, str(int(default)))
        slot.toggle(
            label, help=help, **self._bound(slot, name, text == "1", lambda on: str(int(on)))
        )
        self.inputs.append((label, "yes" if text == "1" else "no"))
        return self._parsed(name, lambda text: _known(text, ("0", "1")) == "1", default)

    def text(
        self,
        name: str,
        label: str,
        default: str = "",
        *,
        height: int | None = None,
        fields: Sequence[str] = (),
        help: str | None = None,
        placeholder: str | None = None,
    ) -> str:
        """One line of text, or a box of many if given a `height` in pixels."""
        slot = self.slot(name, label, fields)
        text = self._stored(name, default)
        options = {"help": help, "placeholder": placeholder, **self._bound(slot, name, text, str)}
        if height is None:
            slot.text_input(label, **options)
        else:
            slot.text_area(label, height=height, **options)
        self.inputs.append((label, text))
        check_length(name, text)
        return text

    def slider(
        self,
        name: str,
        label: str,
        default: float,
        low: float,
        high: float,
        *,
        log: bool = False,
        integer: bool = False,
        step: float | None = None,
        limits: tuple[float, float] | None = None,
        live: bool = True,
        marks: Sequence[Mark] = (),
        automatic: bool = False,
        sets: Mapping[str, str] | None = None,
        fields: Sequence[str] = (),
        help: str = "",
    ) -> float:
        """A slider above the answer, which the page follows during a drag if `live`.

        The track runs from `low` to `high`; a typed value may lie anywhere within `limits`. While
        `automatic`, it shows and returns `default` and stays out of the link. A move also `sets`
        other values, such as the choice that made it automatic.
        """
        slot = self.slot(name, label, fields, self.slider_place)
        key, view = f"{self.stem}.slider.{name}", self.view
        marks = sorted(marks, key=lambda mark: mark.value)
        value, text = float(default), f"{default:.4g}"
        if not automatic:
            text = self._stored(name, _written(default))
            parse = _number_parser(*(limits or (low, high)), integer=integer, positive=log)
            value = self._parsed(name, parse, value)
        self.inputs.append((label, text))

        def moved() -> None:
            move = st.session_state[key].get("move") or {}
            extra = marks[move["mark"]].sets if move.get("mark") in range(len(marks)) else None
            view.edit({name: str(move.get("text", "")), **(extra or sets or {})})

        reach = [float(low), float(high), value, *(mark.value for mark in marks)]
        fine = 10.0 ** math.floor(math.log10((high - low) / 50)) if high > low else 1
        data = {
            "name": name, "label": label, "help": help, "value": value, "text": text, "live": live,
            "low": min(reach), "high": max(reach), "log": log, "integer": integer,
            "step": step or (1 if integer else fine),
            "marks": [(mark.label, mark.value) for mark in marks],
            "stamp": (st.session_state.get(key, {}).get("move") or {}).get("stamp"),
        }  # fmt: skip
        self._mount(slot, "slider", key, data, on_move_change=moved)
        if live:
            self.live_sliders[name] = LiveSlider(sets or {}, self.in_section)
        return value

    def _number_box(
        self,
        name: str,
        label: str,
        default: Any,
        parse: Callable[[str], Any],
        kind: type,
        fields: Sequence[str] = (),
        step: float = 1,
        **options: Any,
    ) -> Any:
        slot = self.slot(name, label, fields)
        text = self._stored(name, _written(default))
        # The box takes what it can show, in range or not, so that the entry stays.
        showable = _NUMBER.fullmatch(text) and abs(float(text)) < (2**53 if kind is int else 1e300)
        shown = kind(float(text)) if showable and kind(float(text)) == float(text) else None
        options |= self._bound(slot, name, shown, _written)
        style = "%d" if kind is int else "%.12g"
        slot.number_input(label, value=None, step=kind(step), format=style, **options)
        self.inputs.append((label, text))
        return self._parsed(name, parse, default)

    def _stored(self, name: str, default: str) -> str:
        self.used[name] = self.view.values.get(name, default)
        return self.used[name]

    def _parsed(self, name: str, parse: Callable[[str], Value], default: Value) -> Value:
        try:
            return parse(self.used[name])
        except ValueError as error:
            self.complain(InputError(name, str(error)))
            return default

    def _bound(
        self,
        slot: DeltaGenerator,
        name: str,
        shown: Any,
        write: Callable[[Any], str],
        clears: Sequence[str] = (),
    ) -> dict[str, Any]:
        """A widget's key and callback, with its state brought into line with the View."""
        key, view, state = f"{self.stem}.{name}", self.view, st.session_state
        self._show(slot, key, shown)
        return {"key": key, "on_change": lambda: view.edit({name: write(state[key])}, clears)}

    def _show(self, place: DeltaGenerator, key: str, value: Any) -> None:
        # Writing an unchanged value would overwrite what the visitor is typing.
        if on_screen(place) and (key not in st.session_state or st.session_state[key] != value):
            st.session_state[key] = value

    def _mount(
        self, place: DeltaGenerator, kind: str, key: str, data: dict[str, Any], **options: Any
    ) -> None:
        if on_screen(place):
            with place:
                browser.mount(kind, key, data, **options)


def _written(number: float | None) -> str:
    return "" if number is None else repr(float(number)).removesuffix(".0").replace("e+", "e")


def _known(text: str, options: Sequence[str] | Mapping[str, str]) -> str:
    if text not in options:
        listed = ", ".join(list(options)[:12])
        raise ValueError(f"{text[:60]!r} is not one of the choices ({listed})")
    return text


def _number_parser(
    low: float, high: float, *, integer: bool = False, positive: bool = False
) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not _NUMBER.fullmatch(text):
            raise ValueError(f"must be a number, got {text[:60]!r}" if text else "needs a number")
        value = float(text)
        if positive and value <= 0:
            need = "positive"
        elif value < low:
            need = f"at least {num(low)}"
        elif value > high:
            need = f"at most {num(high)}"
        elif integer and not value.is_integer():
            need = "a whole number"
        else:
            return value
        raise ValueError(f"must be {need}, got {text[:60]}")

    return parse
