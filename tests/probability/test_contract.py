"""Every distribution crossed with every loss, against SciPy's densities and quadrature."""

import math
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import integrate, special, stats

import core
from core import Beta, Distribution, Gamma, InputError, InverseGamma, Mixture, Normal, Pareto
from core.priors import bayes_actions, effective_size, posterior_path, weight_curve
from core.probability import MODELS
from core.probability.losses import InfiniteLossError, Loss
from tests.estimation.cases import LOSSES


@dataclass(frozen=True)
class Logistic(Distribution):
    """A family that gives only what it must, so that every default is used."""

    centre_at: float
    support = (-math.inf, math.inf)

    def logpdf(self, x):
        return special.log_expit(x - self.centre_at) + special.log_expit(self.centre_at - x)

    def tail(self, x, upper):
        return special.expit((self.centre_at - x) if upper else (x - self.centre_at))


class Quartic(Loss):
    """Likewise a loss."""

    def __call__(self, theta, action):
        return np.subtract(action, theta) ** 4


def mixed(weights, parts):
    return lambda x: sum(w * part.pdf(x) for w, part in zip(weights, parts, strict=True))


CASES = {
    "beta": (Beta(2, 3), stats.beta(2, 3).pdf),
    "gamma": (Gamma(3, 2), stats.gamma(3, scale=0.5).pdf),
    "normal": (Normal(1, 0.5), stats.norm(1, 0.5).pdf),
    "inverse gamma": (InverseGamma(7, 4), stats.invgamma(7, scale=4).pdf),
    "pareto": (Pareto(8, 2), stats.pareto(8, scale=2).pdf),
    "betas": (
        Mixture([0.4, 0.6], [Beta(2, 20), Beta(20, 2)]),
        mixed([0.4, 0.6], [stats.beta(2, 20), stats.beta(20, 2)]),
    ),
    "gammas": (
        Mixture([0.3, 0.7], [Gamma(2, 4), Gamma(9, 3)]),
        mixed([0.3, 0.7], [stats.gamma(2, scale=1 / 4), stats.gamma(9, scale=1 / 3)]),
    ),
    "student": (core.StudentT(9, 1, 0.5), stats.t(9, 1, 0.5).pdf),
    "tabulated": (
        core.formula_prior("theta^2 exp(-2 theta)", (0, math.inf)),
        stats.gamma(3, scale=0.5).pdf,
    ),
    "logistic": (Logistic(1.0), stats.logistic(1).pdf),
}
EVERY_LOSS = LOSSES | {
    "linex_p1": core.LinexLoss(0.5),
    "linex_m1": core.LinexLoss(-0.5),
    "quartic": Quartic(),
}
INFINITE = {
    ("student", "linex_m1"),
    ("student", "linex_p1"),
    ("inverse gamma", "linex_m1"),
    ("pareto", "linex_m1"),
}


def test_every_conjugate_family_and_every_loss_is_covered():
    assert {model.family for model in MODELS.values()} <= {type(law) for law, _ in CASES.values()}
    assert set(core.LOSSES.values()) <= {type(loss) for loss in EVERY_LOSS.values()}


def by_quadrature(loss, law, density, action):
    inner = [*law.quantile([0.01, 0.45, 0.99]), action - 0.1, action, action + 0.1]
    low, high = law.quantile(1e-25), law.upper_quantile(1e-25)
    edges = np.unique(np.clip([low, *inner, high], low, high))
    parts = integrate.tanhsinh(lambda x: loss(x, action) * density(x), edges[:-1], edges[1:])
    return parts.integral.sum()


@pytest.mark.parametrize("loss_name", EVERY_LOSS)
@pytest.mark.parametrize("name", CASES)
def test_expected_loss_and_bayes_action(name, loss_name):
    (law, density), loss = CASES[name], EVERY_LOSS[loss_name]
    if not loss.suits(law.support) or (name, loss_name) in INFINITE:
        with pytest.raises(InputError):
            loss.bayes_action(law)
        return
    best = loss.bayes_action(law)
    for action in (best, float(law.quantile(0.8))):
        expected = by_quadrature(loss, law, density, action)
        assert loss.expected(law, action) == pytest.approx(expected, rel=1e-7)
    others = np.append(best + law.sd * np.array([-1e-3, 1e-3]), law.quantile([0.1, 0.3, 0.7, 0.9]))
    assert (loss.expected(law, others) > loss.expected(law, best)).all()


@pytest.mark.parametrize("name", CASES)
def test_density_tails_and_summaries_agree(name):
    law, density = CASES[name]
    levels = np.array([1e-6, 0.2, 0.5, 0.9])
    x = law.quantile(levels)
    assert law.pdf(x) == pytest.approx(density(x), rel=1e-10)
    assert law.cdf(x) == pytest.approx(levels, rel=1e-8)
    assert law.expect(lambda theta: theta) == pytest.approx(law.mean, rel=1e-9)
    assert law.expect(lambda theta: (theta - law.mean) ** 2) == pytest.approx(law.variance, 1e-9)
    assert law.pdf(law.mode) >= law.pdf(law.grid).max() * (1 - 1e-12)
    held = sum(law.cdf(high) - law.cdf(low) for low, high in law.hdi(0.9))
    assert held == pytest.approx(0.9, abs=1e-6)


