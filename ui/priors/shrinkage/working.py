"""The answer, the working and the tables of the shrinkage page."""

from collections.abc import Sequence
from typing import Any

from core import Distribution, Improper, Loss, Mixture, NormalModel
from core.priors import PosteriorPath, PosteriorSummary, Shrinkage, Surprise
from ui.parts.blocks import Step, Table
from ui.parts.distribution import distribution_text
from ui.parts.text import near, num, percent, plural
from ui.priors.wording import NOUNS, digits_for, prior_text, span_text

# The posterior, the prior's worth and the data's weight; S is the total.
_RULES = {
    "Binomial": ("Beta(a + S, b + n − S)", "a + b", "n/(a + b + n)"),
    "Poisson": ("Gamma(a + S, rate b + n)", "b", "n/(b + n)"),
    "Normal": ("N((μ₀/τ² + S/σ²)/P, sd 1/√P), P = 1/τ² + n/σ²", "σ²/τ²", "(n/σ²)/(1/τ² + n/σ²)"),
    "Exponential": ("Gamma(a + n, rate b + S)", "a", "S/(b + S)"),
}


def answer(result: Shrinkage, foreseen: Surprise | None) -> str:
    law = result.posterior
    opening = (
        f"The estimate is **{near(law.mean, law.sd)}** "
        f"({percent(result.mass)} interval {span_text(result.interval)})"
    )
    if result.mle is None:
        return f"{opening}: with no data yet, it is the prior's own mean."
    mle = near(result.mle, law.sd)
    if result.anchor is None:
        return f"{opening}, against the data's own {mle}; the prior is improper, the posterior not."
    sentence = (
        f"{opening}. It gives **{percent(result.weight)}** of the weight to the data's {mle} and "
        f"the rest to the prior's {near(result.anchor, law.sd)}, which is worth {_worth(result)}"
    )
    if isinstance(law, Mixture):
        sentence = (
            f"{opening}. The data move the chance that the prior is wrong from "
            f"{percent(_doubt(result.prior))} to **{percent(round(_doubt(law), 6))}**, and carry "
            f"{percent(result.weight)} of the weight"
        )
    return sentence + ("; **prior and data conflict**." if foreseen and foreseen.conflict else ".")


def _doubt(law: Any) -> float:
    return law.weights[-1]


def _worth(result: Shrinkage, size: float | None = None) -> str:
    worth = result.prior_worth if size is None else size
    return plural(float(f"{worth:.4g}"), NOUNS[result.model.title][0])


def steps(result: Shrinkage) -> list[Step]:
    model, prior, law = result.model, result.prior, result.posterior
    known = f", each with sd σ = {num(model.sd)}" if isinstance(model, NormalModel) else ""
    fit = f"{'n/S' if model.title == 'Exponential' else 'S/n'} = {num(result.mle)}"
    data = Step(
        "Sum up the data",
        f"There are n = {plural(model.n, NOUNS[model.title][0])}{known}. Only the total S matters.",
        [f"S = {num(result.total, 8)}", *[f"MLE = {fit}"] * bool(model.n)],
    )
    spread = Step(
        "Read off the uncertainty",
        f"The interval leaves {percent((1 - result.mass) / 2)} of the posterior on each side.",
        [
            f"variance = {num(law.variance, 6)},  sd = {num(law.sd, 5)}",
            f"{percent(result.mass)} interval: {span_text(result.interval)}",
        ],
    )
    update = Step(
        "Multiply the prior by the likelihood",
        "The prior is conjugate, so the posterior has the same form.",
        [
            f"prior = {prior_text(model, prior)}",
            f"posterior = {_RULES[model.title][0]}",
            f"= {distribution_text(law)}",
        ],
    )
    if isinstance(prior, Improper):
        limit = Step(
            "Take the posterior mean",
            "This prior has infinite area: it is the limit of ever vaguer ones, and has no mean to "
            "shrink towards. The product has finite area, so the posterior is proper.",
            [f"posterior mean = {near(law.mean, law.sd, 5)}"],
        )
        return [data, update, limit, spread]
    return [data, update, *_weighing(result), spread]


