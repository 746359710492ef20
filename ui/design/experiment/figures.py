"""Figures for experiments with named factors."""

from collections import Counter

import numpy as np

from core import DESIGN_CRITERIA, CategoricalFactor
from core.design import AliasMap, RunPlan, RunsCurve, ScoredDesign
from core.types import Floats
from ui.design.curves.working import CRUMB
from ui.design.experiment.plane import Plane, Square, allowed, named_ticks, shade_forbidden
from ui.parts import theme
from ui.parts.figure import Figure, axis, label

DIVERGING = [[0, theme.BLUE], [0.5, theme.faded(theme.GREY, 0.12)], [1, theme.VERMILION]]
MOST_DRAWN = 2000


def runs_map(design: ScoredDesign) -> Figure:
    """Every factor at every run: a column a run, coloured from the low end to the high."""
    study = design.study
    points = design.points[design.counts > CRUMB * design.runs]
    points = points[:: 1 + len(points) // MOST_DRAWN]
    settings = study.decode(points)
    factors = study.terms.factors
    coded = [
        2 * x / (len(f.levels) - 1) - 1 if isinstance(f, CategoricalFactor) else x
        for f, x in zip(factors, points.T, strict=True)
    ]
    height = 110 + 26 * len(factors)
    figure = Figure(
        "Each run's settings, from low (blue) to high (red)", "Run, sorted", "Factor", height=height
    )
    texts = [[_cell(value) for value in settings[f.name]] for f in factors]
    figure.trace(
        "heatmap",
        None,
        x=np.arange(1.0, len(points) + 1),
        z=np.array(coded),
        text=texts,
        colorscale=DIVERGING,
        zmin=-1,
        zmax=1,
        showscale=False,
        xgap=int(len(points) <= 100),
        ygap=1,
        hovertemplate="%{text}<extra></extra>",
    )
    figure.x_axis(showgrid=False)
    figure.y_axis(**named_ticks([f.name for f in factors]), autorange="reversed")
    return figure


def runs_plot(design: ScoredDesign, plane: Plane) -> Figure:
    """The runs in one plane. Those that coincide in this view share a dot."""
    single = plane.across == plane.up
    figure = plane.figure("The runs", 340)
    if single:
        figure.layout["yaxis"] = axis("Runs", rangemode="tozero")
    elif design.study.region.constrained:
        _shade(figure, design, plane)
    made = len(design.study.made_points)
    places = list(zip(*(each.tolist() for each in plane.place(design.points)), strict=True))
    for new, part in ((False, slice(made)), (True, slice(made, None))):
        totals: Counter[tuple[float, float]] = Counter()
        for place, count in zip(places[part], design.counts[part], strict=True):
            totals[place] += count
        dots = [(*at, n) for at, n in totals.most_common(MOST_DRAWN) if n > CRUMB * design.runs]
        if not dots:
            continue
        x, y, counts = np.array(dots).T
        sizes = 6 + (14 if new else 20) * np.sqrt(counts / max(counts.max(), 2))
        figure.points(
            x,
            counts if single else y,
            ("New runs" if new else "Runs already made") if made else None,
            theme.OPTIMAL if new else theme.DATA,
            symbol="circle" if new else "square-open",
            size=sizes.round(1).tolist(),
            text=["" if count == 1 else f"×{count:.3g}" for count in counts],
            cliponaxis=False,
        )
        if len(dots) <= 40:
            side = "top right" if new else "top left"
            figure.data[-1] |= {"mode": "markers+text", "textposition": side}
    return figure


def _shade(figure: Figure, design: ScoredDesign, plane: Plane) -> None:
    """Shade what is forbidden at every setting of the factors that are out of sight."""
    study, size = design.study, len(design.study.plain.factors)
    rules = study.region.constraints
    hidden = rules.involved.copy()
    hidden[[index for index in plane.varied if index < size]] = False
    tied = (rules.slopes[rules.equalities] != 0).any(axis=0)
    if max(plane.varied) >= size or (isinstance(plane, Square) and tied[plane.varied].any()):
        return  # an equality leaves no area to shade in a square
    if len(plane.varied) > 3:
        hidden[plane.varied] = True
    others = np.vstack([design.points[:, :size], study.region.points])
    others = others[np.unique(others[:, hidden], axis=0, return_index=True)[1]]
    if len(others) > 40:
        # Each constraint is loosest at some extreme, and the design's own runs are allowed.
        loosest = (others @ (rules.slopes * hidden).T).argmin(axis=0)[:20]
        spread = np.linspace(0, len(others) - 1, 20).astype(int)
        others = np.vstack([others[loosest], others[spread], design.points[-20:, :size]])
    meshes = (plane.mesh(base, 100) for base in others)
    x, y, points, inside = next(meshes)
    permitted = allowed(study, points)
    for _, _, points, _ in meshes:
        permitted[~permitted] = allowed(study, points[~permitted])
    shade_forbidden(figure, x, y, inside & ~permitted)


def against_runs(curve: RunsCurve, plan: RunPlan) -> Figure:
    formula = DESIGN_CRITERIA[curve.criterion].formula
    figure = Figure(
        "The criterion against the number of runs", "Runs", f"{formula} (lower is better)"
    )
    runs = np.array(curve.runs, dtype=float)
    if len(runs):
        figure.line(runs, curve.bounds, "No design is below this", theme.BASELINE, dash="dash")
        figure.points(runs, curve.values, "Best found", theme.OPTIMAL)
    figure.vline(plan.runs, "this plan")
    if curve.criterion != "D":
        figure.y_axis(rangemode="tozero")
    return figure


def aliases(found: AliasMap) -> Figure:
    height = min(170 + 22 * len(found.terms), 900)
    figure = Figure("Alias map", "Term left out of the model", "Term in the model", height=height)
    reach = max(1.0, float(np.abs(found.bias).max()))
    figure.trace(
        "heatmap",
        None,
        z=found.bias,
        colorscale=DIVERGING,
        zmin=-reach,
        zmax=reach,
        xgap=1,
        ygap=1,
        colorbar={"title": {"text": "Bias"}, "thickness": 12},
        hovertemplate="%{z:.3g}<extra></extra>",
    )
    figure.x_axis(**named_ticks(found.omitted))
    figure.y_axis(**named_ticks(found.terms), autorange="reversed")
    return figure


def design_space(shares: Floats, variances: Floats, average: float) -> Figure:
    figure = Figure(
        "Fraction of design space", "Share of the region", "Prediction variance fᵀΣf", height=340
    )
    figure.line(shares, variances, "Variance that this share stays below", theme.POSTERIOR)
    figure.line([0, 1], [average] * 2, "Average (I)", theme.BASELINE, dash="dash", width=1.5)
    figure.x_axis(tickformat=".0%")
    figure.y_axis(rangemode="tozero")
    return figure


def _cell(value: float | str) -> str:
    return label(value[:40]) if isinstance(value, str) else f"{value:.6g}"
