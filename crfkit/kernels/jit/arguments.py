"""The Python side of a call to a kernel. `python_entry` compiles the other side."""

import ctypes
import pickle
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from crfkit.kernels.jit.machine_code import keep_forever

Entry = Callable[[tuple[Any, ...]], Any]  # returns NotImplemented if the arguments have other types than it expects

# An entry is given a table of addresses: four fixed ones, and then the types that `_expected_types` lists.
KERNEL, RAISE_ERROR, NOT_IMPLEMENTED, NONE, FIRST_TYPE = range(5)

_ONE_ARGUMENT = 0x0008  # METH_O
_new_builtin = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def describe(value: Any) -> str:
    """The machine types of an argument. Arguments with one description run the same code."""
    if isinstance(value, tuple):
        return f"{getattr(value, '_fields', '')}({', '.join(map(describe, value))})"
    if isinstance(value, np.ndarray) and value.dtype.isnative and value.dtype.kind in "biuf":
        return f"{value.dtype.str}[{value.ndim}{'' if value.flags.c_contiguous else ' strided'}]"
    if isinstance(value, int | float | np.bool_ | np.integer | np.floating):
        return scalar_dtype(value).str
    raise TypeError(f"a kernel takes numbers, arrays of numbers and tuples of these, but got {value!r:.60}")


def scalar_dtype(value: Any) -> np.dtype:
    if isinstance(value, np.generic):
        return value.dtype
    return np.dtype(np.bool_ if isinstance(value, bool) else np.int64 if isinstance(value, int) else np.float64)


def make_entry(entry_address: int, kernel_address: int, arguments: tuple[Any, ...]) -> Entry:
    """A built-in function that runs the kernel on arguments of exactly these types."""
    objects = [_raise_error, NotImplemented, None, *_expected_types(arguments)]
    table = np.array([kernel_address, *map(id, objects)], np.uintp).tobytes()
    definition = _MethodDefinition(b"kernel", entry_address, _ONE_ARGUMENT, None)
    keep_forever((objects, definition))
    return _new_builtin(ctypes.addressof(definition), table, None)


def _expected_types(value: Any) -> Iterator[type]:
    yield type(value)
    if isinstance(value, np.ndarray):
        yield value.dtype.type
    elif isinstance(value, tuple):
        for item in value:
            yield from _expected_types(item)


def _raise_error(pickled: bytes) -> None:
    """numba compiles a `raise` statement to the pickle of its exception."""
    error_class, arguments, _ = pickle.loads(pickled)
    raise error_class(*arguments)
