import json
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest

from core import InputError
from core.limits import LINK_CHARACTERS
from ui.shell import links
from ui.shell.links import Saved, Upload


def numbers(count):
    return "\n".join(f"{x:.2f}" for x in np.random.default_rng(0).normal(50, 10, count))


def opened(query):
    return links.from_query(dict(parse_qsl(query, keep_blank_values=True)))


def through_the_address(saved):
    query = urlencode(links.to_query(saved))
    assert len(query) <= LINK_CHARACTERS - links.ADDRESS_ROOM + 40
    return opened(query)


@pytest.mark.parametrize("seed", range(20))
def test_any_small_view_survives_a_link_and_a_file(seed):
    rng = np.random.default_rng(seed)
    letters = list("ab1 ,;&=%+#?\n\t\"'<é−漢")
    values = {f"v{i}": "".join(rng.choice(letters, rng.integers(0, 60))) for i in range(8)}
    saved = Saved(values, {"data": Upload("my file.csv", rng.bytes(int(rng.integers(0, 900))))})
    assert through_the_address(saved) == saved
    assert links.from_analysis(links.to_analysis("bandwidth", saved)) == ("bandwidth", saved)


@pytest.mark.parametrize("text", [numbers(4000), numbers(300_000)], ids=len)
def test_what_does_not_fit_is_left_out_by_name(text):
    view = through_the_address(Saved({"h": "2", "data.text": text}))
    assert view.values == {"h": "2"} and view.omitted == ["data.text"]


@pytest.mark.parametrize("size", [7000, 10**6])
def test_a_large_file_is_left_out_by_name(size):
    view = through_the_address(
        Saved({"h": "2"}, {"data": Upload("a.csv", np.random.default_rng(0).bytes(size))})
    )
    assert not view.files and view.omitted == ["data"]


def test_compression_fits_twice_the_values_of_a_plain_link():
    saved = Saved({"h": "2", "data.text": numbers(2100)})
    assert len(urlencode(saved.values)) > 2 * LINK_CHARACTERS
    assert through_the_address(saved) == saved


@pytest.mark.parametrize("count", [0, 20, 600])
def test_a_link_cut_anywhere_is_refused(count):
    saved = Saved({"arm.B.n": "2380", "data.text": numbers(count), "low": ""})
    query = urlencode(links.to_query(saved))
    for length in range(1, len(query)):
        with pytest.raises(InputError, match="cut short"):
            opened(query[:length])


def test_a_changed_link_is_refused_and_an_appended_parameter_is_not():
    query = urlencode(links.link_to({"n": "2380"}))
    with pytest.raises(InputError, match="changed"):
        opened(query.replace("2380", "238"))
    assert opened(f"{query}&utm_source=mail").values["n"] == "2380"


@pytest.mark.parametrize("query", ["n=5", "v=1&n=5"])
def test_a_link_written_by_hand_is_format_1(query):
    assert opened(query) == Saved({"n": "5"}, version=1)


@pytest.mark.parametrize(
    ("query", "cause"),
    [({"v": "3"}, "format '3'"), ({"data.file": "a"}, "damaged"), ({"x": "1" * 9000}, "limit")],
)
def test_a_bad_link_is_refused_with_its_cause(query, cause):
    with pytest.raises(InputError, match=cause):
        links.from_query(query)


GOOD = {"format": links.FORMAT, "version": 1, "page": "shrinkage", "values": {}}


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1]", "not a Riskscope"),
        (json.dumps(GOOD | {"version": 9}), "format '9'"),
        (json.dumps(GOOD | {"values": []}), "named values"),
        (json.dumps(GOOD | {"values": {"n": [20]}}), "not text"),
        (json.dumps(GOOD | {"values": {"n": "1" * 2_000_001}}), "2,000,001 characters"),
        (json.dumps(GOOD | {"values": dict.fromkeys(range(501), "")}), "501 values"),
        (json.dumps(GOOD | {"more": [[]] * 2_100_000}), "more items"),
    ],
    ids=range(9),
)
def test_a_bad_analysis_file_is_refused_with_its_cause(raw, cause):
    with pytest.raises(InputError, match=cause):
        links.from_analysis(raw.encode())
