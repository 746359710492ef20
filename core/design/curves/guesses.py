"""The curves that might be the true one, when a guess is uncertain."""

from contextlib import suppress
from itertools import product

import numpy as np

from ...errors import InputError
from ...types import Floats
from ..matrices import inverse
from .models import ResponseCurve

RANGE_POINTS = 7
FURTHEST_FACTOR = 30  # from the guess, for a positive parameter under a vague prior


def guess_range(curve: ResponseCurve, spread: float) -> list[ResponseCurve]:
    """The curve, then others that are off by up to the factor `spread`, evenly on a log scale."""
    powers = sorted(np.linspace(-1, 1, RANGE_POINTS).round(12), key=abs)
    return list(dict.fromkeys(curve.off_by(float(spread**power)) for power in powers))


def prior_guesses(curve: ResponseCurve, prior: Floats) -> list[tuple[ResponseCurve, float]]:
    """Curves and probabilities that stand for a prior about the guess, by Gauss-Hermite nodes.

    `prior` has rows whose Gram matrix is its precision. Only the shape parameters vary. One that
    must be positive is taken as lognormal, with the guess as its median and the prior's
    coefficient of variation.
    """
    if not len(prior) or not curve.shape:
        return [(curve, 1.0)]
    columns = [parameter.column for parameter in curve.shape]
    root = inverse(prior)[columns]
    sds = np.linalg.norm(root, axis=1)
    correlation = (root / sds[:, None]) @ (root / sds[:, None]).T
    mixing = np.linalg.cholesky(correlation + 1e-12 * np.eye(len(sds)))
    guess = np.array([getattr(curve, parameter.field) for parameter in curve.shape])
    positive = np.array([parameter.positive for parameter in curve.shape])
    log_sds = np.sqrt(np.log1p(np.square(sds / np.where(positive, guess, 1))))
    nodes, weights = np.polynomial.hermite_e.hermegauss(7 if len(sds) == 1 else 5)
    found, furthest = [], np.log(FURTHEST_FACTOR)
    for indices in map(list, product(range(len(nodes)), repeat=len(sds))):
        z = mixing @ nodes[indices]
        lognormal = guess * np.exp(np.clip(z * log_sds, -furthest, furthest))
        values = np.where(positive, lognormal, guess + z * sds)
        # A curve outside the model's limits is flat throughout, so no design is better for it.
        with suppress(InputError):
            found.append((curve.with_shape(values.tolist()), float(weights[indices].prod())))
    total = sum(weight for _, weight in found)
    return [(own, weight / total) for own, weight in found]
