"""Figures of risk against θ."""

from collections.abc import Mapping

import numpy as np

from core.estimation import BayesLimit, RuleComparison
from core.types import Floats
from ui.estimation.names import RULES, styles
from ui.parts import theme
from ui.parts.figure import Figure, label

# Plotly leaves a trace without points out of the legend.
_NOTHING = np.array([None])


def over_theta(result: RuleComparison, title: str, y_title: str, height: int = 360) -> Figure:
    x_title, revision = f"θ, the {result.model.parameter}", f"{result.loss.tex}{result.bounds}"
    figure = Figure(title, x_title, y_title, height=height, revision=revision)
    figure.x_axis(range=list(result.bounds))
    return figure


def risks(result: RuleComparison, log: bool = False) -> Figure:
    figure = over_theta(result, "Risk of each rule", "Risk (expected loss)")
    curves = {name: entry.risks for name, entry in result.rules.items()}
    _draw(figure, result.theta, curves)
    if log:
        _frame_logarithmic(figure, curves)
    else:
        _frame(figure, curves)
    return figure


def relative(result: RuleComparison, ratios: Mapping[str, Floats]) -> Figure:
    figure = over_theta(result, "Risk relative to the MLE", "Risk ÷ the MLE's risk")
    _draw(figure, result.theta, ratios)
    figure.hline(1)
    figure.y_axis(range=[0, 2.5])
    return figure


def parts(result: RuleComparison, split: Mapping[str, tuple[Floats, Floats]]) -> list[Figure]:
    figures = []
    for index, title in enumerate(("Variance", "Squared bias")):
        figures.append(over_theta(result, f"{title} of each rule", title, 280))
        _draw(figures[-1], result.theta, {name: pair[index] for name, pair in split.items()})
        _frame(figures[-1], {name: entry.risks for name, entry in result.rules.items()})
    return figures


def limit(result: RuleComparison, rules: BayesLimit) -> Figure:
    figure = over_theta(result, "Bayes rules as the prior widens", "Risk")
    curves = {f"Prior sd {sd:.3g}": c for sd, c in zip(rules.prior_sds, rules.risks, strict=True)}
    for index, (name, curve) in enumerate(curves.items()):
        figure.line(
            result.theta, _finite(curve), name, theme.faded(theme.BAYES, 0.3 + 0.17 * index)
        )
    figure.line(result.bounds, _finite(np.full(2, rules.mle_risk)), "MLE", theme.MLE, dash="dash")
    _frame(figure, curves)
    return figure


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _draw(figure: Figure, theta: Floats, curves: Mapping[str, Floats]) -> None:
    for name, (colour, dash) in styles(curves).items():
        curve = curves[name]
        endless = np.isinf(curve)
        suffix = ": ∞" if endless.mean() > 0.5 else ""
        if np.isfinite(curve).any():
            figure.line(theta, _finite(curve), name + suffix, colour, dash=dash)
        elif endless.any():
            figure.line(_NOTHING, _NOTHING, name + suffix, colour, dash=dash)
        if suffix:
            _mark_infinite(figure, name, colour)


def _mark_infinite(figure: Figure, name: str, colour: str | None) -> None:
    marks = figure.layout["annotations"]
    marks.append(
        {"text": f"↑ {label(name)}: infinite", "showarrow": False, "xref": "paper", "yref": "paper"}
        | {"x": 0.02, "y": 1, "yshift": -20 * len(marks), "font": {"color": colour, "size": 14}}
    )


def _frame(figure: Figure, curves: Mapping[str, Floats]) -> None:
    """Let a hopeless rule run off the top, so that the contenders can be told apart."""
    tops = {name: curve[np.isfinite(curve)].max(initial=0) for name, curve in curves.items()}
    if least := min(filter(None, tops.values()), default=0):
        # A typed rule is what the visitor came to see, so it gets more room.
        top = max(
            min(top, least * (2.5 if name in RULES.values() else 8)) for name, top in tops.items()
        )
        figure.y_axis(range=[0, 1.08 * min(float(top), 1e300)])
    else:
        figure.y_axis(range=[0, 1])


def _frame_logarithmic(figure: Figure, curves: Mapping[str, Floats]) -> None:
    """Let a curve that touches zero run off the bottom."""
    figure.y_axis(type="log")
    values = np.concatenate(list(curves.values()))
    if (usable := values[np.isfinite(values) & (values > 0)]).size:
        low, high = np.quantile(np.log10(usable), [0.1, 1]).tolist()
        figure.y_axis(range=[low - 0.5, high + 0.3])
