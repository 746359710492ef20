"""One simulated experiment on a design, to show what the design buys."""

from dataclasses import dataclass

import numpy as np

from ...checks import count
from ...results import Tabular
from ...types import Floats
from .interval import IntervalDesigns
from .models import Z_95, standard_errors

TRUE_SD = 3.0  # of the true coefficients, when there is no prior to draw them from
MOST_RESPONSES = 200


@dataclass(frozen=True, eq=False)
class SimulatedFit(Tabular, columns=["x", "truth", "fitted", "margin"]):
    """A curve fitted to simulated responses at a design's runs.

    Attributes
    ----------
    x : ndarray
        Where the curves are given.
    truth, fitted : ndarray
        The curve that made the responses, and the posterior mean.
    margin : ndarray
        Half the width of the 95% band, 1.96 √(fᵀΣf). It does not depend on the responses.
    spaced_margin : ndarray or None
        The same for equally spaced runs, if those can estimate the curve.
    settings, responses : ndarray
        The simulated data. Beyond 200 runs, they are the mean response at each setting.
    """

    x: Floats
    truth: Floats
    fitted: Floats
    margin: Floats
    spaced_margin: Floats | None
    settings: Floats
    responses: Floats


def simulate_fit(designs: IntervalDesigns, seed: int = 0) -> SimulatedFit:
    """Draw a true polynomial and responses at the design's runs, and fit the curve.

    The coefficients come from the prior, or without one from N(0, 3²). The fit is the posterior
    mean ΣXᵀy/σ².

    Parameters
    ----------
    designs : IntervalDesigns
        From `interval_designs`, for a `PolynomialCurve`.
    seed : int
        Seeds the draws.

    Returns
    -------
    SimulatedFit
    """
    curve, design, rng = designs.curve, designs.exact, np.random.default_rng(count("seed", seed))
    standard, prior = rng.standard_normal(len(curve.names)), designs.goal.prior(curve)
    coefficients = np.linalg.solve(prior, standard) if len(prior) else TRUE_SD * standard
    settings, repeats = design.points, design.counts.astype(float)
    if designs.runs <= MOST_RESPONSES:
        settings, repeats = np.repeat(settings, design.counts.astype(int)), np.ones(designs.runs)
    rows = curve.regressors(settings)
    noise = designs.noise_sd * rng.standard_normal(len(rows)) / np.sqrt(repeats)
    responses = rows @ coefficients + noise
    estimate = design.covariance @ rows.T @ (repeats * responses) / designs.noise_sd**2
    target = curve.low if designs.goal.predict_at is None else designs.goal.predict_at
    x = np.linspace(min(curve.low, target), max(curve.high, target), 121)
    along, spaced = curve.regressors(x), designs.spaced
    return SimulatedFit(
        x,
        along @ coefficients,
        along @ estimate,
        Z_95 * standard_errors(along, design.covariance),
        None if spaced is None else Z_95 * standard_errors(along, spaced.covariance),
        settings,
        responses,
    )
