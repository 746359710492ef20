"""Optimal design against its peers: python -m benchmarks.design [weights] [cvxpy] [runs] [pyoptex]

Install `cvxpy` and `pyoptex` from PyPI, and `r-algdesign` from conda-forge with its Rscript on the
PATH. A peer that is missing is left out. Further arguments choose problems by a part of their name.
"""

import importlib.util
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.design.cases import (
    REFERENCE,
    arguments,
    cube_moments,
    efficiency,
    regressors,
    settings,
    value_of,
)
from benchmarks.timing import median_seconds, ms, print_table
from core import optimal_design
from core.design.search import exact
from core.types import Floats

Case = dict[str, Any]
Rows = Iterator[list[object]]
CERTIFIED = 0.999999
ALGDESIGN = """
library(AlgDesign); a <- commandArgs(TRUE); x <- read.csv(a[1], header = FALSE)
space <- read.csv(a[2], header = FALSE); spent <- 0; seed <- 0
while (seed < 3 || (seed < 21 && spent < 1.5)) {
  set.seed(seed <- seed + 1); start <- Sys.time()
  found <- try(optFederov(~ . - 1, x, as.integer(a[4]), criterion = a[3],
                          space = if (a[3] == "I") space), silent = TRUE)
  spent <- spent + (took <- as.numeric(Sys.time() - start, units = "secs"))
  if (!inherits(found, "try-error")) cat(took, found$rows, "\\n")
}
"""


def multiplicative(rows: Floats, criterion: str) -> Floats:
    """The classical algorithm for D and A weights, stopped by the equivalence theorem."""
    weights = np.full(len(rows), 1 / len(rows))
    while True:
        pulled = rows @ np.linalg.inv((rows.T * weights) @ rows)
        gains = np.einsum("ij,ij->i", pulled, rows if criterion == "D" else pulled)
        if weights @ gains >= CERTIFIED * gains.max():
            return weights
        weights *= gains if criterion == "D" else np.sqrt(gains)
        weights /= weights.sum()
        weights[weights < 1e-200] = 0  # subnormal numbers would slow the baseline unfairly


def weights(cases: dict[str, Case]) -> Rows:
    yield ["problem", "ours, ms", "1 − bound", "support", "multiplicative, ms", "ratio"]
    for name, case in cases.items():
        if name.startswith("approx"):
            rows = regressors(case)
            ours = partial(optimal_design, rows, **arguments(case))
            mine = median_seconds(ours)
            theirs = median_seconds(partial(multiplicative, rows, case["criterion"]))
            gap, support = 1 - ours().efficiency_bound, np.count_nonzero(ours().counts)
            yield [name, ms(mine), f"{gap:.0e}", support, ms(theirs), f"{theirs / mine:.0f}×"]


def cvxpy(cases: dict[str, Case]) -> Rows:
    import cvxpy as cp

    yield ["problem", "ours, ms", "cvxpy (20 s at most), ms", "its efficiency", "ratio"]
    for name, case in cases.items():
        if name.startswith("approx") and len(case["factors"]) == 3:
            rows, start = regressors(case), time.perf_counter()
            size, shares = rows.shape[1], cp.Variable(len(rows), nonneg=True)
            outer = np.einsum("ni,nj->ijn", rows, rows).reshape(size**2, -1)
            matrix = cp.reshape(outer @ shares, (size, size), order="C")
            aim = -cp.log_det(matrix) if case["criterion"] == "D" else cp.tr_inv(matrix)
            try:
                task = cp.Problem(cp.Minimize(aim), [cp.sum(shares) == 1])
                task.solve(solver="CLARABEL", time_limit=20)
            except cp.SolverError:
                yield [name, "", f"fails after {ms(time.perf_counter() - start)}"]
                continue
            theirs = time.perf_counter() - start
            found = np.maximum(shares.value, 0)
            quality = _quality(case, value_of(rows * np.sqrt(found / found.sum())[:, None], case))
            mine = median_seconds(partial(optimal_design, rows, **arguments(case)))
            yield [name, ms(mine), ms(theirs), f"{quality:.6f}", f"{theirs / mine:.0f}×"]


