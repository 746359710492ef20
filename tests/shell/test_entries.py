"""An entry belongs to the model or data that it was typed for, and comes back with them."""

import random

import pytest

from core import Beta
from tests.app import entries, errors, load, shown, visit
from ui.shell import snapshots
from ui.shell.links import Saved, Upload
from ui.shell.state import Context, View

TABLE = "shop,successes,trials\nNorth,30,50\nSouth,4,50\nEast,9,50"


def choose(app, name, value):
    key = f"{shown(app).stem}.{name}"
    next(w for w in (*app.selectbox, *app.button_group) if w.key == key).set_value(value).run()
    return shown(app)


def prior_of(app):
    return next(a for call in shown(app).script.calls for a in call.args if isinstance(a, Beta))


@pytest.mark.parametrize("seed", range(30))
def test_each_combination_of_contexts_keeps_its_own_entries(seed):
    rng, view, expected = random.Random(seed), View(), {}
    owners = {"prior": ["model"], "h": ["data"], "cost": ["model", "data"], "level": []}
    keys = {"model": "a", "data": "a"}
    for step in range(60):
        for context, key in keys.items():
            owns = [name for name in owners if context in owners[name]]
            view.enter_context(context, Context(key, owns))
        place = {name: (name, *(keys[context] for context in owners[name])) for name in owners}
        assert view.values == {n: expected[place[n]] for n in owners if place[n] in expected}
        name = rng.choice(list(owners))
        expected[place[name]] = str(step)
        view.edit({name: str(step)})
        keys = {context: rng.choice("abc") for context in keys}


@pytest.mark.parametrize("stem", ["risk_curves", "minimax"])
def test_each_model_keeps_its_range(stem):
    app = visit(stem, low=0.1, high=0.3)
    assert choose(app, "model", "poisson").used["high"] != "0.3"
    assert choose(app, "model", "binomial").used["high"] == "0.3"


@pytest.mark.parametrize(
    ("stem", "name", "other"), [("groups", "kind", "counts"), ("arms", "model", "poisson")]
)
def test_a_paste_outlives_a_change_of_model(stem, name, other):
    app = visit(stem, {"data.source": "paste", "data.text": TABLE})
    first = shown(app).used[name]
    assert choose(app, name, other).used["data.text"] == TABLE
    assert choose(app, name, first).used["data.text"] == TABLE


def test_a_paste_is_not_replaced_by_the_example_of_another_kind():
    app = visit("groups", kind="counts", **{"data.source": "paste"})
    app.text_area[0].set_value(TABLE).run()
    assert choose(app, "kind", "rates").used["data.text"] == TABLE


@pytest.mark.parametrize("route", [["parameters"], ["quantiles"], ["flat", "parameters"]])
def test_a_prior_is_converted_between_forms_and_back(route):
    app = visit("shrinkage", prior_form="mean", prior_mean=0.2, prior_strength=50)
    for form in route:
        choose(app, "prior_form", form)
    assert (prior_of(app).a, prior_of(app).b) == pytest.approx((10, 40))
    used = choose(app, "prior_form", "mean").used
    assert (used["prior_mean"], used["prior_strength"]) == ("0.2", "50")


def test_a_choice_whose_option_has_gone_moves_on():
    app = visit("arms", arms=4, first=4, second=1, open="difference")
    app.number_input(key="arms.arms").set_value(3).run()
    assert not errors(app) and shown(app).used["first"] != "4"


def test_a_links_bad_choice_is_refused_in_the_labels_on_screen():
    message = errors(visit("shrinkage", model="cauchy"))
    assert "Binomial" in message and "binomial" not in message


def test_defaults_go_on_following_the_page_after_a_reload():
    fresh = visit("risk_curves")
    reloaded = visit("risk_curves", dict(fresh.query_params))
    for app in fresh, reloaded:
        choose(app, "loss", "log")
    assert entries(reloaded) == entries(fresh) and entries(fresh)["low"] == "0.05"


def test_a_paste_that_a_link_left_out_is_asked_for_by_its_label_and_stays_left_out():
    app = visit("bandwidth", {"data.source": "paste", "omitted": "data.text"})
    assert "**Values**" in errors(app) and "data.text" not in errors(app)
    assert not shown(app).sentence and app.query_params["omitted"] == "data.text"


def test_a_replaced_file_keeps_its_roles_by_name():
    roles = {"data.source": "upload", "data.column.values": "b"}
    app = load(visit("home"), "bandwidth", roles | {"data": b"a,b\n1,50\n2,52\n4,57"}).run()
    app.file_uploader[0].set_value(("new.csv", b"b,a\n70,1\n72,2\n79,4", "text/csv")).run()
    page = shown(app)
    assert page.used["data.column.values"] == "b" and page.used_files["data"].name == "new.csv"


def filled_view():
    view = View()
    view.enter_context("model", Context("a", ["prior"]))
    view.edit({"prior": "1", "data.text": "1\n" * 5000})
    view.enter_context("model", Context("b", ["prior"]))
    view.attach("data", Upload("mine.csv", b"x\n1"))
    return view


def test_a_snapshot_restores_the_view_but_for_later_edits():
    snapshot, view = snapshots.take(filled_view()), View()
    data = {key: text.encode() for key, text in snapshot.texts.items()}
    data |= {key: upload.data for key, upload in snapshot.files.items()}
    snapshots.restore(view, snapshot.json, data, since=0)
    assert snapshots.take(view) == snapshot

    view.load(Saved({"level": "0.9"}))
    view.edit({"h": "2"})
    snapshots.restore(view, snapshot.json, data, since=0)
    view.enter_context("model", Context("a", ["prior"]))
    assert view.values == {"prior": "1", "data.text": "1\n" * 5000, "h": "2"}


def test_data_that_the_tab_could_not_keep_are_missing_and_not_replaced():
    view = View()
    snapshots.restore(view, snapshots.take(filled_view()).json, {}, since=0)
    assert set(view.missing) == {"data", "data.text"} and not view.files
