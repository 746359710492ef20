"""Models of the data, one a file, each with its conjugate prior and its sampling distribution."""

from typing import Any

from .base import Improper, Model, as_prior, posterior, sampling_law
from .binomial import BinomialModel
from .exponential import ExponentialModel
from .normal import NormalModel
from .poisson import PoissonModel
from .uniform import UniformModel
from .variance import VarianceModel

MODELS: dict[str, type[Model[Any]]] = {
    "binomial": BinomialModel,
    "poisson": PoissonModel,
    "normal": NormalModel,
    "exponential": ExponentialModel,
    "uniform": UniformModel,
    "variance": VarianceModel,
}

__all__ = [
    "MODELS",
    "BinomialModel",
    "ExponentialModel",
    "Improper",
    "Model",
    "NormalModel",
    "PoissonModel",
    "UniformModel",
    "VarianceModel",
    "as_prior",
    "posterior",
    "sampling_law",
]
