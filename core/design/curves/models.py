"""Response curves in one factor.

A curve that is not linear in its parameters is linearised at guessed values. Its regressors are
then the gradient of the response, so the best design depends on the guess (Chernoff, 1953).
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ...checks import count, finite, require, settle
from ...errors import InputError
from ...types import Floats
from .. import limits
from ..search.optimal import checked_scale
from ..study.terms import raised

Z_95 = 1.959963984540054


class Shape(NamedTuple):
    """A parameter that enters a curve nonlinearly, so that a design depends on its guess."""

    field: str
    column: int  # among the regressors
    positive: bool


@dataclass(frozen=True)
class ResponseCurve(ABC):
    """A curve on the interval from `low` to `high`."""

    low: float
    high: float
    shape: ClassVar[Sequence[Shape]] = ()

    def __post_init__(self) -> None:
        low, high = finite.one("low", self.low), finite.one("high", self.high)
        wide = high - low > max(1e-9 * abs(low), 1e-100)
        require("high", high, wide, f"clearly above the low end, {low:.15g}")
        settle(self, low=low, high=high)

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The names of the parameters."""

    @abstractmethod
    def regressors(self, x: Floats) -> Floats:
        """f(x): a run at x carries the information ffᵀ / noise variance."""

    def place(self, t: Floats) -> Floats:
        """The x at each t in [0, 1], spaced so that the regressors change evenly."""
        return self.low * (1 - t) + self.high * t

    def with_shape(self, values: Sequence[float]) -> Self:
        """The same curve with other guesses of its `shape` parameters."""
        return replace(self, **{p.field: v for p, v in zip(self.shape, values, strict=True)})

    def off_by(self, factor: float) -> Self:
        """The true curve, if the guess of where it rises is wrong by this factor."""
        return self


@dataclass(frozen=True)
class PolynomialCurve(ResponseCurve):
    """The polynomial θ₀ + θ₁z + … + θₖzᵏ, where z is x coded to run from −1 to 1.

    Parameters
    ----------
    low, high : float
        The ends of the interval in which runs can be made.
    degree : int
        k, from 1 to 10.
    """

    degree: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        settle(self, degree=count("degree", self.degree, 1, limits.DEGREE))

    @property
    def names(self) -> list[str]:
        return ["intercept", *(raised("x", power + 1) for power in range(self.degree))]

    def regressors(self, x: Floats) -> Floats:
        coded = ((x - self.low) - (self.high - x)) / (self.high - self.low)
        return np.vander(coded, self.degree + 1, increasing=True)


