"""A mixture with hundreds of components, as quadrature over a hyperparameter gives."""

from dataclasses import dataclass, field

import numpy as np
import scipy

from ... import checks
from ...types import FloatOrArray, Floats
from .. import link_scale
from .base import Distribution

_MOST_STEPS = 80


@dataclass(frozen=True, eq=False, repr=False)
class Averaged(Distribution):
    """The weighted average of one family's distributions along their parameters' last axis.

    Attributes
    ----------
    weights : ndarray
        One a component; they sum to 1.
    components : Distribution
        With arrays for parameters. Any axes before the last hold separate distributions.
    """

    weights: Floats = field()
    components: Distribution = field()

    def __post_init__(self) -> None:
        means = np.asarray(self.components.mean)
        mean = means @ self.weights
        variance = (self.components.variance + (means - mean[..., None]) ** 2) @ self.weights
        checks.settle(self, support=self.components.support, mean=mean, sd=np.sqrt(variance))

    def __repr__(self) -> str:
        return f"Averaged({len(self.weights)} {type(self.components).__name__} components)"

    def logpdf(self, x: FloatOrArray) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.components.pdf(np.expand_dims(x, -1)) @ self.weights)

    def tail(self, x: FloatOrArray, upper: bool) -> Floats:
        return np.minimum(self.components.tail(np.expand_dims(x, -1), upper) @ self.weights, 1.0)

    def inverse_tail(self, q: FloatOrArray, upper: bool) -> Floats:
        """Newton's method on the tail's normal score, which is nearly straight on the link scale.

        A step that would leave the bracket found so far gives way to bisection.
        """
        mean, sd = np.asarray(self.mean), np.asarray(self.sd)
        link, side = link_scale.bounded_link(self.support, mean, sd), -1 if upper else 1
        wanted = side * scipy.special.ndtri(q)
        centre = link.position(mean)
        width = np.minimum(sd / np.exp(link.log_stretch(centre)), 1.0)
        t = centre + width * np.clip(wanted, -3, 3)
        low, high = (link.position(np.full(np.shape(t), end)) for end in self.support)
        for _ in range(_MOST_STEPS):
            t = np.clip(t, low, high)
            theta = link.theta(t)
            with np.errstate(all="ignore"):
                score = side * scipy.special.ndtri(self.tail(theta, upper))
                log_slope = self.logpdf(theta) + link.log_stretch(t) + score**2 / 2
                newton = t - (score - wanted) * np.exp(-log_slope) / np.sqrt(2 * np.pi)
                close = np.abs(score - wanted) < 1e-5
            low, high = np.where(score < wanted, t, low), np.where(score < wanted, high, t)
            close |= high - low <= 1e-12 * (1 + np.abs(t))
            inside = (newton >= low) & (newton <= high)
            t = np.where(inside, newton, np.where(close, t, (low + high) / 2))
            if close.all():
                break
        return link.theta(t)
