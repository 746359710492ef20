"""The pages, in menu order. Each TOML file here is one group of the menu."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

PAGES = Path(__file__).parents[2] / "pages"


@dataclass(frozen=True)
class Entry:
    stem: str
    group: str
    title: str
    question: str
    summary: str = ""
    example: str = ""  # the label of the home page's link into the opening example

    @property
    def path(self) -> Path:
        return PAGES / f"{self.stem}.py"


def _read(path: Path) -> list[Entry]:
    group = tomllib.loads(path.read_text(encoding="utf-8"))
    return [Entry(group=group["title"], **page) for page in group["page"]]


HOME = Entry("home", "", "Riskscope", "Riskscope")
TOPICS = [entry for path in sorted(Path(__file__).parent.glob("*.toml")) for entry in _read(path)]
ENTRIES = {entry.stem: entry for entry in (HOME, *TOPICS)}
