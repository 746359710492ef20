"""Each loss against quadrature over the posterior."""

import math

import numpy as np
import pytest
from scipy import integrate

from core import (
    Beta,
    Gamma,
    InputError,
    LinexLoss,
    LogitSquaredLoss,
    LogSquaredLoss,
    QuantileLoss,
    ZeroOneLoss,
)
from tests.estimation.cases import LOSSES, MODELS, PAIRS, REFERENCE


def by_quadrature(loss, law, action):
    low, high = law.quantile(1e-15), law.upper_quantile(1e-30)
    corners = np.clip([action - 0.1, action, action + 0.1], low, high)

    def weighted(theta):
        return loss(theta, action) * law.pdf(theta)

    return integrate.quad(weighted, low, high, points=corners, limit=200)[0]


@pytest.mark.parametrize(("model", "loss"), PAIRS)
def test_the_bayes_action_minimises_the_expected_loss(model, loss):
    model, prior = MODELS[model]
    law, loss = model.update(prior, 4.0), LOSSES[loss]
    best = loss.bayes_action(law)
    for action in (best, best + law.sd):
        expected = by_quadrature(loss, law, action)
        assert loss.expected(law, action) == pytest.approx(expected, rel=1e-7)
    nearby = loss.expected(law, best + law.sd * np.array([-1e-3, 1e-3]))
    assert (nearby > loss.expected(law, best)).all()


@pytest.mark.parametrize(("loss", "actions"), REFERENCE["binomial_bayes_actions"])
def test_binomial_bayes_actions(loss, actions):
    successes = np.arange(21)
    found = LOSSES[loss].bayes_action(Beta(2 + successes, 23 - successes))
    assert found == pytest.approx(actions, rel=1e-9)


def test_a_miss_of_exactly_epsilon_is_a_miss():
    tenths = np.arange(1, 1000) / 10
    assert ZeroOneLoss(0.1)(tenths[:-1], tenths[1:]).all()
    assert not ZeroOneLoss(0.1 + 1e-11)(tenths[:-1], tenths[1:]).any()


def test_linex_keeps_its_digits_near_zero_and_overflows_quietly():
    assert LinexLoss(1)(0, 1e-12) == pytest.approx(5e-25, rel=1e-9, abs=0)
    assert LinexLoss(1)(0, [1e4, math.inf]).tolist() == [math.inf, math.inf]
    narrow = Beta(3e11, 7e11)
    least = LinexLoss(0.01).expected(narrow, narrow.mean)
    assert least == pytest.approx(1e-4 * narrow.variance / 2, rel=1e-6, abs=0)


def test_an_action_off_the_scale_loses_without_limit():
    assert LogSquaredLoss()(0.5, [-1, 0]).tolist() == [math.inf, math.inf]
    assert LogitSquaredLoss()([0, 1, 1], [0, 1, 1.5]).tolist() == [0, 0, math.inf]


@pytest.mark.parametrize(
    ("build", "field"),
    [
        (lambda: ZeroOneLoss(0), "epsilon"),
        (lambda: ZeroOneLoss([0.1, 0.2]), "epsilon"),
        (lambda: LinexLoss(0), "c"),
        (lambda: QuantileLoss(1), "q"),
        (lambda: LinexLoss(-3).bayes_action(Gamma(2, 1)), "c"),
    ],
)
def test_bad_parameters_are_named(build, field):
    with pytest.raises(InputError) as error:
        build()
    assert error.value.field == field
