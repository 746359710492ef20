"""What does smoothing cost?"""

import numpy as np

from core import KERNELS, best_bandwidths, marron_wand, mise, point_error
from core.density import (
    MARRON_WAND,
    error_rates,
    limits,
    repeated_estimates,
    repeated_samples,
    selector_trials,
)
from ui.density.bias_variance import figures, working
from ui.shell import Example, Mark, open_page

NARROWEST, WIDEST = 0.01, 3.0

page = open_page("bias_variance")
page.examples(
    {
        "bimodal": Example("100 draws from two bumps", {}),
        "one": Example("One sample at a time", {"drawn": "1", "open": "settle"}),
        "too_rough": Example("Too little smoothing", {"smoothing": "manual", "h": "0.08"}),
        "too_smooth": Example("Too much smoothing", {"smoothing": "manual", "h": "1"}),
        "claw": Example("The claw, with 1,000 draws", {"density": "claw", "n": "1000"}),
        "normal": Example("A normal density", {"density": "gaussian"}),
    }
)
names = {
    name: f"{i}. {name.replace('_', ' ').capitalize()}" for i, name in enumerate(MARRON_WAND, 1)
}
name = page.choice("density", "True density (Marron and Wand)", names, "bimodal")
rules = {"best": "The least exact MISE", "asymptotic": "The least AMISE", "manual": "Hand"}
by_hand = page.entered("h") is not None
rule = page.choice("smoothing", "Bandwidth chosen by", rules, "manual" if by_hand else "best")
n = int(
    page.slider(
        "n", "Sample size n", 100, 10, 10_000, log=True, integer=True,
        limits=(2, limits.SIMULATED_SIZE),
    )
)  # fmt: skip
with page.row():
    usual_repeats = min(50, limits.SIMULATED_VALUES // n)
    repeats = page.integer("repeats", "Samples in all", usual_repeats, 1, limits.REPEATS)
    seed = page.integer("seed", "Seed", 0)

truth = page.run("truth", marron_wand, name)
best = page.run("best", best_bandwidths, truth, n, show=[""])
h = page.slider(
    "h",
    "Bandwidth h",
    best.asymptotic_h if rule == "asymptotic" else best.h,
    NARROWEST,
    WIDEST,
    log=True,
    automatic=rule != "manual",
    sets={"smoothing": "manual"},
    marks=[
        Mark("Least MISE", best.h, {"smoothing": "best"}),
        Mark("Least AMISE", best.asymptotic_h, {"smoothing": "asymptotic"}),
    ],
)
wanted = page.slider(
    "drawn", "Samples drawn", repeats, 1, max(repeats, 2), integer=True, limits=(1, limits.REPEATS),
    marks=[Mark("One", 1), Mark("All", repeats)],
)  # fmt: skip
drawn = min(int(wanted), repeats)
error = page.run("error", mise, truth, n, h, show=["squared_bias", "variance", "mise", "amise"])
samples = page.run("samples", repeated_samples, truth, n, repeats, seed)
estimates = page.run("estimates", repeated_estimates, samples, h)
page.model(working.model(n, h, truth))
page.answer(working.answer(error, best))
page.figure(figures.repeats(estimates, samples, drawn, name))
page.note(working.so_far(estimates, drawn, error))
page.working(lambda: working.steps(n, error, best))
bandwidths = np.geomspace(min(best.asymptotic_h, h) / 5, max(best.h, h) * 5, 120)


@page.section("settle", "The samples' mean error settles on the MISE")
def _() -> None:
    page.figure(figures.settling(estimates, drawn, error))


@page.section("mise", "Total error against h, and what the selectors choose")
def _() -> None:
    trials = page.run("trials", selector_trials, samples, busy="Running the selectors")
    page.figure(figures.integrated(mise(truth, n, bandwidths), error, best, trials))
    page.table(working.trials_table(trials, best))
    page.note(working.TRIALS)


@page.section("point", "Bias and variance at one point")
def _() -> None:
    with page.row():
        x = page.slider("x", "Point x", 1, -3, 3, step=0.01, limits=(-10, 10))
        smooth = {key: kernel.title for key, kernel in KERNELS.items()}
        kernel = page.choice("kernel", "Kernel", smooth)
    ratio = KERNELS[kernel].canonical_ratio
    found = {
        key: page.run(
            "at_x", point_error, truth, n, h * KERNELS[key].canonical_ratio, x, key, show=[""]
        )
        for key in dict.fromkeys([kernel, "uniform"])
    }
    curves = point_error(truth, n, bandwidths * ratio, x, kernel)
    page.figure(figures.pointwise(bandwidths * ratio, curves, h * ratio, found[kernel]))
    page.table(working.point_table(h, found))
    page.say(working.NAIVE)


@page.section("rate", "How fast the error falls with n")
def _() -> None:
    page.say(working.RATES)
    page.figure(figures.rates(page.run("rates", error_rates, truth), n, best))


@page.section("kernels", "The kernel matters little, the bandwidth a lot")
def _() -> None:
    page.say(working.kernel_or_bandwidth(mise(truth, n, np.array([0.5, 1, 2]) * best.asymptotic_h)))
    page.figure(figures.kernels())
    page.table(working.kernels_table())
