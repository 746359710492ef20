"""Time the whole product: `python -m benchmarks.features [part or page ...]`.

The parts are `start` (import and first paint), `reruns` and `features`.
"""

import asyncio
import importlib
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.features.measure import measure
from benchmarks.timing import median_seconds, ms, print_table
from benchmarks.visitor import Visitor, connection
from tests.browser import driver
from ui.shell.menu import TOPICS

Row = list[object]


def start(stems: Sequence[str]) -> Iterator[Row]:
    def python(code: str) -> float:
        return median_seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True), 1)

    yield ["`import core`", ms(python("import core") - python("pass")), ""]
    with driver.chromium() as browser:
        for stem in stems:
            launched = time.perf_counter()
            with driver.server() as (url, _):
                ready = time.perf_counter()
                tab = browser.new_context(viewport=driver.LAPTOP).new_page()
                tab.goto(f"{url}/{stem}")
                tab.wait_for_selector(".rs-figure[data-draws]")
                yield [stem, ms(ready - launched), ms(time.perf_counter() - ready)]
                tab.close()


def reruns(stems: Sequence[str]) -> Iterator[Row]:
    """From a request to the last message of its run, on a real server."""

    async def visit(url: str, stem: str) -> Row:
        async with connection(url) as socket:
            visitor = Visitor(socket, np.random.default_rng())
            await visitor.open(stem)
            same = [await visitor.rerun() for _ in range(25)]
            changed = [await visitor.change_a_control() for _ in range(25)]
        return [stem, ms(statistics.median(same)), ms(statistics.median(changed))]

    with driver.server() as (url, _):
        for stem in stems:
            yield asyncio.run(visit(url, stem))


def every_feature(stems: Sequence[str]) -> Iterator[Row]:
    rng = np.random.default_rng()
    for path in sorted(Path(__file__).parents[1].glob("*/features.py")):
        module = importlib.import_module(f"benchmarks.{path.parent.name}.features")
        for feature in module.FEATURES:
            if feature.stem in stems:
                measure(feature, rng, 1)  # loads what the feature imports
                small, large = measure(feature, rng, 1), measure(feature, rng, 10)
                times = [small.page, small.core, large.page, large.core, large.silence]
                yield [feature.stem, feature.name, *map(ms, times)]


PARTS = {
    "start": (start, ["", "server ready, ms", "then first figure, ms"]),
    "reruns": (reruns, ["page", "rerun, ms", "with a new value, ms"]),
    "features": (
        every_feature,
        ["page", "feature", "page ms", "core ms", "×10 page", "×10 core", "×10 without progress"],
    ),
}

if __name__ == "__main__":
    every_stem = [entry.stem for entry in TOPICS]
    chosen = [stem for stem in every_stem if stem in sys.argv] or every_stem
    for name in [name for name in PARTS if name in sys.argv] or PARTS:
        part, header = PARTS[name]
        print_table(header, part(chosen))
