"""A Markov prior as a linear state-space model, which makes every computation linear in the nodes.

The Wiener and Matérn priors solve a linear stochastic differential equation. From one knot (a
node, a point of interest or an end of the interval) to the next, the state x and the integral over
the gap are therefore

    xᵢ = Aᵢxᵢ₋₁ + εᵢ        ∫ = gᵢᵀxᵢ₋₁ + ηᵢ

and the innovations (εᵢ, ηᵢ) of different gaps are independent. The curve is the state's first
component. `transitions` gives A, g and the innovations' covariance.

The error of a quadrature rule, ∫ − Σwᵢxᵢ[0], is linear in the innovations: Σ(λᵢᵀεᵢ + ηᵢ). The
coefficients λ, the adjoint states, follow from a backward recursion. The error's variance is then
a sum of positive terms, one a gap, so it keeps its digits where the textbook's "prior variance
less explained variance" would be all rounding.

References
----------
Hartikainen and Särkkä (2010), Kalman filtering and smoothing solutions to temporal Gaussian
process regression models, IEEE Workshop on Machine Learning for Signal Processing.
"""

import math

import numpy as np
import scipy

from ...types import Floats
from .conditioning import Layout
from .transitions import gap_transitions, stationary_covariance


class StateSpace:
    """The prior's state at every knot.

    Time is counted in `time_unit`, a typical gap, and the curve in `curve_unit`, about how far the
    prior lets it move in that time. Both keep the numbers near 1 whatever the data's units.

    Attributes
    ----------
    size : int
        The number of knots.
    nodes, points : array of int
        Which knots the nodes and the points are.
    inside : array of bool
        Which gaps lie within the interval.
    start : array
        The covariance of the state at the first knot.
    """

    def __init__(self, order: int, rate: float, layout: Layout) -> None:
        nodes, (low, high) = layout.nodes, layout.interval
        others = np.unique(np.concatenate([layout.points, [layout.origin, low, high]]))
        after = np.searchsorted(nodes, others)
        is_new = nodes[np.minimum(after, len(nodes) - 1)] != others
        knots = np.insert(nodes, after[is_new], others[is_new])

        self.order, self.size = order, len(knots)
        self.nodes = np.delete(np.arange(self.size), np.searchsorted(knots, others[is_new]))
        self.points = np.searchsorted(knots, layout.points)
        self.inside = (knots[:-1] >= low) & (knots[1:] <= high)
        self.time_unit = min((high - low) / len(nodes), 1 / rate if rate else math.inf)
        self.rate = rate * self.time_unit
        self.gaps = gap_transitions(order, self.rate, np.diff(knots) / self.time_unit)
        if self.rate:
            self.start = stationary_covariance(order, self.rate)
            self.curve_unit = self.start[0, 0] ** -0.5
        else:
            # A level or slope that gets a flat prior later may have any positive variance here.
            self.start = np.diag(np.arange(order) < layout.trend_terms).astype(float)
            self.curve_unit = self.time_unit ** (order - 0.5)

    @property
    def area_unit(self) -> float:
        return self.curve_unit * self.time_unit

    def variance(self, adjoints: Floats) -> float:
        """The variance of Σ(λᵢᵀεᵢ + ηᵢ), in the model's own units. `adjoints` has a row a knot."""
        coefficients = np.vstack([adjoints[1:].T, self.inside])
        from_gaps = np.einsum("an,abn,bn->", coefficients, self.gaps.covariance, coefficients)
        return float(adjoints[0] @ self.start @ adjoints[0] + from_gaps)

    def error_variance(self, weights: Floats) -> float:
        direct = np.zeros((self.size, self.order))
        direct[:-1] = (self.gaps.to_integral * self.inside).T
        direct[self.nodes, 0] -= weights / self.time_unit
        adjoints = self._recursion(direct[..., None], backward=True)[..., 0]
        return self.variance(adjoints) * self.area_unit**2

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        order = self.order
        first = _cholesky(self.start) @ rng.standard_normal((order, count))
        white = rng.standard_normal((self.size - 1, order + 1, count))
        innovations = _cholesky(np.moveaxis(self.gaps.covariance, -1, 0)) @ white
        states = self._recursion(np.concatenate([first[None], innovations[:, :order]]))
        from_states = np.einsum("an,nak->k", self.gaps.to_integral * self.inside, states[:-1])
        integrals = from_states + self.inside @ innovations[:, order]
        return states[self.nodes, 0] * self.curve_unit, integrals * self.area_unit

    def _recursion(self, inputs: Floats, backward: bool = False) -> Floats:
        """Solve xᵢ = Aᵢxᵢ₋₁ + inputᵢ, or backward λᵢ = Aᵢ₊₁ᵀλᵢ₊₁ + inputᵢ.

        Either is a triangular banded system, which LAPACK runs without a Python loop.
        """
        order = self.order
        band = np.zeros((self.size, order, order + 1))
        for k in range(order):
            band[:-1, k:, order - k] = -self.gaps.transition[k][:, None]
        rows = inputs.reshape(self.size * order, -1)
        solution, _ = scipy.linalg.lapack.dtbtrs(
            band.reshape(len(rows), -1).T, rows, uplo="L", trans="T" if backward else "N", diag="U"
        )
        return solution.reshape(inputs.shape)


def _cholesky(covariances: Floats) -> Floats:
    """Cholesky factors of covariances in which some variables may have no variance."""
    sd = np.sqrt(np.einsum("...aa->...a", covariances))
    certain = sd < 1e-140
    divisor = np.where(certain, np.inf, sd)
    correlations = covariances / divisor[..., None] / divisor[..., None, :]
    correlations += certain[..., None] * np.eye(sd.shape[-1])
    return sd[..., None] * np.linalg.cholesky(correlations)
