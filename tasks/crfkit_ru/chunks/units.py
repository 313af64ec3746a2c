"""Runs of tokens that no phrase may cut: a number written in groups, and a noun with its quoted name."""

import re
from collections.abc import Iterator, Sequence

from crfkit_ru.chunks.phrases import OPENING_QUOTES

LONGEST_NAME = 8
_CLOSING_QUOTES = frozenset({"»", "“", "”", '"'})
_FIRST_GROUP = re.compile("[0-9]{1,3}")
_GROUP = re.compile("[0-9]{3}(?:,[0-9]+)?")


def continuations(tokens: Sequence[str], tags: Sequence[str]) -> Iterator[int]:
    """The positions of the tokens that stay in one phrase with the token before."""
    at = 1
    while at < len(tokens):
        if _GROUP.fullmatch(tokens[at]) and _FIRST_GROUP.fullmatch(tokens[at - 1]):
            yield at
        elif tokens[at] in OPENING_QUOTES and _takes_a_name(tokens[at - 1], tags[at - 1]):
            quoted = tokens[at + 1 : at + 2 + LONGEST_NAME]
            size = next((index for index, token in enumerate(quoted) if token in _CLOSING_QUOTES), 0)
            if size and not quoted[0][:1].islower():
                yield from range(at, at + size + 2)
                at += size + 1
        at += 1


def _takes_a_name(token: str, tag: str) -> bool:
    """A common noun, or an abbreviation such as ООО."""
    return tag.startswith("NOUN") or (len(token) > 1 and token.isupper() and tag.startswith(("PROPN", "X")))
