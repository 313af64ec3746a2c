"""The spelling that the generic tasks see."""

import re
import unicodedata

# Only on Cyrillic vowels: elsewhere an acute accent makes another letter.
_STRESS = re.compile("(?<=[аеёиоуыэюяіїє])\u0301", re.IGNORECASE)
_PLAIN = str.maketrans("ёЁ", "еЕ", "\u00ad")


def fold(token: str) -> str:
    """NFKC, without the marks that writers put in or leave out at will: stress, the dots of ё and soft hyphens."""
    return _STRESS.sub("", unicodedata.normalize("NFKC", token)).translate(_PLAIN) or token
