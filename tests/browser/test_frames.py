"""A drag is drawn from frames that the browser keeps, on the page and in an exported file."""

from playwright.sync_api import expect

from tests.browser.driver import SLIDERS, answer, download, drag, open_tab, query, settle
from tests.browser.line import Line

TRACES = "JSON.stringify([...document.querySelectorAll('.js-plotly-plot')].at(-1).data)"


def test_frames_are_fetched_only_when_a_hand_comes_near(browser, url):
    tab, sent = browser.new_context().new_page(), []
    tab.on("websocket", lambda socket: socket.on("framesent", lambda data: sent.append(data)))
    tab.goto(f"{url}/shrinkage")
    settle(tab)
    assert not any(b"wanted" in message for message in sent)
    tab.locator(SLIDERS).first.hover()
    tab.wait_for_timeout(300)
    settle(tab)
    assert any(b"wanted" in message for message in sent)


def test_a_drag_over_known_stops_needs_no_server(browser, url):
    with Line(url, round_trip=0) as line:
        tab = open_tab(browser, f"{line.url}/shrinkage")
        drag(tab, seconds=1, release=False)
        tab.wait_for_selector(".st-key-answer .rs-preview")
        settle(tab)
        line.delay = 3
        track, sentences = tab.locator(SLIDERS).first.bounding_box(), set()
        for share in (0.1, 0.5, 0.9):
            tab.mouse.move(track["x"] + share * track["width"], track["y"] + 10)
            tab.wait_for_timeout(300)
            sentences.add(answer(tab))
        assert len(sentences) == 3


def test_each_arrow_key_press_changes_the_value(browser, url):
    tab = open_tab(browser, f"{url}/minimax?n=2")
    for _ in range(4):
        tab.get_by_role("slider", name="Sample size n").press("ArrowRight")
    settle(tab)
    assert query(tab)["n"] == "6"


def test_sliders_and_answer_stay_in_sight_and_a_sections_figure_follows(browser, url):
    tab = open_tab(browser, f"{url}/risk_curves?open=working,crossings")
    tab.locator(".js-plotly-plot").last.scroll_into_view_if_needed()
    expect(tab.locator(".st-key-sliders.rs-pinned")).to_be_in_viewport(ratio=1)
    expect(tab.locator(".st-key-answer")).to_be_in_viewport(ratio=1)
    drawn = tab.evaluate(TRACES)
    drag(tab, seconds=0.3, release=False)
    tab.wait_for_function(f"(drawn) => {TRACES} != drawn", arg=drawn)


def test_the_interactive_figure_works_offline(browser, url, tmp_path):
    tab = open_tab(browser, f"{url}/shrinkage")
    tab.get_by_role("button", name="Export").click()
    settle(tab)
    file = tmp_path / "figure.html"
    file.write_bytes(download(tab, tab.get_by_role("button", name="Interactive figure")))
    reader = browser.new_context(offline=True).new_page()
    reader.goto(file.as_uri())
    expect(reader.locator(".scatterlayer .trace").first).to_be_attached()
    assert answer(reader) == answer(tab)

    drawn = reader.evaluate(TRACES)
    tab.keyboard.press("Escape")
    for each in reader, tab:
        each.get_by_role("slider").first.press("ArrowRight")
    settle(tab)
    assert answer(reader) == answer(tab) and reader.evaluate(TRACES) != drawn
