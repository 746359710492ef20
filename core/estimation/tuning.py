"""The best value of a free letter in a typed rule.

The letter may be of any size and either sign, so a coarse scan over powers of ten finds the valley
of each criterion, and Brent's method its floor.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..errors import InputError
from ..probability.distributions import DistributionLike
from ..probability.models import Model
from ..results import Result
from ..types import Progress
from .risks import RiskFunction, UndefinedRiskError, average_risk
from .risks.peaks import checked_range, maximum_risk, risk_grid
from .rules import FormulaRule
from .typed_losses import LossLike

_SIZES = np.array([1e-3, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2.2, 3.2, 5, 10, 30, 100])
_FURTHEST, _POINTS, _HUGE = 1e13, 41, 1e300


@dataclass(frozen=True)
class BestValue(Result):
    """The value of a letter that makes one criterion least.

    Attributes
    ----------
    value, risk : float
        The letter's value, and the maximum risk or Bayes risk that it gives.
    """

    value: float
    risk: float


@dataclass(frozen=True)
class BestLetter(Result):
    """A letter's best values. None stands where the risk is never finite, or has no least value.

    Attributes
    ----------
    letter : str
        The letter.
    for_maximum, for_average : BestValue or None
        For the maximum risk within the bounds, and for the Bayes risk (None without a prior).
    """

    letter: str
    for_maximum: BestValue | None
    for_average: BestValue | None


def best_letter(
    model: Model[Any],
    rule: FormulaRule,
    letter: str,
    loss: LossLike,
    bounds: tuple[float, float],
    prior: DistributionLike | None = None,
    progress: Progress | None = None,
) -> BestLetter:
    """The values of a rule's free letter that minimise its maximum risk and its Bayes risk.

    Parameters
    ----------
    model : Model
        The distribution of the data.
    rule : FormulaRule
        Any other letters keep their values.
    letter : str
        The letter to vary.
    loss : Loss or function
        The loss.
    bounds : pair of float
        The range of θ for the maximum risk.
    prior : Distribution, optional
        The prior for the Bayes risk.
    progress : function, optional
        Called with the share of the work that is done.

    Returns
    -------
    BestLetter

    Examples
    --------
    >>> best = best_letter(UniformModel(4), FormulaRule("c x"), "c", SquaredLoss(), (1, 2))
    >>> round(best.for_maximum.value, 6)
    1.2
    """
    if letter not in rule.expression.free:
        raise InputError("letter", f"must be a free letter of {rule.text}, got {letter!r}")
    low, high = checked_range(model, bounds)
    belief, calls = None if prior is None else model.check_prior(prior), 0

    def curve_at(value: float) -> RiskFunction:
        nonlocal calls
        calls += 1
        if progress:
            progress(calls / (calls + 60))
        return RiskFunction(model, FormulaRule(rule.text, {**rule.letters, letter: value}), loss)

    def maximum(value: float, exact: bool) -> float:
        curve = curve_at(value)
        theta = risk_grid([curve], low, high, _POINTS if exact else _POINTS // 3)
        risks = curve(theta)
        return maximum_risk(curve, theta, risks)[1] if exact else float(risks.max())

    def average(value: float, exact: bool) -> float:
        return math.inf if belief is None else average_risk(curve_at(value), belief)

    return BestLetter(letter, _least(maximum), _least(average))


def _least(criterion: Callable[[float, bool], float]) -> BestValue | None:
    def capped(value: float, exact: bool = True) -> float:
        try:
            return min(criterion(float(value), exact), _HUGE)
        except UndefinedRiskError:
            return _HUGE

    scan = {value: capped(value, False) for value in [*-_SIZES[1::2], 0.0, *_SIZES]}
    while True:
        values = sorted(scan)
        least = min(scan.values())
        ties = [k for k, value in enumerate(values) if scan[value] <= least * (1 + 1e-12)]
        at = min(ties, key=lambda k: abs(values[k]))
        if least == _HUGE or len(ties) == len(values) or abs(values[at]) > _FURTHEST:
            return None
        if 0 < at < len(values) - 1:
            break
        scan[10 * values[at]] = capped(10 * values[at], False)
    # The logarithm keeps a parabola's fit from being swamped by a steep side of the valley.
    found = scipy.optimize.minimize_scalar(
        lambda value: math.log(capped(value) + 1e-300),
        bounds=(values[at - 1], values[at + 1]),
        method="bounded",
        options={"xatol": 1e-7 * abs(values[at]) or 1e-15, "maxiter": 80},
    )
    tried = {float(value): capped(value) for value in (values[at], found.x)}
    best = min(tried, key=tried.__getitem__)
    return BestValue(best, tried[best])
