"""Figures for designs on an interval."""

from collections.abc import Sequence

import numpy as np

from core import EmaxCurve, LogisticCurve, MichaelisMentenCurve
from core.design import IntervalDesigns, credible_ellipse
from core.types import Floats
from ui.design.curves.working import visible
from ui.parts import theme
from ui.parts.figure import Figure, axis

COLOURS = {"D": theme.OPTIMAL, "A": theme.BLUE}
MOST_LABELS = 12


def colour(criterion: str) -> str:
    return COLOURS.get(criterion, theme.PURPLE)


def placings(results: Sequence[IntervalDesigns], x_title: str = "x") -> Figure:
    """A row of dots for each design, above the curves that prove the weights optimal."""
    first = results[0]
    span = first.curve.low, first.curve.high
    figure = Figure(
        "The designs, and the sensitivity that proves them",
        x_title,
        "Sensitivity",
        height=390,
        revision=str(span),
    )
    rows: list[str] = []

    def row(
        name: str, points: Floats, shares: Floats, texts: list[str], paint: str, symbol: str
    ) -> None:
        figure.points(
            points,
            np.full(len(points), -float(len(rows))),
            None,
            paint,
            symbol=symbol,
            size=(5 + 24 * np.sqrt(shares / max(1, 1.5 * shares.max()))).round(1).tolist(),
            yaxis="y2",
            cliponaxis=False,
            hovertemplate="%{x:.5g}<extra></extra>",
        )
        if 0 < len(texts) <= MOST_LABELS:
            figure.data[-1] |= {
                "mode": "markers+text",
                "text": texts,
                "textposition": "middle right",
            }
        rows.append(name)

    for result in results:
        name, paint = result.criterion, colour(result.criterion)
        figure.line(
            result.x,
            result.sensitivity,
            f"{name}-optimal",
            paint,
            dash="solid" if result is first else "dash",
        )
        points, counts = visible(result.weights)
        shares = counts / result.runs
        row(f"{name}: weights", points, shares, [f"{s:.0%}" for s in shares], paint, "circle-open")
        exact = result.exact
        texts = [f"×{count:,}" for count in exact.counts]
        row(f"{name}: runs", exact.points, exact.counts / result.runs, texts, paint, "circle")
    if first.spaced is not None:
        points = first.spaced.points[:: 1 + len(first.spaced.points) // 200]
        row(
            "Equal spacing",
            points,
            np.full(len(points), 1 / first.runs),
            [],
            theme.BASELINE,
            "circle",
        )
    figure.hline(1)
    split = 0.92 - 0.1 * len(rows)
    figure.y_axis(domain=[0, split], range=[0, 1.12], tickvals=[0, 0.5, 1])
    width = span[1] - span[0]
    figure.x_axis(range=[span[0] - 0.05 * width, span[1] + 0.11 * width], zeroline=False)
    figure.layout["yaxis2"] = axis(
        "",
        domain=[split + 0.04, 1],
        range=[0.5 - len(rows), 0.5],
        tickvals=[-index for index in range(len(rows))],
        ticktext=rows,
        zeroline=False,
        fixedrange=True,
    )
    return figure


def ellipses(results: Sequence[IntervalDesigns], first: int, second: int) -> Figure:
    names = results[0].curve.names
    figure = Figure(
        "95% posterior ellipses, about the posterior mean",
        f"Error in the {names[first]} coefficient",
        f"Error in the {names[second]} coefficient",
    )
    if (spaced := results[0].spaced) is not None:
        x, y = credible_ellipse(spaced.covariance, first, second)
        figure.line(x, y, "Equal spacing", theme.BASELINE, dash="dot")
    for result in results:
        x, y = credible_ellipse(result.exact.covariance, first, second)
        dash = "solid" if result is results[0] else "dash"
        figure.line(x, y, f"{result.criterion}-optimal runs", colour(result.criterion), dash=dash)
    return figure


def response(result: IntervalDesigns, curve: LogisticCurve | MichaelisMentenCurve) -> Figure:
    titles = {LogisticCurve: "Probability of a yes", EmaxCurve: "Response above E0"}
    figure = Figure(
        "The guessed curve, with the runs", "Dose", titles.get(type(curve), "Rate"), height=280
    )
    figure.line(result.x, curve.mean(result.x), "Guessed curve", theme.PRIOR)
    points = result.exact.points
    figure.points(points, curve.mean(points), "Runs", colour(result.criterion), size=12)
    return figure
