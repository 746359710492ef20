"""What the topics share: distributions, models, losses, tails, quadrature and roots."""

from .distributions import Beta, Distribution, Gamma, InverseGamma, Normal, Pareto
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
    UniformModel,
    VarianceModel,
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
    "InverseGamma",
    "LinearPosterior",
    "LinexLoss",
    "LogSquaredLoss",
    "LogitSquaredLoss",
    "Loss",
    "Mixture",
    "Model",
    "Normal",
    "NormalModel",
    "Pareto",
    "PoissonModel",
    "QuantileLoss",
    "SquaredLoss",
    "UniformModel",
    "VarianceModel",
    "ZeroOneLoss",
    "linear_posterior",
    "posterior",
]
