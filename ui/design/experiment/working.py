"""The answers, the working and the tables for experiments with named factors."""

import math

import numpy as np

from core import DESIGN_CRITERIA, NumericFactor, Study
from core.design import Efficiencies, ResponseFit, RunPlan, ScoredDesign
from core.types import Floats
from ui.design.curves.working import (
    CRUMB,
    at_least,
    bound_step,
    criterion_step,
    posterior_step,
    proved,
)
from ui.parts.blocks import Step, Table
from ui.parts.text import literal, num, percent, plural


def plan_answer(plan: RunPlan) -> str:
    settings = plural(int((plan.counts > CRUMB * plan.runs).sum()), "setting")
    what = f"{plural(plan.runs, 'run')} at {settings}" if plan.exact else f"weights on {settings}"
    return (
        f"Make the **{what}** listed below to estimate {plural(len(plan.study.names), 'term')}. "
        f"The design is provably **{proved(plan.efficiency_bound)} "
        f"{plan.criterion}-efficient**."
    )


def score_answer(design: ScoredDesign, found: Efficiencies) -> str:
    name = found.criteria[0]
    return (
        f"Your {plural(design.runs, 'run')} are **{percent(found.relative[0, 0])} "
        f"{name}-efficient** against the best design found with as many, and at least "
        f"{at_least(found.certified[0])} against any design on the candidate settings."
    )


def fit_answer(fit: ResponseFit) -> str:
    clear = [
        (abs(mean) / sd, name)
        for name, mean, sd, low, high in zip(
            fit.names, fit.mean, fit.sd, fit.low, fit.high, strict=True
        )
        if name != "intercept" and not low <= 0 <= high
    ]
    names = ", ".join(literal(name, 40) for _, name in sorted(clear, reverse=True)[:4])
    found = (
        f"**{plural(len(clear), 'term')} clearly other than zero**: {names}"
        if clear
        else "**no term clearly other than zero**"
    )
    source = "as given" if math.isinf(fit.spare_runs) else "from the residuals"
    if fit.spare_runs < 3:
        source = f"from only {plural(round(fit.spare_runs), 'spare run')}, so intervals are wide"
    return (
        f"The {plural(len(fit.observed), 'run')} show {found}{' and more' * (len(clear) > 4)}. "
        f"The noise sd is {num(fit.noise_sd, 3)}, {source}."
    )


def study_steps(study: Study) -> list[Step]:
    coding = [
        f"{f.name}: −1 at {num(f.low, 10)}, 1 at {num(f.high, 10)}"
        if isinstance(f, NumericFactor)
        else f"{f.name}[level]: 1 at that level, −1 at {f.levels[-1]}, else 0"
        for f in study.terms.factors
    ]
    return [
        Step(
            "Code the factors",
            "Coefficients refer to these codes, so units change nothing.",
            coding,
        ),
        Step(
            "Write the model",
            f"It has {plural(len(study.names), 'term')}, in the order that a prior, Λ and c follow."
            + " Those leave out the blocks." * study.blocked,
            [f"f = ({', '.join(study.names)})"],
        ),
    ]


def plan_steps(plan: RunPlan) -> list[Step]:
    study = plan.study
    method = (
        "Several searches exchange one run at a time, each taking its best move that does not "
        "undo a recent one."
        if plan.exact
        else "Newton steps improve the weights on a few settings, and those that most violate "
        "the equivalence theorem join them."
    )
    return [
        *study_steps(study),
        posterior_step(study.noise_sd, bool(len(study.prior))),
        criterion_step(plan.criterion),
        Step("Search", f"{region_words(study)} {method}"),
        bound_step(plan.criterion, plan),
    ]


def region_words(study: Study) -> str:
    region = study.region
    if region.listed:
        return (
            f"The runs and the bound range over {plural(len(region.points), 'candidate setting')}."
        )
    size = math.prod(map(len, region.levels))
    return (
        f"The runs and the bound range over a grid of {num(float(size))} settings, which is never "
        "built. The bound there ignores constraints, and may be far below the true efficiency."
    )


