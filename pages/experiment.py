"""Which runs should I make?"""

from core import plan_runs, score_design
from core.design import criterion_by_runs, limits
from ui.design.experiment import figures, working
from ui.design.experiment.diagnostics import judge, plot_runs
from ui.design.inputs import StudyForm, passed_on, weighting_input
from ui.shell import Example, open_page

FACTORS = "heat: 150 to 200\ntime: 10, 20, 40\ncatalyst: A, B"
EFFORTS = {"1": "Usual", "4": "Four times as long"}

page = open_page("experiment")
page.examples(
    {
        "reaction": Example("Heat, time and catalyst in 16 runs", {}),
        "screening": Example(
            "Screen 11 factors in 12 runs",
            {"factors": "\n".join(f"{name}: -1, 1" for name in "ABCDEFGHJKL")}
            | {"model": "main", "runs": "12"},
        ),
        "constrained": Example(
            "A region with a corner cut off, in two blocks",
            {"factors": "heat: 150 to 200\ntime: 10 to 40", "constraints": "heat + 2*time <= 250"}
            | {"criterion": "I", "runs": "12", "blocks": "2"},
        ),
        "mixture": Example(
            "A mixture of three",
            {"factors": "oil: 0.1 to 0.6\nwax: 0.1 to 0.6\nwater: 0.2 to 0.7", "runs": "10"}
            | {"model": "chosen", "terms": "oil, wax, oil*wax, oil^2, wax^2"}
            | {"constraints": "oil + wax + water = 1"},
        ),
        "prior": Example(
            "A prior, and fewer runs than terms",
            {"runs": "5", "criterion": "A", "prior": "sd", "prior_sd": "3 1 1 1 .5 .5 .5 .5 .5"},
        ),
    }
)
form = StudyForm(page)
form.describe(FACTORS, "quadratic")
criterion = form.criterion()
runs = page.integer("runs", "Runs", 16, 1, limits.RUNS)
with page.more("Noise, prior and loss"):
    form.noise()
    form.prior()
    form.options |= weighting_input(page)
with page.more("Search"):
    exact = not page.toggle("weights", "Give weights, not whole runs")
    seed = page.integer("seed", "Seed", 0, 0, 2**31, help="Also sets the order of the runs.")
    effort = int(page.choice("effort", "Length of the search", EFFORTS))
with page.more("Blocks, constraints and earlier runs"):
    form.blocks()
    form.region()
    form.table("made", "Runs already made", "A column for each factor, and perhaps one for block.")

study = form.study()
plan = page.run(
    "plan",
    plan_runs,
    study,
    criterion,
    runs,
    exact=exact,
    seed=seed,
    effort=effort,
    busy="Searching for the best runs",
    show=["sheet", "value", "efficiency_bound"],
)
design = page.run("design", score_design, study, plan, show=["values", "standard_errors"])
page.answer(working.plan_answer(plan))
plot_runs(page, design)
if len(study.terms.factors) > 3:
    page.figure(figures.runs_map(design))
page.table(working.run_sheet(plan))
if exact:
    page.note("Make the runs in this random order. The CSV has every run, and room for responses.")
    label = "Bring the sheet back with its responses"
    page.link(
        "design_results", label, **passed_on(page, ["noise_sd"]), **{"sheet.source": "upload"}
    )
page.working(lambda: working.plan_steps(plan))


@page.section("runs", "Would more or fewer runs do?")
def _() -> None:
    busy = "Planning for other numbers of runs"
    curve = page.run("by_runs", criterion_by_runs, plan, busy=busy, show=["runs", "values"])
    page.figure(figures.against_runs(curve, plan))


judge(page, design, exact)
