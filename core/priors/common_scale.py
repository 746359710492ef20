"""Several distributions on one link scale, for quadrature."""

from collections.abc import Sequence

import numpy as np

from ..probability.distributions import Distribution
from ..probability.link_scale import OnLinkScale
from ..types import Floats


def on_common_scale(
    distributions: Sequence[Distribution], anchor: Distribution | None = None
) -> list[OnLinkScale]:
    """One family's distributions on one link scale, whose floats are densest at `anchor`."""
    origin = (anchor or distributions[0]).centre
    return [each.on_link_scale(float(origin)) for each in distributions]


def shared_edges(linked: Sequence[OnLinkScale]) -> Floats:
    """One row of panels that resolve them all, without the slivers that like ones leave."""
    own = [each.edges() for each in linked]
    slack = [np.minimum(np.diff(e, prepend=-np.inf), np.diff(e, append=np.inf)) / 2 for e in own]
    kept: list[float] = []
    for edge, allowed in sorted(zip(np.concatenate(own), np.concatenate(slack), strict=True)):
        if not kept or edge - kept[-1] >= allowed:
            kept.append(edge)
    return np.array([[*kept, max(edges[-1] for edges in own)]])
