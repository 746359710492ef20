"""Figures that set simulated losses beside their formulas."""

from core.design import LossCheck, SimulatedRisk
from ui.parts import theme
from ui.parts.figure import Figure


def running_mean(risk: SimulatedRisk, loss: str, formula: str) -> Figure:
    figure = Figure(
        f"The mean {loss} settles on {formula}", "Experiments simulated", f"Mean {loss}"
    )
    reach = 2 * risk.errors
    figure.band(
        risk.draws, risk.means - reach, risk.means + reach, "± 2 standard errors", theme.DATA
    )
    figure.line(risk.draws, risk.means, "Simulated", theme.DATA)
    figure.line(risk.draws[[0, -1]], [risk.formula] * 2, formula, theme.BAYES, dash="dash")
    figure.x_axis(type="log", dtick=1, tickformat=",")
    return figure


def small_ball(check: LossCheck) -> Figure:
    figure = Figure(
        "The chance of landing within ε of the truth", "Radius ε of the Λ-ball", "Probability"
    )
    below = check.ball_formula <= 2
    figure.points(check.radii, check.ball_share, "Simulated", theme.DATA)
    figure.line(
        check.radii[below],
        check.ball_formula[below],
        "Small-ball formula",
        theme.BAYES,
        dash="dash",
    )
    figure.x_axis(type="log", dtick="D2", tickformat="~g")
    figure.y_axis(type="log", dtick=1)
    return figure
