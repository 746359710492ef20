"""The pages, in menu order. menu.toml lists them, group by group."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PAGES = Path(__file__).parents[2] / "pages"


@dataclass(frozen=True)
class Entry:
    stem: str
    group: str
    title: str
    question: str
    textbook: str = ""  # what a course calls the topic
    reading: Sequence[str] = ()  # where to read more, after the working
    leads: bool = False  # whether it stands in home's first row
    summary: str = ""
    example: str = ""  # the label of the home page's link into the opening example

    @property
    def path(self) -> Path:
        return PAGES / f"{self.stem}.py"


_MENU = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

HOME = Entry("home", "", "Riskscope", "Riskscope")
TOPICS = [Entry(group=group["title"], **page) for group in _MENU["group"] for page in group["page"]]
ENTRIES = {entry.stem: entry for entry in (HOME, *TOPICS)}
