"""Decision rules: each turns the total of a model's observations into an estimate of θ."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .. import checks
from ..checks import require_kind
from ..errors import InputError
from ..probability.distributions import Distribution, Normal, as_distribution
from ..probability.losses import Loss, SquaredLoss
from ..probability.models import BinomialModel, ExponentialModel, Model, NormalModel
from ..types import Floats, Real
from . import limits


class Line(NamedTuple):
    """The estimate weight·MLE + offset. `pull` is 1 − weight, kept apart so that it is exact."""

    weight: float
    pull: float
    offset: float


class Rule(ABC):
    # Whether a larger MLE never gives a smaller estimate.
    monotone: ClassVar[bool] = True

    @abstractmethod
    def __call__(self, model: Model[Any], total: Real) -> Real:
        """The estimates after n observations with these totals."""

    def line(self, model: Model[Any]) -> Line | None:
        """The rule as a line in the MLE, if it is one."""
        return None

    def bends(self) -> Floats:
        """The values of the MLE at which the rule turns sharply."""
        return np.empty(0)

    def check(self, model: Model[Any]) -> None:  # noqa: B027
        """Raise if the rule does not exist for this model."""


class _Straight(Rule):
    @abstractmethod
    def line(self, model: Model[Any]) -> Line: ...

    def __call__(self, model: Model[Any], total: Real) -> Real:
        weight, _, offset = self.line(model)
        return weight * model.mle(checks.floats("total", total)) + offset


@dataclass(frozen=True)
class MLE(_Straight):
    """The maximum-likelihood estimate."""

    def line(self, model: Model[Any]) -> Line:
        return Line(1.0, 0.0, 0.0)


@dataclass(frozen=True)
class BestUnbiased(_Straight):
    """The unbiased rule of least variance: the MLE, but (n − 1)/Σx for waiting times."""

    def line(self, model: Model[Any]) -> Line:
        pull = 1 / model.n if isinstance(model, ExponentialModel) else 0.0
        return Line(1 - pull, pull, 0.0)

    def check(self, model: Model[Any]) -> None:
        if isinstance(model, ExponentialModel) and model.n < 2:
            raise InputError("n", "must be at least 2: one waiting time gives no unbiased rate")


@dataclass(frozen=True)
class Constant(_Straight):
    """The same estimate whatever the data."""

    value: float

    def __post_init__(self) -> None:
        checks.settle(self, value=checks.single("value", checks.finite("value", self.value)))

    def line(self, model: Model[Any]) -> Line:
        return Line(0.0, 1.0, self.value)


@dataclass(frozen=True)
class LinearRule(_Straight):
    """weight·MLE + (1 − weight)·target + shift."""

    weight: float
    target: float = 0.0
    shift: float = 0.0

    def __post_init__(self) -> None:
        checks.settle(
            self,
            weight=checks.single("weight", checks.non_negative("weight", self.weight)),
            target=checks.single("target", checks.finite("target", self.target)),
            shift=checks.single("shift", checks.finite("shift", self.shift)),
        )

    def line(self, model: Model[Any]) -> Line:
        return Line(self.weight, 1 - self.weight, (1 - self.weight) * self.target + self.shift)


@dataclass(frozen=True)
class BayesRule(Rule):
    """The action that minimises the posterior expectation of `loss`."""

    prior: Distribution
    loss: Loss

    def __post_init__(self) -> None:
        checks.settle(self, prior=as_distribution("prior", self.prior))
        require_kind("loss", self.loss, Loss, "SquaredLoss()")

    def __call__(self, model: Model[Any], total: Real) -> Real:
        return self.loss.bayes_action(self.posterior(model, checks.floats("total", total)))

    def posterior(self, model: Model[Any], total: Real) -> Distribution:
        if isinstance(model, ExponentialModel):
            # A total is positive, and must still count when it is added to the prior's rate.
            total = np.maximum(total, 1e-15 * self.prior.mean / self.prior.variance)
        return model.update(self.prior, total)

    def line(self, model: Model[Any]) -> Line | None:
        normal = isinstance(model, NormalModel)
        if isinstance(model, ExponentialModel) or not (normal or self.loss == SquaredLoss()):
            return None
        worth = float(model.prior_worth(self.prior))
        pull = worth / (worth + model.n)
        centred = Normal(0, self.posterior(model, 0.0).sd)
        offset = pull * self.prior.mean + self.loss.bayes_action(centred)
        return Line(model.n / (worth + model.n), pull, float(offset))

    def check(self, model: Model[Any]) -> None:
        model.check_prior(self.prior)
        self(model, 0.0)


@dataclass(frozen=True)
class TableRule(Rule):
    """A binomial rule given by its estimates for 0, 1, …, n successes."""

    actions: tuple[float, ...]
    monotone = False

    def __post_init__(self) -> None:
        checks.settle(self, actions=tuple(checks.vector("actions", self.actions).tolist()))

    def __call__(self, model: Model[Any], total: Real) -> Real:
        self.check(model)
        return np.asarray(self.actions)[np.asarray(model.check_total(total), dtype=int)]

    def check(self, model: Model[Any]) -> None:
        if not isinstance(model, BinomialModel):
            raise InputError("actions", "a table of estimates needs the binomial model")
        if model.n > limits.TABLE_TRIALS:
            raise InputError("actions", f"a table serves at most {limits.TABLE_TRIALS:,} trials")
        if len(self.actions) != model.n + 1:
            need = f"{model.n + 1} estimates, for 0 to {model.n} successes"
            raise InputError("actions", f"must be {need}, got {len(self.actions)}")


@dataclass(frozen=True, eq=False)
class InterpolatedRule(Rule):
    """A rule that joins its actions at rising values of the MLE, and is level beyond them."""

    estimates: Floats
    actions: Floats

    def __post_init__(self) -> None:
        for name in ("estimates", "actions"):
            values = checks.vector(name, getattr(self, name))
            checks.require(name, values[1:], values[1:] >= values[:-1], "in rising order")
            checks.settle(self, **{name: values})
        if len(self.actions) != len(self.estimates):
            raise InputError("actions", f"must be one an estimate, got {len(self.actions)}")

    def __call__(self, model: Model[Any], total: Real) -> Real:
        return np.interp(model.mle(checks.floats("total", total)), self.estimates, self.actions)

    def bends(self) -> Floats:
        return self.estimates[[0, -1]]
