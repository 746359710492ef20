"""What a visitor has set on each page, and its exchange with the address bar.

Values are kept as the text that a link holds. They outlive widgets, which Streamlit forgets on a
page switch, and a bad one stays as it came until the visitor changes it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import streamlit as st

from core.errors import InputError
from ui.parts.text import inert, literal
from ui.shell import links
from ui.shell.links import Saved, Upload


@dataclass
class View:
    values: dict[str, str] = field(default_factory=dict)
    files: dict[str, Upload] = field(default_factory=dict)
    link_files: bool = False
    example: str | None = None
    untouched: bool = True
    notices: list[str] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)  # loaded, and not yet claimed by a control
    address: dict[str, str] = field(default_factory=dict)
    interacting: bool = False
    runs: int = 0

    def touch(self) -> None:
        """Note that a widget caused this run, whose query string may lag behind our own."""
        self.interacting = True

    def edit(self, changes: Mapping[str, str], clears: Iterable[str] = ()) -> None:
        """Set values. `clears` names values to forget; one ending in "." is a prefix."""
        for pattern in clears:
            for name in list(self.values):
                if name == pattern or (pattern.endswith(".") and name.startswith(pattern)):
                    del self.values[name]
        self.values.update(changes)
        self.example, self.untouched, self.notices = None, False, []
        self.touch()

    def load(self, saved: Saved) -> None:
        self.values = dict.fromkeys(saved.omitted, "") | saved.values
        self.files.update(saved.files)
        self.example, self.untouched = None, not saved.values
        self.unread = set(saved.values)
        self.notices = [
            f"{literal(name)} was too large for the link. Enter it again, or open the analysis "
            "file under Export."
            for name in saved.omitted
        ]

    def follow_address(self) -> None:
        """Take up a link that was opened, or gone back to."""
        query = st.query_params.to_dict()
        if query and query != self.address and not self.interacting:
            self.open_link(query)

    def open_link(self, query: Mapping[str, str]) -> None:
        try:
            saved = links.from_query(query)
        except InputError as error:
            self.notices = [f"The link was not opened. {inert(str(error))}."]
            return
        self.load(saved)
        self.link_files = bool(saved.files)

    def write_address(self, query: dict[str, str]) -> None:
        if query != st.query_params.to_dict():
            st.query_params.from_dict(query)
        self.address, self.interacting = query, False


def view_of(stem: str) -> View:
    return st.session_state.setdefault(f"view:{stem}", View())
