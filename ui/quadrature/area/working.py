"""The answer, the working and the tables of the quadrature page."""

import math

from core.quadrature import (
    INTEGRATION_METHODS,
    CurvePosterior,
    KnownCurve,
    OptimalNodes,
    Quadrature,
)
from core.quadrature.estimate import Smoothness
from core.types import Floats
from ui.parts.blocks import Step, Table
from ui.parts.text import near, num, percent, plural

SHOWN_TERMS = 7
LEVEL_HELP = (
    "The curve may sit at any height, and under the integrated Wiener prior at any slope. When "
    "this is off, the prior's mean is 0 and the Wiener priors start from 0."
)
PRIORS_NOTE = (
    "The same measurements under each prior that can take them, with its amplitude, length and "
    "level estimated. A smoother prior claims a narrower interval, and is wrong more often if the "
    "curve is rougher than it expects. If the intervals disagree, report a rougher prior's."
)


def answer(area: Quadrature, curve: CurvePosterior, mass: float) -> str:
    margin = area.margin(mass)
    low, high = (near(end, margin / 3) for end in area.interval(mass))
    said = f"The area is **{near(area.mean, margin / 3)}**"
    if not area.resolved:
        return (
            f"{said}. Its variance is **below resolution**: if this prior is right, the error is "
            f"under {num(margin, 2)}, and rounding hides how far under."
        )
    said += f" ({percent(mass)} interval {low} to {high})."
    if curve.next_node is None or curve.next_sd is None:
        return said
    place = near(curve.next_node, area.model.width / max(len(area.data.nodes), 10), 3)
    narrower = percent(1 - curve.next_sd / area.sd, 2)
    return f"{said} Measure next at **{place}**, which narrows the interval by about {narrower}."


def choice(smoothness: Smoothness) -> str:
    if smoothness.shown:
        return "The measurements show a smooth curve, so the prior is Matérn 3/2."
    return (
        "The measurements do not show that the curve is smooth between them, so the prior is "
        "Wiener. If you know that it is, a smoother prior gives a narrower interval."
    )


def _prior_step(area: Quadrature) -> Step:
    model = area.model
    numbers = {
        "length": ("length", model.prior.length),
        "amplitude": ("amplitude", model.amplitude),
        "noise_sd": ("noise sd", model.noise_sd),
    }
    lines = [
        f"{title} = {num(value)}, {'estimated' if key in area.estimated else 'as given'}"
        for key, (title, value) in numbers.items()
        if value
    ]
    if found := area.smoothness:
        lines.append(
            f"2 log(likelihood of Matérn 3/2 ÷ that of Wiener) = {num(found.evidence)}; "
            f"Matérn 3/2 is taken above {num(found.needed)}"
        )
    level = " Its mean is 0."
    if model.unknown_level:
        level = f" Its {'level and slope are' if model.unknowns == 2 else 'level is'} unknown."
    elif model.start is not None:
        level = f" It starts at {num(model.start)}, from 0 or from the value measured there."
    fitted = " Estimates maximise the likelihood of the measurements." * bool(area.estimated)
    text = f"The curve is a Gaussian process with the {model.prior.title} covariance k."
    return Step("The prior", text + level + fitted, lines)


def steps(area: Quadrature, curve: CurvePosterior, mass: float) -> list[Step]:
    data, margin = area.data, area.margin(mass)
    pairs = zip(area.node_weights[:SHOWN_TERMS], data.values[:SHOWN_TERMS], strict=True)
    terms = [f"{num(w)} × {num(y)}" for w, y in pairs] + ["…"] * (len(data.nodes) > SHOWN_TERMS)
    low, high = area.model.interval
    adjusted = ", adjusted so that an unknown level cancels" * area.model.unknown_level
    law = "normal"
    if math.isfinite(area.dof):
        law = f"Student's t with {plural(area.dof, 'degree')} of freedom"
        law += ", as the amplitude is estimated"
    variance = f"= {num(area.variance)}"
    if not area.resolved:
        variance = f"is below resolution, and under {num(area.variance, 2)}"
    found = [
        _prior_step(area),
        Step(
            "Weigh the measurements",
            f"Let K be the covariance of the values at the {plural(len(data.nodes), 'node')}, "
            f"and z their covariance with the area from {near(low, high - low)} to "
            f"{near(high, high - low)}. The weights are w = K⁻¹z{adjusted}.",
            [f"area = {' + '.join(terms).replace('+ −', '− ')} = {near(area.mean, margin / 3)}"],
        ),
        Step(
            "What is left unknown",
            f"The variance is that of the area less the weighted sum. The posterior is {law}.",
            [
                f"variance = ∬k − 2wᵀz + wᵀKw {variance}",
                f"margin = {num(area.multiplier(mass))} × {num(area.sd)} = "
                f"{num(area.multiplier(mass) * area.sd)}",
                *[f"rounding in the values widens this to {num(margin)}"]
                * (margin == area.rounding),
            ],
        ),
    ]
    if curve.next_node is not None:
        text = (
            "A measurement y at t removes cov(area, y)²/var(y) from the variance, whatever it "
            "shows, as long as the amplitude and length stay as they are."
        )
        place = near(curve.next_node, high - low)
        line = f"best t = {place}: sd {num(area.sd)} → {num(curve.next_sd)}"
        found.append(Step("The next node", text, [line]))
    return found


def answers_table(area: Quadrature, truth: KnownCurve | None) -> Table:
    answers = [area.left_endpoint, area.trapezoid, area.mean]
    columns = {"Method": INTEGRATION_METHODS, "Area": answers}
    if truth:
        columns["Error on this curve"] = [value - truth.integral for value in answers]
    known = f" (the truth is {num(truth.integral, 6)})" if truth else ""
    return Table(f"Three answers{known}", columns, digits=6)


def placement(area: Quadrature, best: OptimalNodes) -> str:
    count = plural(len(best.nodes), "node")
    if not best.resolved:
        return f"With {count} placed as below, the variance is already below resolution."
    grounds = "They come from a numerical search, which finds a local optimum."
    if best.closed_form:
        grounds = (
            "This is the Wiener prior's closed form: equal gaps, and half a gap at a free end."
        )
    if area.model.start is not None:
        grounds += " The known start is not counted."
    yours = num(area.sd) if area.resolved else "a value below resolution"
    return (
        f"Starting afresh, the best {count} would give the area an sd of **{num(best.sd)}**, "
        f"against {yours} for yours. {grounds}"
    )


def nodes_table(best: OptimalNodes) -> Table:
    return Table(
        "The best nodes", {"Measurement": range(1, len(best.nodes) + 1), "At": best.nodes}, digits=8
    )


def priors_table(fits: list[Quadrature], mass: float) -> Table:
    margins = [num(fit.margin(mass), 3) if fit.resolved else "below resolution" for fit in fits]
    columns = {
        "Prior": [fit.model.prior.title for fit in fits],
        "Area": [fit.mean for fit in fits],
        f"{percent(mass)} margin": margins,
        "Length": [fit.model.prior.length for fit in fits],
        "Amplitude": [fit.model.amplitude for fit in fits],
        "Noise sd": [fit.model.noise_sd for fit in fits],
    }
    return Table("The area under each prior", columns, digits=6)


def weights_table(area: Quadrature, nodes: Floats, values: Floats) -> Table:
    columns = {"Node": nodes, "Value": values, "Weight": area.weights}
    return Table("The area is the sum of weight × value", columns, digits=6)
