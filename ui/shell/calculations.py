"""How a page calls `core`: through the cache, with progress, and as a line of its script."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError
from core.types import Progress
from ui.shell import cache, holdings, workers
from ui.shell.calls import Script
from ui.shell.controls import Controls
from ui.shell.links import Upload
from ui.shell.state import View

Result = TypeVar("Result")
Bar = Callable[[float, str], None]  # takes the share done, and words to add to its text

PROGRESS_SECONDS = 0.2
LONG_SECONDS = 0.3
PORTABLE_BYTES = 2**20  # large data are read and summarised here, where they already lie
WORK_SECONDS = float(os.environ.get("RISKSCOPE_WORK_SECONDS", 120))


class Calculations(Controls, ABC):
    def __init__(self, stem: str, view: View, place: DeltaGenerator) -> None:
        super().__init__(stem, view, place)
        self.script = Script()
        self.cache = cache.SHARED
        self.seconds_worked = 0.0

    def keep_private(self) -> None:
        """From here on, cache results for this visitor alone. The page ends if there is no room."""
        held = holdings.mine()
        self.cache = held.results
        if not held.admit(self.stem, self.view):
            for name in list(self.view.files):
                self.view.attach(name, None)
            self.used_files.clear()
            cause = f"there is no room. This server holds at most {holdings.CAP_BYTES >> 20:,} MB"
            raise InputError("Your data", f"{cause} for all its visitors; try later, or with less")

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
        that text and stops the work when the visitor has moved on. If the work proves long, it
        moves to a worker process, so its arguments and result must pickle.
        """
        self.check()
        call = self.script.describe(name, function, args, kwargs, show)

        def compute() -> Result:
            given = [arg.data if isinstance(arg, Upload) else arg for arg in args]
            if busy is None:
                return function(*given, **kwargs)
            bars: list[Any] = []
            try:
                return self._solve(call.key, function, given, kwargs, self._bar(busy, bars))
            finally:
                for bar in bars:
                    bar.empty()

        result = self.cache.fetch(call.key, compute, (args, kwargs))
        self.script.record(call, result)
        return result

    def _solve(
        self,
        key: str,
        function: Callable[..., Result],
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        bar: Bar,
    ) -> Result:
        """Start here, as most solves are over before a worker could have heard of them."""
        portable = cache.size_of((args, kwargs), set()) <= PORTABLE_BYTES
        if key not in workers.POOL.jobs:
            with suppress(_Long):
                return function(*args, **kwargs, progress=_watchful(bar, portable))
        worked = 0.0

        def watch(job: workers.Job, place: int) -> None:
            nonlocal worked
            if job.started:
                worked = time.monotonic() - job.started
            if self.seconds_worked + worked > WORK_SECONDS:
                cause = f"it takes over the {WORK_SECONDS:g} s that this server gives one view"
                raise InputError("This problem", f"{cause}. Make it smaller, or solve it in Python")
            bar(job.done, f" (number {place} in the queue)" if place else "")

        try:
            return workers.POOL.solve(key, function, args, kwargs, watch)
        finally:
            self.seconds_worked += worked

    @abstractmethod
    def _bar(self, text: str, bars: list[Any]) -> Bar:
        """Shows how far the work is. What it draws goes in `bars`, to be removed afterwards."""


class _Long(Exception):
    """The work has proved long enough for a worker."""


def _watchful(bar: Bar, portable: bool) -> Progress:
    """Quick work gets no bar, and slow work spends no time on one."""
    due, begun = time.monotonic() + PROGRESS_SECONDS, time.thread_time()

    def now_and_then(done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            bar(done, "")
            due = time.monotonic() + PROGRESS_SECONDS / 2
            if portable and time.thread_time() - begun > LONG_SECONDS:
                raise _Long

    return now_and_then
