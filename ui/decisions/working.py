"""The working of the page on decision tables."""

from collections.abc import Iterable, Sequence

from core.decisions import BayesDecision, CautiousChoices, ExperimentRanking
from ui.decisions.terms import SHOWN, Terms, quoted, rule_text, some
from ui.parts.blocks import Step
from ui.parts.text import num


def _bracketed(value: float) -> str:
    return f"({num(value)})" if value < 0 else num(value)


def _products(left: Iterable[float], right: Iterable[float]) -> str:
    pairs = zip(left, right, strict=True)
    return some((rf"{num(a)} \times {_bracketed(b)}" for a, b in pairs), " + ")


def _labelled(names: Sequence[str], numbers: Iterable[float]) -> str:
    pairs = zip(names, numbers, strict=True)
    return some((rf"{quoted(name)}\ ({num(number)})" for name, number in pairs), r", \quad ")


def _improvement(name: str, before: float, after: float, value: float, terms: Terms) -> str:
    """EVSI or EVPI, from two expected losses, as the larger of the shown values less the other."""
    larger, smaller = sorted(map(terms.value, (before, after)), reverse=True)
    return rf"\mathrm{{{name}}} = {num(larger)} - {_bracketed(smaller)} = {num(value)}"


def bayes_steps(ranking: ExperimentRanking, index: int, terms: Terms) -> list[Step]:
    alone = ranking.decisions[0]
    table = alone.table
    columns, means = terms.value(table.losses).T, terms.value(alone.expected_losses[0])
    by_action = list(zip(table.actions, columns, means, strict=True))[:SHOWN]
    rule = rule_text(table, alone.experiment, alone.choices.tolist())
    now = Step(
        "Without a test",
        f"Weigh each action's {terms.noun} by the prior, and {rule}, the {terms.best}.",
        math=[
            rf"{quoted(action)}: {_products(table.prior, column)} = {num(mean)}"
            for action, column, mean in by_action
        ],
    )
    ideal, perfect_risk = terms.value(table.losses.min(axis=1)), ranking.perfect_risk
    perfect = Step(
        "The most that any test is worth",
        f"Knowing the state, you would always take its {terms.best} {terms.noun}. What that gains "
        "on acting now is the EVPI.",
        math=[
            f"{_products(table.prior, ideal)} = {num(terms.value(perfect_risk))}",
            _improvement("EVPI", alone.bayes_risk, perfect_risk, ranking.evpi, terms),
        ],
    )
    return [now, *_test_steps(ranking, index, terms), perfect] if index else [now, perfect]


def _test_steps(ranking: ExperimentRanking, index: int, terms: Terms) -> list[Step]:
    bayes, before = ranking.decisions[index], ranking.decisions[0].bayes_risk
    outcomes = [outcome for outcome, chance in enumerate(bayes.marginal) if chance][:SHOWN]
    best = terms.value(bayes.expected_losses.min(axis=1))
    return [
        Step(
            "Update on each outcome",
            f"With {quoted(bayes.experiment.name)}, Bayes' theorem gives the posterior: the prior "
            "times the likelihood, divided by its sum.",
            math=[line for outcome in outcomes for line in _update(bayes, outcome)],
        ),
        Step(
            "Roll back the decision nodes",
            f"At each outcome, the Bayes rule takes the {terms.best} expected {terms.noun}.",
            math=[_choice(bayes, outcome, terms) for outcome in outcomes],
        ),
        Step(
            "Roll back the chance node",
            "Average over the outcomes. What this gains on acting now is the EVSI, and the test "
            f"pays if that exceeds its cost of {terms.amount(bayes.experiment.cost)}. The tree's "
            "values include the cost.",
            math=[
                f"{_products(bayes.marginal, best)} = {num(terms.value(bayes.bayes_risk))}",
                _improvement("EVSI", before, bayes.bayes_risk, ranking.evsi[index], terms),
            ],
        ),
    ]


def _update(bayes: BayesDecision, outcome: int) -> list[str]:
    table, name = bayes.table, quoted(bayes.experiment.outcomes[outcome])
    products = _products(table.prior, bayes.experiment.likelihood[:, outcome])
    return [
        f"P({name}) = {products} = {num(bayes.marginal[outcome])}",
        rf"P(\theta \mid {name}): {_labelled(table.states, bayes.posteriors[outcome])}",
    ]


def _choice(bayes: BayesDecision, outcome: int, terms: Terms) -> str:
    name = bayes.experiment.outcomes[outcome]
    values = _labelled(bayes.table.actions, terms.value(bayes.expected_losses[outcome]))
    return rf"{quoted(name)}: {values} \quad \to \ {quoted(bayes.rule[name])}"


def cautious_steps(choices: CautiousChoices, terms: Terms) -> list[Step]:
    table = choices.table

    def extremes(
        operator: str, columns: Iterable[Iterable[float]], ends: Iterable[float]
    ) -> list[str]:
        rows = list(zip(table.actions, columns, ends, strict=True))[:SHOWN]
        return [
            rf"{quoted(action)}: {operator}({some(map(num, column), ', ')}) = {num(end)}"
            for action, column, end in rows
        ]

    worst = terms.either(r"\max", r"\min")
    return [
        Step(
            terms.minimax.capitalize(),
            f"Find each action's worst {terms.noun}, and take the {terms.best} of those.",
            math=extremes(worst, terms.value(table.losses).T, choices.worst_values),
        ),
        Step(
            "Minimax regret",
            "In each state, an action's regret is how far it falls short of the best action "
            "there. Find each action's greatest regret, and take the least of those.",
            math=extremes(r"\max", table.regrets.T, choices.worst_regrets),
        ),
    ]
