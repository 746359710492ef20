import json
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest

from core import InputError
from core.limits import LINK_CHARACTERS
from ui.shell import links
from ui.shell.links import Saved, Upload


def through_the_address(saved):
    query = urlencode(links.to_query(saved))
    assert len(query) <= LINK_CHARACTERS - links.ADDRESS_ROOM + 20
    return links.from_query(dict(parse_qsl(query, keep_blank_values=True)))


@pytest.mark.parametrize("seed", range(20))
def test_any_small_view_survives_a_link_and_a_file(seed):
    rng = np.random.default_rng(seed)
    letters = list("ab1 ,;&=%+#?\n\t\"'<é−漢")
    values = {f"v{i}": "".join(rng.choice(letters, rng.integers(0, 60))) for i in range(8)}
    saved = Saved(values, {"data": Upload("my file.csv", rng.bytes(int(rng.integers(0, 900))))})
    assert through_the_address(saved) == saved
    assert links.from_analysis(links.to_analysis("bandwidth", saved)) == ("bandwidth", saved)


@pytest.mark.parametrize("text", ["1.5\n" * 1400, "漢" * 1000, "x" * 10**6])
def test_what_does_not_fit_is_left_out_by_name(text):
    opened = through_the_address(Saved({"h": "2", "data.text": text}))
    assert opened.values == {"h": "2"} and opened.omitted == ["data.text"]


@pytest.mark.parametrize("size", [7000, 10**6])
def test_a_large_file_is_left_out_by_name(size):
    opened = through_the_address(Saved({"h": "2"}, {"data": Upload("a.csv", bytes(size))}))
    assert not opened.files and opened.omitted == ["data.file"]


@pytest.mark.parametrize(
    ("query", "field"),
    [({"v": "2"}, "v"), ({"data.file": "a"}, "data.file"), ({"x": "1" * 9000}, "link")],
)
def test_a_bad_link_is_refused_by_name(query, field):
    with pytest.raises(InputError) as refusal:
        links.from_query(query)
    assert refusal.value.field == field


GOOD = {"format": links.FORMAT, "version": 1, "page": "shrinkage", "values": {}}


@pytest.mark.parametrize(
    ("raw", "field"),
    [
        ("", "file"),
        ("[" * 100_000, "file"),
        ("[1]", "format"),
        (json.dumps(GOOD | {"version": 9}), "version"),
        (json.dumps(GOOD | {"values": []}), "values"),
        (json.dumps(GOOD | {"values": {"n": [20]}}), "n"),
        (json.dumps(GOOD | {"values": {"n": "1" * 2_000_001}}), "n"),
        (json.dumps(GOOD | {"values": dict.fromkeys(range(501), "")}), "values"),
        (json.dumps(GOOD | {"more": [[]] * 2_100_000}), "file"),
    ],
    ids=range(9),
)
def test_a_bad_analysis_file_is_refused_by_name(raw, field):
    with pytest.raises(InputError) as refusal:
        links.from_analysis(raw.encode())
    assert refusal.value.field == field
