"""Type aliases that the packages share."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

# A float, or an array of them that broadcasts: the result has the shape of the input.
Real: TypeAlias = Any

# Long loops report the fraction done. The callback may raise to stop the work.
Progress: TypeAlias = Callable[[float], None]
