import csv
import io

import numpy as np
import pytest

from ui.parts.blocks import Step, Table, steps_html
from ui.parts.figure import Figure
from ui.parts.text import inert, literal, near, num, percent, to_html

HOSTILE = '<img src=x onerror="go()"> ![a](b) `c` **d**'


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (0.094136, "0.09414"),
        (-2.5e-9, "−2.5e-9"),
        (1e9, "1,000,000,000"),
        (999.96, "1,000"),
        (3e15, "3e15"),
        (np.inf, "∞"),
        (None, "—"),
    ],
)
def test_numbers(value, text):
    assert num(value) == text


def test_close_numbers_get_the_digits_that_part_them():
    assert near(0.349970438, 1.5e-5) == "0.3499704"
    assert near(1_700_000_000.26, 0.4) == "1,700,000,000.26"
    assert [percent(p) for p in (0.8, 0.892880, 0.99999, 1)] == ["80%", "89.3%", "99.999%", "100%"]


def test_users_text_stays_text():
    assert literal(HOSTILE).count("`") == 2 and literal("") == "` `"
    assert inert("got ![a](b) and www.a.b or :smile:") == "got `![a](b)` and `www.a.b` or `:smile:`"
    figure = Figure("t", HOSTILE, "y")
    figure.line([0], [0], HOSTILE, None)
    figure.vline(0, HOSTILE)
    steps = steps_html([Step("t", literal(HOSTILE), [HOSTILE])])
    table = Table(HOSTILE, {HOSTILE: [HOSTILE]}).to_html()
    for markup in (figure.to_json(), steps, table, to_html(f"**{literal(HOSTILE)}**")):
        assert "<img" not in markup and "&lt;img" in markup
    assert "<strong>d" not in steps


def test_csv_keeps_numbers_whole_and_formulas_as_text():
    table = Table("t", {"=a": ["=1+1", " @x", "b,c", None], "x": np.array([-0.1, 1 / 3, 2, 3])})
    rows = list(csv.reader(io.StringIO(table.to_csv().decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=a", "'=1+1", "' @x", "b,c", ""]
    assert [float(row[1]) for row in rows[1:]] == [-0.1, 1 / 3, 2, 3]
