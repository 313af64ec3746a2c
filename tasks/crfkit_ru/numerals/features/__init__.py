"""What the CRF sees of an expression. Each feature is a string, and a weight ties it to parts of labels."""

from crfkit_ru.numerals.features.lists import link
from crfkit_ru.numerals.features.states import describe

__all__ = ["describe", "link"]
