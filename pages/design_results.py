"""What did my runs show, and what next?"""

from typing import Any

from core import fit_responses, plan_runs, score_design
from core.design import limits
from ui.design.experiment import figures, working
from ui.design.experiment.diagnostics import plot_runs
from ui.design.inputs import StudyForm, numbers_input, weighting_input
from ui.parts.tables.source import data_input
from ui.parts.text import num
from ui.shell import Example, open_page

FACTORS = "heat: 150 to 200\ntime: 10, 20, 40\ncatalyst: A, B"
SHEET = """run,heat,time,catalyst,response
1,200,10,A,68.9\n2,150,40,B,60.4\n3,175,20,A,71.8\n4,200,40,B,63.0\n5,150,10,A,52.7
6,175,10,B,62.1\n7,200,40,A,69.6\n8,150,20,B,53.9\n9,150,40,A,65.5\n10,200,10,B,63.4
11,175,40,A,74.3\n12,150,10,B,48.2"""

page = open_page("design_results")
page.examples(
    {
        "yields": Example("Twelve made-up yields", {}),
        "prior": Example(
            "The same, with a prior and known noise",
            {"prior": "sd", "prior_sd": "20 4 4 4 2 2 2 4 4", "prior_mean": "60 0 0 0 0 0 0 0 0"}
            | {"noise_sd": "1", "open": "next"},
        ),
    }
)
form = StudyForm(page)
form.describe(FACTORS, "quadratic")
help = "A row a run, with a column for each factor, the response, and perhaps a block."
data = data_input(page, "sheet", "Run sheet", pasted=SHEET, fields=["made"], help=help)
names = data.reading.names
usual = next((name for name in names if name.casefold() == "response"), names[-1])
column = data.column("response", "Response", usual, fields=["responses"])
with page.more("Noise and prior"):
    noise_sd = page.optional_number(
        "noise_sd", "Noise sd", positive=True, placeholder="From the residuals"
    )
    form.options["noise_sd"] = noise_sd or 1.0
    form.prior()
    if page.used["prior"] != "none":
        # No default: a mean of zero would drag the intercept far from most responses.
        help = "One number for each term, in the order of the model."
        mean = numbers_input(page, "prior_mean", "Prior mean", needed=True, help=help)
        form.options["prior_mean"] = mean
with page.more("For the next runs"):
    criterion = form.criterion()
    form.options |= weighting_input(page)
    form.region()

study = form.study()
if any(column.casefold() == factor.name.casefold() for factor in study.plain.factors):
    page.wait("Choose the column of responses. If there is none, add one to the sheet.")
fit = page.run(
    "fit",
    fit_responses,
    study,
    form.columns(data),
    data.numbers("responses", column),
    estimate_noise=noise_sd is None,
    show=["names", "mean", "sd", "noise_sd"],
)
page.answer(working.fit_answer(fit))
page.figure(figures.coefficients(fit))
if fit.left_out:
    page.note(f"Rows left out for lack of a response: {num(fit.left_out)}.")
page.working(lambda: working.fit_steps(fit))


@page.section("posterior", "The posterior in numbers, and the residuals")
def _() -> None:
    page.table(working.posterior_table(fit))
    page.figure(figures.residuals(fit))


@page.section("next", "The best next runs")
def _() -> None:
    with page.row():
        runs = page.integer("runs", "Runs to add", 4, 1, limits.RUNS)
        seed = page.integer("seed", "Seed", 0, 0, 2**31)
    busy, shown = "Searching for the best runs", ["sheet", "efficiency_bound"]
    options: dict[str, Any] = {"seed": seed, "skipped": fit.left_out}
    plan = page.run("plan", plan_runs, fit.study, criterion, runs, busy=busy, show=shown, **options)
    design = page.run("design", score_design, fit.study, plan, show=["information_gain"])
    page.say(f"{working.plan_answer(plan)} {working.gain_sentence(design)}")
    page.table(working.run_sheet(plan))
    plot_runs(page, design)
