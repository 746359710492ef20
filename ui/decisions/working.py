"""The answer, the working and the tables of the decisions page."""

from collections.abc import Iterable, Sequence
from typing import Any

from core.decisions import AdmissibleRules, BayesDecision, ExperimentRanking, MinimaxDecision
from ui.parts.blocks import Step, Table
from ui.parts.text import literal, num, percent, plural

SHOWN = 6  # terms in a sum, and outcomes in the working
MOST_COLUMNS = 12
BPN_NOTE = (
    "The value of an experiment is the fall in Bayes risk that it brings, and so the most that it "
    "is worth paying. The information gain is the expected divergence of the posterior from the "
    "prior, and ignores the losses. BPN is the expected loss of acting as if a random draw from "
    "the posterior were the true state. Under squared loss, if any number may be the action, it "
    "is twice the Bayes risk; in general it can prefer another experiment."
)


def _name(text: str) -> str:
    return literal(text, 30)


def _some(parts: Iterable[str], joint: str, most: int = SHOWN) -> str:
    listed = list(parts)
    return joint.join(listed[:most] + ["…"] * (len(listed) > most))


def _rule(bayes: BayesDecision) -> str:
    by_action: dict[str, list[str]] = {}
    for (outcome, action), chance in zip(bayes.rule.items(), bayes.marginal, strict=True):
        if chance > 0:
            by_action.setdefault(action, []).append(_name(outcome))
    if len(by_action) == 1:
        return f"choose {_name(next(iter(by_action)))}" + " whatever it shows" * (
            len(bayes.rule) > 1
        )
    cases = (f"{_name(action)} if {_some(when, ' or ', 3)}" for action, when in by_action.items())
    return f"choose {_some(cases, '; ', 4)}"


def answer(ranking: ExperimentRanking, index: int) -> str:
    bayes, best, alone = (ranking.decisions[i] for i in (index, ranking.best, 0))
    if index:
        lead = "Use" if bayes is best else "With"
        costed = f", its cost of {num(bayes.experiment.cost)} included" * (
            bayes.experiment.cost > 0
        )
        said = (
            f"{lead} **{_name(bayes.experiment.name)}**, and {_rule(bayes)}. The expected loss is "
            f"**{num(bayes.total)}**{costed}, against {num(alone.total)} for acting now."
        )
    else:
        said = f"Act now, and **{_rule(bayes)}**. The expected loss is **{num(bayes.total)}**."
    if bayes is not best:
        better = _name(best.experiment.name) if ranking.best else "acting now"
        return f"{said} The best plan is {better}, at {num(best.total)}."
    if index:
        return said
    worthless = " No experiment is worth its cost." * (len(ranking.decisions) > 1)
    return f"{said}{worthless} Knowing the state would save {num(ranking.perfect_value)}."


def _term(value: float) -> str:
    return f"({num(value)})" if value < 0 else num(value)


def _products(left: Iterable[float], right: Iterable[float]) -> str:
    return _some((f"{num(a)} × {_term(b)}" for a, b in zip(left, right, strict=True)), " + ")


def steps(ranking: ExperimentRanking, index: int) -> list[Step]:
    bayes, alone = ranking.decisions[index], ranking.decisions[0]
    table, experiment = bayes.table, bayes.experiment
    by_action = zip(table.actions, table.losses.T, alone.expected_losses[0], strict=True)
    found = [
        Step(
            "Without an experiment",
            f"Weigh each action's losses by the prior, and {_rule(alone)}, the least.",
            [f"{a}: {_products(table.prior, row)} = {num(e)}" for a, row, e in by_action][:SHOWN],
        )
    ]
    if index:
        outcomes = range(min(len(experiment.outcomes), SHOWN))
        least = bayes.expected_losses.min(axis=1)
        found += [
            Step(
                "Update on each outcome",
                f"With {_name(experiment.name)}, the posterior is prior × likelihood over its sum.",
                [_update(bayes, outcome) for outcome in outcomes],
            ),
            Step(
                "Act on each posterior",
                "The Bayes rule takes the least expected loss at each outcome.",
                [_choice(bayes, outcome) for outcome in outcomes],
            ),
            Step(
                "Average over the outcomes",
                f"This is the Bayes risk. Set the saving against the cost, {num(experiment.cost)}.",
                [
                    f"{_products(bayes.marginal, least)} = {num(bayes.bayes_risk)}",
                    f"value of sample information = {num(alone.bayes_risk)} − "
                    f"{_term(bayes.bayes_risk)} = {num(ranking.sample_values[index])}",
                ],
            ),
        ]
    perfect = Step(
        "The most that any experiment is worth",
        "Knowing the state, you would always take its least loss.",
        [
            f"{_products(table.prior, table.losses.min(axis=1))} = {num(ranking.perfect_risk)}",
            f"value of perfect information = {num(alone.bayes_risk)} − "
            f"{_term(ranking.perfect_risk)} = {num(ranking.perfect_value)}",
        ],
    )
    return [*found, perfect]


def _update(bayes: BayesDecision, outcome: int) -> str:
    table, experiment = bayes.table, bayes.experiment
    terms = _products(table.prior, experiment.likelihood[:, outcome])
    posterior = _labelled(table.states, bayes.posteriors[outcome])
    after = f"; posterior: {posterior}" if bayes.marginal[outcome] else ""
    return f"P({experiment.outcomes[outcome]}) = {terms} = {num(bayes.marginal[outcome])}{after}"


def _choice(bayes: BayesDecision, outcome: int) -> str:
    name = bayes.experiment.outcomes[outcome]
    losses = _labelled(bayes.table.actions, bayes.expected_losses[outcome])
    return f"{name}: {losses} → {bayes.rule[name]}"


