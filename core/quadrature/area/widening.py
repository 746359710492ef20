"""The default for exact values that are too many to average priors over.

A stationary prior spreads the roughness of one cusp over every gap, so its interval shrinks faster
than its error as the nodes grow in number. The jackknife's variance does not.
"""

import math
from dataclasses import replace

import numpy as np

from .averaging import JACKKNIFE_SHARE, LEAST_DOF
from .posterior import Quadrature


def widened(stationary: Quadrature) -> Quadrature:
    """The stationary fit, with no less than the jackknife's variance.

    Each value is predicted by the cubic through four neighbours, which takes linear time.
    """
    data, model = stationary.data, stationary.model
    x = (data.nodes - data.nodes[0]) / np.ptp(data.nodes)
    windows = np.lib.stride_tricks.sliding_window_view
    places, heights = windows(x, 5).T, windows(data.values, 5).T
    # The fourth divided difference, over the coefficient of one value, is that value's error.
    products = [np.prod([places[j] - places[k] for k in range(5) if k != j], 0) for j in range(5)]
    coefficients = 1 / np.maximum(np.abs(products), 1e-100) * np.sign(products)
    differences = np.einsum("jn,jn->n", coefficients, heights - heights[2])
    # Close neighbours would magnify rounding without bound.
    own = np.maximum(np.abs(coefficients), np.abs(coefficients).max(axis=0) / 6)
    errors = differences / own
    errors = np.concatenate([errors[:2, 0], errors[2], errors[3:, -1]])
    terms = (JACKKNIFE_SHARE * stationary.trapezoid_weights * errors) ** 2
    if terms.sum() <= stationary.variance:
        return stationary
    shares, factor = terms / terms.sum(), math.sqrt(terms.sum() / stationary.variance)
    return replace(
        stationary,
        variance=float(terms.sum()),
        dof=max(1 / float(shares @ shares), LEAST_DOF),
        model=replace(model, amplitude=model.amplitude * factor),
        estimated=(*stationary.estimated, "jackknife"),
    )
