"""Stein's effect against reference figures and quadrature."""

import numpy as np
import pytest
from scipy import integrate, stats

from core import InputError, stein_by_dimension, stein_by_norm, stein_risk
from core.estimation import stein_sample
from tests.estimation.cases import REFERENCE


@pytest.mark.parametrize("case", REFERENCE["james_stein"])
def test_reference_risks(case):
    found = stein_risk(case["d"], case["norm2"] ** 0.5)
    assert found.mle == case["d"]
    assert found.james_stein == pytest.approx(case["james_stein"], rel=1e-9)
    assert found.positive_part == pytest.approx(case["positive_part"], rel=1e-9)


def test_the_positive_part_at_zero_is_the_mean_of_its_squared_length():
    d = 10_000
    expected = integrate.quad(lambda s: (s - d + 2) ** 2 / s * stats.chi2.pdf(s, d), d - 2, 1.2 * d)
    assert stein_risk(d, 0).positive_part == pytest.approx(expected[0], rel=1e-7)


@pytest.mark.parametrize(("d", "norm"), [(10, 1e4), (10**9, 3e4), (10**9, 1e9)])
def test_large_sizes_follow_the_linear_bayes_risk(d, norm):
    expected = d - (d - 2) ** 2 / (d - 2 + norm**2)
    assert stein_risk(d, norm).james_stein == pytest.approx(expected, rel=1e-8)


def test_each_rule_dominates_the_one_before():
    for curves in (stein_by_norm(7), stein_by_dimension(7, 2)):
        gains = np.broadcast_to(curves.dimension, curves.mle.shape) >= 3
        assert (curves.james_stein < curves.mle).tolist() == gains.tolist()
        assert (curves.positive_part <= curves.james_stein + 1e-12).all()


@pytest.mark.parametrize(
    ("d", "norm", "field"), [(0, 1, "dimension"), (2.5, 1, "dimension"), (5, -1, "norm")]
)
def test_bad_input_is_named(d, norm, field):
    with pytest.raises(InputError) as error:
        stein_risk(d, norm)
    assert error.value.field == field


@pytest.mark.parametrize("dimension", [2, 10, 31, 10**6])
def test_samples_average_to_the_exact_risk(dimension):
    norm = dimension**0.5
    samples = [stein_sample(dimension, norm, seed) for seed in range(1500)]
    errors = np.array([(sample.raw_error, sample.shrunken_error) for sample in samples])
    exact = stein_risk(dimension, norm)
    misses = errors.mean(axis=0) - [exact.mle, exact.positive_part]
    assert (np.abs(misses) < 4 * errors.std(axis=0) / len(errors) ** 0.5).all()
