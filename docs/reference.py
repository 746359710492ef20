"""Build the API reference from the docstrings: `python docs/reference.py FOLDER`."""

import inspect
import sys
from pathlib import Path
from typing import Any

from pdoc import doc, render

TOPICS = [
    "probability", "priors", "estimation", "density", "design", "decisions", "quadrature",
    "tables", "examples",
]  # fmt: skip


def build(folder: Path) -> None:
    """One page for the front door, one for each topic, and one for what results share."""
    names = ["riskscope.core", *(f"riskscope.core.{name}" for name in [*TOPICS, "results"])]
    modules = {name: doc.Module.from_name(name) for name in names}
    for module in modules.values():
        # pdoc reads a module's dictionary, which lacks the names that are loaded on first use.
        vars(module.obj).update({name: getattr(module.obj, name) for name in module.obj.__all__})
        _leave_types_to_docstrings(module)
    render.configure(docformat="numpy", show_source=False)
    pages = {"index.html": render.html_index(modules), "search.js": render.search_index(modules)}
    for name, module in modules.items():
        pages[f"{name.replace('.', '/')}.html"] = render.html_module(module, modules)
    for name, text in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _leave_types_to_docstrings(space: doc.Namespace[Any]) -> None:
    """Spelt out in a signature, NumPy's `ArrayLike` alone runs to several lines."""
    for member in space.members.values():
        match member:
            case doc.Class():
                _leave_types_to_docstrings(member)
            case doc.Variable():
                member.annotation = inspect.Signature.empty
            case doc.Function():
                parameters = member.signature.parameters.values()
                bare = [p.replace(annotation=inspect.Parameter.empty) for p in parameters]
                returned = member.signature.return_annotation
                if "numpy" in str(returned):
                    returned = inspect.Signature.empty
                member.signature = member.signature.replace(
                    parameters=bare, return_annotation=returned
                )


if __name__ == "__main__":
    build(Path(sys.argv[1]))
