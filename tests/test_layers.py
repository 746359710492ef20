"""Imports run pages → ui → core, and each layer keeps to its libraries."""

import ast
import subprocess
import sys

import pytest

from tests.app import ROOT

FORBIDDEN = {
    "core": {"streamlit", "plotly", "ui", "pages", "core", "riskscope"},
    "ui": {"pages", "pandas", "scipy"},
    "ui/figures": {"streamlit"},
    "ui/working": {"streamlit"},
    "pages": {"pandas", "scipy", "plotly"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def users(folder, libraries):
    paths = (ROOT / folder).rglob("*.py")
    return {p.relative_to(ROOT).as_posix() for p in paths if libraries & set(imported(p))}


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_layer(folder):
    assert not users(folder, FORBIDDEN[folder])


def test_only_the_table_reader_and_the_frames_of_results_use_pandas():
    check = "core/tables", "core/results.py"
    assert all(path.startswith(check) for path in users("core", {"pandas"}))


def test_pages_draw_through_their_page_so_that_a_drag_can_run_them_without_widgets():
    assert users("pages", {"streamlit"}) == {"pages/home.py"}


def test_importing_core_loads_nothing_slow():
    slow = "{'pandas', 'scipy.stats', 'scipy.optimize'}"
    check = f"import sys, core; assert not {slow} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], cwd=ROOT, check=True)


def test_no_two_packages_export_one_name():
    import core

    packages = [core.density, core.design, core.estimation, core.decisions, core.priors]
    names = [name for package in (*packages, core.quadrature) for name in package.__all__]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("order", ["core, riskscope.core", "riskscope.core, core"])
def test_both_names_of_the_library_give_the_same_classes(order):
    check = (
        f"import {order}; from core.tables.reading import Reading;"
        "assert core.Beta is riskscope.core.Beta and Reading is riskscope.core.tables.Reading"
    )
    subprocess.run([sys.executable, "-c", check], cwd=ROOT, check=True)
