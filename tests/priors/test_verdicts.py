"""Lift, verdicts, planning and revenue, against seeded draws and SciPy."""

import numpy as np
import pytest
from scipy import stats

import core
from core import Beta, Gamma, Improper, StudentT, arm_verdict, compare_arms
from core.priors import (
    arm_posteriors,
    further_testing,
    mean_times,
    pooled_prior,
    revenue_posteriors,
    split_check,
)

DRAWS = 400_000


def test_the_lift_of_two_rates_is_an_f_ratio():
    found = core.lift(Gamma(20, 11.5), Gamma(32, 12), 0.8)
    ratio = stats.f(40, 64, scale=20 / 11.5 / (32 / 12)).ppf([0.1, 0.5, 0.9]) - 1
    assert [
        found.relative_interval[0],
        found.relative,
        found.relative_interval[1],
    ] == pytest.approx(ratio, abs=1e-5)
    assert core.lift(core.Normal(1, 1), core.Normal(0.5, 1)).relative is None


def test_arms_with_estimated_sds_against_draws():
    arms = arm_posteriors(
        "normal", Improper(), [4, 6], means=[10, 12], sd=[1, 3], estimated_sd=True
    )
    assert arms[0] == StudentT(3, 10, 0.5)
    rng = np.random.default_rng(0)
    gap = 2 + rng.standard_t(5, DRAWS) * 3 / 6**0.5 - rng.standard_t(3, DRAWS) / 2
    found = compare_arms(arms)
    assert found.prob_best[1] == pytest.approx(np.mean(gap > 0), abs=2e-3)
    assert found.expected_loss[1] == pytest.approx(np.maximum(-gap, 0).mean(), rel=0.02)
    ends = core.lift(arms[1], arms[0], 0.8).absolute_interval
    assert ends == pytest.approx(np.quantile(gap, [0.1, 0.9]), abs=0.02)


def test_revenue_is_conversion_times_spend():
    found = revenue_posteriors([500, 500], [21, 12], [840, 700], [30, 90])
    rng = np.random.default_rng(0)
    a, b = (
        rng.beta(p.a, p.b, DRAWS) * m.scale / rng.gamma(m.shape, 1, DRAWS)
        for p, m in zip(found.conversion, found.spend, strict=True)
    )
    assert found.posteriors[0].mean == pytest.approx(found.conversion[0].mean * found.spend[0].mean)
    assert compare_arms(found.posteriors).prob_best[1] == pytest.approx(np.mean(b > a), abs=3e-3)
    ends = core.lift(found.posteriors[1], found.posteriors[0], 0.8).relative_interval
    assert ends == pytest.approx(np.quantile(b / a - 1, [0.1, 0.9]), abs=0.01)


def test_mean_times_rank_as_the_reverse_of_rates():
    rates = arm_posteriors("exponential", Gamma(2, 1), [20, 0], [84, 31])
    assert rates[1] == Gamma(2, 32)
    assert compare_arms(mean_times(rates)).prob_best == pytest.approx(
        compare_arms(rates, False).prob_best
    )


def test_no_tolerance_lets_a_coin_toss_be_chosen():
    close = compare_arms([Beta(101, 900), Beta(103, 898)])
    outcomes = {arm_verdict(close, each).outcome for each in np.geomspace(1e-4, 0.1, 200)}
    assert outcomes == {"too early", "no real difference"}


def test_the_planned_power_and_false_wins_are_those_of_the_verdict():
    plan, rng = core.plan_arms(0.03, [0.3, 0.336], 0.0005), np.random.default_rng(0)

    def chosen(rates):
        n, wins = [plan.n] * 2, rng.binomial(plan.n, rates)
        arms = arm_posteriors("binomial", pooled_prior("binomial", n, wins), n, wins)
        return arm_verdict(compare_arms(arms), 0.0005).outcome == "choose"

    assert np.mean([chosen([0.1, 0.13]) for _ in range(500)]) == pytest.approx(plan.power, abs=0.05)
    assert np.mean([chosen([0.1, 0.1]) for _ in range(500)]) == pytest.approx(
        plan.false_win, abs=0.04
    )
    assert core.plan_arms(0.03, [0.3, 0.336], 0.0005, n=plan.n - 1).power < 0.8 <= plan.power


def test_further_testing_matches_the_closed_form_of_test_and_roll():
    # Feit and Berman's equation 10, for like arms with sd s = 1 and prior sd σ = 0.05.
    arms, ratio, horizon = compare_arms([core.Normal(0, 0.05)] * 2), 400, 10**6
    best = (horizon / 4 * ratio + (0.75 * ratio) ** 2) ** 0.5 - 0.75 * ratio
    assert further_testing(arms, [ratio] * 2, 0.001, horizon).best_n == pytest.approx(best, rel=0.1)


def test_the_split_check_is_pearsons():
    expected = stats.chisquare([850, 150], [900, 100]).pvalue
    assert split_check([850, 150], [9, 1]).p_value == pytest.approx(expected)