def _weighing(result: Shrinkage) -> list[Step]:
    _, worth, weight = _RULES[result.model.title]
    law, w = result.posterior, result.weight
    weigh = Step(
        "Weigh the data against the prior",
        f"The prior is worth {worth} = {_worth(result)}. The data's weight w nears 1 as n grows.",
        [f"w = {weight} = {near(w, 1 - w)}"],
    )
    if isinstance(law, Mixture):
        weigh = Step(
            "Reweight the components",
            "Each component is updated alone, and its weight is multiplied by the probability that "
            "it gave the data. The data's weight w and the prior mean are then averaged over them.",
            [
                f"new weight ∝ old weight × P(S | component): {', '.join(map(num, law.weights))}",
                f"w = Σ new weight × {weight} = {near(w, 1 - w)}",
            ],
        )
    if result.mle is None or result.anchor is None:
        return [weigh]
    mle, anchor, mean = (near(x, law.sd, 5) for x in (result.mle, result.anchor, law.mean))
    formulas = [
        "posterior mean = w × MLE + (1 − w) × prior mean",
        f"= {near(w, 1 - w)} × {mle} + {num(1 - w)} × {anchor} = {mean}",
    ]
    return [weigh, Step("Average the MLE and the prior mean", "", formulas)]


def summary(found: PosteriorSummary, law: Distribution) -> Table:
    share = percent(found.mass)
    rows: list[tuple[str, float | None, float | None]] = [
        ("Mean", found.mean, None),
        ("Median", found.median, None),
        ("Mode" if found.mode is not None else "Mode: not unique", found.mode, None),
        ("Standard deviation", found.sd, None),
        (f"{share} equal-tailed interval", *found.interval),
    ]
    for number, piece in enumerate(found.hdi, 1):
        remark = f", piece {number}" if len(found.hdi) > 1 else ": not unique" * found.flat
        rows.append((f"{share} highest-density interval{remark}", *piece))
    columns = dict(zip(("Quantity", "Value, or from", "To"), zip(*rows, strict=True), strict=True))
    return Table(
        f"The posterior, {distribution_text(law)}", columns, digits_for(law.mean, law.sd, 5)
    )


def actions(losses: Sequence[Loss], best: Sequence[float | None], law: Distribution) -> Table:
    none = "none: every estimate's expected loss is infinite"
    columns = {
        "Loss": [
            loss.title + "".join(f" ({num(x)})" for x in vars(loss).values()) for loss in losses
        ],
        "L(θ, a)": [loss.formula for loss in losses],
        "Best estimate": [
            none if a is None else loss.action_title for loss, a in zip(losses, best, strict=True)
        ],
        "Value": best,
    }
    return Table("The Bayes action under each loss", columns, digits_for(law.mean, law.sd, 5))


def worth(result: Shrinkage, information: float | None) -> str:
    if not isinstance(result.prior, Mixture):
        return (
            f"The prior is worth **{_worth(result)}**, and your {num(result.model.n)} carry "
            f"{percent(result.weight)} of the weight."
        )
    local = "is undefined here" if information is None else f"is **{_worth(result, information)}**"
    return (
        f"The mixture's effective sample size is **{_worth(result)}** by its mean and variance. By "
        f"expected local information (ELIR), which a vague component sways less, it {local}."
    )


def components(result: Shrinkage) -> Table:
    before: Any = result.prior
    after: Any = result.posterior
    columns = {
        "Prior": [distribution_text(law) for law in before.components],
        "Worth": [result.model.prior_worth(law) for law in before.components],
        "Weight before": before.weights,
        "Weight after": after.weights,
        "Posterior": [distribution_text(law) for law in after.components],
    }
    return Table("The mixture's components", columns)


def path(found: PosteriorPath, mass: float) -> Table:
    columns = {"Observations": found.n, "Posterior mean": found.mean}
    columns |= {f"{percent(mass)} from": found.low, "To": found.high}
    digits = digits_for(found.mean[-1], (found.high[-1] - found.low[-1]) / 4)
    return Table("The posterior as the data came in", columns, digits)
