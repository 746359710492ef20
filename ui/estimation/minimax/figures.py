"""Figures for the minimax page."""

import numpy as np

from core import Beta, DiscretePrior
from core.estimation import Duel, Minimax, RuleComparison, RuleGraph
from ui.estimation.names import styles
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
            figure.shade(low, high, styles([better])[better][0], text)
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
    least_favourable, title = result.prior, "The least favourable prior"
    discrete = isinstance(least_favourable, DiscretePrior)
    figure = risk_curves.over_theta(view, title, "Probability" if discrete else "Density", 300)
    margin = (view.bounds[1] - view.bounds[0]) / 50
    figure.x_axis(range=[view.bounds[0] - margin, view.bounds[1] + margin])
    figure.y_axis(rangemode="tozero")
    if isinstance(least_favourable, DiscretePrior):
        stems = np.outer(least_favourable.weights, [0, 1, np.nan]).ravel()
        figure.line(np.repeat(least_favourable.support, 3), stems, None, theme.PRIOR, width=1.4)
        figure.points(
            least_favourable.support, least_favourable.weights, "Prior", theme.PRIOR, size=7
        )
    elif isinstance(least_favourable, Beta):
        theta = least_favourable.mean + least_favourable.sd * np.linspace(-6, 6, 601)
        theta = theta[(theta > 0.002) & (theta < 0.998)]
        figure.line(theta, least_favourable.pdf(theta), "Prior", theme.PRIOR, fill=True)
    elif least_favourable is not None:
        figure.line(
            least_favourable.points, least_favourable.density, "Prior", theme.PRIOR, fill=True
        )
    return figure
