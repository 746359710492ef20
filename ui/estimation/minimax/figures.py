"""Figures for the minimax page."""

import numpy as np

from core import Beta, DiscretePrior
from core.estimation import Duel, Minimax, RuleComparison, RuleGraph
from ui.estimation.risk_curves import figures as risk_curves
from ui.parts import theme
from ui.parts.figure import Figure


def risks(view: RuleComparison, duel: Duel | None) -> Figure:
    figure = risk_curves.risks(view)
    figure.title = "Risk of the minimax rule and of the MLE" if duel else "Risk of the MLE"
    if duel and duel.won_by("Minimax"):
        figure.data[0]["line"]["dash"] = "solid"
    width = view.bounds[1] - view.bounds[0]
    for low, high, better in duel.stretches if duel else ():
        if better:
            text = f"{better} wins" if high - low > width / 5 else ""
            figure.shade(low, high, risk_curves.STYLES[better][0], text)
    # Room above the curves for the regions' names.
    figure.layout["yaxis"]["range"][1] *= 1.1
    return figure


def rule(result: Minimax, graph: RuleGraph) -> Figure:
    figure = Figure("The minimax rule", "The MLE", "The estimate", revision=str(result.bounds))
    ends = graph.estimates[[0, -1]]
    figure.line(ends, ends, "MLE", theme.MLE)
    if graph.totals is not None and len(graph.totals) <= 110:
        figure.points(graph.estimates, graph.actions, "Minimax", theme.MINIMAX, size=6)
    else:
        figure.line(graph.estimates, graph.actions, "Minimax", theme.MINIMAX)
    return figure


def prior(result: Minimax, view: RuleComparison) -> Figure:
    law, title = result.prior, "The least favourable prior"
    discrete = isinstance(law, DiscretePrior)
    figure = risk_curves.over_theta(view, title, "Probability" if discrete else "Density", 300)
    margin = (view.bounds[1] - view.bounds[0]) / 50
    figure.x_axis(range=[view.bounds[0] - margin, view.bounds[1] + margin])
    figure.y_axis(rangemode="tozero")
    if isinstance(law, DiscretePrior):
        stems = np.outer(law.weights, [0, 1, np.nan]).ravel()
        figure.line(np.repeat(law.support, 3), stems, None, theme.PRIOR, width=1.4)
        figure.points(law.support, law.weights, "Prior", theme.PRIOR, size=7)
    elif isinstance(law, Beta):
        theta = law.mean + law.sd * np.linspace(-6, 6, 601)
        theta = theta[(theta > 0.002) & (theta < 0.998)]
        figure.line(theta, law.pdf(theta), "Prior", theme.PRIOR, fill=True)
    elif law is not None:
        figure.line(law.points, law.density, "Prior", theme.PRIOR, fill=True)
    return figure
