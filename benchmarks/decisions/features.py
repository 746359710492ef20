"""The features of the decisions page."""

from functools import partial

import numpy as np

from benchmarks.features import Feature
from core.types import Floats


def _text(matrix: Floats) -> str:
    rows = [f"s{i}," + ",".join(f"{x:.9f}" for x in row) for i, row in enumerate(matrix)]
    return "\n".join(["state," + ",".join(f"c{j}" for j in range(matrix.shape[1])), *rows])


def _view(
    section: str, states: int | None, rng: np.random.Generator, scale: int
) -> dict[str, object]:
    size = 5 * scale
    return {
        "losses.text": _text(rng.random((states or size, size))),
        "experiments.text": _text(rng.dirichlet(np.ones(size), states or size)),
        "experiment": "1",
        "no_prior": "equal",
        "open": section,
    }


FEATURES = [
    Feature("Decision table: risk set", "decisions", partial(_view, "risk_set", 2)),
    *(
        Feature(f"Decision table: {section}", "decisions", partial(_view, section, None))
        for section in ("working", "sensitivity", "bayes", "experiments", "minimax", "admissible")
    ),
]
