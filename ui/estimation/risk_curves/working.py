"""The answer, the tables and the working of the risk curves page."""

import math
from collections.abc import Mapping, Sequence

from core import (
    BayesRule,
    BinomialModel,
    Constant,
    ExponentialModel,
    LinearRule,
    NormalModel,
    PoissonModel,
    Rule,
    SquaredLoss,
    TableRule,
    ZeroOneLoss,
)
from core.estimation import BayesLimit, Duel, RiskTerms, RuleComparison, Verdict
from ui.parts.blocks import Step, Table
from ui.parts.text import near, num

_LISTED = 6
_LAWS = {
    BinomialModel: "The number of successes S is binomial(n, θ), and the MLE is S/n.",
    PoissonModel: "The total count S is Poisson(nθ), and the MLE is S/n.",
    NormalModel: "The total S is normal with mean nθ and variance nσ², and the MLE is S/n.",
    ExponentialModel: "The total waiting time S is Gamma(n, rate θ), and the MLE is n/S.",
}


def answer(result: RuleComparison) -> str:
    worst, averages = result.least_worst, result.least_average
    if len(result.rules) == 1:
        ((name, entry),) = result.rules.items()
        return (
            f"**{name}** has a worst risk of **{num(entry.worst)}** for θ {span(result.bounds)}, "
            f"and an average of **{num(entry.average)}** under the prior."
        )
    first, second = "every rule's worst risk is **infinite**", ""
    if worst:
        first = f"{_has(worst)} the least worst risk ({num(result.worst[worst[0]])})"
    if averages:
        subject = " and" if averages == worst else f"; {_has(averages)}"
        second = (
            f"{subject} the least average under the prior ({num(result.averages[averages[0]])})"
        )
    last = _dominance(result)
    if result.bounds != result.model.family.support and "**" in last:
        last += " on this range"
    if endless := [name for name, e in result.rules.items() if math.isinf(e.risks.min())]:
        last = f"The risk of {_joined(endless)} is **infinite**"
    return f"For θ {span(result.bounds)}, {first}{second}. {last[0].upper()}{last[1:]}."


def remarks(result: RuleComparison, verdicts: Mapping[str, Verdict]) -> str:
    """What the figure alone would leave a reader to get wrong."""
    said = []
    if endless := [name for name, worst in result.worst.items() if math.isinf(worst)]:
        said.append(
            f"Infinite, not merely large, for {_joined(endless)}: some possible data, however "
            "rare, cost without limit. (A risk past 10³⁰⁸ also shows as ∞.)"
        )
    if "Minimax" in result.rules and _borrowed_minimax(result):
        said.append("The rule drawn as Minimax is minimax under squared loss only.")
    if isinstance(result.loss, ZeroOneLoss):
        said.append(
            "An error of exactly ε is a miss. The Bayes action is the centre of the most probable "
            "window, which is the mode only as ε → 0."
        )
        if 0 in result.worst.values():
            said.append("A risk below 10⁻³⁰⁸ shows as 0, and such risks are not compared.")
    if isinstance(result.model, NormalModel) and set(result.rules) == {"MLE", "Bayes"}:
        said.append("Weaken the prior, and the Bayes rule tends to the sample mean.")
    if "Constant" in verdicts and verdicts["Constant"].admissible:
        said.append(
            f"The constant ignores the data, yet it is admissible: {verdicts['Constant'].reason}."
        )
    return " ".join(said)


def summary(result: RuleComparison) -> Table:
    entries, width = result.rules.values(), result.bounds[1] - result.bounds[0]
    return Table(
        f"Worst risk for θ {span(result.bounds)}, and Bayes risk under the prior",
        {
            "Rule": list(result.rules),
            "Worst risk": [entry.worst for entry in entries],
            "At θ": [
                "any" if e.risks.min() >= e.worst * (1 - 1e-9) else near(e.worst_at, width / 10)
                for e in entries
            ],
            "Bayes risk": [entry.average for entry in entries],
        },
    )


