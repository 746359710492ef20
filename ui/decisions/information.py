"""The Bayes rule outcome by outcome, and what each test is worth."""

from collections.abc import Sequence

from core.decisions import BayesDecision, ExperimentRanking
from core.types import Floats
from ui.decisions.terms import Terms, quoted, some
from ui.parts import theme
from ui.parts.blocks import Table
from ui.parts.figure import Figure, label

NOTE = (
    "A test's EVSI is the most that it is worth paying, and none exceeds the EVPI. The information "
    "gain is the expected divergence of the posterior from the prior, and ignores what is at "
    "stake. BPN judges a test as if you acted on a random draw from the posterior. Under squared "
    "loss, if any number may be the action, it is twice the Bayes risk; in general it can prefer "
    "another test."
)


def headed(headings: Sequence[str], matrix: Floats) -> dict[str, Floats]:
    return dict(zip(headings, matrix.T, strict=True))


def outcome_table(bayes: BayesDecision, terms: Terms) -> Table:
    table = bayes.table
    by_action = [terms.titled(f"expected {terms.noun} of {action}") for action in table.actions]
    columns = {
        "Outcome": list(bayes.rule),
        "Its probability": bayes.marginal,
        "Bayes action": list(bayes.rule.values()),
        **headed([f"Posterior of {state}" for state in table.states], bayes.posteriors),
        **headed(by_action, terms.value(bayes.expected_losses)),
    }
    return Table(f"The Bayes rule with {bayes.experiment.name}, before any cost", columns)


def rankings(ranking: ExperimentRanking, terms: Terms) -> str:
    perfect = f"The EVPI, what perfect information is worth, is **{terms.amount(ranking.evpi)}**."
    if len(ranking.decisions) < 3:
        return perfect
    names = [quoted(name) for name in ranking.names[1:]]
    leaders = [
        [name for name, rank in zip(names, ranks, strict=True) if rank == min(ranks)]
        for ranks in (ranking.ranks[key][1:] for key in ("bayes_risk", "information_gain", "bpn"))
    ]
    risk, gain, bpn = (some(each, " or ", 3) for each in leaders)
    first = terms.either("Bayes risk", "EVSI")
    if leaders[0] == leaders[1] == leaders[2]:
        return f"{perfect} Costs aside, {first}, information gain and BPN all prefer {risk}."
    return (
        f"{perfect} Costs aside, **the criteria differ**: {first} prefers {risk}, information "
        f"gain {gain} and BPN {bpn}."
    )


def experiment_table(ranking: ExperimentRanking, terms: Terms) -> Table:
    ranks, before_cost = ranking.ranks, terms.either("Bayes risk", "payoff before cost")
    columns = {
        "Test": ranking.names,
        terms.titled("EVSI"): ranking.evsi,
        terms.titled("cost"): [decision.experiment.cost for decision in ranking.decisions],
        terms.titled(f"expected {terms.noun}"): ranking.expected_values,
        terms.titled(before_cost): terms.value(ranking.bayes_risks),
        "Information gain (nats)": ranking.information_gains,
        terms.titled("BPN"): terms.value(ranking.bpns),
        "Rank with cost": ranks["total"],
        "Rank by EVSI": ranks["bayes_risk"],
        "Rank by gain": ranks["information_gain"],
        "Rank by BPN": ranks["bpn"],
    }
    return Table("The tests compared", columns)


def worth_and_cost(ranking: ExperimentRanking, terms: Terms) -> Figure:
    names, rows = ranking.names[1:], list(range(len(ranking.names) - 1))
    figure = Figure(
        "What each test is worth, and what it costs",
        terms.titled("value of information"),
        "Test",
        height=max(220, 110 + 24 * len(names)),
        revision=" ".join(names),
    )
    figure.bars(ranking.evsi[1:], rows, "EVSI", theme.BAYES, orientation="h", width=0.5)
    costs = [decision.experiment.cost for decision in ranking.decisions[1:]]
    figure.points(costs, rows, "Cost", theme.OPTIMAL, symbol="diamond", size=13)
    ends = [-0.5, len(rows) - 0.5]
    figure.line([ranking.evpi] * 2, ends, "EVPI", theme.TRUTH, dash="dot", width=1.6)
    ticks = [label(name[:24]) for name in names]
    figure.y_axis(tickvals=rows, ticktext=ticks, range=ends[::-1], showgrid=False, zeroline=False)
    return figure
