"""Losses L(θ, a), each with the action that minimises its posterior expectation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..types import Real
from .distributions import Distribution


class Loss(ABC):
    title: ClassVar[str]
    formula: ClassVar[str]
    action_title: ClassVar[str]

    @abstractmethod
    def __call__(self, theta: Real, action: Real) -> Real: ...

    @abstractmethod
    def bayes_action(self, posterior: Distribution) -> Real: ...


@dataclass(frozen=True)
class SquaredLoss(Loss):
    title = "Squared"
    formula = "(a − θ)²"
    action_title = "posterior mean"

    def __call__(self, theta: Real, action: Real) -> Real:
        return np.subtract(action, theta) ** 2

    def bayes_action(self, posterior: Distribution) -> Real:
        return posterior.mean


@dataclass(frozen=True)
class AbsoluteLoss(Loss):
    title = "Absolute"
    formula = "|a − θ|"
    action_title = "posterior median"

    def __call__(self, theta: Real, action: Real) -> Real:
        return np.abs(np.subtract(action, theta))

    def bayes_action(self, posterior: Distribution) -> Real:
        return posterior.median


@dataclass(frozen=True)
class ZeroOneLoss(Loss):
    epsilon: float
    title = "Zero-one"
    formula = "0 if |a − θ| < ε, else 1"
    action_title = "centre of the most probable window of width 2ε"

    def __post_init__(self) -> None:
        checks.settle(self, epsilon=checks.positive("epsilon", self.epsilon))

    def __call__(self, theta: Real, action: Real) -> Real:
        # A distance of exactly ε is a miss, whichever way rounding moved it.
        rounding = 4 * np.finfo(float).eps * np.maximum(np.abs(theta), np.abs(action))
        reach = self.epsilon - np.minimum(rounding, self.epsilon / 2)
        return 1.0 * (np.abs(np.subtract(action, theta)) >= reach)

    def bayes_action(self, posterior: Distribution) -> Real:
        return posterior.best_window(self.epsilon)


@dataclass(frozen=True)
class LinexLoss(Loss):
    c: float
    title = "LINEX"
    formula = "exp(c(a − θ)) − c(a − θ) − 1"
    action_title = "−(1/c) log E exp(−cθ)"

    def __post_init__(self) -> None:
        checks.settle(self, c=checks.finite("c", self.c))
        checks.require("c", self.c, self.c != 0, "other than zero")

    def __call__(self, theta: Real, action: Real) -> Real:
        scaled = self.c * np.subtract(action, theta)
        with np.errstate(over="ignore"):
            return np.expm1(scaled) - scaled

    def bayes_action(self, posterior: Distribution) -> Real:
        log_mgf = posterior.log_mgf(-self.c)
        if np.isinf(log_mgf).any():
            raise InputError("c", f"at {self.c:g} every action has infinite expected loss")
        return -log_mgf / self.c


@dataclass(frozen=True)
class QuantileLoss(Loss):
    q: float
    title = "Quantile"
    formula = "(1 − q)(a − θ) if a > θ, else q(θ − a)"
    action_title = "posterior q-quantile"

    def __post_init__(self) -> None:
        checks.settle(self, q=checks.fraction("q", self.q))

    def __call__(self, theta: Real, action: Real) -> Real:
        miss = np.subtract(action, theta)
        return miss * ((miss > 0) - self.q)

    def bayes_action(self, posterior: Distribution) -> Real:
        return posterior.quantile(self.q)


@dataclass(frozen=True)
class LogSquaredLoss(Loss):
    title = "Squared, log scale"
    formula = "(log a − log θ)²"
    action_title = "exp E log θ"

    def __call__(self, theta: Real, action: Real) -> Real:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(action == theta, 0.0, (np.log(action) - np.log(theta)) ** 2)[()]

    def bayes_action(self, posterior: Distribution) -> Real:
        return np.exp(posterior.mean_log())


@dataclass(frozen=True)
class LogitSquaredLoss(Loss):
    title = "Squared, logit scale"
    formula = "(logit a − logit θ)²"
    action_title = "the a with logit a = E logit θ"

    def __call__(self, theta: Real, action: Real) -> Real:
        with np.errstate(invalid="ignore"):
            miss = scipy.special.logit(action) - scipy.special.logit(theta)
        return np.where(action == theta, 0.0, miss**2)[()]

    def bayes_action(self, posterior: Distribution) -> Real:
        return scipy.special.expit(posterior.mean_logit())


LOSSES: dict[str, type[Loss]] = {
    "squared": SquaredLoss,
    "absolute": AbsoluteLoss,
    "zero_one": ZeroOneLoss,
    "linex": LinexLoss,
    "quantile": QuantileLoss,
    "log": LogSquaredLoss,
    "logit": LogitSquaredLoss,
}
