"""A flat view of the region: two factors as a square, or three parts of a mixture as a triangle."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import CategoricalFactor, Study
from core.design.study.factors import DesignFactor
from core.design.study.mixture import Mixture
from core.types import Bools, Floats
from ui.parts import theme
from ui.parts.figure import Figure, label
from ui.parts.text import num
from ui.shell import Page

HEIGHT = 3**0.5 / 2
CORNERS = np.array([[0, 0], [1, 0], [0.5, HEIGHT]])


@dataclass(frozen=True)
class Square:
    """Two factors in real units. A category stands at its index."""

    study: Study
    across: int
    up: int

    @property
    def factors(self) -> list[DesignFactor]:
        return [self.study.terms.factors[index] for index in (self.across, self.up)]

    @property
    def varied(self) -> list[int]:
        return [self.across, self.up]

    def figure(self, title: str, height: int) -> Figure:
        figure = Figure(title, *map(axis_title, self.factors), height=height)
        for factor, settle in zip(self.factors, (figure.x_axis, figure.y_axis), strict=True):
            settle(**axis_ticks(factor))
        return figure

    def place(self, points: Floats) -> tuple[Floats, Floats]:
        """Where coded settings lie in the figure."""
        x, y = (position(f, points[:, i]) for f, i in zip(self.factors, self.varied, strict=True))
        return x, y

    def mesh(self, base: Floats, size: int) -> tuple[Floats, Floats, Floats, Bools]:
        """The x and y of a mesh, its coded settings around `base`, and which are in the view."""
        across, up = (span(factor, size) for factor in self.factors)
        points = np.tile(base, (len(up), len(across), 1))
        points[..., self.across], points[..., self.up] = across, up[:, None]
        x, y = position(self.factors[0], across), position(self.factors[1], up)
        return x, y, points, np.ones(points.shape[:2], dtype=bool)


@dataclass(frozen=True)
class Triangle:
    """Two components and the rest of the blend, each above its lower bound."""

    study: Study
    mixture: Mixture
    across: int
    up: int

    @property
    def varied(self) -> list[int]:
        return self.mixture.indices

    @property
    def groups(self) -> Floats:
        """Which components stand at each corner."""
        indices = np.array(self.mixture.indices)
        first, second = indices == self.across, indices == self.up
        return np.array([first, second, ~(first | second)], dtype=float)

    @property
    def lows(self) -> Floats:
        return self.mixture.middles - self.mixture.half_ranges

    @property
    def spare(self) -> float:
        return self.mixture.total - float(self.lows.sum())

    def figure(self, title: str, height: int) -> Figure:
        figure = Figure(title, "", "", height=height)
        figure.x_axis(visible=False, range=[-0.12, 1.12], constrain="domain")
        figure.y_axis(visible=False, range=[-0.14, HEIGHT + 0.1], scaleanchor="x")
        figure.layout["margin"] = {"l": 4, "r": 4, "t": 4, "b": 4}
        lines = [np.vstack([CORNERS, CORNERS[:1]])]
        for corner, group in enumerate(self.groups):
            names = [name for name, own in zip(self.mixture.names, group, strict=True) if own]
            amounts = group @ self.lows + self.spare * np.array([0.25, 0.5, 0.75, 1])
            text = f"{names[0][:20] if len(names) == 1 else 'the rest'} = {num(amounts[-1], 3)}"
            _write(
                figure,
                CORNERS[corner] + [0, 0.05 if corner == 2 else -0.1],
                f"<b>{label(text)}</b>",
            )
            for share, amount in zip((0.25, 0.5, 0.75), amounts, strict=False):
                ends = share * CORNERS[corner] + (1 - share) * CORNERS[[corner - 1, corner - 2]]
                lines.append(ends)
                outward = (CORNERS[corner] + CORNERS[corner - 1]) / 2 - CORNERS[corner - 2]
                _write(figure, ends[0] + 0.075 * outward, num(amount, 3))
        x, y = np.vstack([np.vstack([line, [np.nan, np.nan]]) for line in lines]).T
        figure.line(x, y, None, theme.faded(theme.GREY, 0.6), width=1, hoverinfo="skip")
        return figure

    def place(self, points: Floats) -> tuple[Floats, Floats]:
        shares = (self.mixture.amounts(points) - self.lows) @ self.groups.T / self.spare
        x, y = (shares @ CORNERS).T.round(9)
        return x, y

    def mesh(self, base: Floats, size: int) -> tuple[Floats, Floats, Floats, Bools]:
        """The rest of the blend keeps the proportions that it has at `base`."""
        x, y = np.linspace(0, 1, size), np.linspace(0, HEIGHT, size)
        top = np.tile(y[:, None] / HEIGHT, size)
        shares = np.stack([1 - x - top / 2, x - top / 2, top], axis=-1)
        within = self.groups * (np.maximum(self.mixture.amounts(base) - self.lows, 0) + 1e-12)
        amounts = self.lows + self.spare * shares @ (within / within.sum(axis=1, keepdims=True))
        points = self.mixture.with_amounts(np.tile(base, (size, size, 1)), amounts)
        return x, y, points, shares.min(axis=-1) > -1e-9


Plane = Square | Triangle


def choose_plane(
    page: Page, study: Study, factors: Sequence[DesignFactor], first: Sequence[int], name: str
) -> Plane:
    """The plane of two of the factors. `first` are the positions to show by default."""
    across, up = first[0], first[min(1, len(first) - 1)]
    if len(factors) > 2 and not len(factors) == len(study.mixture) == 3:
        # Keyed by the number of factors, so that a choice never outlives its factor.
        key = f"{name}.{len(factors)}"
        options = {str(number): factor.name for number, factor in enumerate(factors, 1)}
        with page.within(page.output), page.row():
            across = int(page.choice(f"{key}.x", "x axis", options, str(across + 1))) - 1
            up = int(page.choice(f"{key}.y", "y axis", options, str(up + 1))) - 1
    mixture = study.region.mixture
    if mixture and len(mixture.indices) > 2 and len({across, up} & set(mixture.indices)) == 2:
        return Triangle(study, mixture, across, up)
    return Square(study, across, up)


def allowed(study: Study, points: Floats) -> Bools:
    return ~study.region.outside(points.reshape(-1, points.shape[-1])).reshape(points.shape[:-1])


def shade_forbidden(figure: Figure, x: Floats, y: Floats, forbidden: Bools) -> None:
    if forbidden.any():
        grey = theme.faded(theme.GREY, 0.4)
        figure.trace(
            "heatmap",
            None,
            x=x,
            y=y,
            z=forbidden.astype(int).tolist(),
            zmin=0,
            zmax=1,
            zsmooth="best" if min(forbidden.shape) > 30 else False,
            colorscale=[[0, theme.faded(theme.GREY, 0)], [1, grey]],
            showscale=False,
            hoverinfo="skip",
        )
        key = {"color": grey, "symbol": "square", "size": 12}
        figure.trace("scatter", "Forbidden", x=[None], y=[None], mode="markers", marker=key)


def span(factor: DesignFactor, size: int) -> Floats:
    """Coded settings from one end of a factor to the other."""
    if isinstance(factor, CategoricalFactor):
        return np.arange(len(factor.levels), dtype=float)
    return np.linspace(-1, 1, size)


def position(factor: DesignFactor, coded: Floats) -> Floats:
    return coded if isinstance(factor, CategoricalFactor) else factor.real(coded)


def axis_title(factor: DesignFactor) -> str:
    unit = "" if isinstance(factor, CategoricalFactor) else factor.unit
    return f"{factor.name} ({unit})" if unit else factor.name


def axis_ticks(factor: DesignFactor) -> dict[str, Any]:
    if isinstance(factor, CategoricalFactor):
        return named_ticks(factor.levels) | {"range": [-0.5, len(factor.levels) - 0.5]}
    return {"zeroline": False}


def named_ticks(names: Sequence[str]) -> dict[str, Any]:
    every = 1 + len(names) // 60
    ticks = {"tickvals": list(range(len(names)))[::every], "zeroline": False, "showgrid": False}
    return ticks | {"ticktext": [label(name[:40]) for name in names][::every]}


def _write(figure: Figure, where: Floats, markup: str) -> None:
    x, y = where.tolist()
    figure.layout["annotations"].append({"x": x, "y": y, "text": markup, "showarrow": False})
