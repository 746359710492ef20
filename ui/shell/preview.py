"""The page at one stop of a slider: its script runs without widgets, for the answer and figures."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from ui.parts.blocks import Table
from ui.parts.figure import Figure
from ui.shell.calculations import Bar
from ui.shell.page import Body, Offscreen, Page


class Preview(Offscreen):
    """`page` with some entries changed. Of its sections, only those named are run."""

    def __init__(self, page: Page, changes: Mapping[str, str], sections: Collection[str]) -> None:
        super().__init__(page.entry, page.view.changed(changes))
        self.cache, self.sections = page.cache, sections
        self.dragging = True
        self.unfinished = False
        self.figures: dict[str, Figure] = {}

    def keep_private(self) -> None:
        """The cache is the page's own, which is private if its data are."""

    def figure(self, figure: Figure) -> None:
        self.check()
        self.figures[self._figure_key()] = figure

    def table(self, table: Table) -> None:
        self._place_name()

    def section(self, name: str, title: str) -> Callable[[Body], None]:
        if name in self.sections and not self.problems:
            return lambda body: self._fill(name, self.main, body)
        return lambda body: None

    def _bar(self, text: str, bars: list[Any]) -> Bar:
        def give_up(done: float, more: str) -> None:
            self.unfinished = True
            if not self.in_section:
                self.sentence = "Release the slider to solve."
            self.end()

        return give_up
