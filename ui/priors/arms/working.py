"""The answer, the working and the table of the arms page."""

from collections.abc import Sequence
from typing import Any

from core import Distribution, Improper, Model
from core.priors import ArmComparison, ArmDifference
from ui.parts.blocks import Step, Table
from ui.parts.distribution import distribution_text
from ui.parts.text import literal, near, num, percent
from ui.priors.wording import chance, digits_for, prior_text, span_text


def answer(result: ArmComparison, names: Sequence[str]) -> str:
    first, second = result.ranking[:2]
    best, other = literal(names[first], 30), literal(names[second], 30)
    loss, rival = (num(result.expected_loss[arm], 3) for arm in (first, second))
    probability = chance(result.prob_best[first])
    if result.tied:
        return (
            f"**There is nothing to choose** between {best} and {other}: either is expected to "
            f"lose {loss} against the best arm. {best} is best with probability {probability}."
        )
    likeliest = int(result.prob_best.argmax())
    aside = ""
    if result.prob_best[likeliest] > result.prob_best[first] + 1e-3:
        aside = f" {literal(names[likeliest], 30)} is likelier to be best, but riskier."
    return (
        f"Choose **{best}**: it is best with probability **{probability}**, and its expected loss "
        f"is **{loss}**, against {rival} for {other}.{aside}"
    )


def table(result: ArmComparison, names: Sequence[str], mass: float) -> Table:
    laws = result.posteriors
    low, high = zip(*(law.interval(mass) for law in laws), strict=True)
    columns = {"Arm": names, "P(best)": result.prob_best, "Expected loss": result.expected_loss}
    columns |= {"Mean": [law.mean for law in laws], f"{percent(mass)} from": low, "To": high}
    return Table("The arms", columns, max(digits_for(law.mean, law.sd) for law in laws))


def steps(
    result: ArmComparison, names: Sequence[str], model: Model[Any], prior: Distribution | Improper
) -> list[Step]:
    tail, side, extreme = (
        ("F", "below", "max") if result.higher_is_better else ("S", "above", "min")
    )
    shortfall = f"E[{extreme} θ − θᵢ]" if result.higher_is_better else f"E[θᵢ − {extreme} θ]"

    def each(values: Sequence[str]) -> list[str]:
        return [f"{name}: {value}" for name, value in zip(names, values, strict=True)]

    return [
        Step(
            "Update each arm",
            f"The arms are independent, and each starts from the prior {prior_text(model, prior)}.",
            each([distribution_text(law) for law in result.posteriors]),
        ),
        Step(
            "Find the chance that each is best",
            f"Arm i is best at θ if all the others lie {side} θ. With fᵢ its density and "
            f"{tail}ⱼ(θ) the probability that arm j lies {side} θ, quadrature gives:",
            [
                f"P(i is best) = ∫ fᵢ ∏ {tail}ⱼ dθ, over j ≠ i",
                *each([num(p, 6) for p in result.prob_best]),
            ],
        ),
        Step(
            "Price each choice",
            "A choice loses its shortfall from the best arm, in the units of θ. The least expected "
            "loss is the Bayes action; stop testing once it is too small to matter.",
            [
                f"loss of i = {shortfall} = ∫ {tail}ᵢ (1 − ∏ {tail}ⱼ) dθ",
                *each([num(loss, 6) for loss in result.expected_loss]),
            ],
        ),
    ]


def difference(gap: ArmDifference, first: str, second: str) -> str:
    margin = num(gap.margin)
    return (
        f"{literal(first)} less {literal(second)} is **{near(gap.mean, gap.sd)}** "
        f"({percent(gap.mass)} interval {span_text(gap.interval)}). It is above {margin} with "
        f"probability **{chance(gap.above_margin)}**, and below {num(-gap.margin)} with "
        f"probability {chance(gap.below_margin)}."
    )
