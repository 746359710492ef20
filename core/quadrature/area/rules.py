"""The classical rules on any nodes: left endpoint, trapezoid, and linear-up, log-down."""

import numpy as np
import scipy

from ...types import Floats
from ..process.model import CurveModel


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


def log_down_correction(interval: tuple[float, float], nodes: Floats, values: Floats) -> float:
    """What the trapezoid rule gains if falls between positive values are taken as exponential.

    A whole gap of width Δ then has the area Δ(y₁ − y₂)/log(y₁/y₂).
    """
    falls = np.flatnonzero((values[1:] < values[:-1]) & (values[1:] > 0))
    start, gap = nodes[falls], nodes[falls + 1] - nodes[falls]
    first, last = values[falls], values[falls + 1]
    a, b = (np.clip((end - start) / gap, 0, 1) for end in interval)
    rate = np.log(last) - np.log(first)
    exponential = first * np.exp(rate * a) * scipy.special.exprel(rate * (b - a))
    straight = first + (last - first) * (a + b) / 2
    return float(gap * (b - a) @ (exponential - straight))
