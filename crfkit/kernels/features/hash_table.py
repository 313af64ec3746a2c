"""Fingerprints, and an open-addressed hash table from them to ids. A slot is (fingerprint, id + 1), or zeros if empty.

A search starts at a bucket, one cache line of slots, which is compared whole: which slot matches cannot be predicted.
"""

import numpy as np

from crfkit.kernels.features.arrays import CodePoints, Fingerprints, Float32s, Int32s, Int64s
from crfkit.kernels.jit.compile import inner, kernel, routine
from crfkit.kernels.jit.pointers import Floats, Ints, Longs, UnsignedInts, UnsignedLongs, at, prefetch, present

BUCKET = 4  # slots
HALF = np.uint64(32)
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_AHEAD = 64  # look-ups in flight: the table outgrows the caches, and waiting for each in turn takes most of the time


@inner
def mix(bits: np.uint64) -> np.uint64:
    """A one-to-one scramble in which every bit affects every other."""
    bits = (bits ^ (bits >> HALF)) * _MULTIPLIER
    bits = (bits ^ (bits >> HALF)) * _MULTIPLIER
    return bits ^ (bits >> HALF)


@inner
def fingerprint_text(text: UnsignedInts, size: int) -> np.uint64:
    """A code point has 21 bits, so three go into each step."""
    fingerprint = mix(np.uint64(size + 1))
    for k in range(0, size, 3):
        # Past its end, a text repeats its last code point; the length tells such texts apart.
        first, second, third = text[k], text[min(k + 1, size - 1)], text[min(k + 2, size - 1)]
        fingerprint = mix(fingerprint + np.uint64(np.int64(first) | np.int64(second) << 21 | np.int64(third) << 42))
    return fingerprint


@kernel
def fingerprint_names(text: CodePoints, ends: Int64s, fingerprints: Fingerprints) -> None:
    start = 0
    for name in range(len(ends)):
        fingerprints[name] = fingerprint_text(at(text, start), ends[name] - start)
        start = ends[name]


@kernel
def find(table: Fingerprints, fingerprints: Fingerprints, bounds: Int64s, values: Float32s, ids: Int32s) -> int:
    """`look_up`, for Python."""
    return look_up(
        at(table, 0), len(table), at(fingerprints, 0), at(bounds, 0), len(bounds) - 1, at(values, 0), at(ids, 0)
    )


@routine
def look_up(
    table: UnsignedLongs, slots: int, fingerprints: UnsignedLongs, bounds: Longs, tokens: int, values: Floats, ids: Ints
) -> int:
    """Write the ids of the known fingerprints, close the gaps in `bounds` and any `values`, and return how many."""
    count = bounds[tokens]
    for index in range(min(_AHEAD, count)):
        prefetch(table, 2 * _home(fingerprints[index], slots))
    size = first = 0
    for token in range(tokens):
        end = bounds[token + 1]
        for index in range(first, end):
            ids[size] = found = _id_of(table, slots, fingerprints, count, index)
            if present(values):
                values[size] = values[index]
            size += found >= 0
        bounds[token + 1] = size
        first = end
    return size


@kernel
def add(table: Fingerprints, count: int, fingerprints: Fingerprints, ids: Int32s, firsts: Int64s) -> tuple[int, int]:
    """Write each fingerprint's id, numbering new ones from `count`, and in `firsts` where each new one first stands.

    Stop when the table is half full. Return how many fingerprints were done, and the new count.
    """
    known = count
    for index in range(len(fingerprints)):
        ids[index] = _id_of(at(table, 0), len(table), at(fingerprints, 0), len(fingerprints), index)
        if ids[index] < 0:
            if 2 * count >= len(table):
                return index, count
            slot = _slot(at(table, 0), len(table), fingerprints[index])
            slot[0] = fingerprints[index]
            slot[1] = count + 1
            ids[index] = count
            firsts[count - known] = index
            count += 1
    return len(fingerprints), count


@inner
def _home(fingerprint: np.uint64, slots: int) -> np.int64:
    return np.int64(((fingerprint >> HALF) * np.uint64(slots)) >> HALF) & -BUCKET


@inner
def _slot(table: UnsignedLongs, slots: int, fingerprint: np.uint64) -> UnsignedLongs:
    """The slot that holds the fingerprint, or the empty one where it belongs."""
    slot = _home(fingerprint, slots)
    while table[2 * slot] != fingerprint and table[2 * slot + 1]:
        slot = slot + 1 if slot + 1 < slots else 0
    return at(table, 2 * slot)


@inner
def _id_of(table: UnsignedLongs, slots: int, fingerprints: UnsignedLongs, count: int, index: int) -> int:
    """The id of `fingerprints[index]`, or -1."""
    prefetch(table, 2 * _home(fingerprints[min(index + _AHEAD, count - 1)], slots))
    fingerprint = fingerprints[index]
    bucket = at(table, 2 * _home(fingerprint, slots))
    found = 0
    for slot in range(BUCKET):
        found |= np.int64(bucket[2 * slot + 1]) * (bucket[2 * slot] == fingerprint)
    if np.int64(bucket[2 * BUCKET - 1]) * (found == 0):  # a full bucket spills into the next
        found = np.int64(_slot(table, slots, fingerprint)[1])  # type: ignore[assignment]
    return found - 1
