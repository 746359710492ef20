"""The answer, the working and the tables on average-case error and on judging a method."""

from typing import Any

from core import Wiener
from core.quadrature import (
    INTEGRATION_METHODS,
    IntervalCoverage,
    LogScore,
    MethodErrors,
    SimulatedErrors,
    normal_moment,
)
from core.types import Floats
from ui.parts.blocks import Step, Table
from ui.parts.text import num, percent

UNRESOLVED = "below resolution"


def _last(methods: MethodErrors, values: Floats) -> list[Any]:
    """The values, with Bayesian quadrature's withheld if rounding hides it."""
    return [*values[:2], values[2] if methods.resolved else UNRESOLVED]


def answer(methods: MethodErrors, averages: Floats, p: float) -> str:
    left, trapezoid, bayes = map(num, averages)
    lead = f"On {methods.model.prior.title} curves the average-case error (p = {num(p)}) is"
    if methods.resolved and bayes == trapezoid:
        return (
            f"{lead} **{trapezoid}** for the trapezoid rule, as for Bayesian quadrature, which no "
            f"method beats on these nodes. The left-endpoint rule's is {left}."
        )
    return (
        f"{lead} **{bayes if methods.resolved else UNRESOLVED}** for Bayesian quadrature, the "
        f"least possible, against {trapezoid} for the trapezoid rule and {left} for the "
        "left-endpoint rule."
    )


def steps(methods: MethodErrors, p: float) -> list[Step]:
    variances = [
        f"{name}: {value if isinstance(value, str) else num(value)}"
        for name, value in zip(INTEGRATION_METHODS, _last(methods, methods.sds**2), strict=True)
    ]
    nodes = [num(node) for node in methods.nodes[:12]] + ["…"] * (len(methods.nodes) > 12)
    found = [
        Step(
            "Integration is a decision",
            "The state is the curve x, the target is its integral φ, the experiment is the "
            "nodes, and a method d is a decision rule. ACEₚᵖ is its Bayes risk with exact data.",
            [f"nodes: {', '.join(nodes)}", "ACEₚ = (E |φ(x) − d(y)|ᵖ)^(1/p)"],
        ),
        Step(
            "The variance of each error",
            "Each method is a weighted sum of the values, so its error is normal with mean 0. The "
            "weights of the posterior mean make the variance least.",
            variances,
        ),
        Step(
            "From variance to ACE",
            "For a normal error, ACEₚ is its sd times a constant, so every p ranks methods alike.",
            [
                f"(E |Z|ᵖ)^(1/p) = {num(normal_moment(p))}",
                f"trapezoid: {num(methods.sds[1])} × {num(normal_moment(p))} = "
                f"{num(methods.average(p)[1])}",
            ],
        ),
    ]
    if isinstance(methods.model.prior, Wiener):
        text = (
            "Between nodes a Wiener path is a Brownian bridge, whose mean is a straight line, so "
            "Bayesian quadrature returns N(trapezoid, ΣΔᵢ³/12). The gaps Δᵢ start at 0, and a "
            "stretch Δ after the last node adds Δ³/3."
        )
        formulas = [
            "left endpoint: ACE₂² = ΣΔᵢ³/3;  trapezoid: ACE₂² = ΣΔᵢ³/12",
            "best nodes, last at 1: i/n, with ACE₂² = 1/(12n²)",
            "best nodes, last free: 2i/(2n + 1), with ACE₂² = 1/(3(2n + 1)²)",
        ]
        found.append(Step("The Wiener prior's closed forms", text, formulas))
    return found


def average_table(methods: MethodErrors, simulation: SimulatedErrors | None, p: float) -> Table:
    exact = methods.average(p)
    columns: dict[str, Any] = {"Method": INTEGRATION_METHODS, "Exact": _last(methods, exact)}
    if simulation:
        # No simulation confirms an infinite error, or one below resolution.
        shown = [isinstance(value, float) and value < float("inf") for value in columns["Exact"]]
        titles = f"On {simulation.paths:,} simulated curves", "Its standard error"
        for title, values in zip(titles, simulation.average(p), strict=True):
            columns[title] = [x if known else None for x, known in zip(values, shown, strict=True)]
    return Table(f"Average-case error under the prior, p = {num(p)}", columns)


