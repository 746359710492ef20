"""Build the API reference from the docstrings: `python docs/reference.py FOLDER`."""

import sys
from pathlib import Path

import pdoc

TOPICS = ["probability", "priors", "estimation", "density", "design", "decisions", "quadrature"]
MODULES = ["riskscope.core", *(f"riskscope.core.{t}" for t in [*TOPICS, "tables", "examples"])]


def build(folder: Path) -> None:
    """One page for the front door, and one for each topic."""
    pdoc.render.configure(docformat="numpy", show_source=False)
    pdoc.pdoc(*MODULES, output_directory=folder)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
