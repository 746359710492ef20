"""Each page, by deep link: move a control, and upload a CSV if it takes one."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    LAPTOP,
    PHONE,
    answer,
    arrive,
    drag,
    open_tab,
    server,
    settle,
    upload,
)
from ui.shell.menu import TOPICS

TRACES = "JSON.stringify(document.querySelector('.js-plotly-plot').data)"
RUNS = "\n".join(f"{h},{t},{s}" for h in (150, 175, 200) for t in (10, 20, 30) for s in (100, 300))
YIELDS = "\n".join(
    f"{150 + i % 2 * 50},{10 + i // 2 % 2 * 30},{'AB'[i // 4]},{i * i}" for i in range(8)
)

# The query that shows the uploader, the file, and something that the answer must then say.
UPLOADS = {
    "shrinkage": ("data.source=upload", "won\n1\n0\n1\n1\n1", "0.6"),
    "groups": ("data.source=upload", "shop,sold,seen\nNorth,30,50\nSouth,4,50\nEast,9,50", "North"),
    "arms": ("data.source=upload", "arm,sold,seen\nRed,10,100\nBlue,16,100", "89.2%"),
    "bandwidth": ("data.source=upload", "value\n7\n7\n7", "7"),
    "experiment": ("model=main&made.source=upload", "heat,time,catalyst\n150,10,A", "runs"),
    "design_score": ("model=main&design.source=upload", f"heat,time,speed\n{RUNS}", "18 runs"),
    "design_results": (
        "model=main&sheet.source=upload",
        f"heat,time,catalyst,response\n{YIELDS}",
        "time = 40",
    ),
    "decisions": (
        "losses.source=upload&experiments.source=none",
        "state,prior,stay,go\nrain,0.5,1,9\nsun,0.5,3,0",
        "stay",
    ),
    "quadrature": ("curve=upload", "t,y\n0,100\n1,102\n2,104.1\n3,106\n4,108", "416"),
}


@pytest.mark.parametrize("entry", TOPICS, ids=lambda entry: entry.stem)
def test_page(browser, url, entry):
    tab = open_tab(browser, f"{url}/{entry.stem}")
    expect(tab.locator("h1")).to_have_text(entry.question)
    expect(tab.get_by_test_id("stTopNavSection").first).to_be_attached()
    figure = tab.locator(".js-plotly-plot").first.bounding_box()
    assert figure["y"] + figure["height"] <= LAPTOP["height"]

    before = answer(tab)
    if tab.locator(".st-key-sliders .rs-slider").count():
        drawn = tab.evaluate(TRACES)
        drag(tab, seconds=0.3, release=False)
        tab.wait_for_function(f"(drawn) => {TRACES} != drawn", arg=drawn)
        tab.mouse.up()
        settle(tab)
    else:
        tab.get_by_role("combobox", name="Example").click()
        tab.get_by_role("option").nth(1).click()
        settle(tab)
        assert answer(tab) != before
    assert not tab.get_by_test_id("stAlert").count()

    tab.set_viewport_size(PHONE)
    main = "document.querySelector('[data-testid=stMain]')"
    tab.wait_for_function(f"{main}.scrollWidth <= {main}.clientWidth")

    if entry.stem in UPLOADS:
        query, table, expected = UPLOADS[entry.stem]
        tab = open_tab(browser, f"{url}/{entry.stem}?{query}")
        if (fold := tab.get_by_test_id("stAlert").locator("strong")).count():
            tab.locator("summary").filter(has_text=fold.inner_text()).click()
        upload(tab, "mine.csv", table.encode())
        assert expected in answer(tab) and answer(tab) != before


def test_a_deep_link_opens_on_a_server_that_has_had_no_visitor(browser):
    with server() as (url, _):
        tab = open_tab(browser, f"{url}/minimax?n=100")
        assert "0.002066" in answer(tab)
        expect(tab.get_by_test_id("stTopNavSection").first).to_be_attached()


@pytest.mark.parametrize("address", ["", "home"])
def test_home_leads_into_an_example(browser, url, address):
    tab = open_tab(browser, f"{url}/{address}")
    tab.get_by_role("link", name=TOPICS[0].example).click()
    arrive(tab, TOPICS[0].stem)
    assert answer(tab) == answer(open_tab(browser, f"{url}/{TOPICS[0].stem}"))


def test_an_empty_upload_gets_a_message_beside_the_field(browser, url):
    tab = open_tab(browser, f"{url}/bandwidth?data.source=upload")
    upload(tab, "empty.csv", b"")
    expect(tab.locator(".st-key-side").get_by_test_id("stAlert")).to_contain_text("empty")
