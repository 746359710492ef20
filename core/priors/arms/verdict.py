"""Whether a test can stop, and whether its traffic was split as planned."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ... import checks
from ...errors import InputError
from ...results import Result
from ...types import Floats
from .comparison import ArmComparison


@dataclass(frozen=True)
class ArmVerdict(Result):
    """What a test says so far.

    Attributes
    ----------
    outcome : str
        "choose", "no real difference" or "too early".
    leader : int
        The arm of least expected loss.
    tolerable : tuple of int
        The arms whose expected loss is within the tolerance, the least first.
    tolerance, probability : float
        The rule.
    """

    outcome: Literal["choose", "no real difference", "too early"]
    leader: int
    tolerable: tuple[int, ...]
    tolerance: float
    probability: float


def arm_verdict(
    comparison: ArmComparison, tolerance: float, probability: float = 0.95
) -> ArmVerdict:
    """Judge a test against the loss that can be tolerated.

    If two arms are both within the tolerance, there is no real difference between them. If only one
    is, and it is probably the best, it is chosen. Otherwise it is too early to say.

    Parameters
    ----------
    comparison : ArmComparison
        The arms.
    tolerance : float
        The expected loss that can be tolerated, in the units of θ.
    probability : float
        The chance of being best that a winner needs.

    Returns
    -------
    ArmVerdict
    """
    tolerance = checks.positive.one("tolerance", tolerance)
    probability = checks.probability.one("probability", probability)
    leader = comparison.ranking[0]
    tolerable = tuple(a for a in comparison.ranking if comparison.expected_loss[a] <= tolerance)
    if len(tolerable) > 1:
        return ArmVerdict("no real difference", leader, tolerable, tolerance, probability)
    is_clear = tolerable and comparison.prob_best[leader] >= probability
    return ArmVerdict(
        "choose" if is_clear else "too early", leader, tolerable, tolerance, probability
    )


@dataclass(frozen=True, eq=False)
class SplitCheck(Result):
    """A test for a sample ratio mismatch.

    Attributes
    ----------
    mismatch : bool
        Whether the p-value is below 0.001, which suggests a fault in assignment or logging.
    p_value : float
        The chance of a split as far from the plan.
    observed, planned : ndarray
        The arms' shares.
    """

    mismatch: bool
    p_value: float
    observed: Floats
    planned: Floats


def split_check(n: ArrayLike, planned: ArrayLike | None = None) -> SplitCheck:
    """Test whether the arms' sizes fit the planned split, by Pearson's χ².

    Parameters
    ----------
    n : array_like
        Each arm's size.
    planned : array_like, optional
        Their planned shares, on any scale. By default they are equal.

    Returns
    -------
    SplitCheck

    Examples
    --------
    >>> split_check([5000, 5400]).mismatch
    True
    """
    n = checks.non_negative("n", checks.vector("n", n))
    shares = np.ones(len(n)) if planned is None else checks.vector("planned", planned)
    if len(shares) != len(n):
        raise InputError("planned", f"need one share for each of the {len(n)} arms")
    shares = checks.positive("planned", shares) / shares.sum()
    if not n.any():
        return SplitCheck(False, 1.0, shares, shares)
    observed = n / n.sum()
    statistic = n.sum() * np.sum((observed - shares) ** 2 / shares)
    p_value = float(scipy.special.chdtrc(len(n) - 1, statistic))
    return SplitCheck(p_value < 0.001, p_value, observed, shares)
