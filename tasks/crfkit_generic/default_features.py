"""Features that assume no language. A change here needs a new `Generic.version`."""

import unicodedata
from functools import lru_cache
from itertools import groupby
from typing import Any

from crfkit.features import bias, column, word

MAX_CHARACTERS = 24  # past this a token is a URL or the like, and more features of it would tell nothing

_lower = word(str.lower)


def token_features() -> list[Any]:
    shapes = word(shape)
    characters = word(character)
    endings = word(ending)
    suffixes = word(suffix)
    return [
        bias,
        _lower.window(-2, 2),
        (_lower & _lower[1]).window(-1, 0),
        word(spelling),
        shapes.window(-1, 1),
        (shapes & shapes[1]).window(-1, 0),
        shapes[-1] & shapes & shapes[1],
        # Agreement and government show in the endings of neighbours.
        (endings & endings[1]).window(-1, 0),
        [_lower[-1] & suffixes, suffixes & _lower[1]],
        # Where tokens are characters, a word spans several.
        [characters[-2] & characters[-1], characters[-1] & characters[1], characters[1] & characters[2]],
    ]


def column_features(name: str) -> list[Any]:
    cell = column(name)
    return [
        cell.window(-2, 2),
        (cell & cell[1]).window(-2, 1),
        (cell[-1] & cell & cell[1]).window(-1, 1),
        [_lower & neighbour for neighbour in cell.window(-1, 1)],
        [_lower[-1] & cell, _lower[1] & cell],
    ]


def spelling(token: str) -> dict[str, Any]:
    lower = token.lower()
    return {
        "prefix": [lower[:size] for size in range(1, min(len(lower), 5))],
        "suffix": [lower[-size:] for size in range(1, min(len(lower), 6))],
        "inside": [lower[start : start + 3] for start in range(1, min(len(lower) - 3, MAX_CHARACTERS))],
        "length": str(min(len(token), 10)),
    }


def shape(token: str) -> str:
    """`McCoy-2` gives `XxXx-d`."""
    return "".join(kind for kind, _ in groupby(filter(None, map(_kind, token[:MAX_CHARACTERS]))))[:8]


@lru_cache(maxsize=1 << 14)
def _kind(char: str) -> str:
    category = unicodedata.category(char)
    if category == "Lo":  # no case, but a change of script, as from kanji to kana, tells as much
        return unicodedata.name(char, "C")[0].lower()
    return {"Lu": "X", "Ll": "x", "So": "S"}.get(category) or {"N": "d", "M": ""}.get(category[0], char)


def character(token: str) -> str | None:
    return token if len(token) == 1 and token.isalnum() and not token.islower() else None


def ending(token: str) -> str:
    return token.lower()[-2:]


def suffix(token: str) -> str | None:
    return ending(token) if len(token) > 2 else None
