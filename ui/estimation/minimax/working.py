"""The answer, the tables and the working of the minimax page."""

import math

from core import Beta, DensityPrior, DiscretePrior, SquaredLoss
from core.estimation import Duel, Minimax, RuleComparison, RuleGraph
from ui.estimation.risk_curves.working import law, span, stretches
from ui.parts.blocks import Step, Table
from ui.parts.text import near, num, percent, plural

_SANDWICH = Step(
    "Trap the answer between two bounds",
    "No rule's average under a prior is below that prior's Bayes risk, and no worst case is below "
    "an average. So every prior gives a lower bound, and every rule an upper bound.",
    ["r(π, Bayes rule of π) ≤ minimax risk ≤ max R(θ, d)"],
)
BASES = {
    "constant risk": "a theorem: a Bayes rule with constant risk is minimax",
    "flat limit": "a theorem: a constant risk that Bayes risks approach is minimax",
    "unbounded": "a theorem: the Bayes risks of ever larger θ grow without limit",
    "two points": "a theorem: data can hardly tell the two ends of so narrow a range apart",
    "duality": "duality: the lower is a prior's Bayes risk, and the upper a rule's worst risk, "
    "found on a grid of θ with its peaks refined (in floating point, not interval arithmetic)",
}


def answer(result: Minimax, view: RuleComparison, duel: Duel | None) -> str:
    if duel is None:
        return (
            "The minimax risk is **infinite**: the data get noisier as θ grows, so every rule's "
            "risk is unbounded. Say how large θ can be, and there is a best rule."
        )
    if result.bounds[0] == result.bounds[1]:
        return f"θ is known to be {num(result.bounds[0])}. Say so, and the risk is **0**."
    mle = view.worst["MLE"]
    if not duel.won_by("Minimax"):
        return f"The **MLE is minimax** here, with a worst risk of **{num(result.upper)}**."
    worst, against = (near(value, abs(mle - result.upper)) for value in (result.upper, mle))
    where = f"for θ from {stretches(duel, 'Minimax')}"
    if not duel.won_by("MLE"):
        where = "at every θ of the range"
    elif len(duel.won_by("Minimax")) > 2:
        low, high, _ = max(duel.won_by("Minimax"), key=lambda stretch: stretch.high - stretch.low)
        ends = " to ".join(near(end, high - low, 3) for end in (low, high))
        where = f"for θ from {ends}, and in some shorter stretches"
    return (
        f"The minimax rule's worst risk is **{worst}**, against the MLE's {against}. "
        f"It beats the MLE {where}."
    )


def certificate(result: Minimax) -> str:
    if math.isinf(result.upper):
        return f"This rests on {BASES[result.basis]}."
    if result.lower == result.upper:
        return f"Lower and upper bound meet at {num(result.upper, 7)}, by {BASES[result.basis]}."
    low, high = _bounds(result)
    return (
        f"The minimax risk lies between {low} and {high}, a relative gap of {num(result.gap, 2)}. "
        f"The bounds rest on {BASES[result.basis]}."
    )


def steps(result: Minimax, view: RuleComparison, duel: Duel | None) -> list[Step]:
    if duel is None:
        return [_SANDWICH, _unbounded(result)]
    if result.basis == "constant risk":
        return [_SANDWICH, *_constant_risk(result, view, duel)]
    if result.basis == "flat limit":
        return [_SANDWICH, *_flat_limit(result)]
    low, high = _bounds(result)
    action = f"the {result.loss.action_title}"
    return [
        _SANDWICH,
        Step(
            "Nature's best prior",
            f"A search over priors for θ {span(result.bounds)} ends with {describe(result)}. "
            f"Against it the best estimate is {action}, which still loses on average:",
            [f"lower bound = r(π) = {low}"],
        ),
        Step(
            "The statistician's best rule",
            "The rule found has its highest risk, near enough, wherever that prior puts weight.",
            [f"upper bound = max R(θ, d) = {high}", f"the MLE's = {num(view.worst['MLE'], 7)}"],
        ),
        Step(
            "The gap",
            f"No rule can improve on this one's worst risk by more than this share. The bounds "
            f"rest on {BASES[result.basis]}.",
            [f"({high} − {low})/{high} = {num(result.gap, 2)}"],
        ),
    ]


