"""The answer, the working and the tables of the bias and variance page."""

from collections.abc import Mapping

from core import KERNELS
from core.density import BestBandwidths, IntegratedError, PointError, SelectorTrial
from ui.density.bandwidth.figures import SHORT_NAMES
from ui.parts.blocks import Step, Table
from ui.parts.text import num, percent

TRIALS = (
    "Each dot is one selector's choice on one sample. Its cost is the exact MISE at that h, as if "
    "the h were then used on fresh samples."
)
NAIVE = (
    "The naive estimator is (Fₙ(x + h) − Fₙ(x − h))/(2h), so its mean is exactly "
    "(F(x + h) − F(x − h))/(2h). Its bias is about h²f″(x)/6 and its variance about f(x)/(2nh), so "
    "its best h at x is (9f/(2n f″²))^(1/5). Each kernel's h is scaled to smooth equally."
)
RATES = (
    "The best h falls as n^(−1/5) and the error as n^(−4/5), against 1/n for a correct parametric "
    "model: a tenth of the error takes **18 times** the data, not 10. The estimate is consistent "
    "only if h → 0, for the bias, and nh → ∞, for the variance."
)


def answer(error: IntegratedError, best: BestBandwidths) -> str:
    ratio = error.mise / best.mise
    verdict = "No other h does better."
    if ratio > 1.0005:
        excess = f"{percent(ratio - 1)} above" if ratio < 2 else f"{num(ratio, 3)} times"
        verdict = f"That is {excess} the least, which is at h = {num(best.h, 3)}."
    return (
        f"At h = {num(error.h, 3)} the mean integrated squared error is **{num(error.mise)}**: "
        f"{error.squared_bias / error.mise:.0%} squared bias and "
        f"{error.variance / error.mise:.0%} variance. {verdict}"
    )


def steps(n: int, error: IntegratedError, best: BestBandwidths) -> list[Step]:
    h, rough = num(error.h), num(best.roughness)
    square = num(KERNELS["gaussian"].roughness)
    return [
        Step(
            "Split the error",
            "The estimator's mean is the truth blurred by the kernel. For a normal mixture and the "
            "Gaussian kernel both parts have closed forms.",
            [
                "MISE = ∫(E f̂ − f)² + ∫Var f̂",
                f"= {num(error.squared_bias)} + {num(error.variance)} = {num(error.mise)}",
            ],
        ),
        Step(
            "Expand it for small h and large nh",
            f"The Gaussian kernel has μ₂ = 1 and ∫K² = {square}; this density has ∫f″² = {rough}.",
            [
                "AMISE = h⁴μ₂²∫f″²/4 + ∫K²/(nh)",
                f"= {h}⁴ × {rough}/4 + {square}/({num(n)} × {h})",
                f"= {num(error.asymptotic_squared_bias)} + {num(error.asymptotic_variance)} = "
                f"{num(error.amise)}",
            ],
        ),
        Step(
            "Minimise the expansion",
            "At its minimum the variance is four times the squared bias.",
            [
                f"h = (∫K²/(n μ₂² ∫f″²))^(1/5) = ({square}/({num(n)} × {rough}))^(1/5) = "
                f"{num(best.asymptotic_h)}"
            ],
        ),
        Step(
            "Minimise the exact error",
            "The two differ most where n is too small to resolve the density's finest features.",
            [f"h = {num(best.h)}, with MISE = {num(best.mise)}"],
        ),
    ]


def trials_table(trials: Mapping[str, SelectorTrial], best: BestBandwidths) -> Table:
    columns = {
        "Selector": [SHORT_NAMES[name] for name in trials],
        "Mean MISE / the least": [trial.mean_mise / best.mise for trial in trials.values()],
        "Median h": [trial.median_h for trial in trials.values()],
        "Least h": [trial.h.min() for trial in trials.values()],
        "Greatest h": [trial.h.max() for trial in trials.values()],
        "No solution": [trial.fallbacks for trial in trials.values()],
    }
    return Table(f"The selectors, against the best h of {num(best.h)}", columns, digits=3)


def point_table(h: float, found: Mapping[str, PointError]) -> Table:
    columns: dict[str, list[str] | list[float | None]] = {
        "Quantity": ["h", "Mean", "Bias", "Variance", "MSE", "Best h at x"]
    }
    for name, error in found.items():
        kernel = KERNELS[name]
        title, own = "Naive" if kernel.jumps else kernel.title, h * kernel.canonical_ratio
        columns[f"{title}, exact"] = [own, error.mean, error.bias, error.variance, error.mse, None]
        columns[f"{title}, asymptotic"] = [
            own, error.truth + error.asymptotic_bias, error.asymptotic_bias,
            error.asymptotic_variance, error.asymptotic_mse, error.best_h,
        ]  # fmt: skip
    known = f"f = {num(error.truth)} and f″ = {num(error.second_derivative)}"
    return Table(f"Errors at x, where {known}", columns)


def kernel_or_bandwidth(halved_best_doubled: IntegratedError) -> str:
    halved, best, doubled = halved_best_doubled.amise
    gaussian = KERNELS["gaussian"]
    return (
        f"The Gaussian kernel's efficiency against the best one is {num(gaussian.efficiency)} as a "
        f"ratio of sample sizes, or **{percent(gaussian.excess_amise)} more AMISE**. Halving the "
        f"best h multiplies the AMISE by **{num(halved / best, 5)}**, and doubling it by "
        f"**{num(doubled / best, 5)}**."
    )


def kernels_table() -> Table:
    kernels = KERNELS.values()
    columns = {
        "Kernel": [kernel.title for kernel in kernels],
        "K(u)": [kernel.formula for kernel in kernels],
        "μ₂": [kernel.variance for kernel in kernels],
        "∫K²": [kernel.roughness for kernel in kernels],
        "Efficiency": [kernel.efficiency for kernel in kernels],
        "Extra AMISE (%)": [100 * kernel.excess_amise for kernel in kernels],
        "h for a Gaussian h of 1": [kernel.canonical_ratio for kernel in kernels],
    }
    return Table("The kernels", columns)
