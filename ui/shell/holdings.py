"""The memory that visitors' data take: one cap on all of it, and its return when a session ends."""

import ctypes
import gc
import os
import platform
import threading
import time
import weakref
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ui.shell.cache import Cache
from ui.shell.state import View

CAP_BYTES = int(os.environ.get("RISKSCOPE_DATA_MB", 4096)) * 2**20
RESULT_BYTES = 1024 * 2**20  # for one visitor
EXPANSION = 4  # a table's numbers and first results take about three times its text again
SWEEP_SECONDS = 20


@dataclass(eq=False)
class Holdings:
    """One session's data: the bytes of each page's pastes and files, and what was computed."""

    session_id: str
    results: Cache = field(default_factory=lambda: Cache(64, RESULT_BYTES))
    data: dict[str, int] = field(default_factory=dict)
    seen: float = field(default_factory=time.monotonic)

    @property
    def bytes(self) -> int:
        data = sum(list(self.data.values()))
        return max(EXPANSION * data, data + self.results.bytes)

    def admit(self, stem: str, view: View) -> bool:
        """Whether the view's data fit. Those that were admitted before always do."""
        before = self.data.get(stem, 0)
        self.data[stem] = sum(map(len, view.values.values()))
        self.data[stem] += sum(len(upload.data) for upload in view.files_at_hand)
        room = CAP_BYTES - sum(each.bytes for each in _everybody())
        if room < 0 and self.data[stem] > before + _TYPING:
            self.data[stem] = before
            return False
        # On a full server a visitor's new results push out their own older ones.
        self.results.most_bytes = min(RESULT_BYTES, self.results.bytes + max(room, 0))
        return True


_TYPING = 1_000  # bytes by which a view may always grow: other entries are not data
_sessions: weakref.WeakSet[Holdings] = weakref.WeakSet()
_lock = threading.Lock()


def mine() -> Holdings:
    if "holdings" not in st.session_state:
        run = get_script_run_ctx()
        st.session_state.holdings = Holdings(run.session_id if run else "")
        with _lock:
            _sessions.add(st.session_state.holdings)
            _start_sweeping()
    return st.session_state.holdings


def _everybody() -> list[Holdings]:
    with _lock:
        return list(_sessions)


@cache
def _start_sweeping() -> None:
    def sweep() -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            if runtime.exists() and _any_expired():
                _release()

    threading.Thread(target=sweep, daemon=True).start()


def _any_expired() -> bool:
    now, sessions = time.monotonic(), _everybody()
    for each in sessions:
        if runtime.get_instance().is_active_session(each.session_id):
            each.seen = now
    lifetime = st.get_option("server.disconnectedSessionTTL")
    return any(now - each.seen > lifetime for each in sessions)


def _release() -> None:
    # Streamlit drops expired sessions only when another one ends, and they lie in cycles.
    manager: Any = runtime.get_instance()._session_mgr
    with manager._storage_lock:
        manager._session_storage._cache.expire()
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)  # or the freed memory stays with the process
