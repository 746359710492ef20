"""The library's front door, its docstrings and the reference that is built from them."""

from collections import Counter

import pytest

import core
from docs.reference import build
from tests.public_names import PACKAGES, public


def test_each_public_name_belongs_to_one_topic():
    homes = Counter(name for package in PACKAGES.values() for name in package.__all__)
    assert [name for name, count in homes.items() if count > 1] == []
    assert set(core.__all__) - set(homes) == {"InputError"}


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_reference_has_every_public_name_on_its_topics_page(tmp_path):
    build(tmp_path)
    for topic in PACKAGES:
        page = (tmp_path / "riskscope" / "core" / f"{topic}.html").read_text(encoding="utf-8")
        assert [name for name in public(topic) if f'<section id="{name}">' not in page] == []
