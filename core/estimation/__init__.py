"""Distributions, models, losses, rules and their risk."""

from .averaging import DiscretePrior, bayes_risk
from .distributions import Beta, Distribution, Gamma, Normal
from .frequentist import bias_and_variance, risk
from .losses import (
    LOSSES,
    AbsoluteLoss,
    LinexLoss,
    LogitSquaredLoss,
    LogSquaredLoss,
    Loss,
    QuantileLoss,
    SquaredLoss,
    ZeroOneLoss,
)
from .models import (
    MODELS,
    BinomialModel,
    ExponentialModel,
    Model,
    NormalModel,
    PoissonModel,
    posterior,
)
from .rules import (
    MLE,
    BayesRule,
    BestUnbiased,
    Constant,
    InterpolatedRule,
    LinearRule,
    Rule,
    TableRule,
)

__all__ = [
    "LOSSES",
    "MLE",
    "MODELS",
    "AbsoluteLoss",
    "BayesRule",
    "BestUnbiased",
    "Beta",
    "BinomialModel",
    "Constant",
    "DiscretePrior",
    "Distribution",
    "ExponentialModel",
    "Gamma",
    "InterpolatedRule",
    "LinearRule",
    "LinexLoss",
    "LogSquaredLoss",
    "LogitSquaredLoss",
    "Loss",
    "Model",
    "Normal",
    "NormalModel",
    "PoissonModel",
    "QuantileLoss",
    "Rule",
    "SquaredLoss",
    "TableRule",
    "ZeroOneLoss",
    "bayes_risk",
    "bias_and_variance",
    "posterior",
    "risk",
]
