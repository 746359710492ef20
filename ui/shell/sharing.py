"""What ends every page: its Python script, its address, and the Share and Export buttons."""

from typing import Any
from urllib.parse import urlencode

import streamlit as st

from core.errors import InputError
from ui.parts.text import inert, literal
from ui.shell import embedding, links
from ui.shell.interactive import interactive_html
from ui.shell.lessons import builder
from ui.shell.menu import ENTRIES, TOPICS
from ui.shell.page import Page
from ui.shell.report import report_html
from ui.shell.session import open_view, session

SHOWN_SCRIPT_CHARACTERS = 20_000


def finish(page: Page) -> dict[str, Any]:
    """Returns what the Share button needs."""
    view = page.view
    if page.sentence and not page.problems:
        page.section("python", "Python")(lambda: _script(page))
    if view.unread and not page.stopped:
        unknown = view.unread - {"open"}
        unknown |= set(view.values.get("open", "").split(",")) - {"", *page.opened}
        if unknown:
            names = ", ".join(map(literal, sorted(unknown)[:12]))
            view.notices.append(f"This view has no use for {names}, from the link or file.")
        view.unread = set()
    for notice in view.notices:
        page.notices.warning(notice)
    query = links.to_query(page.saved(view.link_files))
    session().write_address(query)
    builder.draw(page, query)
    _export(page, query)
    st.session_state.page = page  # for the tests and benchmarks, which compare what was shown
    return _share(page, query)


def open_analysis() -> None:
    """An uploader that takes a saved analysis to its page."""
    # A fresh key empties the uploader, so that the file is opened once.
    opened = st.session_state.setdefault("analyses_opened", 0)
    file = st.file_uploader("Open an analysis file", type="json", key=f"analysis.{opened}")
    if file is None:
        return
    try:
        stem, saved = links.from_analysis(file.getvalue())
        if ENTRIES.get(stem) not in TOPICS:
            raise InputError("file", f"is for a page, {stem[:60]!r}, that does not exist")
    except InputError as error:
        st.error(f"This file {inert(error.cause)}.")
        return
    st.session_state.analyses_opened += 1
    open_view(stem, saved)


def _script(page: Page) -> None:
    script = page.script.text()
    cut = "\n# … (download the script for the rest)" * (len(script) > SHOWN_SCRIPT_CHARACTERS)
    page.output.code(script[:SHOWN_SCRIPT_CHARACTERS] + cut)
    # Named apart from the page: a script called design.py could shadow a module.
    name = f"riskscope_{page.stem}.py"
    page.output.download_button("Download the script", script, name, on_click="ignore")


def _share(page: Page, query: dict[str, str]) -> dict[str, Any]:
    caveat = ""
    if "omitted" in query:
        caveat = "These data are too large for a link. Send the analysis file, under Export."
    elif page.used_files and not page.view.link_files:
        caveat = "It leaves out your uploaded file. To include that, see Export."
    return {
        "link": f"{st.context.url or page.stem}?{urlencode(query)}",
        "caveat": caveat,
        "tooLarge": "omitted" in query,
    }


def _export(page: Page, query: dict[str, str]) -> None:
    view = page.view
    menu = page.actions.popover("Export", key=f"{page.stem}.export", on_change=view.touch)
    if not menu.open:
        return
    with menu:
        st.download_button(
            "Report (HTML)",
            lambda: report_html(page),
            f"riskscope-{page.stem}.html",
            "text/html",
            on_click="ignore",
            disabled=not page.sentence,
            width="stretch",
        )
        st.download_button(
            "Analysis file (JSON), with your data",
            lambda: links.to_analysis(page.stem, page.saved(with_files=True)),
            f"riskscope-{page.stem}.json",
            "application/json",
            on_click="ignore",
            width="stretch",
        )
        _offer_interactive(page)
        if page.used_files:

            def toggled() -> None:
                view.link_files = not view.link_files
                view.touch()

            st.toggle("Put my uploaded file in the link", view.link_files, on_change=toggled)
        st.button("Build a lesson", on_click=builder.start, args=(page,), width="stretch")
        embedding.offer(page, query)
        open_analysis()


def _offer_interactive(page: Page) -> None:
    labels = {name: slider.label for name, slider in page.live_sliders.items()}
    if not labels or not page.sentence:
        return
    name = next(iter(labels))
    if len(labels) > 1:
        key, title = f"{page.stem}.interactive", "Slider for the interactive figure"
        name = st.selectbox(
            title, labels, format_func=labels.__getitem__, key=key, on_change=page.view.touch
        )
    st.download_button(
        "Interactive figure (HTML)",
        lambda: interactive_html(page, name),
        f"riskscope-{page.stem}-interactive.html",
        "text/html",
        on_click="ignore",
        width="stretch",
    )
