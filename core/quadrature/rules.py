"""The left-endpoint and trapezoid rules, on any nodes."""

import numpy as np

from ..types import Floats
from .model import CurveModel


def classical_weights(model: CurveModel, nodes: Floats) -> tuple[Floats, Floats]:
    """The weights of the left-endpoint rule and of the trapezoid rule on sorted nodes.

    They integrate the steps or the straight lines through the values, level beyond the outer
    nodes. A known start counts as a node with the value 0.
    """
    low, high = model.interval
    start = nodes[0] if model.start is None else model.start
    started = start < nodes[0]
    knots = np.append(start, nodes) if started else nodes
    clipped = np.clip(knots, low, high)
    widths = np.diff(clipped)
    left = np.append(widths, high - clipped[-1])
    left[0] += clipped[0] - low
    # The share of each gap's width that the line hands to the gap's right-hand node.
    handed = widths * (clipped[:-1] - knots[:-1] + widths / 2) / np.diff(knots)
    trapezoid = left - np.append(handed, 0) + np.append(0, handed)
    return left[int(started) :], trapezoid[int(started) :]
