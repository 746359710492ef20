"""Conjugate updating, presets, priors from quantiles, and mixtures."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

import core
from core import (
    Beta,
    BinomialModel,
    ExponentialModel,
    Gamma,
    InputError,
    Mixture,
    Normal,
    NormalModel,
    PoissonModel,
    posterior,
    shrink,
)
from tests.priors.cases import REFERENCE, model_and_prior

# A model, a mixture prior, a total, and the likelihood as SciPy has it.
MIXED = [
    (
        BinomialModel(20),
        Mixture([0.8, 0.2], [Beta(4, 36), Beta(2, 2)]),
        7,
        lambda t: stats.binom.pmf(7, 20, t),
    ),
    (
        PoissonModel(5),
        Mixture([0.7, 0.3], [Gamma(20, 20), Gamma(2, 0.5)]),
        14,
        lambda t: stats.poisson.pmf(14, 5 * t),
    ),
    (
        NormalModel(4, 2),
        Mixture([0.9, 0.1], [Normal(0, 0.3), Normal(0, 4)]),
        9.2,
        lambda t: stats.norm.pdf(9.2, 4 * t, 4),
    ),
    (
        ExponentialModel(5),
        Mixture([0.5, 0.5], [Gamma(30, 10), Gamma(2, 2)]),
        4.2,
        lambda t: stats.gamma.pdf(4.2, 5, scale=1 / t),
    ),
]


def close(value, tolerance=1e-6):
    return pytest.approx(value, rel=tolerance, abs=0)


@pytest.mark.parametrize(
    "case", REFERENCE["posteriors"]["cases"], ids=lambda c: f"{c['family']}{c['n']}"
)
def test_reference_posteriors(case):
    total = case["n"] * case["xbar"] if "xbar" in case else case.get("x", case.get("sum_x"))
    result = shrink(*model_and_prior(case), total)
    summary = core.summarise(result.posterior)
    assert [summary.mean, summary.sd, summary.median] == close(
        [case[k] for k in ("mean", "sd", "median")]
    )
    assert summary.interval == close(case["equal_tailed"])
    assert summary.mode == (close(case["mode"]) if isinstance(case["mode"], int | float) else None)
    assert summary.flat == (case["hdi"] is None)
    if case["hdi"]:
        assert np.array(summary.hdi) == close(np.array(case["hdi"]))
    if case["n"]:
        assert result.weight * result.mle + (1 - result.weight) * result.anchor == close(
            case["mean"]
        )


def test_worked_example():
    result, expected = shrink(BinomialModel(20), Beta(2, 3), 7), REFERENCE["worked_example"]
    assert result.posterior == Beta(9, 16) and result.prior_worth == 5
    assert [result.weight, result.mle, result.posterior.variance] == close(
        [expected["weight"], expected["mle"], expected["variance"]]
    )


def test_reference_edge_cases():
    edge = REFERENCE["edge_cases"]
    for case in edge["elicit"]["cases"]:
        prior = core.prior_from_quantiles(Beta, *case["q"])
        assert [prior.a, prior.b] == close([case["a"], case["b"]], 1e-9)
    assert Beta(41, 5e7).upper_quantile(1e-12) == close(edge["far_quantile"]["value"])
    assert Beta(6, 1).hdi()[0] == close(edge["hdi_beta_6_1"])


def test_priors_from_quantiles_have_those_quantiles():
    rng = np.random.default_rng(1)
    for _ in range(150):
        start, gap = rng.uniform(-25, 8), 10 ** rng.uniform(-4, 1.1)
        levels = np.sort(rng.uniform(0.001, 0.999, 2))
        ends = np.array([start, start + gap])
        for family, points in [
            (Beta, 1 / (1 + np.exp(-ends))),
            (Gamma, np.exp(ends)),
            (Normal, ends),
        ]:
            if family is Gamma and gap / np.log(levels[1] / levels[0]) > 20:
                continue
            prior = core.prior_from_quantiles(family, *points, levels=levels)
            assert prior.cdf(points) == close(levels, 1e-5), (family, points, levels)


@pytest.mark.parametrize(
    ("model", "total", "name", "expected"),
    [
        (BinomialModel(20), 7, "flat", Beta(8, 14)),
        (BinomialModel(20), 7, "jeffreys", Beta(7.5, 13.5)),
        (BinomialModel(20), 7, "haldane", Beta(7, 13)),
        (PoissonModel(5), 0, "flat", Gamma(1, 5)),
        (PoissonModel(5), 0, "jeffreys", Gamma(0.5, 5)),
        (NormalModel(4, 2), 8, "jeffreys", Normal(2, 1)),
        (ExponentialModel(5), 4, "flat", Gamma(6, 4)),
        (ExponentialModel(5), 4, "jeffreys", Gamma(5, 4)),
    ],
)
def test_presets(model, total, name, expected):
    assert posterior(model, core.preset_prior(model, name), total) == expected


@pytest.mark.parametrize(
    ("model", "name"),
    [(BinomialModel(9), "haldane"), (PoissonModel(9), "haldane"), (NormalModel(0, 1), "flat")],
)
def test_an_improper_posterior_is_explained(model, name):
    with pytest.raises(InputError, match="posterior is improper"):
        posterior(model, core.preset_prior(model, name), 0)


@pytest.mark.parametrize(("model", "prior", "total", "likelihood"), MIXED)
def test_mixture_posteriors_match_bayes_rule_by_quadrature(model, prior, total, likelihood):
    low, high = np.clip(prior.support, -30, 40)

    def area(f, end=high):
        return integrate.quad(
            lambda t: f(t) * likelihood(t) * prior.pdf(t), low, end, points=[0.1]
        )[0]

    result, evidence = shrink(model, prior, total), area(lambda t: 1)
    law = result.posterior
    assert core.priors.Predictive(model, prior).pdf(total) == close(evidence)
    assert law.mean == close(area(lambda t: t) / evidence)
    assert law.variance == close(area(lambda t: (t - law.mean) ** 2) / evidence)
    assert area(lambda t: 1, law.median) / evidence == close(0.5)
    assert result.weight * result.mle + (1 - result.weight) * result.anchor == close(law.mean)
    grid = np.linspace(*law.interval(0.999), 100_001)
    assert law.mode == pytest.approx(grid[law.pdf(grid).argmax()], abs=1e-3 * law.sd)
    held = law.cdf(grid + 0.1) - law.cdf(grid - 0.1)
    assert law.best_window(0.1) == pytest.approx(grid[held.argmax()], abs=1e-3 * law.sd)


def test_a_two_peaked_mixture_has_two_pieces_and_no_mode():
    law = Mixture([1, 1], [Normal(-10, 1), Normal(10, 1)])
    z = stats.norm.ppf(0.95)
    assert np.array(law.hdi(0.9)) == close(np.array([[-10 - z, -10 + z], [10 - z, 10 + z]]))
    assert law.mode is None


def test_a_component_of_weight_zero_changes_nothing():
    model, alone = BinomialModel(10**6), Beta(2, 3000)
    mixed = Mixture([1, 0], [alone, Beta(0.5, 0.5)])
    first, second = shrink(model, alone, 900_000), shrink(model, mixed, 900_000)
    assert core.summarise(first.posterior).hdi == core.summarise(second.posterior).hdi
    assert (first.weight, first.prior_worth, first.interval) == (
        second.weight,
        second.prior_worth,
        second.interval,
    )
    assert core.information_size(model, mixed) == 3002


@pytest.mark.parametrize(("model", "prior"), [case[:2] for case in MIXED[:3]])
def test_the_information_size_is_predictively_consistent(model, prior):
    """Its defining property: on average, n observations add n."""
    sizes = np.vectorize(lambda total: core.information_size(model, model.revise(prior, total)))
    law = core.priors.Predictive(model, prior)
    totals = (
        np.arange(min(law.support[1], 200) + 1.0) if law.discrete else np.arange(-100, 100, 1.0)
    )
    expected = law.pdf(totals) @ sizes(totals).astype(float)
    assert expected == close(core.information_size(model, prior) + model.n, 1e-5)


def test_the_effective_size_matches_moments():
    model, prior = MIXED[0][:2]
    twin = model.prior_with(prior.mean, core.priors.effective_size(model, prior))
    assert twin.sd == close(prior.sd)


def test_the_path_ends_at_the_posterior():
    values = np.random.default_rng(0).poisson(3, 5000)
    prior = MIXED[1][1]
    path = core.posterior_path(PoissonModel(5000), prior, values)
    final = posterior(PoissonModel(5000), prior, values.sum())
    assert (path.mean[0], path.mean[-1]) == close((prior.mean, final.mean))
    assert (path.low[-1], path.high[-1]) == close(final.interval())
    assert len(path.n) < 120


def test_the_path_starts_where_the_posterior_is_proper():
    assert core.posterior_path(BinomialModel(4), core.Improper(0), [0, 0, 1, 1]).n.tolist() == [
        3,
        4,
    ]


def test_the_weight_grows_with_n():
    curve = core.weight_curve(BinomialModel(20), Beta(2, 3), 7)
    assert curve.weight == close(curve.n / (curve.n + 5))


def test_an_action_that_does_not_exist_is_none():
    losses = [core.SquaredLoss(), core.LinexLoss(-3), core.LinexLoss(1)]
    assert core.bayes_actions(Gamma(4, 2), losses) == [2, None, close(4 * math.log(1.5))]


@pytest.mark.parametrize(
    ("field", "call"),
    [
        ("total", lambda: posterior(BinomialModel(20), Beta(2, 3), 21)),
        ("total", lambda: posterior(PoissonModel(2), Gamma(2, 3), -1)),
        ("total", lambda: posterior(PoissonModel(0), Gamma(2, 3), 4)),
        ("prior", lambda: posterior(PoissonModel(2), Beta(2, 3), 1)),
        ("values", lambda: core.observations("binomial", [0, 2])),
        ("values", lambda: core.observations("normal", [math.nan])),
        ("high", lambda: core.prior_from_quantiles(Beta, 0.4, 0.1)),
        ("low", lambda: core.prior_from_quantiles(Gamma, 0, 1)),
        ("weights", lambda: Mixture([0, 0], [Beta(1, 1), Beta(2, 2)])),
        ("components", lambda: Mixture([1, 1], [Beta(1, 1), Gamma(2, 2)])),
    ],
)
def test_bad_input_names_its_field(field, call):
    with pytest.raises(InputError) as caught:
        call()
    assert caught.value.field == field
