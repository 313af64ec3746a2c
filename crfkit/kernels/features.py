"""Windows and conjunctions on integer records, and the hash table that gives features their ids.

A feature's key is a pattern and one atom for each term. The table holds a key's 64-bit fingerprint in its place, so a
look-up is one memory access whatever the key's width. Two keys in 2^64 share a fingerprint, and so a weight.
"""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.compile import inner, kernel

Int32s, Int64s, Floats, Prints = NDArray[np.int32], NDArray[np.int64], NDArray[np.float32], NDArray[np.uint64]

ONE = int(np.float32(1).view(np.int32))  # the bits of a weight of 1
MOST_COMBINATIONS = 100_000  # of one conjunction at one token
_HALF, _ODD = np.uint64(32), np.uint64(0xD6E8FEB86659FD93)


@inner
def mix(bits: np.uint64) -> np.uint64:
    """A one-to-one scramble in which every bit affects every other."""
    bits = (bits ^ (bits >> _HALF)) * _ODD
    bits = (bits ^ (bits >> _HALF)) * _ODD
    return bits ^ (bits >> _HALF)


@inner
def _seed(pattern: int) -> np.uint64:
    return mix(np.uint64(pattern + 1))


@kernel
def locate(records: Int32s, group_ends: Int64s, reach: int, starts: Int32s) -> bool:
    """Fill `starts` with where each record lies, and return whether any weight differs from 1.

    Records come padding first, then group by group, token by token, attribute by attribute.
    `starts` has a column for each attribute, and a row for each of the 2 * reach places outside, then for each token.
    """
    at, weighted = 0, False
    for place in range(2 * reach):
        for attribute in range(starts.shape[1]):
            starts[place, attribute] = at
        at += 1 + 2 * records[at]
    first = 0
    for end in group_ends:
        for place in range(2 * reach, len(starts)):
            for attribute in range(first, end):
                starts[place, attribute] = at
                for _ in range(records[at]):
                    at += 2
                    weighted |= records[at] != ONE
                at += 1
        first = end
    return weighted


@inner
def _place(position: int, length: int, first: int, reach: int) -> int:
    """The row of `starts` for a position in, or just outside, the sentence whose first token has the row `first`."""
    if position < 0:
        return reach + position
    return first + position if position < length else reach + position - length


@kernel
def expand(
    records: Int32s,
    weights: Floats,
    starts: Int32s,
    reach: int,
    lengths: Int64s,
    skip: int,
    features: Int32s,
    terms: Int32s,
    bounds: Int64s,
    prints: Prints,
    values: Floats,
    keys: Int32s,
) -> int:
    """Write every token's fingerprints, and `values` and `keys` unless they are empty. `weights` views `records`.

    A row of `features` is (pattern, first term, end term), and one of `terms` is (attribute, offset). The first `skip`
    tokens of a sentence get none. Returns how many there are, even if that is more than fit, or -1 - the index of a
    feature that has too many combinations.
    """
    size, token = 0, 0
    bounds[0] = 0
    for length in lengths:
        first = 2 * reach + token
        for position in range(length):
            for feature in range(len(features) if position >= skip else 0):
                pattern, combination, combinations = features[feature, 0], 0, 1
                while combination < combinations:
                    fingerprint, value, rest, combinations = _seed(pattern), np.float32(1), combination, 1
                    for term in range(features[feature, 1], features[feature, 2]):
                        at = starts[_place(position + terms[term, 1], length, first, reach), terms[term, 0]]
                        count = records[at]
                        if count != 1:
                            combinations *= count
                            if count == 0:
                                break
                            if combinations > MOST_COMBINATIONS:
                                return -1 - feature
                            at += 2 * (rest % count)
                            rest //= count
                        fingerprint = mix(fingerprint + np.uint64(records[at + 1]))
                        value *= weights[at + 2]
                        if size < len(keys):
                            keys[size, 1 + term - features[feature, 1]] = records[at + 1]
                    if combinations:
                        if size < len(prints):
                            prints[size] = fingerprint
                        if size < len(values):
                            values[size] = value
                        if size < len(keys):
                            keys[size, 0] = pattern
                        size += 1
                    combination += 1
            token += 1
            bounds[token] = size
    return size


@kernel
def fingerprint_keys(keys: Int32s, prints: Prints) -> None:
    """What `expand` gives for each key: a pattern, its atoms, then -1 to the end of the row."""
    for row in range(len(keys)):
        fingerprint = _seed(keys[row, 0])
        for column in range(1, keys.shape[1]):
            if keys[row, column] >= 0:
                fingerprint = mix(fingerprint + np.uint64(keys[row, column]))
        prints[row] = fingerprint


@inner
def _slot(slots: Prints, fingerprint: np.uint64) -> int:
    """The slot that holds the fingerprint, or the empty one where it belongs. A slot is (fingerprint, id + 1)."""
    slot = np.int64(((fingerprint >> _HALF) * np.uint64(len(slots))) >> _HALF)
    while slots[slot, 0] != fingerprint and slots[slot, 1]:
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@kernel
def find(slots: Prints, prints: Prints, bounds: Int64s, values: Floats, ids: Int32s) -> int:
    """Write the ids of the known fingerprints, close the gaps in `bounds` and `values`, and return how many."""
    size, at = 0, 0
    for token in range(1, len(bounds)):
        while at < bounds[token]:
            found = np.int64(slots[_slot(slots, prints[at]), 1])
            ids[size] = found - 1
            if len(values):
                values[size] = values[at]
            size += found != 0
            at += 1
        bounds[token] = size
    return size


@kernel
def add(slots: Prints, count: int, prints: Prints, ids: Int32s) -> tuple[int, int]:
    """Write each fingerprint's id, numbering new ones from `count`. Stops when the table is half full.

    Returns how many were done, and the new count.
    """
    for at in range(len(prints)):
        slot = _slot(slots, prints[at])
        if not slots[slot, 1]:
            if 2 * count >= len(slots):
                return at, count
            count += 1
            slots[slot, 0], slots[slot, 1] = prints[at], count
        ids[at] = np.int64(slots[slot, 1]) - 1
    return len(prints), count
