"""Why shrink many means at once?"""

from core import stein_risk
from core.estimation import stein_by_dimension, stein_by_norm, stein_sample
from core.estimation.limits import DIMENSIONS
from ui.estimation.stein import figures, working
from ui.shell import Example, open_page

page = open_page("stein")
page.examples(
    {
        "ten_means": Example("Ten means", {}),
        "three_means": Example("Three, the fewest that gain", {"dimension": "3", "norm": "1"}),
        "two_means": Example("Two: no gain", {"dimension": "2"}),
        "fifty_means": Example("Fifty small effects", {"dimension": "50", "norm": "5"}),
    }
)
page.hint(
    "Each of d unknown means θ is measured once, with normal noise of sd 1. The means need have "
    "nothing to do with each other, and the risk depends on them only through their length ‖θ‖."
)
dimension = int(
    page.slider("dimension", "Means d", 10, 1, 200, log=True, integer=True, limits=(1, DIMENSIONS))
)
norm = page.slider("norm", "Their length ‖θ‖", 3, 0, 20, limits=(0, DIMENSIONS))

seed = page.integer("seed", "Random seed", 4, 0, 10**9)
page.button("draw_again", "Draw another sample", {"seed": str((seed + 1) % 10**9)})

here = page.run("here", stein_risk, dimension, norm, show=["mle", "james_stein", "positive_part"])
curves = page.run("by_norm", stein_by_norm, dimension, norm)
page.model(working.model(here))
page.answer(working.answer(here))
sample = page.run("sample", stein_sample, dimension, norm, seed)
page.figure(figures.arrows(sample, dimension))
page.note(working.one_sample(sample))
page.figure(figures.by_norm(curves, here))
page.working(lambda: working.steps(here))


@page.section("dimension", "Risk against the number of means")
def _() -> None:
    along = page.run("by_dimension", stein_by_dimension, dimension, norm)
    page.figure(figures.by_dimension(along, here))


@page.section("values", "The curves in numbers")
def _() -> None:
    page.table(working.values(curves))
