"""Several rules side by side over a range of θ: worst and average risks, crossings, dominance."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..probability.distributions import Distribution
from ..probability.losses import Loss, ZeroOneLoss
from ..probability.models import Model, sampling_law
from ..probability.numerics import first_true, highest
from ..types import Floats, Progress, Real
from .averaging import average_risk
from .frequentist import RiskFunction
from .rules import BayesRule, Rule

_POINTS = 201
# A curve with more corners than this is drawn without marking each.
_DRAWN_CORNERS, _SEARCHED_OUTCOMES = 130, 20_000
# Risks this close, as a share, are equal.
TIE = 1e-9


@dataclass(frozen=True)
class RuleRisk:
    """`risks` are at the comparison's θ; `average` is the Bayes risk, if there is a prior."""

    rule: Rule
    risks: Floats
    worst: float
    worst_at: float
    average: float | None
    dominated_by: tuple[str, ...]


@dataclass(frozen=True)
class RuleComparison:
    model: Model[Any]
    loss: Loss
    prior: Distribution | None
    bounds: tuple[float, float]
    theta: Floats
    rules: dict[str, RuleRisk]

    @property
    def worst(self) -> dict[str, float]:
        return {name: entry.worst for name, entry in self.rules.items()}

    @property
    def averages(self) -> dict[str, float]:
        return {name: e.average for name, e in self.rules.items() if e.average is not None}

    @property
    def least_worst(self) -> tuple[str, ...]:
        """The minimax principle's pick among these rules: all that tie, none if infinite."""
        return _least(self.worst)

    @property
    def least_average(self) -> tuple[str, ...]:
        return _least(self.averages)


class Stretch(NamedTuple):
    """A range of θ, and the rule with the lower risk there: None if they tie."""

    low: float
    high: float
    better: str | None


@dataclass(frozen=True)
class Duel:
    first: str
    second: str
    stretches: tuple[Stretch, ...]

    @property
    def crossings(self) -> tuple[float, ...]:
        """Where the lead passes from one rule to the other."""
        led = [stretch for stretch in self.stretches if stretch.better]
        return tuple(b.low for a, b in pairwise(led) if a.better != b.better)

    def won_by(self, name: str) -> tuple[Stretch, ...]:
        return tuple(stretch for stretch in self.stretches if stretch.better == name)


def compare_rules(
    model: Model[Any],
    rules: Mapping[str, Rule],
    loss: Loss,
    bounds: ArrayLike,
    prior: Distribution | None = None,
    progress: Progress | None = None,
) -> RuleComparison:
    """The named rules' risks for θ within `bounds`. Bayes risks average over all of `prior`."""
    ends = checks.vector("bounds", sampling_law(model).check("bounds", bounds))
    if len(ends) != 2 or ends[0] >= ends[1]:
        given = " and ".join(f"{end:.15g}" for end in ends[:3])
        raise InputError("bounds", f"must be a lower θ and then a higher one, got {given}")
    if not rules:
        raise InputError("rules", "choose at least one rule")
    if prior is not None:
        model.check_prior(prior)
    low, high = float(ends[0]), float(ends[1])
    curves = {name: RiskFunction(model, rule, loss) for name, rule in rules.items()}
    corners = {name: _corners(curve, low, high) for name, curve in curves.items()}
    marks = [_landmarks(curve, corners[name], low, high) for name, curve in curves.items()]
    theta = np.unique(np.clip(np.concatenate([np.linspace(low, high, _POINTS), *marks]), low, high))
    risks, summaries = {}, {}
    for done, (name, curve) in enumerate(curves.items()):
        if progress:
            progress(done / len(curves))
        risks[name] = curve(theta)
        at, worst = _worst(curve, theta, risks[name], corners[name])
        summaries[name] = (worst, at, None if prior is None else average_risk(curve, prior))
    # Where one risk has underflowed and another is 0, nothing shows which is the lower.
    entries, lost = {}, {name: _underflown(curves[name], theta, risks[name]) for name in rules}
    for name, rule in rules.items():
        rivals = [other for other in rules if not (lost[other] & (risks[name] == 0)).any()]
        leads = {other: _lead(risks[other], risks[name]) for other in rivals}
        beaten = tuple(other for other, lead in leads.items() if lead.min() >= 0 and lead.any())
        entries[name] = RuleRisk(rule, risks[name], *summaries[name], beaten)
    return RuleComparison(model, loss, prior, (low, high), theta, entries)


def duels(comparison: RuleComparison, progress: Progress | None = None) -> tuple[Duel, ...]:
    """For each pair of rules, the stretches of θ on which each has the lower risk."""
    model, loss, entries = comparison.model, comparison.loss, comparison.rules
    curves = {name: RiskFunction(model, entry.rule, loss) for name, entry in entries.items()}
    pairs = list(combinations(entries, 2))
    found = []
    for done, pair in enumerate(pairs):
        if progress:
            progress(done / len(pairs))
        found.append(_duel(comparison, curves, *pair))
    return tuple(found)


