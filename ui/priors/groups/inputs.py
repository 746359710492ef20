"""The table of groups, in any of its three kinds."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from core import pool_counts, pool_means, pool_rates
from core.priors import Pooling
from core.tables import Merged, Role
from core.types import Floats
from ui.parts.tables.rows import Rows
from ui.parts.tables.source import Data, data_input
from ui.parts.tables.spreads import spread_input
from ui.priors import roles
from ui.shell import Page

BATTING = "efron_morris_1970"
_FOLDED = [
    replace(roles.NAMES, folded=True),
    Role("truth", "Score against", "measurement", ["rest_average"], "optional", folded=True),
]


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


@dataclass(frozen=True)
class Groups:
    """`first` and `second` are the arguments of `kind.pool`, and `truth` later values, if any."""

    kind: Kind
    first: Floats
    second: Floats
    names: list[str] | None
    truth: Floats | None
    rows: Rows


def groups_input(page: Page) -> Groups:
    titles = {key: kind.title for key, kind in KINDS.items()}
    key = page.choice("kind", "Each group has", titles, owns=["method"])
    kind = KINDS[key]
    data = data_input(page, examples=[BATTING] if key == "rates" else [], pasted=kind.pasted)
    rows, first, second = _columns(data, key)
    names, truth = rows.labels("name"), rows.get("truth")
    if merged := rows.merged("name"):
        if key == "means":
            first, second = page.run("combined", Merged.estimates, merged, first, second)
        else:
            first = page.run(f"summed_{kind.fields[0]}", Merged.sums, merged, first)
            second = page.run(f"summed_{kind.fields[1]}", Merged.sums, merged, second)
        if truth is not None:
            truth = page.run("mean_truth", Merged.means, merged, truth)
        names = merged.names
        page.row_names.update(
            dict.fromkeys((*kind.fields, "truth"), lambda i: repr(merged.names[i]))
        )
    return Groups(kind, first, second, names, truth, rows)


def _columns(data: Data, key: str) -> tuple[Rows, Floats, Floats]:
    if key == "means":
        spread = spread_input(data, [roles.ESTIMATES, *_FOLDED], roles.SIZES, "se")
        rows = data.rows([roles.ESTIMATES, *spread.roles, *_FOLDED])
        return rows, rows["estimates"], spread.standard_errors(rows, rows["estimates"])
    if key == "counts":
        rows = data.rows([roles.COUNTS, roles.EXPOSURE, *_FOLDED])
        return rows, rows["counts"], rows["exposure"]
    rows = data.rows([*roles.trials_or_failures(data, roles.SUCCESSES, roles.TRIALS), *_FOLDED])
    return rows, rows["successes"], roles.column_of(data, rows, "trials", "successes")
