"""How a page calls `core`: through the cache, with progress, and as a line of its script."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.types import Progress
from ui.shell import cache, latency
from ui.shell.calls import Script
from ui.shell.controls import Controls
from ui.shell.links import Upload
from ui.shell.state import View

Result = TypeVar("Result")
PROGRESS_SECONDS = 0.2


class Calculations(Controls, ABC):
    def __init__(self, stem: str, view: View, place: DeltaGenerator) -> None:
        super().__init__(stem, view, place)
        self.script = Script()
        self.cache = cache.SHARED

    def keep_private(self) -> None:
        """From here on, cache results for this visitor alone."""
        if "cache" not in st.session_state:
            st.session_state.cache = cache.private_cache()
        self.cache = st.session_state.cache

    def run(
        self,
        name: str,
        function: Callable[..., Result],
        /,
        *args: Any,
        show: Sequence[str] = (),
        busy: str | None = None,
        **kwargs: Any,
    ) -> Result:
        """Call a function of `core` through the cache, as a line of the page's Python script.

        `name` is the script's variable, and `show` the attributes that it prints ("" for the whole
        result). With `busy`, the function also gets a `progress` callback, which draws a bar with
        that text and stops the work when the visitor has moved on.
        """
        self.check()
        call = self.script.describe(name, function, args, kwargs, show)

        def compute() -> Result:
            if any(isinstance(arg, Upload) and len(arg.data) > 10**7 for arg in args):
                latency.make_room()
            given = [arg.data if isinstance(arg, Upload) else arg for arg in args]
            if busy is None:
                return function(*given, **kwargs)
            bars: list[Any] = []
            try:
                return function(*given, **kwargs, progress=_throttled(self._bar(busy, bars)))
            finally:
                for bar in bars:
                    bar.empty()

        result = self.cache.fetch(call.key, compute, (args, kwargs))
        self.script.record(call, result)
        return result

    @abstractmethod
    def _bar(self, text: str, bars: list[Any]) -> Progress:
        """Shows how far the work is. What it draws goes in `bars`, to be removed afterwards."""


def _throttled(report: Progress) -> Progress:
    """Quick work gets no bar, and slow work spends no time on one."""
    due = time.monotonic() + PROGRESS_SECONDS

    def now_and_then(done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            report(done)
            due = time.monotonic() + PROGRESS_SECONDS / 2

    return now_and_then
