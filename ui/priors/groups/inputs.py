"""The table of groups, in any of its three kinds."""

from collections.abc import Callable
from dataclasses import dataclass

from core import InputError, pool_counts, pool_means, pool_rates
from core.priors import CompleteRows, Pooling, complete_rows
from ui.parts.tables.source import Data, data_input
from ui.parts.text import plural
from ui.priors.group_columns import ERROR, SIZE, likely_columns
from ui.shell import Page

BATTING = "efron_morris_1970"


@dataclass(frozen=True)
class Kind:
    """`fields` are the names of `pool`'s two arguments. The pasted examples are made up."""

    title: str
    quantity: str
    labels: tuple[str, str]
    fields: tuple[str, str]
    pool: Callable[..., Pooling]
    pasted: str


KINDS = {
    "rates": Kind(
        "Successes and trials",
        "Success probability",
        ("Successes", "Trials"),
        ("successes", "trials"),
        pool_rates,
        "group,successes,trials\nA,5,50\nB,5,50\nC,6,50\nD,4,50",
    ),
    "counts": Kind(
        "Counts and exposure",
        "Events per unit of exposure",
        ("Counts", "Exposure"),
        ("counts", "exposure"),
        pool_counts,
        "site,faults,hours\nNorth,0,1.5\nSouth,14,30\nEast,3,1.2\nWest,41,36\n"
        "Harbour,9,6.5\nHill,5,18\nMill,22,25\nQuarry,2,4",
    ),
    "means": Kind(
        "Estimates and standard errors",
        "Effect",
        ("Estimates", "Standard errors"),
        ("estimates", "standard_errors"),
        pool_means,
        "study,estimate,se\nA,9.1,4.5\nB,2.2,0.8\nC,-3.5,3\nD,5.6,1.1\nE,0.4,1\nF,3.9,2\nG,-0.8,1.6",
    ),
}


def groups_input(page: Page) -> tuple[Kind, Data, CompleteRows]:
    titles = {key: kind.title for key, kind in KINDS.items()}
    key = page.choice("kind", "Each group has", titles, owns=["method"])
    kind = KINDS[key]
    data = data_input(page, examples=[BATTING] * (key == "rates"), pasted=kind.pasted)
    if len(data.reading.numeric_names) < 2:
        raise InputError("data", f"needs two columns of numbers: {kind.title.lower()}")
    likely = likely_columns(data, ERROR if key == "means" else SIZE)
    with page.row():
        columns = [
            data.column(role, label, default, fields=[role])
            for role, label, default in zip(kind.fields, kind.labels, likely, strict=True)
        ]
    first, second = map(data.numbers, kind.fields, columns)
    rows = page.run("rows", complete_rows, first, second)
    if rows.left_out:
        left_out = plural(rows.left_out, "row")
        page.place.caption(f"Left out {left_out} with a missing value; positions count the rest.")
    return kind, data, rows
