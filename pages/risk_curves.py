"""Which estimator does best, and where?"""

from core import NormalModel, SquaredLoss, compare_rules, duels
from core.estimation import (
    bayes_limit,
    judge_rules,
    risk_relative_to_mle,
    risk_terms,
    variance_and_squared_bias,
)
from ui.estimation.inputs import RULES, THETA_CONTROLS, range_input, rules_input, sample_size
from ui.estimation.risk_curves import figures, working
from ui.parts.loss import loss_input
from ui.parts.model import model_input, model_name
from ui.parts.prior import FORMS, conjugate_forms, convert_prior, prior_by_mean, prior_by_parameters
from ui.shell import Example, open_page

ONE_NORMAL = {"model": "normal", "n": "1", "sd": "1", "prior_mean": "0", "prior_strength": "1"}
WAITS = {"model": "exponential", "n": "5"}

page = open_page("risk_curves")
page.examples(
    {
        "twenty_trials": Example("Four rules for 20 trials", {}),
        "constant_seven": Example(
            "Always say 7: admissible, useless",
            ONE_NORMAL | {"rules": "mle,constant", "constant": "7", "low": "0", "high": "14"},
        ),
        "inadmissible": Example(
            "An inadmissible MLE and what beats it",
            WAITS | {"rules": "mle,unbiased,linear", "weight": "0.6", "target": "0"},
        ),
        "limit_of_bayes": Example(
            "d(y) = y, a limit of Bayes rules",
            ONE_NORMAL | {"rules": "mle,bayes", "low": "-4", "high": "4", "open": "limit"},
        ),
        "infinite": Example(
            "Infinite risk under LINEX loss", WAITS | {"loss": "linex", "rules": "mle,bayes,mean"}
        ),
        "near_misses": Example(
            "Zero-one loss and its ties", {"loss": "zero_one", "rules": "mle,bayes"}
        ),
        "typed": Example(
            "A rule typed as a table",
            {"n": "4", "rules": "mle,minimax,table", "table": "0.1 0.3 1/2 0.7 0.9"},
        ),
    }
)
model = model_input(page, model_name(page, owns=THETA_CONTROLS), sample_size(page, 20))
loss = loss_input(page)
chosen = page.choices("rules", "Rules", RULES, ["mle", "bayes", "minimax", "constant"])
rule_place = page.place.container()
with page.more("Range of θ, prior and axis"):
    bounds = range_input(page, model, loss)
    log = page.toggle("log", "Logarithmic risk axis")
    by_parameters = page.choice("prior_form", "Prior given by", FORMS) == "parameters"
    convert_prior(page, conjugate_forms(model))
    typed_prior = prior_by_parameters(page, model) if by_parameters else None
prior = typed_prior or prior_by_mean(page, model)
with page.within(rule_place):
    rules = rules_input(page, chosen, model, loss, prior)

result = page.run(
    "result", compare_rules, model, rules, loss, bounds, prior,
    show=["worst", "averages"], busy="Adding up the risks",
)  # fmt: skip
verdicts = page.run("verdicts", judge_rules, result)
page.answer(working.answer(result))
page.figure(figures.risks(result, log))
if remarks := working.remarks(result, verdicts):
    page.note(remarks)
page.working(lambda: working.steps(result, page.run("terms", risk_terms, result)))


@page.section("summary", "Worst risk, Bayes risk, and what each principle picks")
def _() -> None:
    page.table(working.summary(result))
    page.table(working.admissible(result, verdicts))
    page.note(
        "Not being dominated by the rules on screen does not make a rule admissible, so the last "
        "column says yes or no only where a theorem does."
    )
    page.table(working.principles(result))
    if page.used["loss"] in ("squared", "absolute"):
        problem = {key: page.used[key] for key in ("model", "n", "sd", "loss") if key in page.used}
        page.link("minimax", "Solve for the minimax rule", **problem)


@page.section("crossings", "Where the curves cross, and risk relative to the MLE")
def _() -> None:
    if len(rules) > 1:
        pairs = page.run("pairs", duels, result, show=[""], busy="Finding the crossings")
        page.table(working.crossings(pairs))
    page.figure(figures.relative(result, page.run("ratios", risk_relative_to_mle, result)))


def show_parts() -> None:
    page.say("Under squared loss, risk = variance + bias². Shrinking trades one for the other.")
    for figure in figures.parts(result, page.run("parts", variance_and_squared_bias, result)):
        page.figure(figure)


def show_limit() -> None:
    limit = page.run("limit", bayes_limit, model, loss, prior, result.theta, show=["mle_excess"])
    page.say(
        "Under every proper prior the sample mean has a higher Bayes risk than that prior's own "
        "rule, so it is Bayes for none. Under squared loss the excess vanishes as the prior "
        "widens: for one measurement of sd 1 it is 1/(1 + τ²)."
    )
    page.figure(figures.limit(result, limit))
    page.table(working.limit(limit))


if loss == SquaredLoss():
    page.section("parts", "Variance and squared bias")(show_parts)
if isinstance(model, NormalModel):
    page.section("limit", "The sample mean as a limit of Bayes rules")(show_limit)


@page.section("values", "The curves in numbers")
def _() -> None:
    page.table(working.values(result))
