"""Squared loss. The least favourable prior has finitely many points, and the rule is its mean.

The game is solved on a grid of θ, which then gains the peaks of the rule's risk until none is left
above the level.
"""

import math

import numpy as np

from ...probability.models.normal import Measurements
from ...probability.numerics import highest, peaks
from ...probability.sampling import DEPTH
from ...types import Floats
from ..averaging import DiscretePrior, PosteriorMeanRule, bayes_risk
from ..frequentist import RiskFunction
from .barrier import Risks, equalise
from .play import Game, Play

_MOST_COUNTS, _ROUNDS, _GAP = 230, 6, 1e-6


def suits(game: Game) -> bool:
    """Whether the prior has few points. It fills the range only if the noise is even."""
    return game.width <= (
        60 if isinstance(game.law, Measurements) else 110 if game.law.discrete else 150
    )


def solve(game: Game) -> Play:
    lattice, width = _Lattice(game), game.width
    spacing = min(width / 8, 0.5 if width < 40 else 0.8)
    base = np.linspace(0, width, math.ceil(width / spacing) + 1)
    fine = np.linspace(0, width, 12 * (len(base) - 1) + 1)
    fine_theta = game.theta(fine)
    fine_mass, points = lattice.mass(fine_theta), base
    for done in range(_ROUNDS):
        theta = game.theta(points)
        prior = DiscretePrior(theta, _weights(game, lattice, theta, done))
        actions, lower = lattice.bayes(prior)
        curve = lattice.risks(actions, fine_theta, fine_mass)
        tops = _vertices(fine, curve)
        heights = lattice.risks(actions, game.theta(tops))
        if heights.max() < lower * (1 + _GAP):
            break
        spacing /= 4
        added = np.add.outer(tops[heights > lower], [-spacing, 0, spacing]).ravel()
        held = points[prior.weights > 1e-3 * np.interp(points, base, _envelope(prior, game, base))]
        # A point of tiny weight may still be what holds the risk down in its stretch.
        binding = points[peaks(prior.weights)]
        points = np.unique(np.concatenate([base, held, binding, np.clip(added, 0, width)]))

    # A grid splits each of the prior's points among its neighbours, so gather them again.
    gathered = _gathered(prior, fine_theta[peaks(-curve)])
    actions, gathered_lower = lattice.bayes(gathered)
    gathered_upper = lattice.risks(actions, fine_theta, fine_mass).max()
    rule = PosteriorMeanRule(gathered if gathered_upper < lower * (1 + 10 * _GAP) else prior)
    prior = gathered if gathered_lower > lower * (1 - 10 * _GAP) else prior
    lower = bayes_risk(game.law.model, PosteriorMeanRule(prior), game.loss, prior)
    exact, grid = RiskFunction(game.law.model, rule, game.loss), fine_theta[::3]
    return Play(rule, highest(exact, grid, exact(grid), len(grid))[1], prior, lower)


class _Lattice:
    """The outcomes: every count if they are few, and otherwise nodes of the trapezoid rule."""

    def __init__(self, game: Game) -> None:
        self.law = law = game.law
        first, last = game.outcomes(DEPTH)
        if law.discrete and last - first <= _MOST_COUNTS:
            outcomes = np.arange(first, last + 1)
            self.steps = np.ones(len(outcomes))
        else:
            start, end = law.to_errors(law.estimate(np.array([first, last])))
            z = np.linspace(start, end, 2 * math.ceil((end - start) * min(5, 3 + 2 / law.n)) + 1)
            both = law.outcome(law.from_errors(z))
            outcomes, self.steps = both[1::2], np.diff(both[::2])
            # Near the ends of the counts this is rough, but no risk is high there.
            outcomes[[0, -1]] = first, last
        self.outcomes = outcomes
        likely = self.mass(game.theta(np.linspace(0, game.width, 200))).max(axis=0) > 1e-13
        self.outcomes, self.steps = outcomes[likely], self.steps[likely]

    def mass(self, theta: Floats) -> Floats:
        mass = np.exp(self.law.log_density(self.outcomes, theta[:, None])) * self.steps
        # Far smaller numbers would turn subnormal, and slow, in matrix products.
        mass = np.maximum(mass, 1e-60)
        return mass / mass.sum(axis=1, keepdims=True)

    def risks(self, actions: Floats, theta: Floats, mass: Floats | None = None) -> Floats:
        mass = self.mass(theta) if mass is None else mass
        return np.einsum("ij,ij->i", mass, (actions - theta[:, None]) ** 2)

    def bayes(self, prior: DiscretePrior) -> tuple[Floats, float]:
        """The posterior means, and their Bayes risk."""
        mass, theta, weights = self.mass(prior.support), prior.support, prior.weights
        actions = (weights * theta) @ mass / (weights @ mass)
        return actions, float(weights @ self.risks(actions, theta, mass))


def _weights(game: Game, lattice: _Lattice, theta: Floats, done: int) -> Floats:
    """The least favourable prior on these points."""
    mass, scaled = lattice.mass(theta), (theta - game.noisiest) / game.unit

    def risks(actions: Floats) -> Risks:
        errors = actions - scaled[:, None]
        pull = mass * errors
        return Risks(np.einsum("ij,ij->i", pull, errors), 2 * pull, lambda w: 2 * w @ mass)

    even = np.gradient(game.law.to_errors(theta)) + 1e-9 * game.width
    start = (even * scaled) @ mass / (even @ mass)
    return equalise(risks, start, game.stage(done, _ROUNDS), settled=1e-5)[1]


def _envelope(prior: DiscretePrior, game: Game, base: Floats) -> Floats:
    """The largest weight within two standard errors of each base point."""
    z = game.law.to_errors(prior.support) - game.law.to_errors(game.low)
    return np.max(prior.weights * (np.abs(z - base[:, None]) < 2), axis=1)


def _vertices(grid: Floats, curve: Floats) -> Floats:
    """The curve's peaks, each placed by the parabola through three even grid points."""
    middle = np.clip(peaks(curve), 1, len(grid) - 2)
    left, centre, right = curve[middle - 1], curve[middle], curve[middle + 1]
    shift = (right - left) / np.maximum(2 * (2 * centre - left - right), 1e-15 * centre + 1e-300)
    return grid[middle] + np.clip(shift, -1, 1) * (grid[1] - grid[0])


def _gathered(prior: DiscretePrior, valleys: Floats) -> DiscretePrior:
    """One point, at the centre of mass, for each stretch between two valleys of the risk."""
    theta, weights = prior.support, prior.weights
    inner = valleys[(valleys > theta[0]) & (valleys < theta[-1])]
    basin = np.unique(np.searchsorted(inner, theta), return_inverse=True)[1]
    weights = weights * (weights > 1e-4 * np.bincount(basin, weights)[basin])
    mass = np.bincount(basin, weights)
    centres = np.clip(np.bincount(basin, weights * theta) / mass, theta[0], theta[-1])
    return DiscretePrior(centres, mass / mass.sum())
