"""The folded sections that test a prior, weigh a hypothesis and plan more data."""

import math
from dataclasses import replace
from typing import Any

from core import (
    Discrete,
    Distribution,
    Improper,
    Model,
    Normal,
    NormalModel,
    forecast,
    plan_sample,
    prior_sensitivity,
)
from core.priors import (
    NormalPosterior,
    NumericalUpdate,
    Shrinkage,
    bayes_factor_curve,
    normal_sensitivity,
    weigh_hypothesis,
)
from ui.parts.text import num, plural
from ui.priors.checks import figures, working
from ui.priors.checks.inputs import conclusion_input, hypothesis_input, plan_input
from ui.priors.densities import one_density
from ui.priors.shrinkage.analysis import Analysis
from ui.priors.shrinkage.sections import NEEDS_CONJUGATE
from ui.priors.wording import chance, with_interval
from ui.shell import Page


def predictive(page: Page, analysis: Analysis) -> None:
    update, prior, model = analysis.update, analysis.prior, analysis.evidence.model
    if isinstance(update, NumericalUpdate):
        page.say(NEEDS_CONJUGATE)
        return
    if isinstance(prior, Improper):
        page.note("An improper prior predicts nothing, so no data can surprise it.")
    elif isinstance(update, NormalPosterior):
        tail = chance(update.conflict_tail)
        page.say(f"The prior gave a sample mean as far out as yours a chance of **{tail}**.")
    elif analysis.foreseen:
        before = page.run("before", forecast, model, prior, update.mass, show=["interval"])
        page.say(working.surprise(before, analysis.foreseen, update.total))
        page.figure(figures.predictive(before, update.total))
    with page.row():
        future = page.integer("future", "Further observations", max(model.n, 1), 1)
    if isinstance(update, NormalPosterior):
        mean = page.run("next_mean", NormalPosterior.next_mean, update, future, show=[""])
        found = with_interval(mean.mean, mean.equal_tails(update.mass), update.mass)
        subject = f"The mean of the next {plural(future, 'measurement')}"
        page.say(f"{subject} follows Student's t, about {found}.")
        page.figure(one_density("Posterior predictive", subject, mean, update.mass))
        return
    arguments = replace(model, n=future), update.posterior, update.mass
    ahead = page.run("ahead", forecast, *arguments, show=["mean", "interval"])
    page.say(working.outlook(ahead))
    page.figure(figures.predictive(ahead))


def sensitivity(page: Page, analysis: Analysis) -> None:
    update, evidence = analysis.update, analysis.evidence
    if isinstance(update, NumericalUpdate) and (evidence.estimated_sd or not evidence.model.n):
        page.say(NEEDS_CONJUGATE)
        return
    conclusion = conclusion_input(
        page, update.likelihood or analysis.posterior, analysis.estimate[1]
    )
    shown = ["value", "flip_mean"]
    if isinstance(update, NormalPosterior):
        found = page.run("sensitivity", normal_sensitivity, update, *conclusion, show=shown)
    else:
        prior = update.prior if isinstance(update, Shrinkage) else Improper()
        arguments = evidence.model, prior, evidence.total, *conclusion
        found = page.run("sensitivity", prior_sensitivity, *arguments, show=shown)
    if isinstance(update, NumericalUpdate):
        page.say("Your prior is not conjugate, so it has no place on this map of those that are.")
    else:
        page.say(working.sensitivity(found))
    page.figure(figures.sensitivity(found, evidence.model))


def hypothesis(page: Page, analysis: Analysis) -> None:
    update, prior, model = analysis.update, analysis.prior, analysis.evidence.model
    if isinstance(prior, Improper):
        page.say("A Bayes factor needs a proper prior: an improper one predicts no data.")
        return
    null, test = hypothesis_input(page, model, prior)
    found = page.run("hypothesis", weigh_hypothesis, update, null, test, show=["bf01"])
    page.say(working.hypothesis(found))
    if model.n and (not isinstance(update, NumericalUpdate) or not analysis.evidence.estimated_sd):
        curve = page.run("bayes_factors", bayes_factor_curve, update, model, null, test)
        if len(curve.strengths) and math.isfinite(found.log_bf01):
            page.figure(figures.bayes_factors(curve, found, model))
            page.note(working.dependence(curve, test))


def planning(page: Page, analysis: Analysis) -> None:
    update = analysis.update
    prior = analysis.prior if isinstance(analysis.prior, Distribution) else None
    if isinstance(update, NumericalUpdate):
        prior = None
        if isinstance(update.posterior, Discrete) or math.isinf(update.posterior.sd):
            page.say(NEEDS_CONJUGATE)
            return
    model, now, caveat = _known_now(analysis)
    belief, loss, cost = plan_input(page, model, prior, now)
    arguments = model, belief, loss, cost
    plan = page.run("plan", plan_sample, *arguments, show=["best_n"], busy="Trying each n")
    page.say(working.plan(plan, loss, further=belief is now))
    if caveat:
        page.note(caveat)
    page.figure(figures.cost(plan, loss))
    page.figure(figures.gain(plan))
    page.table(working.plan_table(plan))


def _known_now(analysis: Analysis) -> tuple[Model[Any], Distribution, str]:
    """A conjugate model and posterior to plan from, and how they differ from the true ones."""
    update, model = analysis.update, analysis.evidence.model
    if isinstance(update, Shrinkage):
        return model, update.posterior, ""
    if isinstance(update, NormalPosterior):
        sd = float(update.variance.centre) ** 0.5
        now = Normal(update.mu.mean, sd / (update.n + update.prior.strength) ** 0.5)
        caveat = f"The plan takes the sd of one measurement as known, at its estimate {num(sd)}."
        return NormalModel(model.n, sd), now, caveat
    caveat = "The plan uses the conjugate distribution with the posterior's mean and variance."
    return model, model.family.matching(update.posterior), caveat
