"""The minimax rule with its certificate.

Any prior's Bayes risk is a lower bound on the minimax risk, and any rule's worst risk is an upper
bound. Where theory makes the two meet it is used; elsewhere `games` finds a pair that nearly do.
"""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..probability.distributions import Beta, Normal
from ..probability.losses import AbsoluteLoss, Loss, SquaredLoss
from ..probability.models import BinomialModel, Model, NormalModel, sampling_law
from ..probability.models.exponential import WaitingTimes
from ..probability.models.normal import Measurements
from ..probability.sampling import Sampling
from ..types import Floats, Progress
from .averaging import DiscretePrior, PosteriorMeanRule
from .frequentist import check_loss
from .games import means, medians, thresholds
from .games.play import DensityPrior, Game, Play
from .rules import MLE, BayesRule, Constant, InterpolatedRule, LinearRule, Rule

Basis = Literal["constant risk", "flat limit", "unbounded", "two points", "duality"]

# Numerical bounds are widened by this share, for their quadrature and their search for peaks.
_MARGIN = 1e-7
# A relative gap that is worth a slower search.
_GAP = 9.9e-5
# In standard errors: a narrower range needs no data, and a wider normal one is as good as none.
_NARROWEST, _WIDEST = 1e-5, 2000.0


@dataclass(frozen=True)
class Minimax:
    """`lower` is the Bayes risk of `prior`, and `upper` the worst risk of `rule` within `bounds`.

    There is no rule if the value is infinite, and no prior if only a limit of priors attains it.
    """

    model: Model[Any]
    loss: Loss
    bounds: tuple[float, float]
    lower: float
    upper: float
    rule: Rule | None
    prior: Beta | DiscretePrior | DensityPrior | None
    basis: Basis

    @property
    def gap(self) -> float:
        """The distance between the bounds, as a share of the upper one."""
        return 0.0 if self.lower == self.upper else 1 - self.lower / self.upper


def minimax(
    model: Model[Any], loss: Loss, bounds: ArrayLike | None = None, progress: Progress | None = None
) -> Minimax:
    """The rule whose worst risk over `bounds`, by default all θ, is least.

    >>> minimax(BinomialModel(100), SquaredLoss()).upper
    0.002066115702479339
    """
    law = sampling_law(model)
    check_loss(model, loss)
    low, high = span = _checked_bounds(law, bounds)
    if known := _by_theorem(law, loss, span):
        return known
    if not isinstance(loss, SquaredLoss | AbsoluteLoss):
        raise InputError("loss", f"must be squared or absolute for this problem, got {loss}")
    if math.isinf(high):
        return Minimax(model, loss, span, math.inf, math.inf, None, None, "unbounded")
    if isinstance(law, WaitingTimes):
        # Below this rate, any rule that reaches it errs by far less than the game's value.
        low = max(low, high * (1e-3 if law.n < 100 else 0.1) / math.sqrt(law.n))
    game = Game(law, loss, low, high, progress or (lambda _: None))
    if game.width < _NARROWEST:
        return _two_points(game)
    play = _play_normal(game) if isinstance(law, Measurements) else _play(game)
    play = _improved(game, play)
    lower, upper = play.lower * (1 - _MARGIN), play.upper * (1 + _MARGIN)
    return Minimax(model, loss, span, lower, upper, play.rule, play.prior, "duality")


def closed_form_minimax(model: Model[Any], loss: Loss) -> Rule | None:
    """The textbook's rule for unrestricted θ. The binomial's is minimax under squared loss only."""
    law = sampling_law(model)
    check_loss(model, loss)
    if isinstance(model, BinomialModel):
        return BayesRule(Beta(law.n**0.5 / 2, law.n**0.5 / 2), SquaredLoss())
    if isinstance(law, Measurements):
        shift = float(loss.bayes_action(Normal(0, law.sd)))
        return LinearRule(1, shift=shift) if shift else MLE()
    return None


