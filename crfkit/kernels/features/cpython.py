"""Reads feature dicts and words straight from the interpreter, several times sooner than Python can loop over them.

Objects go by address, and only through CPython's stable ABI. The readers hold the GIL and touch only types that run no
Python code, so nothing can change under them. They leave every other object to their callers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.features.arrays import ONE_BITS, CodePoints, Fingerprints, Float32s, Int32s, Int64s
from crfkit.kernels.features.hash_table import fingerprint_text, look_up
from crfkit.kernels.jit.compile import external, inner, kernel_with_gil, routine
from crfkit.kernels.jit.pointers import (
    Floats,
    Ints,
    Longs,
    UnsignedInts,
    allocate,
    at,
    pointer_to,
    release,
)

MAX_DEPTH = 32  # of nested dicts; one that holds itself has no bottom
UNREAD = -1
NO_ROOM = -2

# Kernels take these as an argument: addresses change from run to run, and compiled code is kept.
_TYPES = (str, bool, dict, list, tuple, np.str_, float, int, np.float32, np.float64, np.int64, np.int32, np.bool_)
ADDRESSES = np.array([*map(id, _TYPES), id(True)], np.intp)
_TEXT, _BOOL, _DICT, _LIST, _TUPLE, _NUMPY_TEXT, _FIRST_NUMBER = range(7)
_OTHER = -1
_TRUE = len(_TYPES)

_TYPE_FIELD = object.__basicsize__ - 8  # the offset of ob_type
_FLOAT32_MAX = float(np.finfo(np.float32).max)
_COLON = ord(":")
_MAX_PREFIX = 1024  # code points in the keys that lead to a nested dict
# The fields of one level of nesting: the container, its kind, how far it is read, and the length of its names' prefix.
_CONTAINER, _KIND, _POSITION, _PREFIX, _KEY, _VALUE, _LEVEL_SIZE = range(7)


@external
def PyList_Size(items: int) -> int: ...  # type: ignore[empty-body]
@external
def PyList_GetItem(items: int, index: int) -> int: ...  # type: ignore[empty-body]
@external
def PyTuple_Size(items: int) -> int: ...  # type: ignore[empty-body]
@external
def PyTuple_GetItem(items: int, index: int) -> int: ...  # type: ignore[empty-body]
@external
def PyDict_Next(items: int, position: Longs, key: Longs, value: Longs) -> np.int32: ...  # type: ignore[empty-body]
@external
def PyDict_GetItem(items: int, key: int) -> int: ...  # type: ignore[empty-body]
@external
def PyBytes_AsString(data: int) -> Ints: ...
@external
def PyUnicode_GetLength(text: int) -> int: ...  # type: ignore[empty-body]
@external
def PyUnicode_AsUCS4(text: int, out: UnsignedInts, size: int, add_null: np.int32) -> UnsignedInts: ...
@external
def PyFloat_AsDouble(number: int) -> float: ...  # type: ignore[empty-body]
@external
def PyErr_Occurred() -> int: ...  # type: ignore[empty-body]
@external
def PyErr_Clear() -> None: ...


class _Output(NamedTuple):
    """Where attributes are copied to. What does not fit is counted, and not written."""

    text: UnsignedInts  # all names, end to end
    text_capacity: int
    ends: Longs  # of each name
    values: Floats
    capacity: int
    keeps_zeros: bool
    levels: Longs  # scratch
    prefix: UnsignedInts  # scratch


@kernel_with_gil
def copy_items(
    items: int,
    addresses: Int64s,
    bounds: Int64s,
    unread: NDArray[np.bool_],
    text: CodePoints,
    ends: Int64s,
    values: Float32s,
) -> tuple[int, int, bool]:
    """Copy the attributes of the list at the address `items`: their names to `text` and `ends`, and their `values`.

    An item is `unread` unless it is made of dicts, lists and tuples of strings, strings, and finite numbers. Return the
    counts of names and of code points, even if they do not fit, and whether any value differs from 1.
    """
    out = _new_output(at(text, 0), len(text), at(ends, 0), at(values, 0), len(ends), True)
    count = end = bounds[0] = 0
    has_values = False
    for index in range(len(unread)):
        count, end, unread[index] = _copy_item(PyList_GetItem(items, index), at(addresses, 0), out, count, end)
        bounds[index + 1] = count
    for n in range(min(count, len(values))):
        has_values |= values[n] != 1
    _release_scratch(out)
    return count, end, has_values


@kernel_with_gil
def encode_items(
    items: int, addresses: Int64s, table: Fingerprints, bounds: Int64s, ids: Int32s, values: Float32s
) -> int:
    """Copy a short list of items and look up their names, leaving out unknown ones and zeros.

    Return how many ids there are. Return UNREAD if an item is unread, and NO_ROOM if `ids` is too short.
    """
    text_capacity = 32 * len(ids)
    text, ends = allocate(np.uint32, text_capacity), allocate(np.int64, len(ids))
    fingerprints = allocate(np.uint64, len(ids))
    out = _new_output(text, text_capacity, ends, at(values, 0), len(ids), False)
    size = count = end = bounds[0] = 0
    for index in range(len(bounds) - 1):
        count, end, unread = _copy_item(PyList_GetItem(items, index), at(addresses, 0), out, count, end)
        bounds[index + 1] = count
        if unread or count > len(ids) or end > text_capacity:
            size = UNREAD if unread else NO_ROOM
            break
    if size == 0:
        for n in range(count):
            start = ends[n - 1] if n else 0
            fingerprints[n] = fingerprint_text(at(text, start), ends[n] - start)
        size = look_up(at(table, 0), len(table), fingerprints, at(bounds, 0), len(bounds) - 1, out.values, at(ids, 0))
    _release_scratch(out)
    release(text)
    release(ends)
    release(fingerprints)
    return size


@inner
def _new_output(
    text: UnsignedInts, text_capacity: int, ends: Longs, values: Floats, capacity: int, keeps_zeros: bool
) -> _Output:
    levels = allocate(np.int64, (MAX_DEPTH + 1) * _LEVEL_SIZE)
    return _Output(text, text_capacity, ends, values, capacity, keeps_zeros, levels, allocate(np.uint32, _MAX_PREFIX))


@inner
def _release_scratch(out: _Output) -> None:
    release(out.levels)
    release(out.prefix)


@routine
def _copy_item(item: int, addresses: Longs, out: _Output, count: int, end: int) -> tuple[int, int, bool]:
    """Append one item's attributes, depth first. Return the counts of names and code points, and if it is unread."""
    kind = _kind_of(item, addresses)
    if not _DICT <= kind <= _TUPLE:
        return count, end, True
    depth = 0
    level = _enter(out.levels, item, kind, 0)
    while True:
        if not _advance(level):
            if depth == 0:
                return count, end, False
            depth -= 1
            level = at(level, -_LEVEL_SIZE)
            continue
        key = level[_KEY]
        if _kind_of(key, addresses) != _TEXT:
            return count, end, True
        value = 1.0
        kind = _kind_of(level[_VALUE], addresses) if level[_KIND] == _DICT else _BOOL
        if _DICT <= kind <= _TUPLE:
            prefix_size = _append(key, out.prefix, level[_PREFIX], _MAX_PREFIX) + 1
            if depth == MAX_DEPTH or prefix_size > _MAX_PREFIX:
                return count, end, True
            out.prefix[prefix_size - 1] = _COLON
            depth += 1
            level = _enter(at(level, _LEVEL_SIZE), level[_VALUE], kind, prefix_size)
            continue
        if kind == _BOOL:
            value = 1.0 if level[_KIND] != _DICT or level[_VALUE] == addresses[_TRUE] else 0.0
        elif kind != _TEXT:
            value = _number(level[_VALUE]) if kind >= _FIRST_NUMBER else np.nan
            if not abs(value) <= _FLOAT32_MAX:
                return count, end, True
        if value == 0 and not out.keeps_zeros:
            continue
        # The name is the prefix and the key and, if the value is a string, a colon and that string.
        for k in range(min(level[_PREFIX], out.text_capacity - end)):
            out.text[end + k] = out.prefix[k]
        end = _append(key, out.text, end + level[_PREFIX], out.text_capacity)
        if kind == _TEXT:
            if end < out.text_capacity:
                out.text[end] = _COLON
            end = _append(level[_VALUE], out.text, end + 1, out.text_capacity)
        if count < out.capacity:
            out.ends[count] = end
            out.values[count] = value
        count += 1


