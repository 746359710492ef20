"""Response curves in one factor. A nonlinear curve is linearised at guessed parameters."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ...checks import count, finite, require, settle
from ...errors import InputError
from ...types import Floats
from .. import limits
from ..search.optimal import checked_scale
from ..study.terms import raised


@dataclass(frozen=True)
class ResponseCurve(ABC):
    """A curve on the interval from `low` to `high`."""

    low: float
    high: float

    def __post_init__(self) -> None:
        low, high = finite("low", self.low), finite("high", self.high)
        wide = high - low > max(1e-9 * abs(low), 1e-100)
        require("high", high, wide, f"clearly above the low end, {low:.15g}")
        settle(self, low=low, high=high)

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """Of the coefficients."""

    @abstractmethod
    def regressors(self, x: Floats) -> Floats:
        """f(x): a run at x carries the information ffᵀ / noise variance."""

    def place(self, t: Floats) -> Floats:
        """The x at each t in [0, 1], spaced so that the regressors change evenly."""
        return self.low * (1 - t) + self.high * t


@dataclass(frozen=True)
class PolynomialCurve(ResponseCurve):
    """Powers of x, which is coded to run from −1 to 1."""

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
class LogisticCurve(ResponseCurve):
    """A yes-or-no response with probability 1/(1 + exp(−intercept − slope·x)). Use noise sd 1."""

    intercept: float = 0.0
    slope: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        settle(
            self, intercept=finite("intercept", self.intercept), slope=finite("slope", self.slope)
        )
        ends = self._log_odds(np.array([self.low, self.high]))
        if ends.min() > 100 or ends.max() < -100:
            always = "yes" if ends[0] > 0 else "no"
            cause = f"at this guess the response is {always} throughout the interval"
            raise InputError("intercept", f"{cause}, so no run there can tell anything")

    @property
    def names(self) -> list[str]:
        return ["intercept", "slope"]

    def mean(self, x: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -self._log_odds(x)))

    def regressors(self, x: Floats) -> Floats:
        half = np.exp(-np.abs(self._log_odds(x)) / 2)
        return np.column_stack([np.ones_like(x), x]) * (half / (1 + half**2))[:, None]

    def place(self, t: Floats) -> Floats:
        if abs(self.slope) * (self.high - self.low) < 24:
            return super().place(t)
        # Further than this from even odds, a run carries next to nothing.
        reach = 24 / abs(self.slope)
        middle = min(max(-self.intercept / self.slope, self.low), self.high)
        return max(self.low, middle - reach) * (1 - t) + min(self.high, middle + reach) * t

    def _log_odds(self, x: Floats) -> Floats:
        return self.intercept + self.slope * x


@dataclass(frozen=True)
class MichaelisMentenCurve(ResponseCurve):
    """top·x/(half + x): `top` is V, and `half` is K, the x that gives half of it."""

    top: float = 1.0
    half: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require("low", self.low, self.low >= 0, "zero or more")
        require("top", top := finite("top", self.top), top != 0, "other than zero")
        settle(self, top=top, half=checked_scale("half", self.half))

    @property
    def names(self) -> list[str]:
        return ["V", "K"]

    def mean(self, x: Floats) -> Floats:
        return self.top * x / (self.half + x)

    def regressors(self, x: Floats) -> Floats:
        share = x / (self.half + x)
        return np.column_stack([share, -self.top * share / (self.half + x)])

    def place(self, t: Floats) -> Floats:
        # Even in x/(half + x).
        near, far = (1 - t) * (self.half + self.high), t * (self.half + self.low)
        return self.low * (near / (near + far)) + self.high * (far / (near + far))


@dataclass(frozen=True)
class EmaxCurve(MichaelisMentenCurve):
    """E0 + top·x/(half + x): `top` is Emax and `half` is ED50. The design does not depend on E0."""

    @property
    def names(self) -> list[str]:
        return ["E0", "Emax", "ED50"]

    def regressors(self, x: Floats) -> Floats:
        return np.column_stack([np.ones_like(x), super().regressors(x)])
