"""Public data sets that ship with Riskscope, with their credits."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from .. import checks

if TYPE_CHECKING:
    from ..tables import Reading

__all__ = ["DATA_SETS", "read_example"]


@dataclass(frozen=True)
class DataSet:
    title: str
    credit: str


_FAITHFUL = "Azzalini & Bowman (1990), Härdle (1991), from R's datasets."
DATA_SETS = {
    "faithful_eruptions": DataSet("Old Faithful: eruption lengths", _FAITHFUL),
    "faithful_waiting": DataSet("Old Faithful: waiting times", _FAITHFUL),
    "faithful": DataSet("Old Faithful: lengths and waits", _FAITHFUL),
    "penguins": DataSet(
        "Palmer penguins",
        "Gorman, Williams & Fraser (2014), from Horst, Hill & Gorman's palmerpenguins.",
    ),
    "galaxies": DataSet(
        "Galaxy velocities", "Postman, Huchra & Geller (1986), Roeder (1990), from R's MASS."
    ),
    "rivers": DataSet(
        "River lengths", "US Geological Survey, via McNeil (1977), from R's datasets."
    ),
    "chem_reaction": DataSet("A chemical reaction", "Myers, Montgomery & Anderson-Cook (2009)."),
    "filtration": DataSet("Filtration rates", "Montgomery, Design and Analysis of Experiments."),
    "yarn": DataSet("Yarn from three polymers", "Cornell (2002)."),
    "oats": DataSet("Oats in split plots", "Yates (1935), from R's MASS."),
    "efron_morris_1970": DataSet("Batting in 1970", "Efron & Morris (1975), from R's pscl."),
    "eight_schools": DataSet("Coaching in eight schools", "Rubin (1981), as in Gelman and others."),
    "rat_tumours": DataSet("Tumours in rats", "Tarone (1982), as in Gelman and others."),
}


def read_example(name: str) -> "Reading":
    """Read one of the public data sets that ship with Riskscope.

    Parameters
    ----------
    name : str
        A key of `DATA_SETS`, which holds each one's title and credit.

    Returns
    -------
    Reading
        The table, with `numbers(column)` and `labels(column)`.
    """
    from ..tables import read_source

    checks.pick("name", name, DATA_SETS)
    return read_source((Path(__file__).parent / f"{name}.csv").read_bytes())
