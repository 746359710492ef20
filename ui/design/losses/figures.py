"""Figures that set simulated losses beside their formulas."""

from core.design import LossCheck, SimulatedRisk, SmallBall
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
    figure.x_axis(type="log", dtick=1)
    return figure


def small_ball(check: LossCheck, ball: SmallBall) -> Figure:
    figure = Figure(
        "The chance of landing within ε of the truth", "Radius ε of the Λ-ball", "Probability"
    )
    below = ball.formula <= 2
    figure.line(ball.radii, ball.exact, "Exact", theme.TRUTH, width=1.6)
    figure.vline(float(ball.sds[0]), "Smallest sd")
    figure.points(check.radii, check.ball_share, "Simulated", theme.DATA)
    figure.line(
        ball.radii[below],
        ball.formula[below],
        "Small-ball formula",
        theme.BAYES,
        dash="dash",
    )
    figure.x_axis(type="log", dtick="D2")
    figure.y_axis(type="log")
    return figure
