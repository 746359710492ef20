"""Admissibility, claimed or denied only where a theorem settles it."""

import math
from dataclasses import dataclass
from typing import Any

from ..probability.distributions import Normal
from ..probability.losses import AbsoluteLoss, Loss, SquaredLoss, ZeroOneLoss
from ..probability.models import Model
from ..probability.models.exponential import WaitingTimes
from ..probability.models.normal import Measurements
from .frequentist import RiskFunction
from .rules import BayesRule, Line, Rule


@dataclass(frozen=True)
class Verdict:
    """`admissible` is None if no theorem here applies."""

    admissible: bool | None
    reason: str


_OPEN = Verdict(None, "no theorem here settles it")


def admissibility(model: Model[Any], rule: Rule, loss: Loss) -> Verdict:
    """Whether any rule at all dominates this one over the whole parameter space."""
    curve = RiskFunction(model, rule, loss)
    law, line = curve.law, curve.line
    # Zero-one loss is flat in places, so its Bayes actions on counts need not be unique.
    flat = isinstance(loss, ZeroOneLoss)
    if isinstance(rule, BayesRule) and rule.loss == loss and not (flat and law.discrete):
        return Verdict(True, "it is the only Bayes rule of a proper prior")
    if line is None:
        return _OPEN
    if not line.weight:
        return _OPEN if flat else _constant(model, line.offset)
    if isinstance(law, WaitingTimes):
        return _waiting(curve, line)
    if isinstance(law, Measurements) and not line.pull:
        best = float(loss.bayes_action(Normal(0, law.sd)))
        if not math.isclose(line.offset, best):
            return Verdict(False, f"the sample mean plus {best:.4g} has a lower constant risk")
        if isinstance(loss, SquaredLoss | AbsoluteLoss):
            return Verdict(True, "it is a limit of Bayes rules that passes Blyth's test")
    return _linear(model, line) if isinstance(loss, SquaredLoss) else _OPEN


def _constant(model: Model[Any], value: float) -> Verdict:
    low, high = model.family.support
    if low < value < high:
        return Verdict(True, f"no other rule has risk 0 at θ = {value:g}")
    if value < low or value > high:
        return Verdict(False, "a constant nearer to the possible values of θ beats it")
    return _OPEN


def _waiting(curve: RiskFunction, line: Line) -> Verdict:
    if curve.diverges():
        return Verdict(False, "its risk is infinite, and a constant's is not")
    scaled = isinstance(curve.loss, SquaredLoss) and not line.offset
    if scaled and not math.isclose(line.pull, 2 / curve.law.n, rel_tol=1e-6):
        return Verdict(False, "(n − 2)/Σx has a lower risk at every θ")
    return _OPEN


def _linear(model: Model[Any], line: Line) -> Verdict:
    """A line in an unbiased MLE, under squared loss."""
    low, high = model.family.support
    if line.pull > 0:
        proper = low < line.offset / line.pull < high
        return Verdict(True, "it is the posterior mean of a conjugate prior") if proper else _OPEN
    if line.pull or line.offset:
        return Verdict(False, "the MLE has no more variance and no bias")
    return Verdict(True, "Karlin's theorem covers this sample mean")
