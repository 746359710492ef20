"""Predictive laws, sensitivity, information gain and the best sample size."""

import dataclasses

import numpy as np
import pytest
from scipy import integrate, stats

import core
from core import (
    Beta,
    BinomialModel,
    ExponentialModel,
    Gamma,
    Mixture,
    Normal,
    NormalModel,
    PoissonModel,
    SquaredLoss,
)
from core.priors import Predictive
from tests.priors.cases import REFERENCE, model_and_prior

NAMED = [
    (BinomialModel(20), Beta(2, 3), stats.betabinom(20, 2, 3)),
    (BinomialModel(30_000), Beta(0.4, 30), stats.betabinom(30_000, 0.4, 30)),
    (PoissonModel(5), Gamma(2, 1), stats.nbinom(2, 1 / 6)),
    (NormalModel(4, 2), Normal(1, 0.5), stats.norm(4, 20**0.5)),
    (ExponentialModel(1), Gamma(3, 2), stats.lomax(3, scale=2)),
    (ExponentialModel(5), Gamma(3, 2), stats.betaprime(5, 3, scale=2)),
]


@pytest.mark.parametrize(("model", "prior", "named"), NAMED)
def test_predictive_laws_are_the_named_ones(model, prior, named):
    law, result = Predictive(model, prior), core.forecast(model, prior, 0.9)
    density = named.pmf if law.discrete else named.pdf
    assert result.probability == pytest.approx(density(result.total), rel=1e-8)
    assert result.mean == pytest.approx(named.mean())
    assert result.interval == pytest.approx(named.ppf([0.05, 0.95]))
    assert law.tail(7) == pytest.approx(named.cdf(7))
    assert law.tail(7, upper=True) == pytest.approx(named.sf(7))
    assert law.expect(lambda total: total) == pytest.approx(named.mean())
    assert law.pdf(-1e9) == 0


def test_a_flat_prior_foresees_every_count_of_a_billion_alike():
    model = BinomialModel(10**9)
    law = Predictive(model, Beta(1, 1))
    assert law.pdf([0, 12345, 5e8, 1e9]) == pytest.approx(1 / (1e9 + 1), rel=1e-9, abs=0)
    assert law.tail(3e8) == pytest.approx((3e8 + 1) / (1e9 + 1), rel=1e-9)
    assert not core.surprise(model, Beta(1, 1), 0).conflict


def test_surprise():
    result = core.surprise(BinomialModel(20), Beta(4, 36), 12)
    assert result.tail == pytest.approx(stats.betabinom(20, 4, 36).sf(11))
    assert result.conflict and result.side == "high"
    assert not core.surprise(BinomialModel(20), Beta(2, 3), 7).conflict


@pytest.mark.parametrize("case", REFERENCE["information_gain"]["cases"])
def test_reference_information_gain(case):
    assert core.information_gain(*model_and_prior(case)) == pytest.approx(case["nats"], rel=1e-9)


@pytest.mark.parametrize(
    ("kind", "prior"), [(BinomialModel, Beta(2, 3)), (PoissonModel, Gamma(2, 1))]
)
def test_information_gain_nears_its_asymptote(kind, prior):
    """Clarke and Barron: ½ log(n/2πe) + entropy + ½ E log(Fisher information)."""
    entropy = (stats.beta(2, 3) if kind is BinomialModel else stats.gamma(2)).entropy()
    information = -prior.log_moments()[0] - (
        Beta(3, 2).log_moments()[0] if kind is BinomialModel else 0
    )
    limit = np.log(1e9 / (2 * np.pi * np.e)) / 2 + entropy + information / 2
    assert core.information_gain(kind(10**9), prior) == pytest.approx(limit, abs=1e-6)


def test_reference_bayes_risk():
    risk = core.priors.least_risk(BinomialModel(20), Beta(2, 3), SquaredLoss())
    assert risk == pytest.approx(REFERENCE["beta_binomial_risk"]["bayes_risk"])
    assert 2 * risk == pytest.approx(REFERENCE["beta_binomial_risk"]["bpn"])


@pytest.mark.parametrize(("model", "prior"), [case[:2] for case in NAMED])
def test_squared_risk_is_the_mean_posterior_variance(model, prior):
    expected = Predictive(model, prior).expect(lambda total: model.update(prior, total).variance)
    assert core.priors.least_risk(model, prior, SquaredLoss()) == pytest.approx(expected)


def test_a_mixtures_gain_and_risk_match_direct_sums():
    model, prior = BinomialModel(6), Mixture([0.7, 0.3], [Beta(4, 16), Beta(2, 2)])
    gain = risk = 0
    for total in range(7):
        law, chance = core.posterior(model, prior, total), Predictive(model, prior).pdf(total)
        divergence = integrate.quad(
            lambda t, p=law: p.pdf(t) * (p.logpdf(t) - prior.logpdf(t)), 0, 1
        )
        gain, risk = gain + chance * divergence[0], risk + chance * law.variance
    assert core.information_gain(model, prior) == pytest.approx(gain)
    assert core.priors.least_risk(model, prior, SquaredLoss()) == pytest.approx(risk)


@pytest.mark.parametrize(
    ("loss", "cost"),
    [(SquaredLoss(), 1e-4), (SquaredLoss(), 1), (core.AbsoluteLoss(), 1e-3), (None, 0.01)],
)
def test_the_best_n_is_the_brute_force_one(loss, cost):
    model, prior = BinomialModel(20), Beta(2, 3)

    def total(n):
        sized = dataclasses.replace(model, n=n)
        risk = (
            core.priors.least_risk(sized, prior, loss)
            if loss
            else -core.information_gain(sized, prior)
        )
        return risk + cost * n

    assert core.plan_sample(model, prior, loss, cost).best_n == min(range(100), key=total)


def test_a_search_that_runs_out_says_so():
    assert core.plan_sample(NormalModel(1, 1), Normal(0, 1), SquaredLoss(), 1e-30).capped


def test_the_estimate_flips_where_the_weighted_average_meets_the_threshold():
    result = core.prior_sensitivity(BinomialModel(20), Beta(3, 2), 7, 0.45)
    exact = (0.45 * (20 + result.strengths) - 7) / result.strengths
    assert result.flips and np.array_equal(result.margin > 0, result.means > exact[:, None])
    assert (result.flip_mean, result.flip_strength) == pytest.approx((0.85, 40 / 3))


def test_the_probability_flips_at_the_level():
    result = core.prior_sensitivity(PoissonModel(5), Gamma(2, 1), 14, 2, level=0.9)
    assert stats.gamma.sf(2, result.flip_mean + 14, scale=1 / 6) == pytest.approx(0.9)
    strength, mean = result.strengths[7], result.means[9]
    expected = stats.gamma.sf(2, mean * strength + 14, scale=1 / (strength + 5))
    assert result.values[7, 9] == pytest.approx(expected)
