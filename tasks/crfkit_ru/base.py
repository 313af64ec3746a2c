"""What every Russian task has in common."""

from collections.abc import Sequence
from pathlib import Path

from crfkit import Sentence, SparseTask
from crfkit_ru.language import text as russian

READY = Path(__file__).parent / "ready"


class RussianTask(SparseTask):
    """A sparse task that splits text as Russian, and gives every way of typing a word the same labels."""

    def split(self, text: str) -> Sequence[Sentence]:
        return russian.split(text)

    def keeps_hyphen(self, before: str, after: str) -> bool:
        """The dictionary decides, and where it knows neither spelling, the letters' case does."""
        known = russian.is_hyphenated(before, after)
        return super().keeps_hyphen(before, after) if known is None else known

    def fold(self, token: str) -> str:
        return russian.fold(token)
