"""The answer, the table and the working of the page on Stein's effect."""

from core.estimation import SteinRisk
from ui.parts.blocks import Step, Table
from ui.parts.text import near, num, percent, plural


def answer(here: SteinRisk) -> str:
    if here.dimension < 3:
        return (
            f"With {plural(here.dimension, 'mean')} there is **nothing to gain**: the MLE, with "
            f"risk {num(here.mle)}, is admissible. The effect starts at three."
        )
    plain, positive = _risks(here)
    return (
        f"For {num(here.dimension)} means at ‖θ‖ = {num(here.norm)}, James-Stein's risk is "
        f"**{plain}** against the MLE's {num(here.mle)}, a saving of {percent(here.savings[0])}. "
        f"Its positive part has **{positive}**."
    )


def steps(here: SteinRisk) -> list[Step]:
    d, (plain, positive) = num(here.dimension), _risks(here)
    setting = Step(
        "The MLE",
        "One measurement X of each mean, each with sd 1. The MLE is X itself, and the loss adds "
        "the squared errors.",
        [f"R = E‖X − θ‖² = d = {d}"],
    )
    if here.dimension < 3:
        return [setting, Step("No shrinking", "Below three dimensions E 1/‖X‖² is infinite.")]
    return [
        setting,
        Step(
            "Shrink towards 0",
            "X is longer than θ on average, since E‖X‖² = ‖θ‖² + d. James-Stein shortens it.",
            [f"δ(X) = (1 − (d − 2)/‖X‖²) X = (1 − {num(here.dimension - 2)}/‖X‖²) X"],
        ),
        Step(
            "Its exact risk",
            "Integration by parts gives the first form. ‖X‖² is χ² on d + 2K degrees of freedom, "
            f"where K is Poisson with mean ‖θ‖²/2 = {num(here.norm**2 / 2)}, which gives the sum.",
            [f"R = d − (d − 2)² E 1/‖X‖² = d − (d − 2)² Σ P(K)/(d − 2 + 2K) = {plain}"],
        ),
        Step(
            "The positive part",
            "When ‖X‖² < d − 2 the factor is negative and flips X. Using 0 there does better.",
            [f"R = {positive}"],
        ),
        Step(
            "What follows",
            "The saving is positive at every θ, so the MLE is minimax yet inadmissible. So is "
            "James-Stein, which its positive part dominates. The gain is in the total: a single "
            "mean that lies far from the rest can be estimated worse.",
        ),
    ]


def values(curves: SteinRisk) -> Table:
    risks = {"James-Stein": curves.james_stein, "Positive part": curves.positive_part}
    return Table("Risk at each ‖θ‖", {"‖θ‖": curves.norm, "MLE": curves.mle, **risks}, digits=6)


def _risks(here: SteinRisk) -> tuple[str, str]:
    saved = here.mle - here.james_stein
    return near(here.james_stein, saved), near(here.positive_part, saved)
