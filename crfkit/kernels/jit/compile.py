"""The decorators that make functions into machine code. Nothing is compiled or loaded until it is first called.

No compiled function checks bounds or can create an array. It names the others as globals of its module.
"""

import ctypes
import os
import threading
from collections.abc import Callable
from functools import update_wrapper
from typing import Any

import llvmlite.binding as llvm

from crfkit.kernels.jit.arguments import Entry, describe, make_entry
from crfkit.kernels.jit.cache import KernelCache
from crfkit.kernels.jit.machine_code import keep_forever, link

Function = Callable[..., Any]

_loading = threading.RLock()  # held while any kernel is compiled or linked


class Kernel:
    """A function that Python calls with positional arguments. It is compiled once for each set of argument types."""

    jit_role = "inner"  # when another kernel calls it

    def __init__(self, function: Function, release_gil: bool) -> None:
        update_wrapper(self, function)
        self._function = function
        self._release_gil = release_gil
        self._cache = KernelCache(function)
        self._addresses: dict[str, list[int]] = {}
        self._entries: tuple[Entry, ...] = ()

    def __call__(self, *arguments: Any) -> Any:
        for entry in self._entries:
            if (result := entry(arguments)) is not NotImplemented:
                return result
        return self._add_entry(arguments)(arguments)

    def __reduce__(self) -> str:
        return self._function.__qualname__  # by name, as a function is pickled

    def _add_entry(self, arguments: tuple[Any, ...]) -> Entry:
        signature = describe(arguments)
        with _loading:
            if signature not in self._addresses:
                self._addresses[signature] = _load(
                    self._cache,
                    signature,
                    lambda compiler: compiler.compile_kernel(self._function, arguments, self._release_gil),
                )
            kernel_address, entry_address = self._addresses[signature]
            entry = make_entry(entry_address, kernel_address, arguments)
            self._entries += (entry,)
        return entry


def kernel(function: Function) -> Function:
    """For calls from Python, during which other threads run, and from other kernels.

    It takes numbers, arrays and tuples of these, and returns None, a number or a tuple of numbers. Nothing stops it
    from writing to a read-only array.
    """
    return Kernel(function, release_gil=True)


def kernel_with_gil(function: Function) -> Function:
    """A kernel that keeps the GIL, so that it can read Python's objects."""
    return Kernel(function, release_gil=False)


def inner(function: Function) -> Function:
    """A small function that is compiled into each kernel that calls it. From Python, it runs as plain Python."""
    return _marked(function, "inner")


def routine(function: Function) -> Function:
    """A large function that kernels call by address.

    numba copies an inner function into each caller and optimises it again there, so deep calls multiply compile time.
    A routine is compiled once, when a running kernel first reaches it: a model without edges never pays for their code.
    Annotate it with int, float, bool, None, NumPy's scalars, the typed pointers, and tuples or named tuples of these.
    """
    address = ctypes.c_void_p()
    cache = KernelCache(function)

    def bind() -> None:
        with _loading:
            if not address.value:
                (address.value,) = _load(cache, "", lambda compiler: compiler.compile_routine(function))

    name = f"{function.__module__}.{function.__name__}"
    llvm.add_symbol(f"{name}.address", ctypes.addressof(address))
    llvm.add_symbol(f"{name}.bind", id(bind))
    keep_forever(bind)
    return _marked(function, "routine")


def intrinsic(function: Function) -> Function:
    """A function that writes LLVM instructions, as for `numba.extending.intrinsic`."""
    return _marked(function, "intrinsic")


def external(function: Function) -> Function:
    """Declares the C function of this name. Annotate it as a routine."""
    return _marked(function, "external")


def _marked(function: Any, role: str) -> Function:
    function.jit_role = role
    return function


def _load(cache: KernelCache, signature: str, build: Function) -> list[int]:
    """The addresses of a function's parts, from the cache if they are there."""
    addresses = [link(code) for code in cache.load(signature) or ()]
    if not addresses or None in addresses:
        from crfkit.kernels.jit import compiler  # only now, since numba takes longer to import than a model to load

        codes = build(compiler)
        cache.save(signature, codes)
        addresses = [link(code) for code in codes]
    if None in addresses:
        raise RuntimeError(f"this process lacks one of a kernel's imports: {[code.imports for code in codes]}")
    return [address for address in addresses if address]


def _replace_lock() -> None:
    global _loading
    _loading = threading.RLock()


if hasattr(os, "register_at_fork"):
    # A fork waits for a thread that is compiling, or the child would inherit numba's and LLVM's locks, held for ever.
    os.register_at_fork(
        before=lambda: _loading.acquire(), after_in_parent=lambda: _loading.release(), after_in_child=_replace_lock
    )
