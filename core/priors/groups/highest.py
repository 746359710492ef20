"""The probability that each of many independent values is the highest."""

import dataclasses

import numpy as np

from ...probability.distributions import Distribution
from ...types import Floats

# Cells are halved until none holds more than this share of the maximum's distribution.
_LARGEST_CELL = 0.03
_MOST_HALVINGS = 40


def chance_highest(values: Distribution, copies: Floats) -> Floats:
    """For `values` with arrays for parameters, of which element j stands for `copies[j]` groups.

    The maximum has the distribution function G = ∏ Fⱼ, and given that it lies at x, it belongs to j
    with probability d log Fⱼ / d log G. The range is cut into cells that each hold little of G,
    and each cell's probability is shared out by the rises in log Fⱼ across it. So the chances sum
    to 1, and the work grows only in proportion to the number of groups.
    """
    mean, sd = np.asarray(values.mean), np.asarray(values.sd)
    low, high = np.clip([np.max(mean - 5 * sd), np.max(mean + 7 * sd)], *values.support)
    contenders = np.flatnonzero(mean + 15 * sd >= low)
    assert dataclasses.is_dataclass(values)
    parameters = np.broadcast_arrays(*dataclasses.astuple(values))
    kept, copies = type(values)(*(each[contenders] for each in parameters)), copies[contenders]

    def log_cdf(x: Floats) -> Floats:
        return np.log(np.maximum(kept.cdf(x[:, None]), 1e-300))

    edges = np.linspace(low, high, 13)
    logs = log_cdf(edges)
    for _ in range(_MOST_HALVINGS):
        large = np.flatnonzero(np.diff(np.exp(logs @ copies)) > _LARGEST_CELL)
        if not len(large):
            break
        cuts = (edges[large] + edges[large + 1]) / 2
        edges, logs = (
            np.insert(edges, large + 1, cuts),
            np.insert(logs, large + 1, log_cdf(cuts), 0),
        )
    logs = np.vstack([np.full(len(copies), -700.0), logs, np.zeros(len(copies))])
    rises = np.maximum(np.diff(logs, axis=0), 0)
    cells = np.diff(np.exp(logs @ copies)) / np.maximum(rises @ copies, 1e-300)
    chances = np.zeros(len(mean))
    chances[contenders] = np.maximum(cells, 0) @ rises
    return chances
