"""How much should I smooth my data?"""

from core import density_band, histogram, kde, other_tools, sizer_map
from core.density import (
    PointTerms,
    bin_width,
    equivalent_h,
    observation_bumps,
    point_terms,
    selector_scores,
    value_bars,
)
from ui.density.bandwidth import figures, working
from ui.density.bandwidth.examples import EXAMPLES
from ui.density.bandwidth.inputs import settings_input, smoothed_sample, smoothing_input
from ui.density.view import opening_span
from ui.shell import open_page

MOST_BUMPS = 30

page = open_page("bandwidth")
page.examples(EXAMPLES)
settings = settings_input(page)
scale, sample = settings.scale, settings.sample
if not sample.sd:
    page.answer(working.point_mass(scale, sample))
    page.figure(figures.point_mass(scale, sample))
    page.note(" ".join(working.remarks(settings.samples, settings.missing)))
    page.end()

smoothing = smoothing_input(page, settings)
estimate, estimates, choice = smoothing.estimate, smoothing.estimates, smoothing.choice
# The axis holds still during a drag, until the curve would spill far over its ends.
span = opening_span(
    estimates, max(smoothing.choices["auto"].h, estimate.h / 1.5), whole=settings.whole_range
)


def examined_point() -> PointTerms:
    return page.run("point", point_terms, estimate, settings.at, show=["density", "naive"])


point = None if settings.at is None else examined_point()
few = len(estimates) == 1 and sample.size <= MOST_BUMPS and not settings.bars
bumps = page.run("bumps", observation_bumps, estimate) if few else None
bars = page.run("bars", value_bars, sample, span) if settings.bars else None
page.answer(working.answer(scale, estimate, choice, point))
page.figure(figures.densities(scale, span, estimates, bumps=bumps, bars=bars, point=point))
remarks = working.remarks(settings.samples, settings.missing, estimate, choice, logs=scale.log)
if not settings.whole_range:
    remarks += working.outside(scale, estimates, span)
page.note(" ".join(remarks))
page.working(lambda: working.steps(scale, estimate, choice, point or examined_point()))


@page.section("histogram", "From histogram to kernel")
def _() -> None:
    page.say(working.THREE_ESTIMATORS)
    usual = page.run("usual_width", bin_width, sample)
    usual = max(usual, (span[1] - span[0]) / 200)
    with page.row():
        width = page.slider(
            "bin_width", "Bin width", usual, usual / 8, usual * 8, log=True, limits=(0, 1e300),
            automatic=page.entered("bin_width") is None, fields=["width"],
        )  # fmt: skip
        shift = page.slider("bin_origin", "Origin", 0, 0, 1, step=0.01)
    origin = shift * width - sample.rounding_step / 2  # edges fall between rounded values
    bins = page.run("bins", histogram, sample, width, origin, span=span)
    naive = page.run("naive", kde, sample, width / 2, kernel="uniform")
    smooth = estimate
    if settings.kernel == "uniform":
        h = equivalent_h(estimate.h, "uniform", "gaussian")
        smooth = page.run("smooth", kde, sample, h, bounds=settings.bounds, log=settings.log)
    page.figure(figures.three_estimators(scale, span, bins, naive, smooth))


@page.section("bumps", "Which bumps are real?")
def _() -> None:
    with page.within(page.place.container(width=200)):
        level = page.number("level", "Confidence level", 0.95, 0.5, 0.9999, step=0.01)
    slopes = page.run("slopes", sizer_map, estimate, level, show=["peaks"])
    page.say(working.sizer_verdict(slopes))
    page.figure(figures.sizer(scale, estimate, slopes))
    page.say(working.band_meaning(level))
    page.figure(figures.band(scale, estimate, page.run("band", density_band, estimate, level)))
    page.table(working.modes_table(scale, estimates))


@page.section("selectors", "The selectors, and this h in R, SciPy and seaborn")
def _() -> None:
    smoothed, kernel = smoothed_sample(page, settings, sample), settings.kernel
    page.table(working.choices_table(smoothing.choices))
    tools = page.run("tools", other_tools, smoothed, estimate.h, kernel, show=[""])
    page.table(working.tools_table(estimate, tools, logs=settings.log or scale.log))
    options = {name: figures.SHORT_NAMES[name] for name in ("ucv", "bcv", "sj", "isj")}
    method = page.choice("score", "Criterion to draw", options, buttons=True)
    scores = page.run("scores", selector_scores, smoothed, kernel=kernel)
    page.figure(figures.scores(scores, method, smoothing.choices, estimate.h))


@page.section("weights", "The weights behind the estimate at x")
def _() -> None:
    terms = point or examined_point()
    page.say(working.terms_summary(scale, estimate, terms, chosen=point is not None))
    page.table(working.terms_table(scale, estimate, terms))


@page.section("curve", "The curve as a table")
def _() -> None:
    page.table(working.curve_table(scale, estimates))
