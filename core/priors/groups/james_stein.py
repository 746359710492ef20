"""The positive-part James-Stein estimator, towards the groups' own mean."""

from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...results import Labels, Tabular
from ...types import Floats
from .summaries import Shrunken


@dataclass(frozen=True, eq=False)
class JamesSteinFit(Tabular, columns=["estimates"], index="labels"):
    """Groups that each keep one share of their distance from their mean.

    Attributes
    ----------
    scale : str
        The scale on which they do: "raw", "arcsine" or "square root".
    centre, variance, squares : float
        On it, the groups' mean, one group's variance, and the sum of squares about the mean.
    factor : float
        The share kept.
    estimates : ndarray
        The results, on the raw scale.
    labels : sequence or None
        The groups' names.
    """

    scale: str
    centre: float
    variance: float
    squares: float
    factor: float
    estimates: Floats
    labels: Labels = None


def james_stein_obstacle(pooling: Shrunken) -> str | None:
    """Say why James-Stein does not apply to these groups.

    Parameters
    ----------
    pooling : HierarchicalFit or Pooling
        The fitted groups.

    Returns
    -------
    str or None
        None if it does apply.
    """
    size = pooling.groups.size
    if len(size) < 4:
        return "needs at least four groups"
    if np.ptp(size) > 1e-9 * size.max():
        return "needs groups of equal size or equal standard error"
    return None


def james_stein_groups(pooling: Shrunken, stabilise: bool = True) -> JamesSteinFit:
    """Shrink k groups of equal size towards their mean by the James-Stein factor.

        factor = max(0, 1 − (k − 3)·variance/squares)

    Parameters
    ----------
    pooling : HierarchicalFit or Pooling
        The fitted groups.
    stabilise : bool
        Whether rates and counts go first to the scale on which their variance is constant.

    Returns
    -------
    JamesSteinFit

    References
    ----------
    Efron and Morris, Data analysis using Stein's estimator and its generalizations, JASA 70 (1975).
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
    return JamesSteinFit(scale, centre, variance, squares, factor, shrunk, groups.labels)
