"""Figures for the bandwidth page."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.density import (
    SELECTORS,
    Bandwidth,
    Bumps,
    DensityBand,
    DensityEstimate,
    Histogram,
    PointTerms,
    Sample,
    SelectorScores,
    SizerMap,
)
from ui.density.scale import LOG_TICKS, Scale
from ui.parts import theme
from ui.parts.figure import Figure

Span = tuple[float, float]
_MOST_IN_RUG = 500
SHORT_NAMES = {
    "sj": "Sheather-Jones",
    "isj": "Improved SJ",
    "nrd0": "Silverman",
    "nrd": "Scott",
    "ucv": "UCV",
    "bcv": "BCV",
}
SELECTOR_COLOURS = {
    "sj": theme.BLUE,
    "isj": theme.SKY,
    "nrd0": theme.OLIVE,
    "nrd": theme.GREEN,
    "ucv": theme.ORANGE,
    "bcv": theme.PURPLE,
}
_MOST_MARKED_MODES = 12
_VERDICTS = {
    "Falling": theme.ORANGE,
    "No clear slope": theme.faded(theme.GREY, 0.45),
    "Rising": theme.BLUE,
    "Too few data": theme.faded(theme.GREY, 0.1),
}


def densities(
    scale: Scale,
    span: Span,
    estimates: Sequence[DensityEstimate],
    *,
    bumps: Bumps | None,
    bars: Histogram | None,
    point: PointTerms | None,
) -> Figure:
    figure = scale.figure("The density estimate", span)
    if bars:
        figure.bars(
            bars.centres, bars.density, "Rounded values", theme.DATA, width=0.7 * bars.width
        )
    if bumps:
        gaps = np.full((len(bumps.x), 1), np.nan)
        x, y = (np.hstack([rows, gaps]).ravel() for rows in (bumps.x, bumps.density))
        figure.line(scale.shown(x), y, "Each value's bump", theme.DATA, width=1.2, hoverinfo="skip")
    top = max(float(estimate.density.max()) for estimate in estimates)
    for index, estimate in enumerate(estimates):
        name, (colour, dash) = estimate.sample.name, theme.series(index)
        _curve(figure, scale, estimate, name or None, colour, dash=dash, fill=True)
        if estimate.sample.size <= _MOST_IN_RUG:
            # One path, as hundreds of markers would slow a drag.
            x = np.unique(scale.shown(estimate.sample.values))
            y = np.tile([index + 0.2, index + 1, np.nan], x.size) * (-0.04 * top)
            legend, colour = (None, colour) if name else ("Values", theme.DATA)
            figure.line(x.repeat(3), y, legend, colour, width=1, hoverinfo="skip")
    modes = estimates[0].modes
    if len(estimates) == 1 and estimates[0].drawn and modes.x.size <= _MOST_MARKED_MODES:
        figure.points(scale.shown(modes.x), modes.density, "Modes", theme.ESTIMATE, size=7)
    if point:
        at = float(scale.shown(point.x))
        figure.vline(at)
        figure.points([at], [point.density], "At x", theme.INK, symbol="diamond", size=9)
    return figure


def _curve(
    figure: Figure,
    scale: Scale,
    estimate: DensityEstimate,
    name: str | None,
    colour: str | None,
    *,
    dash: str = "solid",
    fill: bool = False,
    width: float = 2.4,
) -> None:
    name = name or "Estimate"
    if not estimate.drawn:
        name, dash = f"{name} (local average)", "dot"
    if estimate.x.size > 5_000:
        width = min(width, 1.2)
    x = scale.shown(estimate.x)
    figure.line(x, estimate.density, name, colour, dash=dash, fill=fill, width=width)


def point_mass(scale: Scale, sample: Sample) -> Figure:
    value = float(scale.shown(sample.quartiles[1]))
    figure = Figure("A point mass", scale.title, "Probability", revision=scale.revision)
    figure.line([value, value], [0, 1], None, theme.ESTIMATE)
    figure.points([value], [1], "All the values", theme.ESTIMATE, size=11)
    return figure


def three_estimators(
    scale: Scale, span: Span, bins: Histogram, naive: DensityEstimate, estimate: DensityEstimate
) -> Figure:
    figure = scale.figure("Histogram, naive estimator and kernel estimate", span)
    x = scale.shown(bins.edges).repeat(3)[1:-1]
    y = np.append(0, np.column_stack([bins.density, bins.density, 0 * bins.density]))
    figure.line(x, y, "Histogram", theme.DATA, width=1, fill=True)
    _curve(figure, scale, naive, "Naive estimator", theme.ORANGE, width=1.5)
    _curve(figure, scale, estimate, f"{estimate.smoother.kernel.title} kernel", theme.ESTIMATE)
    return figure


def band(scale: Scale, estimate: DensityEstimate, found: DensityBand) -> Figure:
    figure = scale.figure("The estimate and its band", estimate.central_range)
    figure.band(scale.shown(found.x), found.low, found.high, "Pointwise band", theme.ESTIMATE)
    _curve(figure, scale, estimate, None, theme.ESTIMATE)
    return figure


def sizer(scale: Scale, estimate: DensityEstimate, found: SizerMap) -> Figure:
    span = estimate.central_range
    figure = scale.figure("SiZer map: significant slopes at each bandwidth", span, "Bandwidth h")
    steps = [
        [(index + end) / len(_VERDICTS), colour]
        for index, colour in enumerate(_VERDICTS.values())
        for end in (0, 1)
    ]
    figure.trace(
        "heatmap", None, x=scale.shown(found.x), y=found.h, z=found.slopes, zmin=-0.5, zmax=3.5,
        colorscale=steps, showscale=False, hoverinfo="x+y",
    )  # fmt: skip
    for name, colour in _VERDICTS.items():
        marker = {"symbol": "square", "size": 12, "color": colour}
        figure.trace("scatter", name, x=[None], y=[None], mode="markers", marker=marker)
    figure.y_axis(**LOG_TICKS, showgrid=False, range=np.log10(found.h[[0, -1]]).tolist())
    figure.x_axis(showgrid=False)
    figure.line(scale.shown(np.array(span)), [estimate.h] * 2, "Your h", theme.INK, width=1.5)
    return figure


def scores(
    found: SelectorScores, method: str, choices: Mapping[str, Bandwidth], h: float
) -> Figure:
    is_root = method in ("sj", "isj")
    y_title = "log(h / the h that it implies)" if is_root else "Score"
    figure = Figure(f"{SELECTORS[method]}: its criterion", "Bandwidth h", y_title, height=300)
    values, colour = found.scores[method], SELECTOR_COLOURS[method]
    figure.line(found.h, values, None, colour)
    figure.x_axis(**LOG_TICKS, range=np.log10(found.h[[0, -1]]).tolist())
    if is_root:
        figure.hline(0)
    elif choices[method].method == method:
        # The score soars at one end or both, which would flatten the minimum.
        nearby = values[np.abs(np.log(found.h / choices[method].h)) < 1.2]
        margin = 0.1 * float(np.ptp(nearby))
        figure.y_axis(range=[float(nearby.min()) - margin, float(nearby.max()) + margin])
    if choices[method].method == method:
        figure.vline(choices[method].h, "its choice", colour, "dash")
    if h != choices[method].h:
        height = np.interp(np.log(h), np.log(found.h), values)
        figure.points([h], [height], "Your h", theme.INK, symbol="diamond")
    return figure
