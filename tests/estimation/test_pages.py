"""The pages on risk curves, minimax and Stein's effect."""

import pytest

from tests.app import assert_sound, errors, shown, visit, visit_opened
from ui.parts.blocks import Table, steps_html


def tables(app):
    return " ".join(block.to_html() for block in shown(app).blocks if isinstance(block, Table))


def prose(app):
    return " ".join(block for block in shown(app).blocks if isinstance(block, str))


def test_risk_curves_open_on_four_rules():
    app = visit_opened("risk_curves")
    assert "**Minimax** has the least worst risk (0.008349)" in shown(app).sentence
    assert "**Bayes** has the least average under the prior (0.008)" in shown(app).sentence
    assert "0.21186, 0.78814" in tables(app)


@pytest.mark.parametrize("model", ["binomial", "poisson", "normal", "exponential"])
def test_every_model_takes_every_loss_that_has_a_meaning(model):
    app = visit_opened("risk_curves", model=model, n=6, rules="mle,unbiased,bayes,minimax,linear")
    for loss in ("absolute", "zero_one", "linex", "quantile", "log", "logit"):
        app.selectbox("risk_curves.loss").set_value(loss).run()
        if (loss == "logit" and model != "binomial") or (loss, model) == ("log", "normal"):
            assert "this scale needs θ to be" in errors(app)
        else:
            assert not errors(app)
            assert shown(app).script.calls[0].result.least_average == ("Bayes",)
            assert_sound(app)


def test_the_traps_are_stated():
    assert "admissible: no other rule has risk 0 at θ = 7" in prose(
        visit("risk_curves", example="constant_seven")
    )
    assert "under squared loss only" in prose(visit("risk_curves", loss="absolute"))
    assert "<td>∞</td>" in tables(visit("risk_curves", example="infinite", open="summary"))
    sentence = shown(visit("risk_curves", example="inadmissible")).sentence
    assert "Linear shrinkage **dominates** MLE and Best unbiased" in sentence


@pytest.mark.parametrize("table", ["0.25 0.75", "1/4, 3/4", "0,25; 0,75", "0.25,0.75"])
def test_a_typed_rule_is_read_as_people_write_it(table):
    app = visit("risk_curves", n=1, rules="table", table=table)
    assert "worst risk of **0.0625**" in shown(app).sentence


@pytest.mark.parametrize(
    ("stem", "values", "message"),
    [
        ("risk_curves", {"n": 2, "rules": "table", "table": "0 1"}, "must be 3 estimates"),
        ("risk_curves", {"n": 1, "rules": "table", "table": "0 half"}, "'half', for 1 success,"),
        ("risk_curves", {"high": 2}, "must be from 0 to 1"),
        ("risk_curves", {"rules": ""}, "choose at least one rule"),
        ("minimax", {"low": 0.8, "high": 0.2}, "is above the highest"),
        ("stein", {"dimension": 0}, "must be positive"),
    ],
)
def test_bad_input_is_reported_beside_its_field(stem, values, message):
    assert message in errors(visit(stem, values))


def test_minimax_opens_on_the_worked_example():
    page = shown(visit("minimax"))
    assert all(part in page.sentence for part in ("0.002066", "0.0025", "0.2917 to 0.7083"))
    assert "(x + 5)/110" in steps_html(page.steps())


def test_minimax_gives_its_bounds_and_what_they_rest_on():
    app = visit_opened("minimax", example="absolute")
    assert "**0.07364**" in shown(app).sentence
    assert all(part in prose(app) for part in ("between 0.0736401", "duality"))
    # Least favourable priors are not unique, so the count is checked against the one found.
    prior = next(
        c.result.prior for c in shown(app).script.calls if c.function.__name__ == "minimax"
    )
    assert f"weights on {len(prior.support)} points" in prose(app)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"model": "poisson"}, "**infinite**"),
        ({"model": "normal", "n": 4}, "**MLE is minimax** here, with a worst risk of **1**"),
        ({"low": 0.3, "high": 0.3}, "risk is **0**"),
        ({"n": 10**9}, "0.49602 to 0.50398"),
    ],
)
def test_minimax_in_special_cases(values, words):
    app = visit_opened("minimax", values)
    assert words in shown(app).sentence
    assert_sound(app)


def test_steins_effect_starts_at_three_means():
    assert "**1.603**" in shown(visit("stein", dimension=3, norm=0)).sentence
    assert "nothing to gain" in shown(visit("stein", dimension=2)).sentence


def test_dominance_on_part_of_the_line_says_so():
    app = visit("risk_curves", model="normal", prior_mean=100)
    assert shown(app).sentence.endswith("MLE **dominates** Bayes on this range.")


def test_rippling_curves_still_name_where_minimax_wins():
    app = visit("minimax", model="poisson", n=100, high=8, loss="absolute")
    assert "for θ from 5.78 to 8, and in some" in shown(app).sentence
