"""`core` and `riskscope.core` are two names for one library, however a process comes by them."""

import pickle
import subprocess
import sys

import pytest

from core import Beta
from tests.app import ROOT

VISITORS = """
import sys
from concurrent.futures import ThreadPoolExecutor

sys.setswitchinterval(1e-5)
starts = ["import core; core.priors.Pooling", "from core import Beta"]
rest = ["from core.errors import InputError", "from core.tables import Reading"]
with ThreadPoolExecutor(12) as pool:
    list(pool.map(lambda code: exec(code, {}), [f"{a}; {b}" for a in starts for b in rest] * 2))
for name in ("core.errors", "core.tables", "core.priors"):
    assert __import__(name, fromlist=["_"]) is sys.modules["riskscope." + name], name
"""


def run(code, cwd=ROOT):
    subprocess.run([sys.executable, "-c", code], cwd=cwd, check=True)


@pytest.mark.parametrize("order", ["core, riskscope.core", "riskscope.core, core"])
def test_both_names_give_the_same_classes(order):
    run(
        f"import {order}; from core.tables.reading import Reading;"
        "assert core.Beta is riskscope.core.Beta and Reading is riskscope.core.tables.Reading"
    )


def test_visitors_who_arrive_together_share_one_copy():
    run(VISITORS)


def test_a_pickle_opens_in_a_script_beside_its_authors_own_core(tmp_path):
    (tmp_path / "core").mkdir()
    (tmp_path / "core" / "errors.py").write_text("MINE = True")
    (tmp_path / "prior.pickle").write_bytes(pickle.dumps(Beta(2, 3)))
    run(
        "import pickle, riskscope.core; from core.errors import MINE;"
        "assert pickle.load(open('prior.pickle', 'rb')) == riskscope.core.Beta(2, 3)",
        cwd=tmp_path,
    )
