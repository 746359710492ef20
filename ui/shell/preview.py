"""The page during a drag: its script runs without widgets, for the answer and figures alone.

Redrawing every widget would halve the frame rate. The full page follows on release.
"""

from collections.abc import Callable, Mapping
from typing import Any

from core.types import Progress
from ui.parts.text import to_html
from ui.shell.page import Body, Offscreen, Page


class Preview(Offscreen):
    """`page` with some values changed. Only the section that holds the slider is run."""

    def __init__(self, page: Page, changes: Mapping[str, str], section: str | None) -> None:
        super().__init__(page.entry, page.view.changed(changes))
        self.dragging = True
        self.live_section = section

    def content(self) -> dict[str, Any]:
        answer = to_html(" ".join(self.problems) or self.sentence)
        return {"answer": answer, "model": to_html(self.symbols), "figures": self.specs}

    def section(self, name: str, title: str) -> Callable[[Body], None]:
        if name == self.live_section:
            return lambda body: self._fill(name, self.main, body)
        return lambda body: None

    def _bar(self, text: str, bars: list[Any]) -> Progress:
        def give_up(done: float) -> None:
            self.sentence = "Release the slider to solve."
            self.wait(self.sentence)

        return give_up
