"""Figures for the page on Stein's effect."""

import numpy as np

from core.estimation import SteinRisk, SteinSample
from core.types import FloatOrArray
from ui.parts import theme
from ui.parts.figure import Figure


def arrows(sample: SteinSample, dimension: int) -> Figure:
    """Each measurement, with an arrow to its shrunken estimate, beside the true mean."""
    count = len(sample.raw)
    which = "The means" if count == dimension else f"The first {count} means"
    figure = Figure(
        "One sample, raw and shrunken", f"{which}, in order of size", "Value, in sd", height=290
    )
    index = np.arange(1.0, count + 1)
    tick = {
        "symbol": "line-ew",
        "size": min(22, 420 / count),
        "line": {"width": 2.5, "color": theme.GREY},
    }
    figure.trace("scatter", "True mean", x=index, y=sample.means, mode="markers", marker=tick)
    figure.points(index, sample.raw, "Raw (MLE)", theme.MLE)
    paths = np.column_stack([sample.raw, sample.shrunken, np.full(count, np.nan)]).ravel()
    figure.line(np.repeat(index, 3), paths, None, theme.ESTIMATE, width=1.6, hoverinfo="skip")
    heads = np.where(sample.raw > 0, "triangle-down", "triangle-up").tolist()
    marker = {"symbol": heads, "size": 10, "color": theme.ESTIMATE}
    figure.trace("scatter", "Shrunken", x=index, y=sample.shrunken, mode="markers", marker=marker)
    figure.x_axis(range=[0.4, count + 0.6], dtick=1 if count <= 12 else 5, showgrid=False)
    return figure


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


def _risks(title: str, x_title: str, x: FloatOrArray, curves: SteinRisk) -> Figure:
    figure = Figure(title, x_title, "Risk (total squared error)")
    figure.line(x, curves.mle, "MLE", theme.MLE)
    figure.line(x, curves.james_stein, "James-Stein", theme.ESTIMATE)
    figure.line(x, curves.positive_part, "Positive part", theme.OPTIMAL, dash="dash")
    figure.y_axis(rangemode="tozero")
    return figure


def _mark(figure: Figure, x: FloatOrArray, here: SteinRisk) -> None:
    figure.vline(float(x))
    figure.points(
        np.full(3, x),
        np.array([here.mle, here.james_stein, here.positive_part]),
        None,
        theme.BASELINE,
    )
