"""Comparing arms, against closed forms, sums and simulation."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import special, stats

import core
from core import Beta, Gamma, InputError, Mixture, Normal, compare_arms
from tests.priors.cases import REFERENCE


def close(value, tolerance=1e-7):
    return pytest.approx(value, rel=tolerance, abs=1e-280)


def test_reference():
    expected, result = REFERENCE["edge_cases"]["ab"], compare_arms([Beta(11, 91), Beta(17, 85)])
    assert result.prob_best[1] == close(expected["p_b_beats_a"], 1e-10)
    assert result.expected_loss == close(
        [expected["loss_choose_a"], expected["loss_choose_b"]], 1e-10
    )


@pytest.mark.parametrize("count", [2, 3, 10])
def test_arms_without_data(count):
    result = compare_arms([Beta(1, 1)] * count)
    assert result.prob_best == close(1 / count)
    assert result.expected_loss == close(count / (count + 1) - 0.5)


def test_power_laws_however_steep():
    """Of Beta(aᵢ, 1) the best is arm i with probability aᵢ/Σa, and is itself Beta(Σa, 1)."""
    rng = np.random.default_rng(0)
    for _ in range(30):
        a = 10 ** rng.uniform(-6, 12, rng.integers(2, 6))
        top = sum(map(Fraction, a))
        loss = [float(top / (top + 1) - Fraction(x) / (Fraction(x) + 1)) for x in a]
        for result in (
            compare_arms([Beta(x, 1) for x in a]),
            compare_arms([Beta(1, x) for x in a], False),
        ):
            assert result.prob_best == close(a / a.sum()), a
            assert result.expected_loss == close(loss, 1e-6), a


def test_two_gammas_at_any_scale():
    rng = np.random.default_rng(1)
    for _ in range(60):
        shapes = 10 ** rng.uniform(-4, 10, 2)
        rates = shapes * 10 ** rng.uniform(-9, 9) * np.exp(rng.normal(size=2) / np.sqrt(1 + shapes))
        low = int(rates.argmin())
        expected = special.betainc(shapes[low], shapes[1 - low], rates[low] / rates.sum())
        result = compare_arms([Gamma(*pair) for pair in zip(shapes, rates, strict=True)])
        assert result.prob_best[1 - low] == close(expected, 1e-6), (shapes, rates)
        gap = shapes[0] / rates[0] - shapes[1] / rates[1]
        assert result.expected_loss[1] - result.expected_loss[0] == close(gap, 1e-6)


def test_two_normals_at_any_scale():
    rng = np.random.default_rng(2)
    for _ in range(60):
        sds, base = 10 ** rng.uniform(-12, 6, 2), rng.choice([0, 1e6])
        spread = math.hypot(*sds)
        means = base + np.array([0, rng.uniform(-20, 20) * spread])
        z = (means[1] - means[0]) / spread
        result = compare_arms([Normal(*pair) for pair in zip(means, sds, strict=True)])
        assert result.prob_best == close(stats.norm.cdf([-z, z]), 1e-6), (means, sds)
        losses = [spread * (stats.norm.pdf(s) + s * stats.norm.cdf(s)) for s in (z, -z)]
        assert result.expected_loss == close(losses, 1e-6), (means, sds)


def test_a_billion_trials_against_few_and_against_a_billion():
    big = Beta(1e8 + 1, 9e8 + 1)
    assert compare_arms([big, Beta(1, 1)]).prob_best[0] == close(big.mean)
    rival = Beta(1e8 + 20_001, 9e8 - 19_999)
    z = (rival.mean - big.mean) / math.hypot(big.sd, rival.sd)
    assert compare_arms([big, rival]).prob_best[1] == close(stats.norm.cdf(z))


def test_many_arms_and_mixtures_match_simulation():
    rng = np.random.default_rng(3)
    pairs = [(3, 9), (30, 70), (0.5, 2), (300, 650)]
    draws = np.array([rng.beta(a, b, 400_000) for a, b in pairs])
    draws[0] = np.where(rng.random(400_000) < 0.25, rng.beta(8, 2, 400_000), draws[0])
    arms = [Mixture([3, 1], [Beta(3, 9), Beta(8, 2)]), *(Beta(*pair) for pair in pairs[1:])]
    result = compare_arms(arms, higher_is_better=False)
    assert result.prob_best == pytest.approx(np.bincount(draws.argmin(0)) / 400_000, abs=3e-3)
    assert result.expected_loss == pytest.approx((draws - draws.min(0)).mean(1), abs=2e-3)


def test_the_difference_of_uniforms_is_triangular():
    result = core.arm_difference(Beta(1, 1), Beta(1, 1), 0.9, margin=0.5)
    assert result.interval == close((0.1**0.5 - 1, 1 - 0.1**0.5))
    assert (result.above_margin, result.below_margin) == close((0.125, 0.125))
    assert result.density == pytest.approx(1 - np.abs(result.x), abs=1e-2)


@pytest.mark.parametrize("rates", [(1, 3), (1e9, 2), (1e-6, 1e-6)])
def test_the_difference_of_exponentials_is_laplace(rates):
    first, second = rates
    at = np.array([-2 / second, 0, 0.5 / first])
    expected = [
        first / (first + second) * math.exp(-2),
        first / (first + second),
        1 - second / (first + second) * math.exp(-0.5),
    ]
    assert core.priors.difference_cdf(Gamma(1, first), Gamma(1, second), at) == close(expected)


def test_the_difference_agrees_with_the_comparison():
    for arms in [(Beta(0.01, 0.02), Beta(0.03, 5)), (Beta(1e9, 3), Beta(1e9, 5))]:
        assert core.priors.difference_cdf(*arms, 0) == close(compare_arms(arms).prob_best[1])


@pytest.mark.parametrize(
    "arms", [[], [Beta(1, 1)], [Beta(1, 1)] * 11, [Beta(1, 1), Gamma(1, 1)], [1, 2]]
)
def test_bad_arms_are_refused(arms):
    with pytest.raises(InputError):
        compare_arms(arms)
