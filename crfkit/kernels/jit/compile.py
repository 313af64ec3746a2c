"""The decorators that turn a function into a kernel. For large ones, see also routines.py."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

from crfkit.kernels.jit.cache import KernelCache

Kernel = Callable[..., Any]


def kernel(function: Kernel) -> Kernel:
    """For calls from Python, during which other threads run, and from other kernels. It cannot create arrays."""
    return _compile(function, nogil=True)


def inner(function: Kernel) -> Kernel:
    """For calls from other kernels only. Having no wrapper for Python, it compiles sooner."""
    return _compile(function, no_cpython_wrapper=True)


def _compile(function: Kernel, **options: bool) -> Kernel:
    dispatcher = njit(function, error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options)
    if Path(function.__code__.co_filename).is_file():  # without the source, a change could not be noticed
        dispatcher._cache = KernelCache(function)
    return dispatcher
