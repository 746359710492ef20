"""What the topics share: distributions, models, losses, tails, quadrature and roots."""

from .distributions import Beta, Distribution, Gamma, Normal
from .gaussian import LinearPosterior, linear_posterior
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
from .mixture import Mixture
from .models import (
    MODELS,
    BinomialModel,
    ExponentialModel,
    Improper,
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
    "Improper",
    "LinearPosterior",
    "LinexLoss",
    "LogSquaredLoss",
    "LogitSquaredLoss",
    "Loss",
    "Mixture",
    "Model",
    "Normal",
    "NormalModel",
    "PoissonModel",
    "QuantileLoss",
    "SquaredLoss",
    "ZeroOneLoss",
    "linear_posterior",
    "posterior",
]
