"""The two tables of a decision problem: typed as text, edited as a grid, or uploaded."""

import csv
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import streamlit as st

from core import DecisionTable, LikelihoodTable, decision_table_from, experiments_from
from ui.parts.tables.options import read_with_options
from ui.parts.tables.source import UPLOAD, data_from
from ui.shell import Example, Page

if TYPE_CHECKING:
    from core.tables import Reading

LOSSES = "state, prior, treat, wait\nill, 0.25, 10, 100\nwell, 0.75, 25, 0"
EXPERIMENTS = """test, state, pos, unclear, neg, cost
swab, ill, 0.8, 0, 0.2, 1
swab, well, 0.15, 0, 0.85, 1
lab, ill, 0.9, 0.07, 0.03, 4
lab, well, 0.04, 0.11, 0.85, 4"""
_QUESTIONS = "question, state, yes, no\n" + "\n".join(
    f"is it {asked}?, {state}, {int(state == asked)}, {int(state != asked)}"
    for asked in (0, 3, 5)
    for state in (0, 3, 5)
)
EXAMPLES = {
    "treat": Example("Treat, test or wait (made up)", {}),
    "questions": Example(
        "Three questions: the rankings differ",
        {
            "losses.text": "state, prior, 0, 3, 5\n0, 0.1, 0, 3, 5\n"
            "3, 0.1, 3, 0, 2\n5, 0.8, 5, 2, 0",
            "experiments.text": _QUESTIONS,
            "open": "experiments",
        },
    ),
    "drill": Example(
        "Drill, survey or sell (made up)",
        {
            "losses.text": "state, prior, drill, share, sell\ndry, 0.5, 70, 35, -10\n"
            "wet, 0.3, -50, -30, -10\nrich, 0.2, -200, -100, -10",
            "experiments.text": "survey, state, poor, fair, good, cost\n"
            "seismic, dry, 0.6, 0.3, 0.1, 5\nseismic, wet, 0.3, 0.4, 0.3, 5\n"
            "seismic, rich, 0.1, 0.4, 0.5, 5\ntest well, dry, 0.95, 0.05, 0, 30\n"
            "test well, wet, 0.05, 0.85, 0.1, 30\ntest well, rich, 0, 0.1, 0.9, 30",
        },
    ),
    "umbrella": Example(
        "Umbrella: minimax tosses a coin (made up)",
        {
            "losses.text": "state, prior, umbrella, raincoat, nothing\nrain, 1/3, 1, 4, 6\n"
            "sun, 2/3, 4, 3, 0",
            "experiments.source": "none",
            "open": "minimax,admissible",
        },
    ),
}

_SOURCES = {"text": "Text", "grid": "Grid", UPLOAD: "File"}
_LOSSES_HELP = (
    "A row for each state, with its name first. Then a column headed prior, and a column of losses "
    "for each action. A gain is a negative loss. Type with commas, or paste from a spreadsheet; "
    "1/3 and 25% work too."
)
_EXPERIMENTS_HELP = (
    "A row for each experiment and state: the experiment's name, the state, and the probability of "
    "each outcome, which must sum to 1. A column headed cost is optional, in the units of the loss."
)


def decision_input(page: Page) -> tuple[DecisionTable, tuple[LikelihoodTable, ...]]:
    with page.row():
        first = page.choice("losses.source", "Losses as", _SOURCES)
        second = page.choice("experiments.source", "Experiments as", _SOURCES | {"none": "None"})
    fields = ("losses", "prior", "states", "actions")
    losses = _table(page, first, "losses", "Losses and prior", LOSSES, fields, _LOSSES_HELP)
    likelihoods = None
    if second != "none":
        fields = ("likelihood", "experiments", "outcomes", "cost")
        likelihoods = _table(
            page, second, "experiments", "Experiments", EXPERIMENTS, fields, _EXPERIMENTS_HELP
        )
    if losses is None:
        page.wait("Enter a table of losses, or pick an example.")
    table = page.run("problem", decision_table_from, losses)
    if likelihoods is None:
        return table, ()
    return table, page.run("experiments", experiments_from, likelihoods, table)


def _table(
    page: Page, source: str, name: str, label: str, default: str, fields: Sequence[str], help: str
) -> "Reading | None":
    if source == UPLOAD:
        return data_from(page, source, name, fields=fields, help=help).reading
    grid = page.place.container() if source == "grid" else None
    lines = (page.entered(f"{name}.text") or default).count("\n") + 1
    height = 52 + 21 * min(max(lines, 3), 10)
    with page.more(f"{label}, as text") if grid else page.within(page.place):
        named = ("table", *fields)
        text = page.text(f"{name}.text", label, default, height=height, fields=named, help=help)
    if not text.strip():
        return None
    if text != default:
        page.keep_private()
    reading = read_with_options(page, name, text)
    if grid:
        with page.within(grid):
            _grid(page, name, label, fields, text, reading)
    return reading


def _grid(
    page: Page, name: str, label: str, fields: Sequence[str], text: str, reading: "Reading"
) -> None:
    """An editor that writes the text. It keeps its rows, and so its cursor, while only it does."""
    key, view = f"{page.stem}.{name}.grid", page.view
    held = st.session_state.setdefault(key, {"text": None, "version": 0})
    if held["text"] != text or f"{key}.{held['version']}" not in st.session_state:
        columns = {heading: reading.labels(heading) for heading in reading.names}
        held.update(text=text, columns=columns, version=held["version"] + 1)
    widget = f"{key}.{held['version']}"

    def edited() -> None:
        held["text"] = edited_text(held["columns"], st.session_state[widget])
        view.edit({f"{name}.text": held["text"]})

    slot = page.slot(name, label, fields)
    slot.caption(f"{label}. To add or rename a column, edit the text.")
    slot.data_editor(
        held["columns"], key=widget, on_change=edited, num_rows="dynamic", row_height=30
    )


def edited_text(columns: dict[str, list[str]], changes: dict[str, Any]) -> str:
    """The columns as text, with the changes that a data editor reports."""
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    for index, cells in changes["edited_rows"].items():
        rows[int(index)] |= cells
    kept = [row for index, row in enumerate(rows) if index not in changes["deleted_rows"]]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows([*kept, *changes["added_rows"]])
    return text.getvalue()
