"""Keep only the rows in which some columns hold certain values."""

from typing import TYPE_CHECKING

from core.tables import Bounds
from ui.parts.text import num
from ui.shell import Page

if TYPE_CHECKING:
    from ui.parts.tables.source import Data

MOST_FILTERS = 3
MOST_LEVELS = 500
_MOST_LISTED_NUMBERS = 30  # a column with more is filtered by a range

Where = dict[str, list[str] | Bounds]


def filter_input(data: "Data") -> Where:
    """The argument `where` of `select`. Each filter that is set brings up a further one."""
    page, where = data.page, Where()
    for number in range(1, MOST_FILTERS + 1):
        name = f"{data.name}.filter.{number}"
        free = {"": "No filter"} | {h: h for h in data.reading.names if h not in where}
        heading = page.choice(
            name, "And by" if where else "Filter rows by", free, owns=[f"{name}.*"]
        )
        if not heading:
            break
        where[heading] = _kept(data, name, heading)
    return {heading: kept for heading, kept in where.items() if kept and kept != Bounds()}


def _kept(data: "Data", name: str, heading: str) -> list[str] | Bounds:
    column = data.reading.column(heading)
    is_numbers = column.numeric and column.numbers is not None
    if is_numbers and data.reading.profiles[heading].levels > _MOST_LISTED_NUMBERS:
        return _range(data.page, name)
    counts = dict(list(data.level_counts(heading).items())[:MOST_LEVELS])
    # The keys of a multiple choice may hold no commas.
    cells = {cell.replace("%", "%25").replace(",", "%2C"): cell for cell in counts}
    options = {key: f"{cell} ({num(counts[cell])})" for key, cell in cells.items()}
    return [cells[key] for key in data.page.choices(f"{name}.values", "Keep", options, [])]


def _range(page: Page, name: str) -> Bounds:
    with page.row():
        low = page.optional_number(f"{name}.low", "From", placeholder="Any")
        high = page.optional_number(f"{name}.high", "To", placeholder="Any")
    return Bounds(low, high)
