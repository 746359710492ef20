"""The library's front door, its docstrings and the reference that is built from them."""

from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

import core
from docs.reference import build
from tests.public_names import PACKAGES, docstring_lapses, printing_lapses, public

# The topics that `python -m tests.public_names` finds nothing wrong with, one a line.
COMPLETE = [
    "priors",
    "tables",
    "probability",
    "estimation",
    "decisions",
    "quadrature",
    "density",
    "design",
    "examples",
]


def test_each_public_name_belongs_to_one_topic():
    homes = Counter(name for package in PACKAGES.values() for name in package.__all__)
    assert [name for name, count in homes.items() if count > 1] == []
    assert set(core.__all__) - set(homes) == {"InputError"}


@pytest.mark.filterwarnings("error:Found .* but it does not resolve")
def test_the_reference_has_every_public_name_on_its_topics_page(tmp_path):
    build(tmp_path)
    for topic in PACKAGES:
        page = (tmp_path / "riskscope" / "core" / f"{topic}.html").read_text(encoding="utf-8")
        assert [name for name in public(topic) if f'<section id="{name}">' not in page] == []


@pytest.mark.parametrize("topic", COMPLETE)
def test_every_public_name_describes_its_parameters_or_fields(topic):
    assert list(docstring_lapses(topic)) == []


@pytest.mark.parametrize("topic", COMPLETE)
def test_every_result_prints_briefly(topic):
    assert list(printing_lapses(topic)) == []


def test_lapses_are_found(monkeypatch):
    @dataclass
    class Fit:
        mean: float

    def fit(x, y, weights, seed) -> list[Fit]:
        """Fit a line.

        Parameters
        ----------
        x, y : array
            The data.
        weights : array
        """

    made_up = SimpleNamespace(__all__=["Fit", "fit"], Fit=Fit, fit=fit)
    monkeypatch.setitem(PACKAGES, "made_up", made_up)
    assert [*docstring_lapses("made_up"), *printing_lapses("made_up")] == [
        "Fit has no docstring",
        "fit does not describe weights, seed",
        "Fit is not a Result",
    ]