@dataclass(frozen=True)
class DoseCurve(ResponseCurve):
    """A nonlinear curve at guessed parameters."""

    @abstractmethod
    def mean(self, x: Floats) -> Floats:
        """The expected response at the guess."""

    @property
    @abstractmethod
    def vague_sd(self) -> list[float]:
        """Prior sds that are as large as the guesses, and so leave every parameter uncertain."""

    def band(self, x: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """The 95% band about the curve for this covariance of the parameters, to first order."""
        reach = Z_95 * standard_errors(self.regressors(x), covariance)
        return self.mean(x) - reach, self.mean(x) + reach


@dataclass(frozen=True)
class LogisticCurve(DoseCurve):
    """A yes-or-no response with probability 1/(1 + exp(−intercept − slope·x)). Use noise sd 1.

    Parameters
    ----------
    low, high : float
        The lowest and the highest dose.
    intercept, slope : float
        Guesses of the log odds at dose 0, and of their rise for each unit of dose.
    """

    intercept: float = 0.0
    slope: float = 1.0
    shape = (Shape("intercept", 0, False), Shape("slope", 1, False))

    def __post_init__(self) -> None:
        super().__post_init__()
        intercept, slope = finite.one("intercept", self.intercept), finite.one("slope", self.slope)
        settle(self, intercept=intercept, slope=slope)
        ends = self._log_odds(np.array([self.low, self.high]))
        if ends.min() > 100 or ends.max() < -100:
            always = "yes" if ends[0] > 0 else "no"
            cause = f"at this guess the response is {always} throughout the interval"
            raise InputError("intercept", f"{cause}, so no run there can tell anything")

    @property
    def names(self) -> list[str]:
        return ["intercept", "slope"]

    @property
    def vague_sd(self) -> list[float]:
        return [max(abs(self.intercept), 1), max(abs(self.slope), 1 / (self.high - self.low))]

    def mean(self, x: Floats) -> Floats:
        return _logistic(self._log_odds(x))

    def regressors(self, x: Floats) -> Floats:
        half = np.exp(-np.abs(self._log_odds(x)) / 2)
        return np.column_stack([np.ones_like(x), x]) * (half / (1 + half**2))[:, None]

    def band(self, x: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """The 95% band, found for the log odds so that it stays between 0 and 1."""
        reach = Z_95 * standard_errors(np.column_stack([np.ones_like(x), x]), covariance)
        return _logistic(self._log_odds(x) - reach), _logistic(self._log_odds(x) + reach)

    def place(self, t: Floats) -> Floats:
        if abs(self.slope) * (self.high - self.low) < 24:
            return super().place(t)
        # Further than this from even odds, a run carries next to nothing.
        reach = 24 / abs(self.slope)
        middle = min(max(-self.intercept / self.slope, self.low), self.high)
        return max(self.low, middle - reach) * (1 - t) + min(self.high, middle + reach) * t

    def off_by(self, factor: float) -> Self:
        """The curve whose odds of a yes are `factor` times these, at every dose."""
        return replace(self, intercept=self.intercept + float(np.log(factor)))

    def _log_odds(self, x: Floats) -> Floats:
        return self.intercept + self.slope * x


@dataclass(frozen=True)
class MichaelisMentenCurve(DoseCurve):
    """The rate V·x/(K + x) of an enzyme's reaction at the concentration x.

    Parameters
    ----------
    low, high : float
        The lowest and the highest concentration, from 0 up.
    top : float
        A guess of V, the largest rate.
    half : float
        A guess of K, the concentration that gives half of it.
    """

    top: float = 1.0
    half: float = 1.0
    shape: ClassVar[Sequence[Shape]] = (Shape("half", 1, True),)

    def __post_init__(self) -> None:
        super().__post_init__()
        require("low", self.low, self.low >= 0, "zero or more")
        require("top", top := finite.one("top", self.top), top != 0, "other than zero")
        settle(self, top=top, half=checked_scale("half", self.half))

    @property
    def names(self) -> list[str]:
        return ["V", "K"]

    @property
    def vague_sd(self) -> list[float]:
        return [abs(self.top), self.half]

    def mean(self, x: Floats) -> Floats:
        return self.top * x / (self.half + x)

    def regressors(self, x: Floats) -> Floats:
        share = x / (self.half + x)
        return np.column_stack([share, -self.top * share / (self.half + x)])

    def place(self, t: Floats) -> Floats:
        # Even in x/(half + x).
        near, far = (1 - t) * (self.half + self.high), t * (self.half + self.low)
        return self.low * (near / (near + far)) + self.high * (far / (near + far))

    def off_by(self, factor: float) -> Self:
        """The curve that reaches half of its top at `factor` times this one's dose."""
        return replace(self, half=self.half * factor)


@dataclass(frozen=True)
class EmaxCurve(MichaelisMentenCurve):
    """The response E0 + Emax·x/(ED50 + x) at the dose x. The design does not depend on E0.

    Parameters
    ----------
    low, high : float
        The lowest and the highest dose, from 0 up.
    top : float
        A guess of Emax, the largest effect. It is negative if the response falls.
    half : float
        A guess of ED50, the dose that gives half of that effect.
    """

    shape: ClassVar[Sequence[Shape]] = (Shape("half", 2, True),)

    @property
    def names(self) -> list[str]:
        return ["E0", "Emax", "ED50"]

    @property
    def vague_sd(self) -> list[float]:
        return [abs(self.top), *super().vague_sd]

    def regressors(self, x: Floats) -> Floats:
        return np.column_stack([np.ones_like(x), super().regressors(x)])


@dataclass(frozen=True)
class FourParameterLogisticCurve(EmaxCurve):
    """The response E0 + Emax·xʰ/(ED50ʰ + xʰ), a logistic curve in the log of the dose x.

    It is also called the Hill or the sigmoid Emax model.

    Parameters
    ----------
    low, high : float
        The lowest and the highest dose, from 0 up.
    top : float
        A guess of Emax, the largest effect. It is negative if the response falls.
    half : float
        A guess of ED50, the dose that gives half of that effect.
    hill : float
        A guess of h, the Hill slope, from 0.05 to 50. The Emax curve has h = 1.
    """

    hill: float = 1.0
    shape = (Shape("half", 2, True), Shape("hill", 3, True))

    def __post_init__(self) -> None:
        super().__post_init__()
        hill = finite.one("hill", self.hill)
        require("hill", hill, 0.05 <= hill <= 50, "from 0.05 to 50")
        settle(self, hill=hill)

    @property
    def names(self) -> list[str]:
        return [*super().names, "Hill slope"]

    @property
    def vague_sd(self) -> list[float]:
        return [*super().vague_sd, self.hill / 2]

    def mean(self, x: Floats) -> Floats:
        return self.top * _logistic(self._logit(x))

    def regressors(self, x: Floats) -> Floats:
        logit = self._logit(x)
        share = _logistic(logit)
        steepness = self.top * share * _logistic(-logit)
        by_half, by_hill = -steepness * self.hill / self.half, steepness * logit / self.hill
        return np.column_stack([np.ones_like(x), share, by_half, by_hill])

    def place(self, t: Floats) -> Floats:
        # Even in the share of Emax. Its complement is kept apart, since either may be near 0.
        ends = self._logit(np.array([self.low, self.high]))
        share, rest = (_logistic(sign * ends) @ np.array([1 - t, t]) for sign in (1, -1))
        logit = np.log(share + 1e-300) - np.log(rest + 1e-300)
        x = np.clip(self.half * np.exp(np.minimum(logit / self.hill, 300)), self.low, self.high)
        return np.where(t <= 0, self.low, np.where(t >= 1, self.high, x))

    def _logit(self, x: Floats) -> Floats:
        """The log odds of the share of Emax. At dose 0 they are finite, but the share is 0."""
        logs = np.log(np.maximum(x / self.half, 1e-300))
        return np.where(x > 0, self.hill * logs, -800.0)


def standard_errors(rows: Floats, covariance: Floats) -> Floats:
    """√(fᵀΣf) for each row f."""
    return np.sqrt(np.abs(np.einsum("ij,ij->i", rows @ covariance, rows)))


def _logistic(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))
