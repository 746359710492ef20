"""What holds on every page of the menu, for each of its worked examples."""

import pytest

from tests.app import assert_script_reproduces, assert_sound, shown, visit, visit_opened
from ui.parts.blocks import Table
from ui.parts.figure import Figure
from ui.parts.text import to_html
from ui.shell.browser import ASSETS
from ui.shell.menu import PAGES, TOPICS
from ui.shell.report import report_html

every_page = pytest.mark.parametrize("stem", [entry.stem for entry in TOPICS])


def test_the_menu_lists_every_page():
    assert {path.stem for path in PAGES.glob("*.py")} == {"home", *(e.stem for e in TOPICS)}


def test_home_links_to_every_page():
    assert {link.value for link in visit("home").page_link} >= {e.example for e in TOPICS}
    assert all((ASSETS / "pictures" / f"{entry.stem}.webp").exists() for entry in TOPICS)


@every_page
def test_opens_with_an_answer_a_figure_and_working(stem):
    app = visit(stem)
    page = shown(app)
    assert not app.error and not app.warning
    assert page.sentence and page.steps()
    assert page.entry.textbook and page.entry.reading and "<math" in to_html(page.symbols)
    assert any(isinstance(block, Figure) for block in page.blocks)


@every_page
def test_every_example_is_sound_and_its_script_reproduces_it(stem):
    for example in shown(visit(stem)).example_names or [None]:
        app = visit_opened(stem, {"example": example} if example else {})
        assert not shown(app).problems and not app.error, example
        assert not app.warning, (example, app.warning[0].value)
        assert_sound(app)
        assert_script_reproduces(app)


@every_page
def test_the_address_reproduces_the_view(stem):
    for example in shown(visit(stem)).example_names or [None]:
        first = visit(stem, {"example": example} if example else {})
        assert first.query_params["v"] == "2" and "example" not in first.query_params
        second = visit(stem, dict(first.query_params))
        assert not second.warning, (example, second.warning[0].value)
        assert shown(second).sentence == shown(first).sentence
        assert second.query_params == first.query_params


@every_page
def test_the_report_and_the_csv_files_build(stem):
    page = shown(visit_opened(stem))
    report = report_html(page)
    assert report.count("<figure>") == sum(isinstance(block, Figure) for block in page.blocks)
    for table in (block for block in page.blocks if isinstance(block, Table)):
        assert table.to_csv().count(b"\r\n") >= table.rows + 1
