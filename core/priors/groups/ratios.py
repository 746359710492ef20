"""Odds, risk and hazard ratios, which are near normal only as logarithms."""

from dataclasses import dataclass

import numpy as np

from ... import checks
from ...results import Result
from ...types import Floats

# Less than this share of a half-width is put down to rounding.
_OFF_CENTRE = 0.02


@dataclass(frozen=True, eq=False)
class LogRatios(Result):
    """Ratios and their confidence intervals, as natural logarithms.

    Attributes
    ----------
    estimates, lower, upper : ndarray
        Each row's log ratio, and the ends of its interval.
    truth : ndarray or None
        The logarithms of later values, if any were given.
    """

    estimates: Floats
    lower: Floats
    upper: Floats
    truth: Floats | None


def log_ratios(
    estimates: Floats, lower: Floats, upper: Floats, truth: Floats | None = None
) -> LogRatios:
    """Take the logarithms of ratios and of their intervals, so that they can be pooled.

    Parameters
    ----------
    estimates, lower, upper : ndarray
        Each row's ratio, and the ends of its interval.
    truth : ndarray, optional
        A later ratio for each row, or NaN.

    Returns
    -------
    LogRatios

    References
    ----------
    Higgins and others, Cochrane Handbook for Systematic Reviews of Interventions, chapter 6.
    """

    def logs(field: str, values: Floats) -> Floats:
        checks.require(field, values, ~(values <= 0), "positive for a ratio")
        return np.log(values)

    later = None if truth is None else logs("truth", truth)
    return LogRatios(
        logs("estimates", estimates), logs("lower", lower), logs("upper", upper), later
    )


def look_like_ratios(estimates: Floats, lower: Floats, upper: Floats) -> bool:
    """Whether all are positive, and the intervals are better centred on the log scale."""
    columns = np.array([estimates, lower, upper])
    if not (columns.size and np.all(columns > 0) and np.all(np.log(upper) > np.log(lower))):
        return False

    def off_centre(values: Floats) -> float:
        centre, low, high = values
        return float(np.mean(np.abs(low + high - 2 * centre) / (high - low)))

    return off_centre(columns) > max(off_centre(np.log(columns)), _OFF_CENTRE)