@inner
def _enter(level: Longs, container: int, kind: int, prefix_size: int) -> Longs:
    level[_CONTAINER] = container
    level[_KIND] = kind
    level[_POSITION] = 0
    level[_PREFIX] = prefix_size
    return level


@inner
def _advance(level: Longs) -> bool:
    """Read a dict's next key and value, or a sequence's next element as the key. Return False at the end."""
    container, position = level[_CONTAINER], level[_POSITION]
    if level[_KIND] == _DICT:
        return PyDict_Next(container, at(level, _POSITION), at(level, _KEY), at(level, _VALUE)) != 0
    is_list = level[_KIND] == _LIST
    if position >= (PyList_Size(container) if is_list else PyTuple_Size(container)):
        return False
    level[_KEY] = PyList_GetItem(container, position) if is_list else PyTuple_GetItem(container, position)
    level[_POSITION] += 1
    return True


@inner
def _kind_of(address: int, addresses: Longs) -> int:
    object_type = pointer_to(np.int64, address + _TYPE_FIELD)[0]
    for kind in range(_TRUE):
        if addresses[kind] == object_type:
            return _TEXT if kind == _NUMPY_TEXT else kind
    return _OTHER


@inner
def _append(string: int, text: UnsignedInts, end: int, capacity: int) -> int:
    """Copy a str to `text[end:]` if it fits, and return the new end even if not."""
    size = PyUnicode_GetLength(string)
    if end + size <= capacity:
        PyUnicode_AsUCS4(string, at(text, end), size, np.int32(0))
    return end + size


@inner
def _number(address: int) -> float:
    value = PyFloat_AsDouble(address)
    if value == -1 and PyErr_Occurred():  # an int too large for a float
        PyErr_Clear()
        return np.nan
    return value


@kernel_with_gil
def look_up_words(words: int, vocabulary: int, addresses: Int64s, records: Int32s) -> bool:
    """Fill a row of `records` for each word, from the list and the vocabulary at these addresses, if all are str."""
    for index in range(len(records)):
        word = PyList_GetItem(words, index)
        if _kind_of(word, at(addresses, 0)) != _TEXT:
            return False
        pair = PyDict_GetItem(vocabulary, word)
        records[index, 0] = pair != 0
        records[index, 1] = PyBytes_AsString(pair)[0] if pair else 0
        records[index, 2] = ONE_BITS
    return True
