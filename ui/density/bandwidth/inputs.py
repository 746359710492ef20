"""The controls of the bandwidth page: samples, the estimator's settings, and h."""

import math
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from core import KERNELS, InputError, all_bandwidths, bandwidth, kde, prepare_sample
from core.density import (
    SELECTORS,
    Bandwidth,
    DensityEstimate,
    Sample,
    equivalent_h,
    limits,
    prepare_groups,
)
from core.examples import DATA_SETS
from ui.density.bandwidth.figures import SHORT_NAMES
from ui.density.scale import Scale
from ui.parts.tables.source import SOURCES, data_from
from ui.shell import Mark, Page

FIVE_POINTS = "2.1\n2.8\n3.3\n4.0\n5.2"
BY_HAND = "manual"
_DATA_SETS = ("faithful_eruptions", "faithful_waiting", "galaxies", "rivers")
_SCALES = {"linear": "Linear", "log": "Smooth the logarithms", "log_axis": "Log axis"}
_SMOOTHING = ("h", "selector", "bin_width")
_TRACK = 16  # the slider runs this factor either side of the automatic bandwidth


@dataclass(frozen=True)
class Settings:
    """`sample` is the one of `samples` that the sections are about."""

    samples: list[Sample]
    sample: Sample
    missing: int
    scale: Scale
    kernel: str
    method: str
    at: float | None
    bounds: tuple[float | None, float | None] | None
    log: bool
    adaptive: bool
    bars: bool
    whole_range: bool


def settings_input(page: Page) -> Settings:
    sources = {key: DATA_SETS[key].title for key in _DATA_SETS} | SOURCES
    source = page.choice("data.source", "Data", sources)
    data = data_from(page, source, pasted=FIVE_POINTS, fields=["data"])
    with page.row() if data.reading.names[1:] else nullcontext():
        measured = next(iter(data.reading.measured_names), None)
        column = data.column("values", "Column", measured, fields=["data"], or_all=True)
        groups = data.optional_column("groups", "Groups", fields=["labels"])
    variable = ["low", "high", "scale", "counts", "bars", "group"]
    page.context("variable", f"{source} {column}", variable)
    page.context("sample", f"{data.identity} {column}", [*_SMOOTHING, "at"])
    after_columns = page.place.container()
    kernel = page.choice("kernel", "Kernel", {key: k.title for key, k in KERNELS.items()})
    method_place = page.place.container()
    at = page.optional_number("at", "Read the estimate at x", placeholder="Any value", fields=["x"])
    offers = page.place.container()
    with page.more():
        with page.row():
            low = page.optional_number("low", "Lower bound", placeholder="None", fields=["bounds"])
            high = page.optional_number("high", "Upper bound", placeholder="None")
        scale = page.choice(
            "scale",
            "Scale",
            _SCALES,
            owns=_SMOOTHING,
            help="For positive data with a long tail. Both log scales smooth the logarithms; the "
            "first shows the result in the original units.",
        )
        adaptive = page.toggle("adaptive", "Widen h where data are sparse")
        whole_range = page.toggle("whole_range", "Show the whole range")
        weights = data.optional_column("weights", "Weights", fields=["weights"])
        counts = weights is not None and page.toggle("counts", "The weights are counts")
    with page.within(method_place):
        usual = "auto" if page.entered("h") is None else BY_HAND
        method = page.choice(
            "selector", "Bandwidth chosen by", SELECTORS | {BY_HAND: "Hand"}, usual
        )

    values = data.numbers("values", column)
    weighting: dict[str, Any] = {}
    if weights:
        weighting = {"weights": data.numbers("weights", weights), "counts": counts}
    if groups is None:
        samples = [page.run("sample", prepare_sample, values, show=["missing"], **weighting)]
        missing = samples[0].missing
    else:
        labels = data.labels("labels", groups)
        found = page.run("groups", prepare_groups, values, labels, show=["missing"], **weighting)
        samples, missing = found.samples, found.missing + sum(s.missing for s in found.samples)
    if scale != "linear" and (least := min(sample.extremes[0] for sample in samples)) <= 0:
        raise InputError("scale", f"a log scale needs positive values, got {least:.15g}")
    title = column[:1].upper() + column[1:] if source in _DATA_SETS else column
    title = title if data.reading.has_header else "Value"
    axis = Scale(
        title,
        scale == "log_axis",
        f"{data.identity} {column} {scale} {whole_range}",
    )
    if axis.log:
        samples = [page.run("logs", Sample.logarithms, sample) for sample in samples]
        low = math.log(low) if low is not None and low > 0 else None
        high, at = _logarithm("high", high), _logarithm("at", at)

    sample = next((sample for sample in samples if sample.sd), samples[0])
    if groups is not None:
        with page.within(after_columns):
            named = {sample.name: sample for sample in samples}
            options = {name: name for name in named}
            sample = named[page.choice("group", "Group to examine", options, sample.name)]
    bars = False
    if sample.rounding_step > (sample.iqr or sample.sd) / 30 and not axis.log:
        with page.within(offers):
            bars = page.toggle("bars", "Bars for the rounded values")
    bounds = None if low is None and high is None else (low, high)
    return Settings(
        samples, sample, missing, axis, kernel, method, at, bounds, scale == "log", adaptive, bars,
        whole_range,
    )  # fmt: skip