def describe(result: Minimax) -> str:
    prior = result.prior
    if isinstance(prior, DiscretePrior):
        return f"weights on {plural(len(prior.support), 'point')}"
    if isinstance(prior, DensityPrior):
        low, high = (percent(weight) for weight in prior.end_weights.round(7))
        return f"a density, with {low} more at its lower end and {high} at its upper end"
    return law(prior)


def prior_table(prior: DiscretePrior | DensityPrior) -> Table:
    title = "The least favourable prior"
    if isinstance(prior, DiscretePrior):
        return Table(title, {"θ": prior.support, "Probability": prior.weights}, digits=6)
    return Table(title, {"θ": prior.points, "Density": prior.density}, digits=6)


def rule_table(graph: RuleGraph) -> Table:
    totals = {} if graph.totals is None else {"Total count": graph.totals}
    columns = totals | {"MLE": graph.estimates, "Minimax estimate": graph.actions}
    return Table("The minimax rule", columns, digits=6)


def _bounds(result: Minimax) -> tuple[str, str]:
    spread = result.upper - result.lower
    return near(result.lower, spread), near(result.upper, spread)


def _constant_risk(result: Minimax, view: RuleComparison, duel: Duel) -> list[Step]:
    assert isinstance(result.prior, Beta)
    n, half, value = num(result.model.n), result.prior.a, num(result.upper)
    a, size = num(half), near(result.model.n + 2 * half, half)
    return [
        Step(
            "Try the prior Beta(√n/2, √n/2)",
            f"With n = {n} it is {law(result.prior)}. Its Bayes rule is the posterior mean.",
            [f"d(x) = (x + √n/2)/(n + √n) = (x + {a})/{size}"],
        ),
        Step(
            "Its risk does not depend on θ",
            "The squared bias grows towards the ends exactly as fast as the variance falls.",
            [
                "R = variance + bias² = [nθ(1 − θ) + n(½ − θ)²]/(n + √n)²",
                f"= 1/(4(1 + √n)²) = 1/(4 × {num(1 + 2 * half)}²) = {value}",
            ],
        ),
        Step(
            "So the bounds meet",
            f"A constant risk is its own average and its own maximum. Both bounds are {value}: the "
            "rule is minimax and the prior least favourable, under squared loss only.",
        ),
        Step(
            "Against the MLE",
            f"The MLE's risk θ(1 − θ)/n peaks at {num(view.worst['MLE'])}. It is the higher of the "
            "two only near ½, in a region that narrows as n grows.",
            [f"|θ − ½| < √(1 + 2√n)/(2(1 + √n)): θ from {stretches(duel, 'Minimax')}"],
        ),
    ]


def _flat_limit(result: Minimax) -> list[Step]:
    squared = result.loss == SquaredLoss()
    return [
        Step(
            "The sample mean has constant risk",
            "Its error has the same normal law at every θ.",
            [f"upper bound = {'σ²/n' if squared else 'σ√(2/(πn))'} = {num(result.upper)}"],
        ),
        Step(
            "Wider priors close the gap",
            "The Bayes risk under a prior of sd τ rises to that constant as τ grows, also if θ is "
            "bounded on one side. No proper prior attains it. Bound θ on both sides, and a better "
            "rule exists.",
            ["posterior variance = 1/(n/σ² + 1/τ²) → σ²/n"],
        ),
    ]


def _unbounded(result: Minimax) -> Step:
    error = "√(θ/n)" if result.model.title == "Poisson" else "θ/√n"
    return Step(
        "The lower bound has no limit",
        f"Near θ the data cannot tell apart values that lie within about {error} of each other. A "
        "prior on two such values forces an error of that size, and θ can be as large as you like.",
        [f"{error} → ∞, so the minimax risk is ∞"],
    )
