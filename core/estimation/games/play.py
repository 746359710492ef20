"""What the solvers share: the game, and the certificate that they hand back."""

import math
from dataclasses import dataclass

import numpy as np

from ...probability.losses import Loss
from ...probability.sampling import Sampling
from ...types import Floats, Progress
from ..averaging import DiscretePrior
from ..rules import Rule


@dataclass(frozen=True, eq=False)
class DensityPrior:
    """A density that runs straight between `points`, and point masses at the first and last."""

    points: Floats
    density: Floats
    end_weights: Floats


@dataclass(frozen=True)
class Play:
    rule: Rule
    upper: float
    prior: DiscretePrior | DensityPrior
    lower: float


@dataclass(frozen=True)
class Game:
    law: Sampling
    loss: Loss
    low: float
    high: float
    progress: Progress

    @property
    def width(self) -> float:
        """The range's length in standard errors."""
        return float(self.law.to_errors(self.high) - self.law.to_errors(self.low))

    @property
    def noisiest(self) -> float:
        """The θ of the range at which the standard error is largest."""
        return float(np.clip(self.law.model.family.support[1] / 2, self.low, self.high))

    @property
    def unit(self) -> float:
        """The size of a good rule's errors."""
        return min(float(self.law.error(self.noisiest)), (self.high - self.low) / 2)

    def stage(self, done: int, stages: float) -> Progress:
        """The progress of one stage, after `done` others."""
        return lambda share: self.progress((done + share) / stages)

    def theta(self, z: Floats) -> Floats:
        """The points z standard errors above the range's lower end, exact at both ends."""
        inside = self.law.from_errors(self.law.to_errors(self.low) + np.clip(z, 0, self.width))
        inside = np.clip(inside, self.low, self.high)
        return np.where(z <= 0, self.low, np.where(z >= self.width, self.high, inside))

    def outcomes(self, depth: float) -> tuple[float, float]:
        """The lowest and highest outcomes that any θ of the range is likely to give."""
        low, high = self.law.window(np.array([self.low, self.high]), depth)
        return float(low[0]), float(high[1])

    @property
    def free_counts(self) -> tuple[int, int]:
        """The first and last counts that need an action: beyond them it is an end of the range."""
        law = self.law
        margin = 3 + law.n * min(2.5 * float(law.error(self.noisiest)), self.high - self.low)
        first, last = law.outcome(self.low) - margin, law.outcome(self.high) + margin
        return math.floor(max(float(first), law.first)), math.ceil(min(float(last), law.last))