def _logarithm(field: str, value: float | None) -> float | None:
    if value is not None and value <= 0:
        raise InputError(field, f"must be positive on a log axis, got {value:.15g}")
    return None if value is None else math.log(value)


def smoothed_sample(page: Page, settings: Settings, sample: Sample) -> Sample:
    """The sample on whose scale h is measured."""
    return page.run("logs", Sample.logarithms, sample) if settings.log else sample


@dataclass(frozen=True)
class Smoothing:
    """`choice` is None if h was set by hand. Groups that are point masses have no estimate."""

    choices: dict[str, Bandwidth]
    choice: Bandwidth | None
    estimate: DensityEstimate
    estimates: list[DensityEstimate]


def smoothing_input(page: Page, settings: Settings) -> Smoothing:
    """The bandwidth slider, and the estimates that follow from it."""
    kernel, method = settings.kernel, settings.method
    choices = page.run(
        "choices",
        all_bandwidths,
        smoothed_sample(page, settings, settings.sample),
        kernel=kernel,
        show=[""],
        busy="Choosing the bandwidth",
    )
    usual = choices["auto"].h
    _keep_smoothing(page, kernel)
    choice = choices.get(method)
    marks = [
        Mark(name, choices[key].h, {"selector": key})
        for key, name in SHORT_NAMES.items()
        if choices[key].method == key
    ]
    most = limits.LOG_BANDWIDTH if settings.log else limits.MAGNITUDE
    h = page.slider(
        "h",
        "Bandwidth h" + " (of the logarithms)" * (settings.log or settings.scale.log),
        choice.h if choice else usual,
        usual / _TRACK,
        max(min(usual * _TRACK, most), usual),
        log=True,
        limits=(0, most),
        marks=marks,
        automatic=choice is not None,
        sets={"selector": BY_HAND},
    )
    extras = {"bounds": settings.bounds, "log": settings.log, "adaptive": settings.adaptive}
    extras["draft"] = page.dragging and settings.sample.size > limits.DRAFTED
    options: dict[str, Any] = {"kernel": kernel}
    options |= {name: value for name, value in extras.items() if value}
    estimates = []
    for sample in (sample for sample in settings.samples if sample.sd):
        own = h
        if choice and sample is not settings.sample:
            smoothed = smoothed_sample(page, settings, sample)
            own = page.run("choice", bandwidth, smoothed, method, kernel=kernel).h
        estimates.append(page.run("estimate", kde, sample, own, show=["h", "modes.x"], **options))
    examined = next(each for each in estimates if each.sample.name == settings.sample.name)
    return Smoothing(choices, choice, examined, estimates)


def _keep_smoothing(page: Page, kernel: str) -> None:
    """A bandwidth set by hand is converted, so that a new kernel smooths as much as the old."""
    before = page.previous("kernel")
    if before in KERNELS and page.entered("h"):
        h = page.offscreen().number("h", "", 0, 0, limits.MAGNITUDE)
        if h:
            page.enter({"h": f"{equivalent_h(h, before, kernel):.6g}"})
