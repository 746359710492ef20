"""The sheet of results, and the description that it brings or suggests."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from core import InputError, NumericFactor, Study, fit_responses
from core.design import ResponseFit
from core.design.study.factors import RESERVED_NAMES, DesignFactor
from core.design.study.notation import read_factors, write_factor
from core.design.study.proposal import evident_mixture, looks_set, propose_factor, richest_model
from core.examples import DATA_SETS
from core.types import Floats
from ui.design.experiment.columns import RESPONSE, Runs, heading_of, is_measured, read_runs
from ui.design.experiment.form import DESCRIPTION, StudyForm, choice_keys
from ui.design.experiment.sheet import PLAN_COLUMN, read_description
from ui.design.inputs import given
from ui.design.results.examples import PASTED, PASTED_FACTORS, PUBLISHED
from ui.parts.tables.source import SOURCES, Data, data_from
from ui.parts.text import plural
from ui.shell import Page

# Headings that tell how the experiment was organised, and so are not proposed as factors.
_BOOKKEEPING = re.compile(
    r"(std|standard|run)? ?(order|run|no|id)s?|(blocks?|blk|day|date|batch|rep|replicate) ?\d*"
    r"|(whole|main)[ _]?plots?|wp|cent(er|re) ?pts?|pt ?type|notes?|comments?|remarks?|pattern",
    re.IGNORECASE,
)
REGION_CONFIRMED = "Every setting in these ranges is allowed"


@dataclass(frozen=True)
class Sheet:
    """`origin` says where the defaults came from: "example", "plan" or "columns"."""

    data: Data
    defaults: dict[str, str]
    origin: str


def sheet_input(page: Page) -> Sheet:
    """The table, before the controls that describe it, since it sets their defaults."""
    sources = {key: DATA_SETS[key].title for key in PUBLISHED} | SOURCES
    source = page.choice("sheet.source", "Run sheet", sources)
    help = "A row a run, with a column for each factor, the response, and perhaps a block."
    carried: dict[str, str] = {}
    try:
        data = data_from(page, source, "sheet", pasted=PASTED, fields=["made"], help=help)
        if PLAN_COLUMN in data.reading.names:
            cells = data.reading.labels(PLAN_COLUMN)
            carried = data.remember("plan", lambda: read_description(cells))
    finally:
        # Also while there is no file yet, so that a sheet's own plan replaces what a link brought.
        key = source if source in PUBLISHED else repr(carried)
        page.context("description", key, [*DESCRIPTION, "prior_mean", "dropped", "region"])
    if source in PUBLISHED:
        return Sheet(data, PUBLISHED[source], "example")
    if carried:
        return Sheet(data, carried, "plan")
    if _suits(data, read_factors(PASTED_FACTORS)):
        return Sheet(data, {"factors": PASTED_FACTORS, "model": "quadratic"}, "example")
    return Sheet(data, _proposal(data), "columns")


def describe(form: StudyForm, sheet: Sheet) -> bool:
    """The factors and the model. Returns whether the region is still only what the runs span."""
    page = form.page
    # A link's factors are the visitor's own word, unless it also says that they were proposed.
    stated = page.entered("factors") is not None and page.entered("region") is None
    form.describe_factors()
    if stated and sheet.origin == "columns":
        page.enter({"factors": form.text})
    proposed = sheet.origin == "columns" and page.entered("factors") is None
    confirmed = not proposed
    if proposed:
        page.hint("These factors are proposed from the sheet's columns. Check them.")
        confirmed = page.toggle("region", REGION_CONFIRMED)
    if sheet.origin == "columns" and form.factors:
        _suggest_model(form, sheet.data, proposed)
    form.describe_model()
    return not confirmed


def _suggest_model(form: StudyForm, data: Data, with_mixture: bool) -> None:
    """For a sheet from elsewhere, default to the largest model that its runs can estimate."""
    factors = form.factors

    def suggestion() -> dict[str, str]:
        with suppress(InputError):
            table = {
                factor.name: _cells(data, heading_of(data, factor.name))[:5000]
                for factor in factors
            }
            whole = [
                all(x == x and x != "" for x in row) for row in zip(*table.values(), strict=True)
            ]
            table = {n: [x for x, ok in zip(c, whole, strict=True) if ok] for n, c in table.items()}
            if any(whole):
                components, total = evident_mixture(factors, table)
                mixture = ",".join(choice_keys(components)) if total in (1, 100) else ""
                return {"model": richest_model(factors, table), "mixture": mixture}
        return {}

    found = data.remember(("model", form.text), suggestion)
    form.defaults = form.defaults | {"model": found.get("model", "main")}
    if with_mixture:
        form.defaults["mixture"] = found.get("mixture", "")


def runs_input(form: StudyForm, sheet: Sheet) -> Runs:
    page, data = form.page, sheet.data
    page.check()
    profile = data.reading.profiles.get("response")
    planned = {factor.name for factor in form.factors} | set(RESERVED_NAMES)
    if profile and profile.is_empty and planned.issuperset(data.reading.numeric_names):
        page.wait("Fill in the sheet's response column, and upload it again.")
    runs = read_runs(
        data, form.factors, response=RESPONSE["required"], ask_for_blocks=sheet.origin == "columns"
    )
    form.tables["sheet"] = runs
    return runs


def fit_input(page: Page, study: Study, runs: Runs, estimate_noise: bool) -> ResponseFit:
    """The fit. If it fails while rows lack a response, the message says so."""
    shown = ["to_frame()", "noise_sd", "important", "lack_of_fit"]
    arguments = study, runs.columns, runs.rows["response"]
    try:
        return page.run("fit", fit_responses, *arguments, estimate_noise=estimate_noise, show=shown)
    except InputError as error:
        if not (empty := runs.rows.selection.incomplete) or error.index is not None:
            raise
        cause = f"with {plural(empty, 'row')} still to be filled in, {error.cause}"
        raise InputError(error.field, cause) from None


def dropped_input(form: StudyForm) -> None:
    page = form.page
    shape = {n: form.options[n] for n in ("mixture", "constraints") if n in form.options}
    model = repr((form.text, form.model, shape))
    page.context("terms", repr(([f.name for f in form.factors], form.model)), ["dropped"])
    names: list[str] = []
    with page.attempt():
        names = page.cache.fetch(
            f"terms {model}", lambda: Study(form.text, form.model, **shape).plain.term_names
        )
    options = choice_keys([name for name in names if name != "intercept"])
    help = "Drop terms that are clearly small, the highest order first."
    keys = page.choices("dropped", "Terms to drop", options, [], help=help)
    form.options |= given(dropped=[options[key] for key in keys] or None)


def run_numbers(runs: Runs) -> tuple[list[int] | None, int]:
    """The sheet's own numbers for the runs that were used, and the last number that it has."""
    selection = runs.rows.selection
    table = selection.table
    with suppress(InputError):
        numbers = table.numbers("run")
        if (numbers % 1 == 0).all() and 0 <= numbers.min() <= numbers.max() < 1e9:
            return numbers[selection.rows].astype(int).tolist(), max(int(numbers.max()), table.rows)
    return None, table.rows


