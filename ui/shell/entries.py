"""What lies under every control: its entry in the View, its place on the page, and its errors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError
from ui.parts.text import inert
from ui.shell.nowhere import nowhere, on_screen
from ui.shell.parsing import written
from ui.shell.state import Context, View

Value = TypeVar("Value")


class Halt(Exception):
    """Ends a page early, once its problems have been reported."""


class Entries:
    def __init__(self, stem: str, view: View, place: DeltaGenerator) -> None:
        self.stem, self.view, self.place = stem, view, place
        self.slider_place: DeltaGenerator | None = None
        self.closed_fold = ""
        self.in_section: str | None = None
        self.omitted: list[str] = []
        self.used: dict[str, str] = {}
        self.inputs: list[tuple[str, str]] = []
        self.problems: list[str] = []
        # For a field that holds a table's column: what to call the row at an index.
        self.row_names: dict[str, Callable[[int], str]] = {}
        self.fault: Exception | None = None
        self._slots: dict[str, tuple[str, DeltaGenerator]] = {}

    def context(self, name: str, key: str, owns: Sequence[str]) -> None:
        """Tie the entries in `owns` to `key`, which names the model or data that are in force.

        Call it before those controls. Under a new key they start from their defaults, and under
        an earlier key they get back what was entered there. In `owns`, * stands for any text.
        """
        self.view.enter_context(name, Context(key, list(owns)))

    def last_seen(self, name: str, text: str) -> str:
        """The text that was last noted under `name`, which `text` replaces. At first it is `text`.

        Unlike `previous`, it outlasts the runs that a half-made edit ends early.
        """
        earlier = self.view.contexts.get(name)
        self.context(name, text, [])
        return text if earlier is None else earlier.key

    def entered(self, name: str) -> str | None:
        """The visitor's own text for a control, or None while it follows its default."""
        return self.view.values.get(name)

    def previous(self, name: str) -> str | None:
        """What a control held, if the visitor has just changed it. It is told once."""
        return self.view.previous.pop(name, None)

    def enter(self, values: Mapping[str, str | float]) -> None:
        """Fill controls on the visitor's behalf, as when a prior is converted to another form."""
        for name, value in values.items():
            self.view.values[name] = value if isinstance(value, str) else written(value)

    def kept(self, name: str) -> str:
        """A result that came with the link or file, or "". See `keep`."""
        if name in self.view.missing:
            self.view.notices.append(f"The {name} {self.view.missing.pop(name)}; this one is new.")
        return self.view.read(name, "")

    def keep(self, name: str, text: str) -> None:
        """Put a result in the view's links and files, where computing it again might differ."""
        self.used[name] = text

    @property
    def on_screen(self) -> bool:
        """Whether controls are being drawn: not in a closed fold, and not during a drag."""
        return on_screen(self.place)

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
        label, slot = self._slots.get(
            error.field, (error.field.replace("_", " ").capitalize(), None)
        )
        detail = error.detail
        if error.index is not None and error.field in self.row_names:
            detail = f"{error.cause} at {self.row_names[error.field](error.index)}"
        message = f"**{inert(label)}**: {inert(detail).rstrip('.')}."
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

    def attempt(self) -> suppress:
        """`with page.attempt():` leaves the block, without a message, at the first bad entry."""
        return suppress(InputError, Halt)

    def check(self) -> None:
        """End the page here if a control holds a bad value."""
        if self.problems:
            raise Halt

    def _stored(self, name: str, default: str) -> str:
        if name in self.view.missing:
            self.omitted.append(name)
            cause = f"this {self.view.missing[name]}. Enter it again, or open its analysis file"
            self.complain(InputError(name, cause))
            default = ""
        self.used[name] = self.view.read(name, default)
        return self.used[name]

    def _parsed(self, name: str, parse: Callable[[str], Value], default: Value) -> Value:
        try:
            value = parse(self.used[name])
        except ValueError as error:
            self.complain(InputError(name, str(error)))
            return default
        self.view.unaccepted.discard(name)
        return value
