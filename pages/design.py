"""Where should I measure?"""

from typing import Any

from core import PolynomialCurve, interval_designs
from core.design import limits, simulate_fit
from ui.design.curves import figures, working
from ui.design.inputs import CODED, PRIORS, criterion_input, prior_values, weighting_input
from ui.shell import Example, open_page

page = open_page("design")
page.examples(
    {
        "quadratic": Example("A quadratic from 9 runs", {}),
        "classical": Example("A cubic, no prior", {"degree": "3", "prior": "none", "runs": "12"}),
        "few_runs": Example(
            "Fewer runs than terms",
            {"degree": "4", "runs": "3", "criterion": "A", "prior_scale": "1"},
        ),
        "extrapolate": Example(
            "Predict beyond the interval",
            {"criterion": "c", "predict_at": "2", "prior": "none", "runs": "14"},
        ),
    }
)
degree = page.integer("degree", "Degree of the polynomial", 2, 1, limits.DEGREE)
with page.row():
    low = page.number("low", "From x =", -1)
    high = page.number("high", "to x =", 1, fields=["curve"])
criterion = criterion_input(page)
options: dict[str, Any] = {}
if criterion == "c":
    options["predict_at"] = page.number("predict_at", "Predict the response at x =", 1.5)
priors = {"common": "One sd for all terms"} | PRIORS
prior = page.choice("prior", "Gaussian prior", priors, help=CODED)
options |= prior_values(page, prior)
with page.more():
    options |= weighting_input(page)
    seed = page.integer("seed", "Seed of the simulated experiment", 24, 0, 2**31)
runs = int(page.slider("runs", "Runs", 9, 1, 40, integer=True, limits=(1, 1e6)))
options["noise_sd"] = page.slider("noise_sd", "Noise sd", 1, 0.1, 10, log=True, limits=(1e-9, 1e9))
if prior == "common":
    options["prior_sd"] = page.slider(
        "prior_scale", "Prior sd", 3, 0.05, 20, log=True, limits=(1e-9, 1e9), fields=["prior_sd"]
    )

curve = PolynomialCurve(low, high, degree)
shown = ["weights.points", "weights.counts", "exact.points", "exact.counts", "exact.value"]
results = [
    page.run(f"{name}_optimal", interval_designs, curve, name, runs, show=shown, **options)
    for name in (criterion, "D" if criterion == "A" else "A")
]
page.model(working.model(results[0]))
page.answer(working.answer(results[0]))
fit = page.run("fit", simulate_fit, results[0], seed)
page.figure(figures.fitted(results[0], fit))
page.figure(figures.placings(results))
page.working(lambda: working.steps(results[0]))


@page.section("ellipse", "The posterior ellipse of two coefficients")
def _() -> None:
    names = {str(power): name for power, name in enumerate(curve.names)}
    with page.row():
        first = page.choice(f"ellipse.{degree}.x", "On the x axis", names, "0")
        second = page.choice(f"ellipse.{degree}.y", "On the y axis", names, str(min(degree, 2)))
    if first == second:
        page.wait("Choose two different coefficients.")
    page.figure(figures.ellipses(results, int(first), int(second)))
    page.note(
        f"D shrinks the volume of the whole ellipsoid, and A its mean squared radius. {CODED}"
    )


@page.section("designs", "The designs in numbers")
def _() -> None:
    page.table(working.designs_table(results))
    page.table(working.errors_table(results))
    page.link("experiment", "Plan an experiment with several factors")
    page.link("design_losses", "See the loss behind each criterion")
