"""Bounds, periods and dates. Errors are measured against SciPy's densities."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core import KERNELS, InputError, bandwidth, density_band, kde, sizer_map, supported_modes
from core.density import observation_bumps, point_terms
from tests.density.cases import brute_force


def squared_error(truth, grid, heights):
    return np.trapezoid((heights - truth.pdf(grid)) ** 2, grid)


def test_an_exponential_is_right_at_its_bound():
    rng, grid = np.random.default_rng(0), np.linspace(0, 9, 900)
    found = [kde(rng.exponential(size=1000), bounds=(0, None)) for _ in range(60)]
    errors = [squared_error(stats.expon, grid, np.interp(grid, e.x, e.density)) for e in found]
    assert np.mean(errors) < 0.0022
    assert np.mean([e.at(0) for e in found]) == pytest.approx(1, abs=0.03)
    assert np.median([e.h for e in found]) == pytest.approx(0.24, abs=0.04)


@pytest.mark.parametrize(
    "truth", [stats.uniform(), stats.halfnorm(), stats.gamma(2), stats.beta(2, 2), stats.lognorm(1)]
)
def test_flat_and_vanishing_densities_beat_plain_reflection(truth):
    rng, grid = np.random.default_rng(1), np.linspace(0, truth.ppf(0.995), 120)
    bounds, ours, plain = (0, 1 if truth.support()[1] == 1 else None), 0, 0
    for _ in range(20):
        x = truth.rvs(500, random_state=rng)
        ours += squared_error(truth, grid, kde(x, bounds=bounds).at(grid))
        plain += squared_error(truth, grid, brute_force(grid, x, bandwidth(x).h, bounds=bounds))
    assert ours < plain


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_corrected_sum_is_a_density_and_mirrors_with_the_data(kernel):
    x, grid = np.random.default_rng(2).exponential(size=400), np.linspace(0, 12, 6001)
    estimate = kde(x, kernel=kernel, bounds=(0, None))
    assert np.trapezoid(estimate.at(grid), grid) == pytest.approx(1, abs=3e-4)
    mirrored = kde(-x, estimate.h, kernel=kernel, bounds=(None, 0))
    assert mirrored.at(-grid[::50]) == pytest.approx(estimate.at(grid[::50]))
    assert bandwidth(-x, kernel=kernel, bounds=(None, 0)).h == pytest.approx(estimate.h, rel=0.02)


def test_a_far_bound_changes_nothing():
    x = np.random.default_rng(3).normal(50, 2, 300)
    assert kde(x, bounds=(0, 100)).h == kde(x).h


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("h", [0.3, 5, 40])
def test_a_periodic_estimate_is_the_wrapped_sum(kernel, h):
    rng = np.random.default_rng(4)
    x, points = rng.normal(23, 2, 200), rng.uniform(0, 24, 60)
    estimate = kde(x, h, kernel=kernel, period=24)
    exact = sum(brute_force(points + 24 * k, x, h, kernel) for k in range(-15, 16))
    assert estimate.at(points - 48) == pytest.approx(exact, abs=1e-9)
    assert abs(np.interp(points, estimate.x, estimate.density) - exact).max() < 1.5e-3 * exact.max()
    assert estimate.x[0] >= 0 and estimate.x[-1] <= 24
    assert np.trapezoid(estimate.density, estimate.x) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("concentration", [0.5, 3, 50])
def test_nothing_depends_on_where_the_clock_starts(concentration):
    angles = np.degrees(np.random.default_rng(5).vonmises(0, concentration, 600))
    at_north, at_south = (kde(angles + turn, period=360) for turn in (0, 180))
    assert at_north.h == pytest.approx(at_south.h, rel=0.01)
    assert at_north.modes.x.size == at_south.modes.x.size
    (mode,) = supported_modes(angles, period=360)
    assert min(mode, 360 - mode) < 40
    assert sizer_map(at_north).peaks.max() == 1
    band = density_band(at_north)
    assert band.high[0] == pytest.approx(band.high[-1])


def test_the_periodic_bandwidth_is_near_the_best_for_a_von_mises():
    grid = np.linspace(-np.pi, np.pi, 2001)
    bend = np.gradient(np.gradient(stats.vonmises(1).pdf(grid), grid), grid)
    best = (2 * np.sqrt(np.pi) * 3000 * np.trapezoid(bend**2, grid)) ** -0.2
    angles = np.random.default_rng(6).vonmises(0, 1, 3000)
    assert bandwidth(angles, period=2 * np.pi).h == pytest.approx(best, rel=0.2)


def test_terms_and_bumps_wrap_round():
    estimate = kde([23.5, 0.25, 12], 1, period=24)
    terms = point_terms(estimate, 0)
    assert terms.u == pytest.approx([-0.25, -12, 0.5]) and terms.within_h == pytest.approx(2 / 3)
    bumps = observation_bumps(estimate)
    assert np.trapezoid(bumps.density, bumps.x) == pytest.approx(1 / 3, abs=0.01)


@pytest.mark.parametrize(
    "options",
    [
        {"period": 0},
        {"period": np.nan},
        {"period": 9, "bounds": (0, 9)},
        {"period": 9, "log": True},
    ],
)
def test_a_bad_period_is_named(options):
    with pytest.raises(InputError) as caught:
        kde([1, 2, 4], **options)
    assert caught.value.field == "period"


def test_dates_are_counted_in_a_stated_unit():
    days = np.random.default_rng(7).integers(0, 90, 80)
    dates = pd.Series(pd.Timestamp("2026-03-01") + pd.to_timedelta([0, *days, None], "D"))
    estimate = kde(dates, pd.Timedelta(hours=72), bounds=(pd.Timestamp("2026-02-27"), None))
    plain = kde([0, *days], 3, bounds=(-2, None))
    assert (estimate.unit, estimate.h, estimate.missing) == ("days since 2026-03-01", 3, 1)
    assert estimate.at(pd.Timestamp("2026-03-11")) == plain.at(10)
    assert "days since" in repr(estimate) and plain.unit is None
