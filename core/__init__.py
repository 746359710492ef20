"""The mathematics of Riskscope, on NumPy and SciPy. Each package lists its public names."""

from importlib import import_module
from types import ModuleType

if __name__ == "core":
    import_module("._one_copy", __name__).adopt_library()

from .decisions import *  # noqa: F403
from .density import *  # noqa: F403
from .design import *  # noqa: F403
from .errors import InputError as InputError
from .estimation import *  # noqa: F403
from .priors import *  # noqa: F403
from .quadrature import *  # noqa: F403


def __getattr__(name: str) -> ModuleType:
    # Loaded on first use: pandas takes longer to import than all the rest.
    if name == "tables":
        return import_module(".tables", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