def bpn_summary(methods: MethodErrors, p: float) -> str:
    risk, bpn = num(methods.bayes_risk(p)), num(methods.bpn(p))
    figures = f"the Bayes risk is **{risk}** and BPN is **{bpn}**"
    if not methods.resolved:
        figures = f"both are {UNRESOLVED}"
    return (
        "The Bayes risk is the expected loss of the posterior mean. BPN is the expected loss "
        "between the truth and an independent draw from the posterior. With these nodes and "
        f"p = {num(p)}, {figures}. The two are independent draws from one normal law, so "
        f"their difference has twice its variance, and BPN is 2^(p/2) = {num(2 ** (p / 2))} times "
        "the Bayes risk for any nodes. Both criteria therefore pick the same nodes. Without a "
        "normal posterior or squared loss they need not."
    )


def bpn_table(methods: MethodErrors, simulation: SimulatedErrors, p: float) -> Table:
    columns = {
        "Criterion": ["Bayes risk", "BPN"],
        "Exact": [methods.bayes_risk(p), methods.bpn(p)],
        f"On {simulation.paths:,} simulated curves": [simulation.bayes_risk(p), simulation.bpn(p)],
    }
    return Table(f"Under the loss |error|ᵖ, p = {num(p)}", columns)


def coverage_table(
    found: list[IntervalCoverage], simulations: list[SimulatedErrors], mass: float
) -> Table:
    pairs = zip(found, simulations, strict=True)
    columns = {
        "The prior is": ["right", "wrong"],
        "Claimed sd": [each.claimed_sd for each in found],
        "Actual sd": [each.actual_sd for each in found],
        "Coverage": [each.coverage(mass) for each in found],
        "Simulated": [each.simulated_coverage(simulation, mass) for each, simulation in pairs],
    }
    return Table(f"How often the {percent(mass)} interval holds the truth", columns)


def wishes(wrong: IntervalCoverage, mass: float) -> str:
    return (
        "A probabilistic numerical method answers with a distribution. A plain number is the case "
        "of a point mass, and formally either is a randomised decision rule. One wants four things "
        "of it, and in general cannot have them all.\n\n"
        "**To be Bayesian.** Its distribution is the posterior of the curve, pushed through the "
        "integral. This one is, even under the wrong prior.\n\n"
        "**To put its mass near the truth.** A point mass on the posterior mean does that best, "
        "and never covers it.\n\n"
        f"**To be calibrated.** Under the wrong prior the {percent(mass)} interval holds the truth "
        f"{percent(round(wrong.coverage(mass), 4))} of the time.\n\n"
        "**To be easy to optimise over the nodes.** Here the variance does not depend on the "
        "values, so nodes can be chosen in advance. Fitting the prior to the data helps "
        "calibration, and gives that up."
    )


def score_summary(score: LogScore, width: float, shift: float) -> str:
    return (
        "Let the action be a whole distribution a for the integral, and the loss −log(a/prior) at "
        f"the truth. Reporting the posterior has the least expected loss, **{num(score.risk())}** "
        "nats, which is minus the expected information gain. Your report loses "
        f"**{num(score.excess(width, shift))}** more: its divergence KL(posterior ‖ report)."
    )


def score_table(score: LogScore, simulation: SimulatedErrors, width: float, shift: float) -> Table:
    reports = {
        "The posterior": (1.0, 0.0),
        "Half as wide": (0.5, 0.0),
        "Twice as wide": (2.0, 0.0),
        "Shifted by one sd": (1.0, 1.0),
        "Your report": (width, shift),
    }
    columns = {
        "Report": list(reports),
        "Exact": [score.risk(*report) for report in reports.values()],
        "Simulated": [score.simulated_risk(simulation, *report) for report in reports.values()],
    }
    return Table("Expected loss in nats (less is better)", columns)
