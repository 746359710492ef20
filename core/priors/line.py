"""Laws carried onto the whole real line, for quadrature.

On the logit scale for a Beta and the log scale for a Gamma, densities are smooth and bounded, and
mass nearer to 0 or 1 than any float keeps its place.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..probability import tails
from ..probability.distributions import Beta, Gamma, Normal
from ..types import Floats, Real

# Beyond this distance exp(t) nears the end of the floats, and tails are exactly exponential.
_FAR = 600.0


class OnLine(ABC):
    """The law of t, an increasing function of θ."""

    centre: float
    width: float

    @abstractmethod
    def logpdf(self, t: Floats) -> Floats: ...

    @abstractmethod
    def tails(self, t: Floats) -> tuple[Floats, Floats]:
        """The probabilities below and above t, each accurate where it is small."""

    @abstractmethod
    def score(self, t: Floats) -> Floats:
        """The slope of `logpdf`."""

    @abstractmethod
    def theta(self, t: Floats) -> Floats: ...

    @abstractmethod
    def position(self, theta: Floats) -> Floats:
        """The inverse of `theta`."""

    @abstractmethod
    def log_stretch(self, t: Floats) -> Floats:
        """log dθ/dt."""

    def edges(self, drop: float = 740.0) -> Floats:
        """Panels that double in width from the mode until the log density has fallen by `drop`."""
        steps = self.width * 2.0 ** np.arange(62)
        t = self.centre + np.concatenate([-steps[::-1], [0], steps])
        level = self.logpdf(t)
        kept = np.flatnonzero(level >= level.max() - drop)
        return t[max(kept[0] - 1, 0) : kept[-1] + 2]


@dataclass
class _Logit(OnLine):
    law: Beta

    def __post_init__(self) -> None:
        self.centre = math.log(self.law.a) - math.log(self.law.b)
        self.width = min(1.0, math.sqrt(1 / self.law.a + 1 / self.law.b))

    def _folded(self, t: Floats) -> tuple[Real, Real, Real, Real]:
        """The mirror image where t > 0, so that x is the distance to the nearer end."""
        a, b = np.where(t > 0, self.law.b, self.law.a), np.where(t > 0, self.law.a, self.law.b)
        near = np.minimum(np.abs(t), _FAR)
        return a, b, scipy.special.expit(-near), a * (near - np.abs(t))

    def logpdf(self, t: Floats) -> Floats:
        a, b, x, decay = self._folded(t)
        return tails.beta_logpdf(a, b, x) + np.log(x * (1 - x)) + decay

    def tails(self, t: Floats) -> tuple[Floats, Floats]:
        a, b, x, decay = self._folded(t)
        outer, inner = _both_tails(tails.beta_tail, a, b, x, decay)
        return np.where(t > 0, inner, outer), np.where(t > 0, outer, inner)

    def score(self, t: Floats) -> Floats:
        return self.law.a * self.theta(-t) - self.law.b * self.theta(t)

    def theta(self, t: Floats) -> Floats:
        return scipy.special.expit(t)

    def position(self, theta: Floats) -> Floats:
        return scipy.special.logit(np.clip(theta, 0, 1))

    def log_stretch(self, t: Floats) -> Floats:
        return -np.abs(t) - 2 * np.log1p(np.exp(-np.abs(t)))


@dataclass
class _Log(OnLine):
    law: Gamma
    unit: float

    def __post_init__(self) -> None:
        self.shift = math.log(self.law.rate * self.unit)
        self.centre = math.log(self.law.shape) - self.shift
        self.width = min(1.0, self.law.shape**-0.5)

    def _scaled(self, t: Floats) -> tuple[Floats, Floats]:
        near = np.clip(t, -_FAR - self.shift, _FAR - self.shift)
        return self.law.rate * self.unit * np.exp(near), self.law.shape * np.minimum(t - near, 0)

    def logpdf(self, t: Floats) -> Floats:
        z, decay = self._scaled(t)
        return tails.gamma_logpdf(self.law.shape, z) + np.log(z) + decay

    def tails(self, t: Floats) -> tuple[Floats, Floats]:
        z, decay = self._scaled(t)
        return _both_tails(tails.gamma_tail, self.law.shape, 1.0, z, decay)

    def score(self, t: Floats) -> Floats:
        return self.law.shape - self._scaled(t)[0]

    def theta(self, t: Floats) -> Floats:
        return np.exp(self.log_stretch(t))

    def position(self, theta: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(theta, 0) / self.unit)

    def log_stretch(self, t: Floats) -> Floats:
        return np.minimum(t + math.log(self.unit), _FAR)


@dataclass
class _Shifted(OnLine):
    law: Normal
    origin: float

    def __post_init__(self) -> None:
        self.centre, self.width = self.law.mean - self.origin, self.law.sd
        self.moved = Normal(self.centre, self.width)

    def logpdf(self, t: Floats) -> Floats:
        return self.moved.logpdf(t)

    def tails(self, t: Floats) -> tuple[Floats, Floats]:
        return self.moved.cdf(t), self.moved.sf(t)

    def score(self, t: Floats) -> Floats:
        return (self.centre - t) / self.width / self.width

    def theta(self, t: Floats) -> Floats:
        return t + self.origin

    def position(self, theta: Floats) -> Floats:
        return theta - self.origin

    def log_stretch(self, t: Floats) -> Floats:
        return np.zeros_like(t)


def _both_tails(
    tail: tails.Tail, a: Real, b: Real, x: Floats, decay: Floats
) -> tuple[Floats, Floats]:
    below = tail(a, b, x, False)
    above, small = 1 - below, below > 0.999
    if small.any():
        a, b = (np.broadcast_to(parameter, x.shape)[small] for parameter in (a, b))
        above[small] = tail(a, b, x[small], True)
    return below * np.exp(decay), above - below * np.expm1(decay)


def on_line(laws: Sequence[Any], anchor: Any = None) -> list[OnLine]:
    """Laws of one family on one line, whose floats are densest at the mean of `anchor`."""
    origin = (anchor or laws[0]).mean
    if isinstance(laws[0], Beta):
        return [_Logit(law) for law in laws]
    if isinstance(laws[0], Gamma):
        return [_Log(law, origin) for law in laws]
    return [_Shifted(law, origin) for law in laws]


def shared_edges(lines: Sequence[OnLine]) -> Floats:
    """One row of panels that resolve every law, without the slivers that like laws leave."""
    own = [line.edges() for line in lines]
    slack = [np.minimum(np.diff(e, prepend=-np.inf), np.diff(e, append=np.inf)) / 2 for e in own]
    kept: list[float] = []
    for edge, allowed in sorted(zip(np.concatenate(own), np.concatenate(slack), strict=True)):
        if not kept or edge - kept[-1] >= allowed:
            kept.append(edge)
    return np.array([[*kept, max(edges[-1] for edges in own)]])
