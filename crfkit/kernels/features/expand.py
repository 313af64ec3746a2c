"""Windows and conjunctions on integer records.

A feature's key is a pattern and one atom for each term. It is looked up by its 64-bit fingerprint, which takes one
memory access whatever the key's width. One pair of keys in 2^64 shares a fingerprint, and so a weight.
"""

import numpy as np

from crfkit.kernels.features.arrays import ONE_BITS, Fingerprints, Float32s, Int32s, Int64s
from crfkit.kernels.features.hash_table import HALF, mix
from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Floats, Ints, allocate, at, release

MAX_COMBINATIONS = 100_000  # of one conjunction at one token


@inner
def _seed(pattern: int) -> np.uint64:
    return np.uint64(pattern + 1) << HALF  # above any atom


@inner
def _extend(fingerprint: np.uint64, atom: int) -> np.uint64:
    return mix(fingerprint + np.uint64(atom))


@kernel
def locate(records: Int32s, group_ends: Int64s, reach: int, lengths: Int64s, starts: Int32s) -> bool:
    """Fill `starts` with where each record lies, and return whether any value differs from 1.

    Records come padding first, then group by group, token by token, attribute by attribute. `starts` has a column for
    each attribute and a row for each token, with `reach` rows of padding on either side of each sentence.
    """
    record = 0
    for place in range(2 * reach):
        row = 0
        for length in lengths:
            for attribute in range(starts.shape[1]):
                starts[row + place + (length if place >= reach else 0), attribute] = record
            row += length + 2 * reach
        record += 3  # padding is one atom, or none
    has_values = False
    first = 0
    for end in group_ends:
        row = reach
        for length in lengths:
            for token in range(row, row + length):
                for attribute in range(first, end):
                    starts[token, attribute] = record
                    for _ in range(max(records[record], 1)):
                        record += 2
                        has_values |= records[record] != ONE_BITS
                    record += 1
            row += length + 2 * reach
        first = end
    return has_values


@kernel
def expand(
    records: Int32s,
    records_as_floats: Float32s,
    starts: Int32s,
    reach: int,
    lengths: Int64s,
    skip: int,
    program: Int32s,
    bounds: Int64s,
    fingerprints: Fingerprints,
    values: Float32s,
    keys: Int32s,
) -> int:
    """Write every token's fingerprints and values, and `keys` unless it is empty.

    `program` has for each feature its pattern, its count of terms, and each term's distance in `starts` from the
    token's row. The first `skip` tokens of a sentence get no features. Return how many there are, even if that is
    more than fit, or -1 - the index of a feature that has too many combinations.
    """
    ints, floats = at(records, 0), at(records_as_floats, 0)
    steps = at(program, 0)
    size = token = bounds[0] = 0
    row = reach
    for length in lengths:
        for position in range(length):
            token_starts = at(starts, (row + position) * starts.shape[1])
            step = feature = 0
            while step < len(program) and position >= skip:
                fingerprint = _seed(steps[step])
                value = np.float32(1)
                any_count = 0  # the terms' counts of atoms, or-ed together
                all_present = 1
                end = step + 2 + steps[step + 1]
                for term in range(step + 2, end):
                    record = token_starts[steps[term]]
                    any_count |= ints[record]
                    all_present &= ints[record]
                    fingerprint = _extend(fingerprint, ints[record + 1])
                    value *= floats[record + 2]
                if any_count <= 1 and size < len(fingerprints) and not len(keys):
                    # The usual case, of at most one atom a term. An absent feature is written and then overwritten,
                    # because a branch on it would be mispredicted.
                    at(fingerprints, 0)[size] = fingerprint
                    at(values, 0)[size] = value
                    size += all_present
                else:
                    size = _combine(ints, floats, token_starts, at(steps, step), size, fingerprints, values, keys)
                    if size < 0:
                        return -1 - feature
                step = end
                feature += 1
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
    fingerprints: Fingerprints,
) -> int:
    """`expand` for records of at most one atom, of value 1. `fingerprints` has room for every feature of every token.

    It takes one term of all tokens at a time, a loop that compiles to vectors. Zero stands for an absent feature.
    """
    rows, width = starts.shape
    atoms = allocate(np.int32, width * rows)
    columns = allocate(np.uint64, features * rows)
    for row in range(rows):
        for attribute in range(width):
            record = at(records, starts[row, attribute])
            atoms[attribute * rows + row] = record[1] if record[0] else -1
    step = 0
    for feature in range(features):
        column = at(columns, feature * rows + reach)
        end = step + 2 + program[step + 1]
        for row in range(rows - 2 * reach):
            column[row] = _seed(program[step])
        for term in range(step + 2, end):
            term_atoms = at(atoms, program[term] % width * rows + reach + program[term] // width)
            for row in range(rows - 2 * reach):
                is_present = (term_atoms[row] >= 0) & (column[row] != 0)
                column[row] = _extend(column[row], term_atoms[row]) * np.uint64(is_present)
        step = end
    out = at(fingerprints, 0)
    size = token = bounds[0] = 0
    row = reach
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
    ints: Ints,
    floats: Floats,
    token_starts: Ints,
    feature: Ints,
    size: int,
    fingerprints: Fingerprints,
    values: Float32s,
    keys: Int32s,
) -> int:
    """Write one feature of one token for each choice of its terms' atoms. Return the new size, or -1 if too many."""
    pattern, term_count = feature[0], feature[1]
    terms = at(feature, 2)
    combinations = 1
    for term in range(term_count):
        combinations = min(combinations * ints[token_starts[terms[term]]], MAX_COMBINATIONS + 1)
    if combinations > MAX_COMBINATIONS:
        return -1
    for place in range(size, min(size + combinations, len(fingerprints))):
        fingerprint = _seed(pattern)
        value = np.float32(1)
        choices = place - size  # a digit for each term, in the base of its count of atoms
        for term in range(term_count):
            record = token_starts[terms[term]]
            count = ints[record]
            if choices < count:  # the usual case, which needs no division
                record += 2 * choices
                choices = 0
            else:
                record += 2 * (choices % count)
                choices //= count
            fingerprint = _extend(fingerprint, ints[record + 1])
            value *= floats[record + 2]
            if len(keys):
                keys[place, 1 + term] = ints[record + 1]
        fingerprints[place] = fingerprint
        values[place] = value
        if len(keys):
            keys[place, 0] = pattern
    return size + combinations


@kernel
def fingerprint_keys(keys: Int32s, fingerprints: Fingerprints) -> None:
    """What `expand` gives for each key: a pattern, its atoms, then -1 to the end of the row."""
    for row in range(len(keys)):
        fingerprint = _seed(keys[row, 0])
        for column in range(1, keys.shape[1]):
            if keys[row, column] >= 0:
                fingerprint = _extend(fingerprint, keys[row, column])
        fingerprints[row] = fingerprint
