"""The pages on the area under a curve and on integration error, as a visitor uses them."""

import numpy as np
import pytest

from tests.app import assert_sound, errors, load, shown, visit, visit_opened


def result(app, name):
    return next(call.result for call in shown(app).script.calls if call.name == name)


def pasted(text, **values):
    return visit("quadrature", {"curve": "paste", "data.text": text, **values})


def test_the_opening_interval_holds_the_truth():
    app = visit("quadrature")
    low, high = result(app, "area").interval()
    assert low < 1.0188898451843835 < high < low + 0.05
    assert "Measure next" in shown(app).sentence


def test_adding_100_moves_the_area_and_not_its_spread():
    plain = result(pasted("t,y\n7,1\n2,3\n4,8\n5,6\n3,"), "area")
    app = pasted("t;y\n2;103,0\n4;108,0\n5;106,0\n7;101,0")
    assert result(app, "area").mean == pytest.approx(plain.mean + 500)
    assert result(app, "area").sd == pytest.approx(plain.sd)


def test_the_page_says_which_prior_the_data_chose():
    for curve, prior in ("hill", "is Matérn 3/2"), ("cusp", "is Wiener"):
        assert any(prior in caption.value for caption in visit("quadrature", curve=curve).caption)


def test_too_many_nodes_to_place_is_no_error():
    app = visit("quadrature", n=150, open="nodes")
    assert not errors(app) and any("up to 100" in caption.value for caption in app.caption)


def test_a_missing_value_is_counted():
    app = pasted("t,y\n7,1\n2,3\n4,8\n3,")
    assert any("Left out 1 row" in caption.value for caption in app.caption)


def test_repeated_nodes_ask_for_a_noise_level():
    text = "t,y\n0,1\n1,2\n1,2.2\n2,1\n3,0"
    assert "give a noise level" in errors(pasted(text))
    assert "The area is" in shown(pasted(text, noise="estimated")).sentence


@pytest.mark.parametrize(
    ("text", "values", "message"),
    [
        ("1\n2\n3", {}, "two columns"),
        ("t,y\n0,1\n1,x\n2,3\n3,4", {}, "not a number"),
        ("t,y\n0,1\n1,2\n2,3", {"from": 5}, "later end"),
    ],
)
def test_bad_data_get_a_message(text, values, message):
    assert message in errors(pasted(text, **values))


def test_a_lost_variance_is_called_below_resolution():
    link = {"prior": "squared_exponential", "n": 40, "length.from": "slider", "amplitude": 1}
    app = visit_opened("quadrature", link)
    assert_sound(app)
    assert "below resolution" in shown(app).sentence
    app = visit("integration_error", prior="squared_exponential", n=40)
    assert "below resolution" in shown(app).sentence


def test_a_large_upload():
    t = np.random.default_rng(0).random(30_000)
    file = "\n".join(f"{x:.12f},{np.sin(x):.12f}" for x in t).encode()
    values = {"curve": "upload", "data": file, "prior": "wiener", "open": "methods,nodes,weights"}
    app = load(visit("quadrature"), "quadrature", values).run()
    assert_sound(app)
    assert not app.warning
    assert result(app, "area").mean == pytest.approx(np.cos(t.min()) - np.cos(t.max()))


@pytest.mark.parametrize(("layout", "variance"), [("even", 1 / 192), ("free", 1 / 243)])
def test_wiener_errors_on_four_nodes(layout, variance):
    app = visit("integration_error", layout=layout)
    assert f"**{variance**0.5:.4g}** for the trapezoid rule" in shown(app).sentence


def test_own_nodes():
    app = visit("integration_error", layout="own")
    assert result(app, "methods").sds[2] ** 2 == pytest.approx(0.009395833333333334)
