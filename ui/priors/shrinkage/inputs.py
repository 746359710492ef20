"""The data for one conjugate model: a summary, pasted values or an uploaded column."""

import math
from dataclasses import dataclass, replace
from typing import Any

from core import Beta, Model, NormalModel
from core.priors import Observations, observations
from core.probability import MODELS
from ui.parts.model import model_input
from ui.parts.tables.source import SOURCES, data_from
from ui.parts.text import num, plural
from ui.priors.roles import OBSERVATIONS
from ui.shell import Page

# The controls whose values belong to one model.
EVIDENCE_CONTROLS = ("n", "successes", "total", "mean", "sd")

# Made up, to show the form.
_PASTED = {
    "binomial": "0 1 0 0 1 1 0 0 0 1 0 0 0 0 1 0 1 0 0 1",
    "poisson": "3 1 4 2 4",
    "normal": "0.4 3.9 1.8 3.1",
    "exponential": "0.3 1.6 0.5 0.2 1.6",
}
_HELP = {
    "binomial": "One value a trial, in order: 1 and 0, yes and no, or any two values",
    "poisson": "One count for each period, in order",
    "normal": "The measurements, in order",
    "exponential": "The waiting times, in order",
}


@dataclass(frozen=True)
class Evidence:
    """`sample` is None for a summary. `identity` changes with the data; `phrase` names them."""

    model: Model[Any]
    total: float
    sample: Observations | None
    identity: str
    phrase: str = ""

    def track(self) -> tuple[float, float] | None:
        """Round ends for a slider of prior means, around the data's own estimate."""
        model = self.model
        if isinstance(model, NormalModel):
            step = 10.0 ** math.floor(math.log10(model.sd))
            centre = self.total / model.n if model.n else 0
            return _rounded(centre - 3 * model.sd, step), _rounded(centre + 3 * model.sd, step)
        usual = model.family is Beta and self.total >= model.n / 50
        if usual or self.total <= 0 or not model.n:
            return None
        decade = 10.0 ** min(max(round(math.log10(model.mle(self.total))), -14), 14)
        return decade / 10, decade * 10


def _rounded(value: float, step: float) -> float:
    return round(value / step) * step


def evidence_input(page: Page, name: str) -> Evidence:
    sources = {"summary": "A summary"} | SOURCES
    source = page.choice("data.source", "Data", sources, owns=["sd"])
    if source == "summary":
        n, total = _summary(page, name)
        return Evidence(model_input(page, name, n), total, None, f"{name} {n} {total}")
    fields = ["values", "total"]
    pasted = _PASTED[name].replace(" ", "\n")
    data = data_from(page, source, pasted=pasted, fields=fields, help=_HELP[name])
    rows = data.rows([replace(OBSERVATIONS[name], fields=["total"])])
    sample = page.run("sample", observations, name, rows["values"], show=["n", "total"])
    page.hint(f"{plural(sample.n, 'value')} with sum {num(sample.total, 6)}.")
    model = _measured(page, sample) if name == "normal" else MODELS[name](sample.n)
    return Evidence(model, sample.total, sample, name + rows.identity, rows.phrase)


def _measured(page: Page, sample: Observations) -> NormalModel:
    sd = page.optional_number(
        "sd",
        "Known sd of one measurement",
        low=1e-15,
        placeholder=f"From the sample, {num(sample.sd)}" if sample.sd else "Needed",
        help="Left empty, it is the sample's sd, widened to allow for its own uncertainty",
    )
    if sd is None and (sample.sd or 0) < 1e-15:
        page.wait("These values do not vary, so give the sd of one measurement.")
    return NormalModel(sample.n, sd or sample.sd or 0)


def _summary(page: Page, name: str) -> tuple[int, float]:
    with page.row():
        if name == "binomial":
            successes = page.integer("successes", "Successes", 7, fields=["total"])
            return page.integer("n", "Trials", 20), successes
        if name == "poisson":
            events = page.integer("total", "Total count", 14)
            return page.integer("n", "Periods", 5), events
        if name == "normal":
            mean = page.number("mean", "Sample mean", 2.3, step=0.1)
            n = page.integer("n", "Measurements", 4)
            return n, n * mean
        waited = page.number("total", "Total time", 4.2, 0, step=0.1)
        return page.integer("n", "Events", 5), waited
