"""Several distributions on one link scale, for quadrature."""

from collections.abc import Sequence

import numpy as np

from ..probability.distributions import Distribution
from ..probability.link_scale import OnLinkScale
from ..types import Floats


def on_line(laws: Sequence[Distribution], anchor: Distribution | None = None) -> list[OnLinkScale]:
    """Laws of one family on one line, whose floats are densest at the mean of `anchor`."""
    origin = (anchor or laws[0]).centre
    return [law.on_link_scale(float(origin)) for law in laws]


def shared_edges(lines: Sequence[OnLinkScale]) -> Floats:
    """One row of panels that resolve every law, without the slivers that like laws leave."""
    own = [line.edges() for line in lines]
    slack = [np.minimum(np.diff(e, prepend=-np.inf), np.diff(e, append=np.inf)) / 2 for e in own]
    kept: list[float] = []
    for edge, allowed in sorted(zip(np.concatenate(own), np.concatenate(slack), strict=True)):
        if not kept or edge - kept[-1] >= allowed:
            kept.append(edge)
    return np.array([[*kept, max(edges[-1] for edges in own)]])
