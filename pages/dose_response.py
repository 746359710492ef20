"""Which doses should I try?"""

from typing import Any

from core import EmaxCurve, LogisticCurve, MichaelisMentenCurve, interval_designs
from ui.design.curves import figures, working
from ui.design.inputs import PRIORS, criterion_input, prior_values, weighting_input
from ui.shell import Example, open_page

CURVES = {
    "emax": "Emax",
    "michaelis_menten": "Michaelis-Menten",
    "logistic": "Logistic (yes or no)",
}
RANGES = {"emax": (0, 150), "michaelis_menten": (0, 20), "logistic": (-10, 10)}
GUESSES = {"emax": ("Emax", 0.4667, "ED50", 25), "michaelis_menten": ("V", 10, "K", 2)}

page = open_page("dose_response")
page.examples(
    {
        "emax": Example("An Emax dose-finding study", {}),
        "enzyme": Example("Enzyme kinetics", {"curve": "michaelis_menten", "runs": "10"}),
        "yes_or_no": Example("A yes-or-no response", {"curve": "logistic", "runs": "40"}),
    }
)
kind = page.choice("curve", "Curve", CURVES, owns=["low", "high", "top", "half", "prior_sd"])
with page.row():
    low = page.number("low", "From dose", RANGES[kind][0])
    high = page.number("high", "to dose", RANGES[kind][1])
criterion = criterion_input(page)
options: dict[str, Any] = {}
if criterion == "c":
    least = -1e15 if kind == "logistic" else 0
    options["predict_at"] = page.number("predict_at", "Predict at dose", 5, least, fields=["c"])
with page.more():
    if kind != "logistic":
        options["noise_sd"] = page.number("noise_sd", "Noise sd", 0.1, positive=True, step=0.1)
    options |= prior_values(page, page.choice("prior", "Prior about the guess", PRIORS))
    options |= weighting_input(page)
runs = int(page.slider("runs", "Runs", 30, 3, 100, integer=True, limits=(1, 1e6)))

curve: LogisticCurve | MichaelisMentenCurve
if kind == "logistic":
    intercept = page.slider("intercept", "Guess of the intercept", -2, -8, 8, limits=(-1e9, 1e9))
    slope = page.slider("slope", "Guess of the slope", 0.8, -4, 4, step=0.05, limits=(-1e9, 1e9))
    curve = LogisticCurve(low, high, intercept, slope)
else:
    top_name, usual, half_name, middle = GUESSES[kind]
    reach = min(max(high, 1e-9), 1e12)
    half = page.slider(
        "half", f"Guess of {half_name}", middle, reach / 200, reach, log=True, limits=(1e-12, 1e15)
    )
    top = page.slider(
        "top", f"Guess of {top_name}", usual, 0.1, 100, log=True, limits=(1e-12, 1e15)
    )
    curve = (EmaxCurve if kind == "emax" else MichaelisMentenCurve)(low, high, top, half)

shown = ["weights.points", "weights.counts", "exact.points", "exact.counts", "exact.value"]
result = page.run("result", interval_designs, curve, criterion, runs, show=shown, **options)
page.answer(working.answer(result, local=True))
page.figure(figures.placings([result], "Dose"))
page.note(
    "Locally optimal: best if the guess is right. Move the guess to see how much that matters. The "
    "posterior is not Gaussian here, so the criteria and standard errors are approximations."
)
page.working(lambda: working.steps(result))


@page.section("curve", "The runs on the guessed curve")
def _() -> None:
    page.figure(figures.response(result, curve))


@page.section("designs", "The design in numbers")
def _() -> None:
    page.table(working.designs_table([result]))
    page.table(working.errors_table([result]))
