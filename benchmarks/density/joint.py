"""The joint density against R's ks and KernSmooth, and KDEpy, from unsorted pairs to a grid.

Times are CPU seconds, and peers use ks's default grid of 151 × 151. KernSmooth and KDEpy take only
a diagonal matrix, so at a fixed matrix the data are uncorrelated. An error is the worst over 200 of
a tool's own nodes, against the plain sum, as a share of the peak.
"""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import ms, print_table
from core import kde2d
from core.types import Floats

GRID = 151
Grid = tuple[Floats, Floats, Floats]  # x, y, and heights with a row for each y
R_TIMER = """
suppressMessages(library(ks)); z <- matrix(readBin("{folder}/z", "double", {size}), ncol = 2)
times <- c()
for (i in 1:3) times[i] <- sum(system.time(f <- {call})[1:2])
writeBin(c(median(times), unlist({result})), "{folder}/out")
"""


def in_r(pairs: Floats, call: str, result: str) -> tuple[float, Floats]:
    with tempfile.TemporaryDirectory() as folder:
        pairs.tofile(Path(folder, "z"))
        script = R_TIMER.format(folder=folder, size=pairs.size, call=call, result=result)
        subprocess.run(["Rscript", "-e", script], check=True, capture_output=True)
        numbers = np.fromfile(Path(folder, "out"))
    return numbers[0], numbers[1:]


def grid_in_r(pairs: Floats, call: str, result: str) -> tuple[float, Grid]:
    seconds, numbers = in_r(pairs, call, result)
    x, y, heights = np.split(numbers, [GRID, 2 * GRID])
    return seconds, (x, y, heights.reshape(GRID, GRID))


def cpu_seconds(work: Callable[[], object], budget: float) -> float:
    """The median CPU time, after a warm-up, of the calls that fit in `budget`, or of two."""
    work()
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def timed(work: Callable[[], Grid]) -> tuple[float, Grid]:
    grid = work()
    return cpu_seconds(work, 0.2), grid


def ours(pairs: Floats, matrix: Floats | None = None) -> Grid:
    estimate = kde2d(pairs[0], pairs[1], matrix)
    return estimate.x, estimate.y, estimate.density


def kdepy(rows: Floats, h: float) -> Grid:
    from KDEpy import FFTKDE

    points, heights = FFTKDE(bw=h).fit(rows).evaluate(GRID)
    return points[::GRID, 0], points[:GRID, 1], heights.reshape(GRID, GRID).T


def error(grid: Grid, pairs: Floats, h: float) -> float:
    x, y, heights = grid
    rng = np.random.default_rng(0)
    columns, rows = (axis.searchsorted(rng.uniform(-2, 2, 200)) for axis in (x, y))
    sums = [
        np.exp(-0.5 * ((pairs[0] - a) ** 2 + (pairs[1] - b) ** 2) / h**2).mean()
        for a, b in zip(x[columns], y[rows], strict=True)
    ]
    exact = np.array(sums) / (2 * np.pi * h**2)
    return float(np.abs(heights[rows, columns] - exact).max() / exact.max())


def automatic(n: int) -> list[str]:
    pairs = np.array([[1, 0], [0.7, 0.7]]) @ np.random.default_rng(n).normal(size=(2, n))
    own, _ = timed(lambda: ours(pairs))
    theirs, matrix = in_r(pairs, "kde(z, H = Hpi(z))", "f$H")
    apart = np.abs(kde2d(pairs[0], pairs[1]).H.ravel() / matrix - 1).max()
    return [f"{n:,}", ms(own), ms(theirs), f"{theirs / own:.0f}", f"{apart:.1%}"]


def fixed(n: int) -> Iterator[list[str]]:
    pairs, h = np.random.default_rng(n).normal(size=(2, n)), n ** (-1 / 6)
    rows = np.ascontiguousarray(pairs.T)
    found = {
        "Riskscope": timed(lambda: ours(pairs, h**2 * np.eye(2))),
        "KDEpy": timed(lambda: kdepy(rows, h)),
        "ks": grid_in_r(pairs, f"kde(z, H = diag(2) * {h**2})", "list(f$eval.points, f$estimate)"),
        "KernSmooth": grid_in_r(
            pairs, f"KernSmooth::bkde2D(z, c({h}, {h}), c({GRID}, {GRID}))", "f"
        ),
    }
    for name, (seconds, grid) in found.items():
        ratio = seconds / found["Riskscope"][0]
        yield [name, ms(seconds), f"{ratio:.1f}", f"{error(grid, pairs, h):.3%}"]


def report(sizes: list[int]) -> None:
    header = ["automatic matrix: pairs", "ours, ms", "ks, ms", "ks ÷ ours", "matrices differ by"]
    print_table(header, map(automatic, sizes))
    print_table([f"fixed matrix, {sizes[-1]:,} pairs", "ms", "÷ ours", "error"], fixed(sizes[-1]))
