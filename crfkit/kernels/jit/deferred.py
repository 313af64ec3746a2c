"""Modules that import numba, each imported at the first use of one of its names. Use them only inside functions."""

from importlib import import_module
from typing import Any


class _DeferredModule:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # such as the probes of doctest and inspect
            raise AttributeError(name)
        return getattr(import_module(self._module), name)


types: Any = _DeferredModule("numba.core.types")
cgutils: Any = _DeferredModule("numba.core.cgutils")
vector_type: Any = _DeferredModule("crfkit.kernels.jit.vector_type")
