"""What loss does a design criterion stand for?"""

from typing import Any

from core import PolynomialCurve
from core.design import serial_covariance, simulate_losses, small_ball, spaced_regressors
from ui.design.experiment.working import criteria_table
from ui.design.inputs import weighting_input
from ui.design.losses import figures, working
from ui.shell import Example, open_page

LOSSES = {"quadratic": "Quadratic (A)", "ball": "Small ball (D)", "log": "Log score"}

page = open_page("design_losses")
page.examples(
    {
        "quadratic": Example("Quadratic loss for a quadratic curve", {}),
        "ball": Example("The small ball behind D", {"loss": "ball"}),
        "log_score": Example("Log score and information gain", {"loss": "log"}),
        "correlated": Example("Correlated noise", {"correlation": "0.8"}),
    }
)
loss = page.choice("loss", "Loss", LOSSES)
degree = page.integer("degree", "Degree of the polynomial", 2, 1, 6)
with_prior = page.toggle("prior", "Gaussian prior", True)
with page.more():
    correlation = page.number(
        "correlation", "Noise correlation between neighbouring runs", 0, -0.99, 0.99, step=0.1
    )
    options: dict[str, Any] = weighting_input(page)
    draws = page.integer("draws", "Experiments to simulate", 20_000, 1000, 100_000, step=1000)
    seed = page.integer("seed", "Seed", 0, 0, 2**31)
runs = int(
    page.slider(
        "runs",
        "Runs, equally spaced",
        7,
        2,
        30,
        integer=True,
        limits=(1, 100),
        fields=["regressors"],
    )
)
noise_sd = page.slider("noise_sd", "Noise sd", 0.5, 0.1, 10, log=True, limits=(1e-4, 1e4))
if with_prior:
    sd = page.slider("prior_sd", "Prior sd", 1, 0.1, 10, log=True, limits=(1e-4, 1e4))
    options["prior_precision"] = 1 / sd**2

rows = page.run("rows", spaced_regressors, PolynomialCurve(-1, 1, degree), runs)
options["noise_covariance"] = page.run("noise", serial_covariance, runs, noise_sd, correlation)
shown = ["quadratic.formula", "quadratic.mean", "log_determinant"]
check = page.run("check", simulate_losses, rows, draws=draws, seed=seed, show=shown, **options)
page.model(working.model(runs, noise_sd, correlation, sd if with_prior else None))
if loss == "quadratic":
    page.answer(working.quadratic_answer(check))
    page.figure(figures.running_mean(check.quadratic, "quadratic loss", "tr(ΛΣₑ)"))
elif loss == "ball":
    if not len(check.radii):
        page.wait("A ball needs loss weights Λ that are positive definite.")
    weights = options.get("weighting")
    ball = page.run("ball", small_ball, check.covariance, weighting=weights, show=["to_frame()"])
    sampled = page.run("sampled", small_ball, check.covariance, check.radii, weighting=weights)
    page.answer(working.ball_answer(check, ball, sampled))
    page.figure(figures.small_ball(check, ball))
else:
    if check.log_score is None:
        page.wait("The log score is measured against the prior. Switch the prior on.")
    page.answer(working.log_answer(check.log_score))
    page.figure(figures.running_mean(check.log_score, "log score", "−½ log det(Σ₀Σₑ⁻¹)"))
page.working(lambda: working.steps(check))


@page.section("criteria", "The loss behind each criterion")
def _() -> None:
    page.table(criteria_table())