@pytest.mark.parametrize(
    "law", [Beta(0.01, 0.02), Beta(3e9, 7e9), Gamma(0.01, 3), Gamma(1e10, 1), Pareto(2.5, 1e-9)]
)
def test_the_default_quadrature_holds_for_extreme_parameters(law):
    assert law.expect(lambda theta: theta) == pytest.approx(law.mean, rel=1e-7)
    assert law.expect(lambda theta: (theta - law.mean) ** 2) == pytest.approx(law.variance, 1e-6)


def test_a_divergent_expectation_is_infinite():
    assert 0 < Normal(0, 1).expect(lambda theta: 1.0 * (theta > 33), [33]) < 1e-230
    assert Pareto(2, 1).expect(np.square) == math.inf
    assert InverseGamma(0.7, 1).expect(np.negative) == -math.inf
    with pytest.raises(InfiniteLossError):
        core.SquaredLoss().bayes_action(Pareto(1, 1))


def test_absolute_loss_of_a_mixture():
    law = Mixture([0.5, 0.5], [Beta(2, 20), Beta(20, 2)])
    assert core.AbsoluteLoss().expected(law, 0.4) == pytest.approx(0.409, abs=5e-4)


def test_numerical_actions_for_many_posteriors_at_once():
    class Distance(Loss):
        cornered = True

        def __call__(self, theta, action):
            return np.abs(action - theta)

    laws = Beta(0.5 + np.arange(21.0), 20.5 - np.arange(21.0))
    assert Distance().bayes_action(laws) == pytest.approx(laws.median, abs=3e-7)


MODEL = core.BinomialModel(20)
TAKING_A_PRIOR = {
    "posterior": lambda prior: core.posterior(MODEL, prior, 7),
    "shrink": lambda prior: core.shrink(MODEL, prior, 7),
    "summarise": core.summarise,
    "actions": lambda prior: bayes_actions(prior, [core.AbsoluteLoss()]),
    "mixture": lambda prior: core.robust_prior(prior, prior, 0.2),
    "size": lambda prior: effective_size(MODEL, prior),
    "weights": lambda prior: weight_curve(MODEL, prior, 7).weight.tolist(),
    "path": lambda prior: posterior_path(MODEL, prior, [1, 0, 1]).mean.tolist(),
    "forecast": lambda prior: core.forecast(MODEL, prior).interval,
    "surprise": lambda prior: core.surprise(MODEL, prior, 7),
    "gain": lambda prior: core.information_gain(MODEL, prior),
    "plan": lambda prior: core.plan_sample(MODEL, prior, core.SquaredLoss(), 1e-3).best_n,
    "sensitivity": lambda prior: core.prior_sensitivity(MODEL, prior, 7, 0.3).flip_mean,
    "arms": lambda prior: core.compare_arms([prior, Beta(3, 3)]).prob_best.tolist(),
    "difference": lambda prior: core.arm_difference(prior, Beta(3, 3)).median,
    "rule": lambda prior: core.BayesRule(prior, core.SquaredLoss()),
}


@pytest.mark.parametrize("use", TAKING_A_PRIOR)
def test_a_frozen_scipy_distribution_is_a_prior(use):
    assert TAKING_A_PRIOR[use](stats.beta(2, b=3)) == TAKING_A_PRIOR[use](Beta(2, 3))


@pytest.mark.parametrize(
    "frozen",
    [
        stats.gamma(3, 0, 0.5),
        stats.gamma(a=3),
        stats.expon(scale=4),
        stats.uniform(),
        stats.norm(),
        stats.norm(2, scale=3),
        stats.invgamma(4, scale=2),
        stats.pareto(5, scale=2),
    ],
)
def test_scipy_parameters_keep_their_meaning(frozen):
    summary = core.summarise(frozen)
    assert (summary.mean, summary.sd) == pytest.approx((frozen.mean(), frozen.std()))


@pytest.mark.parametrize(
    "prior",
    [
        stats.beta(2, 3, scale=2),
        stats.uniform(0, 0.5),
        stats.lognorm(1),
        stats.norm(),
        stats.beta,
        "flat",
        None,
    ],
)
def test_other_priors_are_refused(prior):
    with pytest.raises(InputError) as error:
        core.posterior(MODEL, prior, 7)
    assert error.value.field == "prior"


def test_reading_a_prior_does_not_load_scipy_stats():
    check = (
        "import sys, core; core.posterior(core.BinomialModel(2), core.Beta(1, 1), 1);"
        "assert 'scipy.stats' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
