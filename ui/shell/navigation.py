"""Navigation, and the frame that every page runs in."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any
from urllib.parse import parse_qsl

import streamlit as st

from ui.shell import browser, latency, sharing
from ui.shell.menu import ENTRIES, HOME, TOPICS
from ui.shell.page import Page
from ui.shell.preview import Preview
from ui.shell.state import view_of

# None outside the shell, and a page's own Page inside it. The home page has none.
_running: ContextVar[list[Page] | None] = ContextVar("running", default=None)


def serve(wanted: str | None = None) -> None:
    """Draw the menu and run the page that the address names."""
    # Streamlit serves its default page at "/" alone, so "/home" takes an entry of its own.
    groups = {
        "": [
            st.Page(HOME.path, title=HOME.title, url_path="start", default=True),
            st.Page(HOME.path, url_path=HOME.stem, visibility="hidden"),
        ]
    }
    for entry in TOPICS:
        target = st.Page(entry.path, title=entry.title, url_path=entry.stem)
        groups.setdefault(entry.group, []).append(target)
    selected = st.navigation(groups, position="top")
    entry = ENTRIES[selected.url_path or HOME.stem]
    if wanted not in (None, entry.stem):
        st.switch_page(ENTRIES[wanted].path, query_params=st.query_params.to_dict())
    title = entry.title if entry is HOME else f"{entry.title} · Riskscope"
    st.set_page_config(page_title=title, page_icon=browser.ASSETS / "icon.svg", layout="wide")
    st.html(f"<style>{browser.STYLE}</style>")
    browser.serve_files()
    latency.tune()

    first_page = st.session_state.setdefault("first_page", entry.stem)
    if entry is HOME:
        _run([], selected.run)
        return
    view = view_of(entry.stem)
    # A reload starts a new session, in which the other pages get their links back from the tab.
    recall = entry.stem != first_page and view.untouched and not view.runs and not st.query_params
    view.follow_address()
    page = Page(entry, view)
    page.guarded(lambda: _run([page], selected.run))
    share = sharing.finish(page) | {"recall": recall}
    with page.share_place:
        _channel(page, share, iter([True]))


@st.fragment
def _channel(page: Page, share: dict[str, Any], with_page: Iterator[bool]) -> None:
    """The Share button. A drag talks through it, so that nothing else is run or redrawn."""
    move = st.session_state.get("share", {}).get("move") or {}
    slider = page.live_sliders.get(str(move.get("name")))
    if not next(with_page, False) and slider:
        changes = {move["name"]: str(move.get("text")), **slider.sets}
        preview = Preview(page, changes, slider.section)
        preview.guarded(lambda: _run([preview], lambda: exec(_code(page.entry.path), {})))
        # The stamp makes every reply differ; the browser would not hear of an identical one.
        share = share | {"preview": preview.content(), "stamp": move.get("stamp")}
    events = dict.fromkeys(["on_move_change", "on_recalled_change"], lambda: None)
    recalled = browser.mount("share", "share", share, width="content", **events).get("recalled")
    if recalled and page.view.untouched:
        page.view.open_link(dict(parse_qsl(str(recalled), keep_blank_values=True)))
        page.view.touch()
        st.rerun()


@cache
def _code(path: Path) -> CodeType:
    return compile(path.read_bytes(), path, "exec")


def _run(pages: list[Page], script: Callable[[], None]) -> None:
    token = _running.set(pages)
    try:
        script()
    finally:
        _running.reset(token)


def enter(stem: str) -> list[Page]:
    """Make sure of the shell: a cold server runs a deep link's page without app.py."""
    running = _running.get()
    if running is None:
        serve(stem)
        st.stop()
    return running


def open_page(stem: str) -> Page:
    """The first line of every page."""
    return enter(stem)[0]
