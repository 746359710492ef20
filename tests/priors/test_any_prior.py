"""Unknown variances, priors that are not conjugate, and Bayes factors, against SciPy."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

import core
from core import Beta, BinomialModel, Discrete, InputError, NormalModel, StudentT, bayes_factor
from core.priors import least_risk, read_prior, weigh_hypothesis


@pytest.mark.parametrize("mass", [0.5, 0.8, 0.99])
@pytest.mark.parametrize("n", [2, 5, 40])
def test_the_reference_prior_gives_students_interval_at_every_level(n, mass):
    values = np.random.default_rng(n).normal(10, 3, n)
    expected = tuple(stats.ttest_1samp(values, 0).confidence_interval(mass))
    assert core.normal_posterior(values).mu.interval(mass) == pytest.approx(expected)


def test_a_normal_inverse_gamma_prior_against_a_grid():
    values = np.array([9, 10, 12.5])
    found = core.normal_posterior(values, core.NormalInverseGamma(8, 2, 3, 4))
    mu, variance = np.meshgrid(np.linspace(-10, 30, 801), np.geomspace(0.05, 500, 300))
    sd, prior = np.sqrt(variance), stats.invgamma.pdf(variance, 3, scale=4) * variance
    fit = prior * stats.norm.pdf(values, mu[..., None], sd[..., None]).prod(axis=-1)
    joint = fit * stats.norm.pdf(mu, 8, sd / 2**0.5) * 0.05
    assert found.mu.pdf(mu[0]) * 0.05 == pytest.approx(joint.sum(axis=0) / joint.sum(), abs=1e-7)
    assert found.variance.mean == pytest.approx((joint * variance).sum() / joint.sum(), 1e-4)
    assert weigh_hypothesis(found, 9).bf01 == pytest.approx(fit[:, 380].sum() / joint.sum(), 1e-5)


@pytest.mark.parametrize("mean", [0.5, 6, 1000])
def test_a_cauchy_prior_against_quad(mean):
    found = core.update_prior(stats.cauchy(0, 0.5), NormalModel(4, 2).likelihood(4 * mean))

    def moment(power):
        def term(x):
            return x**power * stats.cauchy.pdf(x, 0, 0.5) * stats.norm.pdf(x, mean)

        return integrate.quad(term, mean - 12, mean + 12, epsabs=0)[0]

    assert found.posterior.mean == pytest.approx(moment(1) / moment(0), rel=1e-7)
    assert found.log_evidence == pytest.approx(math.log(moment(0)), abs=1e-6)


@pytest.mark.parametrize(("n", "total"), [(20, 7), (20, 0), (10**9, 10**8)])
def test_a_formula_gives_its_conjugate_twins_posterior(n, total):
    prior, model = core.formula_prior("theta^-0.5 (1 - theta)^2", (0, 1)), BinomialModel(n)
    exact = core.posterior(model, Beta(0.5, 3), total).interval(0.99)
    assert core.update_prior(prior, model.likelihood(total), 0.99).interval == pytest.approx(exact)


def test_a_formula_may_jump_or_peak_far_away():
    box = core.formula_prior("0.49 < theta < 0.51", (0, 1))
    assert box.quantile([0.25, 0.75]) == pytest.approx([0.495, 0.505])
    far = core.formula_prior("exp(-(theta - 1000)^2 / 2)", (-math.inf, math.inf))
    assert [far.mean, far.sd] == pytest.approx([1000, 1])


@pytest.mark.parametrize(
    ("formula", "cause"),
    [("1/theta", "infinite area"), ("1 - theta", "negative"), ("0", "no area"), ("1", "infinite")],
)
def test_what_is_no_density_is_refused(formula, cause):
    with pytest.raises(InputError, match=cause):
        core.formula_prior(formula, (0, math.inf))


def test_typed_priors():
    assert read_prior("Cauchy(0, 0.7)") == StudentT(1, 0, 0.7)
    assert read_prior("75% Beta(a=6, b=34)\n25% beta(1,1)").weights == (0.75, 0.25)
    for text in ("", "Beta(1)", "Gamma(2, scale 3)", "Beta(1, 1) + 2 Beta(2, 2)", "Beta(-1, 1)"):
        with pytest.raises(InputError):
            read_prior(text)


def test_bayes_factors():
    model, at_half = BinomialModel(980), stats.binom.pmf(437, 980, 0.5)
    assert bayes_factor(model, Beta(1, 1), 437, 0.5) == pytest.approx(at_half * 981)
    below = stats.beta.cdf(0.5, 438, 544)
    for prior in (Beta(1, 1), core.formula_prior("1", (0, 1))):
        one_sided = bayes_factor(model, prior, 437, 0.5, "below")
        assert one_sided == pytest.approx(at_half * 981 / (2 * below))
        assert bayes_factor(model, prior, 437, 0.5, "sides") == pytest.approx(below / (1 - below))
    ratio = at_half / stats.binom.pmf(437, 980, 0.4)
    assert bayes_factor(model, Discrete([0.4]), 437, 0.5) == pytest.approx(ratio)
    expected = stats.norm.pdf(2, 0, 1) / stats.norm.pdf(2, 1, 10**0.5)
    assert bayes_factor(NormalModel(4, 2), core.Normal(1, 3), 8, 0) == pytest.approx(expected)
    expected = stats.poisson.pmf(14, 10) / stats.nbinom.pmf(14, 2, 1 / 6)
    assert bayes_factor(core.PoissonModel(5), core.Gamma(2, 1), 14, 2) == pytest.approx(expected)
    with pytest.raises(InputError, match="proper"):
        bayes_factor(model, core.Improper(), 437, 0.5)


@pytest.mark.parametrize(("epsilon", "cost"), [(0.2, 0.01), (0.1, 0.006), (0.3, 0.004)])
def test_the_best_n_under_a_jagged_risk_is_the_best_of_all(epsilon, cost):
    prior, loss = Beta(0.5, 2), core.ZeroOneLoss(epsilon)
    totals = [least_risk(BinomialModel(n), prior, loss) + cost * n for n in range(60)]
    plan = core.plan_sample(BinomialModel(1), prior, loss, cost)
    assert (plan.best_n, plan.gap) == (np.argmin(totals), 0)
