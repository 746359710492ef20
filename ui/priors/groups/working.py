"""The model line, the answer, the working and the tables of the groups page."""

from typing import Any

import numpy as np

from core.priors import (
    GroupIntervals,
    GroupScore,
    HierarchicalFit,
    JamesSteinFit,
    Pooling,
    StrengthPosterior,
    james_stein_obstacle,
)
from core.types import Floats
from ui.parts.blocks import Step, Table
from ui.parts.distribution import distribution_tex
from ui.parts.text import literal, num, percent, rounded
from ui.parts.typeset import frac
from ui.priors.groups.ratios import LOG_RATIO
from ui.priors.groups.view import GroupsView
from ui.priors.wording import beside, digits_for, with_interval

# By model: a group's data, the groups' shared prior, their marginal distribution, and the weight.
_RULES = {
    "binomial": (
        r"y_j \sim \mathrm{Bin}(n_j, \theta_j)",
        r"\mathrm{Beta}(a, b)",
        "beta-binomial",
        frac("n_j", "n_j + a + b"),
    ),
    "poisson": (
        r"y_j \sim \mathrm{Poisson}(e_j \theta_j)",
        r"\mathrm{Gamma}(a, \text{rate } b)",
        "negative binomial",
        frac("e_j", "e_j + b"),
    ),
    "normal": (
        r"y_j \sim \mathrm{N}(\theta_j, \mathrm{se}_j^2)",
        r"\mathrm{N}(\mu, \tau^2)",
        r"normal, with variance $\tau^2 + \mathrm{se}_j^2$",
        frac(r"\tau^2", r"\tau^2 + \mathrm{se}_j^2"),
    ),
}


def model_line(view: GroupsView) -> str:
    data, prior, *_ = _RULES[view.table.kind.model]
    if isinstance(view.fit, Pooling):
        return rf"${data}, \quad \theta_j \sim {_fitted(view, view.fit)}$"
    return rf"${data}, \quad \theta_j \sim {prior}, \quad {_hyperprior(view, view.fit)}$"


def _fitted(view: GroupsView, pooled: Pooling) -> str:
    point = rf"\text{{all at }} {view.value(pooled.mean)}"
    return point if pooled.complete else distribution_tex(pooled.prior)


def _hyperprior(view: GroupsView, fit: HierarchicalFit) -> str:
    if fit.fixed_tau is not None:
        return rf"\tau = {num(fit.fixed_tau)}"
    if fit.tau_scale is not None:
        return rf"\tau \sim \mathrm{{HalfNormal}}({num(fit.tau_scale)})"
    if view.table.kind.model == "binomial":
        return r"p(a, b) \propto {(a + b)}^{-5/2}"
    return r"p(\mu, \tau) \propto 1"


def scale_sentence(view: GroupsView, mass: float) -> str:
    """For ratios, that they were pooled as logarithms, and their overall level as a ratio."""
    if view.table.kind.quantity != LOG_RATIO:
        return ""
    overall = num(np.exp(view.centre), 3)
    if isinstance(view.fit, HierarchicalFit):
        low, high = np.exp(view.fit.overall.equal_tails(mass))
        overall = with_interval(np.exp(view.centre), (low, high), mass)
    return (
        f"The overall ratio is {overall}. Ratios are pooled as **natural logarithms**, and all "
        "that follows is on that scale, where 0 is no effect. "
    )


