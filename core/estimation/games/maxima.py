"""The uniform model, whose possible outcomes depend on θ.

Under a prior on a grid of θ, all that matters is the cell of the grid in which the maximum falls.
So the game is solved with one action a cell. The actions are then joined into a continuous rule,
and the prior is spread over a finer grid, which tightens both bounds.
"""

import numpy as np

from ...probability.numerics import highest
from ...types import FloatOrArray, Floats
from ..priors import DiscretePrior
from ..risks import RiskFunction
from ..rules import InterpolatedRule
from .barrier import Risks, equalise
from .game import Certificate, Game
from .lower_bounds import least_losses

_CELLS, _SPLIT, _PASSES = 200, 6, 3
# A ripple between the grid's points rises by less than this share.
_MISSED = 5e-5


def solve(game: Game) -> Certificate:
    z = _grid(game)
    cells, passes = _Cells(game, game.theta(z)), []
    steps, theta = cells.start, cells.theta
    for done in range(_PASSES):
        stage = game.stage(done, _PASSES)
        steps, weights = equalise(cells.risks, steps, stage, reach=cells.reach, tolerance=1e-5)
        rule = _joined(game, z, game.loss.unscale(cells.actions(steps)))
        curve = RiskFunction(game.sampling.model, rule, game.loss)
        exact = curve(theta)
        passes.append((exact.max(), rule, curve, exact, weights))
        # What the cells miss of the joined rule's risk is added to them for the next pass.
        cells.offsets += exact / game.unit_loss - cells.risks(steps).values
    _, rule, curve, exact, weights = min(passes, key=lambda each: each[0])
    prior = _spread(game, z, weights)
    joint = _cell_masses(game, prior.support).T * prior.weights
    lower = least_losses(game, prior.support[None], joint)[1].sum()
    upper = highest(curve, theta, exact, 12)[1] * (1 + _MISSED)
    return Certificate(rule, upper, prior, float(lower))


def _joined(game: Game, z: Floats, actions: Floats) -> InterpolatedRule:
    """An action belongs at its cell's mean outcome, and the first holds up to the lower bound."""
    gaps = np.diff(z)
    centres = game.theta(z[1:] - (1 - gaps / np.expm1(np.minimum(gaps, 600))))
    rising = np.clip(np.maximum.accumulate(actions), game.low, game.high)
    return InterpolatedRule(
        np.concatenate([[game.low], centres, [game.high]]), np.append(rising, game.high)
    )


def _grid(game: Game) -> Floats:
    """In standard errors from the lower bound: finest at the ends near which the prior lies."""
    reach = game.width / 2 if game.evenly_noisy else game.width
    cells = _CELLS // 2 if game.evenly_noisy else _CELLS
    # The prior reaches about n^(2/3) standard errors down from the upper bound.
    offset = 2 + game.sampling.n ** (2 / 3) / 4
    away = np.geomspace(offset, offset + reach, cells) - offset
    lower = away[:-1] if game.evenly_noisy else []
    return np.clip(np.append(lower, game.width - away[::-1]), 0, game.width)


def _cell_masses(game: Game, theta: Floats) -> Floats:
    """For each θ, a row of the chances that the maximum is in the cell that ends at each θ."""
    below = game.sampling.tail(game.sampling.outcome(theta), theta[:, None], False)
    return np.diff(below, prepend=0)


class _Cells:
    """The risks at the grid's θ, by each cell's action in standard errors from the cell's end."""

    def __init__(self, game: Game, theta: Floats) -> None:
        self.game, self.theta, self.offsets = game, theta, np.zeros(len(theta))
        self.mass = np.maximum(_cell_masses(game, theta), 1e-60) / game.unit_loss
        self.origin = game.loss.scale(theta)
        self.units = np.array([min(game.noise(at), game.scaled_unit) for at in theta])
        ahead = np.minimum(theta * (1 + 1 / game.sampling.n), (theta + game.high) / 2)
        self.start = (game.loss.scale(ahead) - self.origin) / self.units
        self.reach = 0.5 * game.scaled_unit / self.units

    def actions(self, steps: Floats) -> Floats:
        return self.origin + self.units * steps

    def risks(self, steps: Floats) -> Risks:
        values, slopes, curvatures = self._losses(self.actions(steps))
        heights = np.einsum("ij,ij->i", self.mass, values) + self.offsets
        bends = self.mass * curvatures * self.units**2
        return Risks(heights, self.mass * slopes * self.units, lambda weights: weights @ bends)

    def _losses(self, actions: Floats) -> tuple[Floats, Floats, FloatOrArray]:
        """The losses and their two derivatives. A corner is rounded off over about one cell."""
        loss, truth = self.game.loss, self.theta[:, None]
        if not loss.cornered:
            return loss.on_scale(truth, actions), *loss.derivatives(truth, actions)
        rounding, size = np.gradient(self.theta) / 2, float(loss(0, 1) + loss(0, -1))
        errors = (actions - truth) / rounding
        radius = np.sqrt(1 + errors * errors)
        values = rounding * ((radius + errors) / 2 - loss.quantile * errors)
        slopes = (1 + errors / radius) / 2 - loss.quantile
        return size * values, size * slopes, size / (2 * rounding * radius**3)


def _spread(game: Game, z: Floats, weights: Floats) -> DiscretePrior:
    """The inner points' weights as a density on a finer grid. The ends keep their own."""
    index = np.arange(len(z))
    fine = np.linspace(0, len(z) - 1, _SPLIT * (len(z) - 1) + 1)
    spread = np.interp(fine, index[1:-1], weights[1:-1]) / _SPLIT
    spread[[0, -1]] = np.maximum(weights[[0, -1]] - weights[[1, -2]] * (1 - 1 / _SPLIT) / 2, 0)
    held = spread > 1e-9
    theta = game.theta(np.interp(fine, index, z))[held]
    return DiscretePrior(theta, spread[held] / spread[held].sum())
