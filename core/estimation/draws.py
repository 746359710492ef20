"""Repeated samples at one θ, whose mean loss settles on the risk."""

from dataclasses import dataclass

import numpy as np

from .. import checks
from ..results import Result
from ..types import Floats
from . import limits
from .comparison import RuleComparison
from .risks import RiskFunction


@dataclass(frozen=True, eq=False)
class Draws(Result, shown=["theta", "risks"]):
    """What each rule gives on the same run of random samples.

    Attributes
    ----------
    theta : float
        The true value.
    estimates, mean_losses : dict of str to ndarray
        Each rule's estimate from each sample, and its mean loss over the samples so far.
    risks : dict of str to float
        Each rule's exact risk.
    """

    theta: float
    estimates: dict[str, Floats]
    mean_losses: dict[str, Floats]
    risks: dict[str, float]


def draw_samples(comparison: RuleComparison, theta: float, samples: int, seed: int = 0) -> Draws:
    """Draw samples from the model at one θ, and apply every rule to each.

    Parameters
    ----------
    comparison : RuleComparison
        The model, the rules and the loss.
    theta : float
        The true value.
    samples : int
        How many samples to draw, each of the model's n observations.
    seed : int
        The same seed gives the same samples.

    Returns
    -------
    Draws
    """
    model, size = comparison.model, checks.count("samples", samples, 1, limits.DRAWS)
    truth = np.array([checks.single("theta", model.sampling.check("theta", theta))])
    estimates, mean_losses, risks = {}, {}, {}
    for name, entry in comparison.rules.items():
        curve = RiskFunction(model, entry.rule, comparison.loss)
        risks[name] = float(curve(truth)[0])
        generator = np.random.default_rng(checks.count("seed", seed))
        outcomes = curve.sampling.draw(truth[0], size, generator)
        actions = curve.actions(outcomes)
        own = curve.loss.rescaled and curve.rule.bayes_for() is None
        # A log scale cannot give back an estimate that lies outside its domain.
        totals = curve.sampling.total(outcomes)
        estimates[name] = curve.rule(curve.model, totals) if own else curve.loss.unscale(actions)
        with np.errstate(over="ignore"):
            mean_losses[name] = np.cumsum(curve.losses(truth, actions)) / np.arange(1, size + 1)
    return Draws(float(truth[0]), estimates, mean_losses, risks)
