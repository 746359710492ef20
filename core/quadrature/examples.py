"""Curves on [0, 1] whose integrals are known: formulas, and draws from a prior."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from ..checks import count, non_negative, pick
from ..results import Result
from ..types import Floats
from . import limits
from .process.model import CurveModel
from .process.priors import CurvePrior

STEPS = 1_680  # divisible by most small numbers, so that even nodes fall on the grid


@dataclass(frozen=True)
class Formula:
    title: str
    at: Callable[[Floats], Floats]
    integral: Callable[[], float]


def _hill(t: Floats) -> Floats:
    return np.expm1(np.sin(3 * t))


def _hill_integral() -> float:
    abscissae, weights = scipy.special.roots_legendre(40)
    return float(weights @ _hill((abscissae + 1) / 2)) / 2


EXAMPLE_CURVES = {
    "hill": Formula("A hill: exp(sin 3t) − 1", _hill, _hill_integral),
    "peak": Formula(
        "A narrow peak at 0.3",
        lambda t: 1 / (1 + (20 * (t - 0.3)) ** 2),
        lambda: (math.atan(14) + math.atan(6)) / 20,
    ),
    "wave": Formula(
        "A wave: t·sin 14t",
        lambda t: t * np.sin(14 * t),
        lambda: math.sin(14) / 196 - math.cos(14) / 14,
    ),
    "cusp": Formula(
        "A cusp: √|t − 0.3|",
        lambda t: np.sqrt(np.abs(t - 0.3)),
        lambda: (0.3**1.5 + 0.7**1.5) / 1.5,
    ),
}


@dataclass(frozen=True, eq=False)
class KnownCurve(Result):
    """A curve on [0, 1] whose integral is known exactly.

    Attributes
    ----------
    times, heights : array
        The curve on a fine grid.
    integral : float
        Its exact area.
    name : str or None
        Its key in `EXAMPLE_CURVES`, or None for a draw from a prior.
    """

    times: Floats
    heights: Floats
    integral: float
    name: str | None = None


def example_curve(name: str) -> KnownCurve:
    """A curve with a known area, to try the methods on.

    Parameters
    ----------
    name : str
        "hill", "peak", "wave" or "cusp".

    Returns
    -------
    KnownCurve
    """
    formula = pick("name", name, EXAMPLE_CURVES)
    times = np.linspace(0, 1, STEPS + 1)
    return KnownCurve(times, formula.at(times), formula.integral(), name)


def draw_curve(prior: CurvePrior, amplitude: float = 1.0, seed: int = 0) -> KnownCurve:
    """A curve drawn from a prior, together with its exact area.

    Parameters
    ----------
    prior : CurvePrior
        What to draw from.
    amplitude : float
        The factor on the path.
    seed : int
        Of the draw.

    Returns
    -------
    KnownCurve
    """
    model, times = CurveModel(prior, amplitude=amplitude), np.linspace(0, 1, STEPS + 1)
    heights, integrals = model.paths(times).draw(np.random.default_rng(count("seed", seed)), 1)
    return KnownCurve(times, amplitude * heights[:, 0], amplitude * float(integrals[0]))


def measure_curve(
    curve: KnownCurve, n: int, noise_sd: float = 0.0, seed: int = 0
) -> tuple[Floats, Floats]:
    """Measure a known curve at even nodes from 0 to 1.

    Parameters
    ----------
    curve : KnownCurve
        On a draw, each node moves to the nearest time of its grid.
    n : int
        The number of nodes.
    noise_sd : float
        Of the normal noise that is added.
    seed : int
        Of that noise.

    Returns
    -------
    nodes, values : array
    """
    nodes = np.linspace(0, 1, count("n", n, 2, limits.EXAMPLE_NODES))
    if curve.name is None:
        nearest = np.rint(nodes * STEPS).astype(int)
        nodes, values = curve.times[nearest], curve.heights[nearest]
    else:
        values = EXAMPLE_CURVES[curve.name].at(nodes)
    noise = np.random.default_rng([count("seed", seed), 1]).standard_normal(len(nodes))
    return nodes, values + non_negative.one("noise_sd", noise_sd) * noise
