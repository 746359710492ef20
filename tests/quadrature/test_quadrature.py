"""Bayesian quadrature against reference figures and against 260-digit arithmetic."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.interpolate import CubicSpline
from scipy.stats import t as student

from core import (
    CurveModel,
    InputError,
    IntegratedWiener,
    Matern,
    SquaredExponential,
    Wiener,
    bayesian_quadrature,
    curve_posterior,
    draw_curve,
    example_curve,
    fit_quadrature,
    measure_curve,
    optimal_nodes,
)
from core.quadrature import CURVE_PRIORS, EXAMPLE_CURVES
from tests.quadrature.exact import exact_quadrature, kernel_integrals

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
every_prior = pytest.mark.parametrize("name", CURVE_PRIORS)
UNEVEN = np.array([0.05, 0.2, 0.3, 0.55, 0.7, 0.95])


def hill(t):
    return np.expm1(np.sin(3 * np.asarray(t)))


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["kernel"])
def test_reference(case):
    prior = CURVE_PRIORS[case["kernel"]](0.3)
    area = bayesian_quadrature(case["nodes"], hill(case["nodes"]).tolist(), prior)
    assert area.resolved
    assert_allclose([area.mean, area.variance], [case["mean"], case["variance"]], rtol=1e-7)
    assert_allclose(area.weights, case["weights"], rtol=1e-6)


def test_the_reference_can_be_recomputed():
    for case in REFERENCE["cases"]:
        nodes = case["nodes"]
        mean, variance, _ = exact_quadrature(case["kernel"], 0.3, nodes, hill(nodes), (0, 1))
        assert_allclose([mean, variance], [case["mean"], case["variance"]], rtol=1e-9)


@every_prior
@pytest.mark.parametrize("seed", range(12))
def test_any_interval_length_noise_and_level(name, seed):
    rng = np.random.default_rng(seed)
    width = 10 ** rng.uniform(-6, 6)
    start = width * rng.choice([0, -0.4, 2, 1e3])
    shares = 1.2 * rng.random(rng.integers(2, 8))
    if seed % 2:
        shares[1] = shares[0] + 10 ** rng.uniform(-6 if name.startswith("sq") else -11, -3)
    nodes, interval = start + width * shares, (start, start + width)
    length = width * 10 ** rng.uniform(*[(-8, 8), (-2, 1)][seed % 4 // 2])
    options = {"noise_sd": 10 ** rng.uniform(-8, 1) * (seed % 3 == 0), "unknown_level": seed > 5}
    prior = CURVE_PRIORS[name](length)
    area = bayesian_quadrature(nodes, hill(shares), prior, interval, **options)
    mean, variance, weights = exact_quadrature(
        name, length, nodes, hill(shares), interval, **options
    )
    assert area.mean == pytest.approx(mean, rel=1e-6, abs=0)
    assert_allclose(area.weights, weights, atol=1e-6 * np.abs(weights).max())
    if area.resolved:
        assert area.variance == pytest.approx(variance, rel=1e-6, abs=0)
    else:
        assert area.variance > 0.999 * variance


@pytest.mark.parametrize(("n", "length"), [(35, 0.3), (30, 3), (55, 0.15)])
def test_a_variance_lost_to_rounding_is_flagged_and_bounded(n, length):
    nodes = np.linspace(0, 1, n)
    area = bayesian_quadrature(nodes, hill(nodes), SquaredExponential(length))
    mean, variance, _ = exact_quadrature("squared_exponential", length, nodes, hill(nodes), (0, 1))
    assert area.mean == pytest.approx(mean, rel=1e-6)
    assert 0.999 * variance < area.variance < 1e-13
    assert not area.resolved


@pytest.mark.parametrize("noise_sd", [0, 1e-3])
@pytest.mark.parametrize("unknown_level", [False, True])
def test_many_nodes_under_a_short_squared_exponential(noise_sd, unknown_level):
    nodes, options = np.linspace(0, 1, 600), {"noise_sd": noise_sd, "unknown_level": unknown_level}
    area = bayesian_quadrature(nodes, hill(nodes), SquaredExponential(0.005), **options)
    assert area.mean == pytest.approx(REFERENCE["true_integral"], rel=1e-6)
    assert area.resolved == bool(noise_sd)
    assert area.variance == pytest.approx(noise_sd**2 / 600, rel=0.05, abs=1e-13)


def test_a_million_nodes():
    nodes = np.random.default_rng(0).random(10**6)
    knots = np.append(0, np.sort(nodes))
    gaps, rest = np.diff(knots), 1 - knots[-1]
    area = bayesian_quadrature(nodes, hill(nodes), Wiener())
    assert area.mean == pytest.approx(np.trapezoid(hill(knots), knots) + rest * hill(knots[-1]))
    assert area.variance == pytest.approx(np.sum(gaps**3) / 12 + rest**3 / 3, rel=1e-9, abs=0)
    nodes = np.linspace(0, 1, 10**6 + 1)
    area = bayesian_quadrature(nodes, hill(nodes), Matern(0.5, 0.3))
    assert area.variance == pytest.approx(2 / 0.3 / 12e12, rel=1e-9, abs=0)


@pytest.mark.parametrize("first", [0, 5])
def test_a_node_at_the_wiener_start_gives_the_trapezoid(first):
    area = bayesian_quadrature([0.5, 0, 1], [2, first, 1], Wiener())
    assert_allclose(area.weights, [0.5, 0.25, 0.25])
    assert_allclose([area.mean, area.trapezoid, area.variance], [1.25 + first / 4] * 2 + [1 / 48])
    assert bayesian_quadrature([0], [0], IntegratedWiener()).variance == pytest.approx(1 / 20)


@every_prior
def test_repeats_are_one_node_or_one_better_measurement(name):
    prior = CURVE_PRIORS[name](0.3)
    once = bayesian_quadrature([0.3, 0.8], [1, 2], prior)
    again = bayesian_quadrature([0.8, 0.3, 0.1 + 0.2, 0.8], [2, 1, 1, 2], prior)
    assert_allclose([again.mean, again.variance], [once.mean, once.variance])
    nodes, values = [0.8, 0.3, 0.8], [2, 1, 3]
    with pytest.raises(InputError, match="give a noise level"):
        bayesian_quadrature(nodes, values, prior)
    noisy = bayesian_quadrature(nodes, values, prior, noise_sd=0.6, amplitude=2)
    mean, variance, weights = exact_quadrature(name, 0.3, nodes, values, (0, 1), noise_sd=0.3)
    assert_allclose([noisy.mean, noisy.variance, *noisy.weights], [mean, 4 * variance, *weights])


def test_the_integrated_wiener_mean_is_the_natural_spline():
    area = fit_quadrature(UNEVEN, hill(UNEVEN), "integrated_wiener")
    spline, curve = CubicSpline(UNEVEN, hill(UNEVEN), bc_type="natural"), curve_posterior(area)
    assert area.mean == pytest.approx(spline.integrate(0.05, 0.95), rel=1e-12)
    assert_allclose(curve.mean, spline(curve.times), rtol=1e-10)


@every_prior
@pytest.mark.parametrize(("n", "noise_sd"), [(6, 0), (30, 0), (12, 0.1), (12, None)])
def test_a_fit_follows_changes_of_level_and_of_units(name, n, noise_sd):
    nodes, values = measure_curve(example_curve("hill"), n, 0 if noise_sd == 0 else 0.1)
    area = fit_quadrature(nodes, values, name, noise_sd=noise_sd)
    raised = fit_quadrature(3 * nodes - 7, values + 100, name, noise_sd=noise_sd)
    assert raised.mean == pytest.approx(3 * (area.mean + 100), abs=1e-3 * area.sd + 1e-12)
    assert raised.sd == pytest.approx(3 * area.sd, rel=1e-3, abs=0)
    tiny = fit_quadrature(1e9 * nodes, 1e-9 * values, name, noise_sd=noise_sd and 1e-10)
    assert_allclose([tiny.mean, tiny.sd], [area.mean, area.sd], rtol=1e-3)
    assert abs(area.mean - REFERENCE["true_integral"]) < area.margin(0.999)


@pytest.mark.parametrize("name", ["matern12", "matern32", "matern52", "squared_exponential"])
def test_the_fit_maximises_the_likelihood_of_the_differences(name):
    nodes, values = measure_curve(example_curve("wave"), 12)
    differences = np.diff(np.eye(12), axis=0)

    def deviance(length, amplitude):
        kernel = kernel_integrals(name, length, 0, 1)[0]
        gram = np.array([[float(kernel(s, t)) for s in nodes] for t in nodes])
        covariance, y = amplitude**2 * differences @ gram @ differences.T, np.diff(values)
        return np.linalg.slogdet(covariance)[1] + y @ np.linalg.solve(covariance, y)

    area = fit_quadrature(nodes, values, name)
    length, amplitude = area.model.prior.length, area.model.amplitude
    others = [(1.1, 1), (0.9, 1), (1, 1.01), (1, 0.99)]
    assert all(deviance(length * a, amplitude * b) > deviance(length, amplitude) for a, b in others)
    assert area.interval(0.9) == pytest.approx(student.interval(0.9, 11, area.mean, area.sd))


@pytest.mark.parametrize(("n", "added", "noise_sd", "draws"), [(6, 0, 0, 80), (20, 0.1, None, 40)])
def test_fitted_intervals_cover(n, added, noise_sd, draws):
    hits = 0
    for seed in range(draws):
        truth = draw_curve(Matern(1.5, 0.3), 3, seed)
        area = fit_quadrature(*measure_curve(truth, n, added, seed), noise_sd=noise_sd)
        hits += abs(area.mean - truth.integral) < area.margin()
    assert hits >= 0.87 * draws


@pytest.mark.parametrize("n", [6, 25])
def test_the_default_interval_covers_rough_curves(n):
    curves = [draw_curve(Matern(0.5, 0.3), 1, seed) for seed in range(60)]
    areas = [fit_quadrature(*measure_curve(curve, n)) for curve in curves]
    held = [abs(a.mean - c.integral) < a.margin() for a, c in zip(areas, curves, strict=True)]
    assert np.mean(held) >= 0.88


@pytest.mark.parametrize(("curve", "prior"), [("hill", "matern32"), ("cusp", "wiener")])
@pytest.mark.parametrize("noise_sd", [0, 0.05, None])
def test_the_nearest_stationary_prior_is_smooth_only_if_the_values_are(curve, prior, noise_sd):
    pairs = measure_curve(example_curve(curve), 20, 0 if noise_sd == 0 else 0.05)
    chosen, named = (fit_quadrature(*pairs, name, noise_sd=noise_sd) for name in ("auto", prior))
    assert chosen.model == named.model
    assert chosen.estimated == named.estimated


def test_the_noise_is_found_in_many_nodes_and_in_repeats():
    rng = np.random.default_rng(0)
    for nodes in rng.random(5_000), np.repeat(UNEVEN, 200):
        values = hill(nodes) + 0.2 * rng.standard_normal(len(nodes))
        assert fit_quadrature(nodes, values, noise_sd=None).model.noise_sd == pytest.approx(
            0.2, 0.06
        )


@every_prior
def test_constant_values_have_no_resolvable_variance(name):
    area = fit_quadrature([1, 2, 4, 5], [3, 3, 3, 3], name)
    assert area.mean == pytest.approx(12) and area.variance > 0 and not area.resolved


@every_prior
@pytest.mark.parametrize("options", [{}, {"noise_sd": 0.05, "unknown_level": True}])
def test_the_next_node_is_the_best_of_all(name, options):
    def with_node(t):
        nodes = np.append(UNEVEN, t)
        return bayesian_quadrature(nodes, 0 * nodes, CURVE_PRIORS[name](0.2), **options).sd

    area = bayesian_quadrature(UNEVEN, hill(UNEVEN), CURVE_PRIORS[name](0.2), **options)
    curve = curve_posterior(area, paths=3_000)
    assert curve.next_sd == pytest.approx(with_node(curve.next_node), rel=1e-8)
    assert curve.next_sd < 1.003 * min(map(with_node, np.linspace(0.002, 0.998, 61)))
    assert np.trapezoid(curve.mean, curve.times) == pytest.approx(area.mean, rel=1e-3)
    assert_allclose(curve.paths.std(axis=0), curve.sd, rtol=0.07, atol=1e-7)
    assert np.trapezoid(curve.paths, curve.times).std() == pytest.approx(area.sd, rel=0.07)


@pytest.mark.parametrize("name", ["wiener", "matern32"])
@pytest.mark.parametrize("noise_sd", [0, 0.01, 1])
def test_the_band_on_many_nodes_is_close_to_exact(name, noise_sd):
    nodes = np.sort(np.random.default_rng(0).random(4_000))
    area = bayesian_quadrature(nodes, hill(nodes), CURVE_PRIORS[name](0.3), noise_sd=noise_sd)
    curve = curve_posterior(area)
    exact = np.diag(area.model.given(nodes, 1, curve.times).covariance())
    assert_allclose(curve.sd, np.sqrt(exact), rtol=0.03)


@pytest.mark.parametrize("case", REFERENCE["wiener_optimal_nodes"], ids=lambda case: case["n"])
def test_wiener_optimal_nodes(case):
    n = case["n"]
    free, fixed = (optimal_nodes(n, Wiener(), fix_last=fix) for fix in (False, True))
    assert_allclose([*free.nodes, free.variance], [*case["nodes"], case["variance"]])
    assert_allclose(fixed.nodes, np.arange(1, n + 1) / n)
    assert fixed.variance == pytest.approx(case["variance_last_node_fixed_at_1"])
    searched = optimal_nodes(n, CurveModel(Wiener(), noise_sd=1e-9))
    assert not searched.closed_form
    assert_allclose(searched.nodes, case["nodes"], rtol=1e-6)


@every_prior
@pytest.mark.parametrize("fix_last", [False, True])
@pytest.mark.parametrize("unknown_level", [False, True])
def test_no_move_of_a_node_improves_the_optimum(name, fix_last, unknown_level):
    prior, interval = CURVE_PRIORS[name](0.5), (2, 5)
    best = optimal_nodes(
        5, CurveModel(prior, interval, unknown_level=unknown_level), fix_last=fix_last
    )
    assert (best.nodes[-1] == 5) == fix_last
    moves = np.eye(5)[: 5 - fix_last] * 0.003
    for nodes in best.nodes + np.vstack([moves, -moves]):
        moved = bayesian_quadrature(nodes, nodes, prior, interval, unknown_level=unknown_level)
        assert moved.variance > best.variance or nodes[0] < 2


@pytest.mark.parametrize("name", EXAMPLE_CURVES)
def test_the_examples_know_their_integrals(name):
    exact = quad(EXAMPLE_CURVES[name].at, 0, 1, points=[0.3], epsabs=1e-13)[0]
    assert example_curve(name).integral == pytest.approx(exact, rel=1e-9)


@pytest.mark.parametrize(
    ("field", "call"),
    [
        ("nu", lambda: Matern(2, 1)),
        ("length", lambda: SquaredExponential(0)),
        ("length", lambda: bayesian_quadrature([1], [1], Matern(0.5, 1e40))),
        ("nodes", lambda: bayesian_quadrature([], [], Wiener())),
        ("nodes", lambda: bayesian_quadrature([-1], [1], Wiener())),
        ("nodes", lambda: bayesian_quadrature(range(5001), range(5001), SquaredExponential(1))),
        ("values", lambda: bayesian_quadrature([0.5], [math.nan], Wiener())),
        ("values", lambda: bayesian_quadrature([0.5, 1], [1], Wiener())),
        ("prior", lambda: bayesian_quadrature([1], [1], "wiener")),
        ("prior", lambda: fit_quadrature([0, 1], [1, 2], Wiener())),
        ("interval", lambda: bayesian_quadrature([1], [1], Wiener(), (1, 1))),
        ("noise_sd", lambda: bayesian_quadrature([1], [1], Wiener(), noise_sd=-1)),
        ("noise_sd", lambda: fit_quadrature([0, 1], [1, 2], noise_sd=-1)),
        ("values", lambda: fit_quadrature([0, 1], [1, 2], "integrated_wiener")),
        ("n", lambda: optimal_nodes(101, IntegratedWiener())),
    ],
)
def test_bad_input_is_named(field, call):
    with pytest.raises(InputError) as caught:
        call()
    assert caught.value.field == field
