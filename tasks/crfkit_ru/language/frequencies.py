"""How common a spelling is in a large corpus, which tells Невада from Невад where the dictionary knows neither.

The table holds the dictionary's lemmas and the words that it lacks. `crfkit_ru.rebuild` makes it from wordfreq.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from crfkit import write_then_rename
from crfkit_ru.language.dictionary import lemma_at, look_up

TABLE = Path(__file__).parent.parent / "ready" / "words" / "frequencies.npz"
LEAST_ZIPF = 1.2  # about once in 60 million words
LEVELS_PER_DECADE = 4
_RUSSIAN = re.compile("[а-я]{3,}")
_ENDING = re.compile("(.{2,}?)(ом|ем|ой|ей|[аяуюеыиьйо])?")
# The endings that tell the declensions apart, each with its soft twin.
_ENDINGS = {
    "": ("", "ь", "й"),
    "а": "ая",
    "у": "ую",
    "е": "е",
    "ы": "ыи",
    "о": "о",
    "ом": ("ом", "ем"),
    "ой": ("ой", "ей"),
}


@cache
def _table() -> tuple[memoryview, bytes]:
    with np.load(TABLE) as arrays:
        return np.cumsum(arrays["gaps"], dtype=np.uint32).data, arrays["levels"].tobytes()


def level(word: str) -> int:
    """The logarithm of a folded lower-case word's frequency, from 1 up; 0 if the table lacks the word."""
    keys, levels = _table()
    key = crc32(word.encode(errors="replace"))
    at = bisect_left(keys, key)
    return levels[at] if at < len(keys) and keys[at] == key else 0


def declension(word: str) -> tuple[str, str, str]:
    """The word's ending, the commonest ending of its stem, and how the instrumental case is written, if it is."""
    if not (parts := _ENDING.fullmatch(word)):
        return "", "unseen", ""
    levels = {name: max(level(parts[1] + ending) for ending in endings) for name, endings in _ENDINGS.items()}
    commonest = max(levels, key=levels.__getitem__)
    instrumental = "" if levels["ом"] == levels["ой"] else "ом" if levels["ом"] > levels["ой"] else "ой"
    return parts[2] or "", commonest if levels[commonest] else "unseen", instrumental


def save_table(zipfs: Mapping[str, float]) -> None:
    """Writes the table from each folded word's Zipf frequency, which is the decimal logarithm of its uses a billion."""
    levels: dict[int, int] = {}
    for word, zipf in zipfs.items():
        if zipf >= LEAST_ZIPF and _RUSSIAN.fullmatch(word):
            entries = look_up(word)
            if not entries or any(lemma_at(place).replace("ё", "е") == word for _, _, place in entries):
                levels[crc32(word.encode())] = 1 + int((zipf - LEAST_ZIPF) * LEVELS_PER_DECADE)
    keys = sorted(levels)
    gaps = np.diff(keys, prepend=0).astype(np.uint32)
    with write_then_rename(TABLE) as path, path.open("wb") as file:
        np.savez_compressed(file, gaps=gaps, levels=np.array([levels[key] for key in keys], np.uint8))
