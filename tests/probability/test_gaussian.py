"""The linear-model posterior against the worked example and the textbook formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import InputError
from core.probability.gaussian import factor, linear_posterior

LINE = [[1, 0], [1, 1], [1, 2]]


@pytest.mark.parametrize("noise", [4, [4, 4, 4], 4 * np.eye(3)])
def test_worked_example(noise):
    fit = linear_posterior(LINE, [1, 2, 2], noise_covariance=noise, prior_precision=np.eye(2))
    assert_allclose(fit.mean, [0.5, 0.5], rtol=1e-13)
    assert_allclose(fit.covariance, [[2 / 3, -2 / 9], [-2 / 9, 14 / 27]], rtol=1e-13)
    assert fit.information_gain == pytest.approx(0.6081976621622466, rel=1e-13)


@pytest.mark.parametrize("rank", [0, 2, 4])
@pytest.mark.parametrize("seed", range(5))
def test_any_noise_any_prior_and_any_units(rank, seed):
    rng = np.random.default_rng(seed)
    a, y, centre = rng.normal(size=(7, 4)), rng.normal(size=7), rng.normal(size=4)
    noise, precision = (m @ m.T for m in (rng.normal(size=(7, 12)), rng.normal(size=(4, rank))))
    covariance = np.linalg.inv(a.T @ np.linalg.solve(noise, a) + precision)
    mean = covariance @ (a.T @ np.linalg.solve(noise, y) + precision @ centre)
    per_x, per_y = 10.0 ** rng.choice([-6, 0, 6], 4), 10.0 ** rng.choice([-6, 0, 6], 7)
    fit = linear_posterior(
        a * per_y[:, None] / per_x,
        y * per_y,
        noise_covariance=noise * np.outer(per_y, per_y),
        prior_precision=precision / np.outer(per_x, per_x),
        prior_mean=centre * per_x,
    )
    assert_allclose(fit.mean / per_x, mean, rtol=1e-9)
    assert_allclose(fit.covariance / np.outer(per_x, per_x), covariance, rtol=1e-9)
    gain = -np.linalg.slogdet(precision @ covariance)[1] / 2 if rank == 4 else np.inf
    assert fit.information_gain == pytest.approx(gain)


def test_no_runs_leave_the_prior():
    fit = linear_posterior(np.empty((0, 2)), prior_precision=[4, 1], prior_mean=[1, 2])
    assert_allclose(fit.covariance, np.diag([0.25, 1]))
    assert fit.mean.tolist() == [1, 2] and fit.information_gain == 0


def test_a_factor_finds_the_rank_in_any_units():
    root = np.random.default_rng(0).normal(size=(5, 3)) * np.logspace(-8, 8, 5)[:, None]
    found = factor(root @ root.T)
    assert found.rank == 3
    assert_allclose(found.root @ found.root.T, root @ root.T, rtol=1e-10)


@pytest.mark.parametrize(
    ("field", "arguments"),
    [
        ("regressors", {"regressors": [[1, 2], [2, 4], [3, 6]]}),
        ("regressors", {"regressors": [[1, 2]]}),
        ("observed", {"observed": [1, 2]}),
        ("noise_covariance", {"noise_covariance": 0}),
        ("noise_covariance", {"noise_covariance": np.ones((3, 3))}),
        ("prior_precision", {"prior_precision": [[1, 2], [2, 1]]}),
        ("prior_precision", {"prior_precision": [[1, 0.5], [0, 1]]}),
        ("prior_precision", {"prior_precision": -1}),
        ("prior_mean", {"prior_mean": [1, 2, 3]}),
    ],
)
def test_bad_input_is_named(field, arguments):
    with pytest.raises(InputError) as caught:
        linear_posterior(**({"regressors": LINE} | arguments))
    assert caught.value.field == field