def answer(view: GroupsView, mass: float, highest: Floats | None, score: GroupScore | None) -> str:
    fit, chosen, top = view.fit, view.chosen, view.ranks.order[0]
    stein = chosen if isinstance(chosen, JamesSteinFit) else None
    count, ends = num(len(fit.estimates)), (0.0, view.resolution)
    if isinstance(fit, HierarchicalFit):
        ends = 0.0, 2 * float(fit.sd[top])
    raw = f" from {beside(fit.groups.raw[top], ends)}" if fit.groups.size[top] else ""
    leader = (
        f"The highest, {literal(view.names([top])[0], 30)}, goes{raw} to "
        f"**{beside(chosen.estimates[top], ends)}**"
    )
    moved = percent(round(1 - (stein.factor if stein else fit.typical_weight), 3), 2)
    if isinstance(fit, HierarchicalFit):
        overall = with_interval(fit.overall.median, fit.overall.equal_tails(mass), mass)
        held = "The" if fit.fixed_tau is None else f"With τ held at {num(fit.fixed_tau)}, the"
        text = (
            f"{held} {count} groups typically shrink **{moved}** of the way to their overall "
            f"level, {overall}. {leader}"
        )
        if highest is not None:
            text += f", and is truly the highest with probability {_rough(highest[top])}"
    elif stein.factor == 0 if stein else fit.complete:
        text = (
            f"The {count} groups show **no spread beyond chance**, so they pool completely at "
            f"**{view.value(chosen.estimates[0])}**; the intervals allow for an unseen spread"
        )
    else:
        target = "their mean" if stein else view.value(fit.mean)
        text = f"The {count} groups typically shrink **{moved}** of the way to {target}. {leader}"
    if score is None or not score.groups:
        return f"{text}."
    error = score.james_stein if stein else score.pooled
    other = (
        "" if stein or score.james_stein is None else f" (James-Stein: {num(score.james_stein, 3)})"
    )
    return (
        f"{text}. Against the later values, squared error goes from {num(score.raw, 3)} to "
        f"**{num(error, 3)}**{other}."
    )


def _rough(probability: float) -> str:
    return "over 99%" if probability > 0.99 else percent(probability, 2)


def steps(
    view: GroupsView, stein: JamesSteinFit | None, doubt: StrengthPosterior | None
) -> list[Step]:
    fit = view.fit
    found = _empirical(view, fit) if isinstance(fit, Pooling) else _hierarchical(view, fit)
    if doubt and isinstance(fit, Pooling):
        text = (
            "The intervals average over every prior that the data allow, so they are wider than "
            f"the fitted prior alone would give. {typical_weight(fit, doubt)}"
        )
        found.append(Step("Allow for the prior being fitted", text))
    if stein is None:
        return [*found, Step("James-Stein", f"It does not apply: it {james_stein_obstacle(fit)}.")]
    return [*found, _stein(stein)]


def _hierarchical(view: GroupsView, fit: HierarchicalFit) -> list[Step]:
    data, prior, marginal, weight = _RULES[view.table.kind.model]
    top = view.ranks.order[0]
    spread = rounded(float(fit.tau.median), *fit.tau.equal_tails(0.95))
    return [
        Step(
            "State the hierarchical model",
            r"The groups' true values come from one distribution, with mean $\mu$ and sd $\tau$. "
            r"Those two are unknown, and have a prior of their own, which is flat in $\mu$.",
            math=[rf"{data}, \quad \theta_j \sim {prior}, \quad {_hyperprior(view, fit)}"],
        ),
        Step(
            "Find the posterior of μ and τ",
            rf"Given $\mu$ and $\tau$, each group's data are {marginal}. Their product is "
            rf"integrated by quadrature. Left free, $\tau$ has posterior median {spread.estimate} "
            rf"and 95% "
            f"credible interval {spread.interval}.",
            math=[r"p(\mu, \tau \mid y) \propto p(\mu, \tau) \prod_j p(y_j \mid \mu, \tau)"],
        ),
        Step(
            "Average each group's shrinkage",
            r"Given $\mu$ and $\tau$, a group keeps the weight $w_j$. Its posterior mean averages "
            f"over them, so its interval allows for both. For {literal(view.names([top])[0])}:",
            math=[
                f"w_j = {weight}",
                r"\E(\theta_j \mid y) = \E[w_j \times \text{raw}_j + (1 - w_j) \mu \mid y]"
                f" = {view.value(fit.estimates[top])}",
            ],
        ),
    ]


