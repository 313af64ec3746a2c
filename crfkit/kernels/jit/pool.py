"""Threads for kernels. Work is cut into shards whatever the number of threads, so that sums come out the same."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

Shard = TypeVar("Shard")
Result = TypeVar("Result")
MAX_THREADS = 256


def cut_shards(costs: ArrayLike, count: int) -> list[tuple[int, int]]:
    """At most `count` runs (first, end) of items, none empty, of about equal cost."""
    totals = np.cumsum(costs)
    if not len(totals):
        return []
    cuts = np.searchsorted(totals, totals[-1] * np.arange(1, count) / count, side="right")
    return list(pairwise(sorted({0, *cuts.tolist(), len(totals)})))


def run_shards(work: Callable[[Shard], Result], shards: Sequence[Shard], threads: int) -> list[Result]:
    """`[work(shard) for shard in shards]`, on the calling thread and up to `threads - 1` others."""
    if threads <= 1 or len(shards) <= 1:
        return [work(shard) for shard in shards]
    waiting = list(enumerate(shards))[::-1]
    results = {}

    def drain() -> None:
        try:
            while waiting:
                try:
                    index, shard = waiting.pop()
                except IndexError:  # another thread took the last one
                    return
                results[index] = work(shard)
        finally:
            waiting.clear()  # after an error or Ctrl-C, nobody starts another shard

    futures = [_pool().submit(drain) for _ in range(min(threads, len(shards)) - 1)]
    try:
        drain()
    finally:
        started = [future for future in futures if not future.cancel()]
        wait(started)
    for future in started:
        future.result()
    return [results[index] for index in range(len(shards))]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "crfkit")  # starts a thread only when none is idle


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of its parent's threads
