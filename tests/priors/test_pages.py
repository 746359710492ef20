"""The shrinkage, groups and arms pages."""

import numpy as np
import pytest

from tests.app import assert_sound, errors, load, shown, visit
from ui.parts.blocks import Table
from ui.parts.figure import Figure


def blocks(app, kind):
    return [block for block in shown(app).blocks if isinstance(block, kind)]


def prose(app):
    return " ".join(blocks(app, str))


def pasted(text, **more):
    return {"data.source": "paste", "data.text": text, **more}


def test_shrinkage_opens_on_the_worked_example():
    page = shown(visit("shrinkage"))
    assert all(part in page.sentence for part in ("**0.36**", "**80%**", "0.35", "5 trials"))
    formulas = " ".join(line for step in page.steps() for line in step.formulas)
    for part in ("Beta(9, 16)", "0.8 × 0.35 + 0.2 × 0.4 = 0.36", "0.00886154", "0.094136"):
        assert part in formulas


def test_values_give_the_same_answer_as_their_summary():
    summary = shown(visit("shrinkage", model="poisson")).sentence
    values = pasted("3\n1\nNA\n4\n2\n4", model="poisson")
    assert shown(visit("shrinkage", values)).sentence == summary


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"successes": 21}, "**Successes**: must be at most the 20 trials"),
        ({"model": "poisson", "total": -1}, "**Total count**: must be at least 0"),
        (pasted("1\n0\n2.5", model="poisson"), "must be a whole number, got 2.5 at line 3"),
        ({"prior_form": "haldane", "successes": 0}, "**Prior**: the posterior is improper"),
        ({"prior_form": "quantiles", "prior_low": 0.5}, "above the lower value 0.5"),
    ],
)
def test_shrinkage_reports_bad_input_beside_its_field(link, message):
    assert message in errors(visit("shrinkage", link))


def test_the_summary_holds_the_zero_one_action_and_both_pieces_of_a_u_shape():
    actions = blocks(visit("shrinkage", open="summary"), Table)[1].columns["Value"]
    assert actions[2] == pytest.approx(0.35233, abs=1e-5)
    app = visit("shrinkage", open="summary", n=0, successes=0, prior_form="jeffreys")
    assert blocks(app, Table)[0].columns["To"][-2:] == pytest.approx([0.46077045, 1])


def test_a_conflict_is_named_and_a_robust_prior_gives_way():
    link = {"successes": 13, "prior_mean": 0.15, "prior_strength": 40}
    assert "conflict" in shown(visit("shrinkage", link)).sentence
    assert "**0.6348**" in shown(visit("shrinkage", link, mix_weight=0.2)).sentence


def test_sensitivity_and_planning_state_their_numbers():
    text = prose(visit("shrinkage", open="sensitivity,planning", threshold=0.3, cost=1e-4))
    # (7 + 5m)/25 = 0.3 at m = 0.1, and 0.2/(5 + n) + n/10⁴ is least at n = 40.
    assert "its mean passes **0.1**" in text and "**40 observations**" in text


def test_groups_opens_on_the_scored_batters():
    sentence = shown(visit("groups")).sentence
    assert all(part in sentence for part in ("Roberto Clemente", "0.0753", "James-Stein: 0.0215"))


def test_groups_without_spread_say_so():
    assert "no spread beyond chance" in shown(visit("groups", example="no_spread")).sentence


def test_groups_keep_their_names_past_missing_and_empty_rows():
    text = "id,trials,wins\n101,20,2\n102,NA,3\n103,0,0\n104,40,30\n105,20,9"
    app = visit("groups", pasted(text, open="table,spread,doubt"))
    assert_sound(app)
    table = blocks(app, Table)[0].columns
    assert table["Group"] == ["104", "105", "103", "101"] and table["Raw"] == [
        0.75,
        0.45,
        None,
        0.1,
    ]


def test_many_groups_are_drawn_in_a_small_figure():
    rng = np.random.default_rng(0)
    wins = rng.binomial(50, rng.beta(4, 9, 50_000))
    table = "\n".join(["wins,trials", *(f"{count},50" for count in wins)]).encode()
    app = load(visit("groups"), "groups", {"data.source": "upload", "data": table}).run()
    assert "50,000 groups" in shown(app).sentence
    assert len(blocks(app, Figure)[0].to_json()) < 20_000


def test_arms_opens_on_the_worked_example():
    sentence = shown(visit("arms")).sentence
    assert all(part in sentence for part in ("**`B`**", "89.3%", "0.00248", "0.0613"))
    assert "Choose **`A`**" in shown(visit("arms", better="lower")).sentence


def test_arms_without_data_tie():
    link = {f"arm.{arm}.{role}": 0 for arm in "AB" for role in ("totals", "n")}
    assert "nothing to choose" in shown(visit("arms", link)).sentence


def test_an_arms_fault_stands_beside_that_arm():
    assert "**B: successes**" in errors(visit("arms", {"arm.B.totals": 101}))


def test_observations_by_arm_give_the_same_answer_as_totals():
    rows = ["A,1"] * 10 + ["A,0"] * 90 + ["B,1"] * 16 + ["B,0"] * 84
    app = visit("arms", pasted("\n".join(["arm,converted", *rows])))
    assert shown(app).sentence.startswith(shown(visit("arms")).sentence)


def test_a_fractional_exposure_enters_the_rate():
    table = blocks(visit("arms", model="poisson"), Table)[0]
    assert table.columns["Mean"] == pytest.approx([32 / 12, 20 / 11.5])
