import numpy as np
import pytest

from core import KERNELS, AbsoluteLoss, Beta, Gamma, SquaredLoss, kde, posterior, prepare_sample
from ui.shell.cache import Cache
from ui.shell.calls import Script
from ui.shell.links import Upload


def key(*args):
    return Script().describe("result", posterior, args, {}).key


def test_keys_tell_apart_what_a_sample_or_a_field_list_would_not():
    values = np.arange(200_000.0)
    edited = values.copy()
    edited[123_457] += 1e-9
    assert key(values) == key(values.copy()) != key(edited)
    assert key(SquaredLoss()) != key(AbsoluteLoss())
    assert key(Beta(2, 3)) != key(Gamma(2, 3))
    assert len({key(1), key(1.0), key(True), key("1"), key([1]), key((1,)), key([[1]])}) == 7
    assert key([1], 2) != key([1, 2]) and key(np.ones((2, 3))) != key(np.ones((3, 2)))
    assert key(Upload("a.csv", b"1")) != key(Upload("a.csv", b"2"))


@pytest.mark.parametrize("value", [KERNELS["cosine"].shape, print, object()])
def test_what_a_script_cannot_name_is_refused(value):
    with pytest.raises(TypeError, match="only name things in core"):
        key(value)


def test_an_earlier_result_is_keyed_by_its_call():
    keys = []
    for first in ([1.0], [2.0]):
        script, values = Script(), np.zeros(3)
        script.record(script.describe("values", prepare_sample, (first,), {}), values)
        keys.append(script.describe("estimate", kde, (values,), {}).key)
    assert keys[0] != keys[1]


def test_the_cache_is_bounded_in_entries_and_bytes():
    cache = Cache(most_entries=5, most_bytes=8_000)
    for i in range(20):
        cache.fetch(str(i), lambda: 0)
        cache.fetch("0", lambda: pytest.fail("a result in use was dropped"))
    assert len(cache.entries) == 5
    for i in range(20):
        cache.fetch(f"array {i}", lambda: [np.zeros(400)])
    assert len(cache.entries) == 2 and cache.bytes == 6_400


def test_a_result_is_not_charged_for_the_input_that_it_holds():
    cache, data = Cache(5, 8_000), np.zeros(10_000)
    cache.fetch("a", lambda: (data, np.zeros(10)), inputs=(data,))
    assert cache.bytes == 80