def admissible(result: RuleComparison, verdicts: Mapping[str, Verdict]) -> Table:
    words = {True: "Yes: ", False: "No: ", None: "Open: "}
    beaten = [", ".join(entry.dominated_by) or "none shown" for entry in result.rules.values()]
    return Table(
        "Dominance and admissibility",
        {
            "Rule": list(result.rules),
            "Dominated on this range by": beaten,
            "Admissible?": [words[v.admissible] + v.reason for v in verdicts.values()],
        },
    )


def principles(result: RuleComparison) -> Table:
    model, loss = result.model, result.loss
    unbiased = "S/n, the MLE"
    if isinstance(model, ExponentialModel):
        unbiased = "(n − 1)/S" if model.n > 1 else "none exists for n = 1"
    shown = ["Best unbiased"] + ["MLE"] * (not isinstance(model, ExponentialModel))
    minimax = "depends on the range of θ: see the minimax page"
    if isinstance(model, NormalModel):
        minimax = "S/n plus the best shift for this loss, if θ is unbounded"
    elif isinstance(model, BinomialModel) and not _borrowed_minimax(result):
        minimax = "(S + √n/2)/(n + √n), for θ from 0 to 1"
    picks = (result.least_worst, result.least_average, [n for n in shown if n in result.rules])
    return Table(
        "The rule that each principle picks",
        {
            "Principle": ["Minimax", "Bayes", "Best unbiased"],
            "Asks for": ["least worst risk", "least average risk", "least variance without bias"],
            "Among the rules shown": [", ".join(names) or "none" for names in picks],
            "Among all rules": [minimax, loss.action_title, unbiased],
        },
    )


def crossings(pairs: Sequence[Duel]) -> Table:
    return Table(
        "Where each rule of a pair has the lower risk",
        {
            "First": [duel.first for duel in pairs],
            "Second": [duel.second for duel in pairs],
            "Curves cross at θ": [_listed(_places(d, d.crossings)) or "nowhere" for d in pairs],
            "First is lower": [stretches(duel, duel.first) for duel in pairs],
            "Second is lower": [stretches(duel, duel.second) for duel in pairs],
        },
    )


def stretches(duel: Duel, name: str) -> str:
    won = [" to ".join(_places(duel, stretch[:2])) for stretch in duel.won_by(name)]
    return _listed(won) or "nowhere"


def values(result: RuleComparison) -> Table:
    columns = {name: entry.risks for name, entry in result.rules.items()}
    return Table("Risk at each θ", {"θ": result.theta, **columns}, digits=6)


def limit(rules: BayesLimit) -> Table:
    return Table(
        "The sample mean against each prior's Bayes rule",
        {
            "Prior sd τ": rules.prior_sds,
            "Bayes rule's weight on the data": rules.weights,
            "Its Bayes risk": rules.bayes_risks,
            "The sample mean's excess": rules.mle_excess,
        },
    )


def steps(result: RuleComparison, terms: Mapping[str, RiskTerms]) -> list[Step]:
    model, loss, theta = result.model, result.loss, next(iter(terms.values())).theta
    settings = "".join(f", with {_symbol(key)} = {num(v)}" for key, v in vars(loss).items())
    tie = " An error of exactly ε is a miss." if isinstance(loss, ZeroOneLoss) else ""
    return [
        Step("The data", f"{_LAWS[type(model)]} Here n = {num(model.n)}."),
        Step(
            "The loss",
            f"It prices the estimate a when the truth is θ.{tie}",
            [f"L(θ, a) = {loss.formula}{settings}"],
        ),
        Step(
            "The rules",
            "Each turns S into an estimate d(S).",
            [f"{name}: {_formula(result, entry.rule)}" for name, entry in result.rules.items()],
        ),
        Step(
            "The risk at one θ",
            "Average the loss over every value of S, by a sum or an integral; nothing is "
            f"simulated. At θ = {num(theta)}:",
            [f"{name}: {_sum(result, parts)}" for name, parts in terms.items()],
        ),
        Step(
            "One number for each curve",
            f"The worst risk is the curve's top for θ {span(result.bounds)}. The Bayes risk is its "
            f"average over all θ under the prior, {law(result.prior)}.",
            [
                f"{name}: max R = {num(entry.worst)}, ∫ R dπ = {num(entry.average)}"
                for name, entry in result.rules.items()
            ],
        ),
        Step(
            "Dominance",
            "A rule dominates another if its risk is nowhere higher and somewhere lower. On the "
            f"{num(len(result.theta))} points drawn, {_dominance(result)}. That does not make a "
            "rule admissible: a rule that is not on screen may dominate it.",
        ),
    ]


