"""CQDB, the table in which a CRFsuite model keeps its labels, and another its attributes: string to id and back.

    header | where each of 256 hash tables lies | records | the hash tables | the offset of each record, by id

A record is an id, a size, and the key with a closing NUL. Offsets count from the header. Numbers are little-endian.
"""

import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_HEADER = struct.Struct("<4s5I")  # magic, size, flags, byte order mark, number of records, offset of their offsets
_RECORD = struct.Struct("<2I")
_BYTE_ORDER_MARK = 0x62445371
_TABLES = 256
_FIRST_RECORD = _HEADER.size + 8 * _TABLES

# The constants of Bob Jenkins's hash, lookup3.
_SEED = 0xDEADBEEF
_MIX_ROTATIONS = (4, 6, 8, 16, 19, 4)
_FINAL_ROTATIONS = (14, 11, 25, 16, 4, 14, 24)
_BLOCK = 12  # bytes: a word for each of the three words of state

Words = NDArray[np.uint32]


def read(content: bytes, start: int, count: int) -> list[bytes]:
    """The keys of the table at `start`, by id. A damaged table gives a ValueError, an IndexError or a struct.error."""
    *_, offsets_at = _HEADER.unpack_from(content, start)
    records = np.frombuffer(content, "<u4", count, start + offsets_at).astype(np.int64) + start
    # Records are not aligned, so this view has a word at every byte.
    words: Words = np.ndarray(len(content) - 3, "<u4", content, strides=1)
    key_starts = records + _RECORD.size
    key_ends = key_starts + words[records + 4] - 1
    if (words[records] != np.arange(count)).any() or np.frombuffer(content, np.uint8)[key_ends].any():
        raise ValueError
    if (key_ends - key_starts).sum() > len(content):  # they overlap, and could fill the memory
        raise ValueError
    keys = [content[first:end] for first, end in zip(key_starts.tolist(), key_ends.tolist(), strict=True)]
    if len(set(keys)) != count:
        raise ValueError
    return keys


def write(keys: Sequence[bytes]) -> bytes:
    """The table of these keys, which are distinct and hold no NUL."""
    keys = [key + b"\0" for key in keys]
    records = [_RECORD.pack(key_id, len(key)) + key for key_id, key in enumerate(keys)]
    bounds = np.cumsum([_FIRST_RECORD, *map(len, records)])
    offsets, tables_at = bounds[:-1], int(bounds[-1])
    table_sizes, buckets = _hash_tables(_hashes(keys), offsets)
    table_offsets = np.where(table_sizes > 0, tables_at + 8 * (np.cumsum(table_sizes) - table_sizes), 0)
    offsets_at = tables_at + buckets.nbytes
    size = offsets_at + 4 * len(keys)
    header = _HEADER.pack(b"CQDB", size, 0, _BYTE_ORDER_MARK, len(keys), offsets_at if keys else 0)
    directory = np.column_stack([table_offsets, table_sizes]).astype("<u4")
    return b"".join([header, directory.tobytes(), *records, buckets.tobytes(), offsets.astype("<u4").tobytes()])


def _hash_tables(hashes: Words, offsets: NDArray[np.int64]) -> tuple[NDArray[np.int64], Words]:
    """Each table's size, and the (hash, offset) of every bucket. Tables are half full, and probed linearly."""
    tables = hashes % _TABLES
    sizes = 2 * np.bincount(tables, minlength=_TABLES)
    starts = np.cumsum(sizes) - sizes
    taken, places = bytearray(int(sizes.sum())), []
    for start, size, slot in zip(starts[tables].tolist(), sizes[tables].tolist(), (hashes >> 8).tolist(), strict=True):
        while taken[place := start + slot % size]:
            slot += 1
        taken[place] = True
        places.append(place)
    buckets = np.zeros((len(taken), 2), "<u4")
    buckets[places] = np.column_stack([hashes, offsets])
    return sizes, buckets


def _hashes(keys: Sequence[bytes]) -> Words:
    """lookup3's `hashlittle` of each key. Keys with the same number of blocks are hashed together."""
    lengths = np.array(list(map(len, keys)), np.uint32)
    block_counts = (lengths + _BLOCK - 1) // _BLOCK
    hashes = np.empty(len(keys), np.uint32)
    for count in set(block_counts.tolist()):
        chosen = np.flatnonzero(block_counts == count)
        padded = np.array([keys[index] for index in chosen.tolist()], f"S{count * _BLOCK}")
        *blocks, last_block = padded.view("<u4").reshape(len(chosen), count, 3).transpose(1, 2, 0)
        state = np.tile(lengths[chosen] + np.uint32(_SEED), (3, 1))
        for block in blocks:
            state += block
            _mix(*state)
        hashes[chosen] = _finish(*(state + last_block))
    return hashes


def _mix(a: Words, b: Words, c: Words) -> None:
    """Works in place. Six rounds bring the three words back to their first roles."""
    for bits in _MIX_ROTATIONS:
        a -= c
        a ^= _rotated(c, bits)
        c += b
        a, b, c = b, c, a


def _finish(a: Words, b: Words, c: Words) -> Words:
    for bits in _FINAL_ROTATIONS:
        a, b, c = b, (c ^ b) - _rotated(b, bits), a
    return b


def _rotated(words: Words, bits: int) -> Words:
    return (words << np.uint32(bits)) | (words >> np.uint32(32 - bits))
