"""Russian numbers read aloud in the right grammatical form."""

from typing import TYPE_CHECKING

from crfkit import lazy_exports

if TYPE_CHECKING:
    from crfkit_ru.numerals.normalizer import Normalized, Normalizer, Reading, normalize

__all__ = ["Normalized", "Normalizer", "Reading", "normalize"]

__getattr__ = lazy_exports(
    __name__, {"crfkit_ru.numerals.normalizer": ["Normalized", "Normalizer", "Reading", "normalize"]}
)
