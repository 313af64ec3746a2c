"""The one reader of dictionaries, for `--lexicon` and `add_words`. It takes jieba's, HanLP's and LAC's, and CSV."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from crfkit import CrfkitError
from crfkit_lexicons.zh import jieba_entries
from crfkit_zh.files import read_lines
from crfkit_zh.script import simplify
from crfkit_zh.tags import LAC_TYPES, PARTS_OF_SPEECH
from crfkit_zh.text import HAN, key_of, keys_of, without_gaps

MAX_WORD_LENGTH = 64
MAX_TAGS = 1000
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_COUNT = re.compile(r"\d{1,18}")
_DECIMAL = re.compile(r"[-+]?\d*\.\d+(?:e[-+]?\d+)?")
_LATIN_TAG = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
_DELIMITER = re.compile(r"(?<=.)(?<![A-Za-z](?=, [A-Za-z]))[,;]")  # not the comma of `Apple, Inc.`
_HEADINGS = {"word", "words", "term", "name", "text", "entity", "词", "词语", "词条", "名称", "实体"}
_REPEATS_OF_A_TAG = 3

# What may follow a word, as the kinds of its pieces: C is a count, T a known tag, L another Latin word and H a piece
# that ends in a Han character. An L is a tag only after a count or an H, so that `New York` stays whole.
_AFTER_WORD = re.compile(r"(?<=.)(?:(?:TC)+|C[TL]|T|C|(?<=H)L(?:C[TL])*C?)$")


class Entry(NamedTuple):
    """What a dictionary says about a word. The tag is in lower case."""

    frequency: int = 0
    tag: str = ""


def read_word_list(name: str, *, simplified: bool) -> dict[str, Entry]:
    """The entries of a file, or of jieba's dictionary, by key."""
    if name == "jieba":
        words, counts, tags = jieba_entries()
        return dict(zip(keys_of(words), map(Entry, counts, tags), strict=True))
    entries = read_entries(read_lines(Path(name)), f"{name}:", simplified=simplified)
    if not entries:
        raise CrfkitError(f"{name}: there are no words in it; write one on each line")
    if len(file_tags := {entry.tag for entry in entries.values()}) > MAX_TAGS:
        raise CrfkitError(f"{name}: {len(file_tags):,} tags are past the limit of {MAX_TAGS:,}; keep only the words")
    return entries


def read_entries(
    lines: Iterable[tuple[int, str]], source: str, *, simplified: bool, model_tags: Collection[str] = ()
) -> dict[str, Entry]:
    """The entries of numbered lines, by key. Errors start with `source` and the line's number."""
    known_tags = PARTS_OF_SPEECH | LAC_TYPES | set(model_tags)
    words: list[str] = []
    entries: list[Entry] = []
    endings: Counter[str] = Counter()
    for index, (number, line) in enumerate(lines):
        try:
            for word, fields in _split_line(line.translate(_HALF_WIDTH).strip("\ufeff").strip(), known_tags):
                if index == 0 and fields and word.lower() in _HEADINGS and not any(map(_COUNT.fullmatch, fields)):
                    continue
                _check_ending(word, endings)
                words.append(_word_key(word))
                entries.append(_entry(fields))
        except CrfkitError as error:
            raise CrfkitError(f"{source}{number}: in {line.strip()!r:.40}, {error}") from None
    if simplified and words:
        words = simplify("\n".join(words)).split("\n")  # together, so that a traditional list is converted whole
    return merge({}, zip(words, entries, strict=True))


def merge(earlier: dict[str, Entry], later: Iterable[tuple[str, Entry]]) -> dict[str, Entry]:
    """Update `earlier`. A later entry keeps the earlier one's count or tag where it has none."""
    for word, entry in later:
        old = earlier.get(word)
        earlier[word] = Entry(entry.frequency or old.frequency, entry.tag or old.tag) if old else entry
    return earlier


