"""The working of the bandwidth page."""

from core import KERNELS
from core.density import PointTerms
from ui.density.bandwidth.answer import MODE_TEST
from ui.density.bandwidth.smoothing import Fit
from ui.density.scale import Scale
from ui.parts.blocks import Step
from ui.parts.text import literal, num, plural
from ui.parts.typeset import frac

_WRITTEN_TERMS = 8
_SPREAD = r"\min(\text{sd}, \text{IQR}/1.34) \, n^{-1/5}"
_METHODS = {
    "sj": r"Sheather and Jones solve $h^5 = \int K^2 / (n \mu_2^2 \int f''^2)$, with $\int f''^2$ "
    "estimated from the data at a pilot bandwidth that is tied to h.",
    "isj": "The improved Sheather-Jones method estimates the density's roughness through a chain "
    "of pilot estimates, with no normal reference.",
    "nrd0": rf"Silverman's rule is $0.9 {_SPREAD}$ for the Gaussian kernel.",
    "nrd": rf"Scott's rule is $1.06 {_SPREAD}$, the best h for normal data.",
    "ucv": r"Unbiased cross-validation minimises "
    r"$\int \hat f^2 - \frac{2}{n} \sum \hat f_{-i}(X_i)$, where $\hat f_{-i}$ leaves out $X_i$.",
    "bcv": r"Biased cross-validation minimises the AMISE, with $\int f''^2$ estimated at h itself.",
}


def steps(scale: Scale, fit: Fit, point: PointTerms) -> list[Step]:
    kernel = KERNELS[fit.estimate.kernel]
    bumps = Step(
        "Put a bump on each value",
        "Each has area 1/n, or its weight, and the estimate is their sum.",
        math=[
            r"\hat f(x) = \frac{1}{nh} \sum_{i=1}^n K(u_i), \quad u_i = \frac{x - X_i}{h}",
            f"K(u) = {kernel.latex}",
        ],
    )
    modes = Step(
        "Count the modes that the data support",
        f"{MODE_TEST} Here it finds {plural(fit.evidence.x.size - 1, 'significant valley')} "
        "between peaks.",
    )
    return [
        _sample(scale, fit),
        _bandwidth(fit),
        bumps,
        *_options(fit),
        *_sums(scale, fit, point),
        modes,
    ]


def _sample(scale: Scale, fit: Fit) -> Step:
    smoother = fit.estimate.smoother
    sample, whose = smoother.sample, literal(fit.name, 30) if fit.name else "the sample"
    return Step(
        f"Describe the logarithms of {whose}" if smoother.log or scale.log else f"Describe {whose}",
        "" if sample.weights is None else "With weights, n is the effective sample size.",
        math=[
            rf"n = {num(sample.n, 6)}, \quad \text{{sd}} = {num(sample.sd)}, \quad "
            rf"\text{{IQR}} = {num(sample.iqr)}"
        ],
    )


def _bandwidth(fit: Fit) -> Step:
    choice, h = fit.choice, fit.estimate.h
    ratio, line = KERNELS[fit.estimate.kernel].canonical_ratio, f"h = {num(h, 6)}"
    if ratio != 1:
        line += rf" = {num(ratio)} \times {num(h / ratio)} \text{{ (Gaussian)}}"
    text = " ".join([_METHODS[choice.method], *choice.notes]) if choice else "It was set by hand."
    return Step("Choose the bandwidth", text, math=[line])


def _options(fit: Fit) -> list[Step]:
    """A step for each option that changes the plain sum."""
    smoother, found = fit.estimate.smoother, []
    if period := smoother.domain.period:
        text = (
            f"Each bump is repeated every {num(period)}, so what leaves one end enters the other."
        )
        found.append(Step("Wrap round the circle", text))
    elif smoother.domain.bounded:
        text = (
            "A value at distance $d$ from a bound gets a mirror image beyond it. The image has "
            "weight $e^{-2sd}$, at most 4, where $s$ is the slope of the log density fitted at "
            "that bound. The sum is then divided by its area."
        )
        found.append(
            Step("Correct at the bounds", text, math=[rf"\text{{area}} = {num(smoother.area)}"])
        )
    if smoother.edges.size:
        text = (
            "Each value's h is multiplied by $(p/G)^{-1/2}$, where $p$ is a pilot estimate there "
            f"and $G$ its geometric mean. The factors run from {num(smoother.factors.min(), 3)} to "
            f"{num(smoother.factors.max(), 3)}."
        )
        found.append(Step("Adapt the bandwidth", text))
    if smoother.log:
        text = r"The density $\hat g$ of the logarithms gives $\hat f(x) = \hat g(\log x)/x$."
        found.append(Step("Return to the original units", text))
    return found


def _sums(scale: Scale, fit: Fit, point: PointTerms) -> list[Step]:
    smoother, h = fit.estimate.smoother, num(fit.estimate.h, 6)
    sample, x = smoother.sample, num(float(scale.values(point.x)), 10)
    left = rf"\hat f(\log {x})" if scale.log else rf"\hat f({x})"
    lines = []
    if sample.size <= _WRITTEN_TERMS:
        lines.append("u = " + r", \quad ".join(num(u, 6) for u in point.u))
        lines.append("K(u) = " + r", \quad ".join(f"{k:.6f}" for k in point.kernel))
        if sample.weights is None and smoother.plain and not smoother.domain.bounded:
            left += " = " + frac(f"{point.kernel.sum():.6f}", rf"{sample.size} \times {h}")
    window = rf"2 \times {h} \times {x}" if smoother.log else rf"2 \times {h}"
    width = "2hx" if smoother.log else "2h"
    share = r"F_n(\log x + h) - F_n(\log x - h)" if smoother.log else "F_n(x + h) - F_n(x - h)"
    return [
        Step(
            f"Add them up at x = {scale.text(point.x)}",
            math=[*lines, f"{left} = {num(point.density, 6)}"],
        ),
        Step(
            "Compare the naive estimator",
            "It counts the share of the sample less than h from x, each value alike.",
            math=[
                f"{frac(share, width)} = {frac(num(point.within_h), window)}"
                f" = {num(point.naive, 6)}"
            ],
        ),
    ]
