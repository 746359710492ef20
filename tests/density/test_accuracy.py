"""Exact and asymptotic errors, against reference values, quadrature and simulation."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats

from core import (
    KERNELS,
    best_bandwidths,
    error_rates,
    marron_wand,
    mise,
    point_error,
    repeated_estimates,
    repeated_samples,
    selector_trials,
)
from core.density import MARRON_WAND
from tests.density.cases import FORMULAS, brute_force

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())


@pytest.mark.parametrize("known", REFERENCE["marron_wand"], ids=lambda known: known["number"])
def test_reference_errors(known):
    truth = marron_wand(known["number"])
    assert truth.roughness == pytest.approx(known["roughness_f2"], rel=1e-10)
    for n, case in known["n"].items():
        best, error = best_bandwidths(truth, int(n)), mise(truth, int(n), [case["h_mise"], 0.2])
        assert (best.h, best.asymptotic_h) == pytest.approx((case["h_mise"], case["h_amise"]))
        found = [best.mise, error.squared_bias[0], error.variance[0], error.mise[1]]
        names = ["mise", "integrated_squared_bias", "integrated_variance", "mise_at_h_0_2"]
        assert found == pytest.approx([case[name] for name in names], rel=1e-10)


@pytest.mark.parametrize("name", MARRON_WAND)
def test_the_best_bandwidth_is_the_global_one(name):
    truth = marron_wand(name)
    for n in (2, 50, 53, 100_000):
        grid = mise(truth, n, np.geomspace(1e-3, 10, 2_000)).mise
        assert best_bandwidths(truth, n).mise <= grid.min() * (1 + 1e-12)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("h", [0.03, 2.5])
def test_point_errors_match_quadrature(kernel, h):
    truth, x = marron_wand("asymmetric_claw"), 0.4
    u = np.linspace(-1, 1, 100_001) * (9 if kernel == "gaussian" else 1)
    k, f = FORMULAS[kernel](u), truth.pdf(x - h * u)
    mean, square = integrate.simpson(k * f, x=u), integrate.simpson(k * k * f, x=u) / h
    found = point_error(truth, 50, h, x, kernel)
    assert (found.mean, found.variance) == pytest.approx((mean, (square - mean**2) / 50))
    assert found.mse == pytest.approx((mean - truth.pdf(x)) ** 2 + found.variance)


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_expansions_hold_for_small_h(kernel):
    found = point_error(marron_wand("bimodal"), 10**9, 1e-3, 1, kernel)
    assert found.bias == pytest.approx(found.asymptotic_bias, rel=1e-3)
    assert found.variance == pytest.approx(found.asymptotic_variance, rel=2e-3)


def test_the_naive_estimator_and_the_textbook_constants():
    truth, n, h = marron_wand("gaussian"), 100, 0.5
    naive, f = point_error(truth, n, h, 0, "uniform"), (2 * np.pi) ** -0.5
    assert (naive.asymptotic_bias, naive.asymptotic_variance, naive.best_h) == pytest.approx(
        (-(h**2) * f / 6, f / (2 * n * h), (9 * f / (2 * n * f**2)) ** 0.2)
    )
    assert KERNELS["gaussian"].efficiency == pytest.approx(0.9512, abs=5e-5)
    assert KERNELS["gaussian"].excess_amise == pytest.approx(0.0408, abs=5e-5)
    best = best_bandwidths(truth, n)
    errors = mise(truth, n, best.asymptotic_h * np.array([0.5, 2])).amise
    assert errors / best.amise == pytest.approx([1.6125, 3.6])
    rates = error_rates(truth)
    slopes = [np.diff(np.log(y))[-1] / np.diff(np.log(rates.n))[-1] for y in (rates.h, rates.mise)]
    assert slopes == pytest.approx([-0.2, -0.8], abs=0.01)


@pytest.mark.parametrize("h", [0.01, 0.3, 3])
def test_repeated_estimates_are_kernel_sums_with_the_exact_error(h):
    truth = marron_wand("claw")
    samples = repeated_samples(truth, 200, 100)
    found = repeated_estimates(samples, h)
    exact = brute_force(found.x, samples.values[-1], h)
    assert abs(found.estimates[-1] - exact).max() < 1e-3 * exact.max()
    if h < 1:
        errors = np.trapezoid((found.estimates - truth.pdf(found.x)) ** 2, found.x)
        assert errors.mean() == pytest.approx(mise(truth, 200, h).mise, rel=0.05)


def test_samples_grow_in_place_and_selectors_land_near_the_best():
    truth = marron_wand("separated_bimodal")
    samples = repeated_samples(truth, 1_000, 5)
    assert np.array_equal(samples.values[:, :10], repeated_samples(truth, 10, 5).values)
    trials, best = selector_trials(samples), best_bandwidths(truth, 1_000)
    assert trials["sj"].median_h == pytest.approx(best.h, rel=0.15)
    assert trials["nrd"].mean_mise > 3 * trials["sj"].mean_mise


@pytest.mark.parametrize(("name", "h"), [("bimodal", 0.4), ("double_claw", 0.05), ("outlier", 3)])
def test_each_samples_squared_error_is_the_integral(name, h):
    truth, grid = marron_wand(name), np.linspace(-16, 16, 12_001)
    samples = repeated_samples(truth, 40, 2)
    estimates = stats.norm.pdf(grid, samples.values[:, :, None], h).mean(axis=1)
    exact = np.trapezoid((estimates - truth.pdf(grid)) ** 2, grid)
    assert repeated_estimates(samples, h).squared_errors == pytest.approx(exact, rel=0.01)
