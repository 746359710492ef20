"""The risk set of a problem with two states."""

import numpy as np

from core.decisions import BayesDecision, MinimaxDecision, RiskSet
from core.types import Floats
from ui.decisions.terms import Terms
from ui.parts import theme
from ui.parts.figure import Figure

MOST_CORNERS = 2_000


def risk_set_figure(
    region: RiskSet, minimax: MinimaxDecision, bayes: BayesDecision | None, terms: Terms
) -> Figure:
    test = minimax.experiment.name
    x_title, y_title = (terms.titled(f"{terms.risk} if “{s[:30]}”") for s in terms.table.states)
    revision = f"{test} {region.outline.sum()}"
    figure = Figure(f"All rules, with {test}", x_title, y_title, height=400, revision=revision)
    outline = terms.value(region.outline)
    low, high = outline.min(axis=0), outline.max(axis=0)
    room = 0.06 * np.where(high > low, high - low, np.abs(high) + 1)
    low, high = low - room, high + room
    figure.x_axis(range=[low[0], high[0]])
    figure.y_axis(range=[low[1], high[1]])

    x, y = _fewer(outline).T
    figure.trace(
        "scatter",
        "All rules",
        x=x,
        y=y,
        mode="lines",
        line={"width": 1, "color": theme.GREY},
        fill="toself",
        fillcolor=theme.faded(theme.GREY, 0.16),
        hoverinfo="skip",
    )
    x, y = _fewer(terms.value(region.boundary)).T
    figure.line(x, y, "Admissible", theme.GREEN, width=4)
    if len(region.pure):
        x, y = terms.value(region.pure).T
        figure.points(x, y, "Not randomised", theme.GREY, size=7)

    if bayes:
        point, along = terms.value(bayes.risks), bayes.table.prior[::-1] * [1, -1]
        reach = 2 * min((high - low)[along != 0] / np.abs(along[along != 0]))
        x, y = (point + np.outer([-reach, reach], along)).T
        name = f"Equal expected {terms.noun}"
        figure.line(x, y, name, theme.BAYES, dash="dash", width=1.4, hoverinfo="skip")
        figure.points(point[:1], point[1:], "Bayes", theme.BAYES, size=16)
    worst, better = terms.value(minimax.upper), high if terms.table.maximise else low
    corner = [better[0], worst, worst], [worst, worst, better[1]]
    figure.line(*corner, "Equal worst case", theme.MINIMAX, dash="dot", width=1.4, hoverinfo="skip")
    x, y = terms.value(minimax.risks)[:, None]
    figure.points(x, y, terms.minimax.capitalize(), theme.MINIMAX, symbol="diamond", size=12)
    return figure


def _fewer(corners: Floats) -> Floats:
    return corners[np.linspace(0, len(corners) - 1, min(len(corners), MOST_CORNERS)).astype(int)]
