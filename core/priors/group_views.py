"""Pooled groups compared: ranks, James-Stein, scores, and summaries small enough to draw."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..types import Floats, Ints
from .pooling import Pooling

PICKS = {"across": "Spread across the ranks", "top": "The highest", "bottom": "The lowest"}


@dataclass(frozen=True, eq=False)
class CompleteRows:
    """`rows` indexes the rows in which neither column is missing."""

    first: Floats
    second: Floats
    rows: Ints
    left_out: int

    def take(self, column: Floats) -> Floats:
        return column[self.rows]


def complete_rows(first: Floats, second: Floats) -> CompleteRows:
    rows = np.flatnonzero(~(np.isnan(first) | np.isnan(second)))
    return CompleteRows(first[rows], second[rows], rows, len(first) - len(rows))


@dataclass(frozen=True, eq=False)
class JamesSteinFit:
    """On `scale`, each value keeps the share `factor` of its distance from `centre`."""

    scale: str
    centre: float
    variance: float
    squares: float
    factor: float
    estimates: Floats


def james_stein_obstacle(pooling: Pooling) -> str | None:
    """Why James-Stein does not apply to these groups, if it does not."""
    size = pooling.groups.size
    if len(size) < 4:
        return "needs at least four groups"
    if np.ptp(size) > 1e-9 * size.max():
        return "needs groups of equal size or equal standard error"
    return None


def james_stein_groups(pooling: Pooling, stabilise: bool = True) -> JamesSteinFit:
    """Shrink k equal groups to their mean by the factor 1 − (k − 3)·variance/squares, or by 0.

    Rates and counts go first to the scale on which their variance is constant, if `stabilise`.
    """
    if obstacle := james_stein_obstacle(pooling):
        raise InputError("method", f"James-Stein {obstacle}")
    groups, raw, size = pooling.groups, pooling.groups.raw, float(pooling.groups.size[0])
    scale = groups.stable_scale if stabilise else "raw"
    if scale == "raw":
        values, variance = raw, groups.unit_variance(float(raw.mean())) / size
    else:
        values, variance = size**0.5 * groups.stabilised(raw), 1.0
    centre = float(values.mean())
    squares = float(np.sum((values - centre) ** 2))
    factor = max(1 - (len(raw) - 3) * variance / squares, 0.0) if squares else 0.0
    shrunk = centre + factor * (values - centre)
    if scale != "raw":
        shrunk = groups.unstabilised(shrunk / size**0.5)
    return JamesSteinFit(scale, centre, variance, squares, factor, shrunk)


@dataclass(frozen=True)
class GroupScore:
    """Total squared errors over the `groups` that have both a raw and a later value."""

    groups: int
    raw: float
    pooled: float
    james_stein: float | None


def score_groups(
    pooling: Pooling, truth: ArrayLike, stein: JamesSteinFit | None = None
) -> GroupScore:
    later, raw = checks.floats("truth", truth), pooling.groups.raw
    if later.shape != raw.shape:
        raise InputError("truth", f"need {len(raw):,} values, one a group, got {later.size:,}")
    checks.require("truth", later, ~(np.abs(later) > 1e100), "at most 1e100")
    known = ~(np.isnan(later) | np.isnan(raw))

    def error(estimates: Floats) -> float:
        return float(np.sum((estimates[known] - later[known]) ** 2))

    return GroupScore(
        int(known.sum()),
        error(raw),
        error(pooling.estimates),
        error(stein.estimates) if stein else None,
    )


@dataclass(frozen=True, eq=False)
class GroupRanks:
    """1 is the highest, and ties share their best rank. `order` runs from the top down."""

    raw: Ints
    shrunken: Ints
    order: Ints

    def pick(self, how: str, most: int) -> Ints:
        """At most `most` groups, from the top down, by a key of PICKS."""
        checks.pick("how", how, PICKS)
        if len(self.order) <= most or how == "top":
            return self.order[:most]
        if how == "bottom":
            return self.order[-most:]
        return self.order[np.linspace(0, len(self.order) - 1, most).round().astype(int)]


def rank_groups(raw: Floats, estimates: Floats) -> GroupRanks:
    def ranks(values: Floats, order: Ints) -> Ints:
        falling, result = values[order], np.empty(len(values), dtype=np.int64)
        fresh = np.append(True, falling[1:] != falling[:-1])
        result[order] = 1 + np.maximum.accumulate(np.arange(len(values)) * fresh)
        return result

    known = np.where(np.isnan(raw), -np.inf, raw)
    by_raw = np.argsort(-known, kind="stable")
    order = by_raw[np.argsort(-estimates[by_raw], kind="stable")]
    return GroupRanks(ranks(known, by_raw), ranks(estimates, order), order)


@dataclass(frozen=True, eq=False)
class GroupSpread:
    """The number of groups in bins with these `centres`, which leave out the extreme 0.2%."""

    centres: Floats
    raw: Ints
    shrunken: Ints


def group_spread(raw: Floats, estimates: Floats) -> GroupSpread:
    known = raw[~np.isnan(raw)]
    low, high = (
        np.quantile(known, 0.001, method="lower"),
        np.quantile(known, 0.999, method="higher"),
    )
    bins = int(np.clip(2 * len(raw) ** 0.5, 8, 60))
    width = max((high - low) / (bins - 1), 1e-9 * abs(high)) or 1e-3
    span = low - width / 2, low + (bins - 0.5) * width
    counts = (np.histogram(values, bins, span)[0] for values in (known, estimates))
    return GroupSpread(low + width * np.arange(bins), *counts)
