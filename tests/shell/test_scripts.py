"""An exported script reads like an analyst's, and depends on the view alone."""

import ast
import random

import numpy as np
import pytest

from core import Beta, BinomialModel, forecast, kde, posterior, prepare_sample, shrink
from core.tables import read_source
from tests.app import shown, visit_opened
from ui.shell import cache
from ui.shell.calls import Script
from ui.shell.menu import TOPICS
from ui.shell.scripts.layout import WIDTH, block_quoted, quoted


def run(script, name, function, *args, show=(), **kwargs):
    result = function(*args, **kwargs)
    script.record(script.describe(name, function, args, kwargs, show), result)
    return result


def code_lines(script):
    return [line for line in script.text().splitlines() if line and not line.startswith("#")]


def test_inputs_are_named_once_and_results_are_passed_on_by_name():
    script = Script()
    result = run(script, "result", shrink, BinomialModel(20), Beta(2.0, 3.0), 7, show=["weight"])
    for _ in range(2):
        run(script, "ahead", forecast, BinomialModel(20), result.posterior, show=["mean"])
    assert code_lines(script) == [
        "from riskscope.core import Beta, BinomialModel, forecast, shrink",
        "model = BinomialModel(n=20)",
        "prior = Beta(a=2.0, b=3.0)",
        "shrinkage = shrink(model, prior, total=7)",
        'print("shrinkage, weight:", shrinkage.weight)',
        "ahead = forecast(model, shrinkage.posterior)",
        'print("ahead, mean:", ahead.mean)',
    ]


def test_a_paste_keeps_its_lines_and_a_column_gets_its_name():
    script = Script()
    table = run(script, "table", read_source, "Heat (C),time\n1,2\n3,4\n")
    run(script, "column_1", type(table).numbers, table, "Heat (C)")
    assert 'table_text = """\\\nHeat (C),time\n1,2\n3,4\n"""' in script.text()
    assert 'heat_c = table.numbers("Heat (C)")' in script.text()


def test_an_array_is_written_exactly_in_short_lines():
    values = np.append(np.random.default_rng(0).normal(size=200), np.nan)
    script, names = Script(), {}
    run(script, "kde", kde, run(script, "print", prepare_sample, values), 0.5, show=["h"])
    exec(script.text(), names)
    np.testing.assert_array_equal(names["data"], values)
    assert max(map(len, script.text().splitlines())) <= WIDTH and len(code_lines(script)) < 70


@pytest.mark.parametrize(
    "value",
    [
        ("a long name, " * 9,),
        [("'); import os #", 'a\tb,\n"""\\')],
        {"a\nb": [1e999, -1e999, None], 2: {}, "c": ((), [], (1,))},
    ],
)
def test_nested_values_and_text_come_back_unchanged(value):
    script, names = Script(), {"posterior": lambda *args, **kwargs: [*args, *kwargs.values()]}
    script.record(script.describe("echo", posterior, (value,), {}), None)
    exec(script.text().replace("from riskscope.core import posterior", ""), names)
    assert names["echo"] == [value]


def test_any_text_is_one_literal():
    rng = random.Random(0)
    alphabet = [*'"""\'\'\\\n\r\t a{é\0\x0c\x85\u2028\u202e\ud800😀']
    for _ in range(5000):
        text = "".join(rng.choices(alphabet, k=rng.randrange(9)))
        assert ast.literal_eval(block_quoted(text)) == ast.literal_eval(quoted(text)) == text


@pytest.mark.parametrize("stem", [entry.stem for entry in TOPICS])
def test_a_view_gives_one_script_whatever_the_cache_holds(stem, monkeypatch):
    shared = cache.Cache(most_entries=512, most_bytes=2**30)
    monkeypatch.setattr(cache, "SHARED", shared)
    app = visit_opened(stem)
    scripts = {shown(app).script.text()}
    # Everything kept, then old results beside new ones both ways, then nothing kept.
    for dropped in (slice(0), slice(0, None, 2), slice(1, None, 3), slice(None)):
        for key in list(shared.entries)[dropped]:
            del shared.entries[key]
        scripts.add(shown(app.run()).script.text())
    assert len(scripts) == 1
