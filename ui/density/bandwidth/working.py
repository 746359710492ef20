"""The answer, the remarks, the working and the tables of the bandwidth page."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from core import KERNELS
from core.density import SELECTORS, Bandwidth, DensityEstimate, PointTerms, Sample, SizerMap
from ui.density.scale import Scale
from ui.parts.blocks import Step, Table
from ui.parts.text import literal, num, percent, plural

THREE_ESTIMATORS = (
    "A histogram depends on where its bins start: drag the origin across one bin. The naive "
    "estimator centres a bin of the same width on every x, which removes the origin but "
    "still jumps. A smooth kernel removes the jumps."
)
_WRITTEN_TERMS = 8
_NAMED_MODES = 4
_METHODS = {
    "sj": "Sheather and Jones solve h = (∫K²/(n μ₂² ∫f″²))^(1/5), with ∫f″² estimated from the "
    "data at a pilot bandwidth that is tied to h.",
    "isj": "The improved method solves the same equation through a chain of pilot estimates, with "
    "no normal reference.",
    "nrd0": "Silverman's rule is 0.9 min(sd, IQR/1.34) n^(−1/5) for the Gaussian kernel.",
    "nrd": "Scott's rule is 1.06 min(sd, IQR/1.34) n^(−1/5), the best h for normal data.",
    "ucv": "Unbiased cross-validation minimises ∫f̂² − (2/n) Σ f̂₋ᵢ(Xᵢ), where f̂₋ᵢ leaves out Xᵢ.",
    "bcv": "Biased cross-validation minimises the AMISE, with ∫f″² estimated at h itself.",
}


def _place(scale: Scale, estimate: DensityEstimate, x: float, finer: int = 1) -> str:
    """A position, to `finer` more decimal places than the bandwidth's first."""
    x = float(scale.shown(x))
    blur = estimate.h * (x if scale.log or estimate.smoother.log else 1)
    decimals = finer - math.floor(math.log10(max(blur, 1e-300)))
    digits = decimals + 1 + math.floor(math.log10(abs(x) or 1))
    return num(round(x, max(decimals, 0)) + 0.0, min(max(digits, 2), 15))


def _modes(scale: Scale, estimate: DensityEstimate) -> str:
    modes = estimate.modes
    count, main = modes.x.size, modes.main.size
    if not 1 <= main <= _NAMED_MODES:
        highest = _place(scale, estimate, modes.x[modes.density.argmax()])
        return f"**{plural(count, 'mode')}**, the highest at {highest}"
    *others, last = (_place(scale, estimate, x) for x in modes.main.tolist())
    places = f"{', '.join(others)} and {last}" if others else last
    if main == count:
        return f"**{plural(count, 'mode')}**, at {places}"
    return f"**{plural(main, 'main mode')}**, at {places}, and {plural(count - main, 'small one')}"


def answer(
    scale: Scale, estimate: DensityEstimate, choice: Bandwidth | None, point: PointTerms | None
) -> str:
    how = "set by hand" if choice is None else SELECTORS[choice.method].removesuffix(")")
    how = "half the rounding step" if choice and choice.floored else how.replace(" (", ", ")
    group = f" for {literal(estimate.sample.name, 30)}" if estimate.sample.name else ""
    sentence = f"With **h = {num(estimate.h)}** ({how}), the estimate{group} "
    if estimate.drawn:
        sentence += f"has {_modes(scale, estimate)}."
    else:
        sentence += "is **too spiky to draw**, so the figure shows its local average."
    if point:
        sentence += (
            f" At x = {num(float(scale.shown(point.x)), 12)} it is **{num(point.density)}**."
        )
    return sentence


def point_mass(scale: Scale, sample: Sample) -> str:
    group = f" of {literal(sample.name, 30)}" if sample.name else ""
    value = num(float(scale.shown(sample.quartiles[1])), 12)
    return (
        f"The data{group} are a **point mass at {value}** "
        f"({plural(sample.size, 'value')}), which has no density to estimate."
    )


