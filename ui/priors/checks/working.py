"""What the tests of a prior found, in words."""

import math

from core import Loss
from core.priors import Forecast, PriorSensitivity, SamplePlan, Surprise
from ui.parts.blocks import Table
from ui.parts.text import near, num, percent, plural
from ui.priors.wording import NOUNS, chance, span_text

_LAWS = {
    "Binomial": "beta-binomial",
    "Poisson": "negative binomial",
    "Normal": "normal",
    "Exponential": "beta prime (Lomax for one waiting time)",
}


def surprise(before: Forecast, found: Surprise, total: float) -> str:
    verdict = (
        "**The data conflict with the prior.** Reconsider it, or mix in a vague component."
        if found.conflict
        else "The data do not contradict the prior."
    )
    return (
        f"The prior expected a total from {span_text(before.interval)} ({percent(before.mass)}). "
        f"It gave one as {found.side} as your {num(total, 6)} a chance of "
        f"**{chance(found.tail)}**. {verdict}"
    )


def outlook(ahead: Forecast) -> str:
    model = ahead.law.model
    spread = (ahead.interval[1] - ahead.interval[0]) / 4
    mean = "an infinite mean" if math.isinf(ahead.mean) else f"mean **{near(ahead.mean, spread)}**"
    return (
        f"Over the next {plural(model.n, NOUNS[model.title][0])} the total has {mean} and median "
        f"{near(ahead.median, spread)}, and lies from **{span_text(ahead.interval)}** with "
        f"probability {'at least ' * ahead.law.discrete}{percent(ahead.mass)}. Its law is "
        f"{_LAWS[model.title]}."
    )


def sensitivity(found: PriorSensitivity) -> str:
    side, threshold = "above" if found.value > found.cut else "not above", num(found.threshold, 12)
    if found.level is None:
        estimate = near(found.value, abs(found.value - found.cut))
        opening = f"The estimate, {estimate}, is **{side} {threshold}**."
    else:
        opening = f"P(θ > {threshold}) is {chance(found.value)}, **{side} {percent(found.cut)}**."
    flips = []
    if found.flip_mean is not None and found.mean is not None:
        tipping = near(found.flip_mean, abs(found.flip_mean - found.mean), 3)
        flips.append(f"its mean passes **{tipping}**")
    if found.flip_strength is not None:
        flips.append(f"its strength passes **{num(found.flip_strength, 3)}**")
    if flips:
        return f"{opening} Your prior gives the other answer once {' or '.join(flips)}."
    if not found.flips:
        return f"{opening} No prior on this map changes that."
    return f"{opening} The conclusion flips along the line."


def plan(found: SamplePlan, loss: Loss | None, *, further: bool) -> str:
    best, noun = found.best, "further observation" if further else "observation"
    if not found.best_n:
        return f"At {num(found.cost)} each, **no {noun}** is worth its cost."
    risk = f"cut the Bayes risk from {num(found.risk[0])} to {num(found.risk[best])} and "
    return (
        f"At {num(found.cost)} each, take **{'at least ' * found.capped}"
        f"{plural(found.best_n, noun)}**. They {risk if loss else ''}are expected to give "
        f"{num(found.gain[best])} nats of information."
    )


def plan_table(found: SamplePlan) -> Table:
    columns = {"n": found.n.astype(int), "Bayes risk": found.risk, "Risk + cost": found.total}
    return Table("Each sample size", columns | {"Information gain (nats)": found.gain})
