"""A memo of bounded size."""

from collections.abc import Callable
from sys import getsizeof
from typing import Any

ENTRY_BYTES = 100  # what a dict spends on an entry


class Cache(dict[Any, Any]):
    """Computes what it lacks, and starts afresh when full: common words are soon back, and a hit stays in C.

    Threads need no lock: at worst a value is computed twice, or the budget is missed by a few entries.
    """

    def __init__(self, compute: Callable[[Any], Any], budget: int) -> None:
        self._compute, self._budget, self._spent = compute, budget, 0

    def __missing__(self, key: Any) -> Any:
        value = self._compute(key)
        if self._spent > self._budget:
            self.clear()
        parts = sum(map(getsizeof, key)) if isinstance(key, tuple | frozenset) else 0
        self._spent += ENTRY_BYTES + getsizeof(key) + parts + getsizeof(value)
        self[key] = value
        return value

    def clear(self) -> None:
        super().clear()
        self._spent = 0
