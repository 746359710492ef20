"""Hierarchical fits against PyMC's NUTS, which needs `pip install pymc nutpie`.

PyMC's time leaves out compiling. Its error falls as one over the root of the draws, so the time
for an error of 1% of a posterior sd in every group's mean (10,000 effective draws) follows from
one run.
"""

import importlib
import importlib.util
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

import core
from benchmarks.timing import ms
from core.priors import HierarchicalFit
from core.types import Floats

EFFECTIVE_DRAWS = 10_000


def _cases() -> Iterator[tuple[str, str, Floats, Floats]]:
    schools = np.array([[28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18.0]])
    yield "eight schools", "means", schools[0], schools[1]
    rng = np.random.default_rng(0)
    for groups in (100, 10**5):
        trials = rng.integers(10, 500, groups)
        successes = rng.binomial(trials, rng.beta(8, 30, groups))
        yield f"{groups:,} rates", "rates", successes.astype(float), trials.astype(float)


def _fit(kind: str, first: Floats, second: Floats) -> HierarchicalFit:
    return (core.hierarchical_means if kind == "means" else core.hierarchical_rates)(first, second)


def _in_full(kind: str, first: Floats, second: Floats) -> None:
    fit = _fit(kind, first, second)
    fit.intervals()
    for part in (fit.overall, fit.tau, fit.new_group):
        part.interval()


def _model(pm: Any, kind: str, first: Floats, second: Floats) -> Any:
    with pm.Model() as model:
        if kind == "means":
            spread = pm.HalfFlat("tau") * pm.Normal("z", shape=len(first))
            pm.Normal(
                "y", pm.Deterministic("theta", pm.Flat("mu") + spread), second, observed=first
            )
        else:
            mean, strength = pm.Uniform("mean"), pm.HalfFlat("root") ** -2
            theta = pm.Beta("theta", mean * strength, (1 - mean) * strength, shape=len(first))
            pm.Binomial("y", second.astype(int), theta, observed=first.astype(int))
    return model


def _sampled(kind: str, first: Floats, second: Floats) -> tuple[float, Floats]:
    """The CPU seconds that the effective draws would take, and the posterior means."""
    pm, nutpie, arviz = map(importlib.import_module, ("pymc", "nutpie", "arviz"))
    compiled = nutpie.compile_pymc_model(_model(pm, kind, first, second))
    start = time.process_time()
    trace = nutpie.sample(compiled, draws=10_000, chains=1, cores=1, seed=0, progress_bar=False)
    seconds = time.process_time() - start
    effective = float(arviz.ess(trace, var_names=["theta"], method="mean")["theta"].min())
    return seconds * EFFECTIVE_DRAWS / effective, trace.posterior["theta"].values.mean(axis=(0, 1))


def _cpu_seconds(work: Callable[[], object]) -> float:
    work()
    start, runs = time.process_time(), 0
    while time.process_time() - start < 0.3:
        work()
        runs += 1
    return (time.process_time() - start) / runs


def against_pymc() -> Iterator[Sequence[object]]:
    for title, kind, first, second in _cases():
        alone, whole = (
            _cpu_seconds(partial(work, kind, first, second)) for work in (_fit, _in_full)
        )
        peer = ["not run"] * 3
        if len(first) <= 100 and importlib.util.find_spec("nutpie"):
            (seconds, means), fit = _sampled(kind, first, second), _fit(kind, first, second)
            gap = np.abs((means - fit.estimates) / fit.sd).max()
            peer = [ms(seconds), f"{seconds / alone:.0f}× / {seconds / whole:.0f}×", f"{gap:.3f}"]
        yield title, ms(alone), ms(whole), *peer
