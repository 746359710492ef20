"""Estimates that are ratios, and are pooled as logarithms."""

import re
from dataclasses import replace

from core.priors import log_ratios
from core.priors.groups.ratios import look_like_ratios
from ui.parts.tables.questions import settled
from ui.parts.tables.rows import Rows

LOG_RATIO = "Log of the ratio"
_HEADING = re.compile(r"(a|adj\w*\W*)?(or|rr|hr|irr)\b|(?!log|ln).*(ratio|relative.risk)s?\b", re.I)
_SCALES = {"ratios": "Ratios: pool their logarithms", "plain": "Not ratios: pool them as they are"}


def logged_if_ratios(rows: Rows) -> Rows | None:
    """The rows as logarithms, if they are ratios. It asks unless heading and intervals agree."""
    if "lower" not in rows.numbers:
        return None
    page, reading = rows.data.page, rows.data.reading
    columns = rows["estimates"], rows["lower"], rows["upper"]
    is_named = bool(_HEADING.match(rows.title("estimates", ""))) and all(columns[1] > 0)
    is_skewed = look_like_ratios(*columns)
    if not (is_named or is_skewed):
        return None
    name, usual = "data.cells.ratios", "ratios" if is_named and is_skewed else None
    page.context("estimates heading", repr((reading.names, rows.headings["estimates"])), [name])
    question = "Are these estimates ratios, such as odds, risk or hazard ratios?"
    if settled(page, reading, name, "The estimates are", question, _SCALES, usual) == "plain":
        return None
    logs = page.run("logs", log_ratios, *columns, rows.get("truth"))
    numbers = {**rows.numbers, "estimates": logs.estimates}
    numbers |= {"lower": logs.lower, "upper": logs.upper}
    if logs.truth is not None:
        numbers["truth"] = logs.truth
    return replace(rows, numbers=numbers, identity=f"{rows.identity} logs")
