"""Figures of the update from prior to posterior."""

from typing import Any

import numpy as np

from core import Distribution, Mixture, Model
from core.priors import DensityCurves, PosteriorPath, Shrinkage, WeightCurve, density_curves
from ui.parts import theme
from ui.parts.figure import Figure
from ui.parts.text import percent

_LOOKS = {
    "Prior": (theme.PRIOR, "dash"),
    "Likelihood": (theme.DATA, "dot"),
    "Posterior": (theme.POSTERIOR, "solid"),
}


def parameter_title(model: Model[Any] | type[Model[Any]]) -> str:
    return f"θ, the {model.parameter}"


def density_figure(title: str, x_title: str, curves: DensityCurves, revision: str) -> Figure:
    figure = Figure(title, x_title, "Density", revision=revision)
    figure.x_axis(range=list(curves.window))
    figure.y_axis(range=[0, 1.12 * curves.top])
    return figure


def interval_bar(figure: Figure, interval: tuple[float, float], mass: float) -> None:
    figure.line(
        interval, [0, 0], f"{percent(mass)} interval", theme.faded(theme.POSTERIOR, 0.6), width=12
    )


def update(result: Shrinkage, revision: str) -> Figure:
    law = result.posterior
    given = {"Posterior": law, "Likelihood": result.likelihood, "Prior": result.prior}
    drawn = {name: part for name, part in given.items() if isinstance(part, Distribution)}
    curves = density_curves(list(drawn.values()), leading=1)
    title = "Prior, likelihood (scaled to unit area) and posterior"
    figure = density_figure(title, parameter_title(result.model), curves, revision)
    for name, x, y in reversed([*zip(drawn, curves.x, curves.density, strict=True)]):
        colour, dash = _LOOKS[name]
        figure.line(x, y, name, colour, dash=dash, fill=name == "Posterior")
    interval_bar(figure, result.interval, result.mass)
    low, high = curves.window
    marks = [
        (
            result.anchor,
            "Prior mean" + ", reweighted" * isinstance(law, Mixture),
            theme.PRIOR,
            "diamond",
        ),
        (result.mle, "MLE", theme.MLE, "square"),
        (law.mean, "Estimate", theme.ESTIMATE, "circle"),
    ]
    # The estimate hangs between the other two, at the share of the way that its weight gives.
    level = 1.06 * curves.top
    ends = [float(value) for value, *_ in marks if value is not None]
    figure.line([min(ends), max(ends)], [level] * 2, None, theme.GREY, width=1, hoverinfo="skip")
    for value, name, colour, symbol in marks:
        if value is not None and low <= value <= high:
            figure.points([float(value)], [level], name, colour, symbol=symbol, size=10)
    return figure


def weight(result: Shrinkage, curve: WeightCurve) -> Figure:
    title = "The data's weight, at the same average"
    figure = Figure(title, "Observations, n", "Weight of the data, w", height=280)
    figure.line(curve.n, curve.weight, None, theme.DATA)
    if result.model.n:
        figure.points([result.model.n], [result.weight], "Your data", theme.DATA, size=11)
    figure.x_axis(type="log", dtick=1)
    figure.y_axis(range=[0, 1.03], tickformat=".0%")
    return figure


def path(found: PosteriorPath, result: Shrinkage, revision: str) -> Figure:
    y_title = parameter_title(result.model)
    figure = Figure("The posterior as the data came in", "Observations", y_title, revision=revision)
    name = f"{percent(result.mass)} interval"
    figure.band(found.n, found.low, found.high, name, theme.POSTERIOR)
    figure.line(found.n, found.mean, "Posterior mean", theme.POSTERIOR)
    known = ~np.isnan(found.mle)
    figure.line(found.n[known], found.mle[known], "MLE", theme.MLE, dash="dot")
    return figure
