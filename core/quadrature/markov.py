"""Wiener, integrated Wiener and Matérn priors in linear time, by one banded system.

The error of a rule is a sum of independent terms, one a gap: λᵢ times what is new in the state
there, plus what is new in the integral. Its variance is a sum of positive terms, each as small as
its gap, so it keeps its digits where prior variance less explained variance would be all rounding.
"""

import math

import numpy as np
import scipy

from ..errors import InputError
from ..types import Floats
from .gaps import gap_moments, stationary_covariance
from .priors import MarkovPrior
from .system import Integral, Smoothed


class Chain:
    """The prior's state at every node, point and end of the interval.

    Time is counted in a typical gap, and the curve in what the prior lets it do in that time.
    A Wiener prior starts at `origin`, where its first `free` components have unit variance.
    """

    def __init__(
        self,
        prior: MarkovPrior,
        nodes: Floats,
        interval: tuple[float, float],
        points: Floats,
        origin: float,
        free: int,
    ) -> None:
        low, high = interval
        order = self.order = prior.order
        others = np.unique(np.concatenate([points, [origin, low, high]]))
        after = np.searchsorted(nodes, others)
        new = nodes[np.minimum(after, len(nodes) - 1)] != others
        knots = np.insert(nodes, after[new], others[new])
        self.size = len(knots)
        self.nodes = np.delete(np.arange(self.size), np.searchsorted(knots, others[new]))
        self.points = np.searchsorted(knots, points)
        self.inside = (knots[:-1] >= low) & (knots[1:] <= high)
        self.unit = min((high - low) / len(nodes), 1 / prior.rate if prior.rate else math.inf)
        self.rate = prior.rate * self.unit
        self.gaps = gap_moments(order, self.rate, np.diff(knots) / self.unit)
        if self.rate:
            self.start = stationary_covariance(order, self.rate)
            self.scale = self.start[0, 0] ** -0.5
        else:
            self.start = np.diag(np.arange(order) < free).astype(float)
            self.scale = self.unit ** (order - 0.5)

    def variance(self, loads: Floats) -> float:
        """Of the error whose λ are `loads`, a row a knot, in the chain's own units."""
        terms = np.vstack([loads[1:].T, self.inside])
        gaps = np.einsum("an,abn,bn->", terms, self.gaps.noise, terms)
        return float(loads[0] @ self.start @ loads[0] + gaps)

    def error_variance(self, weights: Floats) -> float:
        sources = np.zeros((self.size, self.order))
        sources[:-1] = (self.gaps.area * self.inside).T
        sources[self.nodes, 0] -= weights / self.unit
        loads = self._propagate(sources[..., None], "T")[..., 0]
        return self.variance(loads) * (self.scale * self.unit) ** 2

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        order = self.order
        first = _roots(self.start) @ rng.standard_normal((order, count))
        white = rng.standard_normal((self.size - 1, order + 1, count))
        new = _roots(np.moveaxis(self.gaps.noise, -1, 0)) @ white
        states = self._propagate(np.concatenate([first[None], new[:, :order]]), "N")
        carried = np.einsum("an,nak->k", self.gaps.area * self.inside, states[:-1])
        integrals = carried + self.inside @ new[:, order]
        return states[self.nodes, 0] * self.scale, integrals * self.scale * self.unit

    def _propagate(self, sources: Floats, direction: str) -> Floats:
        """Carry sources along the knots: forwards ("N") for states, backwards ("T") for λ."""
        order = self.order
        band = np.zeros((self.size, order, order + 1))
        for k in range(order):
            band[:-1, k:, order - k] = -self.gaps.decay[k][:, None]
        rows = sources.reshape(self.size * order, -1)
        packed = band.reshape(len(rows), -1).T
        carried = scipy.linalg.lapack.dtbtrs(packed, rows, uplo="L", trans=direction, diag="U")[0]
        return carried.reshape(sources.shape)


def _roots(covariances: Floats) -> Floats:
    """Cholesky factors of covariances in which some variables may have no variance."""
    sd = np.sqrt(np.einsum("...aa->...a", covariances))
    certain = sd < 1e-140
    divisor = np.where(certain, np.inf, sd)
    correlations = covariances / divisor[..., None] / divisor[..., None, :]
    return sd[..., None] * np.linalg.cholesky(
        correlations + certain[..., None] * np.eye(sd.shape[-1])
    )


