"""A table from an example, pasted text or an upload, and the choice of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import streamlit as st

from core.errors import InputError
from core.examples import DATA_SETS, read_example
from core.types import Floats
from ui.parts.tables.options import OPTIONS, read_with_options
from ui.parts.text import literal
from ui.shell import Page, Upload

if TYPE_CHECKING:
    from core.tables import Reading

PASTE, UPLOAD = "paste", "upload"
ALL_COLUMNS = "all"
SOURCES = {PASTE: "Paste values", UPLOAD: "Upload a file"}


@dataclass(frozen=True)
class Data:
    """A table that has been read. `identity` changes with its contents: use it as a revision."""

    page: Page
    name: str
    reading: "Reading"
    identity: str

    def column(
        self,
        role: str,
        label: str,
        default: str | None = None,
        fields: Sequence[str] = (),
        *,
        or_all: bool = False,
    ) -> str:
        """Let the visitor choose the column for a role. The default is the first numeric one.

        With `or_all`, a block of numbers without a header may also be taken whole.
        """
        names = self.reading.names
        first = default if default in names else (self.reading.numeric_names or names)[0]
        if len(names) == 1:
            self.page.alias(self.name, *fields)
            return first
        options = {name: name for name in names}
        if or_all and not self.reading.has_header and self.reading.numeric_names == names:
            options[ALL_COLUMNS] = "All, as one sample"
        return self.page.choice(f"{self.name}.column.{role}", label, options, first, fields=fields)

    def optional_column(
        self, role: str, label: str, default: str | None = None, fields: Sequence[str] = ()
    ) -> str | None:
        if len(self.reading.names) == 1:
            return None
        options = {"": "None"} | {name: name for name in self.reading.names}
        first = default if default in options else ""
        key = f"{self.name}.column.{role}"
        return self.page.choice(key, label, options, first, fields=fields) or None

    def numbers(self, variable: str, column: str) -> Floats:
        """A column as floats, NaN where missing, under the name `variable` in the script."""
        try:
            if column == ALL_COLUMNS and not self.reading.has_header:
                return self.page.run(variable, type(self.reading).all_numbers, self.reading)
            return self.page.run(variable, type(self.reading).numbers, self.reading, column)
        except InputError as error:
            raise InputError(self.name, f"in column {column!r}, {error.cause}") from None

    def labels(self, variable: str, column: str) -> list[str]:
        return self.page.run(variable, type(self.reading).labels, self.reading, column)


def data_input(
    page: Page,
    name: str = "data",
    label: str = "Data",
    *,
    examples: Sequence[str] = (),
    pasted: str = "",
    default: str | None = None,
    fields: Sequence[str] = (),
    help: str | None = None,
) -> Data:
    """A picker of the source, then the table from it. `examples` are keys of DATA_SETS."""
    sources = {key: DATA_SETS[key].title for key in examples} | SOURCES
    source = page.choice(f"{name}.source", label, sources, default, clears=_choices(name))
    return data_from(page, source, name, pasted=pasted, fields=fields, help=help)


def data_from(
    page: Page,
    source: str,
    name: str = "data",
    *,
    pasted: str = "",
    fields: Sequence[str] = (),
    help: str | None = None,
) -> Data:
    """The table from PASTE, UPLOAD or a key of DATA_SETS. The page ends here if there is none."""
    if source in DATA_SETS:
        page.slot(name, "Data", fields).caption(f"Data: {DATA_SETS[source].credit}")
        return Data(page, name, page.run("table", read_example, source), source)
    content: str | Upload
    if source == PASTE:
        named = (name, "table", *fields)
        content = page.text(f"{name}.text", "Values", pasted, height=130, fields=named, help=help)
    else:
        content = _upload(page, name, ("table", *fields), help)
    if content != pasted:
        page.keep_private()
    reading = read_with_options(page, name, content)
    if isinstance(content, str):
        _forget_lost_columns(page, name, content, reading.names)
    return Data(page, name, reading, page.script.calls[-1].key)


def _forget_lost_columns(page: Page, name: str, text: str, names: list[str]) -> None:
    """Once the visitor has pasted other data. A link's bad choice stays, and is reported."""
    key, values = f"{page.stem}.{name}.before", page.view.values
    before, st.session_state[key] = st.session_state.get(key, text), text
    if before != text and page.view.interacting:
        for role in [role for role in values if role.startswith(f"{name}.column.")]:
            if values[role] not in ("", *names):
                del values[role]


def _choices(name: str) -> list[str]:
    """The values that belong to one table, and make no sense for another."""
    return [f"{name}.column.", *(f"{name}.{option}" for option in OPTIONS)]


def _upload(page: Page, name: str, fields: Sequence[str], help: str | None) -> Upload:
    """Streamlit forgets an uploader's file on a page switch, so the View keeps it."""
    view, key = page.view, f"{page.stem}.{name}.upload"

    def changed() -> None:
        file = st.session_state[key]
        view.files.pop(name, None)
        if file is not None:
            view.files[name] = Upload(file.name, file.getvalue())
        view.link_files = False
        # A link's choices wait for its file; choices made for another file do not.
        view.edit({}, clears=_choices(name) if had_file else [])

    had_file = name in view.files
    slot = page.slot(name, "File", fields)
    in_widget = slot.file_uploader("File", key=key, on_change=changed, help=help)
    if not had_file:
        page.wait("Choose a file to see the answer. A link does not hold one unless asked to.")
    upload = page.used_files[name] = view.files[name]
    if in_widget is None:
        slot.caption(f"Using {literal(upload.name)}.")
    page.inputs.append(("File", upload.name))
    return upload
