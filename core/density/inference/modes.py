"""Which modes the data support, by a multiscale test that needs no bandwidth.

If a density has one mode, its average over an interval is never below its averages over both an
interval to the left and one to the right. So a second mode is claimed only where the data show such
a valley. The counts in a few thousand intervals of all sizes give confidence limits for those
averages, and a valley is significant if its upper limit lies below a lower limit on either side.
Short intervals are many, so their limits are widened by Dümbgen and Spokoiny's (2001) term
√(2 log(e n/k)), for k of n values. Dümbgen and Walther (2008, "Multiscale inference about a
density") find rises and falls in the same way from spacings.

A flat density is the unimodal one that shows false valleys most often, so the limits are set to
hold the error rate there below 5%, and it is smaller for any other shape.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...results import Tabular
from ...types import Floats, Ints
from ..data.sample import Sample, prepare_sample
from ..domains import Bounds, Circle, placed
from ..estimate import DensityEstimate, kde

# By sample size, the constant in the critical values that gives 3% of flat samples a false valley,
# found by simulation. `python -m benchmarks.density modes` checks the error rate and the power.
_CALIBRATION = {30: -2.16, 200: -1.89, 1_000: -1.70, 7_000: -1.52, 40_000: -1.40}
_PEAK_SHIFT = 0.4  # a valley needs two peaks, so power is best if their limits are the wider ones
_MOST_CELLS = 8_192
_MOST_MODES = 1_000
_STARTS = 6  # intervals of one size start about this often within their own length


@dataclass(frozen=True, eq=False)
class ModeEvidence(Tabular, columns=["x", "share"], shown=["x", "share", "valleys", "flat"]):
    """The modes that a sample supports, from left to right. There is always at least one.

    Attributes
    ----------
    x : ndarray
        The place of each mode.
    share : ndarray
        The share of the sample between the valleys on either side of it.
    valleys : ndarray
        The lowest point between each mode and the next.
    flat : bool
        Whether the data show no significant rise or fall at all. The one mode's place is then
        only the estimate's highest point.
    """

    x: Floats
    share: Floats
    valleys: Floats
    flat: bool


def supported_modes(
    data: ArrayLike | Sample,
    *,
    bounds: Bounds | None = None,
    period: float | None = None,
    weights: ArrayLike | None = None,
) -> Floats:
    """The places of the modes that the data support, whatever bumps a bandwidth may show.

    Two modes count only if the density between them is significantly lower than at both. A sample
    from any unimodal density, rounded or not, gets a second mode less than 5% of the time. A small
    sample may have more modes than it can show.

    Parameters
    ----------
    data : array_like or Sample
        The values.
    bounds, period, weights : optional
        As in `kde`. A mode may lie on a bound.

    Returns
    -------
    ndarray
        One or more places in rising order: peaks of the automatic estimate.

    References
    ----------
    Dümbgen and Walther (2008). Multiscale inference about a density.

    Examples
    --------
    >>> from riskscope.core.examples import read_example
    >>> table = read_example("faithful_eruptions")
    >>> supported_modes(table.numbers(table.names[0])).round(1).tolist()
    [1.9, 4.5]
    """
    _, sample = placed(prepare_sample(data, weights), bounds, period)
    if not sample.sd:
        return np.array([sample.quartiles[1]])
    return mode_evidence(kde(sample, bounds=bounds, period=period)).x


def mode_evidence(estimate: DensityEstimate) -> ModeEvidence:
    """The supported modes, with their shares of the sample and the valleys between them.

    Parameters
    ----------
    estimate : DensityEstimate
        Its sample decides how many modes there are. Its curve only places them, each at the
        highest peak between two significant valleys.

    Returns
    -------
    ModeEvidence
    """
    sample, domain = estimate.sample, estimate.smoother.domain
    if period := domain.period:
        # A circle has one valley even with one mode, so it is cut open there.
        lowest = float(estimate.x[estimate.density.argmin()])
        domain, sample = Circle(0, period).cut_at(lowest, sample)
    limits = _interval_limits(sample)
    dips = _significant_valleys(limits)
    edges, peaks = limits.edges, estimate.modes
    places = domain.wrap(peaks.x)
    middles = (edges[limits.first] + edges[limits.last]) / 2
    borders = np.concatenate([[-np.inf], middles[dips], [np.inf]])
    modes = np.empty(dips.size + 1)
    for index in range(modes.size):
        low, high = borders[index : index + 2]
        between = (places > low) & (places < high)
        if between.any():
            modes[index] = places[between][peaks.density[between].argmax()]
        else:  # the estimate has smoothed this mode away, so take its surest interval
            modes[index] = middles[np.argmax(limits.lower * ((middles > low) & (middles < high)))]
    valleys = borders[1:-1]
    share = np.diff(sample.ordered.mass_before(sample.ordered.x.searchsorted(borders)))
    flat = bool(limits.lower.max() <= limits.upper.min())
    if period:
        modes, valleys = modes % period, np.sort(np.append(valleys, lowest) % period)
    order = np.argsort(modes)
    return ModeEvidence(modes[order], share[order], valleys, flat)


@dataclass(frozen=True, eq=False)
class _Limits:
    """Limits for the average density from `edges[first]` to `edges[last]`, in order of `last`."""

    edges: Floats
    first: Ints
    last: Ints
    lower: Floats
    upper: Floats


def _interval_limits(sample: Sample) -> _Limits:
    """Poisson limits for each interval's count, in Fay and Feuer's (1997) form for weights."""
    edges, data = _cell_edges(sample), sample.ordered
    starts = np.concatenate([[0], data.x.searchsorted(edges[1:-1]), [sample.size]])
    mass_to, squares_to = data.mass_before(starts), sample.squared_weights_before(starts)
    first, last = _intervals(edges.size - 1)
    mass, squares = mass_to[last] - mass_to[first], squares_to[last] - squares_to[first]
    z = _critical_values(mass, sample.n)
    extra = sample.heavy_weight
    with np.errstate(over="ignore"):
        width = (edges[last] - edges[first]) / (sample.iqr or sample.sd or 1)
        lower = _gamma_quantile(mass, squares, -z - _PEAK_SHIFT) / width.clip(1e-300)
        upper = _gamma_quantile(mass + extra, squares + extra**2, z - _PEAK_SHIFT) / width.clip(
            1e-300
        )
    return _Limits(edges, first, last, lower, upper)


def _critical_values(mass: Floats, n: float) -> Floats:
    """How many standard errors wide the limits are, for intervals that hold these shares.

    The factor above 1 on the scale term favours broad valleys, which are the usual kind.
    """
    scale_term = np.sqrt(2 - 2 * np.log(mass.clip(1 / n, 1)))
    return 1.7 * scale_term + np.interp(
        np.log(n), np.log(list(_CALIBRATION)), list(_CALIBRATION.values())
    )


def _gamma_quantile(mean: Floats, variance: Floats, z: Floats) -> Floats:
    """Wilson and Hilferty's approximation, at the normal deviate `z`."""
    spread = np.sqrt(variance.clip(0)) / (3 * mean.clip(1e-100))
    return mean * (1 - spread * (spread - z)).clip(0) ** 3