def _duel(
    comparison: RuleComparison, curves: Mapping[str, RiskFunction], first: str, second: str
) -> Duel:
    theta = comparison.theta
    lead = _lead(comparison.rules[first].risks, comparison.rules[second].risks)
    # A tie at one point is a touch or a crossing, not a stretch.
    padded = np.concatenate([[1], lead, [1]])
    kept = (lead != 0) | (padded[:-2] == 0) | (padded[2:] == 0)
    theta, lead = theta[kept], lead[kept]
    turns = np.flatnonzero(np.diff(lead))
    before = lead[turns, None]
    ties = np.where((lead[turns] == 0) | (lead[turns + 1] == 0), TIE, 0.0)[:, None]

    def turned(points: Floats) -> Real:
        return _lead(curves[first](points), curves[second](points), ties) != before

    places = first_true(turned, theta[turns], theta[turns + 1], work=60, precision=1e-8)
    edges = [comparison.bounds[0], *places.tolist(), comparison.bounds[1]]
    leaders = [(None, first, second)[sign] for sign in lead[np.append(0, turns + 1)]]
    spans = zip(pairwise(edges), leaders, strict=True)
    return Duel(first, second, tuple(Stretch(*span, leader) for span, leader in spans))


def _lead(first: Floats, second: Floats, tie: Real = TIE) -> Real:
    """1 where the first risk is lower, −1 where the second is, and 0 where they are equal."""
    return (first < second * (1 - tie)).astype(int) - (second < first * (1 - tie))


def _underflown(curve: RiskFunction, theta: Floats, risks: Floats) -> Real:
    """Where a miss is too many standard errors away for its chance to be a float."""
    window = curve.loss.epsilon if isinstance(curve.loss, ZeroOneLoss) else 0
    error = curve.law.error(theta)
    return (risks == 0) & (error > 0) & (window > 20 * error)


def _least(values: Mapping[str, float]) -> tuple[str, ...]:
    best = min(values.values(), default=math.inf)
    return tuple(name for name, value in values.items() if value <= best * (1 + TIE) < math.inf)


def _corners(curve: RiskFunction, low: float, high: float) -> Floats:
    """Where the risk jumps or turns sharply, if those places are few enough to list."""
    law, loss, line = curve.law, curve.loss, curve.line
    if not (loss.cornered or isinstance(loss, ZeroOneLoss)):
        return np.empty(0)
    first, last = law.window(np.array([low, high])) if curve.rule.monotone else ([0], [0, law.n])
    if line and not line.weight:
        actions = np.array([line.offset])
    elif law.discrete and last[1] - first[0] <= _SEARCHED_OUTCOMES:
        actions = curve.actions(np.arange(first[0], last[1] + 1.0))
    else:
        return np.empty(0)
    if isinstance(loss, ZeroOneLoss):
        actions = np.concatenate([actions - loss.epsilon, actions + loss.epsilon])
    return np.unique(actions[(actions >= low) & (actions <= high)])


def _landmarks(curve: RiskFunction, corners: Floats, low: float, high: float) -> Floats:
    """Points for features finer than the even grid: corners, and where a rule shrinks towards."""
    law, line, rule = curve.law, curve.line, curve.rule
    centres = [rule.prior.mean] if isinstance(rule, BayesRule) else []
    if line and line.pull:
        centres = [line.offset / line.pull]
    marks, spacing = [], (high - low) / _POINTS
    for centre in [low, high, *(centre for centre in centres if low < centre < high)]:
        unit = max(float(law.error(centre)) / 4, law.discrete / law.n / 16, 1e-12 * spacing)
        steps = max(math.ceil(math.log2(2 * spacing / unit)), 0)
        away = np.geomspace(unit, 2 * spacing, min(2 * steps, 24)) if steps else np.empty(0)
        marks += [centre - away, np.array([centre]), centre + away]
    if len(corners) <= _DRAWN_CORNERS:
        marks.append(corners)
        if isinstance(curve.loss, ZeroOneLoss):
            marks += [corners - 1e-7 * spacing, corners + 1e-7 * spacing]
    return np.concatenate(marks)


def _worst(
    curve: RiskFunction, theta: Floats, risks: Floats, corners: Floats
) -> tuple[float, float]:
    at, worst = highest(curve, theta, risks)
    if len(corners) <= _DRAWN_CORNERS or math.isinf(worst):
        return at, worst
    # The grid has stepped over ripples, so those near the top are searched one by one.
    near = np.sort(corners[np.argsort(np.abs(corners - at))[:_DRAWN_CORNERS]])
    grid = np.unique(np.concatenate([near, (near[1:] + near[:-1]) / 2]))
    return max((at, worst), highest(curve, grid, curve(grid)), key=lambda peak: peak[1])
