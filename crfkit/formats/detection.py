"""Telling a file's format from its name and first lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from crfkit.formats.cells import OPEN, mostly_span_cells
from crfkit.formats.column_layout import DOCUMENT_START, is_row, split_fields
from crfkit.formats.conllu import WORD_ID
from crfkit.formats.csv_table import find_header
from crfkit.formats.roles import given_order
from crfkit.formats.source import SUFFIXES, Source

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 500, 200_000
_CONLLU_COMMENT = re.compile(r"# *(?:sent_id|text|newdoc|newpar|generator|weight)\b(?: id)? *(?:=|$)")
_FIRST_LABEL = re.compile(r"[BIS]-[^\W\d]\S*|U-[A-Z]{2}\S*")  # not as in vitamin B-12 or a U-turn
_TAG = re.compile(r"[^a-zа-яё\s]{1,12}(?:[|=:+_-]\S*)?")


class Opened(NamedTuple):
    format: str
    sample: list[tuple[int, str]]
    lines: Iterator[tuple[int, str]]  # all of them, the sample's too


def detect_format(source: Source) -> str:
    """One of text, conll, conllu, jsonl, csv and brat."""
    if source.is_stream and not source.format and source.suffix not in SUFFIXES:
        raise source.error(None, "a pipe can be read only once; say what it holds with --input-format")
    return source.format or (SUFFIXES[source.suffix] if source.is_stream else open_source(source).format)


def open_source(source: Source, answering: bool = False) -> Opened:
    """With `answering`, a pipe is read no further than its first record, whose writer may be awaiting the result."""
    named = source.format or SUFFIXES.get(source.suffix)
    if named == "brat" or (named is None and source.path is not None and source.path.is_dir()):
        return Opened("brat", [], iter(()))
    lines = source.lines()
    if named not in (None, "conll"):
        return Opened(named, [], lines)
    sample = _sample(lines, answering and source.is_stream, source.format is not None or bool(given_order(source)))
    found = source.format or _by_content(source, sample, named)
    return Opened(found, sample, chain(sample, lines))


def _sample(lines: Iterator[tuple[int, str]], brief: bool, is_corpus: bool) -> list[tuple[int, str]]:
    sample, size, has_rows = [], 0, False
    for number, line in lines:
        sample.append((number, line))
        size += len(line)
        if len(sample) >= _SAMPLE_LINES or size >= _SAMPLE_CHARACTERS:
            break
        if brief and not line.strip() and has_rows:
            break
        if brief and line.strip() and not (is_corpus or has_rows or _may_open_corpus(line)):
            break
        has_rows = has_rows or is_row(line)
    return sample


def _may_open_corpus(line: str) -> bool:
    if line.startswith(DOCUMENT_START) or _CONLLU_COMMENT.match(line) or _is_conllu_row(line):
        return True
    fields = split_fields(line)
    if "\t" in line:
        return " " not in line.strip()
    if fields[1:] == [OPEN]:
        return True
    return 1 < len(fields) < 5 and (fields[-1] == "O" or bool(_FIRST_LABEL.fullmatch(fields[-1])))


def _by_content(source: Source, sample: list[tuple[int, str]], named: str | None) -> str:
    rows = [line for _, line in sample if is_row(line)]
    if rows and _is_json_object(rows[0]):
        return "jsonl"
    if rows and _is_conllu_row(rows[0]) and not (source.columns and "token" in source.columns):
        return "conllu"
    if _is_table(source, sample, named):
        return "csv"
    starts_document = any(line.startswith(DOCUMENT_START) for _, line in sample)
    has_gaps = any(not line.strip() for _, line in sample)
    return "conll" if named or given_order(source) or starts_document or _are_columns(rows, has_gaps) else "text"


def _is_json_object(line: str) -> bool:
    try:
        return line.lstrip().startswith("{") and bool(json.loads(line))
    except (ValueError, RecursionError):
        return line.lstrip().startswith('{"')


def _is_conllu_row(line: str) -> bool:
    fields = line.strip().split("\t" if "\t" in line else None)
    return len(fields) == 10 and WORD_ID.fullmatch(fields[0]) is not None and ("\t" in line or "_" in fields)


def _is_table(source: Source, sample: list[tuple[int, str]], named: str | None) -> bool:
    """Tab-separated tokens with blank lines between sentences are a column file, header or not."""
    if source.columns and "sentence" in source.columns:
        return True
    if (header := find_header(source, sample)) is None:
        return False
    number, delimiter, roles = header
    if "token" in roles:
        return "sentence" in roles or (delimiter != "\t" and "label" in roles)
    cells = sample[number - 1][1].split(delimiter)
    return named is not None and number == 1 and len(cells) > 1 and not any(map(_TAG.fullmatch, cells))


def _are_columns(lines: list[str], has_gaps: bool) -> bool:
    """Whether nearly all lines have as many fields, and the last ones are like labels."""
    rows = [split_fields(line) for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if width < 2 or 4 * count < 3 * len(rows):
        return False
    last = [row[-1] for row in rows if len(row) == width]
    if all("\t" in line and " " not in line.strip() for line in lines):
        return all(cell.isascii() or len(cell) <= 12 or _TAG.fullmatch(cell) for cell in last)
    if mostly_span_cells(last):
        return (
            width == 2 and bool(_FIRST_LABEL.fullmatch(last[0]))
            if count == 1
            else not all(own[-1].isdigit() for own in last)
        )
    if width == 2 and count > 2 and mostly_span_cells([row[0] for row in rows]) and "O" in {row[0] for row in rows}:
        return True
    # Lines such as "Austin TX" are text, unless blank lines group them or they start in the middle of a sentence.
    if not (has_gaps or any(row[0].islower() for row in rows)):
        return False
    if not all(map(_TAG.fullmatch, last)):
        return has_gaps and count > 20 and 3 * len(set(last)) < count < 4 * len({row[0] for row in rows})
    return count > 2 and sum(cell.isascii() and cell[0].isalpha() for cell in last) > count / 2
