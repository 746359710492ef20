"""The decisions page, as a visitor uses it."""

import io

import numpy as np
import openpyxl
import pytest

from tests.app import assert_sound, errors, load, shown, visit, visit_opened
from ui.decisions.inputs import EXPERIMENTS, LOSSES, edited_text
from ui.parts.blocks import Table


def table(app, title):
    tables = (block for block in shown(app).blocks if isinstance(block, Table))
    return next(each.columns for each in tables if each.title.startswith(title))


def test_opens_on_treat_test_or_wait():
    sentence = shown(visit("decisions")).sentence
    assert "Use **`lab`**" in sentence and "**9.5**" in sentence and "21.25" in sentence


def test_a_rare_illness_is_not_worth_a_test():
    app = visit("decisions", {"prior.from": "slider", "prior.probability": 0.01})
    assert "choose `wait`" in shown(app).sentence and "No experiment" in shown(app).sentence


def test_the_rankings_differ_on_the_three_questions():
    app = visit("decisions", example="questions")
    columns = table(app, "The experiments")
    assert columns["Bayes risk"][1:] == pytest.approx([1 / 5, 1 / 2, 3 / 10])
    assert columns["BPN"][1:] == pytest.approx([16 / 45, 8 / 9, 3 / 10])
    assert "Bayes risk prefers `is it 0?`" in str(shown(app).blocks)


def test_a_row_that_does_not_sum_to_one_is_named():
    app = visit("decisions", {"experiments.text": EXPERIMENTS.replace("0.15", "0.25")})
    assert "the row for 'well' in 'swab' sums to 1.1" in errors(app)


def workbook(text):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for line in text.splitlines():
        book.active.append([float(c) if c[0].isdigit() else c for c in line.split(", ")])
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(", ", "\t").encode("utf-16"),
        lambda text: text.replace(", ", ";").replace(".", ",").encode(),
        lambda text: f"My tables\n\n{text}\n\n".replace("\n", "\r\n").encode("utf-8-sig"),
        workbook,
    ],
)
def test_files_as_people_save_them(saved):
    app = visit("decisions")
    expected = shown(app).sentence
    values = {"losses": saved(LOSSES), "experiments": saved(EXPERIMENTS)}
    load(app, "decisions", values | {f"{name}.source": "upload" for name in values}).run()
    assert shown(app).sentence == expected


def test_names_stay_text():
    losses = 'state,**bold**,"=1+1",None\n<b>x</b>,1,5,9\nNA,9,5,1'
    app = visit_opened("decisions", {"losses.text": losses, "experiments.source": "none"})
    assert_sound(app)
    assert "`**bold**`" in shown(app).sentence
    assert table(app, "Risk in each")["State"] == ("<b>x</b>", "NA")


def test_fifty_states_actions_and_outcomes():
    rng, names = np.random.default_rng(0), [f"n{i}" for i in range(50)]

    def text(matrix):
        rows = [[name, *map(str, row)] for name, row in zip(names, matrix, strict=True)]
        return "\n".join(map(",".join, [["state", *names], *rows]))

    values = {"losses.text": text(rng.random((50, 50))), "experiment": "1"}
    values["experiments.text"] = text(rng.dirichlet(np.ones(50), 50))
    values["open"] = "working,bayes,experiments,minimax,admissible"
    app = load(visit("decisions"), "decisions", values).run()
    assert_sound(app)
    risks = table(app, "Risk in each")
    assert risks["Minimax rule's risk"].max() < risks["Bayes rule's risk"].max()


def test_a_grid_writes_its_edits_as_text():
    assert not errors(visit("decisions", {"losses.source": "grid", "experiments.source": "grid"}))
    columns = {"state": ["a, b", "c"], "go": ["1", "2"]}
    changes = {"edited_rows": {0: {"go": "7"}}, "deleted_rows": [1], "added_rows": [{"state": "d"}]}
    assert edited_text(columns, changes) == 'state,go\n"a, b",7\nd,\n'
