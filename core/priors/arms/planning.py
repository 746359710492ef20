"""How large a test should be: before it starts, and once it is under way.

Both treat an arm's estimate as normal, which is close from about ten events an arm.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ... import checks
from ...errors import InputError
from ...probability import numerics, tails
from ...results import Result
from ...types import Floats, Ints
from .comparison import ArmComparison

_PANEL_SCORES = np.array([-8, -3, 0, 3, 8.0])
_LARGEST_TEST = 1e15


@dataclass(frozen=True, eq=False)
class FurtherTesting(Result, shown=["best_n", "enough_n"]):
    """What further observations in each arm would be worth.

    Attributes
    ----------
    best_n : float
        The number an arm with the highest net gain, to about 10%.
    enough_n : float or None
        The number after which the chosen arm's loss is expected to be within the tolerance.
    horizon : float
        As given.
    n, loss, net_gain : ndarray
        Numbers an arm, with the expected loss that would remain and the net gain.
    """

    best_n: float
    enough_n: float | None
    horizon: float
    n: Floats
    loss: Floats
    net_gain: Floats


def further_testing(
    comparison: ArmComparison, sizes: ArrayLike, tolerance: float, horizon: float, cost: float = 0.0
) -> FurtherTesting:
    """Find how many more observations an arm are worth taking.

    After n more, an arm's posterior mean will have moved by a normal amount with variance sd²·n/(n
    + size). The expected gain from then changing one's choice is the value of the sample. It
    accrues over the rest of the horizon, and is set against the loss from giving worse arms their
    share meanwhile.

    Parameters
    ----------
    comparison : ArmComparison
        The arms now.
    sizes : array_like
        Each arm's observations so far, with its prior's effective sample size.
    tolerance : float
        The expected loss that can be tolerated, in the units of θ.
    horizon : float
        The future observations that the choice will affect, those of the further test included.
    cost : float
        Any further cost of one observation, in the units of θ.

    Returns
    -------
    FurtherTesting

    References
    ----------
    Feit and Berman, Test & roll: profit-maximizing A/B tests, Marketing Science 38 (2019).
    """
    sizes = checks.non_negative("sizes", checks.vector("sizes", sizes))
    arms, leader = len(comparison.posteriors), comparison.ranking[0]
    if len(sizes) != arms:
        raise InputError("sizes", f"need one for each of the {arms} arms")
    tolerance = checks.positive.one("tolerance", tolerance)
    horizon, cost = checks.positive.one("horizon", horizon), checks.non_negative.one("cost", cost)
    loss = comparison.expected_loss
    gaps = loss - loss[leader]  # each arm's posterior mean falls short of the leader's by this
    widths = np.array([np.ptp(each.equal_tails(0.6827)) / 2 for each in comparison.posteriors])
    n = (sizes.mean() or 1) * np.geomspace(1e-3, 1e6, 181)
    n = np.unique(np.ceil(n)) if sizes.max() >= 20 else n
    learnt = widths * np.sqrt(np.append(n, 1e300)[:, None] / (np.append(n, 1e300)[:, None] + sizes))
    *found, everything = _expected_improvement(gaps, learnt, leader)
    # The share of the leader's exact expected loss that each n would remove.
    gain = loss[leader] * np.minimum(np.array(found) / max(everything, 1e-300), 1)
    n, gain = np.append(0, n), np.append(0, gain)
    net = np.maximum(horizon - arms * n, 0) * gain - n * (gaps.sum() + arms * cost)
    left = loss[leader] - gain
    enough = float(n[np.argmax(left <= tolerance)]) if left[-1] <= tolerance else None
    best = float(n[net.argmax()])
    shown = n <= min(max(4 * best, 1.5 * (enough or 0), n[5]), max(horizon / arms, n[5]))
    return FurtherTesting(best, enough, horizon, n[shown], left[shown], net[shown])


def _expected_improvement(gaps: Floats, sd: Floats, leader: int) -> Floats:
    """For each row of `sd`, E[max − the leader's] of independent normals with means −`gaps`."""
    edges = (sd[:, :, None] * _PANEL_SCORES - gaps[:, None]).reshape(len(sd), -1)

    def integrand(rows: Ints, x: Floats) -> Floats:
        logs = scipy.special.log_ndtr((x[..., None] + gaps) / sd[rows, None])
        return -np.exp(logs[..., leader]) * np.expm1(np.delete(logs, leader, -1).sum(axis=-1))

    return numerics.integrate(integrand, np.sort(edges), tolerance=1e-3)


@dataclass(frozen=True, eq=False)
class ArmsPlan(Result, shown=["n", "power", "wrong_arm", "false_win"]):
    """The size of a test, and how its verdict would fall.

    Attributes
    ----------
    n : int
        Observations in each arm.
    power, wrong_arm, missed : float
        If the arms differ as supposed, the chances of choosing the better, of choosing the worse,
        and of "no real difference".
    false_win : float
        If they are the same, the chance of choosing either.
    sizes, powers, false_wins : ndarray
        The power and that chance at other sizes.
    """

    n: int
    power: float
    wrong_arm: float
    missed: float
    false_win: float
    sizes: Floats
    powers: Floats
    false_wins: Floats


def plan_arms(
    difference: float,
    sd: ArrayLike,
    tolerance: float,
    probability: float = 0.95,
    *,
    power: float = 0.8,
    n: int | None = None,
) -> ArmsPlan:
    """Size a test of two arms that `arm_verdict` will judge once, at its end.

    Under a weak prior the verdict depends only on the observed difference in standard errors, so
    its chances are normal tail areas.

    Parameters
    ----------
    difference : float
        The true difference to be detected.
    sd : float or pair of float
        The sd of one observation, in the control and in the other arm.
    tolerance : float
        The expected loss that can be tolerated, in the units of θ.
    probability : float
        The chance of being best that a winner needs.
    power : float
        The chance of choosing the better arm that is wanted.
    n : int, optional
        A size to assess, in place of the least that has this power.

    Returns
    -------
    ArmsPlan

    Examples
    --------
    >>> plan_arms(0.02, [0.3, 0.325], tolerance=0.0005).n
    3024
    """
    difference = checks.positive.one("difference", difference)
    spreads = checks.positive("sd", checks.vector("sd", sd))
    if len(spreads) > 2:
        raise InputError("sd", f"need one, or one for each of two arms, got {len(spreads)}")
    tolerance = checks.positive.one("tolerance", tolerance)
    needed = max(scipy.special.ndtri(checks.fraction.one("probability", probability)), 0.0)
    apart, alike = math.hypot(spreads[0], spreads[-1]), math.sqrt(2) * spreads[0]

    def rates(sizes: Floats, gap: float, spread: float) -> Floats:
        """The chances of choosing the better arm, of the worse, and of "no real difference"."""
        error = spread / np.sqrt(sizes)
        score, shift = _score_with_loss(tolerance / error), gap / error
        wins, ties = np.maximum(needed, np.abs(score)), np.maximum(-score, 0)
        cdf = scipy.special.ndtr
        return np.array(
            [cdf(shift - wins), cdf(-shift - wins), cdf(ties - shift) - cdf(-ties - shift)]
        )

    if n is None:
        power = checks.fraction.one("power", power)
        need = f"more than the tolerated loss, {tolerance:.3g}, below which arms count as alike"
        checks.require("difference", difference, difference > tolerance, need)
        grid = np.append(0, np.unique(np.geomspace(1, _LARGEST_TEST, 150).round()))
        reached = rates(grid[1:], difference, apart)[0] >= power
        checks.require("difference", difference, reached.any(), "large enough to be detected")
        low, high = grid[[reached.argmax()]], grid[[reached.argmax() + 1]]
        n = int(
            numerics.first_true(
                lambda sizes: rates(sizes, difference, apart)[0] >= power, low, high, whole=True
            )[0]
        )
    n = checks.count("n", n, least=1)
    sizes = np.union1d(np.ceil(np.linspace(n / 30, 2.5 * n, 75)), [n])
    real, null, at = rates(sizes, difference, apart), rates(sizes, 0, alike), sizes.searchsorted(n)
    right, wrong, missed = real[:, at].tolist()
    false_wins = null[0] + null[1]
    return ArmsPlan(n, right, wrong, missed, float(false_wins[at]), sizes, real[0], false_wins)


def _score_with_loss(loss: Floats) -> Floats:
    """The lead z, in standard errors, at which the expected loss is φ(z) − z(1 − Φ(z))."""

    def at(z: Floats) -> Floats:
        return np.exp(-z * z / 2) / math.sqrt(2 * math.pi) - z * scipy.special.ndtr(-z)

    return tails.least_float(lambda z: at(z) <= loss, -loss - 1, np.full(loss.shape, 38.0))
