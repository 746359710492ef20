"""Worst risks, crossings, dominance and admissibility."""

import math

import numpy as np
import pytest

from core import (
    MLE,
    AbsoluteLoss,
    BayesRule,
    BestUnbiased,
    Beta,
    BinomialModel,
    Constant,
    ExponentialModel,
    InputError,
    LinearRule,
    LinexLoss,
    Normal,
    NormalModel,
    PoissonModel,
    SquaredLoss,
    TableRule,
    ZeroOneLoss,
    admissibility,
    bayes_limit,
    compare_rules,
    duels,
    minimax,
    minimax_against_mle,
    risk,
    risk_relative_to_mle,
)
from tests.estimation.cases import REFERENCE

SQUARED, STANDARD = SquaredLoss(), NormalModel(1, 1)


@pytest.mark.parametrize("case", REFERENCE["crossings"])
def test_reference_crossings(case):
    view = minimax_against_mle(minimax(BinomialModel(case["n"]), SQUARED))
    (duel,) = duels(view)
    assert duel.crossings == pytest.approx((case["low"], case["high"]), abs=1e-9)
    assert [stretch.better for stretch in duel.stretches] == ["MLE", "Minimax", "MLE"]
    expected = {"Minimax": case["minimax_risk"], "MLE": 1 / (4 * case["n"])}
    assert view.worst == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_constants_narrow_win_is_found_at_a_billion():
    rules = {"MLE": MLE(), "guess": Constant(0.3141)}
    result = compare_rules(BinomialModel(10**9), rules, SQUARED, (0, 1))
    roots = np.sort(np.roots([1 + 1e-9, -2 * 0.3141 - 1e-9, 0.3141**2]))
    assert duels(result)[0].crossings == pytest.approx(roots, abs=1e-10)
    assert not result.rules["guess"].dominated_by


@pytest.mark.parametrize("n", [7, 20, 400])
@pytest.mark.parametrize("loss", [AbsoluteLoss(), ZeroOneLoss(0.03), LinexLoss(4)])
def test_the_worst_risk_is_the_top_of_the_curve(n, loss):
    model, rule = BinomialModel(n), LinearRule(0.97, 0.45)
    found = compare_rules(model, {"rule": rule}, loss, (0.1, 0.9)).rules["rule"]
    dense = risk(model, rule, loss, np.linspace(0.1, 0.9, 8001)).max()
    assert dense * (1 - 1e-9) <= found.worst == risk(model, rule, loss, found.worst_at)


def test_dominance_and_the_principles_picks():
    rules = {"MLE": MLE(), "unbiased": BestUnbiased(), "best": LinearRule(0.6)}
    result = compare_rules(ExponentialModel(5), rules, SQUARED, (0.1, 5))
    beaten = [entry.dominated_by for entry in result.rules.values()]
    assert beaten == [("unbiased", "best"), ("best",), ()]
    assert result.least_worst == ("best",)
    assert risk_relative_to_mle(result)["best"] == pytest.approx(3 / 7)
    assert all(not duel.crossings for duel in duels(result))


def test_equal_rules_tie_and_neither_dominates():
    rules = {"MLE": MLE(), "table": TableRule([0, 1 / 3, 2 / 3, 1])}
    result = compare_rules(BinomialModel(3), rules, AbsoluteLoss(), (0, 1), Beta(2, 3))
    assert result.least_worst == result.least_average == ("MLE", "table")
    assert duels(result)[0].stretches == ((0, 1, None),)
    assert not any(entry.dominated_by for entry in result.rules.values())


def test_an_infinite_risk_is_never_picked():
    result = compare_rules(ExponentialModel(2), {"MLE": MLE()}, SQUARED, (1, 2))
    assert result.worst == {"MLE": math.inf} and result.least_worst == ()


def test_the_sample_means_excess_bayes_risk():
    limit = bayes_limit(STANDARD, SQUARED, Normal(0, 1), np.zeros(1))
    assert limit.mle_excess == pytest.approx([1 / (1 + sd**2) for sd in limit.prior_sds])


@pytest.mark.parametrize(
    ("model", "rule", "loss", "admissible"),
    [
        (STANDARD, Constant(7), SQUARED, True),
        (STANDARD, MLE(), SQUARED, True),
        (BinomialModel(9), BayesRule(Beta(2, 3), AbsoluteLoss()), AbsoluteLoss(), True),
        (BinomialModel(9), BayesRule(Beta(2, 3), AbsoluteLoss()), SQUARED, None),
        (BinomialModel(1), TableRule([0.2, 0.8]), SQUARED, None),
        (PoissonModel(9), LinearRule(0.5, 3), SQUARED, True),
    ],
)
def test_admissibility_is_claimed_only_by_a_theorem(model, rule, loss, admissible):
    assert admissibility(model, rule, loss).admissible is admissible


@pytest.mark.parametrize(
    ("model", "rule", "loss", "better"),
    [
        (STANDARD, MLE(), LinexLoss(1), LinearRule(1, shift=-0.5)),
        (BinomialModel(9), Constant(7), SQUARED, Constant(1)),
        (PoissonModel(9), LinearRule(1.2, 1), SQUARED, MLE()),
        (ExponentialModel(10**7), MLE(), SQUARED, LinearRule(1 - 2e-7)),
        (ExponentialModel(2), MLE(), SQUARED, Constant(1)),
    ],
)
def test_a_rule_called_inadmissible_is_beaten(model, rule, loss, better):
    assert admissibility(model, rule, loss).admissible is False
    theta = np.linspace(0.01, 1, 50)
    assert (risk(model, better, loss, theta) < risk(model, rule, loss, theta)).all()


@pytest.mark.parametrize(
    ("rules", "bounds", "field"),
    [({}, (0, 1), "rules"), ({"MLE": MLE()}, (1, 0), "bounds"), ({"MLE": MLE()}, (0, 2), "bounds")],
)
def test_bad_input_is_named(rules, bounds, field):
    with pytest.raises(InputError) as error:
        compare_rules(BinomialModel(5), rules, SQUARED, bounds)
    assert error.value.field == field


def test_risks_that_underflow_prove_no_dominance():
    rules = {"MLE": MLE(), "half": Constant(0.5), "far": Constant(3)}
    result = compare_rules(BinomialModel(10**6), rules, ZeroOneLoss(0.1), (0, 1))
    assert result.rules["half"].dominated_by == ()
    assert result.rules["far"].dominated_by == ("MLE", "half")
