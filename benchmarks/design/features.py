"""The features of the design pages."""

from functools import partial

import numpy as np

from benchmarks.features import Feature
from core import DESIGN_CRITERIA

Values = dict[str, object]


def _one_factor(extra: Values, rng: np.random.Generator, scale: int) -> Values:
    return {"runs": 11 * scale, "noise_sd": rng.uniform(0.5, 2), **extra}


def _factors(count: int, rng: np.random.Generator) -> str:
    return "\n".join(f"x{index}: 0 to {rng.uniform(1, 2):.6f}" for index in range(count))


def _plan(extra: Values, rng: np.random.Generator, scale: int) -> Values:
    factors = _factors(3 if scale == 1 else 6, rng)
    return {"factors": factors, "model": "quadratic", "runs": 16 * scale, **extra}


def _table(name: str, extra: Values, rng: np.random.Generator, scale: int) -> Values:
    rows = [",".join(f"{x:.4f}" for x in row) for row in rng.random((30 * scale, 4))]
    file = "\n".join(["x0,x1,x2,response", *rows]).encode()
    return {"factors": _factors(3, rng), f"{name}.source": "upload", name: file, **extra}


def _screening(rng: np.random.Generator, scale: int) -> Values:
    return {"factors": _factors(20, rng), "model": "main", "runs": 24 * scale}


_PLANS: dict[str, Values] = {
    **{name: {"criterion": name} for name in "DAIGE"},
    "weights": {"weights": 1},
    "prior": {"prior": "sd"},
    "blocks, no repeats": {"blocks": 2, "repeats": 0},
    "constraints": {"constraints": "x0 + x1 <= 1.8"},
    "a condition": {"constraints": "not (x0 > 0.8 and x1 > 0.8)"},
    "split plot": {"hard_to_change": "x0"},
    **{name: {"open": name} for name in ("runs", "terms", "prediction", "criteria", "loss")},
}

FEATURES = [
    *(
        Feature(f"One factor: {name}", "design", partial(_one_factor, {"criterion": name}))
        for name in DESIGN_CRITERIA
    ),
    Feature("One factor: ellipse", "design", partial(_one_factor, {"open": "ellipse,designs"})),
    Feature("One factor: degree 6", "design", partial(_one_factor, {"degree": 6})),
    Feature("Doses: Emax", "dose_response", partial(_one_factor, {"open": "curve"})),
    Feature("Doses: a range of guesses", "dose_response", partial(_one_factor, {"spread": 5})),
    Feature(
        "Doses: four parameters", "dose_response", partial(_one_factor, {"curve": "four_parameter"})
    ),
    Feature(
        "Doses: logistic",
        "dose_response",
        lambda rng, scale: {"curve": "logistic", "slope": rng.uniform(0.5, 2), "runs": 21 * scale},
    ),
    *(Feature(f"Plan: {n}", "experiment", partial(_plan, extra)) for n, extra in _PLANS.items()),
    Feature("Plan: 20 factors", "experiment", _screening),
    Feature("Plan: candidate list", "experiment", partial(_table, "candidates", {})),
    Feature("Plan: runs made", "experiment", partial(_table, "made", {})),
    Feature("Score a design", "design_score", partial(_table, "design", {})),
    Feature("Results", "design_results", partial(_table, "sheet", {})),
    Feature("Results: tests", "design_results", partial(_table, "sheet", {"open": "tests"})),
    Feature("Results: next runs", "design_results", partial(_table, "sheet", {"open": "next"})),
    *(
        Feature(f"Losses: {loss}", "design_losses", partial(_one_factor, {"loss": loss, "runs": 9}))
        for loss in ("quadratic", "ball", "log")
    ),
]
