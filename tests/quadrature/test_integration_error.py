"""Average-case errors, BPN, calibration and the log score, against closed forms and simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.stats import norm

from core import (
    CurveModel,
    IntegratedWiener,
    Matern,
    Wiener,
    bayesian_quadrature,
    error_decay,
    even_nodes,
    interval_coverage,
    log_score,
    method_errors,
    simulate_errors,
)
from core.quadrature import CURVE_PRIORS, normal_moment
from tests.quadrature.exact import kernel_integrals

NODES = np.array([0, 0.1, 0.35, 0.4, 0.8, 1])


def test_wiener_closed_forms():
    cubes = np.sum(np.diff(NODES) ** 3)
    for nodes in NODES, NODES[:0:-1]:
        assert_allclose(
            method_errors(CurveModel(Wiener()), nodes).sds ** 2, cubes / np.array([3, 12, 12])
        )
    decay = error_decay(CurveModel(Wiener()))
    assert_allclose(decay.average(2)[1] ** 2, 1 / (12 * decay.sizes**2))


@pytest.mark.parametrize(
    ("p", "risk", "bpn"), [(2, 1 / 192, 1 / 96), (1, 0.05758235824522258, 0.08143375198381998)]
)
def test_bayes_risk_and_bpn_on_four_even_nodes(p, risk, bpn):
    methods = method_errors(CurveModel(Wiener()), even_nodes(4))
    assert_allclose([methods.bayes_risk(p), methods.bpn(p)], [risk, bpn], rtol=1e-12)
    simulation = simulate_errors(methods)
    assert_allclose([simulation.bayes_risk(p), simulation.bpn(p)], [risk, bpn], rtol=0.07)


@pytest.mark.parametrize("p", [0.3, 1, 3.5])
def test_normal_moments(p):
    assert normal_moment(p) ** p == pytest.approx(2 * quad(lambda z: z**p * norm.pdf(z), 0, 40)[0])


@pytest.mark.parametrize("name", CURVE_PRIORS)
@pytest.mark.parametrize("length", [1e-3, 0.05, 0.7])
def test_errors_against_the_kernel_and_against_simulation(name, length):
    model = CurveModel(CURVE_PRIORS[name](length), (0.2, 0.9), amplitude=3, noise_sd=0.02)
    methods = method_errors(model, NODES[1:], counts=[1, 2, 1, 4, 1])
    kernel, once, twice = kernel_integrals(name, length, 0.2, 0.9)
    gram = np.array([[float(kernel(s, t)) for s in NODES[1:]] for t in NODES[1:]])
    cross = np.array([float(once(t)) for t in NODES[1:]])
    for w, sd in zip(methods.weights, methods.sds, strict=True):
        variance = 9 * (float(twice) - 2 * w @ cross + w @ gram @ w)
        assert sd**2 == pytest.approx(variance + 0.02**2 * w**2 @ (1 / methods.counts), rel=1e-8)
    simulated, error = simulate_errors(methods).average(1.5)
    assert (np.abs(simulated - methods.average(1.5)) < 4 * error).all()


def test_the_classical_rules_on_part_of_the_range():
    area = bayesian_quadrature([0, 2, 4], [1, 3, 0], Matern(0.5, 1), (1, 5))
    assert (area.left_endpoint, area.trapezoid) == (1 + 6 + 0, 2.5 + 3 + 0)


def test_an_unknown_slope_defeats_the_left_endpoint_rule():
    sds = method_errors(CurveModel(IntegratedWiener(), unknown_level=True), NODES).sds
    assert sds[0] == np.inf
    assert sds[1] ** 2 == pytest.approx(np.sum(np.diff(NODES) ** 5) / 120)


@pytest.mark.parametrize("name", CURVE_PRIORS)
def test_coverage_under_the_right_prior_and_a_wrong_one(name):
    model, truth = CurveModel(Matern(1.5, 0.3)), CurveModel(CURVE_PRIORS[name](0.1), amplitude=2)
    methods = method_errors(model, NODES)
    assert_allclose(interval_coverage(methods, model).coverage([0.5, 0.95]), [0.5, 0.95])
    wrong = interval_coverage(methods, truth)
    simulated = wrong.simulated_coverage(simulate_errors(methods, truth), 0.8)
    assert wrong.coverage(0.8) == pytest.approx(simulated, abs=0.03)


@pytest.mark.parametrize("report", [(0.5, 0), (2, 0), (1, 1), (1.3, -0.4)])
def test_the_posterior_beats_other_reports(report):
    methods = method_errors(CurveModel(Wiener()), even_nodes(4))
    score, simulation = log_score(methods), simulate_errors(methods)
    assert score.risk() == pytest.approx(-np.log(192 / 3) / 2)
    width, shift = report
    excess = quad(lambda z: norm.pdf(z) * (norm.logpdf(z) - norm.logpdf(z, shift, width)), -12, 12)
    assert score.risk(*report) - score.risk() == pytest.approx(excess[0])
    assert score.simulated_risk(simulation, *report) == pytest.approx(score.risk(*report), abs=0.15)
