"""The examples in the manual and in docstrings run, and print what they show."""

import doctest
import importlib
import pkgutil
import re

import pytest

import core
from tests.app import ROOT
from tests.public_names import PACKAGES

MODULES = [module.name for module in pkgutil.walk_packages(core.__path__, "riskscope.core.")]
PUBLIC = {name: getattr(p, name) for p in (core, *PACKAGES.values()) for name in p.__all__}
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name):
    assert doctest.testmod(importlib.import_module(name), extraglobs=PUBLIC).failed == 0


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_manual(path, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, path.name, str(path), 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples).failed == 0
