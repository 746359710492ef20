"""What is the area, and where do I measure next?"""

from typing import Any

from core import curve_posterior, fit_quadrature, method_errors
from core.quadrature import (
    CURVE_PRIORS,
    EXAMPLE_CURVES,
    draw_curve,
    example_curve,
    fit_every_prior,
    limits,
    measure_curve,
    optimal_nodes_for,
    simulate_errors,
)
from core.quadrature.fitting import SMOOTH
from ui.parts.tables.source import SOURCES
from ui.quadrature.area import figures, working
from ui.quadrature.inputs import (
    EXAMPLES,
    curve_prior_input,
    has_length,
    length_slider,
    pairs_input,
    power_slider,
)
from ui.quadrature.integration_error import working as errors
from ui.shell import open_page

page = open_page("quadrature")
page.examples(EXAMPLES)
curves = {key: formula.title for key, formula in EXAMPLE_CURVES.items()}
curves |= {"draw": "A draw from the prior"} | SOURCES
source = page.choice("curve", "Curve", curves, owns=["length", "length.from"])
own = source in SOURCES
data_place = page.place.container() if own else page.place
prior = curve_prior_input(page, "prior", "Prior on the curve", "auto")
family = SMOOTH if prior == "auto" else prior
noises = {"none": "None", "given": "Known", "estimated": "Estimated"}
noise = page.choice("noise", "Measurement noise", noises, buttons=True, fields=["noise_sd"])
noise_sd = 0.0
if noise == "given" or (noise == "estimated" and not own):
    noise_sd = page.number("noise_sd", "Its sd", 0.05, positive=True, step=0.01)
seed = page.integer("seed", "Draw number", 1, high=10**9) if source == "draw" else 0
start = end = None
if own:
    with page.row():
        start = page.optional_number("from", "Area from", placeholder="first node")
        end = page.optional_number("to", "to", placeholder="last node", fields=["interval"])
with page.more():
    origins = {"data": "The data", "slider": "The slider"}
    by_hand = has_length(family) and (
        page.choice("length.from", "Length from", origins, buttons=True) == "slider"
    )
    amplitude = page.optional_number(
        "amplitude", "Amplitude", positive=True, placeholder="estimated"
    )
    unknown_level = page.toggle("unknown_level", "Starting level unknown", True, working.LEVEL_HELP)
    mass = page.number("mass", "Probability in the interval", 0.95, 0.01, 0.9999, step=0.01)

interval, names, truth = (0.0, 1.0), ("t", "Value"), None
if own:
    with page.within(data_place):
        nodes, values, names = pairs_input(page, source)
    interval = (nodes.min() if start is None else start, nodes.max() if end is None else end)
else:
    most = (2, limits.EXAMPLE_NODES)
    n = page.slider(
        "n", "Measurements", 7, 2, 40, integer=True, limits=most, fields=["values", "nodes"]
    )
length = length_slider(page, interval) if by_hand else None
if source == "draw":
    truth = page.run(
        "truth", draw_curve, CURVE_PRIORS[family](length or 0.3), amplitude or 1.0, seed
    )
elif not own:
    truth = page.run("truth", example_curve, source)
if truth:
    nodes, values = page.run("pairs", measure_curve, truth, int(n), noise_sd, seed)

shared: dict[str, Any] = {
    "noise_sd": None if noise == "estimated" else noise_sd,
    "interval": interval,
}
settings = shared | {"length": length, "amplitude": amplitude, "unknown_level": unknown_level}
show = ["mean", "sd", "resolved", "model", "trapezoid", "left_endpoint"]
area = page.run(
    "area", fit_quadrature, nodes, values, prior, **settings, show=show, busy="Fitting the prior"
)
if area.model.prior.length and not by_hand:
    length_slider(page, interval, area.model.prior.length)
if area.smoothness and not area.smoothness.shown:
    family = "wiener"
curve = page.run(
    "curve", curve_posterior, area, show=["next_node", "next_sd"], busy="Drawing the curve"
)

page.answer(working.answer(area, curve, mass))
page.figure(figures.curve_and_area(area, curve, truth, mass, names))
if area.smoothness:
    page.note(working.choice(area.smoothness))
page.working(lambda: working.steps(area, curve, mass))


@page.section("methods", "Beside the left-endpoint and trapezoid rules")
def _() -> None:
    page.table(working.answers_table(area, truth))
    p = power_slider(page, live=False)
    data = area.data
    methods = page.run("methods", method_errors, area.model, data.nodes, data.counts, show=["sds"])
    simulable = len(data.nodes) <= limits.SIMULATED_NODES
    simulation = page.run("simulation", simulate_errors, methods) if simulable else None
    page.table(errors.average_table(methods, simulation, p))
    page.say(errors.bpn_summary(methods, p))
    page.link("decisions", "A decision table where the two disagree", example="questions")
    page.link("integration_error", "Error against n, calibration and the log score", prior=family)


@page.section("nodes", "Where to measure")
def _() -> None:
    if curve.next_node is not None:
        page.figure(figures.next_node(area, curve, names[0]))
    fix_last = page.toggle("fix_last", "Keep the last node at the end of the interval")
    best = page.run(
        "best", optimal_nodes_for, area, fix_last=fix_last, show=[""], busy="Placing nodes"
    )
    if best is None:
        page.note(f"The best nodes are searched for up to {limits.OPTIMISED_NODES} measurements.")
        return
    page.say(working.placement(area, best))
    page.figure(figures.node_rows(area, best, names[0]))
    page.table(working.nodes_table(best))


@page.section("priors", "Does the prior matter?")
def _() -> None:
    fits = page.run("fits", fit_every_prior, nodes, values, **shared, busy="Fitting every prior")
    page.say(working.PRIORS_NOTE)
    page.figure(figures.by_prior(fits, truth, mass))
    page.table(working.priors_table(fits, mass))


@page.section("weights", "The weight of each measurement")
def _() -> None:
    page.table(working.weights_table(area, nodes, values))
