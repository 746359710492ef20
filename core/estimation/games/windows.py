"""Zero-one loss on continuous data.

No estimate is within ε of two values of θ that lie 2ε apart, so on a chain of such values the
problem is to choose one of several hypotheses. Its minimax rule cuts the outcomes at thresholds
that give every hypothesis the same chance of a miss, and each threshold follows from the one
before. The hardest chain gives the value and the least favourable prior, and the thresholds of all
the chains together are the rule. Zeytinoglu and Mintz (1984) solve the normal case in this way.
"""

import math

import numpy as np
import scipy

from ...errors import InputError
from ...probability.numerics import first_true, highest
from ...types import Bools, Floats
from .. import limits
from ..priors import DiscretePrior
from ..risks import RiskFunction
from ..rules import Constant, InterpolatedRule
from .game import Certificate, Game

# The rule aims this share inside each window, since an error of exactly ε is a miss.
_INSIDE = 1e-9


def solve(game: Game) -> Certificate:
    sampling, step, span = game.sampling, 2 * game.loss.window, game.high - game.low
    if span < step * (1 - _INSIDE):
        middle = (game.low + game.high) / 2
        return Certificate(
            Constant(middle), 0.0, DiscretePrior(np.array([middle]), np.ones(1)), 0.0
        )
    links = math.floor(span / step * (1 + 1e-15)) or 1
    if links > limits.WINDOWS:
        cause = f"must be at least {span / limits.WINDOWS / 2:.3g} for this range of θ"
        raise InputError("epsilon", cause)
    # The chains that end at the upper bound or a little short of it are the longest.
    spare = max(span - links * step, 0.0)
    chains = game.low + np.linspace(0, spare, 9) + step * np.arange(links + 1)[:, None]

    def feasible(log_odds: Floats) -> Bools:
        game.progress(0.5)
        level = scipy.special.expit(log_odds)
        cuts = _thresholds(game, chains[:-1, :, None], level)
        return sampling.tail(cuts[-1], chains[-1, :, None], False) <= level

    log_odds = first_true(feasible, np.full(9, -680.0), np.full(9, 30.0), work=280)
    level = float(scipy.special.expit(log_odds.max()))
    prior, lower = _least_favourable(game, chains[:, log_odds.argmax()], level)
    rule, theta = _rule(game, level * (1 + 1e-7), links)
    curve = RiskFunction(sampling.model, rule, game.loss)
    grid = np.unique(np.clip([*theta, *(theta[1:] + theta[:-1]) / 2], game.low, game.high))
    return Certificate(rule, highest(curve, grid, curve(grid))[1], prior, lower)


def _thresholds(game: Game, chains: Floats, level: Floats | float) -> Floats:
    """For each θ along the first axis, the least outcome above which it may be given up."""
    cuts: list[Floats] = []
    missed_below = np.zeros(())
    for theta in chains:
        if cuts:
            missed_below = game.sampling.tail(cuts[-1], theta, False)
        cuts.append(game.sampling.upper_quantile(np.maximum(level - missed_below, 1e-305), theta))
    return np.array(cuts)


def _least_favourable(game: Game, chain: Floats, level: float) -> tuple[DiscretePrior, float]:
    """The prior under which neighbours tie at each threshold, and so its Bayes risk."""
    sampling, cuts = game.sampling, _thresholds(game, chain[:-1], level)
    odds = sampling.log_density(cuts, chain[:-1]) - sampling.log_density(cuts, chain[1:])
    weights = scipy.special.softmax(np.append(0, np.cumsum(odds)))
    misses = np.append(sampling.tail(cuts, chain[:-1], True), 0)
    misses[1:] += sampling.tail(cuts, chain[1:], False)
    return DiscretePrior(np.minimum(chain, game.high), weights), float(weights @ misses)


def _rule(game: Game, level: float, links: int) -> tuple[InterpolatedRule, Floats]:
    """The rule that exceeds θ + ε beyond θ's threshold, and the θ at its knots."""
    step = 2 * game.loss.window * (1 - _INSIDE)
    last = game.high - step
    count = int(np.clip(1500 / links, 8, 300))
    offsets = np.union1d(np.linspace(0, step * (1 - 1e-12), count), (last - game.low) % step)
    if game.sampling.scale:
        offsets = np.union1d(offsets, np.geomspace(1e-4 * step, step / 2, count // 3))
    theta = game.low + offsets + step * np.arange(links + 2)[:, None]
    needed = theta <= last + 1e-13 * step
    cuts = _thresholds(game, np.minimum(theta, game.high), level)[needed]
    estimates = np.maximum.accumulate(game.sampling.estimate(cuts))
    rule = InterpolatedRule(estimates, theta[needed] + step / 2)
    return rule, np.append(theta[theta < game.high], game.high)
