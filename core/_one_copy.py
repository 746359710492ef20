"""Make `core` a second name for `riskscope.core`, and never a second copy of it.

The app imports this package as `core`, from the folder beside app.py. Scripts import it as
`riskscope.core`. Loaded twice, it would hold two of each class, and a `Beta` from one copy would
not be a `Beta` to the other.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType


class _SecondName(MetaPathFinder, Loader):
    """Answers an import of `core.x` with the module `riskscope.core.x`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        exists = name.startswith("core.") and PathFinder.find_spec(name, path)
        return ModuleSpec(name, self) if exists else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        # Another visitor's thread may pick up this stand-in before it is replaced, so it passes
        # every name on to the real module.
        stand_in = ModuleType(spec.name)
        vars(stand_in)["__getattr__"] = partial(getattr, import_module(f"riskscope.{spec.name}"))
        return stand_in

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = sys.modules[f"riskscope.{module.__name__}"]


def adopt_library() -> None:
    """Called while `core` is being imported under that short name."""
    if "riskscope" not in sys.modules:
        # A clone runs without being installed, so it is its own `riskscope`.
        spec = ModuleSpec("riskscope", None, is_package=True)
        spec.submodule_search_locations = [str(Path(__file__).parents[1])]
        sys.modules["riskscope"] = module_from_spec(spec)
    sys.meta_path.insert(0, _SecondName())
    library = import_module("riskscope.core")
    # A thread that waited for this import gets the module that began it, so that needs every name.
    vars(sys.modules["core"]).update({k: v for k, v in vars(library).items() if k[0] != "_"})
    sys.modules["core"] = library
