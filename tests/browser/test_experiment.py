"""An experiment's trip through the browser: the plan, its sheet, and the profiler."""

from core.tables import read_source
from tests.browser.driver import answer, download, drag, open_tab, settle, upload

PREDICTION = "document.querySelector('.js-plotly-plot').layout.annotations[0].text"


def test_the_downloaded_sheet_alone_gives_the_best_settings(browser, url):
    tab = open_tab(browser, f"{url}/experiment?example=constrained")
    book = download(tab, tab.get_by_role("button", name="Run sheet for Excel"))
    sheet = read_source(book).frame
    sheet["response"] = sheet["heat"] + sheet["time"] + sheet["run"] % 3 / 100
    tab = open_tab(browser, f"{url}/design_results?sheet.source=upload")
    upload(tab, "sheet.csv", sheet.to_csv(index=False).encode())
    assert "heat = 200 and time = 25" in answer(tab) and "a constraint" in answer(tab)


def test_the_prediction_follows_a_drag(browser, url):
    tab = open_tab(browser, f"{url}/design_results")
    before = tab.evaluate(PREDICTION)
    drag(tab, seconds=1, release=False)
    tab.wait_for_function(f"before => {PREDICTION} != before", arg=before, timeout=30_000)
    tab.mouse.up()
    settle(tab)
    assert tab.evaluate(PREDICTION) != before
