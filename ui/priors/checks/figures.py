"""Figures that test a prior."""

from typing import Any

import numpy as np

from core import Gamma, Loss, Model
from core.priors import BayesFactorCurve, Forecast, HypothesisTest, PriorSensitivity, SamplePlan
from ui.parts import theme
from ui.parts.figure import Figure
from ui.parts.text import num
from ui.priors.wording import NOUNS


def predictive(found: Forecast, seen: float | None = None) -> Figure:
    """The prior predictive with the total that was `seen`, or else the posterior predictive."""
    law = found.law
    title, colour = ("Posterior", theme.POSTERIOR) if seen is None else ("Prior", theme.PRIOR)
    x_title = f"{NOUNS[law.model.title][1]}, n = {num(law.model.n)}"
    y_title = "Probability" if law.discrete else "Density"
    figure = Figure(f"{title} predictive", x_title, y_title, height=250)
    if law.discrete and len(found.total) <= 80:
        figure.bars(found.total, found.probability, None, colour)
    else:
        figure.line(found.total, found.probability, None, colour, fill=True)
    if seen is not None:
        figure.vline(seen, "observed", theme.DATA, "solid")
    return figure


def sensitivity(found: PriorSensitivity, model: Model[Any]) -> Figure:
    quantity = "Posterior mean" if found.level is None else f"P(θ > {num(found.threshold)})"
    y_title = f"Prior strength ({NOUNS[model.title][0]}s)"
    figure = Figure(f"{quantity} under each prior", "Prior mean", y_title, height=380)
    low, high = float(found.values.min()), float(found.values.max())
    low, high = min(low, found.cut), max(high, found.cut)
    middle = float(np.clip((found.cut - low) / (high - low or 1), 0.01, 0.99))
    colours = (theme.PURPLE, 0.85), (theme.GREY, 0.05), (theme.SKY, 0.85)
    figure.trace(
        "contour",
        None,
        x=found.means,
        y=found.strengths,
        z=found.values,
        zmin=low,
        zmax=high,
        contours={"coloring": "heatmap"},
        line={"width": 0.5, "color": theme.faded(theme.GREY, 0.6)},
        colorscale=[[at, theme.faded(*c)] for at, c in zip((0, middle, 1), colours, strict=True)],
        colorbar={"title": {"text": quantity, "side": "right"}, "thickness": 12, "outlinewidth": 0},
        hovertemplate="mean %{x:.4g}, strength %{y:.3g}: %{z:.4g}<extra></extra>",
    )
    if found.flips:
        figure.trace(
            "contour",
            "The conclusion flips",
            x=found.means,
            y=found.strengths,
            z=found.margin,
            contours={"coloring": "none", "start": 0, "end": 0, "size": 1e300},
            line={"width": 3, "color": theme.VERMILION},
            showscale=False,
            hoverinfo="skip",
        )
    if found.mean is not None and found.strength is not None:
        figure.points(
            [found.mean], [found.strength], "Your prior", theme.PRIOR, symbol="diamond", size=13
        )
    figure.x_axis(showgrid=False)
    if model.family is Gamma:
        figure.x_axis(type="log", tickformat="~g", nticks=8, minorloglabels="complete")
    figure.y_axis(type="log", dtick=1, showgrid=False)
    return figure


def bayes_factors(curve: BayesFactorCurve, own: HypothesisTest, model: Model[Any]) -> Figure:
    title = f"The Bayes factor under conjugate priors with mean {num(curve.mean)}"
    x_title = f"Prior strength ({NOUNS[model.title][0]}s)"
    figure = Figure(title, x_title, "log₁₀ of BF₀₁", height=300)
    figure.line(curve.strengths, curve.log_bf01 / np.log(10), "Other priors", theme.POSTERIOR)
    level = [own.log_bf01 / np.log(10)] * 2
    figure.line(curve.strengths[[0, -1]], level, "Your prior", theme.PRIOR, dash="dash")
    figure.hline(0, "no evidence")
    figure.x_axis(type="log", dtick=1)
    return figure


def cost(plan: SamplePlan, loss: Loss | None) -> Figure:
    y_title = "Expected loss" if loss else "Log-score loss (nats)"
    figure = Figure("Bayes risk and cost", "Observations, n", y_title, height=290)
    figure.line(plan.n, plan.risk, "Bayes risk", theme.BAYES)
    figure.line(plan.n, plan.cost * plan.n, "Cost", theme.BASELINE, dash="dot")
    figure.line(plan.n, plan.total, "Both", theme.OPTIMAL)
    figure.points([plan.best_n], [plan.total[plan.best]], "Best n", theme.OPTIMAL, size=11)
    return figure


def gain(plan: SamplePlan) -> Figure:
    figure = Figure("Expected information gain", "Observations, n", "Gain (nats)", height=230)
    figure.line(plan.n, plan.gain, None, theme.POSTERIOR)
    figure.points([plan.best_n], [plan.gain[plan.best]], None, theme.OPTIMAL, size=11)
    return figure