def score_steps(design: ScoredDesign, found: Efficiencies) -> list[Step]:
    name = found.criteria[0]
    ratio = "exp((best − yours) / terms)" if name == "D" else "best / yours"
    return [
        *study_steps(design.study),
        posterior_step(design.study.noise_sd, bool(len(design.study.prior))),
        criterion_step(name),
        Step(
            "Compare with the best design of the same size",
            f"Yours has the value {num(design.values[name], 6)}. {region_words(design.study)}",
            [f"{ratio} = {percent(found.relative[0, 0])}"],
        ),
    ]


def fit_steps(fit: ResponseFit) -> list[Step]:
    noise = f"You gave the noise sd σ = {num(fit.noise_sd)}, so the intervals are normal."
    if math.isfinite(fit.spare_runs):
        noise = (
            f"The least-squares residuals give σ = {num(fit.noise_sd)} on {num(fit.spare_runs)} "
            "degrees of freedom, so the intervals use Student's t."
        )
    return [
        *study_steps(fit.study),
        Step("Take the noise", noise),
        Step(
            "Condition on the responses",
            "A has a row f(x)ᵀ for each run. Without a prior Σ₀⁻¹ = 0, and this is least squares.",
            ["Σ = (AᵀA/σ² + Σ₀⁻¹)⁻¹", "μ = Σ (Aᵀy/σ² + Σ₀⁻¹μ₀)"],
        ),
        Step("Plan the next runs", "This posterior is the prior for the runs that follow."),
    ]


def run_sheet(plan: RunPlan) -> Table:
    if plan.exact:
        blank = {"response": [""] * len(plan.sheet["run"])}
        return Table("Run sheet", plan.sheet | blank, digits=10)
    shown = np.flatnonzero(plan.counts > CRUMB * plan.runs)
    return Table(
        "Weights", {name: [cells[i] for i in shown] for name, cells in plan.sheet.items()}, digits=7
    )


def terms_table(design: ScoredDesign, power: Floats) -> Table:
    columns = {"Term": design.study.names, "Standard error": design.standard_errors}
    return Table("Precision and power of each term", columns | {"Power (%)": 100 * power}, digits=3)


def power_note(design: ScoredDesign) -> str:
    test = f"Power is that of a two-sided t test on {num(design.spare_runs)} degrees of freedom."
    if len(design.study.prior):
        test = "Power is the chance that the credible interval leaves out zero."
    elif design.spare_runs < 1:
        test = "No run is spare for estimating the noise, so power takes its sd as known."
    return f"{test} A factor's coefficient is half the change from its low end to its high."


def gain_sentence(design: ScoredDesign) -> str:
    gain = design.information_gain
    if math.isinf(gain):
        return "The expected information gain is infinite without a prior. Give one to see it."
    return (
        f"The expected information gain is **{num(gain)} nats** ({num(gain / math.log(2))} bits)."
    )


def efficiency_table(found: Efficiencies) -> Table:
    names = [
        "This design",
        *(f"{name}-optimal" for name in found.criteria),
        "This design, proved at least",
    ]
    cells = 100 * np.vstack([found.relative, np.floor(found.certified * 1000 + 1e-6) / 1000])
    columns = dict(zip(found.criteria, cells.T, strict=True))
    return Table("Efficiency under each criterion (%)", {"Design": names, **columns}, digits=3)


def criteria_table(values: dict[str, float] | None = None) -> Table:
    entries = DESIGN_CRITERIA.values()
    columns = {
        "Criterion": list(DESIGN_CRITERIA),
        "Minimise": [entry.formula for entry in entries],
        "The loss behind it": [entry.loss for entry in entries],
    }
    found = {"This design": [values.get(name) for name in DESIGN_CRITERIA]} if values else {}
    return Table("The loss behind each criterion", columns | found)


def posterior_table(fit: ResponseFit) -> Table:
    columns = {"Term": fit.names, "Mean": fit.mean, "Sd": fit.sd, "From": fit.low, "To": fit.high}
    return Table(f"The posterior, with {percent(fit.mass)} intervals", columns, digits=5)
