"""Russian time expressions, and their values."""

from typing import TYPE_CHECKING

from crfkit import lazy_exports

if TYPE_CHECKING:
    from crfkit_ru.time.finder import TimeFinder, TimeSpan, find_times

__all__ = ["TimeFinder", "TimeSpan", "find_times"]

__getattr__ = lazy_exports(__name__, {"crfkit_ru.time.finder": __all__})
