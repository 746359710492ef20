"""Steps of working and tables, and their HTML and CSV, for the page and the report alike."""

import csv
import html
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from ui.parts.text import num, to_html

SHOWN_ROWS = 500


@dataclass(frozen=True)
class Step:
    """One step: a title, prose, and formulas in plain Unicode with the user's numbers."""

    title: str
    text: str = ""
    formulas: Sequence[str] = ()


def steps_html(steps: Sequence[Step]) -> str:
    items = (
        f"<li><strong>{to_html(step.title)}.</strong> {to_html(step.text)}"
        + "".join(f'<div class="rs-formula">{html.escape(line)}</div>' for line in step.formulas)
        + "</li>"
        for step in steps
    )
    return f'<ol class="rs-steps">{"".join(items)}</ol>'


@dataclass(frozen=True)
class Table:
    """Columns of equal length. Cells are numbers, plain text, or None for "does not apply"."""

    title: str
    columns: Mapping[str, Any]
    digits: int = 4

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())))

    def to_html(self) -> str:
        columns = [list(column[:SHOWN_ROWS]) for column in self.columns.values()]
        sides = [' class="rs-text"' * any(isinstance(c, str) for c in cells) for cells in columns]
        head = "".join(
            f"<th{side}>{html.escape(name)}</th>"
            for name, side in zip(self.columns, sides, strict=True)
        )
        body = "".join(
            "<tr>"
            + "".join(
                f"<td{s}>{self._shown(cell)}</td>" for cell, s in zip(row, sides, strict=True)
            )
            + "</tr>"
            for row in zip(*columns, strict=True)
        )
        title = html.escape(self.title)
        cut = f" (first {SHOWN_ROWS} of {self.rows:,} rows)" * (self.rows > SHOWN_ROWS)
        return (
            f'<div class="rs-table" tabindex="0" role="region" aria-label="{title}"><table>'
            f"<caption>{title}{cut}</caption><thead><tr>{head}</tr></thead>"
            f"<tbody>{body}</tbody></table></div>"
        )

    def to_csv(self) -> bytes:
        """Every row at full precision, with the mark that makes Excel read UTF-8."""
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(map(_spreadsheet_cell, self.columns))
        columns = (
            column.tolist()
            if getattr(column, "dtype", None) in (float, int)
            else map(_spreadsheet_cell, column)
            for column in self.columns.values()
        )
        writer.writerows(zip(*columns, strict=True))
        return text.getvalue().encode("utf-8-sig")

    def _shown(self, cell: Any) -> str:
        if isinstance(cell, Integral):
            return num(int(cell), 15)
        if cell is None or isinstance(cell, Real):
            return num(cell if cell is None else float(cell), self.digits)
        return html.escape(str(cell))


def _spreadsheet_cell(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return cell
