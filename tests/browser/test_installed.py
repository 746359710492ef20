"""Installed outside the clone, `riskscope` serves the app and `riskscope.core` imports."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.browser.driver import ROOT, answer, open_tab, server

pytestmark = pytest.mark.skipif(
    not os.environ.get("RISKSCOPE_ALL_TESTS"),
    reason="building needs the package index; set RISKSCOPE_ALL_TESTS=1 to run it",
)


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def copy_of_clone(folder):
    skipped = shutil.ignore_patterns(".git", ".venv", "*.egg-info", "build", ".*_cache")
    return shutil.copytree(ROOT, folder / "source", ignore=skipped)


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "-o", ".", copy_of_clone(folder), cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_installs_and_serves(source, tmp_path, browser):
    venv.create(tmp_path / "env", with_pip=True)
    tools = tmp_path / "env" / "bin"
    run(tools / "pip", "install", "--no-deps", source(tmp_path), cwd=tmp_path)
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    assert not {"core", "ui", "pages", "tests"} & {path.name for path in packages.iterdir()}
    # The dependencies are borrowed, but not the clone: a plain path runs no editable hook.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    script = (
        "import riskscope.core as core; from riskscope.core.examples import read_example;"
        "print(core.posterior(core.BinomialModel(20), core.Beta(2, 3), 7).mean,"
        " read_example('rivers').rows, core.tables.read_table.__name__, core.__file__)"
    )
    *printed, location = run(tools / "python", "-c", script, cwd=tmp_path).split()
    assert printed == ["0.36", "141", "read_table"]
    assert packages in Path(location).parents

    with server(command=[tools / "riskscope"], cwd=tmp_path) as (url, _):
        tab = open_tab(browser, f"{url}/shrinkage")
        assert "0.80" in answer(tab)
        assert not tab.get_by_text("Deploy").count(), "the packaged configuration was not read"


def test_an_exported_script_runs_anywhere_after_the_readmes_route_without_make(tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    tools = tmp_path / "env" / "bin"
    run(tools / "pip", "install", "--no-deps", "-e", ".", cwd=copy_of_clone(tmp_path))
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    script = ROOT / "tests/released/format_1/scripts/shrinkage.txt"
    assert "result.posterior.mean = 0.36" in run(tools / "python", script, cwd=tmp_path)