def _cells(data: Data, heading: str | None) -> Floats | list[str]:
    reading = data.reading
    if heading in reading.numeric_names:
        return reading.numbers(heading)
    return reading.labels(heading or "")


def _suits(data: Data, factors: list[DesignFactor]) -> bool:
    """Whether the table has these factors, within their ranges."""
    for factor in factors:
        if factor.name not in data.reading.names:
            return False
        if isinstance(factor, NumericFactor):
            numbers = data.reading.profiles[factor.name].present
            if ((numbers < factor.low) | (numbers > factor.high)).any():
                return False
    return True


def _proposal(data: Data) -> dict[str, str]:
    """Factors for the columns whose values repeat. The response is settled first."""
    from core.tables import assign_columns

    page, reading = data.page, data.reading
    entered = {role: page.entered(f"sheet.column.{role}") for role in ("block", "whole_plot")}
    response = page.entered("sheet.column.response")
    if response not in reading.names:
        role = replace(RESPONSE["required"], fits=lambda x: is_measured(x) and not looks_set(x))
        response = assign_columns(reading, [role]).columns.get("response")
        if response is None and page.entered("factors") is None:
            data.columns([role])  # asks, and ends the page
    spare = {
        name: profile
        for name, profile in reading.profiles.items()
        if name not in (response, PLAN_COLUMN, *entered.values(), *RESERVED_NAMES)
        and profile.heading and profile.levels > 1 and not _BOOKKEEPING.fullmatch(name)
        and not (profile.is_dates or profile.is_identifier or profile.is_counter)
    }  # fmt: skip
    numeric = [name for name in spare if name in reading.numeric_names]
    names = [
        name
        for name, profile in spare.items()
        if (looks_set(profile.present) if name in numeric else profile.repeats)
    ]
    lines = []
    for name in names or numeric:
        with suppress(InputError):
            lines.append(write_factor(propose_factor(name, _cells(data, name))))
    return {"factors": "\n".join(lines)}
