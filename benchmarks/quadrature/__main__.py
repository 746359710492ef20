"""Bayesian quadrature beside emukit, and by itself at its limits.

    pip install emukit GPy && pip install "numpy<2.4"   # emukit's Wiener kernel fails on 2.4
    python -m benchmarks.quadrature [1000] [4000] [large]

Both sides get the same random nodes and return the integral's mean and variance. emukit adds a
jitter to its covariance matrix, so its variance stops falling where ours goes on.
"""

import sys
import time
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.timing import median_seconds, ms, print_table
from core import bayesian_quadrature, fit_quadrature
from core.quadrature import CURVE_PRIORS
from core.types import Floats

# A prior, its length, and the kernel's name in GPy.
SHARED = [
    ("wiener", 0.3, "Brownian"),
    ("matern12", 0.3, "Exponential"),
    ("matern32", 0.3, "Matern32"),
    ("matern52", 0.3, "Matern52"),
    ("squared_exponential", 0.3, "RBF"),
    ("squared_exponential", 0.0083, "RBF"),
    ("squared_exponential", 0.0005, "RBF"),
]


def problem(n: int) -> tuple[Floats, Floats]:
    nodes = np.random.default_rng(n).random(n)
    return nodes, np.expm1(np.sin(3 * nodes))


def emukit(nodes: Floats, values: Floats, kernel: str, length: float) -> tuple[float, float]:
    import GPy
    from emukit.model_wrappers.gpy_quadrature_wrappers import create_emukit_model_from_gpy_model
    from emukit.quadrature.methods import VanillaBayesianQuadrature

    x, y = nodes[:, None], values[:, None]
    covariance = getattr(GPy.kern, kernel)(
        1, **({} if kernel == "Brownian" else {"lengthscale": length})
    )
    with warnings.catch_warnings(action="ignore"):
        model = GPy.models.GPRegression(x, y, covariance, noise_var=1e-10)
        wrapped = create_emukit_model_from_gpy_model(model, integral_bounds=[(0, 1)])
        mean, variance = VanillaBayesianQuadrature(wrapped, x, y).integrate()
    return float(mean), float(variance)


def beside_emukit(n: int) -> Iterator[list[object]]:
    nodes, values = problem(n)
    emukit(*problem(5), "RBF", 0.3)
    for name, length, kernel in SHARED:
        prior = CURVE_PRIORS[name](length)
        area = bayesian_quadrature(nodes, values, prior)
        ours = median_seconds(partial(bayesian_quadrature, nodes, values, prior), budget=0.1)
        start = time.perf_counter()
        mean, variance = emukit(nodes, values, kernel, length)
        theirs = time.perf_counter() - start
        found = [
            f"{abs(area.mean - mean):.0e}",
            f"{'' if area.resolved else '< '}{area.variance:.2e}",
        ]
        yield [prior, ms(ours), ms(theirs), f"{theirs / ours:,.1f}×", *found, f"{variance:.2e}"]


def large() -> Iterator[list[object]]:
    for name, make in CURVE_PRIORS.items():
        prior = make(0.3)
        most = min(prior.most_nodes, 10**6)
        for n in most // 10, most:
            nodes, values = problem(n)
            given = median_seconds(partial(bayesian_quadrature, nodes, values, prior), budget=0.2)
            fitted = median_seconds(partial(fit_quadrature, nodes, values, name), budget=0.2)
            yield [prior.title, f"{n:,}", ms(given), ms(fitted)]


def main(sections: list[str]) -> None:
    for section in sections:
        if section == "large":
            print_table(["prior", "unsorted nodes", "as given, ms", "fitted, ms"], large())
        else:
            header = [f"{section} nodes", "ms", "emukit, ms", "ratio", "means differ by"]
            print_table([*header, "variance", "emukit's"], beside_emukit(int(section)))


if __name__ == "__main__":
    main(sys.argv[1:] or ["1000", "4000", "large"])
