"""Frozen SciPy distributions as priors. They are read by their attributes, since `scipy.stats`
takes longer to import than all of this library.
"""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeAlias, runtime_checkable

from ... import checks
from ...errors import InputError
from .base import Distribution
from .beta import Beta
from .gamma import Gamma
from .inverse_gamma import InverseGamma
from .normal import Normal
from .pareto import Pareto
from .student import StudentT


@runtime_checkable
class FrozenDistribution(Protocol):
    """What `scipy.stats.beta(2, 3)` returns."""

    dist: Any
    args: tuple[float, ...]
    kwds: dict[str, float]


DistributionLike: TypeAlias = Distribution | FrozenDistribution

# SciPy's name for a family: the arguments that must keep their defaults, and our equivalent.
_FAMILIES: Mapping[str, tuple[tuple[str, ...], Callable[..., Distribution]]] = {
    "beta": (("loc", "scale"), Beta),
    "cauchy": ((), lambda loc, scale: StudentT(1, loc, scale)),
    "expon": (("loc",), lambda scale: Gamma(1, 1 / checks.positive("scale", scale))),
    "gamma": (("loc",), lambda a, scale: Gamma(a, 1 / checks.positive("scale", scale))),
    "invgamma": (("loc",), lambda a, scale: InverseGamma(a, scale)),
    "norm": ((), lambda loc, scale: Normal(loc, scale)),
    "pareto": (("loc",), lambda b, scale: Pareto(b, scale)),
    "t": ((), lambda df, loc, scale: StudentT(df, loc, scale)),
    "uniform": (("loc", "scale"), lambda: Beta(1, 1)),
}
_DEFAULTS = {"loc": 0.0, "scale": 1.0}


def as_distribution(field: str, value: object) -> Distribution:
    """`value` itself, or the equivalent of a frozen SciPy distribution."""
    if isinstance(value, Distribution):
        return value
    if not isinstance(value, FrozenDistribution):
        cause = f"must be a distribution such as Beta(2, 3), got {reprlib.repr(value)}"
        raise InputError(field, cause)
    fixed, build = checks.pick(field, value.dist.name, _FAMILIES)
    names = [*(value.dist.shapes or "").replace(",", " ").split(), *_DEFAULTS]
    given = _DEFAULTS | dict(zip(names, value.args, strict=False)) | value.kwds
    for name in fixed:
        number, usual = given.pop(name), _DEFAULTS[name]
        checks.require(
            field, number, number == usual, f"SciPy's {value.dist.name} with {name}={usual:g}"
        )
    return build(**given)
