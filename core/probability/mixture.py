"""A weighted mixture of distributions of one family."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np
import scipy

from .. import checks
from ..errors import InputError
from ..types import FloatOrArray, Floats
from . import tails
from .distributions import Distribution, Pieces, as_distribution


@dataclass(frozen=True)
class Mixture(Distribution):
    """The distribution with density Σ weightᵢ·densityᵢ(θ).

    Parameters
    ----------
    weights : sequence of float
        One a component, zero or more. They are scaled to sum to 1.
    components : sequence of Distribution
        All of one family, such as Beta.

    Examples
    --------
    >>> Mixture([3, 1], [Normal(0, 1), Normal(4, 1)]).mean
    1.0
    """

    weights: Sequence[FloatOrArray]
    components: Sequence[Distribution]

    def __post_init__(self) -> None:
        components = tuple(as_distribution("components", part) for part in self.components)
        families = {type(part) for part in components}
        if len(families) != 1 or Mixture in families:
            need = "all of one family, such as all Beta"
            raise InputError("components", f"must be {need}, got {components!r}")
        shares = np.atleast_1d(
            checks.non_negative("weights", checks.floats("weights", self.weights))
        )
        if len(shares) != len(components):
            raise InputError("weights", f"need {len(components)}, got {len(shares)}")
        total = shares.sum(axis=0)
        checks.require("weights", total, total > 0, "positive in total")
        weights = tuple(checks.finite("weights", share / total) for share in shares)
        checks.settle(self, weights=weights, components=components, support=components[0].support)
        checks.settle(self, closed_form_mgf=components[0].closed_form_mgf)
        mean, variance = self._moments(lambda part: (part.mean, part.variance))
        checks.settle(self, mean=mean, sd=variance**0.5)

    @functools.cached_property
    def parts(self) -> list[tuple[FloatOrArray, Distribution]]:
        pairs = zip(self.weights, self.components, strict=True)
        return [(weight, part) for weight, part in pairs if np.any(weight)]

    @property
    def mode(self) -> float | None:
        return self.parts[0][1].mode if len(self.parts) == 1 else super().mode

    def logpdf(self, x: FloatOrArray) -> Floats:
        return self._log_average(lambda part: part.logpdf(x))

    def tail(self, x: FloatOrArray, upper: bool) -> Floats:
        return np.minimum(self._average(lambda part: part.tail(x, upper)), 1.0)

    def inverse_tail(self, q: FloatOrArray, upper: bool) -> Floats:
        own = np.broadcast_arrays(*(part.inverse_tail(q, upper) for _, part in self.parts))
        side = -1 if upper else 1
        low, high = np.min(own, axis=0), np.max(own, axis=0)
        if np.ndim(low) == np.ndim(self.mean) == 0 and low < high:

            def excess(x: float) -> float:
                return side * float(self.tail(x, upper) - q)

            # Several times quicker than bisection, unless the scales differ vastly.
            if excess(low) < 0 < excess(high):
                root, search = scipy.optimize.brentq(
                    excess, low, high, xtol=1e-300, maxiter=40, full_output=True, disp=False
                )
                if search.converged:
                    return root
        return tails.least_float(lambda x: side * (self.tail(x, upper) - q) >= 0, low, high)

    def hdi(self, mass: float = 0.95) -> Pieces:
        return self.parts[0][1].hdi(mass) if len(self.parts) == 1 else super().hdi(mass)

    def quadrature(self, breaks: Sequence[FloatOrArray] = ()) -> tuple[Floats, Floats]:
        # A break that lies outside every panel gives all the components one shape.
        breaks = [*breaks, np.full(np.shape(self.mean), self.support[0])]
        rules = [(share, *part.quadrature(breaks)) for share, part in self.parts]
        nodes = np.concatenate([nodes for _, nodes, _ in rules])
        return nodes, np.concatenate([share * weights for share, _, weights in rules])

    def shortfall(self, x: FloatOrArray) -> Floats:
        def about_the_mean(part: Distribution) -> Floats:
            return part.shortfall(x) + (self.mean - part.mean) * part.cdf(x)

        return np.asarray(self._average(about_the_mean))[()]

    def log_mgf(self, t: float) -> Floats:
        return self._log_average(lambda part: part.log_mgf(t))

    def best_window(self, epsilon: float) -> FloatOrArray:
        if len(self.parts) == 1:
            return self.parts[0][1].best_window(epsilon)
        if np.ndim(self.mean):
            return np.reshape(
                [each.best_window(epsilon) for each in self._each()], np.shape(self.mean)
            )
        return super().best_window(epsilon)

    def log_moments(self) -> tuple[FloatOrArray, FloatOrArray]:
        return self._moments(lambda part: part.log_moments())

    def logit_moments(self) -> tuple[FloatOrArray, FloatOrArray]:
        return self._moments(lambda part: part.logit_moments())

    @classmethod
    def stacked(cls, distributions: Sequence[Any]) -> Self:
        columns = zip(*(each.components for each in distributions), strict=True)
        weights = np.transpose([each.weights for each in distributions])
        return cls(list(weights), [column[0].stacked(column) for column in columns])

    def _each(self) -> Iterator["Mixture"]:
        """The mixtures one at a time, where the parameters are arrays."""
        shape = np.shape(self.mean)
        for index in np.ndindex(shape):

            def at(values: Sequence[FloatOrArray], index: tuple[int, ...] = index) -> list[float]:
                return [np.broadcast_to(value, shape)[index] for value in values]

            parts: Sequence[Any] = self.components
            yield Mixture(at(self.weights), [type(part)(*at(astuple(part))) for part in parts])

    def _moments(
        self, moments: Callable[[Distribution], tuple[FloatOrArray, FloatOrArray]]
    ) -> tuple[FloatOrArray, FloatOrArray]:
        """A mean and a variance from the components' own, by the law of total variance."""
        own = [(weight, *moments(part)) for weight, part in self.parts]
        mean = sum(weight * centre for weight, centre, _ in own)
        if not np.isfinite(mean).all():
            return mean, np.full_like(mean, np.inf)[()]
        return mean, sum(weight * (spread + (centre - mean) ** 2) for weight, centre, spread in own)

    def _average(self, value: Callable[[Distribution], Floats]) -> FloatOrArray:
        return sum(weight * value(part) for weight, part in self.parts)

    def _log_average(self, log_value: Callable[[Distribution], Floats]) -> Floats:
        with np.errstate(divide="ignore"):
            terms = [np.log(weight) + log_value(part) for weight, part in self.parts]
        return functools.reduce(np.logaddexp, terms)
