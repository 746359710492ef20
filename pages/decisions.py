"""Should I act now, or pay for a test first?"""

from core import DecisionTable, admissible_rules, minimax_decision, rank_experiments
from core.decisions import MinimaxDecision, risk_set
from ui.decisions import figures, working
from ui.decisions.inputs import EXAMPLES, decision_input
from ui.shell import open_page

page = open_page("decisions")
page.examples(EXAMPLES)
written, experiments = decision_input(page)

shown = {"best": "The best, for its cost", "0": "No experiment"}
shown |= {str(i): experiment.name for i, experiment in enumerate(experiments, 1)}
in_view = page.choice("experiment", "Show the rules for", shown) if experiments else "0"

table = written
if len(written.states) > 1:
    page.context("table", f"{written.states} {written.prior.tolist()}", ["prior.*"])
    with page.more():
        states = {str(i): state for i, state in enumerate(written.states, 1)}
        moved = ["prior.from", "prior.probability"]
        state = int(page.choice("prior.state", "The slider's state", states, owns=moved))
        origins = {"table": "The table", "slider": "The slider"}
        origin = page.choice("prior.from", "Prior from", origins, buttons=True)
    probability = page.slider(
        "prior.probability",
        f"Prior probability of “{written.states[state - 1][:40]}”",
        written.prior[state - 1],
        0,
        1,
        automatic=origin == "table",
        sets={"prior.from": "slider"},
        help="The other states share the rest in proportion.",
    )
    if origin == "slider":
        table = page.run("moved", DecisionTable.with_probability, written, state - 1, probability)

ranking = page.run(
    "ranking",
    rank_experiments,
    table,
    experiments,
    show=["best", "bayes_risks", "sample_values", "perfect_value", "information_gains", "bpns"],
)
index = ranking.best if in_view == "best" else int(in_view)
bayes = ranking.decisions[index]
experiment = experiments[index - 1] if index else None
two_states = len(table.states) == 2


def solve_minimax() -> MinimaxDecision:
    show = ["rule", "prior", "lower", "upper"]
    busy = "Solving for the minimax rule"
    return page.run("safest", minimax_decision, written, experiment, show=show, busy=busy)


page.answer(working.answer(ranking, index))
if two_states:
    region = page.run("region", risk_set, written, experiment, show=["boundary"])
    minimax = solve_minimax()
    page.figure(figures.risk_region(region, bayes, minimax))
else:
    page.figure(figures.experiment_bars(ranking))
if table is not written:
    page.note("The slider has replaced the table's prior. More options has the way back.")
page.working(lambda: working.steps(ranking, index))


@page.section("bayes", "The Bayes rule, outcome by outcome")
def _() -> None:
    page.table(working.outcome_table(bayes))


@page.section("experiments", "What each experiment is worth")
def _() -> None:
    page.say(working.rankings(ranking))
    page.table(working.experiment_table(ranking))
    if two_states:
        page.figure(figures.experiment_bars(ranking))
    page.note(working.BPN_NOTE)
    page.link("integration_error", "Where Bayes risk and BPN agree: integration", open="bpn")


@page.section("minimax", "The minimax rule, for when you have no prior")
def _() -> None:
    safest = minimax if two_states else solve_minimax()
    page.say(working.minimax_summary(safest, bayes))
    page.table(working.minimax_table(safest))
    page.table(working.state_table(safest, bayes))


@page.section("admissible", "The admissible rules")
def _() -> None:
    rules = page.run("rules", admissible_rules, written, experiment, show=["choices", "complete"])
    page.say(working.admissible_summary(rules))
    page.table(working.admissible_table(rules))
