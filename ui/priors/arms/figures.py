"""Figures that compare arms."""

from collections.abc import Sequence
from typing import Any

from core import Model
from core.priors import ArmComparison, ArmDifference, density_curves
from ui.parts import theme
from ui.parts.figure import Figure
from ui.priors.shrinkage.figures import density_figure, interval_bar, parameter_title


def posteriors(
    result: ArmComparison, names: Sequence[str], model: type[Model[Any]], revision: str
) -> Figure:
    curves = density_curves(result.posteriors, leading=len(names))
    figure = density_figure("Each arm's posterior", parameter_title(model), curves, revision)
    figure.layout["height"] = 320
    for arm, (name, x, y) in enumerate(zip(names, curves.x, curves.density, strict=True)):
        colour, dash = theme.series(arm)
        figure.line(x, y, name[:30], colour, dash=dash, fill=arm == result.ranking[0])
    return figure


def difference(gap: ArmDifference, first: str, second: str) -> Figure:
    x_title = f"θ of {first[:30]} − θ of {second[:30]}"
    figure = Figure("The posterior of the difference", x_title, "Density", height=280)
    figure.line(gap.x, gap.density, None, theme.POSTERIOR, fill=True)
    interval_bar(figure, gap.interval, gap.mass)
    for edge in {-gap.margin, gap.margin}:
        if gap.x[0] <= edge <= gap.x[-1]:
            figure.vline(edge)
    figure.y_axis(rangemode="tozero")
    return figure