def remarks(
    samples: Sequence[Sample],
    missing: int,
    estimate: DensityEstimate | None = None,
    choice: Bandwidth | None = None,
    *,
    logs: bool = False,
) -> list[str]:
    """What was left out, and anything unusual about the bandwidth or the curve."""
    notes = [f"{plural(sum(sample.size for sample in samples), 'value')} used."]
    if missing:
        notes.append(f"Left out as missing: {plural(missing, 'row')}.")
    if weightless := sum(sample.weightless for sample in samples):
        notes.append(f"Left out with weight 0: {plural(weightless, 'row')}.")
    if estimate is None:
        return notes
    if estimate.sample.weights is not None:
        notes.append(f"With its weights the sample is worth {num(estimate.sample.n)} observations.")
    if choice and estimate.sample.extremes[0] >= 0 and estimate.area_below(0) > 0.03 and not logs:
        notes.append(
            f"No value is negative, yet {percent(estimate.area_below(0), 2)} of the estimate is: "
            "see the bounds and the scale, under More options."
        )
    if choice and len(samples) > 1:
        notes.append("Each group has its own h, which the table of modes lists.")
    notes += [
        f"{literal(sample.name, 30)} is a point mass, and is not drawn."
        for sample in samples
        if not sample.sd
    ]
    return [*notes, *(choice.notes if choice else ()), *estimate.notes]


def outside(
    scale: Scale, estimates: Sequence[DensityEstimate], span: tuple[float, float]
) -> list[str]:
    notes = []
    for sample in (estimate.sample for estimate in estimates):
        whose = f" of {literal(sample.name, 30)}" if sample.name else ""
        for share, side, end in zip(
            sample.outside(*span), ("left", "right"), sample.extremes, strict=True
        ):
            count = f"{plural(round(share * sample.size), 'value')}{whose} ({percent(share, 2)})"
            amount = (
                count if sample.weights is None else f"{percent(share, 2)} of the weight{whose}"
            )
            farthest = num(float(scale.shown(end)), 6)
            notes += [f"Out of view to the {side}: {amount}, as far as {farthest}."] * (share > 0)
    return notes


def steps(
    scale: Scale, estimate: DensityEstimate, choice: Bandwidth | None, point: PointTerms
) -> list[Step]:
    smoother, kernel = estimate.smoother, KERNELS[estimate.kernel]
    sample, h = smoother.sample, num(estimate.h, 6)
    logs = smoother.log or scale.log
    found = [
        Step(
            "Describe the sample" + "'s logarithms" * logs,
            "With weights, n is the effective size." * (sample.weights is not None),
            [f"n = {num(sample.n, 6)}, sd = {num(sample.sd)}, IQR = {num(sample.iqr)}"],
        ),
        Step(
            "Choose the bandwidth",
            " ".join([_METHODS[choice.method], *choice.notes]) if choice else "It was set by hand.",
            [f"h = {h}"]
            if kernel.canonical_ratio == 1
            else [
                f"h = {h} = {num(kernel.canonical_ratio)} "
                f"× {num(estimate.h / kernel.canonical_ratio)} (Gaussian)"
            ],
        ),
        Step(
            "Put a bump on each value",
            "Each has area 1/n, or its weight, and the estimate is their sum.",
            ["f̂(x) = (1/(nh)) Σ K(u), with u = (x − Xᵢ)/h", f"K(u) = {kernel.formula}"],
        ),
    ]
    extras = {
        "Reflect at the bounds": "Whatever part of a bump crosses a bound is mirrored back inside."
        * smoother.domain.bounded,
        "Adapt the bandwidth": "Each value's h is multiplied by (pilot density there / its "
        f"geometric mean)^(−1/2), here from {num(smoother.factors.min(), 3)} to "
        f"{num(smoother.factors.max(), 3)}." * bool(smoother.edges.size),
        "Return to the original units": "The density ĝ of the logarithms gives f̂(x) = ĝ(log x)/x."
        * smoother.log,
    }
    found += [Step(title, text) for title, text in extras.items() if text]
    x = ("log " if scale.log else "") + num(float(scale.shown(point.x)), 10)
    formulas = [f"f̂({x}) = {num(point.density, 6)}"]
    if sample.size <= _WRITTEN_TERMS:
        formulas[:0] = [
            f"u = {', '.join(num(u, 6) for u in point.u)}",
            f"K(u) = {', '.join(f'{k:.6f}' for k in point.kernel)}",
        ]
        if sample.weights is None and smoother.plain and not smoother.domain.bounded:
            total = f"{point.kernel.sum():.6f}/({sample.size} × {h})"
            formulas[-1] = f"f̂({x}) = {total} = {num(point.density, 6)}"
    share = num(point.within_h)
    return [
        *found,
        Step(f"Add them up at x = {x}", "", formulas),
        Step(
            "Compare the naive estimator",
            "It counts the share of the sample within h of x, so every such value weighs the same.",
            [
                f"(Fₙ(x + h) − Fₙ(x − h))/(2h) = {share}/(2 × {h})"
                + " ÷ x" * smoother.log
                + f" = {num(point.naive, 6)}"
            ],
        ),
    ]


