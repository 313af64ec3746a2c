"""What goes into a new lexicon: general dictionaries, the words of the vectors, and the user's lists of names."""

from collections.abc import Sequence
from dataclasses import dataclass

from crfkit import CrfkitError
from crfkit_zh.settings import ZhSettings
from crfkit_zh.text import HAN
from crfkit_zh.vectors import Vectors
from crfkit_zh.word_lists import Entry, merge, read_word_list

LONGEST_NAME_LIST = 100_000  # a longer list is taken for a general dictionary
_LONGEST_VECTOR_WORD = 20


@dataclass(frozen=True)
class Vocabulary:
    """Entries by key. The user's lists are kept apart, because they may have been made from the training data."""

    general: dict[str, Entry]
    listed: dict[str, Entry]

    @classmethod
    def gather(cls, settings: ZhSettings, sources: Sequence[Vectors]) -> "Vocabulary":
        # The Latin words of the vectors are left out, since they would match inside any other Latin word.
        words = (word for source in sources for word in source.rows if len(word) == 1 or HAN.search(word))
        general = dict.fromkeys((word for word in words if len(word) <= _LONGEST_VECTOR_WORD), Entry())
        if sources and not general:
            raise CrfkitError(f"{settings.word_vectors[0]} has no vector for any Chinese word; give another file")
        listed: dict[str, Entry] = {}
        for name in settings.lexicon or (() if sources else ["jieba"]):
            entries = read_word_list(name, simplified=settings.simplify)
            if name == "jieba":
                general |= entries
            else:
                merge(general if len(entries) > LONGEST_NAME_LIST else listed, entries.items())
        return cls(general, listed)

    def entries(self) -> dict[str, Entry]:
        """All the entries. A list overrules the general dictionaries."""
        return merge(dict(self.general), self.listed.items())
