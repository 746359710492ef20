"""Absolute loss on counts, with one unknown action for each outcome.

Between two neighbouring actions every error has a known sign, so the risk there is linear in the
actions and has one peak. Those peaks are the constraints, and the prior's points.
"""

import numpy as np

from ...types import Floats
from ..averaging import DiscretePrior
from ..frequentist import RiskFunction
from ..numerics import climb
from ..rules import InterpolatedRule
from ..sampling import Counts
from .barrier import Risks, equalise
from .play import Game, Play

MOST_OUTCOMES = 1001
DEPTH = 6.5


def solve(game: Game) -> Play:
    law, (first, last) = game.law, game.outcomes(DEPTH)
    assert isinstance(law, Counts)
    outcomes = np.arange(first, last + 1)
    peaks = _Peaks(game, law, outcomes)
    # The last digits cost a step for each outcome far out, where the prior is all but nil.
    tolerance = 1e-7 if len(outcomes) <= 110 else 1e-5
    actions, weights = equalise(
        peaks.risks,
        peaks.start,
        game.progress,
        reach=0.5,
        rising_within=(0, peaks.span),
        tolerance=tolerance,
    )
    actions = np.clip(game.low + game.unit * np.maximum.accumulate(actions), game.low, game.high)
    rule = InterpolatedRule(law.estimate(outcomes), actions)

    theta = game.low + game.unit * peaks.places
    theta = np.where(peaks.places <= peaks.margin, game.low, theta)
    theta = np.where(peaks.places >= peaks.span - peaks.margin, game.high, theta)
    held = weights > 1e-9
    support, which = np.unique(theta[held], return_inverse=True)
    prior = DiscretePrior(support, np.bincount(which, weights[held]) / weights[held].sum())
    joint = np.exp(law.log_density(outcomes[:, None], support)) * prior.weights
    lower = least_absolute(np.broadcast_to(support, joint.shape), joint).sum()

    corners = np.concatenate([[game.low], actions, [game.high]])
    _, crests = climb(RiskFunction(law.model, rule, game.loss), corners[:-1], corners[1:], 6, 9)
    return Play(rule, float(crests.max()), prior, float(lower))


def least_absolute(theta: Floats, mass: Floats) -> Floats:
    """Each row's sum of mass × distance from the row's weighted median."""
    below = np.cumsum(mass, axis=1)
    middle = np.argmax(below >= below[:, -1:] / 2, axis=1)
    return np.einsum("ij,ij->i", mass, np.abs(theta - theta[np.arange(len(theta)), middle, None]))


class _Peaks:
    """The peak of each sign pattern. Actions and places are in the game's units, from `low`."""

    def __init__(self, game: Game, law: Counts, outcomes: Floats) -> None:
        self.game, self.law, self.outcomes = game, law, outcomes
        self.span = (game.high - game.low) / game.unit
        # The score has no value where an outcome is certain.
        self.margin = 1e-9 * self.span
        count = len(outcomes)
        self.signs = np.where(np.arange(count) >= np.arange(count + 1)[:, None], 1.0, -1.0)
        self.log_steps = np.cumsum(np.log(law.step_ratio(outcomes, 0.5)[:-1]))
        estimates = np.clip((law.estimate(outcomes) - game.low) / game.unit, 0, self.span)
        share = min(0.5, 1 / self.span)
        self.start = (1 - share) * estimates + share * np.linspace(0, self.span, count + 2)[1:-1]
        corners = np.concatenate([[0], self.start, [self.span]])
        self.places = (corners[1:] + corners[:-1]) / 2

    def risks(self, actions: Floats) -> Risks:
        law, unit = self.law, self.game.unit
        # A pattern has false peaks far from its own stretch, so each search starts there.
        corners = np.concatenate([[0], actions, [self.span]])
        self.places = np.clip(self.places, corners[:-1], corners[1:])
        self.places = np.clip(self.places, self.margin, self.span - self.margin)
        for tries_left in range(12, -1, -1):
            theta = self.game.low + unit * self.places
            variance = law.n * law.error(theta) ** 2
            gradients = self.signs * self._mass(theta)
            score = (self.outcomes - law.n * theta[:, None]) * (unit / variance)[:, None]
            turning = gradients * score
            errors = actions - self.places[:, None]
            values, tilted = _dots(gradients, errors), _dots(turning, errors)
            slope = tilted - gradients.sum(axis=1)
            bend = 2 * turning.sum(axis=1) - _dots(turning * score, errors)
            bend += (law.n * unit * values + law.variance_slope(theta) * tilted) * unit / variance
            reach = (law.error(theta) + 1 / law.n) / unit / 2
            step = slope / np.maximum(bend, np.abs(slope) / reach + 1e-300)
            moved = np.clip(self.places + step, self.margin, self.span - self.margin)
            gain = slope * (moved - self.places)
            if gain.max() < 1e-9 or not tries_left:
                break
            self.places = moved
        # A peak that can move makes its height a convex function of the actions.
        free = (moved > self.margin) & (moved < self.span - self.margin) & (bend > 0)
        give = free / np.maximum(bend, 0.02)

        def hessian(weights: Floats) -> Floats:
            rooted = turning * np.sqrt(weights * give)[:, None]
            return rooted.T @ rooted

        return Risks(values, gradients, hessian)

    def _mass(self, theta: Floats) -> Floats:
        law, first = self.law, self.outcomes[0]
        log_odds = np.log(law.step_ratio(first, theta) / law.step_ratio(first, 0.5))
        log_mass = np.outer(log_odds, self.outcomes - first)
        log_mass[:, 1:] += self.log_steps
        # Far smaller numbers would turn subnormal, and slow, in matrix products.
        mass = np.exp(np.maximum(log_mass - log_mass.max(axis=1, keepdims=True), -100))
        return mass / mass.sum(axis=1, keepdims=True)


def _dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->i", left, right)
