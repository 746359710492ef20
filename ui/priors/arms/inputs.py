"""The arms' data: typed totals, or a table with a row an arm or a row an observation."""

from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any

from core import Model, NormalModel
from core.priors import arm_totals
from core.priors.limits import MOST_ARMS
from core.probability import MODELS
from core.tables import GROUP_NAMES, Merged, Role
from core.types import Floats
from ui.parts.tables.questions import settled
from ui.parts.tables.rows import Rows
from ui.parts.tables.source import SOURCES, Data, data_from
from ui.parts.tables.spreads import SPREAD_ROLES, spread_input
from ui.priors import roles
from ui.shell import Page

# The two or three numbers of an arm, and made-up values for the first two arms.
_FORMS: dict[str, dict[str, tuple[str, float, float]]] = {
    "binomial": {"totals": ("Successes", 10, 16), "n": ("Trials", 100, 100)},
    "poisson": {"totals": ("Events", 31, 19), "n": ("Exposure", 12, 11.5)},
    "normal": {"means": ("Mean", 50.2, 52.1), "n": ("n", 30, 30), "sd": ("sd", 5, 6)},
    "exponential": {"totals": ("Total time", 84, 131), "n": ("Events", 20, 21)},
}
_LAYOUTS = {"arms": "An arm's totals", "observations": "One observation"}
_ARM = Role(
    "name", "Arm", "label", GROUP_NAMES, most_levels=MOST_ARMS, fields=["arms"],
    question="Which column names the arms?",
)  # fmt: skip
_ARM_IF_ANY = replace(_ARM, need="expected")
# The normal model's spread is added in the form that the table has.
_TOTALS = {
    "binomial": [
        replace(roles.SUCCESSES, key="totals", at_most="n"),
        replace(roles.TRIALS, key="n"),
    ],
    "poisson": [
        replace(roles.COUNTS, key="totals", title="Events"),
        replace(roles.EXPOSURE, key="n"),
    ],
    "normal": [replace(roles.ESTIMATES, key="means", title="Means"), roles.SIZES],
    "exponential": [
        roles.TOTAL_TIME,
        replace(roles.COUNTS, key="n", title="Events", names=[*roles.COUNTS.names, "n"]),
    ],
}


@dataclass(frozen=True)
class Arms:
    """`columns` are arguments of `arm_posteriors`, and `phrase` names a table's columns."""

    names: list[str]
    columns: dict[str, Any]
    identity: str
    phrase: str = ""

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
    page.context("headings", repr(data.reading.names), ["data.rows"])
    question, usual = "What does one row hold?", _evident_layout(data, model)
    if settled(page, data.reading, "data.rows", "A row is", question, _LAYOUTS, usual) == "arms":
        return _from_totals(data, model)
    rows = data.rows([_ARM, replace(roles.OBSERVATIONS[model], fields=["totals", "sd"])])
    found = page.run("arms", arm_totals, model, rows.labels("name"), rows["values"])
    columns = {"n": found.n, "totals": found.totals, "sd": found.sd}
    return Arms(list(found.names), columns, rows.identity, rows.phrase)


def _evident_layout(data: Data, model: str) -> str | None:
    """Whether rows are totals or observations, if only one can be or the headings tell."""
    from core.tables import assign_columns

    reading, (first, size) = data.reading, _TOTALS[model]
    single = assign_columns(reading, [_ARM, roles.OBSERVATIONS[model]])
    arms = [single.columns["name"]] if "name" in single.columns else single.candidates
    if not (single.is_possible and any(arm and reading.profiles[arm].repeats for arm in arms)):
        return "arms"
    totals = assign_columns(reading, [_ARM_IF_ANY, first, size])
    if not totals.is_possible:
        return "observations"
    if model == "normal":
        named = data.named([first, size, *SPREAD_ROLES])
        if len(named) > 1:
            return "arms"
        return None if named or reading.rows <= MOST_ARMS else "observations"
    outcome = single.columns.get("values")
    is_yes_no = model == "binomial" and outcome and reading.profiles[outcome].is_yes_no
    if size.key in totals.named:
        return None if is_yes_no else "arms"
    if model == "binomial" and not any(each.is_yes_no for each in reading.profiles.values()):
        return "arms"
    return "observations" if is_yes_no and "values" in single.named else None


def _from_totals(data: Data, model: str) -> Arms:
    page, wanted = data.page, _TOTALS[model]
    if model == "normal":
        spread = spread_input(data, [_ARM_IF_ANY, *wanted], roles.SIZES, "sd")
        rows = data.rows([_ARM_IF_ANY, *wanted, *spread.roles])
        columns = {"means": rows["means"], "n": rows["n"], "sd": spread.sds(rows, rows["means"])}
    else:
        if model == "binomial":
            wanted = roles.trials_or_failures(data, *wanted)
        rows = data.rows([_ARM_IF_ANY, *wanted])
        columns = {"totals": rows["totals"], "n": roles.column_of(data, rows, "n", "totals")}
    labels = rows.labels("name")
    if merged := rows.merged("name"):
        labels, columns = merged.names, _summed(rows, merged, columns)
    for key in columns:
        page.alias(data.name, *(f"{key}[{arm}]" for arm in range(MOST_ARMS)))
    count = min(len(columns["n"]), MOST_ARMS)
    names = [(labels and labels[arm]) or ascii_uppercase[arm] for arm in range(count)]
    return Arms(names, columns, rows.identity, rows.phrase)


def _summed(rows: Rows, merged: Merged, columns: dict[str, Floats]) -> dict[str, Floats]:
    run, n = rows.page.run, columns["n"]
    if "totals" in columns:
        return {key: run(f"summed_{key}", Merged.sums, merged, columns[key]) for key in columns}
    return {
        "means": run("arm_means", Merged.means, merged, columns["means"], n),
        "n": run("summed_n", Merged.sums, merged, n),
        "sd": run("arm_sds", Merged.sds, merged, columns["means"], columns["sd"], n),
    }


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
