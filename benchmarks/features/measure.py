"""Time one feature on fresh input, through its page and through its calls to `core`."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.features import Feature
from tests.app import load, shown, visit
from ui.shell import navigation as shell
from ui.shell.cache import Cache
from ui.shell.page import Page


@dataclass(frozen=True)
class Timing:
    page: float
    core: float
    silence: float  # the longest wait without a progress report


def measure(feature: Feature, rng: np.random.Generator, scale: int) -> Timing:
    app = visit("home")
    load(app, feature.stem, feature.values(rng, scale))
    moments: list[float] = []
    calls: list[float] = []
    serve = shell.serve

    def timed_serve(*wanted: str) -> None:
        moments.append(time.perf_counter())
        serve(*wanted)
        moments.append(time.perf_counter())

    def uncached(cache: Cache, key: str, compute: Callable[[], Any], inputs: Any) -> Any:
        start = time.perf_counter()
        result = compute()
        calls.append(time.perf_counter() - start)
        return result

    with (
        patch.object(shell, "serve", timed_serve),
        patch.object(Cache, "fetch", uncached),
        patch.object(Page, "_bar", lambda *_: lambda _: moments.append(time.perf_counter())),
    ):
        app.run()
    if not shown(app).sentence or app.error:
        raise RuntimeError(f"{feature.name} gave no answer: {[w.value for w in app.warning]}")
    return Timing(moments[-1] - moments[0], sum(calls), float(np.diff(moments).max()))