def _cell_edges(sample: Sample) -> Floats:
    """Edges halfway between the distinct values, so that rounding makes no valleys.

    A gap that is far wider than the two beside it becomes an empty cell of its own. In a large
    sample each cell holds several values.
    """
    x = _readings(sample)
    outer = [x[0], np.nextafter(x[-1], np.inf)]
    if x.size < 3:
        return np.array(outer)
    if x.size > _MOST_CELLS:
        cuts = np.linspace(0, x.size, _MOST_CELLS + 1).round().astype(int)[1:-1]
        return np.unique([*outer, *(x[cuts - 1] + x[cuts]) / 2])
    gaps = np.diff(x)
    beside = np.maximum(np.append(0, gaps[:-1]), np.append(gaps[1:], 0))
    empty = gaps > 3 * beside
    reach = np.where(empty, beside, gaps) / 2
    ends = [x[0] - reach[0], max(x[-1] + reach[-1], outer[1])]
    return np.unique(np.concatenate([x[:-1] + reach, (x[1:] - reach)[empty], ends]))


def _readings(sample: Sample) -> Floats:
    """The distinct values, less any rare finer readings among coarsely rounded ones."""
    distinct, step = sample.ties.distinct, sample.rounding_step
    if distinct is None:
        return sample.ordered.x
    x, mass = distinct.x, distinct.mass
    windows = np.column_stack(
        [x.searchsorted(x - 0.75 * step), x.searchsorted(x + 0.75 * step, "right")]
    )
    commonest = np.maximum.reduceat(np.append(mass, 0), windows.ravel())[::2]
    return x[4 * mass >= commonest]


def _intervals(cells: int) -> tuple[Ints, Ints]:
    """Runs of cells whose lengths grow by √2, laid out alike from either end."""
    firsts, lasts = [], []
    for length in np.unique(np.round(2 ** np.arange(0, np.log2(cells) + 0.01, 0.5))).astype(int):
        room = max(cells - length, 0)
        half = np.arange(0, room // 2 + 1, max(length // _STARTS, 1))
        firsts.append(np.union1d(half, room - half))
        lasts.append(firsts[-1] + cells - room)
    first, last = np.concatenate(firsts), np.concatenate(lasts)
    order = np.argsort(last, kind="stable")
    return first[order], last[order]


def _significant_valleys(limits: _Limits) -> Ints:
    """Sweep from the left for a significant fall, then a rise, and so on. Each pair is a valley.

    Taking the earliest fall or rise each time leaves the most room for later ones.
    """
    valleys: list[int] = []
    start = 0
    while len(valleys) < _MOST_MODES:
        if not (fall := _earliest_rise(limits, -limits.lower, -limits.upper, start)):
            break
        rise = _earliest_rise(
            limits, limits.upper, limits.lower, limits.first[fall[1]], limits.last[fall[1]]
        )
        if not rise:
            break
        valleys.append(rise[0])
        start = limits.first[rise[1]]
    return np.array(valleys, dtype=np.int64)


def _earliest_rise(
    limits: _Limits, upper: Floats, lower: Floats, start: int, later_start: int = 0
) -> tuple[int, int] | None:
    """Two intervals from `start` on, the earlier one's upper limit below the later one's lower.

    The later one ends as soon as it can, and does not begin before `later_start`.
    """
    ceilings = np.where(limits.first >= start, upper, np.inf)
    ended = np.bincount(limits.last).cumsum()[limits.first]  # the intervals before each one
    rises = lower > np.append(np.inf, np.minimum.accumulate(ceilings))[ended]
    rises &= limits.first >= later_start
    if not rises.any():
        return None
    later = int(rises.argmax())
    return int(ceilings[: ended[later]].argmin()), later
