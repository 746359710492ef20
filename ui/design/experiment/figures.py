"""Figures for experiments with named factors."""

from collections import Counter
from typing import Any

import numpy as np

from core import DESIGN_CRITERIA, CategoricalFactor
from core.design import AliasMap, ResponseFit, RunPlan, RunsCurve, ScoredDesign
from core.types import Floats
from ui.design.curves.working import CRUMB
from ui.parts import theme
from ui.parts.figure import Figure, label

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
    figure.y_axis(**_named([f.name for f in factors]), autorange="reversed")
    return figure


def runs_plot(design: ScoredDesign, across: int, up: int) -> Figure:
    """Two factors against each other. Runs that coincide in this view share a dot."""
    study = design.study
    factors = study.terms.factors[across], study.terms.factors[up]
    single = across == up
    figure = Figure("The runs", factors[0].name, "Runs" if single else factors[1].name, height=340)
    made = len(study.made_points)
    parts = (
        ("Runs already made", slice(made), theme.DATA),
        ("Runs", slice(made, None), theme.OPTIMAL),
    )
    for name, part, paint in parts:
        totals: Counter[tuple[float, float]] = Counter()
        for (x, y), count in zip(
            design.points[part][:, [across, up]].tolist(), design.counts[part], strict=True
        ):
            totals[x, y] += count
        dots = [
            (*place, n) for place, n in totals.most_common(MOST_DRAWN) if n > CRUMB * design.runs
        ]
        if not dots:
            continue
        *coded, counts = np.array(dots).T
        x, y = (
            c if isinstance(f, CategoricalFactor) else np.array(f.decode(c))
            for f, c in zip(factors, coded, strict=True)
        )
        new = paint == theme.OPTIMAL
        figure.points(
            x,
            counts if single else y,
            ("New runs" if new else name) if made else None,
            paint,
            symbol="circle" if new else "square-open",
            size=(6 + (14 if new else 20) * np.sqrt(counts / max(counts.max(), 2)))
            .round(1)
            .tolist(),
            text=[f"×{count:.3g}" for count in counts],
            cliponaxis=False,
        )
        if len(dots) <= 40:
            side = "middle right" if new else "middle left"
            figure.data[-1] |= {"mode": "markers+text", "textposition": side}
    for own, settle in zip(factors[: 2 - single], (figure.x_axis, figure.y_axis), strict=False):
        settle(**_named(own.levels) if isinstance(own, CategoricalFactor) else {"zeroline": False})
    if single:
        figure.y_axis(rangemode="tozero")
    return figure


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
    figure.x_axis(**_named(found.omitted))
    figure.y_axis(**_named(found.terms), autorange="reversed")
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


def coefficients(fit: ResponseFit) -> Figure:
    """Without the intercept, which would dwarf the rest."""
    shown = [i for i, name in enumerate(fit.names) if name != "intercept" or len(fit.names) == 1]
    figure = Figure(
        f"Posterior means with {fit.mass:.0%} intervals",
        "Coefficient (coded units)",
        "Term",
        height=max(260, min(90 + 26 * len(shown), 1500)),
    )
    reach = {"array": (fit.high - fit.mean)[shown], "color": theme.POSTERIOR, "width": 0}
    figure.points(
        fit.mean[shown], np.arange(float(len(shown))), None, theme.POSTERIOR, error_x=reach
    )
    figure.vline(0)
    figure.y_axis(**_named([fit.names[i] for i in shown]), autorange="reversed")
    return figure


def residuals(fit: ResponseFit) -> Figure:
    figure = Figure("Residuals", "Fitted response", "Observed − fitted", height=300)
    every = 1 + len(fit.fitted) // MOST_DRAWN
    figure.points(fit.fitted[::every], (fit.observed - fit.fitted)[::every], None, theme.DATA)
    figure.hline(0)
    return figure


def _named(names: Any) -> dict[str, Any]:
    every = 1 + len(names) // 60
    ticks = {"tickvals": list(range(len(names)))[::every], "zeroline": False, "showgrid": False}
    return ticks | {"ticktext": [label(name[:40]) for name in names][::every]}


def _cell(value: float | str) -> str:
    return label(value[:40]) if isinstance(value, str) else f"{value:.6g}"
