"""Links, analysis files and exports, from one visitor to another."""

from playwright.sync_api import expect

from tests.browser.driver import (
    answer,
    download,
    go_to,
    open_tab,
    query,
    settle,
    share,
    type_into,
    upload,
)

SMALL = b"secret_column\n" + "\n".join(str(i * i % 97 / 7) for i in range(60)).encode()
LARGE = " ".join(str(i * i % 9973 / 7) for i in range(2500))


def open_export(tab):
    tab.get_by_role("button", name="Export").click()
    settle(tab)


def test_share_copies_a_link_that_opens_the_same_view(browser, url):
    tab = open_tab(browser, f"{url}/shrinkage", permissions=["clipboard-read", "clipboard-write"])
    type_into(tab, "Successes", "13")
    said, link = share(tab)
    assert "copied" in said and tab.evaluate("navigator.clipboard.readText()") == link
    other = open_tab(browser, link)
    assert answer(other) == answer(tab) and query(other) == query(tab)


def test_a_page_switch_keeps_entries_and_uploads(browser, url):
    tab = open_tab(browser, f"{url}/bandwidth?data.source=upload")
    upload(tab, "mine.csv", SMALL)
    density = answer(tab)
    go_to(tab, "shrinkage")
    type_into(tab, "Successes", "13")
    estimate = answer(tab)
    go_to(tab, "bandwidth")
    assert answer(tab) == density
    go_to(tab, "shrinkage")
    assert answer(tab) == estimate
    tab.reload()
    settle(tab)
    assert answer(tab) == estimate


def test_a_reload_keeps_the_entries_of_other_pages(browser, url):
    tab = open_tab(browser, f"{url}/shrinkage?successes=13")
    go_to(tab, "minimax")
    tab.reload()
    settle(tab)
    go_to(tab, "shrinkage")
    expect(tab.get_by_role("spinbutton", name="Successes")).to_have_value("13")
    tab.get_by_role("link", name="Riskscope").last.click()
    tab.get_by_role("link", name="18 successes in 20").click()
    expect(tab.locator(".st-key-answer")).to_contain_text("0.80")


def test_an_upload_reaches_another_visitor_only_when_asked(browser, url):
    tab = open_tab(browser, f"{url}/bandwidth?data.source=upload")
    upload(tab, "mine.csv", SMALL)
    said, link = share(tab)
    assert "leaves out your uploaded file" in said
    other = open_tab(browser, link)
    assert "secret" not in other.content() and not other.locator(".st-key-answer").count()
    upload(other, "mine.csv", SMALL.replace(b"secret", b"public").replace(b"\n1", b"\n5"))
    assert "secret" not in other.content() and answer(other) != answer(tab)

    open_export(tab)
    tab.get_by_text("Put my uploaded file in the link", exact=True).click()
    settle(tab)
    assert answer(open_tab(browser, tab.url)) == answer(tab)


def test_data_too_large_for_a_link_travel_as_an_analysis_file(browser, url):
    tab = open_tab(browser, f"{url}/bandwidth?data.source=paste")
    type_into(tab, "Values", LARGE)
    said, link = share(tab)
    assert "too large" in said and link is None
    expect(open_tab(browser, tab.url).get_by_text("too large for the link").first).to_be_visible()

    open_export(tab)
    analysis = download(tab, tab.get_by_role("button", name="Analysis file (JSON)"))
    other = open_tab(browser, url)
    upload(other, "analysis.json", analysis, label="Open an analysis file")
    assert answer(other) == answer(tab)


def test_figures_tables_and_the_report_download(browser, url, tmp_path):
    tab = open_tab(browser, f"{url}/shrinkage?successes=7&open=summary")
    assert b"Posterior" in download(tab, tab.get_by_role("button", name="SVG").first)
    assert download(tab, tab.get_by_role("button", name="PNG").first).startswith(b"\x89PNG")
    assert b"0.36" in download(tab, tab.get_by_role("button", name="CSV").first)

    open_export(tab)
    report = tmp_path / "report.html"
    report.write_bytes(download(tab, tab.get_by_role("button", name="Report")))
    reader = browser.new_context(offline=True).new_page()
    reader.goto(report.as_uri())
    expect(reader.locator(".scatterlayer .trace").first).to_be_attached()
    assert answer(reader) == answer(tab)
    expect(reader.locator(".rs-steps")).to_contain_text("0.8")
