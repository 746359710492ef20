"""Decision tables against exact fractions and against enumerating every rule."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.spatial import ConvexHull
from scipy.stats import betabinom, binom, entropy

from core import (
    DecisionTable,
    InputError,
    LikelihoodTable,
    admissible_rules,
    bayes_decision,
    decision_table_from,
    experiments_from,
    minimax_decision,
    rank_experiments,
    risk_set,
)
from core.decisions.sheets.cells import spelled
from core.tables import read_source

STATES = np.array([0, 3, 5])
QUESTIONS = [LikelihoodTable(np.column_stack([row, 1 - row])) for row in np.eye(3)]


def random_problem(seed, states=None):
    """Small whole numbers, so that ties, zeros and impossible outcomes are common."""
    rng = np.random.default_rng(seed)
    count, actions, outcomes = states or rng.integers(1, 5), *rng.integers(1, 4, 2)
    chances = rng.multinomial(4, np.ones(outcomes) / outcomes, count) / 4
    prior = rng.multinomial(5, np.ones(count) / count) / 5
    return DecisionTable(rng.integers(0, 6, (count, actions)), prior), LikelihoodTable(chances)


def every_rule(table, experiment):
    rules = list(itertools.product(range(len(table.actions)), repeat=len(experiment.outcomes)))
    risks = [(experiment.likelihood * table.losses[:, rule]).sum(axis=1) for rule in rules]
    return rules, np.array(risks)


def dominated(risk, risks):
    ones = np.ones((1, len(risks)))
    best = linprog(risks.sum(axis=1), A_ub=risks.T, b_ub=risk + 1e-11, A_eq=ones, b_eq=[1])
    return best.fun < risk.sum() - 1e-6


@pytest.mark.parametrize(
    ("power", "risks", "bpns", "best"),
    [
        (1, [1 / 5, 1 / 2, 3 / 10], [16 / 45, 8 / 9, 3 / 10], (1, 3)),
        (2, [16 / 45, 20 / 9, 9 / 20], [32 / 45, 40 / 9, 9 / 10], (1, 1)),
    ],
)
def test_bayes_risk_and_bpn_of_the_three_questions(power, risks, bpns, best):
    actions = np.array([0, 3, 5, 43 / 9, 40 / 9, 1.5])  # the states and the posterior means
    table = DecisionTable(np.abs(STATES[:, None] - actions) ** power, [0.1, 0.1, 0.8])
    ranking = rank_experiments(table, QUESTIONS)
    assert_allclose(ranking.bayes_risks[1:], risks, rtol=1e-12)
    assert_allclose(ranking.bpns[1:], bpns, rtol=1e-12)
    assert (ranking.ranks["bayes_risk"].argmin(), ranking.ranks["bpn"].argmin()) == best
    assert_allclose(ranking.information_gains[1:], [entropy([p, 1 - p]) for p in table.prior])


def test_a_fine_table_approaches_the_beta_binomial():
    nodes, weights = np.polynomial.legendre.leggauss(150)
    theta = (nodes + 1) / 2
    prior = weights * 6 * theta * (1 - theta) ** 2
    table = DecisionTable((theta[:, None] - theta) ** 2, prior)
    result = bayes_decision(table, LikelihoodTable(binom.pmf(np.arange(21), 20, theta[:, None])))
    assert_allclose(result.marginal, betabinom.pmf(np.arange(21), 20, 2, 3))
    assert result.bpn == pytest.approx(0.016, rel=1e-9)
    assert result.information_gain == pytest.approx(0.7940823405317686, rel=1e-7)


@pytest.mark.parametrize("seed", range(40))
def test_against_every_rule(seed):
    table, experiment = random_problem(seed)
    rules, risks = every_rule(table, experiment)
    bayes, game = bayes_decision(table, experiment), minimax_decision(table, experiment)
    assert bayes.bayes_risk == pytest.approx((risks @ table.prior).min())
    assert (risks @ game.prior).min() == pytest.approx(game.upper, abs=1e-9)
    assert game.lower == pytest.approx(game.upper, abs=1e-9)
    assert not dominated(bayes.risks, risks) and not dominated(game.risks, risks)

    found = admissible_rules(table, experiment)
    possible = experiment.likelihood.any(axis=0)
    expected = {
        tuple(rule * possible)
        for rule, risk in zip(rules, risks, strict=True)
        if not dominated(risk, risks)
    }
    assert found.complete and set(map(tuple, found.choices)) == expected
    assert (found.priors > 0).all()
    assert_allclose((found.priors * found.risks).sum(1), (found.priors @ risks.T).min(1), atol=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_the_risk_set_is_the_hull_of_every_rule(seed):
    table, experiment = random_problem(seed, states=2)
    risks, found = every_rule(table, experiment)[1], risk_set(table, experiment)
    x, y = found.outline.T
    area = ConvexHull(np.vstack([risks] * 3), qhull_options="QJ").volume if np.ptp(risks) else 0
    assert (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 == pytest.approx(area, abs=1e-6)
    assert_allclose(found.pure, risks)
    assert not any(dominated(corner, risks) for corner in found.boundary)
    listed = admissible_rules(table, experiment)
    corners = zip(found.boundary, itertools.pairwise(found.switches), strict=True)
    for risk, ends in [*corners, *zip(listed.risks, listed.ranges, strict=True)]:
        for p in ends:
            assert risk @ [p, 1 - p] == pytest.approx((risks @ [p, 1 - p]).min(), abs=1e-12)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-12, 0), (1e12, 0), (1, 1e6)])
def test_fifty_of_everything_in_any_units(scale, offset):
    rng = np.random.default_rng(1)
    table = DecisionTable(rng.random((50, 50)) * scale + offset)
    experiment = LikelihoodTable(rng.dirichlet(np.ones(50), 50))
    game = minimax_decision(table, experiment)
    assert game.upper - game.lower < 1e-8 * scale
    listed = admissible_rules(table, experiment)
    assert not listed.complete
    again = bayes_decision(DecisionTable(table.losses, listed.priors[7]), experiment)
    assert_allclose(again.risks, listed.risks[7])


@pytest.mark.parametrize("seed", range(20))
def test_minimax_with_losses_of_very_different_sizes(seed):
    rng = np.random.default_rng(seed)
    table = DecisionTable(10 ** rng.uniform(-3, 7, (5, 6)))
    game = minimax_decision(table, LikelihoodTable(rng.dirichlet(np.ones(4) / 2, 5)))
    assert game.lower == pytest.approx(game.upper, rel=1e-6)


def test_the_value_of_information():
    table = DecisionTable([[0, 10], [2, 0]], [0.1, 0.9])
    test = [[0.9, 0.1], [0.2, 0.8]]
    tests = [test, np.eye(2), [[0.3, 0.7]] * 2]
    ranking = rank_experiments(table, [LikelihoodTable(each, cost=0.5) for each in tests])
    assert_allclose(ranking.sample_values, [0, 1 - 0.1 - 0.36, 1, 0])
    assert (ranking.perfect_value, ranking.best) == (1, 2)
    assert rank_experiments(table, [LikelihoodTable(test, cost=0.55)]).best == 0


LOSSES = "state,prior,treat,wait\nill,1/4,1,9\nwell,75%,2,0"


def read(experiments, losses=LOSSES):
    return experiments_from(read_source(experiments), decision_table_from(read_source(losses)))


def test_tables_as_people_write_them():
    assert decision_table_from(read_source(LOSSES)).prior.tolist() == [0.25, 0.75]
    swab, scan = read(
        "test,state,pos,neg,clear,cost\nswab,well,0.1,0.9,,2\n,ill,2/3,1/3,,\n"
        "scan,ill,1,,,\nscan,well,,,1,"
    )
    assert_allclose(swab.likelihood, [[2 / 3, 1 / 3], [0.1, 0.9]])
    assert (swab.cost, scan.cost, scan.outcomes) == (2, 0, ("pos", "clear"))
    assert scan.likelihood.tolist() == [[1, 0], [0, 1]]
    assert read("patient,pos,neg\nill,1,0\nwell,0.5,0.5")[0].outcomes == ("pos", "neg")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,ill,0.8,0.1\na,well,0,1", "the row for 'ill' in 'a' sums to 0.9, not 1"),
        ("a,ill,1.5,-0.5\na,well,0,1", "'pos' the probability 1.5"),
        ("a,ill,1,0\na,wel,0,1", "'wel', which is not a state"),
        ("a,ill,1,0\nb,well,0,1", "'a' has no row for 'well'"),
        ("a,ill,1,0\na,ill,0,1", "two rows for 'ill'"),
        ("a,ill,1,0\na,well,x,1", "'well' has 'x' under 'pos'"),
    ],
)
def test_a_bad_row_is_named(rows, message):
    with pytest.raises(InputError, match=message):
        read(f"experiment,state,pos,neg\n{rows}")


@pytest.mark.parametrize(
    ("field", "build"),
    [
        ("prior", lambda: DecisionTable([[0], [1]], [0.5, 0.6])),
        ("prior", lambda: DecisionTable([[0], [1]], [1])),
        ("losses", lambda: DecisionTable([[0, np.nan]])),
        ("losses", lambda: DecisionTable([[0, 1], [1]])),
        ("losses", lambda: DecisionTable(np.zeros((201, 2)))),
        ("states", lambda: DecisionTable([[0], [1]], states=["a", "a"])),
        ("cost", lambda: LikelihoodTable([[1]], cost=-1)),
        ("likelihood", lambda: bayes_decision(DecisionTable([[0]]), QUESTIONS[0])),
    ],
)
def test_bad_input_is_named(field, build):
    with pytest.raises(InputError) as caught:
        build()
    assert caught.value.field == field


def test_euros_with_a_point_before_three_digits_are_not_guessed():
    assert spelled("1.000 €") is None
    assert (spelled("€1,250.50"), spelled("0.125 €")) == (1250.5, 0.125)