def _labelled(names: Sequence[str], numbers: Iterable[float]) -> str:
    return _some((f"{name} {num(x)}" for name, x in zip(names, numbers, strict=True)), ", ")


def _columns(heading: str, names: Sequence[str], matrix: Any) -> dict[str, Any]:
    return {heading.format(name): column for name, column in zip(names, matrix.T, strict=True)}


def outcome_table(bayes: BayesDecision) -> Table:
    columns = {
        "Outcome": list(bayes.rule),
        "Its probability": bayes.marginal,
        "Bayes action": list(bayes.rule.values()),
        **_columns("Posterior of {}", bayes.table.states, bayes.posteriors),
        **_columns("Expected loss of {}", bayes.table.actions, bayes.expected_losses),
    }
    return Table(f"The Bayes rule with {bayes.experiment.name}", columns)


def rankings(ranking: ExperimentRanking) -> str:
    perfect = f"Perfect information is worth **{num(ranking.perfect_value)}**."
    if len(ranking.decisions) < 3:
        return perfect
    names = [_name(decision.experiment.name) for decision in ranking.decisions[1:]]
    leaders = [
        [name for name, rank in zip(names, ranks, strict=True) if rank == min(ranks)]
        for ranks in (ranking.ranks[key][1:] for key in ("bayes_risk", "information_gain", "bpn"))
    ]
    risk, gain, bpn = (_some(each, " or ", 3) for each in leaders)
    if leaders[0] == leaders[1] == leaders[2]:
        return f"{perfect} Costs aside, Bayes risk, information gain and BPN all prefer {risk}."
    return (
        f"{perfect} Costs aside, **the criteria differ**: Bayes risk prefers {risk}, information "
        f"gain {gain} and BPN {bpn}."
    )


def experiment_table(ranking: ExperimentRanking) -> Table:
    decisions, ranks = ranking.decisions, ranking.ranks
    columns = {
        "Experiment": [decision.experiment.name for decision in decisions],
        "Value": ranking.sample_values,
        "Cost": [decision.experiment.cost for decision in decisions],
        "Risk + cost": [decision.total for decision in decisions],
        "Bayes risk": ranking.bayes_risks,
        "Information gain (nats)": ranking.information_gains,
        "BPN": ranking.bpns,
        "Rank by risk + cost": ranks["total"],
        "Rank by risk": ranks["bayes_risk"],
        "Rank by gain": ranks["information_gain"],
        "Rank by BPN": ranks["bpn"],
    }
    return Table("The experiments compared", columns)


def minimax_summary(minimax: MinimaxDecision, bayes: BayesDecision) -> str:
    random = " It is randomised: it draws its action with the probabilities below."
    return (
        f"The minimax rule's risk is at most **{num(minimax.upper)}** in any state, against "
        f"{num(bayes.risks.max())} for the Bayes rule, costs aside.{random * minimax.randomised} "
        f"Under the least favourable prior every rule averages {num(minimax.lower)} or more, so "
        "no rule has a better worst case. Both come from one linear programme."
    )


def minimax_table(minimax: MinimaxDecision) -> Table:
    outcomes, actions = (index.tolist() for index in minimax.rule.nonzero())
    columns = {
        "Outcome": [minimax.experiment.outcomes[outcome] for outcome in outcomes],
        "Action": [minimax.table.actions[action] for action in actions],
        "Probability of taking it": minimax.rule[outcomes, actions],
    }
    return Table(f"The minimax rule with {minimax.experiment.name}", columns)


def state_table(minimax: MinimaxDecision, bayes: BayesDecision) -> Table:
    columns = {
        "State": minimax.table.states,
        "Least favourable prior": minimax.prior,
        "Minimax rule's risk": minimax.risks,
        "Your prior": bayes.table.prior,
        "Bayes rule's risk": bayes.risks,
    }
    return Table("Risk in each state", columns)


def admissible_summary(rules: AdmissibleRules) -> str:
    listed = plural(len(rules.choices), "admissible rule")
    actions, outcomes = len(rules.table.actions), len(rules.experiment.outcomes)
    every = num(actions**outcomes) if actions**outcomes < 10**12 else f"{actions}^{outcomes}"
    count = (
        f"The {every} rules that do not randomise include **{listed}**."
        if rules.complete
        else f"The {every} rules are too many to sort out; here is a sample of **{listed}**."
    )
    return (
        f"{count} A rule is admissible if no other, randomised or not, is as good in every state "
        "and better in one. These are exactly the Bayes rules of priors that rule out no state. "
        "A mixture is admissible if one such prior makes all its parts Bayes."
    )


def admissible_table(rules: AdmissibleRules) -> Table:
    states, outcomes = rules.table.states, rules.experiment.outcomes
    actions = [[rules.table.actions[choice] for choice in row] for row in rules.choices]
    columns: dict[str, Any] = {
        "Actions, in the order of the outcomes": list(map("; ".join, actions))
    }
    if len(outcomes) <= MOST_COLUMNS:
        columns = {f"If {name}": [row[i] for row in actions] for i, name in enumerate(outcomes)}
    if len(states) > MOST_COLUMNS:
        columns |= {"Least risk": rules.risks.min(axis=1), "Worst risk": rules.risks.max(axis=1)}
    elif rules.ranges is None:
        columns |= _columns("Risk if {}", states, rules.risks)
        priors = [", ".join(percent(share, 2) for share in row) for row in rules.priors]
        columns["A prior that makes it Bayes"] = priors
    else:
        columns |= _columns("Risk if {}", states, rules.risks)
        ends = (f"Bayes if the prior of {states[0]} is from", "to")
        columns |= _columns("{}", ends, rules.ranges)
    return Table(f"Admissible rules with {rules.experiment.name}", columns)
