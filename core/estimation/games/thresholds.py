"""Games too fine or too wide to list: continuous data under absolute loss, or a huge n.

A rising rule is a family of tests: it exceeds a when the MLE exceeds a threshold t(a). Its risk is
the integral over a of the loss's slope times the chance that the test errs. The unknowns are the
thresholds at knots, which crowd where the rule bends, so their number hardly grows with n.
"""

import numpy as np

from ...probability.losses import AbsoluteLoss
from ...probability.models.exponential import WaitingTimes
from ...probability.numerics import first_true, highest
from ...types import Floats, Ints, Real
from ..averaging import DiscretePrior
from ..frequentist import RiskFunction
from ..rules import InterpolatedRule
from .barrier import Risks, equalise
from .lower_bounds import between_medians, gauss_panels, least_on_counts, least_on_density
from .play import DensityPrior, Game, Play

_FINEST, _GROWTH, _MOST_KNOTS = 0.12, 0.03, 260
_PASSES, _DEPTH, _NARROW = 3, 7.0, 0.04
# Where the counts' sd is larger, the ripples of absolute risk are too low to be worth a point each.
_COARSE_SD = 38
# A peak too narrow for the grid rises by less than this share.
_MISSED = 1e-5


def solve(game: Game) -> Play:
    if game.width < _NARROW:
        return _one_test(game)
    z = _knots(game)
    knots = game.theta(z)
    tests = _Tests(game, knots)
    # Each knot's neighbourhood and each cell's length are sampled: a peak may lie in either.
    cells = np.diff(z)[:, None]
    near = np.minimum(cells / 4, 2.0)
    samples = game.theta(z[:-1, None] + np.hstack([0 * near, near, cells / 2, cells - near]))
    grid = np.append(samples, game.high)
    plays, shifts = [], (knots - game.low) / game.unit
    for done in range(_PASSES):
        shifts, weights = equalise(
            tests.risks,
            shifts,
            game.stage(done, _PASSES),
            reach=1.0,
            rising_within=tests.limits,
            gap_push=tests.pushes,
            tolerance=1e-6,
        )
        rule = InterpolatedRule(tests.estimates(shifts), knots)
        crests = _Crests(game, rule)
        exact = crests(grid)
        plays.append((exact.max(), rule, crests, exact, weights))
        # What the model misses between its points is added to them for the next pass.
        tops = np.concatenate([exact[:1], exact[:-1].reshape(-1, 4).max(axis=1), exact[-1:]])
        missed = tops / tests.unit_loss - tests.risks(shifts).values
        tests.offsets += missed
        if missed.max() - weights @ missed < 2e-5 * tops.max() / tests.unit_loss:
            break
    _, rule, crests, exact, _ = min(plays, key=lambda play: play[0])
    prior = _density(knots, plays[0][-1])
    if crests.ripples and game.law.n * game.law.error(game.noisiest) < _COARSE_SD:
        points = between_medians(game, prior)
        return Play(rule, crests.highest_of_all(), points, least_on_counts(game, points))
    turns = np.clip(rule.estimates, game.low, game.high)
    upper = max(highest(crests, grid, exact, 24)[1], crests(turns).max()) * (1 + crests.allowance)
    return Play(rule, upper, prior, least_on_density(game, prior))


def _one_test(game: Game) -> Play:
    """A narrow range under absolute loss is all but a test between its two ends."""
    law, ends = game.law, np.array([game.low, game.high])
    theta = np.array([ends.mean(), *ends])
    medians = first_true(lambda y: law.tail(y, theta[:, None], False) >= 0.5, *law.window(theta, 1))
    median, boundary = medians[0], medians[0] + law.discrete / 2
    # Thresholds that move twice as fast as the median level the risk, to first order.
    rule = InterpolatedRule(law.estimate(boundary + 2 * (medians[1:] - median)), ends)
    odds = np.exp(law.log_density(boundary, ends[::-1]))
    prior = DiscretePrior(ends, odds / odds.sum())
    errs = np.append(law.tail(median, game.low, True), law.tail(median, game.high, False))
    curve, grid = RiskFunction(law.model, rule, game.loss), np.linspace(game.low, game.high, 33)
    lower = float(prior.weights @ errs) * (game.high - game.low)
    return Play(rule, highest(curve, grid, curve(grid))[1], prior, lower)


