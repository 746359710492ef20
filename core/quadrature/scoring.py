"""Judging a method that reports a distribution: its calibration, and its log score."""

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..checks import finite, fraction, positive
from ..errors import InputError
from ..types import Real
from .average_case import MethodErrors, SimulatedErrors
from .model import CurveModel


@dataclass(frozen=True)
class IntervalCoverage:
    """The sd that Bayesian quadrature claims for its error, and the sd that the error has."""

    claimed_sd: float
    actual_sd: float

    def margin(self, mass: ArrayLike) -> Real:
        return -self.claimed_sd * scipy.special.ndtri((1 - fraction("mass", mass)) / 2)

    def coverage(self, mass: ArrayLike = 0.95) -> Real:
        """How often the interval that claims `mass` holds the truth."""
        return scipy.special.erf(self.margin(mass) / (math.sqrt(2) * self.actual_sd))

    def simulated_coverage(self, simulation: SimulatedErrors, mass: float = 0.95) -> float:
        return float(np.mean(np.abs(simulation.errors[-1]) <= self.margin(mass)))


def interval_coverage(methods: MethodErrors, truth: CurveModel) -> IntervalCoverage:
    """Bayesian quadrature under the methods' model, on curves that come from `truth`."""
    _need_resolved(methods)
    if truth.interval != methods.model.interval:
        raise InputError("truth", f"must be on {methods.model.interval}, got {truth.interval}")
    if truth.unknowns > methods.model.unknowns:
        return IntervalCoverage(float(methods.sds[-1]), math.inf)
    weights = methods.weights[-1]
    variance = truth.amplitude**2 * truth.paths(methods.nodes).error_variance(weights)
    variance += truth.noise_sd**2 * float(weights**2 @ (1 / methods.counts))
    return IntervalCoverage(float(methods.sds[-1]), math.sqrt(max(variance, np.finfo(float).tiny)))


@dataclass(frozen=True)
class LogScore:
    """The loss −log(report/prior) at the true integral, in nats.

    A report is the posterior with its sd multiplied by `width` and its mean moved by `shift` sds.
    """

    prior_sd: float
    posterior_sd: float

    @property
    def information_gain(self) -> float:
        return math.log(self.prior_sd / self.posterior_sd)

    def excess(self, width: ArrayLike = 1, shift: ArrayLike = 0) -> Real:
        """KL(posterior ‖ report): what the report loses against the posterior."""
        width, shift = positive("width", width), finite("shift", shift)
        return np.log(width) + ((1 + shift**2) / width**2 - 1) / 2

    def risk(self, width: ArrayLike = 1, shift: ArrayLike = 0) -> Real:
        return self.excess(width, shift) - self.information_gain

    def simulated_risk(
        self, simulation: SimulatedErrors, width: float = 1, shift: float = 0
    ) -> float:
        z = (simulation.errors[-1] / self.posterior_sd - shift) / width
        surprise = z**2 - (simulation.integrals / self.prior_sd) ** 2
        return float(surprise.mean()) / 2 + math.log(width) - self.information_gain


def log_score(methods: MethodErrors) -> LogScore:
    _need_resolved(methods)
    model = methods.model
    if model.unknown_level:
        raise InputError("unknown_level", "the log score is relative to a proper prior")
    variance = model.paths(methods.nodes).error_variance(np.zeros(len(methods.nodes)))
    return LogScore(model.amplitude * math.sqrt(variance), float(methods.sds[-1]))


def _need_resolved(methods: MethodErrors) -> None:
    if not methods.resolved:
        cause = (
            "with these the posterior's variance is below resolution; use fewer or a rougher prior"
        )
        raise InputError("nodes", cause)
