"""A long text in pieces that are read one by one, so that memory does not grow with the length of a line."""

import re
from collections.abc import Iterator

from crfkit_ru.numerals.text.markup import TAG

PIECE = 4000  # characters
# Where to cut, from the place that changes no reading to the one that may.
_CUTS = [
    re.compile(pattern)
    for pattern in (
        r"\n\s*\n|[.!?]\s*\n",
        r"[а-яё]{5}[.!?…]+ (?=[А-ЯЁ])",
        r"\n",
        r"[;!?] |[^\W\d]{4}[.,] ",
        r"[^\W\d]{4} (?=[^\W\d]{4,} [^\W\d])",
        r"[.,] (?=\d)",
        r"\s(?=\D)",
        r"\s(?!\d{3}\b)",
        r"\W",
    )
]


def pieces(text: str) -> Iterator[tuple[int, str]]:
    """Each piece with its offset. There is always one, and no cut falls inside a tag."""
    start = 0
    while len(text) - start > PIECE:
        end = _cut(text, start + PIECE // 2, start + PIECE)
        if "<" in text[start:end]:
            tags = TAG.finditer(text, start, end + PIECE)
            end = next((tag.end() for tag in tags if tag.start() < end < tag.end()), end)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def _cut(text: str, first: int, last: int) -> int:
    return next((found.end() for pattern in _CUTS if (found := pattern.search(text, first, last))), last)
