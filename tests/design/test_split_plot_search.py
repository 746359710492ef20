"""The split-plot search, against reference values, the definition and enumeration."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest

from benchmarks.design.cases import REFERENCE, split_plot_problem
from core import InputError, Study
from core.design.search.plan import posed
from core.design.search.split_plot import split_plot_design
from core.design.search.whole_plots import crossed_settings


def gls_covariance(rows, plots, ratio):
    noise = np.eye(len(plots)) + ratio * (plots[:, None] == plots)
    return np.linalg.inv(rows.swapaxes(-1, -2) @ np.linalg.solve(noise, rows))


@pytest.mark.parametrize("case", REFERENCE["split_plot_designs"]["problems"])
def test_reference_designs(case):
    study, arguments = split_plot_problem(case)
    design = split_plot_design(*arguments)
    points = arguments[1][design.chosen]
    covariance = gls_covariance(study.terms.regressors(points), design.whole_plot, 1)
    assert design.covariance == pytest.approx(covariance, abs=1e-9)
    assert design.value == pytest.approx(np.linalg.slogdet(covariance)[1])
    assert np.exp((-design.value - case["best_logdet"]) / len(covariance)) >= 0.995
    assert design.bound <= -case["best_logdet"] and design.efficiency_bound > 0.85
    hard = points[:, : case["hard"]].reshape(case["whole_plots"], case["runs_per_plot"], -1)
    assert (hard == hard[:, :1]).all()


@pytest.mark.parametrize(("criterion", "ratio"), [("D", 0.3), ("A", 5), ("E", 1), ("G", 40)])
def test_against_every_design_there_is(criterion, ratio):
    study = Study("a: -1, 0.2, 1\nb: -1, 0.5, 1", "a, b, a*b", constraints="a + b <= 1.6")
    problem, points = posed(study, criterion, 7, True)
    design = split_plot_design(problem, points, [0], [3, 2, 2], ratio, effort=0.5)

    def plots(size):
        every = combinations_with_replacement(range(len(points)), size)
        return [runs for runs in every if np.ptp(points[list(runs), 0]) == 0]

    rows = study.terms.regressors(points)
    listed = rows[[sum(parts, ()) for parts in product(plots(3), plots(2), plots(2))]]
    listed = listed[np.linalg.matrix_rank(listed) == 4]
    covariances = gls_covariance(listed, design.whole_plot, ratio)
    best = {
        "D": np.linalg.slogdet(covariances)[1],
        "A": np.trace(covariances, axis1=1, axis2=2),
        "E": np.linalg.eigvalsh(covariances)[:, -1],
        "G": np.einsum("ni,kij,nj->kn", rows, covariances, rows).max(axis=1),
    }[criterion].min()
    assert design.value == pytest.approx(best, rel=0.005) and design.bound <= best + 1e-9


def test_blocks_hold_whole_plots_and_no_setting_repeats():
    study = Study("a: 0 to 1\nb: 0 to 1\nc: p, q, r", blocks=2, repeats=False, levels=5)
    problem, points = posed(study, "D", 12, True)
    runs = points[split_plot_design(problem, points, [0], [3] * 4, 1, effort=0.3).chosen]
    assert runs[:, -1].tolist() == [0] * 6 + [1] * 6
    assert len(np.unique(runs[:, :-1], axis=0)) == 12


def test_a_sample_of_a_large_grid_is_crossed():
    study = Study("\n".join(f"x{i}: 0 to 1" for i in range(14)))
    crossed = crossed_settings(study.region.points, [0, 5], 15)
    counts = np.unique(crossed[:, [0, 5]], axis=0, return_counts=True)[1]
    assert len(counts) == 4 and np.ptp(counts) == 0 and counts[0] > 1000


@pytest.mark.parametrize(
    ("sizes", "ratio", "message"),
    [([6, 6], 1, "at least 3 whole plots"), ([4] * 3, -1, "zero or more"), ([4, 4], 1, "12 runs")],
)
def test_bad_input(sizes, ratio, message):
    problem, points = posed(Study("a: 0 to 1\nb: 0 to 1", "quadratic"), "D", 12, True)
    with pytest.raises(InputError, match=message):
        split_plot_design(problem, points, [0], sizes, ratio)