def _knots(game: Game) -> Floats:
    """In standard errors from the lower end: fine at the ends that matter and where noise peaks."""
    law, width = game.law, game.width
    top = float(law.to_errors(game.noisiest) - law.to_errors(game.low))
    foci = [(top, max(_FINEST, law.n**0.25 / 15))]
    for end, theta in ((0.0, game.low), (width, game.high)):
        quieter = 1 - law.error(theta) / law.error(game.noisiest)
        if quieter * (end - top) ** 2 < 200:
            foci.append((end, _FINEST))
    away = np.geomspace(1e-3 * min(width, 1), width, 400)
    z = np.add.outer([end for end, _ in foci], [*-away, 0, *away])
    z = np.unique(np.clip(z, 0, width))
    spacing = np.min([least + _GROWTH * np.abs(z - end) for end, least in foci], axis=0)
    counted = np.append(0, np.cumsum(np.diff(z) / spacing[1:]))
    count = int(
        np.clip(counted[-1], 90 if isinstance(law, WaitingTimes) and law.n < 3 else 56, _MOST_KNOTS)
    )
    return np.interp(np.linspace(0, counted[-1], count), counted, z)


class _Tests:
    """The risks at the range's ends and mid-cell, by thresholds in the game's units."""

    def __init__(self, game: Game, knots: Floats) -> None:
        self.game, self.knots, law = game, knots, game.law
        theta = np.concatenate([knots[:1], (knots[1:] + knots[:-1]) / 2, knots[-1:]])
        self.offsets, self.unit_loss = np.zeros(len(theta)), float(game.loss(0, game.unit))
        z = law.to_errors(theta) - law.to_errors(game.low)
        marks = game.theta(z[:, None] + np.arange(-_DEPTH, _DEPTH + 0.1, 0.5))
        marks[:, marks.shape[1] // 2] = theta
        edges = [np.union1d(row, knots[(knots > row[0]) & (knots < row[-1])]) for row in marks]
        actions, weights = gauss_panels(edges, 2)
        self.rows = np.repeat(np.arange(len(theta)), [2 * len(row) - 2 for row in edges])
        self.theta, self.above = theta[self.rows], actions > theta[self.rows]
        slope = 1.0 if isinstance(game.loss, AbsoluteLoss) else 2 * np.abs(actions - self.theta)
        self.weights = weights * slope / self.unit_loss
        self.cell = np.clip(np.searchsorted(knots, actions) - 1, 0, len(knots) - 2)
        self.share = (actions - knots[self.cell]) / np.diff(knots)[self.cell]
        self.errors = (law.error(knots) + law.discrete / law.n) / game.unit
        first, last = (law.estimate(np.array(game.outcomes(_DEPTH))) - game.low) / game.unit
        spare = law.discrete / law.n / game.unit / 4
        self.limits = (
            first - spare,
            min(last, 1e3 * (game.high - game.low) / game.unit + 1e3) + spare,
        )
        # A small gap pushes gently, or it would shove its ends far beyond their own scale.
        pushes = np.minimum(np.diff(knots) / game.unit, 1) * np.minimum(self.errors[1:], 1) ** 2
        self.pushes = np.pad(pushes, 1, mode="edge")

    def estimates(self, thresholds: Floats) -> Floats:
        return self.game.low + self.game.unit * np.maximum.accumulate(thresholds)

    def risks(self, thresholds: Floats) -> Risks:
        law, unit, size = self.game.law, self.game.unit, len(self.knots)
        at_knots = self.estimates(thresholds)
        estimate = at_knots[self.cell] + self.share * np.diff(at_knots)[self.cell]
        below = law.tail(law.outcome(estimate) - law.discrete / 2, self.theta, False)
        values = np.bincount(self.rows, self.weights * np.where(self.above, 1 - below, below))
        pull, nudge = np.where(self.above, -unit, unit) * self.weights, 1e-3 * law.error(self.theta)
        density = self._density(estimate)
        bend = pull * (self._density(estimate + nudge) - density) * unit / (nudge + 1e-300)

        def onto_knots(index: Ints, terms: Floats, length: int) -> Real:
            upper = terms * self.share
            return np.bincount(index, terms - upper, length) + np.bincount(index + 1, upper, length)

        gradients = onto_knots(self.rows * size + self.cell, pull * density, len(values) * size)
        gradients = gradients.reshape(-1, size)

        def hessian(weights: Floats) -> Floats:
            terms = bend * weights[self.rows]
            # The floor keeps a threshold's step within a few of its own standard errors.
            floor = 0.3 * (weights @ np.abs(gradients)) / self.errors
            sums = np.maximum(onto_knots(self.cell, terms, size), floor)
            shared = np.bincount(self.cell, terms * self.share * (1 - self.share), size - 1)
            shared = np.clip(shared, 0, np.minimum(sums[:-1], sums[1:]) / 4)
            matrix = np.diag(shared, 1) + np.diag(shared, -1)
            return matrix + np.diag(sums - matrix.sum(axis=1))

        return Risks(values + self.offsets, gradients, hessian)

    def _density(self, estimate: Floats) -> Floats:
        law = self.game.law
        outcome = np.clip(law.outcome(estimate), law.first, law.last)
        log_density = np.maximum(law.log_density(outcome, self.theta), -100)
        return np.exp(log_density) * law.outcome_slope(estimate)


class _Crests:
    """A rule's exact risk. Absolute risk on counts ripples, so it is read on the nearest crest."""

    def __init__(self, game: Game, rule: InterpolatedRule) -> None:
        self.game, self.rule = game, rule
        self.curve = RiskFunction(game.law.model, rule, game.loss)
        self.ripples = game.law.discrete and game.loss.cornered
        # A crest's top is not quite at its middle. This is a sixth of a ripple's whole height.
        sd = float(game.law.n * game.law.error(game.noisiest))
        self.allowance = 0.02 / sd**2 if self.ripples else _MISSED

    def __call__(self, theta: Floats) -> Floats:
        game, rule, law = self.game, self.rule, self.game.law
        if self.ripples:
            count = np.floor(law.outcome(np.interp(theta, rule.actions, rule.estimates)))
            crest = (rule(law.model, count) + rule(law.model, count + 1)) / 2
            theta = np.where((theta > game.low) & (theta < game.high), crest, theta)
        return self.curve(theta)

    def highest_of_all(self) -> float:
        """Between each two actions the risk is smooth, and a parabola finds its top."""
        game, law = self.game, self.game.law
        first, last = law.outcome(self.rule.estimates[[0, -1]])
        counts = np.arange(max(first // 1, law.first), min(last + 1, law.last) + 1)
        corners = np.unique([game.low, *self.rule(law.model, counts), game.high])
        ends, middles = self.curve(corners), self.curve((corners[1:] + corners[:-1]) / 2)
        slope, bend = np.diff(ends) / 2, 2 * middles - ends[1:] - ends[:-1]
        rise = slope**2 / np.where(bend > np.abs(slope), 2 * bend, np.inf)
        return float(max(ends.max(), (middles + rise).max())) * (1 + self.allowance / 50)


def _density(knots: Floats, weights: Floats) -> DensityPrior:
    points = np.concatenate([knots[:1], (knots[1:] + knots[:-1]) / 2, knots[-1:]])
    density = np.pad(weights[1:-1] / np.diff(knots), 1, mode="edge")
    ends = weights[[0, -1]]
    total = np.diff(points) @ (density[1:] + density[:-1]) / 2 + ends.sum()
    return DensityPrior(points, density / total, ends / total)
