"""How far should a prior pull my estimate?"""

from dataclasses import replace

import core
from ui.parts.loss import loss_with_parameter
from ui.parts.model import model_name
from ui.priors.checks import figures as check_figures
from ui.priors.checks import working as checks
from ui.priors.checks.inputs import conclusion_input, plan_input, suited_losses
from ui.priors.prior_forms import any_prior, with_doubt
from ui.priors.shrinkage import figures, working
from ui.priors.shrinkage.inputs import EVIDENCE_CONTROLS, evidence_input
from ui.shell import Example, open_page

CONFLICT = {"successes": "13", "prior_mean": "0.15", "prior_strength": "40", "mix_weight": "0.2"}
ELICITED = {"prior_form": "quantiles"}
NOTHING = {"successes": "0", "prior_form": "jeffreys"}

page = open_page("shrinkage")
page.examples(
    {
        "seven_of_twenty": Example("7 of 20, prior Beta(2, 3)", {}),
        "quantiles": Example("90% sure between 0.1 and 0.4", ELICITED),
        "robust": Example("A robust prior, contradicted", CONFLICT),
        "no_successes": Example("No successes yet, Jeffreys prior", NOTHING),
        "in_order": Example("Trial by trial", {"data.source": "paste", "open": "sequence"}),
        "counts": Example("14 events in 5 weeks (made up)", {"model": "poisson"}),
        "measurements": Example("Four measurements (made up)", {"model": "normal"}),
        "waiting": Example("Five waiting times (made up)", {"model": "exponential"}),
    }
)
name = model_name(page, owns=[*EVIDENCE_CONTROLS, "threshold", "cost"])
evidence = evidence_input(page, name)
model, total = evidence.model, evidence.total
prior = any_prior(page, model, track=evidence.track())
with page.more("Robust mixture, intervals"):
    prior = with_doubt(page, model, prior)
    mass = page.number("mass", "Probability in the intervals", 0.95, 0.01, 0.9999, step=0.01)

shown = ["posterior", "posterior.mean", "interval", "weight", "prior_worth"]
result = page.run("result", core.shrink, model, prior, total, mass, show=shown)
after, proper = result.posterior, None if isinstance(prior, core.Improper) else prior
foreseen = None
if proper and model.n:
    foreseen = page.run("foreseen", core.surprise, model, proper, total, show=["tail"])
page.answer(working.answer(result, foreseen) + evidence.phrase)
page.figure(figures.update(result, evidence.identity))
page.working(lambda: working.steps(result))


@page.section("summary", "The posterior in numbers, and the best estimate under each loss")
def _() -> None:
    page.table(working.summary(page.run("summary", core.summarise, after, mass, show=[""]), after))
    with page.row():
        losses = [loss_with_parameter(page, key) for key in suited_losses(model)]
    actions = page.run("actions", core.priors.bayes_actions, after, losses, show=[""])
    page.table(working.actions(losses, actions, after))


@page.section("weight", "The prior's worth, and the data's weight against n")
def _() -> None:
    if proper is None:
        page.say("An improper prior is worth no observations: the data carry all the weight.")
        return
    size = page.run("information_worth", core.priors.information_size, model, proper, show=[""])
    page.say(working.worth(result, size))
    if isinstance(proper, core.Mixture):
        page.table(working.components(result))
    page.figure(
        figures.weight(result, page.run("curve", core.priors.weight_curve, model, proper, total))
    )


@page.section("predictive", "What the prior expected, and what comes next")
def _() -> None:
    if proper and foreseen:
        before = page.run("before", core.forecast, model, proper, mass, show=["interval"])
        page.say(checks.surprise(before, foreseen, total))
        page.figure(check_figures.predictive(before, total))
    elif proper is None:
        page.note("An improper prior predicts nothing, so no data can surprise it.")
    with page.row():
        future = page.integer("future", "Further observations", max(model.n, 1), 1)
    coming = replace(model, n=future)
    ahead = page.run("ahead", core.forecast, coming, after, mass, show=["mean", "interval"])
    page.say(checks.outlook(ahead))
    page.figure(check_figures.predictive(ahead))


@page.section("sensitivity", "Would another prior change the conclusion?")
def _() -> None:
    arguments, shown = (
        (model, prior, total, *conclusion_input(page, result.likelihood or after)),
        ["value", "flip_mean"],
    )
    found = page.run("sensitivity", core.prior_sensitivity, *arguments, show=shown)
    page.say(checks.sensitivity(found))
    page.figure(check_figures.sensitivity(found, model))


@page.section("sequence", "The posterior, observation by observation")
def _() -> None:
    if evidence.sample is None:
        page.say("A summary has no order. Under **Data**, paste or upload the values in order.")
        return
    path = page.run("path", core.priors.posterior_path, model, prior, evidence.sample.values, mass)
    page.figure(figures.path(path, result, evidence.identity))
    page.table(working.path(path, mass))


@page.section("planning", "How many observations are worth their cost?")
def _() -> None:
    belief, loss, cost = plan_input(page, model, proper, after)
    arguments = model, belief, loss, cost
    plan = page.run("plan", core.plan_sample, *arguments, show=["best_n"], busy="Trying each n")
    page.say(checks.plan(plan, loss, further=belief is after))
    page.figure(check_figures.cost(plan, loss))
    page.figure(check_figures.gain(plan))
    page.table(checks.plan_table(plan))
