"""word2vec's text and binary files. fastText's `.vec` and GloVe's files are of the text kind."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit import CrfkitError
from crfkit_zh.files import not_utf8, open_bytes
from crfkit_zh.vectors.table import Vectors

MAX_COLUMNS = 4096
_LONGEST_LINE = 1 << 18
_HEADER = re.compile(rb"\s*(\d{1,10})\s+(\d{1,10})\s*")
_TEXT_ROW = re.compile(rb"\S*[ \t]+[-+.,\w \t]+\s*")
_KINDS = "expected word2vec text or binary, or fastText's .vec"

Rows = Iterator[tuple[bytes, NDArray[np.float32]]]


def read_word2vec(path: Path) -> Vectors:
    words = []
    values = bytearray()
    seen = broken = 0
    with open_bytes(path) as file:
        count, rows = _rows(file, path)
        for word, vector in rows:
            seen += 1
            try:
                words.append(word.decode())
            except UnicodeDecodeError:  # word2vec cuts a long word off, even in the middle of a character
                broken += 1
            else:
                values += vector.tobytes()
    if broken > max(1, seen // 100) or (broken and not words):
        raise not_utf8(path)
    if count not in (None, seen):
        raise CrfkitError(f"{path}: the header promises {count:,} vectors, but there are {seen:,}; get the whole file")
    if not words:
        raise CrfkitError(f"{path}: there are no vectors in it; {_KINDS}")
    table = np.frombuffer(values, np.float32).reshape(len(words), -1)
    if len(not_finite := np.flatnonzero(~np.isfinite(table).all(axis=1))):
        raise CrfkitError(f"{path}: the vector of {words[not_finite[0]]!r} is not finite; remove it")
    return Vectors.of(words, range(len(words)), table)


def _rows(file: Any, path: Path) -> tuple[int | None, Rows]:
    """How many rows the header promises, if there is one, and the rows."""
    first = file.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise not_utf8(path)
    if not (header := _HEADER.fullmatch(first)):
        return None, _text_rows(enumerate(chain([first], file), 1), None, path)
    count, columns = map(int, header.groups())
    if not 0 < columns <= MAX_COLUMNS:
        raise CrfkitError(f"{path}:1: vectors may have 1 to {MAX_COLUMNS:,} values, not {columns:,}; check the header")
    second = file.readline(_LONGEST_LINE)
    # The bytes of a binary row can hold a line break, but do not spell several numbers before it.
    if _TEXT_ROW.fullmatch(second) and len(second.split()) > min(columns, 2):
        return count, _text_rows(enumerate(chain([second], file), 2), columns, path)
    return count, _binary_rows(second + file.read(), columns, path)


def _text_rows(lines: Iterable[tuple[int, bytes]], columns: int | None, path: Path) -> Rows:
    for number, line in lines:
        if not (fields := line.split()):
            continue
        columns = columns or len(fields) - 1
        if len(fields) == columns and line[:1].isspace():  # the word is itself a space
            fields.insert(0, b" ")
        try:
            vector = np.array(list(map(float, fields[1:])), np.float32)
        except ValueError:
            vector = _after_phrase(fields, columns)
            fields[0] = b"".join(fields[:-columns])
        if not 0 < len(vector) == columns <= MAX_COLUMNS:
            raise CrfkitError(f"{path}:{number}: this is not a word and {columns or 'its'} numbers; {_KINDS}")
        yield fields[0], vector


def _after_phrase(fields: list[bytes], columns: int) -> NDArray[np.float32]:
    """The vector of a word that has spaces in it, or an empty one."""
    try:
        return np.array(list(map(float, fields[1:][-columns:])), np.float32)
    except ValueError:
        return np.zeros(0, np.float32)


def _binary_rows(data: bytes, columns: int, path: Path) -> Rows:
    position = 0
    end = len(data.rstrip(b"\n"))
    while position < end:
        start = data.find(b" ", position) + 1
        if not start or start + 4 * columns > len(data):
            raise CrfkitError(f"{path}: it ends in the middle of a vector; get the whole file ({_KINDS})")
        yield data[position : start - 1].replace(b"\n", b""), np.frombuffer(data, "<f4", columns, start)
        position = start + 4 * columns
