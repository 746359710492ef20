"""The figure of the page on two variables: contours over the points, with both margins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from contourpy import LineType, contour_generator

from core.density import (
    BandwidthMatrix,
    Contours,
    Correlation,
    DensityEstimate,
    JointDensity,
    PairedSample,
)
from core.types import Floats
from ui.density.scale import Span
from ui.density.two_variables.inputs import Settings
from ui.parts import theme
from ui.parts.figure import Figure, axis, label
from ui.parts.text import percent

MOST_POINTS = 1_000  # more would slow a drag
_MAIN, _MARGIN = [0, 0.85], [0.86, 1]


@dataclass(frozen=True)
class Fit:
    """All that is worked out for one sample."""

    choice: BandwidthMatrix
    estimate: JointDensity
    regions: Contours
    margins: tuple[DensityEstimate, DensityEstimate]
    correlation: Correlation

    @property
    def name(self) -> str:
        return self.estimate.sample.name


def spans(settings: Settings, fits: Sequence[Fit]) -> list[Span]:
    """The two axes' ranges: the points without outliers, and room for the plug-in kernel."""
    room = 2.5 * np.max([np.sqrt(np.diag(fit.choice.H)) for fit in fits], axis=0)
    points = np.hstack([each.inliers for each in (*settings.samples, *settings.sparse)])
    low, high = points.min(axis=1) - room, points.max(axis=1) + room
    return list(zip(low.tolist(), high.tolist(), strict=True))


def joint(settings: Settings, fits: Sequence[Fit]) -> Figure:
    (across, up), (x_span, y_span) = settings.scales, spans(settings, fits)
    figure = Figure(
        "The joint density", across.title, up.title, height=400, revision=across.revision
    )
    figure.x_axis(**across.axis(x_span), domain=_MAIN)
    figure.y_axis(**up.axis(y_span), domain=_MAIN)
    for margin in ("xaxis2", "yaxis2"):
        figure.layout[margin] = axis("", domain=_MARGIN, visible=False, rangemode="tozero")
    everyone = [*settings.samples, *settings.sparse]
    for index, fit in enumerate(fits):
        colour = theme.series(index)[0]
        _contours(figure, settings, fit, colour)
        top, side = fit.margins
        figure.line(
            across.shown(top.x), top.density, None, colour, width=1.5, fill=True, yaxis="y2"
        )
        figure.line(side.density, up.shown(side.x), None, colour, width=1.5, fill=True, xaxis="x2")
        figure.data[-1]["fill"] = "tozerox"
    total = sum(sample.size for sample in everyone)
    for index, sample in enumerate(everyone):
        if settings.points or sample in settings.sparse:
            colour = theme.series(index)[0] if settings.grouped else theme.DATA
            name = sample.name if sample in settings.sparse else None
            x, y = _some_points(sample, MOST_POINTS / total)
            figure.points(across.shown(x), up.shown(y), name, colour, size=4, opacity=0.7)
    if not settings.grouped:
        x, y = _kernel_outline(fits[0], x_span, y_span)
        figure.line(across.shown(x), up.shown(y), "Kernel (1 sd)", theme.VERMILION, width=1.5)
    return figure


def _contours(figure: Figure, settings: Settings, fit: Fit, colour: str) -> None:
    """Each region is tinted, so that the denser ones, which overlap, come out darker."""
    (across, up), estimate = settings.scales, fit.estimate
    tracer = contour_generator(z=estimate.heights, line_type=LineType.Separate)
    gap = np.full((1, 2), np.nan)
    for rank, (share, level) in enumerate(zip(fit.regions.share, fit.regions.level, strict=True)):
        # contourpy gives (column, row), and the mesh takes (row, column).
        lines = [np.asarray(line, dtype=float) for line in tracer.lines(level)]
        places = np.vstack([part for line in lines for part in (line, gap)])
        x, y = estimate.mesh.points(places.T[::-1])
        name: str | None = percent(share)
        if settings.grouped:
            name = None if rank else fit.name
        width = max(2.2 - 0.45 * rank, 0.8)
        figure.line(
            across.shown(x), up.shown(y), name, colour, width=width, fill=True,
            hoverinfo="text", text=label(f"{fit.name} {percent(share)} of the mass".strip()),
            hoveron="points", legendgroup=label(fit.name) or percent(share),
        )  # fmt: skip
        figure.data[-1]["fill"] = "toself"


def _some_points(sample: PairedSample, share: float) -> Floats:
    """About this share of the points, evenly through the rows."""
    available = sample.probe.shape[1]
    count = min(max(round(share * sample.size), 10), available)
    return sample.probe[:, np.linspace(0, available - 1, count).round().astype(int)]


def _kernel_outline(fit: Fit, x_span: Span, y_span: Span) -> Floats:
    """The ellipse one sd from the kernel's centre, in a corner that the points tend to leave."""
    angles, root = np.linspace(0, 2 * np.pi, 61), np.linalg.cholesky(fit.estimate.H)
    along = 0.13 if fit.correlation.estimate > 0 else 0.87
    centre = [[np.interp(along, [0, 1], x_span)], [np.interp(0.85, [0, 1], y_span)]]
    return centre + root @ np.array([np.cos(angles), np.sin(angles)])
