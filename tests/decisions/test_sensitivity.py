"""Each number's leeway, against solving the problem again just inside and just outside it."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import (
    DecisionTable,
    InputError,
    LikelihoodTable,
    decision_sensitivity,
    rank_experiments,
)
from core.decisions import prior_leeway, values_by_prior

OIL = DecisionTable(payoffs=[[-70_000, 0], [50_000, 0], [200_000, 0]], prior=[0.5, 0.3, 0.2])


def test_the_oil_well_by_hand():
    dry, _, rich, if_dry, *_ = decision_sensitivity(rank_experiments(OIL)).leeways
    assert (dry.lower, dry.upper) == (0, pytest.approx(110 / 180))
    assert (rich.lower, rich.upper) == (pytest.approx(25 / 225), 1)
    assert (if_dry.value, if_dry.lower, if_dry.upper) == (-70_000, pytest.approx(-110_000), np.inf)
    assert if_dry.below.choices == (1,) and if_dry.above is None


def random_problem(seed):
    rng = np.random.default_rng(seed)
    states, actions = rng.integers(2, 5, 2)
    numbers = {["losses", "payoffs"][seed % 2]: rng.normal(size=(states, actions))}
    table = DecisionTable(**numbers, prior=rng.dirichlet(np.ones(states)))
    return table, [
        LikelihoodTable(rng.dirichlet(np.ones(n) / 2, states), f"test {n}", cost=rng.random() / 20)
        for n in range(2, 2 + seed % 3)
    ]


def moved(table, tests, leeway, value):
    """The problem with one number changed."""
    if leeway.kind == "prior":
        return table.with_probability(table.states.index(leeway.names[0]), value), tests
    if leeway.kind == "consequence":
        losses, (action, state) = table.losses.copy(), leeway.names
        losses[table.states.index(state), table.actions.index(action)] = table.as_entered(value)
        return DecisionTable(losses, table.prior), tests
    test = next(each for each in tests if each.name == leeway.names[0])
    if leeway.kind == "cost":
        new = replace(test, cost=value)
    else:
        rows = test.likelihood.copy()
        outcome, state = test.outcomes.index(leeway.names[1]), test.states.index(leeway.names[2])
        rows[state, outcome] = 0
        rows[state] *= (1 - value) / rows[state].sum()
        rows[state, outcome] = value
        new = replace(test, likelihood=rows)
    return table, [new if each is test else each for each in tests]


def best_of_every_plan(table, tests):
    options = [(np.ones((len(table.states), 1)), 0), *((t.likelihood, t.cost) for t in tests)]
    totals = {
        (index, rule): cost + table.prior @ (likelihood * table.losses[:, rule]).sum(axis=1)
        for index, (likelihood, cost) in enumerate(options)
        for rule in itertools.product(range(len(table.actions)), repeat=likelihood.shape[1])
    }
    return min(totals, key=totals.get)


@pytest.mark.parametrize("seed", range(18))
def test_the_plan_changes_at_each_end_and_not_before(seed):
    table, tests = random_problem(seed)
    now = best_of_every_plan(table, tests)
    for leeway in decision_sensitivity(rank_experiments(table, tests)).leeways:
        for end, side, after in (leeway.lower, -1, leeway.below), (leeway.upper, 1, leeway.above):
            step = side * 1e-7 * max(abs(end), 1)
            inside = end - step if np.isfinite(end) else side * 1e6
            assert best_of_every_plan(*moved(table, tests, leeway, inside)) == now
            if after:
                outside = best_of_every_plan(*moved(table, tests, leeway, end + step))
                assert outside == (after.experiment, after.choices) != now


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_values_against_the_prior(seed):
    table, tests = random_problem(seed)
    values = values_by_prior(table, tests, 1)
    for at in 0, 37, 200:
        ranking = rank_experiments(table.with_probability(1, values.probabilities[at]), tests)
        assert_allclose(values.experiments[:, at], ranking.expected_values[1:])
        assert_allclose(
            values.actions[:, at], table.as_entered(ranking.decisions[0].expected_losses[0])
        )


def test_a_tie_has_no_leeway_on_one_side():
    leeway = prior_leeway(rank_experiments(DecisionTable([[0, 1], [1, 0]], [0.5, 0.5])), 0)
    assert (leeway.lower, leeway.upper) == (0.5, 1)


def test_a_perfect_test_may_become_imperfect():
    table, test = DecisionTable([[0, 1], [1, 0]], [0.6, 0.4]), LikelihoodTable(np.eye(2), cost=0.1)
    *_, cost, hit, _, _, _ = decision_sensitivity(rank_experiments(table, [test])).leeways
    assert (cost.upper, hit.lower, hit.upper) == pytest.approx((0.4, 0.5, 1))


def test_too_many_numbers_are_refused():
    with pytest.raises(InputError, match="10,100 numbers"):
        decision_sensitivity(rank_experiments(DecisionTable(np.eye(100))))