def _checked_bounds(law: Sampling, bounds: ArrayLike | None) -> tuple[float, float]:
    support = law.model.family.support
    if bounds is None:
        return support
    given = checks.floats("bounds", bounds)
    if given.shape != (2,):
        raise InputError("bounds", f"must be a lowest and a highest θ, got shape {given.shape}")
    low, high = (
        support[side] if end is None else float(given[side])
        for side, end in enumerate(np.asarray(bounds, dtype=object))
    )
    for end, natural in zip((low, high), support, strict=True):
        if end != natural:
            law.check("bounds", end)
    if low > high:
        raise InputError("bounds", f"the lowest θ, {low:g}, is above the highest, {high:g}")
    return low, high


def _by_theorem(law: Sampling, loss: Loss, bounds: tuple[float, float]) -> Minimax | None:
    model = law.model
    if isinstance(law, Measurements) and np.isinf(bounds).any():
        flat = Normal(0, law.sd)
        value = float(loss.expected(flat, loss.bayes_action(flat)))
        rule = closed_form_minimax(model, loss)
        return Minimax(model, loss, bounds, value, value, rule, None, "flat limit")
    if isinstance(model, BinomialModel) and isinstance(loss, SquaredLoss) and bounds == (0, 1):
        rule, value = closed_form_minimax(model, loss), 1 / (4 * (1 + law.n**0.5) ** 2)
        assert isinstance(rule, BayesRule) and isinstance(rule.prior, Beta)
        return Minimax(model, loss, bounds, value, value, rule, rule.prior, "constant risk")
    return None


def _two_points(game: Game) -> Minimax:
    """Le Cam's bound: the two ends' laws differ in total variation by at most half the width."""
    loss, ends = game.loss, (game.low, game.high)
    rule, prior = Constant(sum(ends) / 2), DiscretePrior(np.array(ends), np.full(2, 0.5))
    lower = float(loss(0, (game.high - game.low) / 2)) * (1 - game.width / 2)
    upper = float(np.max(loss(ends, rule.value)))
    return Minimax(game.law.model, loss, ends, lower, upper, rule, prior, "two points")


def _play(game: Game) -> Play:
    exact = means if isinstance(game.loss, SquaredLoss) else medians
    if exact.suits(game):
        return exact.solve(game)
    play = thresholds.solve(game)
    if exact is medians and play.lower < play.upper * (1 - _GAP) and medians.suits(game, 1000):
        return medians.solve(game)
    return play


def _improved(game: Game, play: Play) -> Play:
    """With the textbook's rule for all θ, if the numerical one falls short of it."""
    known = _by_theorem(game.law, game.loss, game.law.model.family.support)
    if known and known.rule and known.upper < play.upper:
        return Play(known.rule, known.upper, play.prior, play.lower)
    return play


def _play_normal(game: Game) -> Play:
    """Solved for one standard measurement about 0, then moved and stretched."""
    sd, centre = float(game.law.error(0.0)), (game.low + game.high) / 2
    reach = min(game.width, _WIDEST) / 2
    play = _play(Game(sampling_law(NormalModel(1, 1)), game.loss, -reach, reach, game.progress))
    factor, ends = float(game.loss(0, sd)), np.array([game.low, game.high])

    def moved(theta: Floats) -> Floats:
        return np.clip(centre + sd * theta, *ends)

    def moved_points(prior: DiscretePrior) -> DiscretePrior:
        return DiscretePrior(moved(prior.support), prior.weights)

    prior, rule, upper = play.prior, play.rule, play.upper
    if isinstance(prior, DiscretePrior):
        prior = moved_points(prior)
    else:
        prior = DensityPrior(moved(prior.points), prior.density / sd, prior.end_weights)
    if game.width > _WIDEST:
        upper = math.inf
    elif isinstance(rule, PosteriorMeanRule):
        rule = PosteriorMeanRule(moved_points(rule.prior))
    else:
        assert isinstance(rule, InterpolatedRule)
        rule = InterpolatedRule(centre + sd * rule.estimates, moved(rule.actions))
    # Far from 0, floats are too sparse to hold the moved rule exactly.
    upper *= 1 + 4 * float(np.spacing(np.abs(ends).max())) / game.unit
    return Play(rule, upper * factor, prior, play.lower * factor)
