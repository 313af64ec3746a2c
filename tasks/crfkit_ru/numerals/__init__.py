"""Russian numbers read aloud in the right grammatical form."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crfkit_ru.numerals.normalizer import Normalized, Normalizer, Reading, normalize

__all__ = ["Normalized", "Normalizer", "Reading", "normalize"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `crfkit --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.normalizer"), name)
