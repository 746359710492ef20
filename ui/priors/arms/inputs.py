"""The arms' data: typed totals, or a table with a row an arm or a row an observation."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from core import InputError, Model, NormalModel
from core.priors import arm_totals
from core.priors.limits import MOST_ARMS
from core.probability import MODELS
from ui.parts.tables.source import SOURCES, data_from
from ui.parts.text import plural
from ui.priors.group_columns import SIZE, likely_columns, name_column
from ui.shell import Page

# The two or three numbers of an arm, and made-up values for the first two arms.
_FORMS: dict[str, dict[str, tuple[str, float, float]]] = {
    "binomial": {"totals": ("Successes", 10, 16), "n": ("Trials", 100, 100)},
    "poisson": {"totals": ("Events", 31, 19), "n": ("Exposure", 12, 11.5)},
    "normal": {"means": ("Mean", 50.2, 52.1), "n": ("n", 30, 30), "sd": ("sd", 5, 6)},
    "exponential": {"totals": ("Total time", 84, 131), "n": ("Events", 20, 21)},
}
_LAYOUTS = {"arms": "An arm's totals", "observations": "One observation"}


@dataclass(frozen=True)
class Arms:
    """`columns` are arguments of `arm_posteriors`."""

    names: list[str]
    columns: dict[str, Any]
    identity: str

    def unit_model(self, model: str) -> Model[Any]:
        """The model of one observation, in which a prior's strength is counted."""
        if model != "normal":
            return MODELS[model](1)
        first = float(self.columns["sd"][0])
        return NormalModel(1, first if first > 1e-15 else 1)


def arms_input(page: Page, model: str) -> Arms:
    form = _FORMS[model]
    sources = {"typed": "Type the totals"} | SOURCES
    source = page.choice("data.source", "Data", sources, owns=["data.rows"])
    if source == "typed":
        return _typed(page, model)
    header = ",".join(["arm", *(title.lower() for title, *_ in form.values())])
    lines = [
        ",".join(["AB"[arm], *(f"{spec[1 + arm]}" for spec in form.values())]) for arm in (0, 1)
    ]
    data = data_from(page, source, pasted="\n".join([header, *lines]), fields=["arms"])
    reading = data.reading
    long = reading.rows > MOST_ARMS or len(reading.numeric_names) < 2
    layout = page.choice("data.rows", "A row is", _LAYOUTS, "observations" if long else "arms")
    labels = name_column(data, "Arm")
    if layout == "observations":
        if labels is None:
            raise InputError("data", "needs a column that names each observation's arm")
        column = data.column(
            "values",
            "Values",
            (reading.numeric_names or reading.names)[-1],
            ["values", "totals", "sd"],
        )
        found = page.run("arms", arm_totals, model, labels, data.numbers("values", column))
        columns = {"n": found.n, "totals": found.totals, "sd": found.sd}
        if found.left_out:
            page.place.caption(f"Left out {plural(found.left_out, 'row')} with a missing value.")
        return Arms(list(found.names), columns, data.identity)
    size = {"normal": r"^n$|size|count", "exponential": r"^n$|event|count|fail"}.get(model, SIZE)
    first, second = likely_columns(data, size)
    spare = [name for name in reading.numeric_names if name not in (first, second)]
    defaults = [first, second, spare[-1] if spare else None]
    with page.row():
        picked = {
            role: data.column(
                role, title, default, [role, *(f"{role}[{i}]" for i in range(MOST_ARMS))]
            )
            for (role, (title, *_)), default in zip(form.items(), defaults, strict=False)
        }
    columns = {role: data.numbers(role, column) for role, column in picked.items()}
    count = min(reading.rows, MOST_ARMS)
    names = [(labels and labels[arm]) or ascii_uppercase[arm] for arm in range(count)]
    return Arms(names, columns, data.identity)


def _typed(page: Page, model: str) -> Arms:
    form = _FORMS[model]
    names = list(ascii_uppercase[: page.integer("arms", "Arms", 2, 2, MOST_ARMS)])
    columns: dict[str, list[float]] = {role: [] for role in form}
    for arm, name in enumerate(names):
        with page.row():
            for role, (title, *usual) in form.items():
                default = usual[arm] if arm < 2 else usual[0]
                label = f"{name}: {title.lower()}"
                key, fields = f"arm.{name}.{role}", [f"{role}[{arm}]"]
                columns[role].append(page.number(key, label, default, fields=fields))
    return Arms(names, columns, f"{model} {columns}")
