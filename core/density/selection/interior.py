"""Density functionals over a bounded range or a circle.

A density that is positive at a bound jumps to 0 there. The usual estimate of ∫f″² takes that jump
for roughness, and the plug-in bandwidth comes out several times too small. Here the pilot estimate
is corrected at the ends, as the final one will be, and its derivative is integrated between them.
Cheng (1997, "A bandwidth selector for local linear density estimators") does the like with a local
cubic pilot.
"""

import math

import numpy as np

from ..data.grid import GappedGrid, linear_bins
from ..data.sample import Sample
from ..domains import Domain
from ..kernels import GAUSSIAN

_STEPS = 5  # grid steps in the pilot's sd
_REACH = 5  # in the pilot's sds


class InteriorFunctionals:
    """For pilot bandwidths no smaller than about `least`."""

    def __init__(self, sample: Sample, domain: Domain, least: float) -> None:
        data = sample.binned_within(least / 4)
        self.data = data.merged(data.runs_of_width(least / 4))
        self.sample, self.domain, self.n = sample, domain, sample.n

    def scaled_psi(self, order: int, g: float) -> float:
        """gʳ⁺¹∫(f̂⁽ʳᐟ²⁾)² between the ends, where f̂ has the bandwidth g/√2."""
        sd, half = g / math.sqrt(2), _REACH * _STEPS
        domain, step = self.domain.fitted(self.sample, sd), sd / _STEPS
        data = domain.continued(self.data, _REACH * sd)
        grid = GappedGrid.over(data.x, step, half + 1)
        u = np.arange(-half, half + 1) / _STEPS
        kernel = np.polynomial.hermite_e.hermeval(u, [0] * (order // 2) + [1]) * GAUSSIAN(u)
        derivative = np.convolve(linear_bins(grid.places, data.mass, grid.size), kernel, "same")
        x = grid.positions(np.arange(float(grid.size)))
        inside = (np.minimum(x - domain.low, domain.high - x) / step + 0.5).clip(0, 1)
        return max(2 ** ((order + 1) / 2) * float(derivative**2 @ inside) / _STEPS, 1e-100)
