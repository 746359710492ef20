"""What runs inside a worker process. It lies outside the shell, so as not to load Streamlit."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.connection import Connection
from typing import Any

import core  # noqa: F401 (a clone's calls name `riskscope.core`, which this makes importable)

REPORT_SECONDS = 0.1
_reports: list[Connection] = []


def start(reports: Connection) -> None:
    _reports.append(reports)
    if hasattr(os, "nice"):
        os.nice(10)  # where cores are few, the server's reruns go first


def solve(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    due = 0.0

    def progress(done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            _reports[0].send(done)
            due = time.monotonic() + REPORT_SECONDS

    return function(*args, **kwargs, progress=progress)
