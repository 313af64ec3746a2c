"""An open-addressed hash table from fingerprints to ids. A slot is (fingerprint, id + 1), or zeros if empty.

A search starts at a bucket, one cache line of slots, which is compared whole: which slot matches cannot be predicted.
"""

import numpy as np

from crfkit.kernels.features.expand import Floats, Int32s, Int64s, Prints
from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Pointer, at, prefetch

BUCKET = 4  # slots
_HALF = np.uint64(32)
_AHEAD = 64  # look-ups in flight: the table outgrows the caches, and waiting for each in turn takes most of the time


@inner
def _home(fingerprint: np.uint64, slots: int) -> np.int64:
    return np.int64(((fingerprint >> _HALF) * np.uint64(slots)) >> _HALF) & -BUCKET


@inner
def _slot(table: Pointer, slots: int, fingerprint: np.uint64) -> Pointer:
    """The slot that holds the fingerprint, or the empty one where it belongs."""
    slot = _home(fingerprint, slots)
    while table[2 * slot] != fingerprint and table[2 * slot + 1]:
        slot = slot + 1 if slot + 1 < slots else 0
    return at(table, 2 * slot)


@inner
def _look_up(table: Pointer, slots: int, prints: Pointer, count: int, index: int) -> int:
    """The id of `prints[index]`, or -1."""
    prefetch(table, 2 * _home(prints[min(index + _AHEAD, count - 1)], slots))
    fingerprint, found = prints[index], 0
    bucket = at(table, 2 * _home(fingerprint, slots))
    for slot in range(BUCKET):
        found |= np.int64(bucket[2 * slot + 1]) * (bucket[2 * slot] == fingerprint)
    if np.int64(bucket[2 * BUCKET - 1]) * (found == 0):  # a full bucket spills into the next
        found = np.int64(_slot(table, slots, fingerprint)[1])  # type: ignore[assignment]
    return found - 1


@kernel
def find(table: Prints, prints: Prints, bounds: Int64s, values: Floats, ids: Int32s) -> int:
    """Write the ids of the known fingerprints, close the gaps in `bounds` and any `values`, and return how many."""
    size, first = 0, 0
    for token in range(1, len(bounds)):
        end = bounds[token]
        for index in range(first, end):
            at(ids, 0)[size] = found = _look_up(at(table, 0), len(table), at(prints, 0), len(prints), index)
            if len(values):
                values[size] = values[index]
            size += found >= 0
        first, bounds[token] = end, size
    return size


@kernel
def add(table: Prints, count: int, prints: Prints, ids: Int32s) -> tuple[int, int]:
    """Write each fingerprint's id, numbering new ones from `count`. Stops when the table is half full.

    Returns how many were done, and the new count.
    """
    for index in range(len(prints)):
        ids[index] = _look_up(at(table, 0), len(table), at(prints, 0), len(prints), index)
        if ids[index] < 0:
            if 2 * count >= len(table):
                return index, count
            slot = _slot(at(table, 0), len(table), prints[index])
            ids[index], slot[0], slot[1] = count, prints[index], count + 1
            count += 1
    return len(prints), count
