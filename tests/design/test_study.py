"""Studies in real units: describing, planning, judging and fitting."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from benchmarks.design.cases import REFERENCE
from core import (
    CategoricalFactor,
    InputError,
    NumericFactor,
    Study,
    alias_map,
    compare_criteria,
    criterion_by_runs,
    design_space_fractions,
    fit_responses,
    plan_runs,
    score_design,
    serial_covariance,
    simulate_design,
    simulate_losses,
    term_power,
)
from core.design.study import region
from core.design.study.notation import read_factors, read_matrix


def factors(count, levels="-1 to 1"):
    return "\n".join(f"x{index + 1}: {levels}" for index in range(count))


def table(rows):
    return {f"x{index + 1}": column for index, column in enumerate(np.array(rows, float).T)}


def corners(count):
    return np.array(list(itertools.product([-1, 1], repeat=count)))


def test_reading_factors_terms_and_matrices():
    text = 'pH value: 6,5 to 8\n t : 1e1, 20, 40\nline: "1", "2"\ndose: 0,5; 1,5'
    assert read_factors(text) == [
        NumericFactor("pH value", 6.5, 8),
        NumericFactor("t", 10, 40, (10, 20, 40)),
        CategoricalFactor("line", ("1", "2")),
        NumericFactor("dose", 0.5, 1.5, (0.5, 1.5)),
    ]
    assert read_factors("ratio A:B: 1:2, 1:3\nx:0 to 1") == [
        CategoricalFactor("ratio A:B", ("1:2", "1:3")),
        NumericFactor("x", 0, 1),
    ]
    names = Study(text, "pH value*line + t^2, t², dose - 1").names
    assert names == ["pH value × line[1]", "t²", "dose"]
    assert read_matrix("m", "1 2\n3, 4") == [[1, 2], [3, 4]]
    assert read_matrix("m", "1\n2") == [1, 2]


def test_categories_and_constraints_match_the_reference():
    cases = REFERENCE["problems"]
    terms = "x1, x2, x1*x2, x1^2, x2^2, a, b, x1*a, x2*a"
    study = Study(factors(2, "-1, 0, 1") + "\na: p, q, r\nb: s, t, u, v", terms)
    best = cases["exact_D_categorical_n20"]["best"]["value"]
    assert plan_runs(study, "D", 20).value == pytest.approx(best, abs=0.01)

    rules = "x1 + x2 + x3 <= 20\n5 <= x1 + x2"
    plan = plan_runs(Study(factors(3, "0 to 10"), "quadratic", constraints=rules), "D", 15)
    x1, x2, x3 = (np.array(plan.sheet[f"x{i}"]) for i in (1, 2, 3))
    assert (x1 + x2 + x3).max() <= 20 + 1e-8 and (x1 + x2).min() >= 5 - 1e-8
    assert plan.value <= cases["exact_D_constrained_n15"]["best"]["value"] + 1e-9


def test_the_i_criterion_averages_over_the_whole_cube():
    plan = plan_runs(Study(factors(3, "-1, 0, 1"), "quadratic"), "I", 14)
    assert plan.value == pytest.approx(REFERENCE["problems"]["exact_I_q3_n14"]["best"]["value"])


def test_a_mixture_gets_scheffes_lattice():
    terms = "x1, x2, x3, x1*x2, x1*x3, x2*x3, -1"
    plan = plan_runs(Study(factors(3, "0 to 1"), terms, constraints="x1 + x2 + x3 = 1"), "D", 6)
    blends = sorted(sorted(blend) for blend in zip(*plan.settings.values(), strict=True))
    assert blends == [[0, 0, 1]] * 3 + [[0, 0.5, 0.5]] * 3


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_units_change_nothing(unit):
    def plan(size):
        study = Study(
            factors(2, f"{3 * size} to {7 * size}"), "quadratic", constraints=f"x1+x2<={12 * size}"
        )
        return plan_runs(study, "A", 9)

    assert plan(unit).value == plan(1).value
    assert np.array(plan(unit).sheet["x1"]) / unit == pytest.approx(plan(1).sheet["x1"])


def test_blocks_are_orthogonal_and_come_in_turn():
    plan = plan_runs(Study(factors(3), "interactions", blocks=2), "D", 8)
    assert plan.sheet["block"] == ["1"] * 4 + ["2"] * 4
    assert plan.covariance == pytest.approx(np.eye(8) / 8)
    uneven = plan_runs(Study(factors(2), blocks=[5, 2, 3], repeats=False), "A", 10)
    assert Counter(uneven.sheet["block"]) == {"1": 5, "2": 2, "3": 3}
    assert len(set(zip(uneven.sheet["x1"], uneven.sheet["x2"], strict=True))) == 10


def test_a_half_fraction_is_completed_by_the_other_half():
    half = corners(3)[corners(3).prod(axis=1) > 0]
    plan = plan_runs(Study(factors(3), "interactions", made=table(half)), "D", 4)
    assert (plan.points.prod(axis=1) == -1).all() and plan.sheet["run"] == [5, 6, 7, 8]


def test_a_candidate_list_without_repeats_skips_the_runs_made():
    study = Study(
        "x1: 0 to 10", candidates={"x1": [0, 1, 4, 9, 10]}, made={"x1": [0, 10]}, repeats=False
    )
    assert plan_runs(study, "D", 2).settings == {"x1": [1, 9]}


def test_the_run_order_depends_on_the_seed_alone():
    sheets = [plan_runs(Study(factors(4)), "D", 16, seed=seed).sheet for seed in (1, 1, 2)]
    assert sheets[0] == sheets[1] != sheets[2]


@pytest.mark.parametrize(("count", "runs"), [(15, 16), (19, 20), (20, 24), (20, 28)])
def test_screening_designs_are_orthogonal_without_a_grid(count, runs):
    study = Study(factors(count))
    plan = plan_runs(study, "D", runs)
    assert not study.region.listed and plan.efficiency_bound == pytest.approx(1)
    assert plan.covariance == pytest.approx(np.eye(count + 1) / runs)


@pytest.mark.parametrize("criterion", "DAIGEc")
@pytest.mark.parametrize("model", ["quadratic", "x1, x2^2, x1^3, x1*x2, x3*k, k"])
def test_the_bound_for_an_unlisted_grid_holds_on_the_listed_one(criterion, model, monkeypatch):
    text = "x1: -1, -0.4, 0, 0.7, 1\nx2: 0, 1, 5\nx3: 0, 2, 4\nk: a, b, c"
    size = len(Study(text, model).names)
    options = {"c": np.arange(size) % 3, "prior_sd": 1 + np.arange(size) % 2}
    best = plan_runs(Study(text, model, **options), criterion, 24, exact=False)
    monkeypatch.setattr(region, "LISTED", 0)
    plan = plan_runs(Study(text, model, **options), criterion, 24, effort=0.05)
    assert not plan.study.region.listed
    assert plan.bound <= best.value + 1e-9 and best.bound <= plan.value + 1e-9
    assert plan.efficiency_bound > (0.85 if criterion == "D" else 0.05)


def test_a_large_grid_keeps_its_constraints_and_has_no_repeats():
    study = Study(factors(14), constraints="x1 + x2 + x3 <= 0", repeats=False, blocks=2)
    points = plan_runs(study, "A", 30, effort=0.1).points
    assert points[:, :3].sum(axis=1).max() <= 0 and len(np.unique(points[:, :-1], axis=0)) == 30


def test_g_searches_the_region_and_tops_the_design_space_curve():
    case, answer = (REFERENCE["edge_cases"][5][key] for key in ("input", "answer"))
    design = score_design(Study(factors(2, "-1, 0, 1")), table(case["runs"]))
    assert design.values["G"] == pytest.approx(answer["max_variance_over_region"])
    assert design_space_fractions(design)[1][-1] == design.values["G"]
    assert compare_criteria(design, ["G"]).certified == pytest.approx(answer["G_efficiency"])


def test_a_determinant_that_overflows():
    names = [f"x{index + 1}" for index in range(8)]
    terms = ["*".join(term) for k in range(1, 5) for term in itertools.combinations(names, k)]
    design = score_design(Study(factors(8), terms), table(corners(8)))
    answer = REFERENCE["edge_cases"][6]["answer"]
    assert -design.values["D"] == pytest.approx(answer["logdet"])
    found = compare_criteria(design, ["D"], exact=False)
    assert found.certified == pytest.approx(answer["D_efficiency"])


def test_a_square_on_two_levels_is_named_and_a_prior_mends_it():
    case = REFERENCE["edge_cases"][7]["input"]
    with pytest.raises(InputError, match=r"x1² equals the intercept.*give a prior"):
        plan_runs(Study(factors(2, "-1, 1"), case["terms"]), "D", case["n"])
    assert plan_runs(Study(factors(2, "-1, 1"), case["terms"], prior_sd=1), "D", 2).runs == 2


def test_errors_power_and_aliases_of_a_half_fraction():
    half = np.tile(corners(3)[corners(3).prod(axis=1) > 0], (3, 1))
    design = score_design(Study(factors(3, "-1, 1"), noise_sd=2), table(half))
    assert design.standard_errors == pytest.approx(2 / 12**0.5)
    edge, law = stats.t.isf(0.025, 8), stats.nct(8, 12**0.5 / 2)
    assert term_power(design, 1) == pytest.approx(law.sf(edge) + law.cdf(-edge))
    found = alias_map(design)
    assert found.omitted == ["x1 × x2", "x1 × x3", "x2 × x3"]
    assert found.bias == pytest.approx(np.eye(4)[:, :0:-1])
    assert design.information_gain == np.inf


def test_power_and_information_gain_with_a_prior():
    design = score_design(Study(factors(2), prior_sd=0.5), table(corners(2)))
    assert design.information_gain == pytest.approx(1.5 * np.log(2))
    # The posterior mean is half the estimate, which has sd 1/2; the posterior sd is 1/√8.
    edge, law = 2 * stats.norm.isf(0.025) / 8**0.5, stats.norm(1, 0.5)
    assert term_power(design, 1) == pytest.approx(law.sf(edge) + law.cdf(-edge))


def test_cross_efficiencies_and_the_curve_against_runs():
    plan = plan_runs(Study("x: -1, 0, 1", "quadratic"), "D", 12)
    found = compare_criteria(score_design(plan.study, plan))
    assert found.relative[0, found.criteria.index("A")] == pytest.approx(8 / 9)
    assert np.diag(found.relative[1:]) == pytest.approx(1)
    curve = criterion_by_runs(plan)
    assert curve.bounds == pytest.approx(np.log(27 / 4 / np.array(curve.runs) ** 3), abs=1e-5)


def test_the_fit_is_least_squares_and_leaves_out_missing_responses():
    x, y = np.array([0, 2, 4, 6, 8, 10, 5]), np.array([1.2, 1.9, 3.4, 3.8, 5.3, 5.9, np.nan])
    fit = fit_responses(Study("x1: 0 to 10"), {"x1": x}, y)
    line = stats.linregress(x[:6] / 5 - 1, y[:6])
    assert fit.mean == pytest.approx([line.intercept, line.slope]) and fit.left_out == 1
    assert fit.high[1] - fit.mean[1] == pytest.approx(stats.t.isf(0.025, 4) * line.stderr)
    assert plan_runs(fit.study, "D", 2).sheet["run"] == [7, 8]


def test_the_fit_with_a_full_prior_and_with_blocks():
    rows, y = np.array([[1, -1], [1, 0], [1, 1.0]]), np.array([2, 3, 7.0])
    covariance, mean = np.array([[2, 1], [1, 3.0]]), np.array([1, -1.0])
    study = Study(factors(1), prior_covariance=covariance, prior_mean=mean, noise_sd=0.5)
    fit = fit_responses(study, {"x1": rows[:, 1]}, y, estimate_noise=False)
    gain = covariance @ rows.T @ np.linalg.inv(rows @ covariance @ rows.T + np.eye(3) / 4)
    assert fit.mean == pytest.approx(mean + gain @ (y - rows @ mean))

    sheet = {"x1": [-1, 1, -1, 1], "block": ["1", "1", "2", "2"]}
    blocked = fit_responses(Study(factors(1)), sheet, [1, 3, 11, 13.4])
    assert blocked.mean == pytest.approx([7.1, 1.1, -5.1])
    assert plan_runs(blocked.study, "D", 2).sheet["block"] == ["3", "3"]


def test_simulated_losses_agree_with_their_formulas():
    rows, noise = np.vander(np.linspace(-1, 1, 6), 3), serial_covariance(6, 0.7, 0.6)
    weighting = np.array([[2, 1, 0], [1, 3, 0], [0, 0, 0.5]])
    check = simulate_losses(
        rows, noise_covariance=noise, prior_precision=2, weighting=weighting, draws=200_000
    )
    covariance = np.linalg.inv(rows.T @ np.linalg.solve(noise, rows) + 2 * np.eye(3))
    assert check.quadratic.formula == pytest.approx(np.trace(weighting @ covariance))
    assert check.log_score.formula == pytest.approx(np.linalg.slogdet(2 * covariance)[1] / 2)
    for risk in (check.quadratic, check.log_score):
        assert abs(risk.mean - risk.formula) < 4 * risk.error < 0.02
    assert check.ball_share[10:14] == pytest.approx(check.ball_formula[10:14], rel=0.12)
    flat = simulate_design(score_design(Study(factors(2)), table(corners(2))))
    assert flat.log_score is None and flat.quadratic.mean == pytest.approx(0.75, rel=0.03)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"factors": "x1 from 0 to 1"}, "name: low to high"),
        ({"factors": "x1: 5 to 5"}, "must rise"),
        ({"factors": "x1: 1,000 to 2,000"}, "without commas"),
        ({"factors": factors(21)}, "limit is 20"),
        ({"factors": factors(20), "model": "quadratic"}, "231 terms"),
        ({"factors": "k: a, b", "model": "k^2"}, "no powers"),
        ({"model": "x1, x9"}, "cannot read 'x9'"),
        ({"constraints": "x1 + x2 >= 3"}, "region is empty"),
        ({"factors": factors(20), "constraints": "x1 + x2 >= 3"}, "region is empty"),
        ({"constraints": "x1*x9 <= 3"}, "x9"),
        ({"constraints": "x1 + x2"}, "needs a comparison"),
        ({"factors": "k: a, b", "constraints": "k = c"}, "as in k = a"),
        ({"prior_covariance": np.ones((3, 3))}, "positive definite"),
        ({"prior_sd": [1, 2]}, "each of 3 terms"),
        ({"blocks": [3, 4]}, "add up to 7"),
        ({"made": {"x1": [0]}}, "no column 'x2'"),
        ({"candidates": {"x1": [0], "x2": [np.nan]}}, "column 'x2' must be a finite"),
    ],
)
def test_bad_descriptions(changes, message):
    with pytest.raises(InputError, match=message):
        plan_runs(Study(**{"factors": factors(2)} | changes), "D", 8)
