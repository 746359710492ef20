"""The features of the shrinkage, groups and arms pages."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from benchmarks.features import Feature

Values = Mapping[str, object]


def _csv(header: str, *columns: object) -> bytes:
    rows = zip(*(np.asarray(column).tolist() for column in columns), strict=True)
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


def summary(rng: np.random.Generator, scale: int, **more: object) -> Values:
    n = int(rng.integers(200, 400)) * scale
    return {"n": n, "successes": rng.binomial(n, 0.3), "prior_mean": rng.uniform(0.2, 0.5), **more}


def quantiles(rng: np.random.Generator, scale: int) -> Values:
    return {
        "prior_form": "quantiles",
        "prior_low": rng.uniform(0.01, 0.1) / scale,
        "prior_high": 0.4 / scale,
    }


def series(rng: np.random.Generator, scale: int) -> Values:
    counts = _csv("count", rng.poisson(3, 10_000 * scale))
    return {"model": "poisson", "data.source": "upload", "data": counts, "open": "sequence"}


def groups(rng: np.random.Generator, scale: int, kind: str, size: int, **more: object) -> Values:
    count = size * scale
    sizes = rng.integers(10, 500, count)
    if kind == "rates":
        table = _csv("successes,trials", rng.binomial(sizes, rng.beta(8, 30, count)), sizes)
    elif kind == "counts":
        exposure = (sizes * rng.random(count)).round(2) + 1
        table = _csv("counts,exposure", rng.poisson(exposure * rng.gamma(5, 0.1, count)), exposure)
    else:
        table = _csv("estimate,se", rng.normal(0, 1.5, count).round(4), (sizes**-0.5 * 9).round(4))
    return {"kind": kind, "data.source": "upload", "data": table, **more}


def arms(rng: np.random.Generator, scale: int, **more: object) -> Values:
    count, trials = min(2 * scale, 10), 1000 * scale
    table = _csv("successes,trials", rng.binomial(trials, 0.1, count), [trials] * count)
    return {"data.source": "upload", "data": table, **more}


def arm_observations(rng: np.random.Generator, scale: int) -> Values:
    rows = 10_000 * scale
    table = _csv("arm,score", rng.choice(["old", "new"], rows), rng.normal(size=rows).round(3))
    return {"model": "normal", "data.source": "upload", "data": table}


FEATURES = [
    Feature("Update a prior", "shrinkage", summary),
    Feature("A prior from quantiles", "shrinkage", quantiles),
    Feature("Robust mixture", "shrinkage", partial(summary, mix_weight=0.2)),
    Feature("Summaries and Bayes actions", "shrinkage", partial(summary, open="summary")),
    Feature(
        "A mixture's summaries",
        "shrinkage",
        partial(summary, mix_weight=0.2, open="summary,weight"),
    ),
    Feature("Predictive laws", "shrinkage", partial(summary, open="predictive")),
    Feature(
        "Sensitivity map", "shrinkage", partial(summary, open="sensitivity", map="probability")
    ),
    Feature("Observation by observation", "shrinkage", series),
    Feature("Best n, squared loss", "shrinkage", partial(summary, open="planning")),
    Feature(
        "Best n, absolute loss",
        "shrinkage",
        partial(summary, open="planning", plan_loss="absolute"),
    ),
    Feature("Pool rates", "groups", partial(groups, kind="rates", size=100_000)),
    Feature("Pool counts", "groups", partial(groups, kind="counts", size=10_000)),
    Feature("Pool estimates", "groups", partial(groups, kind="means", size=10_000)),
    Feature(
        "Table of groups", "groups", partial(groups, kind="rates", size=10_000, open="table,spread")
    ),
    Feature(
        "Empirical Bayes",
        "groups",
        partial(groups, kind="rates", size=100_000, method="likelihood"),
    ),
    Feature("A hundred groups", "groups", partial(groups, kind="rates", size=100)),
    Feature("A Cauchy prior", "shrinkage", partial(summary, prior_form="student")),
    Feature("Bayes factor", "shrinkage", partial(summary, open="hypothesis")),
    Feature("Planning a test", "arms", partial(arms, open="further,planning")),
    Feature("Compare arms", "arms", arms),
    Feature("Arms from observations", "arms", arm_observations),
    Feature("Difference of arms", "arms", partial(arms, open="difference")),
]
