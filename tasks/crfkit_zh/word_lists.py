"""Lexicon files: a word a line, then perhaps its count and its tag, as in jieba's dictionaries."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from crfkit import CrfkitError
from crfkit_lexicons.zh import jieba_entries
from crfkit_zh.files import read_lines
from crfkit_zh.text import HAN, key_of, keys_of

MAX_WORD_LENGTH = 64
MAX_TAGS = 1000
_ENTRY = re.compile(r'"?(.[^\s,;"]*)"?(?:[\s,;]+"?(\d{1,18})"?)?(?:[\s,;]+"?([A-Za-z][\w.-]*)"?)?[\s,;]*')


class Entry(NamedTuple):
    frequency: int = 0
    tag: str = ""


def read_word_lists(names: Iterable[str]) -> dict[str, Entry]:
    """Entries by their key. A later list overrules an earlier one."""
    entries: dict[str, Entry] = {}
    for name in names:
        own = _read_jieba() if name == "jieba" else _read_file(Path(name))
        entries.update({key: entry for key, entry in own.items() if entry != Entry() or key not in entries})
    if len(tags := {entry.tag for entry in entries.values()}) > MAX_TAGS:
        raise CrfkitError(f"the lexicon has {len(tags):,} tags, past the limit of {MAX_TAGS:,}; keep the words alone")
    return entries


def _read_jieba() -> dict[str, Entry]:
    words, counts, tags = jieba_entries()
    return dict(zip(keys_of(words), map(Entry, counts, tags), strict=True))


def _read_file(path: Path) -> dict[str, Entry]:
    entries = {}
    for number, line in read_lines(path):
        fields = _ENTRY.fullmatch(line)
        # In `New York`, the second word is no tag.
        if fields is None or (line.isascii() and line == f"{fields[1]} {fields[3]}"):
            raise CrfkitError(
                f"{path}:{number}: expected a word without spaces, then perhaps a count and a tag, but got "
                f"{line!r:.40}; a file of vectors goes in --word-vectors"
            )
        entries[word_key(fields[1], f"{path}:{number}: ")] = Entry(int(fields[2] or 0), (fields[3] or "").lower())
    if not entries:
        raise CrfkitError(f"{path}: there are no words in it; write one a line")
    return entries


def word_key(word: str, where: str = "") -> str:
    if len(word) > MAX_WORD_LENGTH:
        raise CrfkitError(f"{where}{word!r:.20} is past the limit of {MAX_WORD_LENGTH} characters; give single words")
    return key_of(unicodedata.normalize("NFC", word))


def added_word(line: str, tags: Sequence[str]) -> tuple[str, str]:
    """The key and tag of a word for a trained model, written as in a lexicon file or, like `New York`, with spaces."""
    fields = _ENTRY.fullmatch(line.strip())
    if fields is None or (fields[3] and fields[3] not in tags and not fields[2] and not HAN.search(fields[1])):
        return word_key("".join(line.split())), ""  # text has no spaces either by the time that it is matched
    if fields[3] and fields[3] not in tags and any(tags):
        raise CrfkitError(
            f"in {line!r:.40}, {fields[3]!r:.20} is no tag of this lexicon; leave out the space if it is part of "
            f"the word, or choose from: {' '.join(tags[1:61])}"
        )
    return word_key(fields[1]), fields[3] if fields[3] in tags else ""
