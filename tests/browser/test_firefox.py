"""A short run in Firefox: open, drag, upload, Share, Back."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.driver import SLIDERS

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = os.environ.get("GECKODRIVER") or shutil.which("geckodriver")


@pytest.fixture
def firefox(need):
    need(FIREFOX and GECKODRIVER, "Firefox and geckodriver are not both on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as running:
        running.set_window_size(1366, 900)
        yield running


def test_open_drag_upload_share_and_go_back(firefox, url, tmp_path):
    wait = WebDriverWait(firefox, 60, ignored_exceptions=[StaleElementReferenceException])

    def find(selector):
        return wait.until(lambda _: firefox.find_element(By.CSS_SELECTOR, selector))

    def answer_after(before):
        find('html:not([data-rs-restoring]) [data-test-script-state="notRunning"]')
        wait.until(lambda _: find(".st-key-answer").text not in ("", before))
        return find(".st-key-answer").text

    file = tmp_path / "mine.csv"
    file.write_text("length\n" + "\n".join(str(i * i % 97 / 7) for i in range(60)))
    firefox.get(f"{url}/bandwidth?data.source=upload")
    find(".rs-share button")
    find('.st-key-side input[type="file"]').send_keys(str(file))
    automatic = answer_after(None)
    find(".rs-figure[data-draws]")

    pointer = webdriver.ActionChains(firefox)
    pointer.click_and_hold(find(SLIDERS)).move_by_offset(60, 0).move_by_offset(60, 0).perform()
    find(".st-key-answer .rs-preview")
    pointer.release().perform()
    wait.until(lambda _: "&h=" in firefox.current_url)
    by_hand = answer_after(automatic)

    find(".rs-share button").click()
    assert find(".rs-share input").get_attribute("value") == firefox.current_url
    firefox.back()
    assert answer_after(by_hand) == automatic
    firefox.refresh()
    assert answer_after(None) == automatic
