"""The range of the x axis when a figure opens."""

from collections.abc import Sequence

from core.density import DensityEstimate

Span = tuple[float, float]


def opening_span(estimates: Sequence[DensityEstimate], h: float, *, whole: bool) -> Span:
    """The range that shows the bulk of every estimate at bandwidth `h`, or the `whole` of each."""
    if whole:
        spans = [(float(each.x[0]), float(each.x[-1])) for each in estimates]
    else:
        spans = [each.smoother.central_range(h) for each in estimates]
    return min(low for low, _ in spans), max(high for _, high in spans)