def terms_summary(
    scale: Scale, estimate: DensityEstimate, point: PointTerms, *, chosen: bool
) -> str:
    where = f"x = {_place(scale, estimate, point.x, 4)}" + ", near its peak," * (not chosen)
    rest = f" Values that are not listed add {num(point.rest)}." * (point.rest > 0)
    return (
        f"At {where} the estimate is **{num(point.density, 6)}**, and the naive estimator with the "
        f"same h gives {num(point.naive, 6)}.{rest}"
    )


def terms_table(scale: Scale, estimate: DensityEstimate, point: PointTerms) -> Table:
    columns = {
        "Value Xᵢ": [_place(scale, estimate, x, 4) for x in point.values.tolist()],
        "u = (x − Xᵢ)/h": point.u,
        "K(u)": point.kernel,
        "Weight": point.weights,
        "Adds to f̂(x)": point.terms,
    }
    if not scale.log and abs(point.values).max() < 1e4 * estimate.h:
        columns["Value Xᵢ"] = point.values
    some = "" if point.values.size == estimate.sample.size else f"{point.values.size} nearest "
    return Table(f"The {some}values' weights at x", columns, digits=6)


def choices_table(choices: Mapping[str, Bandwidth]) -> Table:
    columns = {
        "Selector": [SELECTORS[name] for name in choices],
        "h": [choice.h for choice in choices.values()],
        "Remark": [" ".join(choice.notes) for choice in choices.values()],
    }
    if not any(choice.notes for choice in choices.values()):
        del columns["Remark"]
    return Table("The selectors' bandwidths", columns)


def tools_table(estimate: DensityEstimate, tools: Mapping[str, float], *, logs: bool) -> Table:
    names = {"uniform": "rectangular", "cosine": "optcosine"}
    r_kernel = names.get(estimate.kernel, estimate.kernel)
    r_call = f'bw = {tools["r"]:.6g}, kernel = "{r_kernel}"'
    if r_kernel == "triweight":
        r_call = f"bw = {estimate.h / KERNELS[estimate.kernel].canonical_ratio:.6g}"
    x = "log(x)" if logs else "x"
    weights = "" if estimate.sample.weights is None else ", weights=w"
    columns = {
        "Tool": ["R", "SciPy", "seaborn"],
        "Call": [
            f"density({x}, {r_call}{', weights = w/sum(w)' * bool(weights)})",
            f"gaussian_kde({x}, bw_method={tools['scipy']:.6g}{weights})",
            f"kdeplot(x={x}, bw_adjust={tools['seaborn']:.6g}{weights})",
        ],
        "Meaning": ["Kernel's sd", "That ÷ data's sd", "That ÷ n^(−1/5)"],
    }
    return Table("The same smoothing in other tools", columns)


def modes_table(scale: Scale, estimates: Sequence[DensityEstimate]) -> Table:
    rows = [
        (estimate.sample.name, estimate.h, scale.shown(x), height, share)
        for estimate in estimates
        if estimate.drawn
        for x, height, share in zip(
            estimate.modes.x, estimate.modes.density, estimate.modes.share, strict=True
        )
    ]
    names = ["Group", "h", "Mode", "Density", "Share of the area"]
    columns = {name: [row[i] for row in rows] for i, name in enumerate(names)}
    if len(estimates) == 1:
        del columns["Group"], columns["h"]
    return Table("The modes", columns)


def sizer_verdict(found: SizerMap) -> str:
    most = found.peaks.max()
    hs = found.h[found.peaks == most]
    verdict = "The data support **no bump** at any bandwidth"
    if most:
        where = f"for h from {num(hs[0], 2)} to {num(hs[-1], 2)}"
        where = where if hs.size > 1 else f"only near h = {num(hs[0], 2)}"
        verdict = f"The data support **{plural(most, 'bump')}**, {where}"
    return (
        f"{verdict}. A bump counts where a significant rise is followed by a significant fall, so "
        f"a peak on a bound does not. Each row of the map holds at the {percent(found.level)} "
        "level for all x at once."
    )


def band_meaning(level: float) -> str:
    return (
        f"At each x on its own, the band covers the **smoothed** density, the mean of this "
        f"estimator over repeated samples, about {percent(level)} of the time. It does not cover "
        "the whole curve at once, it ignores the bias that flattens the true density's peaks, and "
        "it is too narrow where few values lie within h."
    )


def curve_table(scale: Scale, estimates: Sequence[DensityEstimate]) -> Table:
    columns = {
        "Group": [each.sample.name for each in estimates for _ in range(each.x.size)],
        "x": np.concatenate([scale.shown(each.x) for each in estimates]),
        "Density": np.concatenate([each.density for each in estimates]),
    }
    if len(estimates) == 1:
        del columns["Group"]
    return Table("The curve as drawn", columns, digits=6)
