"""Keeps Streamlit's widgets in line with the View, while messages cross on the line.

With every request the browser sends the value of every widget, and Streamlit calls any that
differs from its own a change. So a value that we have just replaced can come back as if typed.
"""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ui.shell.session import session

ECHO_SECONDS = 3.0  # nobody puts a value back sooner while the page is still catching up


def show(key: str, value: Any) -> None:
    """Make the widget `key` show `value`. Call it before the widget is drawn."""
    state = st.session_state
    if key in state and state[key] != value:
        session().replaced[key] = state[key], time.monotonic()
    elif key in state and _reported(key):
        return  # writing it again would undo what the visitor is typing
    state[key] = value


def on_change(key: str, take: Callable[[Any], None]) -> Callable[[], None]:
    """A widget's callback, which gives `take` the values that the visitor chose."""

    def changed() -> None:
        value, visit = st.session_state[key], session()
        if key in visit.replaced and value == visit.replaced[key][0]:
            recent = time.monotonic() - visit.replaced[key][1] < ECHO_SECONDS
            # The tab's own messages may leave before a widget has caught up with the address.
            from_the_tab = st.session_state.get("memory", {}).get("message")
            if from_the_tab or (recent and not visit.browser_is_current()):
                return
        take(value)

    return changed


def _reported(key: str) -> bool:
    """Whether this request held the widget. If not, it is still loading and has missed its value.

    Streamlit has no public way to ask.
    """
    run = get_script_run_ctx()
    if run is None:
        return False
    state = run.session_state._state
    return state._get_widget_id(key) in state._new_widget_state.states
