"""Bayes rules: after any data, the action with the least posterior expected loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import checks
from ...probability.distributions import Distribution, Normal, as_distribution
from ...probability.losses import Loss, SquaredLoss
from ...probability.models import Model
from ...types import FloatOrArray, Floats
from ..priors import DiscretePrior
from ..typed_losses import as_loss
from .base import Line, Rule

_BLOCK = 2**15


@dataclass(frozen=True)
class BayesRule(Rule):
    """The rule d(x) = argmin over a of E[L(θ, a) | x].

    Parameters
    ----------
    prior : Distribution or DiscretePrior
        The model's conjugate prior, a `Mixture` of them, a frozen SciPy distribution, or a prior
        on finitely many points.
    loss : Loss or function
        The action is in closed form for the built-in losses, and found numerically for others.

    Examples
    --------
    >>> float(BayesRule(Beta(2, 3), SquaredLoss())(BinomialModel(20), 7))
    0.36
    """

    prior: Distribution | DiscretePrior
    loss: Loss
    monotone = smooth = True

    def __post_init__(self) -> None:
        if not isinstance(self.prior, DiscretePrior):
            checks.settle(self, prior=as_distribution("prior", self.prior))
        checks.settle(self, loss=as_loss(self.loss))

    def __call__(self, model: Model[Any], total: ArrayLike) -> Floats:
        scaled = self.on_scale(model, checks.floats("total", total), self.loss)
        return self.loss.unscale(scaled)[()]

    def simplest(self, model: Model[Any]) -> tuple[Model[Any], Rule]:
        plain = isinstance(self.prior, DiscretePrior) or len(self.prior.parts) == 1
        regular = self.loss.growth is not None and (plain or not self.loss.window)
        return model, self if regular else IrregularBayesRule(self.prior, self.loss)

    def on_scale(self, model: Model[Any], total: Floats, loss: Loss) -> Floats:
        # On the loss's own scale no action rounds to 0 or 1, which would look infinitely far.
        if loss != self.loss:
            return super().on_scale(model, total, loss)
        if not isinstance(self.prior, DiscretePrior):
            return loss.bayes_on_scale(posterior_after(model, self.prior, total))
        sampling, prior = model.sampling, self.prior
        outcomes = sampling.outcome_of_total(total.ravel())
        blocks = np.array_split(outcomes, 1 + outcomes.size * len(prior.support) // _BLOCK)
        actions = [loss.bayes_on_scale(prior.posterior(sampling, block)) for block in blocks]
        return np.concatenate(actions).reshape(total.shape)

    def bayes_for(self) -> tuple[Distribution, Loss] | None:
        return None if isinstance(self.prior, DiscretePrior) else (self.prior, self.loss)

    def line(self, model: Model[Any]) -> Line | None:
        prior, loss = self.prior, self.loss
        if not isinstance(prior, model.family):
            return None
        if model.sampling.location and loss.translation_invariant:
            # Every posterior has the same shape, so the action is its mean plus a constant.
            worth = float(model.prior_worth(prior))
            pull = worth / (worth + model.n)
            shift = loss.bayes_action(Normal(0, model.update(prior, 0.0).sd))
            return Line(model.n / (worth + model.n), pull, float(pull * prior.mean + shift))
        mean = model.mean_line(prior) if loss == SquaredLoss() else None
        return Line(*mean) if mean else None

    def bends(self, model: Model[Any]) -> Floats:
        if isinstance(self.prior, DiscretePrior):
            return model.sampling.likelihood_jumps(self.prior.support)
        bends = [x for _, part in self.prior.parts for x in model.posterior_bends(part)]
        return model.sampling.outcome(np.array(bends))

    def targets(self, model: Model[Any]) -> list[float]:
        if isinstance(self.prior, DiscretePrior):
            return []
        centres = [float(part.centre) for _, part in self.prior.parts]
        bends = model.sampling.estimate(self.bends(model)).tolist()
        return super().targets(model) or centres + bends

    def moved(self, centre: float, scale: float, ends: Floats) -> Rule:
        if not isinstance(self.prior, DiscretePrior):
            return super().moved(centre, scale, ends)
        loss, prior = self.loss.in_units(1 / scale)[0], self.prior.moved(centre, scale, ends)
        return PosteriorMeanRule(prior) if loss == SquaredLoss() else BayesRule(prior, loss)

    def check(self, model: Model[Any]) -> None:
        if isinstance(self.prior, DiscretePrior):
            model.sampling.check("prior", self.prior.support)
        elif self.loss.growth is not None:
            self.loss.bayes_action(posterior_after(model, model.check_prior(self.prior), 0.0))
        else:
            model.check_prior(self.prior)


class IrregularBayesRule(BayesRule):
    """A Bayes rule whose loss or prior gives no reason to think that it rises with the MLE."""

    monotone = False


@dataclass(frozen=True)
class PosteriorMeanRule(Rule):
    """The posterior mean, which is the Bayes rule under squared loss.

    Parameters
    ----------
    prior : Distribution or DiscretePrior
        Any prior that `BayesRule` takes.
    """

    prior: Distribution | DiscretePrior

    def __post_init__(self) -> None:
        checks.settle(self, prior=BayesRule(self.prior, SquaredLoss()).prior)

    def __call__(self, model: Model[Any], total: ArrayLike) -> Floats:
        return BayesRule(self.prior, SquaredLoss())(model, total)

    def simplest(self, model: Model[Any]) -> tuple[Model[Any], Rule]:
        return model, BayesRule(self.prior, SquaredLoss())

    def moved(self, centre: float, scale: float, ends: Floats) -> Rule:
        return BayesRule(self.prior, SquaredLoss()).moved(centre, scale, ends)


def posterior_after(model: Model[Any], prior: Distribution, total: FloatOrArray) -> Distribution:
    """The posterior, with totals that rounding would lose raised to where they count."""
    return model.revise(prior, np.maximum(total, model.least_total(prior.parts[0][1])))
