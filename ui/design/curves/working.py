"""The answers and the working for designs on an interval, and wording that all design pages use."""

from collections.abc import Sequence

from core import DESIGN_CRITERIA, PolynomialCurve
from core.design import CurveDesign, IntervalDesigns, OptimalDesign
from core.types import Floats
from ui.parts.blocks import Step, Table
from ui.parts.text import near, num, plural

CRUMB = 1e-5  # a smaller share only keeps a singular optimum estimable


def at_least(efficiency: float) -> str:
    """A lower bound as a percentage, never rounded up by more than rounding error."""
    places = 4 if efficiency > 0.9999 else 2 if efficiency > 0.999 else 1
    return f"{int(efficiency * 10 ** (places + 2) + 1e-6) / 10**places:g}%"


def proved(efficiency: float) -> str:
    share = at_least(efficiency)
    return share if share == "100%" else f"at least {share}"


def visible(design: CurveDesign) -> tuple[Floats, Floats]:
    shown = design.counts > CRUMB * design.counts.sum()
    return design.points[shown], design.counts[shown]


def answer(result: IntervalDesigns, local: bool = False) -> str:
    exact = result.exact
    pairs = zip(exact.counts, _settings(result, exact.points), strict=True)
    places = [f"{num(count)} at {x}" for count, x in pairs]
    where = f"spread over {len(places)} settings"
    if len(places) <= 6:
        where = " and ".join(filter(None, [", ".join(places[:-1]), places[-1]]))
    kind = f"{'locally ' * local}{result.criterion}-optimal"
    spaced = "cannot estimate the curve"
    if result.spaced is not None:
        spaced = f"reaches {at_least(result.spaced.efficiency_bound)}"
    return (
        f"The {kind} plan for {plural(result.runs, 'run')} is **{where}**. It is "
        f"{proved(exact.efficiency_bound)} efficient; equal spacing {spaced}."
    )


def steps(result: IntervalDesigns) -> list[Step]:
    curve, weights = result.curve, result.weights
    points, counts = visible(weights)
    shares = zip(_settings(result, points), counts / result.runs, strict=True)
    model = (
        f"The mean response is f(x)ᵀθ, with x coded from −1 at {num(curve.low)} to 1 at "
        f"{num(curve.high)}."
        if isinstance(curve, PolynomialCurve)
        else "f(x) is the gradient of the response in its parameters, at your guess, over the "
        "response's own sd if it is yes or no. So the design is optimal only near that guess."
    )
    return [
        Step("Write the model", model, [f"θ = ({', '.join(curve.names)})"]),
        posterior_step(result.noise_sd, bool(result.prior_precision.any())),
        criterion_step(result.criterion),
        Step(
            "Share out the runs",
            "With fractions of a run allowed, the problem is convex. The best shares are:",
            [", ".join(f"{share:.2%} at {x}" for x, share in shares)],
        ),
        Step(
            "Prove it",
            "The sensitivity is what a further run at x would gain, relative to the design's own "
            "runs. By the equivalence theorem the shares are optimal exactly if it never passes 1.",
            [
                f"largest sensitivity = {result.sensitivity.max():.5f}",
                f"efficiency of the shares ≥ {at_least(weights.efficiency_bound)}",
            ],
        ),
        bound_step(result.criterion, result.exact),
    ]


def posterior_step(noise_sd: float, prior: bool) -> Step:
    return Step(
        "Find the posterior covariance",
        "It depends on where the runs are made, and not on what they show."
        + " Without a prior Σ₀⁻¹ = 0, which is classical design." * (not prior),
        [f"Σ = (Σᵢ f(xᵢ) f(xᵢ)ᵀ / {num(noise_sd)}² + Σ₀⁻¹)⁻¹"],
    )


def criterion_step(criterion: str) -> Step:
    entry = DESIGN_CRITERIA[criterion]
    return Step(
        f"Choose the loss behind {criterion}", f"{entry.loss}.", [f"minimise {entry.formula}"]
    )


def bound_step(criterion: str, design: OptimalDesign) -> Step:
    value, bound = (near(v, abs(design.value) / 1000, 6) for v in (design.value, design.bound))
    ratio = f"{bound} / {value}"
    if criterion == "D":
        ratio = f"exp(({bound} − ({value})) / {len(design.covariance)})"
    return Step(
        "Bound the efficiency",
        f"The design has the value {value}. No design, even with fractional runs, gets below "
        f"{bound}. Whole runs can seldom reach that, so the true efficiency may well be higher.",
        [f"{ratio} ≥ {at_least(design.efficiency_bound)}"],
    )


def designs_table(results: Sequence[IntervalDesigns]) -> Table:
    rows = []
    for result in results:
        points, counts = visible(result.weights)
        name, exact = f"{result.criterion}-optimal", result.exact
        rows += [
            (f"{name} weights", x, m, m / result.runs) for x, m in zip(points, counts, strict=True)
        ]
        pairs = zip(exact.points, exact.counts, strict=True)
        rows += [(f"{name} runs", x, m, m / result.runs) for x, m in pairs]
    names = ("Design", "Setting", "Runs", "Share")
    return Table("The designs", dict(zip(names, zip(*rows, strict=True), strict=True)), digits=5)


def errors_table(results: Sequence[IntervalDesigns]) -> Table:
    designs = {f"{result.criterion}-optimal runs": result.exact for result in results}
    if results[0].spaced is not None:
        designs["Equal spacing"] = results[0].spaced
    columns = {name: design.covariance.diagonal() ** 0.5 for name, design in designs.items()}
    return Table("Posterior sd of each coefficient", {"Term": results[0].curve.names, **columns})


def _settings(result: IntervalDesigns, points: Floats) -> list[str]:
    width = result.curve.high - result.curve.low
    centred = isinstance(result.curve, PolynomialCurve)
    return [near(0 if centred and abs(x) < 2e-4 * width else x, width / 10, 3) for x in points]
