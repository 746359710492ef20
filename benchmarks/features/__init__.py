"""Every feature, as a view of its page. Each topic lists its own, in <topic>/features.py."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Feature:
    """`values(rng, scale)` gives fresh link values: a usual size at scale 1, ten times it at 10.

    A value in bytes is uploaded, as the file of the data input with that name.
    """

    name: str
    stem: str
    values: Callable[[np.random.Generator, int], Mapping[str, object]]
