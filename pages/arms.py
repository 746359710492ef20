"""Which arm should I choose?"""

import core
from ui.parts.model import model_name
from ui.priors.arms import figures, working
from ui.priors.arms.inputs import arms_input
from ui.priors.prior_forms import any_prior
from ui.shell import Example, open_page

DIRECTIONS = {"higher": "Higher", "lower": "Lower"}
FOUR = (
    "page,sign-ups,visitors\nCurrent,212,4100\nShort form,251,4050\nVideo,33,520\nNo price,178,3980"
)
BILLION = {"arm.A.totals": "100000000", "arm.B.totals": "100020000"}
BILLION |= {"arm.A.n": "1000000000", "arm.B.n": "1000000000"}

page = open_page("arms")
page.examples(
    {
        "ten_and_sixteen": Example("10 of 100 against 16 of 100", {}),
        "four": Example("Four web pages (made up)", {"data.source": "paste", "data.text": FOUR}),
        "billion": Example("A billion trials each", BILLION),
        "faults": Example("Fewer faults (made up)", {"model": "poisson", "better": "lower"}),
        "measurements": Example("Two mean scores (made up)", {"model": "normal"}),
        "lifetimes": Example("Lifetimes (made up)", {"model": "exponential", "better": "lower"}),
    }
)
name = model_name(page, owns=["arm.*", "margin"])
arms = arms_input(page, name)
kind = core.probability.MODELS[name]
better = page.choice("better", f"Which {kind.parameter} is better?", DIRECTIONS, buttons=True)
unit = arms.unit_model(name)
# Every model opens on its flat prior, which for a probability the sliders can give.
prior = (
    any_prior(page, unit, opening=(0.5, 2))
    if name == "binomial"
    else any_prior(page, unit, form="flat")
)
with page.more():
    mass = page.number("mass", "Probability in the intervals", 0.95, 0.01, 0.9999, step=0.01)

laws = page.run("posteriors", core.priors.arm_posteriors, name, prior, **arms.columns, show=[""])
shown = ["prob_best", "expected_loss"]
result = page.run("result", core.compare_arms, laws, better == "higher", show=shown)
page.answer(working.answer(result, arms.names) + arms.phrase)
page.figure(figures.posteriors(result, arms.names, kind, arms.identity))
page.table(working.table(result, arms.names, mass))
page.working(lambda: working.steps(result, arms.names, unit, prior))


@page.section("difference", "How large is the difference?")
def _() -> None:
    options = {str(arm + 1): title for arm, title in enumerate(arms.names)}
    with page.row():
        first, second = result.ranking[:2]
        if len(laws) > 2:
            first = int(page.choice("first", "Arm", options, str(first + 1))) - 1
            second = int(page.choice("second", "less arm", options, str(second + 1))) - 1
        margin = page.number("margin", "Smallest difference that matters", 0, 0, step=0.01)
    if first == second:
        raise core.InputError("second", "must be another arm")
    pair, shown = (laws[first], laws[second]), ["mean", "interval", "above_margin"]
    gap = page.run("gap", core.arm_difference, *pair, mass, margin, show=shown)
    page.say(working.difference(gap, arms.names[first], arms.names[second]))
    page.figure(figures.difference(gap, arms.names[first], arms.names[second]))
