"""Arms and Groups on the summaries that other tools export.

The probabilities are integrals of the exact posteriors under flat priors, to one decimal.
"""

import numpy as np
import pytest
import scipy.stats

from core import InputError
from core.tables import half_widths, merge_rows, spread_as_sd, spread_as_se
from tests.app import assert_script_reproduces, question, shown, visit


def page(stem, text, **values):
    return visit(stem, {"data.source": "paste", "data.text": text.replace(" / ", "\n")} | values)


def result(app, name):
    assert shown(app).sentence, question(app)
    return next(call.result for call in shown(app).script.calls if call.name == name)


def test_merged_summaries_are_those_of_the_joined_samples():
    rng = np.random.default_rng(0)
    samples = [rng.normal(5, 2, size) for size in (4, 9, 6)]
    n, means, sds = np.array([(len(x), x.mean(), x.std(ddof=1)) for x in samples]).T
    merged, joined = merge_rows(["a", "", "a"]), np.concatenate(samples[::2])
    assert merged.names == ["a", "Row 2"] and merged.sums(n).tolist() == [10, 9]
    assert merged.means(means, n) == pytest.approx([joined.mean(), means[1]])
    assert merged.sds(means, sds, n) == pytest.approx([joined.std(ddof=1), sds[1]])
    estimates, errors = merged.estimates(np.array([1.0, 5, 4]), np.array([1.0, 3, 2]))
    assert (estimates[0], errors[0]) == pytest.approx((1.6, 0.8**0.5))


def test_an_interval_gives_back_the_spread_that_scipy_built_it_from():
    x = np.random.default_rng(1).normal(size=(3, 7))
    means, n = x.mean(axis=1), np.full(3, 7.0)
    ends = scipy.stats.ttest_1samp(x, 0, axis=1).confidence_interval(0.9)
    assert spread_as_sd(half_widths(means, *ends), "margin", n, 0.9) == pytest.approx(
        x.std(1, ddof=1)
    )
    assert spread_as_se(x.var(1, ddof=1), "variance", n) == pytest.approx(scipy.stats.sem(x, 1))
    with pytest.raises(InputError, match="logarithms"):
        half_widths(np.array([2.0]), np.array([1.0]), np.array([4.0]))


@pytest.mark.parametrize(
    "text",
    [
        "group,N,Mean,Std. Deviation,Std. Error Mean / A,30,50.2,5,0.913 / B,30,52.1,6,1.095",
        "group,count,mean,std,min,50%,max / A,30,50.2,5,40,50,61 / B,30,52.1,6,41,53,66",
        "group,mean,sd,patients / A,50.2,5,30 / B,52.1,6,30",
        "arm,n,SEM,mean / A,30,0.91287,50.2 / B,30,1.09545,52.1",
        "arm,n,variance,mean / A,30,25,50.2 / B,30,36,52.1",
        "arm,n,M,95% CI lower,95% CI upper / A,30,50.2,48.333,52.067 / B,30,52.1,49.8596,54.3404",
    ],
)
def test_every_form_of_spread_gives_the_typed_answer(text):
    app = page("arms", text, model="normal")
    typed = result(visit("arms", model="normal"), "result").prob_best
    assert result(app, "result").prob_best == pytest.approx(typed, abs=1e-4)
    assert_script_reproduces(app)


@pytest.mark.parametrize(
    ("text", "model", "best"),
    [
        ("arm,months,events / A,120,31 / B,115,19", "poisson", [0.937, 0.063]),
        (
            "variant,visitors,sold / A,500,20 / B,510,31 / A,480,30 / B,470,28",
            "binomial",
            [0.189, 0.811],
        ),
        (
            "variant,retained / A,True / A,False / A,False / B,True / B,True / B,False",
            "binomial",
            [0.243, 0.757],
        ),
        (",arm,seen,sold / 0,A,100,10 / 1,B,100,16", "binomial", [0.107, 0.893]),
        ("arm,wins,losses / A,10,90 / B,16,84", "binomial", [0.107, 0.893]),
    ],
)
def test_arms_need_no_click(text, model, best):
    app = page("arms", text, model=model, prior_form="flat")
    assert result(app, "result").prob_best == pytest.approx(best, abs=5e-4)


def test_a_variance_is_not_taken_for_a_standard_error():
    app = page("groups", "study,yi,vi / A,-0.9,0.25 / B,-1.6,0.04 / C,0.3,1", kind="means")
    assert result(app, "standard_errors") == pytest.approx([0.5, 0.2, 1])


def test_a_link_that_names_a_column_of_standard_errors_keeps_that_meaning():
    columns = {"data.column.estimates": "yi", "data.column.standard_errors": "vi"}
    app = page("groups", "yi,vi / -0.9,0.25 / -1.6,0.04 / 0.3,1", kind="means", **columns)
    assert result(app.run(), "standard_errors").tolist() == [0.25, 0.04, 1]
