"""The risk set of a two-state problem, and experiments side by side."""

import numpy as np

from core.decisions import BayesDecision, ExperimentRanking, MinimaxDecision, RiskSet
from ui.parts import theme
from ui.parts.figure import Figure, label

MOST_CORNERS = 2_000


def risk_region(region: RiskSet, bayes: BayesDecision, minimax: MinimaxDecision) -> Figure:
    first, second = (state[:30] for state in bayes.table.states)
    figure = Figure(
        f"The risks of all rules, with {bayes.experiment.name}",
        f"Risk if “{first}”",
        f"Risk if “{second}”",
        height=400,
        revision=f"{bayes.experiment.name} {region.outline.sum()}",
    )
    low, high = region.outline.min(axis=0), region.outline.max(axis=0)
    room = 0.06 * np.where(high > low, high - low, np.abs(high) + 1)
    low, high = low - room, high + room
    figure.x_axis(range=[low[0], high[0]])
    figure.y_axis(range=[low[1], high[1]])

    x, y = _fewer(region.outline).T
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
    x, y = _fewer(region.boundary).T
    figure.line(x, y, "Admissible", theme.GREEN, width=4)
    if len(region.pure):
        x, y = region.pure.T
        figure.points(x, y, "Not randomised", theme.GREY, size=7)

    along = bayes.table.prior[::-1] * [1, -1]
    reach = 2 * min((high - low)[along != 0] / np.abs(along[along != 0]))
    x, y = (bayes.risks + np.outer([-reach, reach], along)).T
    figure.line(x, y, "Equal Bayes risk", theme.BAYES, dash="dash", width=1.4, hoverinfo="skip")
    worst = minimax.upper
    corner = [low[0], worst, worst], [worst, worst, low[1]]
    figure.line(*corner, "Equal worst risk", theme.MINIMAX, dash="dot", width=1.4, hoverinfo="skip")
    figure.points(bayes.risks[:1], bayes.risks[1:], "Bayes", theme.BAYES, size=16)
    x, y = minimax.risks[:, None]
    figure.points(x, y, "Minimax", theme.MINIMAX, symbol="diamond", size=12)
    return figure


def _fewer(corners: np.ndarray) -> np.ndarray:
    return corners[np.linspace(0, len(corners) - 1, min(len(corners), MOST_CORNERS)).astype(int)]


def experiment_bars(ranking: ExperimentRanking) -> Figure:
    names = [decision.experiment.name for decision in ranking.decisions]
    rows = list(range(len(names)))
    figure = Figure(
        "Expected loss with each experiment",
        "Expected loss (less is better)",
        "Experiment",
        height=max(320, 110 + 22 * len(names)),
        revision=" ".join(names),
    )
    figure.bars(ranking.bayes_risks, rows, "Bayes risk", theme.BAYES, orientation="h", width=0.5)
    if any(decision.experiment.cost for decision in ranking.decisions):
        totals = [decision.total for decision in ranking.decisions]
        figure.points(totals, rows, "With its cost", theme.OPTIMAL, symbol="diamond", size=13)
    figure.points(ranking.bpns, rows, "BPN", theme.PURPLE, size=11)
    perfect = [ranking.perfect_risk] * 2
    ends = [-0.5, len(rows) - 0.5]
    figure.line(perfect, ends, "Perfect information", theme.TRUTH, dash="dot", width=1.6)
    ticks = [label(name[:24]) for name in names]
    figure.y_axis(tickvals=rows, ticktext=ticks, range=ends[::-1], showgrid=False, zeroline=False)
    return figure
