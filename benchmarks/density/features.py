"""The features of the density pages."""

from collections.abc import Callable, Mapping

import numpy as np

from benchmarks.features import Feature
from core import KERNELS
from core.types import Floats

Values = Callable[[np.random.Generator, int], Mapping[str, object]]
Draw = Callable[[np.random.Generator, int], Floats]
_SHAPES: dict[str, Draw] = {
    "two bumps": lambda rng, n: rng.normal(10, 1, n) + 4 * (rng.random(n) < 0.4),
    "heavy tail": lambda rng, n: rng.lognormal(0, 2, n),
    "rounded": lambda rng, n: rng.poisson(4, n).astype(float),
}


def _upload(shape: str = "two bumps", link: Mapping[str, object] | None = None) -> Values:
    def values(rng: np.random.Generator, scale: int) -> Mapping[str, object]:
        n = 10_000 * scale
        rows = zip(_SHAPES[shape](rng, n), rng.integers(0, 4, n), rng.random(n), strict=True)
        text = "x,group,weight\n" + "".join(f"{x:.8g},g{g},{w:.3f}\n" for x, g, w in rows)
        return {"data.source": "upload", "data": text.encode(), **(link or {})}

    return values


def _pairs(link: Mapping[str, object]) -> Values:
    def values(rng: np.random.Generator, scale: int) -> Mapping[str, object]:
        n = 10_000 * scale
        x = _SHAPES["two bumps"](rng, n)
        rows = zip(x, x + rng.normal(5, 1, n), rng.integers(0, 4, n), strict=True)
        text = "x,y,group\n" + "".join(f"{x:.8g},{y:.8g},g{g}\n" for x, y, g in rows)
        return {"data.source": "upload", "data": text.encode(), **link}

    return values


def _simulation(section: str) -> Values:
    return lambda rng, scale: {
        "density": "claw",
        "n": int(rng.integers(400, 600)) * scale,
        "seed": int(rng.integers(10**6)),
        "open": section,
    }


_LINKS: dict[str, dict[str, object]] = {
    "weights": {"data.column.weights": "weight"},
    "groups": {"data.column.groups": "group"},
    "bounds": {"low": 0},
    "period": {"period": 5},
    "adaptive": {"adaptive": 1},
    "log scale": {"scale": "log"},
    "log axis": {"scale": "log_axis"},
    **{f"{kernel} kernel": {"kernel": kernel} for kernel in KERNELS if kernel != "gaussian"},
    **{
        f"section {name}": {"open": name}
        for name in ("working", "histogram", "bumps", "selectors", "weights", "curve")
    },
}
FEATURES = [
    *(Feature(shape, "bandwidth", _upload(shape)) for shape in _SHAPES),
    *(Feature(name, "bandwidth", _upload(link=link)) for name, link in _LINKS.items()),
    Feature("joint density", "two_variables", _pairs({})),
    Feature("groups", "two_variables", _pairs({"data.column.groups": "group"})),
    Feature("section grid", "two_variables", _pairs({"open": "grid"})),
    Feature("repeated estimates", "bias_variance", _simulation("")),
    *(
        Feature(f"section {name}", "bias_variance", _simulation(name))
        for name in ("settle", "mise", "point", "rate", "kernels")
    ),
]