def _empirical(view: GroupsView, pooled: Pooling) -> list[Step]:
    *_, marginal, weight = _RULES[view.table.kind.model]
    top = view.ranks.order[0]
    w, mean, estimate = pooled.weights[top], view.value(pooled.mean), pooled.estimates[top]
    raw = view.value(pooled.groups.raw[top]) if pooled.groups.size[top] else r"\text{no data}"
    complete = " Here the likelihood is highest with no spread at all." if pooled.complete else ""
    return [
        Step(
            "Fit the prior",
            f"If the groups' true values come from one prior, each group's data are {marginal}. "
            f"Empirical Bayes takes the prior that makes all the data most probable.{complete}",
            math=[
                rf"\theta_j \sim {_fitted(view, pooled)}",
                rf"\log p(y) = {num(pooled.log_likelihood, 7)}",
            ],
        ),
        Step(
            "Shrink each group",
            f"A group with more data keeps more weight. For {literal(view.names([top])[0])}:",
            math=[
                f"w_j = {weight} = {num(w)}",
                rf"\hat\theta_j = {num(w)} \times {raw} + {num(1 - w)} \times {mean}"
                f" = {view.value(estimate)}",
            ],
        ),
    ]


def _stein(fit: JamesSteinFit) -> Step:
    ratio = frac(rf"{num(len(fit.estimates) - 3)} \times {num(fit.variance)}", num(fit.squares))
    return Step(
        "James-Stein",
        f"On the {fit.scale} scale the $k$ groups share one variance $v$, and $S$ is their sum of "
        f"squares about their mean, {num(fit.centre)}. Shrinking by this factor lowers the "
        "expected total squared error there, whatever the true values.",
        math=[
            r"\max\left(0, 1 - \frac{(k - 3) v}{S}\right)"
            rf" = \max\left(0, 1 - {ratio}\right) = {num(fit.factor)}"
        ],
    )


def typical_weight(pooled: Pooling, found: StrengthPosterior) -> str:
    text = rounded(pooled.typical_weight, *found.weight_interval, as_percent=True)
    return (
        f"A typical group's weight is fitted as {text.estimate}, and with probability 90% lies "
        f"from **{text.interval}**."
    )


def population(view: GroupsView, fit: HierarchicalFit, mass: float) -> Table:
    overall, new = view.population(mass).values()
    rows = [("Overall level, μ", *overall), ("A new group's true value", *new)]
    if fit.fixed_tau is None:
        rows.insert(1, ("Sd between groups, τ", float(fit.tau.median), *fit.tau.equal_tails(mass)))
    titles = "Quantity", "Posterior median", f"{percent(mass)} lower", "Upper"
    columns = dict(zip(titles, zip(*rows, strict=True), strict=True))
    return Table("The population of groups", columns, digits_for(view.centre, view.resolution))


def table(
    view: GroupsView, intervals: GroupIntervals, highest: Floats | None, stein: JamesSteinFit | None
) -> Table:
    order, fit, given = view.ranks.order, view.fit, view.table
    columns: dict[str, Any] = {
        given.kind.labels[0]: given.first,
        given.kind.labels[1]: given.second,
        "Raw": fit.groups.raw,
        "Raw rank": view.ranks.raw,
        "Weight": fit.weights if isinstance(fit, Pooling) else None,
        "Shrunken": fit.estimates,
        f"{percent(intervals.mass)} lower": intervals.low,
        "Upper": intervals.high,
        "P(highest)": None if highest is None else highest.round(3 if len(order) < 300 else 6),
        "James-Stein": stein.estimates if stein else None,
        "Later value": given.truth,
    }
    ordered = {"Rank": view.ranks.shrunken[order], "Group": view.names(order)}
    ordered |= {title: _cells(each[order]) for title, each in columns.items() if each is not None}
    return Table("The groups", ordered, digits_for(view.centre, view.resolution))


def _cells(column: Any) -> Any:
    """None where a value is missing."""
    return column if (column == column).all() else [x if x == x else None for x in column.tolist()]
