"""Windows and conjunctions on integer records.

A feature's key is a pattern and one atom for each term. It is looked up by its 64-bit fingerprint, which takes one
memory access whatever the key's width. One pair of keys in 2^64 shares a fingerprint, and so a weight.
"""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Pointer, allocate, at, release

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Floats = NDArray[np.float32]
Prints = NDArray[np.uint64]  # fingerprints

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
    return np.uint64(pattern + 1) << _HALF  # above any atom


@inner
def _extend(fingerprint: np.uint64, atom: int) -> np.uint64:
    return mix(fingerprint + np.uint64(atom))


@kernel
def locate(records: Int32s, group_ends: Int64s, reach: int, lengths: Int64s, starts: Int32s) -> bool:
    """Fill `starts` with where each record lies, and return whether any weight differs from 1.

    Records come padding first, then group by group, token by token, attribute by attribute. `starts` has a column for
    each attribute and a row for each token, with `reach` rows of padding on either side of each sentence.
    """
    record, weighted = 0, False
    for place in range(2 * reach):
        row = 0
        for length in lengths:
            for attribute in range(starts.shape[1]):
                starts[row + place + (length if place >= reach else 0), attribute] = record
            row += length + 2 * reach
        record += 3  # padding is one atom, or none
    first = 0
    for end in group_ends:
        row = reach
        for length in lengths:
            for token in range(row, row + length):
                for attribute in range(first, end):
                    starts[token, attribute] = record
                    for _ in range(max(records[record], 1)):
                        record += 2
                        weighted |= records[record] != ONE
                    record += 1
            row += length + 2 * reach
        first = end
    return weighted


@kernel
def expand(
    records: Int32s,
    weights: Floats,
    starts: Int32s,
    reach: int,
    lengths: Int64s,
    skip: int,
    program: Int32s,
    bounds: Int64s,
    prints: Prints,
    values: Floats,
    keys: Int32s,
) -> int:
    """Write every token's fingerprints and values, and `keys` unless it is empty. `weights` views `records`.

    `program` has for each feature its pattern, its count of terms, and each term's distance in `starts` from the
    token's row. The first `skip` tokens of a sentence get no features. Returns how many there are, even if that is
    more than fit, or -1 - the index of a feature that has too many combinations.
    """
    numbers, reals, steps = at(records, 0), at(weights, 0), at(program, 0)
    size, token, row = 0, 0, reach
    bounds[0] = 0
    for length in lengths:
        for position in range(length):
            here, step, feature = at(starts, (row + position) * starts.shape[1]), 0, 0
            while step < len(program) and position >= skip:
                fingerprint, value, some, every = _seed(steps[step]), np.float32(1), 0, 1
                end = step + 2 + steps[step + 1]
                for term in range(step + 2, end):
                    record = here[steps[term]]
                    some, every = some | numbers[record], every & numbers[record]
                    fingerprint, value = _extend(fingerprint, numbers[record + 1]), value * reals[record + 2]
                if some <= 1 and size < len(prints) and not len(keys):
                    # The usual case, of at most one atom a term. An absent feature is written and then overwritten,
                    # because a branch on it would be mispredicted.
                    at(prints, 0)[size], at(values, 0)[size] = fingerprint, value
                    size += every
                else:
                    size = _combine(numbers, reals, here, at(steps, step), size, prints, values, keys)
                    if size < 0:
                        return -1 - feature
                step, feature = end, feature + 1
            token += 1
            bounds[token] = size
        row += length + 2 * reach
    return size


@kernel
def expand_single(
    records: Int32s,
    starts: Int32s,
    reach: int,
    lengths: Int64s,
    skip: int,
    program: Int32s,
    features: int,
    bounds: Int64s,
    prints: Prints,
) -> int:
    """`expand` for records of at most one atom and no weight. `prints` has room for every feature of every token.

    It takes one term of all tokens at a time, a loop that compiles to vectors. Zero stands for an absent feature.
    """
    rows, width = starts.shape
    atoms, columns = allocate(np.int32, width * rows), allocate(np.uint64, features * rows)
    for row in range(rows):
        for attribute in range(width):
            record = at(records, starts[row, attribute])
            atoms[attribute * rows + row] = record[1] if record[0] else -1
    step = 0
    for feature in range(features):
        column, end = at(columns, feature * rows + reach), step + 2 + program[step + 1]
        for row in range(rows - 2 * reach):
            column[row] = _seed(program[step])
        for term in range(step + 2, end):
            own = at(atoms, program[term] % width * rows + reach + program[term] // width)
            for row in range(rows - 2 * reach):
                column[row] = _extend(column[row], own[row]) * np.uint64((own[row] >= 0) & (column[row] != 0))
        step = end
    size, token, row, out = 0, 0, reach, at(prints, 0)
    bounds[0] = 0
    for length in lengths:
        for position in range(length):
            for feature in range(features if position >= skip else 0):
                out[size] = fingerprint = columns[feature * rows + row + position]
                size += fingerprint != 0
            token += 1
            bounds[token] = size
        row += length + 2 * reach
    release(atoms)
    release(columns)
    return size


@inner
def _combine(
    numbers: Pointer,
    reals: Pointer,
    here: Pointer,
    feature: Pointer,
    size: int,
    prints: Prints,
    values: Floats,
    keys: Int32s,
) -> int:
    """Write one feature of one token for each choice of its terms' atoms. Returns the new size, or -1 if too many."""
    combinations = 1
    for term in range(feature[1]):
        combinations = min(combinations * numbers[here[feature[2 + term]]], MOST_COMBINATIONS + 1)
    if combinations > MOST_COMBINATIONS:
        return -1
    for place in range(size, min(size + combinations, len(prints))):
        fingerprint, value, rest = _seed(feature[0]), np.float32(1), place - size
        for term in range(feature[1]):
            record = here[feature[2 + term]]
            count = numbers[record]
            if rest < count:  # no division, as is usual
                record, rest = record + 2 * rest, 0
            else:
                record, rest = record + 2 * (rest % count), rest // count
            fingerprint, value = _extend(fingerprint, numbers[record + 1]), value * reals[record + 2]
            if len(keys):
                keys[place, 1 + term] = numbers[record + 1]
        prints[place], values[place] = fingerprint, value
        if len(keys):
            keys[place, 0] = feature[0]
    return size + combinations


@kernel
def fingerprint_keys(keys: Int32s, prints: Prints) -> None:
    """What `expand` gives for each key: a pattern, its atoms, then -1 to the end of the row."""
    for row in range(len(keys)):
        fingerprint = _seed(keys[row, 0])
        for column in range(1, keys.shape[1]):
            if keys[row, column] >= 0:
                fingerprint = _extend(fingerprint, keys[row, column])
        prints[row] = fingerprint