class MarkovSystem:
    """At knot i the unknowns are λᵢ and sᵢ, the covariance of the state with the error:

        sᵢ = Aᵢsᵢ₋₁ + Qᵢλᵢ + qᵢ        λᵢ = Aᵢ₊₁ᵀλᵢ₊₁ + gᵢ₊₁ − wᵢe₀

    with A the decay, g the area, and Q and q the noise. The weight wᵢ is 0 away from nodes. At a
    node it takes the place of sᵢ[0] = σ²wᵢ, which leaves the error uncorrelated with the
    measurement. With sᵢ[0] = yᵢ + σ²wᵢ and no g or q, s is the posterior mean and −w is K⁻¹y.
    """

    def __init__(self, chain: Chain, noise: Floats) -> None:
        self.chain = chain
        order, gaps = chain.order, chain.gaps
        self.noise = noise / chain.scale**2
        self.to_value = np.ones(chain.size)
        self.to_value[chain.nodes] = self.noise

        # By knot, then column within the knot, then row in LAPACK's band storage.
        band = np.zeros((chain.size, 2 * order, 3 * order + 1))
        diagonal = 2 * order
        band[:, order:, diagonal - order] = band[:, :order, diagonal + order] = 1
        for a in range(order):
            for b in range(order):
                band[1:, b, diagonal + a - b] = -gaps.noise[a, b]
                band[0, b, diagonal + a - b] = -chain.start[a, b]
            for k in range(order - a):
                band[:-1, order + a + k, diagonal + order - k] = -gaps.decay[k]
                band[1:, a, diagonal - order + k] = -gaps.decay[k]
        band[:, order, diagonal - order] = self.to_value
        band[:, order, diagonal + order] *= self.to_value
        band[chain.nodes, order, diagonal] = 1
        self._band = band.reshape(2 * order * chain.size, -1).T
        self._lu, self._pivots, singular = scipy.linalg.lapack.dgbtrf(self._band, order, order)
        if singular:
            raise InputError("nodes", "some are too close to tell apart; give a noise level")

    @property
    def log_det(self) -> float:
        pivots = np.log(np.abs(self._lu[2 * self.chain.order])).sum()
        return float(pivots) + 2 * len(self.noise) * math.log(self.chain.scale)

    def integral(self) -> Integral:
        chain, order = self.chain, self.chain.order
        sides = self._blank(1)
        sides[0, 1:, :order] = (chain.gaps.noise[:order, order] * chain.inside).T
        sides[0, :-1, order:] = (chain.gaps.area * chain.inside).T
        solution = self._refined(sides)
        weights = solution[0, chain.nodes, order]
        variance = chain.variance(solution[0, :, :order]) + self.noise @ weights**2
        return Integral(
            weights=weights * chain.unit,
            variance=float(variance) * (chain.scale * chain.unit) ** 2,
            resolved=True,
            covariances=self._at_points(solution)[0] * chain.scale**2 * chain.unit,
        )

    def smooth(self, terms: int, values: Floats | None = None) -> Smoothed:
        chain, order, gaps = self.chain, self.chain.order, self.chain.gaps
        sides = self._blank(terms + (values is not None))
        # A level is the state (1, rate, rate², …) under a steady push, which is solved away.
        if terms:
            sides[0, 0, :order] = -(chain.rate ** np.arange(order))
            sides[0, 1:, :order] = -(chain.rate**order) * gaps.area[::-1].T
        if terms == 2:
            sides[1, 0, 1] = -1
        data = np.zeros(chain.size)
        if values is not None:
            data[chain.nodes] = values
            lost = chain.rate * gaps.area[0] * data[:-1]
            sides[-1, :, 0] = -np.append(data[0], np.diff(data) + lost)
        solution = self._refined(sides)
        solved = -solution[:, chain.nodes, order]
        loads, states = solution[..., :order], solution[..., order:]
        states[..., 0] *= self.to_value
        states[-1, :, 0] += data
        new = np.einsum("abn,knb->kna", gaps.noise[:, :order], loads[:, 1:])
        gram = np.einsum("jna,kna->jk", loads[:, 1:], new[..., :order])
        gram += loads[:, 0] @ chain.start @ loads[:, 0].T + solved * self.noise @ solved.T
        by_gap = np.einsum("an,kna->kn", gaps.area, states[:, :-1]) + new[..., order]
        if terms and chain.rate:
            by_gap[0] -= chain.rate**order * gaps.pushed
        return Smoothed(
            solved=solved.T / chain.scale**2,
            gram=gram / chain.scale**2,
            at_points=states[:, chain.points, 0].T,
            integrals=(by_gap * chain.inside).sum(axis=1) * chain.unit,
        )

    def covariance(self) -> Floats:
        chain, count = self.chain, len(self.chain.points)
        sides = self._blank(count)
        sides[np.arange(count), chain.points, chain.order] = 1
        return self._at_points(self._solve(sides)) * chain.scale**2

    def _at_points(self, solution: Floats) -> Floats:
        points = self.chain.points
        return solution[:, points, self.chain.order] * self.to_value[points]

    def _blank(self, count: int) -> Floats:
        return np.zeros((count, self.chain.size, 2 * self.chain.order))

    def _solve(self, sides: Floats) -> Floats:
        order, columns = self.chain.order, sides.reshape(len(sides), -1).T
        solution = scipy.linalg.lapack.dgbtrs(self._lu, order, order, columns, self._pivots)[0]
        return solution.T.reshape(sides.shape)

    def _refined(self, sides: Floats) -> Floats:
        """Gaps, noise and length may differ by many orders, which pivoting alone does not bear."""
        solution, order, size = self._solve(sides), self.chain.order, sides[0].size
        for _ in range(order - 1):
            products = [
                scipy.linalg.blas.dgbmv(size, size, order, 2 * order, 1, self._band, x.ravel())
                for x in solution
            ]
            solution += self._solve(sides - np.reshape(products, sides.shape))
        return solution
