"""Run a page in AppTest, and check what every page must get right."""

import contextlib
import io
import json
import re
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
from streamlit.testing.v1 import AppTest

from ui.parts.blocks import Table
from ui.parts.figure import Figure
from ui.shell.links import Saved, Upload, from_query, link_to
from ui.shell.scripts.writer import Writer
from ui.shell.state import View

ROOT = Path(__file__).parents[1]


def assert_no_fault(app):
    assert not app.exception, app.exception[0].stack_trace
    if "page" in app.session_state and app.session_state["page"].fault:
        raise app.session_state["page"].fault


def visit(stem, link=None, **values):
    """The app on page `stem`, opened by a link that holds the given values."""
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
    app.switch_page(f"pages/{stem}.py")
    app.query_params.update({name: str(value) for name, value in ((link or {}) | values).items()})
    app.run()
    assert_no_fault(app)
    return app


def load(app, stem, values):
    """Ready the next run as an analysis file would, at any size. Values in bytes are uploads."""
    files = {k: Upload(f"{k}.csv", v) for k, v in values.items() if isinstance(v, bytes)}
    view = app.session_state[f"view:{stem}"] = View()
    view.load(Saved({k: str(v) for k, v in values.items() if k not in files}, files))
    app.query_params.clear()
    return app.switch_page(f"pages/{stem}.py")


def shown(app):
    """The Page of the last run: its .sentence, .blocks, .problems, .script and .steps()."""
    assert_no_fault(app)
    return app.session_state["page"]


def entries(app):
    """The values in the app's address, unpacked."""
    return from_query(dict(app.query_params)).values


def errors(app):
    """The messages that stand beside fields."""
    assert_no_fault(app)
    return " ".join(error.value for error in app.error)


def asking(app):
    """The control that asks about a table in place of the answer, or None."""
    assert not app.exception, app.exception[0].stack_trace
    return next((c for c in (*app.radio, *app.selectbox) if ".question." in (c.key or "")), None)


def question(app):
    """The question about a table, or "" if there is none."""
    control = asking(app)
    return "" if control is None else control.label


def section_names(app, stem):
    prefix = f"{stem}.section."
    return sorted(key.removeprefix(prefix) for key in app.session_state if key.startswith(prefix))


def visit_opened(stem, link=None, **values):
    """Like `visit`, with every section of this view open."""
    app = visit(stem, link, **values)
    app.query_params = link_to(entries(app) | {"open": ",".join(section_names(app, stem))})
    return app.run()


def assert_sound(app):
    """No exception, no NaN in any text, and figures that Plotly accepts and that show something."""
    page = shown(app)
    texts = [
        page.sentence,
        *(element.value for element in app.markdown),
        *(element.value for element in app.html if "<style>" not in element.value),
    ]
    for block in page.blocks:
        if isinstance(block, Figure):
            go.Figure({"data": block.data, "layout": block.layout})
            json.loads(block.to_json())
            drawn = [np.asarray(t[key]) for t in block.data for key in "xyz" if key in t]
            blank = [a for a in drawn if a.dtype.kind == "f" and a.size and np.isnan(a).all()]
            assert not blank, f"{block.title} has a trace that is all NaN"
        else:
            texts.append(block.to_html() if isinstance(block, Table) else block)
    for text in texts:
        assert not re.search(r"\bnan\b", text, re.IGNORECASE), text


def assert_script_reproduces(app):
    """Run the page's script afresh, and compare what it shows with the page's own results."""
    page = shown(app)
    writer, names = Writer(page.script.calls), {}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(writer.text, names)
    assert printed.getvalue(), "the script prints nothing"
    for call, variable in zip(page.script.calls, writer.variables, strict=True):
        for path in call.shown:
            target = f"{variable}.{path}" if path else variable
            afresh, on_page = eval(target, names), eval(target, {variable: call.result})
            assert str(afresh) == str(on_page), target
