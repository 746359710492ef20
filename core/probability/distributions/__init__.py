"""Priors and posteriors, one family a file."""

from .base import Distribution, Pieces
from .beta import Beta
from .conversion import DistributionLike, as_distribution
from .gamma import Gamma
from .inverse_gamma import InverseGamma
from .normal import Normal
from .pareto import Pareto

__all__ = [
    "Beta",
    "Distribution",
    "DistributionLike",
    "Gamma",
    "InverseGamma",
    "Normal",
    "Pareto",
    "Pieces",
    "as_distribution",
]
