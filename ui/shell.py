"""Navigation, and the frame that every page runs in."""

from contextvars import ContextVar

import streamlit as st

from ui import browser, sharing
from ui.menu import ENTRIES, HOME
from ui.page import Page

# None outside the shell, and a page's own Page inside it. The home page has none.
_running: ContextVar[list[Page] | None] = ContextVar("running", default=None)


def serve(wanted: str | None = None) -> None:
    """Draw the menu and run the page that the address names."""
    groups: dict[str, list[st.Page]] = {}
    for entry in ENTRIES.values():
        target = st.Page(entry.path, title=entry.title, url_path=entry.stem, default=entry is HOME)
        groups.setdefault(entry.group, []).append(target)
    selected = st.navigation(groups, position="top")
    entry = ENTRIES[selected.url_path or HOME.stem]
    if wanted not in (None, entry.stem):
        st.switch_page(ENTRIES[wanted].path, query_params=st.query_params.to_dict())
    title = entry.title if entry is HOME else f"{entry.title} · Riskscope"
    st.set_page_config(page_title=title, page_icon=browser.ASSETS / "icon.svg", layout="wide")
    st.html(f"<style>{browser.STYLE}</style>")
    browser.serve_files()

    pages = [] if entry is HOME else [Page(entry)]
    token = _running.set(pages)
    try:
        if pages:
            pages[0].guarded(selected.run)
            sharing.finish(pages[0])
        else:
            selected.run()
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
