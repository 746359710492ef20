"""How good is an integration rule, on average?"""

from core import CurveModel, even_nodes, interval_coverage, log_score, method_errors, optimal_nodes
from core.quadrature import (
    CURVE_PRIORS,
    MethodErrors,
    SimulatedErrors,
    draw_curve,
    error_decay,
    limits,
    simulate_errors,
)
from core.tables import Role
from ui.parts.tables.source import PASTE, data_from
from ui.quadrature.inputs import curve_prior_input, has_length, power_slider
from ui.quadrature.integration_error import figures, working
from ui.shell import Example, open_page

page = open_page("integration_error")
page.examples(
    {
        "wiener": Example("The trapezoid rule on Wiener paths", {}),
        "free": Example(
            "The best nodes, with the last one free", {"layout": "free", "open": "working"}
        ),
        "smooth": Example(
            "Smooth curves: the trapezoid falls behind", {"prior": "matern52", "n": "16"}
        ),
        "overconfident": Example(
            "A smooth prior on rough curves",
            {"prior": "matern52", "n": "8", "open": "calibration"},
        ),
    }
)
prior = curve_prior_input(page, "prior", "Prior on the curve", "wiener")
layouts = {
    "even": "Evenly spaced",
    "fixed": "The best, with the last at 1",
    "free": "The best, with the last free",
    "own": "My own",
}
layout = page.choice("layout", "Nodes on [0, 1]", layouts)
if layout == "own":
    role = Role("node", "Column", "measurement", ["node", "t", "x"], fields=["nodes"])
    nodes = data_from(page, PASTE, "nodes", pasted="0.1, 0.35, 0.4, 0.8").rows([role])["node"]
else:
    label, most = "Equal gaps n" if layout == "even" else "Nodes n", (1, limits.EXAMPLE_NODES)
    n = int(page.slider("n", label, 4, 1, 64, integer=True, limits=most, fields=["nodes"]))
p = power_slider(page)


def length_slider(name: str, label: str, family: str) -> float:
    if not has_length(family):
        return 1.0
    return page.slider(name, label, 0.3, 0.02, 3, log=True, limits=(1e-3, 1e3))


model = CurveModel(CURVE_PRIORS[prior](length_slider("length", "Prior's length", prior)))
if layout == "even":
    nodes = page.run("nodes", even_nodes, n)
elif layout != "own":
    nodes = page.run(
        "best",
        optimal_nodes,
        n,
        model,
        fix_last=layout == "fixed",
        show=["nodes"],
        busy="Placing nodes",
    ).nodes
methods = page.run("methods", method_errors, model, nodes, show=["sds"])
averages = page.run("average_case_errors", MethodErrors.average, methods, p, show=[""])
decay = page.run("decay", error_decay, model)

page.model(working.model(methods, p))
page.answer(working.answer(methods, averages, p))
page.figure(figures.one_curve(page.run("curve", draw_curve, model.prior, seed=1), methods))
page.figure(figures.against_n(decay, methods, p))
page.working(lambda: working.steps(methods, p))


def simulate(truth: CurveModel | None = None) -> SimulatedErrors:
    return page.run("simulation", simulate_errors, methods, truth)


@page.section("simulation", "Confirmed on simulated curves")
def _() -> None:
    simulation = simulate()
    page.table(working.average_table(methods, simulation, p))
    page.figure(figures.error_spread(methods, simulation))


@page.section("bpn", "Bayes risk beside BPN")
def _() -> None:
    page.say(working.bpn_summary(methods, p))
    if methods.resolved:
        page.table(working.bpn_table(methods, simulate(), p))
    page.link("decisions", "A decision table where the two disagree", example="questions")


@page.section("calibration", "Does the interval hold the truth?")
def _() -> None:
    other = "matern32" if prior == "matern12" else "matern12"
    family = curve_prior_input(page, "true.prior", "A wrong prior: the curves really are", other)
    with page.row():
        length = length_slider("true.length", "Their length", family)
        size = page.slider(
            "true.amplitude", "Their amplitude", 1, 0.1, 10, log=True, limits=(1e-6, 1e6)
        )
        mass = page.slider("mass", "Claimed probability", 0.95, 0.5, 0.99, limits=(0.01, 0.9999))
    truth = CurveModel(CURVE_PRIORS[family](length), amplitude=size)
    right = page.run("right", interval_coverage, methods, model, show=[""])
    wrong = page.run("wrong", interval_coverage, methods, truth, show=[""])
    page.figure(figures.coverage(right, wrong, mass))
    page.table(working.coverage_table([right, wrong], [simulate(), simulate(truth)], mass))
    page.say(working.wishes(wrong, mass))


@page.section("score", "Why report the posterior? The log score")
def _() -> None:
    with page.row():
        width = page.slider(
            "width", "Report's sd, in posterior sds", 0.5, 0.3, 5, log=True, limits=(0.01, 100)
        )
        shift = page.slider("shift", "Its shift, in posterior sds", 1, -3, 3, limits=(-100, 100))
    score = page.run("score", log_score, methods, show=["information_gain"])
    page.figure(figures.log_scores(score, width, shift))
    page.say(working.score_summary(score, width, shift))
    page.table(working.score_table(score, simulate(), width, shift))
