"""Links, which carry θ onto the whole real line, and distributions on those scales.

On the logit scale for a Beta and the log scale for a Gamma, densities are smooth and bounded, and
mass nearer to 0 or 1 than any float keeps its place. That makes them the scales for quadrature.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy

from ..types import FloatOrArray, Floats, Ints
from . import tails
from .numerics import integrate

if TYPE_CHECKING:
    from .distributions import Distribution

# Beyond this distance exp(t) nears the end of the floats, and tails are exactly exponential.
_FAR = 600.0


class Link(ABC):
    """An increasing map from θ to a position t on the real line."""

    @abstractmethod
    def position(self, theta: Floats) -> Floats: ...

    @abstractmethod
    def theta(self, t: Floats) -> Floats:
        """The inverse of `position`."""

    @abstractmethod
    def log_stretch(self, t: Floats) -> Floats:
        """log dθ/dt."""

    def bends(self, top: Floats) -> Floats:
        """Positions, along a new first axis, that resolve θ(t) for a bulk that ends at `top`."""
        return np.empty((0, *np.shape(top)))


@dataclass
class Logit(Link):
    """t = logit of θ's share of the way from `low` to `high`."""

    low: float = 0.0
    high: float = 1.0

    def position(self, theta: Floats) -> Floats:
        return scipy.special.logit(np.clip((theta - self.low) / (self.high - self.low), 0, 1))

    def theta(self, t: Floats) -> Floats:
        return self.low + (self.high - self.low) * scipy.special.expit(t)

    def log_stretch(self, t: Floats) -> Floats:
        return math.log(self.high - self.low) - np.abs(t) - 2 * np.log1p(np.exp(-np.abs(t)))

    def bends(self, top: Floats) -> Floats:
        return np.add.outer([-16, -5, 0, 5, 16], 0 * top)


@dataclass
class Log(Link):
    """t = log((θ − low)/unit)."""

    unit: float
    low: float = 0.0

    def position(self, theta: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(theta - self.low, 0) / self.unit)

    def theta(self, t: Floats) -> Floats:
        return self.low + np.exp(self.log_stretch(t))

    def log_stretch(self, t: Floats) -> Floats:
        return np.minimum(t + math.log(self.unit), _FAR)

    def bends(self, top: Floats) -> Floats:
        return np.add.outer([-25, -9, -3], top)


@dataclass
class Shift(Link):
    """t = θ − origin."""

    origin: float

    def position(self, theta: Floats) -> Floats:
        return theta - self.origin

    def theta(self, t: Floats) -> Floats:
        return t + self.origin

    def log_stretch(self, t: Floats) -> Floats:
        return np.zeros_like(t)


