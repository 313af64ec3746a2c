"""JSON: an object a line, or one array of them."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from itertools import chain
from typing import Any

from crfkit.data.record import NO_RECORD
from crfkit.data.sentence import Sentence, Span
from crfkit.formats.cells import MAX_NESTING, is_too_deep
from crfkit.formats.evidence.names import given_roles
from crfkit.formats.json_shapes import as_object, is_array_of_records, unwrapped
from crfkit.formats.source import Lines, Source

_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # pandas writes a missing value as NaN
_BLANKS = re.compile(r"[\s\ufeff]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]|[\ud800-\udfff]")
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")  # a terminal obeys some of these, and readers take others for line ends


def json_objects(source: Source, lines: Lines | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON lines file with its line number. In an array, a table or Parquet, objects count as lines.

    A string, or a pair `[text, {...}]` as spaCy's examples are written, comes as an object with a "text".
    """
    for index, (number, value) in enumerate(_values(source, source.lines() if lines is None else lines)):
        for place, item in enumerate(value, 1) if index == 0 and is_array_of_records(value) else [(number, value)]:
            if not isinstance(item, dict) and not isinstance(item := as_object(item), dict):
                raise source.error(place, f"expected a JSON object, {{...}}, but got {item!r:.40}")
            yield place, item


def json_records(source: Source, lines: Lines) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects, with each that only wraps a list of records replaced by those."""
    given = list(given_roles(source).values())
    for number, value in json_objects(source, lines):
        for place, record in enumerate(unwrapped(value, given), 1):
            yield place if number == 1 else number, record


def _values(source: Source, lines: Lines) -> Iterator[tuple[int, Any]]:
    lines = iter(lines)
    is_first = True
    for number, line in lines:
        if not line.strip():
            continue
        first, last = line.lstrip()[0], line.rstrip()[-1]
        if is_first and (last in "[{," or (first == "[" and last != "]")):
            line = "\n".join(chain([line], (rest for _, rest in lines)))  # indented JSON is read whole
        is_first = False
        yield from _parse(source, number, line)


def _parse(source: Source, number: int, text: str) -> Iterator[tuple[int, Any]]:
    """Each value in the text, with the line that it starts on."""
    line, end = number, 0
    while (start := _skip_blanks(text, end)) < len(text):
        line += text.count("\n", end, start)
        try:
            value, end = _DECODER.raw_decode(text, start)
            if _SURROGATE_ESCAPE.search(text, start, end):
                json.dumps(value, ensure_ascii=False).encode()
            brackets = text.count("[", start, end) + text.count("{", start, end)
            if brackets > MAX_NESTING and not isinstance(value, str) and is_too_deep(value):
                raise RecursionError
        except json.JSONDecodeError as error:
            problem = f"this is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
            raise source.error(number + error.lineno - 1, f"{problem}; write one whole object a line") from None
        except UnicodeEncodeError:
            raise source.error(line, "a \\u escape gives half of a character; export the text again") from None
        except ValueError:
            raise source.error(line, "the JSON has a number too long; write it as a string") from None
        except RecursionError:
            raise source.error(line, f"the JSON has nesting too deep, past {MAX_NESTING} levels; simplify it") from None
        yield line, value
        line += text.count("\n", start, end)


def _skip_blanks(text: str, position: int) -> int:
    blanks = _BLANKS.match(text, position)
    return blanks.end() if blanks else position


def as_record(sentence: Sentence) -> dict[str, Any]:
    """The fields that came with the sentence, then whatever is known of it."""
    record = dict((sentence.record or NO_RECORD).fields)
    if sentence.text is not None:
        record["text"] = sentence.text
    record["tokens"] = sentence.tokens
    if sentence.labels is not None:
        record["labels"] = [sorted(label) if isinstance(label, frozenset) else label for label in sentence.labels]
    if sentence.spans is not None:
        record["spans"] = [span_record(span) for span in sentence.spans]
    if sentence.columns:
        record["columns"] = dict(sentence.columns)
    if sentence.weight != 1:
        record["weight"] = sentence.weight
    return record


def span_record(span: Span) -> dict[str, Any]:
    """Its fields that have a value, those of a task's subclass of Span too."""
    record = {field.name: value for field in fields(span) if (value := getattr(span, field.name)) is not None}
    return record if span.confidence is None else record | {"confidence": round(span.confidence, 6)}


def json_line(record: Mapping[str, Any]) -> str:
    line = json.dumps(record, ensure_ascii=False, default=str)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"
