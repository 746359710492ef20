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


class Cache:
    """Drops the least recently used results first, and always keeps the newest."""

    def __init__(self, most_entries: int, most_bytes: int) -> None:
        self.most_entries, self.most_bytes = most_entries, most_bytes
        self.bytes = 0
        self.entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def fetch(
        self,
        key: str,
        compute: Callable[[], Any],
        inputs: Any = (),
        worth_keeping: Callable[[Any], bool] = lambda result: True,
    ) -> Any:
        """The stored result, or else `compute()`. What it shares with `inputs` is not counted."""
        with self._lock:
            if key in self.entries:
                self.entries.move_to_end(key)
                return self.entries[key][0]
        result = compute()
        if not worth_keeping(result):
            return result
        seen: set[int] = set()
        _size(inputs, seen)
        size = _size(result, seen)
        with self._lock:
            self.bytes += size - self.entries.pop(key, (None, 0))[1]
            self.entries[key] = (result, size)
            while len(self.entries) > 1 and (
                len(self.entries) > self.most_entries or self.bytes > self.most_bytes
            ):
                self.bytes -= self.entries.popitem(last=False)[1][1]
        return result


def _size(value: Any, seen: set[int]) -> int:
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        head = value[:50]
        return sum(_size(item, seen) for item in head) * len(value) // max(len(head), 1)
    if type(value).__module__.startswith(core.__name__) and hasattr(value, "__dict__"):
        return _size(vars(value), seen)
    return sys.getsizeof(value)


SHARED = Cache(most_entries=512, most_bytes=128 * 2**20)


def private_cache() -> Cache:
    """For whatever is computed from one visitor's data. It ends with their session."""
    return Cache(most_entries=64, most_bytes=1024 * 2**20)