@dataclass
class Arsinh(Link):
    """t = arsinh((θ − centre)/unit), which draws in heavy tails on both sides."""

    centre: Floats
    unit: Floats

    def position(self, theta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.arcsinh((theta - self.centre) / self.unit)

    def theta(self, t: Floats) -> Floats:
        return self.centre + self.unit * np.sinh(t)

    def log_stretch(self, t: Floats) -> Floats:
        return np.log(self.unit * np.cosh(t))


@dataclass
class _Held(Link):
    """A link whose positions stop where θ would round to an end of the support."""

    link: Link
    least: float
    most: float

    def position(self, theta: Floats) -> Floats:
        return np.clip(self.link.position(theta), self.least, self.most)

    def theta(self, t: Floats) -> Floats:
        return self.link.theta(t)

    def log_stretch(self, t: Floats) -> Floats:
        return self.link.log_stretch(t)

    def bends(self, top: Floats) -> Floats:
        return self.link.bends(top)


def link_for(support: tuple[float, float], origin: float) -> Link:
    """The usual link of a parameter space, with the floats densest at θ = `origin`."""
    low, high = support
    if math.isinf(low):
        return Shift(origin)
    return Log(origin - low, low) if math.isinf(high) else Logit(low, high)


def bounded_link(support: tuple[float, float], centre: Floats, spread: Floats) -> Link:
    """A link that gives every θ a finite position, strictly inside the support."""
    low, high = support
    if math.isinf(low):
        return _Held(Arsinh(centre, np.maximum(spread, 1e-300)), -_FAR, _FAR)
    link = link_for(support, low + 1)
    least, most = link.position(np.array([low + abs(low) * 1e-15, np.nextafter(high, low)]))
    return _Held(link, max(least, -_FAR), min(most, _FAR))


class OnLinkScale(Link):
    """The distribution of t = link(θ), whose bulk has this `centre` and `width`."""

    link: Link
    centre: float
    width: float

    @abstractmethod
    def logpdf(self, t: Floats) -> Floats: ...

    @abstractmethod
    def tails(self, t: Floats) -> tuple[Floats, Floats]:
        """The probabilities below and above t, each accurate where it is small."""

    def score(self, t: Floats) -> Floats:
        """The slope of `logpdf`."""
        step = 1e-5 * self.width
        return (self.logpdf(t + step) - self.logpdf(t - step)) / (2 * step)

    def position(self, theta: Floats) -> Floats:
        return self.link.position(theta)

    def theta(self, t: Floats) -> Floats:
        return self.link.theta(t)

    def log_stretch(self, t: Floats) -> Floats:
        return self.link.log_stretch(t)

    def edges(self, drop: float = 740.0) -> Floats:
        """Panels that double in width from the mode until the log density has fallen by `drop`."""
        steps = self.width * 2.0 ** np.arange(62)
        t = self.centre + np.concatenate([-steps[::-1], [0], steps])
        level = self.logpdf(t)
        kept = np.flatnonzero(level >= level.max() - drop)
        return t[max(kept[0] - 1, 0) : kept[-1] + 2]


class Transformed(OnLinkScale):
    """Any distribution, through its own density and tails."""

    def __init__(self, distribution: "Distribution", link: Link) -> None:
        self.distribution, self.link = distribution, link
        low, middle, high = link.position(distribution.quantile(np.array([0.16, 0.5, 0.84])))
        self.centre, self.width = middle, (high - low) / 2

    def logpdf(self, t: Floats) -> Floats:
        theta, (low, high) = self.theta(t), self.distribution.support
        inside = (theta > low) & (theta < high)
        return np.where(inside, self.distribution.logpdf(theta) + self.log_stretch(t), -np.inf)

    def tails(self, t: Floats) -> tuple[Floats, Floats]:
        theta = self.theta(t)
        return self.distribution.cdf(theta), self.distribution.sf(theta)


class LogitBeta(OnLinkScale):
    """logit θ, where θ follows Beta(a, b)."""

    def __init__(self, a: float, b: float) -> None:
        self.a, self.b, self.link = a, b, Logit()
        self.centre = math.log(a) - math.log(b)
        self.width = min(1.0, math.sqrt(1 / a + 1 / b))

    def _folded(self, t: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The mirror image where t > 0, so that x is the distance to the nearer end."""
        a, b = np.where(t > 0, self.b, self.a), np.where(t > 0, self.a, self.b)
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
        return self.a * self.theta(-t) - self.b * self.theta(t)


class LogGamma(OnLinkScale):
    """log(θ/unit), where θ follows Gamma(shape, rate)."""

    def __init__(self, shape: float, rate: float, unit: float) -> None:
        self.shape, self.rate, self.unit, self.link = shape, rate, unit, Log(unit)
        self.shift = math.log(rate * unit)
        self.centre, self.width = math.log(shape) - self.shift, min(1.0, shape**-0.5)

    def _scaled(self, t: Floats) -> tuple[Floats, Floats]:
        near = np.clip(t, -_FAR - self.shift, _FAR - self.shift)
        return self.rate * self.unit * np.exp(near), self.shape * np.minimum(t - near, 0)

    def logpdf(self, t: Floats) -> Floats:
        z, decay = self._scaled(t)
        return tails.gamma_logpdf(self.shape, z) + np.log(z) + decay

    def tails(self, t: Floats) -> tuple[Floats, Floats]:
        z, decay = self._scaled(t)
        return _both_tails(tails.gamma_tail, self.shape, 1.0, z, decay)

    def score(self, t: Floats) -> Floats:
        return self.shape - self._scaled(t)[0]


class ShiftedNormal(OnLinkScale):
    """θ − origin, where θ is normal."""

    def __init__(self, mean: float, sd: float, origin: float) -> None:
        self.centre, self.width, self.link = mean - origin, sd, Shift(origin)

    def logpdf(self, t: Floats) -> Floats:
        with np.errstate(over="ignore"):
            squares = ((t - self.centre) / self.width) ** 2
        return -squares / 2 - math.log(self.width * math.sqrt(2 * math.pi))

    def tails(self, t: Floats) -> tuple[Floats, Floats]:
        z = (t - self.centre) / self.width
        return scipy.special.ndtr(z), scipy.special.ndtr(-z)

    def score(self, t: Floats) -> Floats:
        return (self.centre - t) / self.width / self.width


def _both_tails(
    tail: tails.Tail, a: FloatOrArray, b: FloatOrArray, x: Floats, decay: Floats
) -> tuple[Floats, Floats]:
    below = tail(a, b, x, False)
    above, small = 1 - below, below > 0.999
    if small.any():
        a, b = (np.broadcast_to(parameter, x.shape)[small] for parameter in (a, b))
        above[small] = tail(a, b, x[small], True)
    return below * np.exp(decay), above - below * np.expm1(decay)


def difference_cdf(
    first: "Distribution", second: "Distribution", gaps: Floats, tolerance: float
) -> Floats:
    """P(θ₁ − θ₂ ≤ each gap), as the integral of one's density times the other's tail."""
    # Integrate over the narrower one, against which the other's tail is smooth.
    swapped = bool(first.sd < second.sd)
    pair = (first, second) if swapped else (second, first)
    narrow, wide = (law.on_link_scale(float(pair[0].centre)) for law in pair)
    shifts = (-gaps if swapped else gaps)[:, None]
    drop = 740 if tolerance < 1e-5 else 30
    own, other = narrow.edges(drop), wide.edges(drop)
    moved = narrow.position(np.append(wide.theta(other), first.support) - shifts)
    moved[:, : len(other)] = np.where(shifts == 0, other, moved[:, : len(other)])
    edges = np.hstack([np.tile(own, (len(gaps), 1)), np.clip(moved, own[0], own[-1])])

    def integrands(row: Ints, t: Floats) -> Floats:
        # Without a shift, t itself keeps apart values that round to the same θ.
        there = np.where(shifts[row] == 0, t, wide.position(narrow.theta(t) + shifts[row]))
        return np.exp(narrow.logpdf(t)) * wide.tails(there)[swapped]

    return integrate(integrands, np.sort(edges), tolerance=tolerance)
