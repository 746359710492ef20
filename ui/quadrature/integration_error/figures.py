"""Average-case errors, calibration and the log score."""

import numpy as np

from core.quadrature import (
    INTEGRATION_METHODS,
    ErrorDecay,
    IntervalCoverage,
    KnownCurve,
    LogScore,
    MethodErrors,
    SimulatedErrors,
)
from core.types import Floats
from ui.parts import theme
from ui.parts.figure import Figure
from ui.parts.text import num
from ui.quadrature.area.figures import METHOD_COLOURS


def _decades(errors: Floats) -> dict[str, int]:
    """Ticks at powers of ten alone: Plotly's small digits between them read as values."""
    return {"dtick": 1 + int(np.ptp(np.log10(errors[errors > 0])) / 7)}


def one_curve(curve: KnownCurve, methods: MethodErrors) -> Figure:
    """A curve from the prior, and the steps and straight lines that two rules put in its place."""
    title = methods.model.prior.title
    figure = Figure(
        "One curve from the prior, and what two rules integrate",
        "t",
        "f(t)",
        height=250,
        revision=title,
    )
    nodes = methods.nodes[(methods.nodes >= 0) & (methods.nodes <= 1)]
    figure.line(curve.times[::4], curve.heights[::4], "The curve", theme.TRUTH, width=1.2)
    if not nodes.size:
        return figure
    knots = nodes if methods.model.start is None else np.union1d([0], nodes)
    heights = np.interp(knots, curve.times, curve.heights)
    # Both rules are level beyond the outer nodes.
    x, y = np.concatenate([[0], knots, [1]]), np.pad(heights, 1, mode="edge")
    left, trapezoid, _ = INTEGRATION_METHODS
    figure.line(x, y, left, METHOD_COLOURS[0], width=1.6, shape="hv")
    figure.line(x, y, trapezoid, METHOD_COLOURS[1], fill=True)
    figure.points(knots, heights, "Measured", theme.DATA, size=9 if len(knots) < 80 else 3)
    return figure


def against_n(decay: ErrorDecay, methods: MethodErrors, p: float) -> Figure:
    figure = Figure(
        "Average-case error against n",
        "n (the lines are for n equal gaps)",
        f"Average-case error, p = {num(p)}",
        height=320,
        revision=methods.model.prior.title,
    )
    figure.x_axis(type="log", tickvals=decay.sizes)
    figure.y_axis(type="log", **_decades(decay.sds))
    # Under the Wiener prior the last two coincide, so one is drawn wide and the other dashed.
    styles = zip(
        INTEGRATION_METHODS, METHOD_COLOURS, ("solid", "solid", "dash"), (2.4, 4, 2.4), strict=True
    )
    for errors, (name, colour, dash, width) in zip(decay.average(p), styles, strict=True):
        if not np.isnan(errors).all():
            figure.line(decay.sizes, errors, name, colour, dash=dash, width=width)
    shown = methods.average(p)[: 3 if methods.resolved else 2]
    marker = {"color": METHOD_COLOURS, "size": [12, 16, 10], "line": {"width": 1}}
    n = [max(int((methods.nodes != 0).sum()), 1)] * len(shown)
    figure.trace("scatter", "These nodes", x=n, y=shown, mode="markers", marker=marker)
    return figure


def error_spread(methods: MethodErrors, simulation: SimulatedErrors) -> Figure:
    figure = Figure(
        "Errors on the simulated curves",
        "Size of the error",
        "Share of curves with less",
        height=300,
    )
    figure.x_axis(type="log", **_decades(methods.sds))
    figure.y_axis(tickformat=".0%")
    shares = np.linspace(0.01, 0.999, 100)
    rows = zip(INTEGRATION_METHODS, METHOD_COLOURS, simulation.sizes(shares), strict=True)
    for index, (name, colour, sizes) in enumerate(rows):
        if index < 2 or methods.resolved:
            figure.line(sizes, shares, name, colour, dash="dash" if index == 2 else "solid")
    return figure


def coverage(right: IntervalCoverage, wrong: IntervalCoverage, mass: float) -> Figure:
    figure = Figure(
        "Calibration", "Probability claimed", "How often it holds the truth", height=300
    )
    masses = np.linspace(0.001, 0.999, 200)
    for name, found, colour in (
        ("Right prior", right, theme.BAYES),
        ("Wrong prior", wrong, theme.VERMILION),
    ):
        figure.line(masses, found.coverage(masses), name, colour)
        figure.points([mass], [found.coverage(mass)], None, colour, size=11)
    figure.x_axis(tickformat=".0%", range=[0, 1.01])
    figure.y_axis(tickformat=".0%", range=[-0.03, 1.05])
    return figure


def log_scores(score: LogScore, width: float, shift: float) -> Figure:
    figure = Figure(
        "The log score of each report",
        "Report's sd, in posterior sds",
        "Expected loss (nats)",
        height=300,
    )
    widths = np.geomspace(min(width, 0.3), max(width, 5), 150)
    figure.line(widths, score.risk(widths), "Centred", theme.POSTERIOR)
    if shift:
        figure.line(widths, score.risk(widths, shift), "Shifted", theme.ORANGE, dash="dash")
    figure.points([1], [score.risk()], "The posterior", theme.POSTERIOR, size=12)
    figure.points([width], [score.risk(width, shift)], "Your report", theme.ORANGE, size=12)
    least, top = score.risk(), max(3, 1.2 * score.excess(width, shift))
    figure.x_axis(type="log", tickvals=[0.01, 0.1, 0.3, 0.5, 1, 2, 5, 10, 100])
    figure.y_axis(range=[least - 0.08 * top, least + top])
    return figure
