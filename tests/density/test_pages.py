"""The bandwidth page and the page on bias and variance."""

import numpy as np
import pytest

from tests.app import assert_script_reproduces, assert_sound, errors, load, shown, visit
from tests.app import visit_opened as opened
from ui.parts.blocks import Table, steps_html

SPILLING = [0] * 6 + [5, 6, 7, 9]


def pasted(rows, **more):
    return {"data.source": "paste", "data.text": "\n".join(map(str, rows)), **more}


def estimate(app):
    return next(call.result for call in shown(app).script.calls if call.name == "estimate")


def remarks(app):
    return " ".join(block for block in shown(app).blocks if isinstance(block, str))


def test_opens_on_old_faithful_with_sheather_jones():
    assert shown(visit("bandwidth")).sentence == (
        "With **h = 0.1397** (Sheather-Jones), the estimate has **2 modes**, at 1.9 and 4.46."
    )


def test_small_modes_are_told_from_main_ones_unless_all_are_noise():
    assert (
        "**1 main mode**, at 0, and 1 small one"
        in shown(visit("bandwidth", example="outlier")).sentence
    )
    assert "modes**, the highest at" in shown(visit("bandwidth", h=0.01)).sentence


def test_the_five_point_example_shows_its_sums():
    page = shown(visit("bandwidth", example="five_points", open="weights"))
    assert "At x = 3 it is **0.2905**" in page.sentence
    working = steps_html(page.steps())
    assert "0.211877, 0.386668, 0.371855, 0.182649, 0.009094" in working
    assert "1.162143/(5 × 0.8) = 0.290536" in working and "= 0.25<" in working
    assert next(block for block in page.blocks if isinstance(block, Table)).rows == 5


def test_a_new_kernel_keeps_the_smoothing_and_a_link_keeps_its_h():
    app = visit("bandwidth", h=0.2)
    app.selectbox(key="bandwidth.kernel").set_value("epanechnikov").run()
    assert estimate(app).h == pytest.approx(0.2 * 2.2138, rel=1e-4)
    assert estimate(visit("bandwidth", dict(app.query_params))).h == estimate(app).h
    app.selectbox(key="bandwidth.example").set_value("five_points").run()
    assert estimate(app).h == 0.8


def test_a_bandwidth_set_by_hand_stays_with_its_data():
    app = visit("bandwidth", {"data.source": "paste", "data.text": "1 2 4 7", "h": 0.8, "at": 3})
    app.text_area[0].set_value("2 3 5 9").run()
    assert estimate(app).h != 0.8 and shown(app).used["at"] == ""
    app.text_area[0].set_value("1 2 4 7").run()
    assert estimate(app).h == 0.8 and shown(app).used["at"] == "3"


def test_it_says_what_is_missing_or_out_of_view():
    app = visit("bandwidth", pasted(["x", *np.linspace(-2, 2, 41), "NA", 1e6]))
    assert "missing: 1 row" in remarks(app)
    assert "Out of view to the right: 1 value (2.4%), as far as 1,000,000" in remarks(app)


def test_it_points_out_a_spill_below_zero():
    assert "No value is negative, yet 30%" in remarks(visit("bandwidth", pasted(SPILLING)))
    assert "negative" not in remarks(visit("bandwidth", pasted(SPILLING, low=0)))


def test_a_constant_is_a_point_mass():
    app = visit("bandwidth", pasted([7] * 5))
    assert "point mass at 7" in shown(app).sentence and not app.warning


def test_rounded_data_are_offered_bars():
    app = visit("bandwidth", pasted([1, 2, 3, 4, 5, 6] * 100))
    assert "**h = 0.5** (half the rounding step)" in shown(app).sentence
    app.toggle(key="bandwidth.bars").set_value(True).run()
    bars = shown(app).blocks[0].data[0]
    assert bars["y"][bars["y"] > 0] == pytest.approx([1 / 6] * 6)


def test_an_upload_with_groups_weights_and_live_names():
    rng = np.random.default_rng(0)
    rows = [f"{rng.normal(5 * (i % 2))},{['**a**', '<b>'][i % 2]},{1 + i % 3}" for i in range(200)]
    columns = {"data.column.groups": "g", "data.column.weights": "w", "data.source": "upload"}
    file = "\n".join(["x,g,w", *rows, "3,lone,1"]).encode()
    app = load(visit("bandwidth"), "bandwidth", columns | {"data": file}).run()
    assert "for `**a**`" in shown(app).sentence and "`lone` is a point mass" in remarks(app)
    names = [trace["name"] for trace in shown(app).blocks[0].data if trace["showlegend"]]
    assert names == ["**a**", "&lt;b&gt;"]


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"low": 2}, "must hold all the data, but 1.6 lies outside"),
        ({"h": -1}, "must be positive"),
        (pasted([1, 2, -3], scale="log"), "needs positive values, got -3"),
        (pasted(["x", 1, 2, "oops", 4, 5]), "oops"),
    ],
)
def test_bad_input_is_reported_beside_its_field(link, message):
    assert message in errors(visit("bandwidth", link))


@pytest.mark.parametrize(
    "link",
    [
        {"scale": "log", "adaptive": 1, "low": 1.6, "kernel": "uniform", "at": 2},
        {"scale": "log_axis", "high": 6, "at": 2, "whole_range": 1},
        {"h": 1e-9},
        {"h": 1e6, "low": 0, "high": 6, "kernel": "biweight"},
        pasted(1.7e9 + np.linspace(0, 1, 30) ** 2),
        pasted([0, 1]),
    ],
)
def test_unusual_views_open_every_section(link):
    app = opened("bandwidth", link)
    assert not app.warning
    assert_sound(app)
    assert_script_reproduces(app)


def test_bias_and_variance_trade_places():
    assert "**0.007451**" in shown(visit("bias_variance")).sentence
    assert "0% squared bias and 100% variance" in shown(visit("bias_variance", h=0.05)).sentence
    assert "100% squared bias" in shown(visit("bias_variance", h=2)).sentence
    text = remarks(visit("bias_variance", open="kernels"))
    assert all(figure in text for figure in ("0.9512", "4.08%", "**1.6125**", "**3.6**"))


def test_a_block_of_numbers_can_be_one_sample():
    app = visit("bandwidth", pasted(["12 15 18", "13 17 19"]) | {"data.column.values": "all"})
    assert estimate(app).sample.values.tolist() == [12, 15, 18, 13, 17, 19]
    assert_script_reproduces(app)


def test_row_numbers_are_not_taken_for_the_sample():
    app = visit("bandwidth", pasted(["id,x", *(f"{n},{n * n}" for n in range(1, 9))]))
    assert estimate(app).sample.extremes == (1, 64)
