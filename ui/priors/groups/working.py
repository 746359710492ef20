"""The answer, the working and the table of the groups page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core import Beta, Gamma
from core.priors import (
    GroupIntervals,
    GroupRanks,
    GroupScore,
    JamesSteinFit,
    Pooling,
    PriorDoubt,
)
from core.types import Floats, Ints
from ui.parts.blocks import Step, Table
from ui.parts.distribution import distribution_text
from ui.parts.text import literal, near, num, percent
from ui.priors.wording import digits_for, span_text

# The marginal law of a group's data, and a group's weight.
_RULES: dict[type, tuple[str, str]] = {
    Beta: ("beta-binomial", "trials/(trials + a + b)"),
    Gamma: ("negative binomial", "exposure/(exposure + rate)"),
}
_NORMAL_RULE = ("normal, with variance τ² + se²", "τ²/(τ² + se²)")


@dataclass(frozen=True)
class GroupsView:
    """What the page shows. `chosen` holds the estimates of the method picked."""

    quantity: str
    titles: tuple[str, str]
    first: Floats
    second: Floats
    labels: Sequence[str] | None
    pooled: Pooling
    chosen: Pooling | JamesSteinFit
    ranks: GroupRanks
    truth: Floats | None

    def names(self, which: Ints | Sequence[int]) -> list[str]:
        return [(self.labels[row] if self.labels else "") or f"Row {row + 1}" for row in which]

    def value(self, number: float) -> str:
        return near(number, self.pooled.raw_range / 10)


def answer(view: GroupsView, score: GroupScore | None) -> str:
    pooled, chosen, top = view.pooled, view.chosen, view.ranks.order[0]
    count, mean = num(len(pooled.estimates)), view.value(pooled.mean)
    stein = chosen if isinstance(chosen, JamesSteinFit) else None
    if stein.factor == 0 if stein else pooled.complete:
        opening = (
            f"The {count} groups show **no spread beyond chance**, so they pool completely at "
            f"**{view.value(chosen.estimates[0])}**; the intervals allow for an unseen spread"
        )
    else:
        moved = percent(1 - (stein.factor if stein else pooled.typical_weight))
        raw = f" from {view.value(pooled.groups.raw[top])}" if pooled.groups.size[top] else ""
        opening = (
            f"The {count} groups typically move **{moved}** of the way to "
            f"{'their mean' if stein else mean}; the highest, {literal(view.names([top])[0], 30)}, "
            f"goes{raw} to **{view.value(chosen.estimates[top])}**"
        )
    if score is None or not score.groups:
        return f"{opening}."
    error = score.james_stein if stein else score.pooled
    other = (
        "" if stein or score.james_stein is None else f" (James-Stein: {num(score.james_stein, 3)})"
    )
    return (
        f"{opening}. Against the later values, squared error goes from {num(score.raw, 3)} to "
        f"**{num(error, 3)}**{other}."
    )


def steps(
    view: GroupsView, stein: JamesSteinFit | None, obstacle: str | None, doubted: PriorDoubt
) -> list[Step]:
    pooled, top = view.pooled, view.ranks.order[0]
    marginal, weight = _RULES.get(pooled.groups.family, _NORMAL_RULE)
    fitted = (
        f"all at {view.value(pooled.mean)}" if pooled.complete else distribution_text(pooled.prior)
    )
    w, mean, estimate = pooled.weights[top], view.value(pooled.mean), pooled.estimates[top]
    raw = view.value(pooled.groups.raw[top]) if pooled.groups.size[top] else "no data"
    return [
        Step(
            "Fit the prior",
            f"If the groups' true values come from one prior, each group's data are {marginal}. "
            "The fitted prior makes all the data most probable."
            + " Here the likelihood is highest with no spread at all."
            * pooled.complete,
            [f"prior: {fitted}", f"log marginal likelihood = {num(pooled.log_likelihood, 7)}"],
        ),
        Step(
            "Shrink each group",
            f"A group with more data keeps more weight. For {literal(view.names([top])[0])}:",
            [
                f"w = {weight} = {num(w)}",
                f"estimate = {num(w)} × {raw} + {num(1 - w)} × {mean} = {view.value(estimate)}",
            ],
        ),
        Step(
            "Allow for the prior being fitted",
            "The intervals average over every prior that the data allow, so they are wider than "
            f"the fitted prior alone would give. {doubt(pooled, doubted)}",
        ),
        Step("James-Stein", f"It does not apply: it {obstacle}.")
        if stein is None
        else _stein(stein),
    ]


def _stein(fit: JamesSteinFit) -> Step:
    k, ratio = len(fit.estimates), f"{num(fit.variance)}/{num(fit.squares)}"
    return Step(
        "James-Stein",
        f"On the {fit.scale} scale the k groups share one variance v, and S is their sum of "
        f"squares about their mean, {num(fit.centre)}. Shrinking by this factor lowers the "
        "expected total squared error there, whatever the true values.",
        [
            "factor = max(0, 1 − (k − 3)·v/S)",
            f"= max(0, 1 − {num(k - 3)} × {ratio}) = {num(fit.factor)}",
        ],
    )


def doubt(pooled: Pooling, found: PriorDoubt) -> str:
    low, high = (round(100 * end, 1) for end in found.weight_interval)
    return (
        f"A typical group's weight is fitted as {percent(pooled.typical_weight)}, and with "
        f"probability 90% lies from **{span_text((low, high))}%**."
    )


def table(view: GroupsView, intervals: GroupIntervals, stein: JamesSteinFit | None) -> Table:
    order, pooled, raw = view.ranks.order, view.pooled, view.pooled.groups.raw
    columns: dict[str, Any] = {
        view.titles[0]: view.first,
        view.titles[1]: view.second,
        "Raw": raw,
        "Raw rank": view.ranks.raw,
        "Weight": pooled.weights,
        "Shrunken": pooled.estimates,
        f"{percent(intervals.mass)} from": intervals.low,
        "To": intervals.high,
    }
    if stein:
        columns["James-Stein"] = stein.estimates
    if view.truth is not None:
        columns["Later value"] = view.truth
    ordered = {"Rank": view.ranks.shrunken[order], "Group": view.names(order)}
    ordered |= {title: _cells(column[order]) for title, column in columns.items()}
    return Table("The groups", ordered, digits_for(pooled.mean, pooled.raw_range / 10))


def _cells(column: Any) -> Any:
    """None where a value is missing."""
    return column if (column == column).all() else [x if x == x else None for x in column.tolist()]
