"""How good is the design that I have?"""

from core import compare_criteria, score_design
from core.design import limits
from ui.design.experiment import figures, working
from ui.design.experiment.diagnostics import judge, plot_runs
from ui.design.inputs import StudyForm, weighting_input
from ui.parts.tables.source import data_input
from ui.parts.text import num
from ui.shell import Example, open_page

FACTORS = "heat: 150 to 200\ntime: 10 to 30\nspeed: 100 to 300"
BOX_BEHNKEN = """heat,time,speed
150,10,200\n200,10,200\n150,30,200\n200,30,200\n150,20,100\n200,20,100\n150,20,300\n200,20,300
175,10,100\n175,30,100\n175,10,300\n175,30,300\n175,20,200\n175,20,200\n175,20,200"""
ONE_AT_A_TIME = "heat,time,speed\n150,10,100\n200,10,100\n150,30,100\n150,10,300"

page = open_page("design_score")
page.examples(
    {
        "box_behnken": Example("A Box-Behnken design", {}),
        "one_at_a_time": Example(
            "One factor at a time", {"design.text": ONE_AT_A_TIME, "model": "main"}
        ),
    }
)
form = StudyForm(page)
form.describe(FACTORS, "quadratic")
criterion = form.criterion()
help = "A row a run, with a column for each factor and perhaps one named block."
data = data_input(page, "design", "Design", pasted=BOX_BEHNKEN, fields=["runs"], help=help)
with page.more("Noise, prior and loss"):
    form.noise()
    form.prior()
    form.options |= weighting_input(page)
with page.more("The region"):
    form.region()

study = form.study()
shown = ["values", "standard_errors", "information_gain"]
design = page.run("design", score_design, study, form.columns(data), show=shown)
exact = design.runs <= limits.RUNS
busy = "Finding the best design of this size"
found = page.run(
    "best", compare_criteria, design, [criterion], exact=exact, busy=busy, show=["relative"]
)
page.answer(working.score_answer(design, found))
plot_runs(page, design)
if len(study.plain.factors) > 3:
    page.figure(figures.runs_map(design))
if design.outside:
    page.note(
        f"Runs outside the region that you described: {num(design.outside)}. Those that yours is "
        "compared with stay inside it."
    )
page.working(lambda: working.score_steps(design, found))
judge(page, design, exact)
