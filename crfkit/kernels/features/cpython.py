"""Reads feature dicts and words straight from the interpreter, several times sooner than Python can loop over them.

Objects go by address, and only through functions of CPython's stable ABI. The readers hold the GIL and touch only
types that run no Python code, so nothing can change under them. They leave every other object to their callers.
"""

import numpy as np
from numba import types
from numpy.typing import NDArray

from crfkit.kernels.features.expand import ONE, Floats, Int32s, Int64s, Prints, mix
from crfkit.kernels.jit.compile import _compile, inner, kernel

CodePoints = NDArray[np.uint32]

_WORD = types.intp  # an address or a Py_ssize_t
_list_size = types.ExternalFunction("PyList_Size", _WORD(_WORD))
_list_item = types.ExternalFunction("PyList_GetItem", _WORD(_WORD, _WORD))
_dict_next = types.ExternalFunction("PyDict_Next", types.intc(_WORD, _WORD, _WORD, _WORD))
_dict_item = types.ExternalFunction("PyDict_GetItem", _WORD(_WORD, _WORD))
_bytes_data = types.ExternalFunction("PyBytes_AsString", types.CPointer(types.int32)(_WORD))
_text_size = types.ExternalFunction("PyUnicode_GetLength", _WORD(_WORD))
_text_copy = types.ExternalFunction("PyUnicode_AsUCS4", _WORD(_WORD, _WORD, _WORD, types.intc))
_as_float = types.ExternalFunction("PyFloat_AsDouble", types.float64(_WORD))
_new_type_reference = types.ExternalFunction("PyObject_Type", _WORD(_WORD))
_release = types.ExternalFunction("Py_DecRef", types.void(_WORD))
_error = types.ExternalFunction("PyErr_Occurred", _WORD())
_clear_error = types.ExternalFunction("PyErr_Clear", types.void())

# The kernel takes these as an argument: addresses change from run to run, and compiled code is kept.
_TYPES = (dict, list, str, np.str_, bool, float, int, np.float32, np.float64, np.int64, np.int32, np.bool_)
TYPE_ADDRESSES = np.array([id(kind) for kind in _TYPES], np.intp)
_DICT, _LIST, _TEXT, _NUMPY_TEXT, _FIRST_NUMBER, _OTHER = 0, 1, 2, 3, 4, -1
_LARGEST, _COLON = float(np.finfo(np.float32).max), ord(":")


@inner
def _kind(thing: int, known: Int64s) -> int:
    own = _new_type_reference(thing)
    _release(own)
    for kind in range(len(known)):
        if known[kind] == own:
            return _TEXT if kind == _NUMPY_TEXT else kind
    return _OTHER


@inner
def _append(string: int, text: CodePoints, end: int) -> int:
    """Copy a str to `text[end:]` if it fits, and return the new end even if not."""
    size = _text_size(string)
    if end + size <= len(text):
        _text_copy(string, np.intp(text.ctypes.data) + 4 * end, size, np.intc(0))
    return end + size


@inner
def _number(thing: int) -> float:
    value = _as_float(thing)
    if value == -1 and _error():  # an int too large for a float
        _clear_error()
        return np.nan
    return value


@_compile  # unlike @kernel, it keeps the GIL
def copy_items(
    items: int,
    known: Int64s,
    cursor: Int64s,
    bounds: Int64s,
    odd: NDArray[np.bool_],
    text: CodePoints,
    ends: Int64s,
    values: Floats,
) -> tuple[int, int, bool]:
    """Copy the attributes of the list at the address `items`: names to `text` and `ends`, and `values`.

    An item is `odd` unless it is a list of strings, or a dict from strings to strings and finite numbers.
    `cursor` is room for three addresses. Returns the counts of names and of code points, even if they do not fit,
    and whether any value differs from 1.
    """
    count, end, weighted = 0, 0, False
    at, step = np.intp(cursor.ctypes.data), cursor.itemsize
    bounds[0] = 0
    for index in range(len(odd)):
        item = _list_item(items, index)
        kind = _kind(item, known)
        odd[index], cursor[0] = kind != _DICT and kind != _LIST, 0
        while not odd[index]:
            if kind == _DICT:
                if not _dict_next(item, at, at + step, at + 2 * step):
                    break
            elif cursor[0] < _list_size(item):
                cursor[1] = _list_item(item, cursor[0])
                cursor[0] += 1
            else:
                break
            if _kind(cursor[1], known) != _TEXT:
                odd[index] = True
                break
            end, value = _append(cursor[1], text, end), 1.0
            if kind == _DICT:
                value_kind = _kind(cursor[2], known)
                if value_kind == _TEXT:
                    if end < len(text):
                        text[end] = _COLON
                    end = _append(cursor[2], text, end + 1)
                else:
                    value = _number(cursor[2]) if value_kind >= _FIRST_NUMBER else np.nan
                    odd[index] = not abs(value) <= _LARGEST
                    weighted |= value != 1
            if count < len(ends):
                ends[count], values[count] = end, value
            count += 1
        bounds[index + 1] = count
    return count, end, weighted


@_compile
def look_up_words(words: int, pairs: int, known: Int64s, records: Int32s) -> bool:
    """Fill a row of `records` for each word, from the list and vocabulary at these addresses, if all are str."""
    for index in range(len(records)):
        word = _list_item(words, index)
        if _kind(word, known) != _TEXT:
            return False
        pair = _dict_item(pairs, word)
        records[index, 0], records[index, 1], records[index, 2] = pair != 0, _bytes_data(pair)[0] if pair else 0, ONE
    return True


@kernel
def fingerprint_names(text: CodePoints, ends: Int64s, prints: Prints) -> None:
    """A fingerprint for each name. A code point has 21 bits, so three go into each step."""
    at = 0
    for name in range(len(ends)):
        end = ends[name]
        fingerprint = mix(np.uint64(end - at + 1))
        while at < end:
            # Past its end, a name repeats its last code point; the length tells such names apart.
            first, second, third = text[at], text[min(at + 1, end - 1)], text[min(at + 2, end - 1)]
            fingerprint = mix(fingerprint + np.uint64(np.int64(first) | np.int64(second) << 21 | np.int64(third) << 42))
            at += 3
        prints[name], at = fingerprint, end
