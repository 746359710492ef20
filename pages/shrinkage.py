"""How far should a prior pull my estimate?"""

from core import Beta, BinomialModel, shrink
from ui.blocks import Table
from ui.figures import shrinkage as figures
from ui.page import Example
from ui.shell import open_page
from ui.working import shrinkage as working

page = open_page("shrinkage")
page.examples(
    {
        "seven_of_twenty": Example("7 of 20, prior Beta(2, 3)", {}),
        "no_successes": Example("No successes yet", {"successes": "0"}),
    }
)
with page.row():
    successes = page.integer("successes", "Successes", 7, fields=["total"])
    trials = page.integer("n", "Trials", 20)
with page.more():
    mass = page.number("mass", "Probability in the intervals", 0.95, 0.01, 0.9999, step=0.01)
mean = page.slider("prior_mean", "Prior mean", 0.4, 0.01, 0.99, limits=(1e-9, 1 - 1e-9))
strength = page.slider(
    "prior_strength", "Prior strength (trials)", 5, 0.5, 500, log=True, limits=(1e-3, 1e12)
)

prior = Beta(mean * strength, (1 - mean) * strength)
result = page.run(
    "result", shrink, BinomialModel(trials), prior, successes, mass, show=["posterior", "weight"]
)
page.answer(working.answer(result))
page.figure(figures.update(result))
page.working(lambda: working.steps(result))


@page.section("summary", "The posterior in numbers")
def _() -> None:
    law = result.posterior
    columns = {"Quantity": ["Mean", "Median", "Mode"], "Value": [law.mean, law.median, law.mode]}
    page.table(Table("The posterior", columns))