def _split_line(line: str, known_tags: Collection[str]) -> Iterator[tuple[str, list[str]]]:
    """Each word of a line, with the counts and tags that follow it."""
    if not line:
        return
    cells = _cells(line)
    if len(cells) > 1:
        yield cells[0], [field.removesuffix(".0") for field in " ".join(cells[1:]).split()]  # as pandas writes counts
        return
    pieces = cells[0].split() if cells else []
    slashed = [piece.rpartition("/") for piece in pieces]
    if len(pieces) > 1 and all(_is_tag_after(word, tag, known_tags) for word, _, tag in slashed):
        yield from ((word, [tag]) for word, _, tag in slashed)  # LAC's `花/n 开/v`
    elif pieces:
        pieces = [
            part
            for piece, (word, _, tag) in zip(pieces, slashed, strict=True)
            for part in ((word, tag) if _is_tag_after(word, tag, known_tags) else (piece,))
        ]
        after_word = _AFTER_WORD.search("".join(_kind(piece, known_tags) for piece in pieces))
        end = after_word.start() if after_word else len(pieces)
        yield " ".join(pieces[:end]).rstrip(",") or ",", pieces[end:]


def _cells(line: str) -> list[str]:
    """The cells that are not empty, if tabs, commas or semicolons separate any. Otherwise the line alone."""
    delimiter = "\t" if "\t" in line else found.group() if (found := _DELIMITER.search(line)) else ""
    if not delimiter and not line[0] == line[-1] == '"':
        return [line]
    try:
        cells = next(csv.reader([line], delimiter=delimiter or "\t", skipinitialspace=True, strict=True))
    except csv.Error:  # a quotation mark that is part of the word
        cells = line.split(delimiter or "\t")
    return [cell.strip() for cell in cells if cell.strip()]


def _is_tag_after(word: str, tag: str, known_tags: Collection[str]) -> bool:
    return bool(word) and (tag in known_tags or bool(HAN.match(word[-1]) and _LATIN_TAG.fullmatch(tag)))


def _kind(piece: str, known_tags: Collection[str]) -> str:
    if _COUNT.fullmatch(piece):
        return "C"
    if piece in known_tags:
        return "T"
    if _LATIN_TAG.fullmatch(piece):
        return "L"
    return "H" if HAN.match(piece[-1]) else "?"


def _check_ending(word: str, endings: Counter[str]) -> None:
    """Refuse what would otherwise be glued to the word unnoticed."""
    *pieces, last = word.split()
    if pieces and _DECIMAL.fullmatch(last) and (HAN.match(pieces[-1][-1]) or _DECIMAL.fullmatch(pieces[-1])):
        raise CrfkitError("a count must be a whole number; a file of vectors goes in --word-vectors")
    if pieces and HAN.match(last):
        endings[last] += 1
        if endings[last] == _REPEATS_OF_A_TAG:
            raise CrfkitError(f"{last!r} may be a tag or part of the word; put a tab before it, or remove the space")


def _word_key(word: str) -> str:
    word = without_gaps(unicodedata.normalize("NFC", word))
    if not 0 < len(word) <= MAX_WORD_LENGTH:
        raise CrfkitError(f"the word is empty or past the limit of {MAX_WORD_LENGTH} characters; give single words")
    return key_of(word)


def _entry(fields: list[str]) -> Entry:
    counts = [int(field) for field in fields if _COUNT.fullmatch(field)]
    tags = [field.lower() for field in fields if not _COUNT.fullmatch(field)]
    if any(map(_DECIMAL.fullmatch, tags)):
        raise CrfkitError("a count must be a whole number; a file of vectors goes in --word-vectors")
    if len(fields) > 2 and len(tags) == len(counts):  # HanLP gives each of a word's tags with its count
        return Entry(sum(counts), tags[counts.index(max(counts))])
    if len(tags) > 1 or len(counts) > 1:
        raise CrfkitError("expected a word, then perhaps a count and a tag; write one word on each line")
    return Entry(sum(counts), "".join(tags))
