"""A measure of association that no outlier and no change of scale can spoil."""

import math
from dataclasses import dataclass

import numpy as np

from ...results import Result
from ..groups import centred_ranks
from .sample import PairedSample


@dataclass(frozen=True)
class Correlation(Result):
    """Spearman's rank correlation.

    Attributes
    ----------
    estimate : float
        From −1 to 1.
    lower, upper : float
        Its 95% confidence interval.
    """

    estimate: float
    lower: float
    upper: float


def rank_correlation(sample: PairedSample) -> Correlation:
    """Spearman's correlation, which is Pearson's of the ranks.

    The interval is tanh(artanh r ± 1.96 √((1 + r²/2)/(n − 3))).

    Parameters
    ----------
    sample : PairedSample
        From `prepare_pairs`.

    Returns
    -------
    Correlation

    References
    ----------
    Bonett and Wright (2000). Sample size requirements for estimating Pearson, Kendall and Spearman
    correlations.
    """
    sample.check_spread()
    x, y = (centred_ranks(each.values, np.ones(sample.size)) for each in (sample.x, sample.y))
    r = float(np.clip(x @ y / math.sqrt((x @ x) * (y @ y)), -1, 1))
    if sample.size == 3:
        return Correlation(r, -1.0, 1.0)
    # Ranks in perfect order are still uncertain: take the least departure that they could show.
    most = 1 - 12 / (sample.size**3 - sample.size)
    centre = math.atanh(min(max(r, -most, -1 + 1e-15), most, 1 - 1e-15))
    half = 1.959964 * math.sqrt((1 + r * r / 2) / (sample.size - 3))
    return Correlation(r, min(math.tanh(centre - half), r), max(math.tanh(centre + half), r))
