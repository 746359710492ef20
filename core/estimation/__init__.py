"""Distributions, models, losses, rules and their risk."""

from .distributions import Beta, Distribution, Gamma, Normal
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

__all__ = [
    "LOSSES",
    "MODELS",
    "AbsoluteLoss",
    "Beta",
    "BinomialModel",
    "Distribution",
    "ExponentialModel",
    "Gamma",
    "LinexLoss",
    "LogSquaredLoss",
    "LogitSquaredLoss",
    "Loss",
    "Model",
    "Normal",
    "NormalModel",
    "PoissonModel",
    "QuantileLoss",
    "SquaredLoss",
    "ZeroOneLoss",
    "posterior",
]
