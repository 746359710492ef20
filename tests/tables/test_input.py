"""The data input says what it read, and asks where it cannot know."""

from streamlit.testing.v1 import AppTest

from tests.app import errors, question
from tests.tables.test_workbooks import workbook
from ui.shell.links import Saved, Upload
from ui.shell.state import View


def script():
    import streamlit as st

    from core.tables import Role
    from ui.parts.tables.source import data_input
    from ui.shell.menu import TOPICS
    from ui.shell.page import Page

    page = st.session_state.page = Page(TOPICS[0], st.session_state.view)

    def body():
        data = data_input(page, pasted="1\n2")
        st.session_state.numbers = data.rows([Role("x", "Column", "measurement", ["x"])])[
            "x"
        ].tolist()

    st.session_state.numbers = None
    page.guarded(body)


def given(content, **values):
    values = {f"data.{name}": value for name, value in values.items()}
    view = View()
    if isinstance(content, bytes):
        view.load(Saved(values | {"data.source": "upload"}, {"data": Upload("f", content)}))
    else:
        view.load(Saved(values | {"data.text": content}))
    app = AppTest.from_function(script, default_timeout=60)
    app.session_state.view = view
    return app.run()


def choose(app, label, value):
    return next(box for box in app.selectbox if box.label == label).set_value(value).run()


def test_a_doubt_is_a_control_and_then_part_of_the_link_and_the_script():
    app = given("x\n1,234\n5")
    assert "Decimal mark" in errors(app) and "line 2 holds '1,234'" in errors(app)
    choose(app, "Decimal mark", "comma")
    page = app.session_state.page
    assert not errors(app) and app.session_state.numbers == [1.234, 5]
    assert page.used["data.decimal"] == "comma" and 'decimal=","' in page.script.text()
    assert given("x\n1,234\n5", decimal="point").session_state.numbers == [1234, 5]


def test_one_column_or_two():
    app = given("1,5\n2,5")
    assert choose(app, "Columns are separated by", "none").session_state.numbers == [1.5, 2.5]
    assert "Which column" in question(choose(app, "Columns are separated by", "comma"))


def test_the_sheet_is_a_control():
    app = given(workbook(a=[["x"], [1], [2]], b=[["y"], [3], [4]]))
    assert app.session_state.numbers == [1, 2]
    assert choose(app, "Sheet", "b").session_state.numbers == [3, 4]
    assert 'sheet="b"' in app.session_state.page.script.text()


def test_what_was_left_out_is_in_sight_and_the_preview_is_folded():
    app = given("Title\n\n<b>k</b>;x\na;1,5\n;\nb;2\nTotal;3,5")
    caption = " ".join(caption.value for caption in app.caption)
    assert "1 line above" in caption and "1 blank line" in caption and "Total" in caption
    assert app.expander[0].label == "What was read: 2 rows, 2 columns" and not app.html
    app.session_state[f"{app.session_state.page.stem}.data.read"] = True
    preview = app.run().html[0].value
    assert "&lt;b&gt;k" in preview and ">1.5</td>" in preview


def test_bad_input_gets_a_message_beside_the_field():
    assert "line 2 holds 'abc'" in errors(given("x\nabc\ndef"))
    assert "**File**: it is empty" in errors(given(b""))
    assert "**Values**: it is empty" in errors(given(" "))
    assert "'dot' is not one of the choices" in errors(given("1\n2", decimal="dot"))


def test_new_data_forget_a_column_that_is_gone_and_a_link_does_not():
    app = given("a,b\n1,2\n3,4", **{"column.x": "b"})
    assert app.text_area[0].set_value("x,d\n5,6\n7,8").run().session_state.numbers == [5, 7]
    assert "'e' is not one of" in errors(given("x,b\n1,2\n3,4", **{"column.x": "e"}))
