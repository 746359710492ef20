"""A cache of results, bounded in entries and in bytes.

`st.cache_data` will not do: it hashes large arrays by a sample, and copies each result it returns.
"""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np

import core

# When a class opens one link, the first visitor computes a result and the others wait for it.
PATIENCE_SECONDS = 1.0


class Cache:
    """Drops the least recently used results first, and always keeps the newest."""

    def __init__(self, most_entries: int, most_bytes: int) -> None:
        self.most_entries, self.most_bytes = most_entries, most_bytes
        self.bytes = 0
        self.entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()
        self._under_way: dict[str, threading.Event] = {}

    def fetch(
        self,
        key: str,
        compute: Callable[[], Any],
        inputs: Any = (),
        worth_keeping: Callable[[Any], bool] = lambda result: True,
    ) -> Any:
        """The stored result, or else `compute()`. What it shares with `inputs` is not counted."""
        done = threading.Event()
        if key not in self.entries and (other := self._under_way.setdefault(key, done)) is not done:
            other.wait(PATIENCE_SECONDS)
        try:
            with self._lock:
                if key in self.entries:
                    self.entries.move_to_end(key)
                    return self.entries[key][0]
            result = compute()
            if worth_keeping(result):
                self._store(key, result, inputs)
            return result
        finally:
            if self._under_way.get(key) is done:
                del self._under_way[key]
            done.set()

    def _store(self, key: str, result: Any, inputs: Any) -> None:
        seen: set[int] = set()
        size_of(inputs, seen)
        size = size_of(result, seen)
        with self._lock:
            self.bytes += size - self.entries.pop(key, (None, 0))[1]
            self.entries[key] = (result, size)
            while len(self.entries) > 1 and (
                len(self.entries) > self.most_entries or self.bytes > self.most_bytes
            ):
                self.bytes -= self.entries.popitem(last=False)[1][1]


def size_of(value: Any, seen: set[int]) -> int:
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        head = value[:50]
        return sum(size_of(item, seen) for item in head) * len(value) // max(len(head), 1)
    if type(value).__module__.startswith(core.__name__) and hasattr(value, "__dict__"):
        return size_of(vars(value), seen)
    return sys.getsizeof(value)


SHARED = Cache(most_entries=512, most_bytes=128 * 2**20)
