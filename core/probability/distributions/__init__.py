"""Priors and posteriors, one family a file."""

from .averaged import Averaged
from .base import Distribution, Pieces
from .beta import Beta
from .conversion import DistributionLike, as_distribution
from .discrete import Discrete
from .gamma import Gamma
from .inverse_gamma import InverseGamma
from .normal import Normal
from .pareto import Pareto
from .student import StudentT
from .tabulated import Tabulated, tabulate

__all__ = [
    "Averaged",
    "Beta",
    "Discrete",
    "Distribution",
    "DistributionLike",
    "Gamma",
    "InverseGamma",
    "Normal",
    "Pareto",
    "Pieces",
    "StudentT",
    "Tabulated",
    "as_distribution",
    "tabulate",
]