def runs(cases: dict[str, Case]) -> Rows:
    """Efficiencies are against the best known value. AlgDesign has its default call's median."""
    yield [
        "problem", "ours", "ours, ms", "AlgDesign", "AlgDesign, ms", "ours to that, ms", "ratio",
    ]  # fmt: skip
    for name, case in cases.items():
        if case["kind"] == "exact":
            rows, start = regressors(case), time.perf_counter()
            found = optimal_design(rows, **arguments(case))
            line: list[object] = [name, f"{_quality(case, found.value):.4f}"]
            line.append(ms(time.perf_counter() - start))
            if shutil.which("Rscript") and (peer := _algdesign(case, rows)):
                seconds, quality = (statistics.median(part) for part in zip(*peer, strict=True))
                mine = statistics.median(_time_to(case, rows, quality, seed) for seed in range(7))
                line += [f"{quality:.4f}", ms(seconds), ms(mine), f"{seconds / mine:.2g}×"]
            yield line


def pyoptex(cases: dict[str, Case]) -> Rows:
    from pyoptex.doe import fixed_structure as peer
    from pyoptex.doe.fixed_structure import metric
    from pyoptex.utils.model import model2Y2X, partial_rsm_names

    yield ["problem", "ours", "ours, ms", "pyoptex, 10 starts", "pyoptex, ms"]
    for name, case in cases.items():
        if case["kind"] == "exact" and "_q" in name and case["criterion"] in "DA":
            factors = [peer.Factor(f["name"], type="continuous") for f in case["factors"]]
            model = model2Y2X(partial_rsm_names({f.name: "quad" for f in factors}), factors)
            aim = metric.Dopt() if case["criterion"] == "D" else metric.Aopt()
            options = peer.create_parameters(
                factors, peer.default_fn(factors, aim, model), case["n"]
            )
            peer.create_fixed_structure_design(options, n_tries=1)  # compiles it
            start = time.perf_counter()
            table = peer.create_fixed_structure_design(options, n_tries=10)[0]
            middle = time.perf_counter()
            mine = optimal_design(regressors(case), **arguments(case)).value
            times = ms(time.perf_counter() - middle), ms(middle - start)
            theirs = _quality(case, value_of(regressors(case, table.to_numpy(float)), case))
            yield [name, f"{_quality(case, mine):.4f}", times[0], f"{theirs:.4f}", times[1]]


def _quality(case: Case, value: float) -> float:
    return efficiency(case["criterion"], len(case["terms"]), value, case["best"]["value"])


def _algdesign(case: Case, rows: Floats) -> list[tuple[float, float]]:
    """The seconds and the efficiency of each call that succeeded."""
    # Rows whose mean of ffᵀ is the cube's, so that both tools have the same I criterion.
    space = np.linalg.cholesky(cube_moments(case)).T if case["criterion"] == "I" else settings(case)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("peer.R", "rows.csv", "space.csv")]
        paths[0].write_text(ALGDESIGN)
        np.savetxt(paths[1], rows, delimiter=",")
        np.savetxt(paths[2], space, delimiter=",")
        command = ["Rscript", *map(str, paths), case["criterion"], str(case["n"])]
        output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    calls = [np.array(line.split(), dtype=float) for line in output.splitlines()]
    return [(c[0], _quality(case, value_of(rows[c[1:].astype(int) - 1], case))) for c in calls]


def _time_to(case: Case, rows: Floats, quality: float, seed: int) -> float:
    """Seconds from the start of the default call until its search holds a design this good."""
    search, reached = exact.search, float("inf")

    def watched(*args: Any) -> Iterator[exact.Incumbent]:
        nonlocal reached
        for found in search(*args):
            if _quality(case, found.value) >= quality - 1e-9:
                reached = time.perf_counter()
                raise TimeoutError
            yield found

    options = arguments(case)
    with patch.object(exact, "search", watched), suppress(TimeoutError):
        start = time.perf_counter()
        optimal_design(rows, **options, seed=seed)
    return reached - start


def main(words: list[str]) -> None:
    sections = {section.__name__: section for section in (weights, cvxpy, runs, pyoptex)}
    parts = [word for word in words if word not in sections] or [""]
    cases = {n: case for n, case in REFERENCE["problems"].items() if any(p in n for p in parts)}
    optimal_design(np.eye(2), "A", runs=3, weighting=1)  # loads what NumPy and SciPy load lazily
    for name in [word for word in words if word in sections] or sections:
        if name in ("cvxpy", "pyoptex") and not importlib.util.find_spec(name):
            print(f"\n{name} is not installed")
        else:
            lines = sections[name](cases)
            print_table(list(map(str, next(lines))), lines)


if __name__ == "__main__":
    main(sys.argv[1:])
