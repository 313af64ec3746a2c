"""The spelling that the generic tasks see."""

import re
import unicodedata

# Only on Cyrillic vowels: elsewhere an acute accent makes another letter.
_STRESS = re.compile("(?<=[аеёиоуыэюяіїє])\u0301", re.IGNORECASE)
_PLAIN = str.maketrans("ёЁ", "еЕ", "\u00ad")
_MARKS = frozenset("ёЁ\u00ad\u0301")  # most tokens have none, and are done at once


def fold(token: str) -> str:
    """NFKC, without the marks that writers put in or leave out at will: stress, the dots of ё and soft hyphens."""
    normal = unicodedata.normalize("NFKC", token)
    return normal if _MARKS.isdisjoint(normal) else _STRESS.sub("", normal).translate(_PLAIN) or token
