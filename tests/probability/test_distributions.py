"""Beta, Gamma and normal laws against mpmath and against their own definitions."""

import math

import mpmath as mp
import numpy as np
import pytest

from core import Beta, Gamma, InputError, Normal

SIZES = [1e-3, 0.5, 1, 1.001, 7.5, 1000, 3e5, 1e9, 1e12]
LAWS = [Beta(a, b) for a in SIZES for b in SIZES] + [Gamma(a, 1e-3 * a + 2) for a in SIZES]


def exact_logpdf(law, x):
    x = mp.mpf(x)
    if isinstance(law, Beta):
        a, b = mp.mpf(law.a), mp.mpf(law.b)
        scale = mp.loggamma(a + b) - mp.loggamma(a) - mp.loggamma(b)
        return scale + (a - 1) * mp.log(x) + (b - 1) * mp.log1p(-x)
    a, rate = mp.mpf(law.shape), mp.mpf(law.rate)
    return a * mp.log(rate) - mp.loggamma(a) + (a - 1) * mp.log(x) - rate * x


@mp.workdps(40)
def test_densities_match_mpmath():
    for law in LAWS:
        for x in law.quantile([1e-6, 0.3, 0.9]):
            if 1e-300 < x < law.support[1]:
                assert law.logpdf(x) == pytest.approx(float(exact_logpdf(law, x)), abs=1e-8), law


@pytest.mark.parametrize(
    "law", [Gamma(3e5, 2), Gamma(1e9, 1e9), Beta(3e5, 4e5), Beta(3e5, 1e12), Beta(1e12, 3e12)]
)
@mp.workdps(30)
def test_tails_of_large_laws_match_integrals(law):
    for z in (-9, -5, -1, 0, 2e-4, 6):
        x, side = law.mean + z * law.sd, 1 if z > 0 else -1
        edges = sorted(x + side * law.sd * step for step in (0, 1, 3, 10))
        area = mp.quad(lambda t: mp.exp(exact_logpdf(law, t)), edges, method="gauss-legendre")
        assert law.tail(x, z > 0) == pytest.approx(float(area), rel=1e-8, abs=0)


def test_quantiles_invert_the_tails():
    q = np.array([1e-100, 1e-12, 0.025, 0.5, 0.975])
    for law in LAWS:
        for upper in (False, True):
            x = law.inverse_tail(q, upper)
            one, other = (law.tail(x * (1 + s * 1e-11) + s * 1e-299, upper) for s in (-1, 1))
            assert np.all(np.minimum(one, other) <= q * (1 + 1e-9)), law
            assert np.all(np.maximum(one, other) >= q * (1 - 1e-9)), law
        assert tuple(law.quantile([0, 1])) == law.support


def test_a_quantile_that_scipy_misses():
    assert Beta(1000, 1e9).median == pytest.approx((1000 - 1 / 3) / (1e9 + 1000), rel=1e-7)


def test_array_parameters_give_each_laws_own_answer():
    a, b = np.meshgrid(SIZES, SIZES)
    laws = Beta(a, b)
    singles = [Beta(*pair) for pair in zip(a.flat, b.flat, strict=True)]
    assert laws.median.ravel() == pytest.approx([law.median for law in singles], rel=1e-12)
    assert laws.sf(0.5).ravel() == pytest.approx([law.sf(0.5) for law in singles])
    assert laws.pdf(0.5).ravel() == pytest.approx([law.pdf(0.5) for law in singles])


def test_the_highest_density_region_holds_its_mass_and_is_shortest():
    for law in LAWS:
        pieces = law.hdi(0.9)
        low, high = law.interval(0.9)
        assert sum(end - start for start, end in pieces) <= (high - low) * (1 + 1e-6) + 1e-15, law
        if min(vars(law).values()) > 1e-3 and law.sd > 1e-8:
            held = sum(law.cdf(end) - law.cdf(start) for start, end in pieces)
            assert held == pytest.approx(0.9, abs=1e-6), law


def test_u_shaped_pieces_end_at_one_level():
    law = Beta(0.3, 0.7)
    (_, left), (right, _) = law.hdi(0.8)
    assert law.pdf(left) == pytest.approx(law.pdf(right))


def test_densities_at_the_ends():
    assert list(Beta(1, 1e9).pdf([-1, 0, 1])) == pytest.approx([0, 1e9, 0])
    assert list(Beta(0.5, 1e9).pdf([0, 1, 2])) == [math.inf, 0, 0]
    assert list(Gamma(1, 3).pdf([-1, 0, math.inf])) == pytest.approx([0, 3, 0])
    assert list(Gamma(1e9, 3).cdf([-1, 0, math.inf])) == [0, 0, 1]


@pytest.mark.parametrize("law", [Beta(0.7, 3), Beta(40, 90), Gamma(2.5, 4), Gamma(60, 90)])
def test_expectations_match_integrals(law):
    def mean_of(f):
        edges = [0, law.mean, min(law.support[1], 40)]
        return float(mp.quad(lambda x: f(x) * mp.exp(exact_logpdf(law, x)), edges))

    assert law.log_moments()[0] == pytest.approx(mean_of(mp.log))
    for t in (-30, -2, 1):
        assert law.log_mgf(t) == pytest.approx(math.log(mean_of(lambda x, t=t: mp.exp(t * x))))
    centres = np.linspace(0, 4, 40_001)
    held = law.cdf(centres + 0.1) - law.cdf(centres - 0.1)
    assert law.best_window(0.1) == pytest.approx(centres[held.argmax()], abs=1e-4)


def test_counts_in_the_billions_do_not_overflow():
    assert Beta(np.int64(4e9), np.int64(4e9)).sd == pytest.approx(0.5 / math.sqrt(8e9))


@pytest.mark.parametrize(
    "call",
    [
        lambda: Beta(0, 1),
        lambda: Gamma(1, math.nan),
        lambda: Normal(0, -1),
        lambda: Normal("x", 1),
        lambda: Beta(2, 3).quantile(1.5),
        lambda: Beta(2, 3).hdi(1),
        lambda: Normal(0, 1).interval(95),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
