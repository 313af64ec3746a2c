"""A memo of bounded size."""

from collections.abc import Callable
from sys import getsizeof
from typing import Any

ENTRY_BYTES = 130  # what Python spends on a dict entry and on the header of its value


class Cache(dict[Any, bytes]):
    """Computes what it lacks, and starts afresh when full: common words are soon back, and a hit stays in C.

    Threads need no lock: at worst a value is computed twice, or the budget is missed by a few entries.
    """

    def __init__(self, compute: Callable[[Any], bytes], budget: int) -> None:
        self.compute = compute
        self._budget = budget
        self._spent = 0

    def __missing__(self, key: Any) -> bytes:
        value = self.compute(key)
        if self._spent > self._budget:
            self.clear()
        self._spent += ENTRY_BYTES + len(value) + (key.__sizeof__() if type(key) is str else _deep_size(key))
        self[key] = value
        return value

    def clear(self) -> None:
        super().clear()
        self._spent = 0


def _deep_size(key: Any) -> int:
    return getsizeof(key) + (sum(map(getsizeof, key)) if isinstance(key, (tuple, frozenset)) else 0)