def span(bounds: tuple[float, float]) -> str:
    low, high = (near(end, bounds[1] - bounds[0]) for end in bounds)
    return f"from {low} to {high}"


def law(prior: object) -> str:
    names = getattr(prior, "__dataclass_fields__", ())
    return f"{type(prior).__name__}({', '.join(num(getattr(prior, name)) for name in names)})"


def _borrowed_minimax(result: RuleComparison) -> bool:
    return isinstance(result.model, BinomialModel) and result.loss != SquaredLoss()


def _symbol(name: str) -> str:
    return "ε" if name == "epsilon" else name


def _formula(result: RuleComparison, rule: Rule) -> str:
    if isinstance(rule, TableRule):
        return _listed([f"d({x}) = {num(action)}" for x, action in enumerate(rule.actions)])
    if isinstance(rule, Constant):
        return num(rule.value)
    line, written = rule.line(result.model), []
    if isinstance(rule, BayesRule):
        written.append(f"{rule.loss.action_title}, prior {law(rule.prior)}")
    if line and (line.pull or line.offset or isinstance(rule, LinearRule)):
        offset = f" {'+−'[line.offset < 0]} {num(abs(line.offset))}" if line.offset else ""
        written.append(f"{near(line.weight, abs(line.pull))} × MLE{offset}")
    return " = ".join(written) or ("n/S" if isinstance(result.model, ExponentialModel) else "S/n")


def _sum(result: RuleComparison, terms: RiskTerms) -> str:
    if result.loss == SquaredLoss():
        split = f"{num(terms.variance)} + ({num(terms.bias)})²"
        return f"R = variance + bias² = {split} = {num(terms.risk)}"
    if not terms.totals:
        return f"R = ∫ L(θ, d(s)) p(s | θ) ds = {num(terms.risk)}"
    products = zip(terms.probabilities, terms.losses, strict=True)
    shown = " + ".join(f"{num(mass, 3)} × {num(loss, 3)}" for mass, loss in products)
    which = ", ".join(num(total) for total in terms.totals)
    return f"R = Σ P(S) × L = {shown} (S = {which}) + the rest = {num(terms.risk)}"


def _dominance(result: RuleComparison) -> str:
    beaten = {name: e.dominated_by for name, e in result.rules.items() if e.dominated_by}
    if not beaten:
        return "no rule shown dominates another"
    for winner in result.rules:
        if all(winner in winners for winners in beaten.values()):
            return f"{winner} **dominates** {_joined(list(beaten))}"
    return f"{_joined(list(beaten))} are **dominated**"


def _has(names: Sequence[str]) -> str:
    return _joined([f"**{name}**" for name in names]) + (" has" if len(names) == 1 else " share")


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _listed(items: Sequence[str]) -> str:
    more = f", and {len(items) - _LISTED} more" if len(items) > _LISTED else ""
    return ", ".join(items[:_LISTED]) + more


def _places(duel: Duel, points: Sequence[float]) -> list[str]:
    """With the digits that tell the ends of the narrowest stretch apart."""
    widths = [stretch.high - stretch.low for stretch in duel.stretches]
    return [near(point, max(min(widths), 1e-7 * sum(widths)), 5) for point in points]
