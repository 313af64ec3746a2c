"""Written text with its spoken form: JSONL with spans or whole sentences, and Google's CSV layout."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from crfkit import Source, formats
from crfkit_ru.numerals.chain import Chain, Check
from crfkit_ru.numerals.context.resolve import contexts
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.grammar.speller import is_numeral_word
from crfkit_ru.numerals.learning.gold import Labels, Said, comparable, from_readings, labelled, sayings
from crfkit_ru.numerals.text.passage import Passage

_RECORD = 'a record needs "text" and "spans" with start, end and readings, or "written" and "spoken"'
_GOOGLE = ("sentence_id", "before", "after")
_NOT_SPOKEN = ("<self>", "sil", "")


def read_records(source: Source, finder: Finder) -> Iterator[Chain]:
    for line, record in formats.json_objects(source):
        details = {"origin": source.origin(line), "weight": record.get("weight", 1.0)}
        if type(details["weight"]) not in (int, float):
            raise source.error(line, f'"weight" must be a number, but is {details["weight"]!r:.40}')
        text = record.get("text", record.get("written"))
        if isinstance(text, str) and isinstance(record.get("spans"), list):
            spans = sorted(_said(span, text, source, line) for span in record["spans"] if _is_learned(span))
            yield from_readings(finder.find(text), spans, finder, **details)
        elif isinstance(text, str) and isinstance(record.get("spoken"), str):
            yield from_pair(finder.find(text), record["spoken"], **details)
        else:
            raise source.error(line, _RECORD)


def _is_learned(span: Any) -> bool:
    """The output of `normalize --expand` also has spans that rules alone read."""
    return not isinstance(span, Mapping) or span.get("kind") not in (
        "acronym",
        "latin",
        "symbol",
        "link",
        "markup",
        "dictionary",
    )


def _said(span: Any, text: str, source: Source, line: int) -> Said:
    if not isinstance(span, Mapping):
        raise source.error(line, _RECORD)
    start, end, readings = span.get("start"), span.get("end"), span.get("readings", span.get("reading"))
    readings = [readings] if isinstance(readings, str) else readings
    if not (isinstance(readings, list) and readings and all(isinstance(reading, str) for reading in readings)):
        raise source.error(line, 'a span needs "readings", a list of the right ways to say it, or one "reading"')
    if not (type(start) is int and type(end) is int and 0 <= start < end <= len(text)):
        raise source.error(line, f"the span from {start} to {end} is not within the text's {len(text)} characters")
    if span.get("text", text[start:end]) != text[start:end]:
        raise source.error(line, f"the span {span['text']!r} is not at {start} to {end}; correct the offsets")
    return Said(start, end, readings)


def from_pair(passage: Passage, spoken: str, **details: Any) -> Chain:
    """Align the two by the words that they share. What is left over beside an expression holds its reading."""
    written: list[str | int] = []
    position = 0
    for index, (start, end) in enumerate(passage.offsets()):
        written += [*comparable(passage.text[position:start]).split(), index]
        position = end
    written += comparable(passage.text[position:]).split()
    said = re.sub(r"(?<!дцать )\b(?:одна|одной|одну) (?=тысяч\w* \w+(?:сот|ста))", "", comparable(spoken)).split()
    known: list[Labels | None] = [None] * len(passage.expressions)
    for _, first, last, start, end in SequenceMatcher(None, written, said, autojunk=False).get_opcodes():
        rest = said[start:end]
        for index in (item for item in written[first:last] if isinstance(item, int)):
            known[index], rest = _take(sayings(passage.expressions[index]), rest)
    checks = [Check(each.kind, ((i, known[i] or frozenset()),)) for i, each in enumerate(passage.expressions)]
    return labelled(passage, contexts(passage), known, checks, **details)


def _take(choices: dict[str, Labels], said: list[str]) -> tuple[Labels | None, list[str]]:
    """The labels of the reading that comes first in `said`, with no stray numeral before it, and the words after."""
    longest_first = sorted((reading.split() for reading in choices), key=len, reverse=True)
    for start, first in enumerate(said):
        for words in longest_first:
            if said[start : start + len(words)] == words:
                return choices[" ".join(words)], said[start + len(words) :]
        if is_numeral_word(first):
            break
    return None, said[1:] if len(said) > 1 and not is_numeral_word(said[0]) else _past_numerals(said)


def _past_numerals(said: list[str]) -> list[str]:
    return said[next((index for index, each in enumerate(said) if not is_numeral_word(each)), len(said)) :]


def read_table(source: Source, finder: Finder) -> Iterator[Chain]:
    """Google's layout, with a token a row, or the columns written and spoken, with a sentence a row."""
    rows = ((line, cells) for line, cells in formats.csv_rows(source) if any(cells))
    line, header = next(rows)
    names = [name.strip().lower() for name in header]
    wanted = next((each for each in (_GOOGLE, ("written", "spoken")) if set(each) <= set(names)), None)
    if wanted is None:
        raise source.error(line, f"expected the columns {', '.join(_GOOGLE)}, or written and spoken, in the header")

    def cells_of(row: tuple[int, list[str]]) -> tuple[Any, ...]:
        if len(row[1]) != len(names):
            raise source.error(
                row[0], f"{len(row[1])} cells, but the header has {len(names)}; quote a cell that holds the delimiter"
            )
        return row[0], *(row[1][names.index(name)] for name in wanted)

    if wanted != _GOOGLE:
        for line, written, spoken in map(cells_of, rows):
            yield from_pair(finder.find(written), spoken, origin=source.origin(line))
        return
    for _, group in groupby(map(cells_of, rows), lambda row: row[1]):
        text, spans, tokens = "", [], list(group)
        for _, _, before, after in tokens:
            text += " " * (bool(text) and before not in ",.;:!?)»" and text[-1] not in "(«")
            if after not in (*_NOT_SPOKEN, before) and re.search(r"\d|^[IVXLCDM]+\b", before) and "_" not in after:
                spans.append(Said(len(text), len(text) + len(before), [after.replace(" sil ", " ")]))
            text += before
        yield from_readings(finder.find(text), spans, finder, origin=source.origin(tokens[0][0]))
