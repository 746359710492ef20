"""The features of the pages on the area under a curve and on integration error."""

from functools import partial

import numpy as np

from benchmarks.features import Feature
from core.quadrature import CURVE_PRIORS


def _own(extra: dict[str, str], n: int, rng: np.random.Generator, scale: int) -> dict[str, object]:
    t = rng.random(n * scale)
    y = np.sin(5 * t) + 0.1 * rng.standard_normal(len(t)) * ("noise" in extra)
    file = "\n".join(["t,y", *(f"{a:.14f},{b:.14f}" for a, b in zip(t, y, strict=True))])
    return {"curve": "upload", "data": file.encode(), **extra}


def _errors(extra: dict[str, str], rng: np.random.Generator, scale: int) -> dict[str, object]:
    return {"prior": "matern52", "length": rng.uniform(0.2, 0.4), "n": 8 * scale, **extra}


FEATURES = [
    *(Feature(f"Area: {p}", "quadrature", partial(_own, {"prior": p}, 100)) for p in CURVE_PRIORS),
    Feature("Area: many nodes", "quadrature", partial(_own, {"prior": "wiener"}, 100_000)),
    Feature("Area: noise estimated", "quadrature", partial(_own, {"noise": "estimated"}, 100)),
    *(
        Feature(f"Area: {section}", "quadrature", partial(_own, {"open": section}, 10))
        for section in ("methods", "nodes", "priors", "weights")
    ),
    Feature(
        "Integration error: best nodes", "integration_error", partial(_errors, {"layout": "free"})
    ),
    *(
        Feature(
            f"Integration error: {section}",
            "integration_error",
            partial(_errors, {"open": section}),
        )
        for section in ("simulation", "bpn", "calibration", "score")
    ),
]
