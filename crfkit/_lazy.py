"""Packages whose names are imported on first use, so that `crfkit --help` waits for neither NumPy nor torch."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def lazy_exports(package: str, names_by_module: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """Make a package's `__getattr__`. A module that is listed with no names is exported itself."""
    home = {name: module for module, names in names_by_module.items() for name in names}

    def get_export(name: str) -> Any:
        if name in home:
            return getattr(import_module(home[name]), name)
        if f"{package}.{name}" in names_by_module:
            return import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get_export
