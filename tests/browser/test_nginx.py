"""The nginx configuration of the manual, for real: two replicas under a prefix, on loopback."""

import contextlib
import os
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.browser import driver
from tests.browser.driver import answer, download, drag, draws, settle, share, upload

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
TEMPORARY = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]


@pytest.fixture
def proxy(need, tmp_path, monkeypatch):
    need(NGINX, "nginx is not installed")
    monkeypatch.setenv("STREAMLIT_SERVER_COOKIE_SECRET", "shared by the replicas")
    with contextlib.ExitStack() as stack:
        site = (driver.ROOT / "docs/hosting/nginx.conf").read_text(encoding="utf-8")
        for documented in ("127.0.0.1:8501", "127.0.0.1:8502"):
            replica, _ = stack.enter_context(driver.server(prefix="riskscope"))
            site = site.replace(documented, urlsplit(replica).netloc)
        address = f"127.0.0.1:{driver.free_port()}"
        site = site.replace("127.0.0.1:8080", address).replace("/var/log/nginx", str(tmp_path))
        site = site.replace("add_header", "add_header Replica $upstream_addr; add_header")
        paths = "".join(f"{kind}_temp_path {tmp_path / kind};" for kind in TEMPORARY)
        main = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
        (tmp_path / "nginx.conf").write_text(f"{main} http {{ {paths}\n{site} }}")
        command = [NGINX, "-c", tmp_path / "nginx.conf", "-e", tmp_path / "errors.log"]
        stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)
        driver.wait_for(f"http://{address}/riskscope/_stcore/health")
        yield f"http://{address}/riskscope"


def tabs_on_both_replicas(browser, proxy):
    found = {}
    for _ in range(40):
        tab = browser.new_context(viewport=driver.LAPTOP).new_page()
        found[tab.goto(f"{proxy}/_stcore/health").headers["replica"]] = tab
        if len(found) == 2:
            break
    return found.values()


def test_a_link_made_on_one_replica_opens_on_the_other(browser, proxy, tmp_path):
    first, second = tabs_on_both_replicas(browser, proxy)
    first.goto(f"{proxy}/bandwidth?data.source=upload")
    settle(first)
    values = "\n".join(f"{i * i % 9973 / 7:.3f}" for i in range(1500))
    upload(first, "mine.csv", values.encode())
    before, drawn = answer(first), draws(first)
    drag(first, seconds=1, release=False)
    first.locator(".st-key-answer .rs-preview").wait_for()
    first.mouse.up()
    settle(first)
    assert answer(first) != before and draws(first) > drawn

    first.get_by_role("button", name="Export").click()
    assert b"mine.csv" in download(first, first.get_by_role("button", name="Analysis file (JSON)"))
    first.get_by_text("Put my uploaded file in the link", exact=True).click()
    settle(first)
    first.keyboard.press("Escape")
    _, link = share(first)
    assert link.startswith(f"{proxy}/bandwidth?") and len(link) > 5_000
    second.goto(link)
    settle(second)
    assert answer(second) == answer(first)
    assert "packed" not in (tmp_path / "riskscope.log").read_text()
