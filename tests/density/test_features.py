"""The peaks of the curve, histograms and the SiZer map."""

import numpy as np
import pytest
from scipy import optimize

from core import (
    KERNELS,
    histogram,
    kde,
    observation_bumps,
    prepare_sample,
    sizer_map,
    value_bars,
)
from core.density.inference.sizer import FALLING, RISING
from tests.density.cases import brute_force, example

ERUPTIONS = example("faithful_eruptions")


def test_modes_are_the_maxima_of_the_sum():
    estimate = kde(ERUPTIONS)
    tops = [
        optimize.minimize_scalar(
            lambda x: -brute_force([x], ERUPTIONS, estimate.h)[0], bounds=ends, method="bounded"
        ).x
        for ends in ((1.5, 2.5), (4, 5))
    ]
    assert estimate.modes.x == pytest.approx(tops, abs=1e-3)
    assert estimate.modes.share[0] == pytest.approx(np.mean(ERUPTIONS < 3.1), abs=0.01)
    assert kde([0, 0.1, 0.3, 1], 0.5, bounds=(0, None)).modes.x.tolist() == [0]


@pytest.mark.parametrize("kernel", KERNELS)
def test_lone_values_are_modes_and_their_bumps_are_the_curve(kernel):
    estimate = kde([0, 20, 50], 1, kernel=kernel, weights=[1, 2, 3])
    assert estimate.modes.x == pytest.approx([0, 20, 50], abs=0.02)
    bumps = observation_bumps(estimate)
    assert bumps.density == pytest.approx(estimate.at(bumps.x), abs=1e-12)


def test_the_histogram_counts_as_numpy_does_and_moves_with_its_origin():
    rng = np.random.default_rng(0)
    data, weights = rng.normal(size=500), rng.random(500)
    for origin in (0, 0.17, -1e9):
        found = histogram(prepare_sample(data, weights), 0.4, origin)
        expected = np.histogram(data, found.edges, weights=weights, density=True)[0]
        assert found.density == pytest.approx(expected)
        assert (found.edges[0] - origin) / 0.4 == pytest.approx(
            round((found.edges[0] - origin) / 0.4), abs=1e-5
        )
    assert histogram([0.1, 0.2, 0.3, 0.7], 0.1).shares.tolist() == [0.25] * 3 + [0] * 3 + [0.25]
    assert histogram([*data, 1e9]).edges.size < 100
    bars = value_bars([1, 1, 2, 2, 2, 4], (1, 4))
    assert bars.centres.tolist() == [1, 2, 3, 4] and 6 * bars.shares == pytest.approx([2, 3, 0, 1])


def test_sizer_finds_real_bumps_and_few_others():
    assert sizer_map(kde(ERUPTIONS)).peaks.max() == 2
    rng = np.random.default_rng(0)
    three = np.concatenate([rng.normal(mean, 0.4, 300) for mean in (0, 2, 4)])
    assert sizer_map(kde(three)).peaks.max() == 3
    alarms = [
        np.isin(sizer_map(kde(rng.random(500), bounds=(0, 1))).slopes, [RISING, FALLING]).any(1)
        for _ in range(25)
    ]
    assert np.mean(alarms) < 0.08


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_kernels_ripples_are_not_modes(kernel):
    for options in ({}, {"log": True}):
        modes = kde(ERUPTIONS, "nrd0", kernel=kernel, **options).modes
        assert modes.x == pytest.approx([1.95, 4.35], abs=0.3)
        assert modes.share == pytest.approx([0.355, 0.645], abs=0.02)
    estimate = kde(np.random.default_rng(1).normal(size=300), "nrd", kernel=kernel)
    assert estimate.modes.share.max() > 0.9
    assert estimate.modes.density.max() == estimate.density.max()


def test_a_long_tail_keeps_its_quartiles_in_view_however_small_h_is():
    estimate = kde(np.random.default_rng(0).lognormal(0, 2, 50_000))
    below, above = estimate.sample.count_outside(*estimate.smoother.central_range(0.003))
    assert below == 0 and 0 < above < 12_500
