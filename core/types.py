"""Type aliases that the packages share."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

# An argument that may be one number or an array of them.
FloatOrArray: TypeAlias = float | Floats

# The same, for a function whose result is a float for a float and an array for an array.
Numbers = TypeVar("Numbers", float, Floats)

# Long loops report the fraction done. The callback may raise to stop the work.
Progress: TypeAlias = Callable[[float], None]
