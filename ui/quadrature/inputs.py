"""The priors on curves, and a user's own measurements of one."""

from core import InputError
from core.quadrature import CURVE_PRIORS, complete_pairs
from core.types import Floats
from ui.parts.tables.source import data_from
from ui.parts.text import plural
from ui.shell import Example, Page

_SMOOTHNESS = {
    "wiener": "rough",
    "matern12": "rough",
    "integrated_wiener": "a spline",
    "matern32": "fairly smooth",
    "matern52": "smooth",
    "squared_exponential": "smoothest",
}
PRIOR_TITLES = {
    key: make(1).title[0].upper() + make(1).title[1:] for key, make in CURVE_PRIORS.items()
}
PASTED = "hours, level\n0, 0\n1, 4.4\n2, 6.3\n3, 6.7\n4, 6.4\n6, 4.9\n9, 2.8\n12, 1.5"
_AS_WRITTEN = {"amplitude": "1", "unknown_level": "0", "length.from": "slider"}
EXAMPLES = {
    "hill": Example("Seven measurements of a hill", {}),
    "drug": Example("A drug's level over 12 hours (made up)", {"curve": "paste"}),
    "noisy": Example("A wave, measured with noise", {"curve": "wave", "n": "20", "noise": "given"}),
    "wiener": Example(
        "A Wiener path: the trapezoid rule is Bayes",
        {"curve": "draw", "prior": "wiener", "n": "5", "open": "methods,nodes", **_AS_WRITTEN},
    ),
    "smooth": Example(
        "Too smooth a prior for a cusp",
        {
            "curve": "cusp",
            "prior": "squared_exponential",
            "n": "8",
            "open": "priors",
            **_AS_WRITTEN,
        },
    ),
}


def curve_prior_input(page: Page, name: str, label: str, default: str) -> str:
    titles = {"auto": "Rough or smooth, as the data show"} if default == "auto" else {}
    titles |= {key: f"{title} ({_SMOOTHNESS[key]})" for key, title in PRIOR_TITLES.items()}
    return page.choice(name, label, titles, default)


def has_length(prior: str) -> bool:
    return CURVE_PRIORS[prior](1).length is not None


def length_slider(
    page: Page, interval: tuple[float, float], estimate: float | None = None
) -> float:
    """Shows the estimate, if there is one, until it is moved."""
    width = min(max(interval[1] - interval[0], 1e-50), 1e50)
    return page.slider(
        "length",
        "Prior's length" + (" (estimated)" if estimate else ""),
        estimate or 0.3 * width,
        width / 100,
        10 * width,
        log=True,
        limits=(1e-70, 1e70),
        automatic=estimate is not None,
        sets={"length.from": "slider"},
        help="How far apart two points must be for their values to differ freely.",
    )


def power_slider(page: Page, live: bool = True) -> float:
    help = "The loss is the error's size to this power."
    return page.slider("p", "Power p", 2, 0.5, 6, step=0.1, limits=(0.1, 10), live=live, help=help)


def pairs_input(page: Page, source: str) -> tuple[Floats, Floats, tuple[str, str]]:
    """Nodes and values from two columns, and the columns' names."""
    help = "Two columns: where you measured, and what you found. The order of the rows is free."
    data = data_from(page, source, pasted=PASTED, fields=["nodes", "values"], help=help)
    names = data.reading.names
    if len(names) < 2:
        raise InputError("nodes", "needs two columns: where you measured, and the value there")
    numeric = data.reading.numeric_names
    first, second = (numeric if len(numeric) > 1 else names)[:2]
    with page.row():
        along, value = (
            data.column("node", "Measured at", first),
            data.column("value", "Value", second),
        )
    pairs = page.run("pairs", complete_pairs, data.numbers("t", along), data.numbers("y", value))
    if missing := data.reading.rows - len(pairs[0]):
        page.place.caption(f"Left out {plural(missing, 'row')} with a missing node or value.")
    return *pairs, (along, value) if data.reading.has_header else ("t", "Value")
