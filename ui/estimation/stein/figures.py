"""Figures for the page on Stein's effect."""

from core.estimation import SteinRisk
from core.types import Floats
from ui.parts import theme
from ui.parts.figure import Figure


def by_norm(curves: SteinRisk, here: SteinRisk) -> Figure:
    figure = _risks(
        "Risk against ‖θ‖", "‖θ‖, the means' distance from 0, in sd", curves.norm, curves
    )
    _mark(figure, here.norm, here)
    return figure


def by_dimension(curves: SteinRisk, here: SteinRisk) -> Figure:
    figure = _risks("Risk against dimension", "d, the number of means", curves.dimension, curves)
    _mark(figure, here.dimension, here)
    return figure


def _risks(title: str, x_title: str, x: Floats, curves: SteinRisk) -> Figure:
    figure = Figure(title, x_title, "Risk (total squared error)")
    figure.line(x, curves.mle, "MLE", theme.MLE)
    figure.line(x, curves.james_stein, "James-Stein", theme.ESTIMATE)
    figure.line(x, curves.positive_part, "Positive part", theme.OPTIMAL, dash="dash")
    figure.y_axis(rangemode="tozero")
    return figure


def _mark(figure: Figure, x: float, here: SteinRisk) -> None:
    figure.vline(x)
    figure.points([x] * 3, [here.mle, here.james_stein, here.positive_part], None, theme.BASELINE)
