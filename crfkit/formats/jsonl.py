"""JSON lines: tokens with labels, or text with character spans."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from crfkit.data.record import NO_RECORD, Record
from crfkit.data.schemes import find_chunks
from crfkit.data.sentence import Annotation, Sentence, Span, exact_labels
from crfkit.errors import CrfkitError
from crfkit.formats.cells import EITHER, OPEN, Annotations, parse_weight
from crfkit.formats.roles import NAMES, find_role, given_order, given_roles
from crfkit.formats.source import Lines, Source
from crfkit.formats.standoff import Text, align, has_span_labels, label_text, place_spans

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_STARTS, _ENDS = ("start", "start_offset", "begin", "start_char"), ("end", "end_offset", "stop", "end_char")
_TYPES = ("label", "type", "labels", "tag", "entity", "entity_group", "category")
_UNTYPED = "SPAN"
# What a tagger wrote about its own labels, which would be stale in new output.
_DERIVED = ("columns", "offsets", "partial", "confidences", "probability", "n_best", "marginals")


def json_objects(source: Source, lines: Lines | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON lines file with its line number. In a file that is one array, objects count as lines."""
    filled = (pair for pair in (source.lines() if lines is None else lines) if pair[1].strip())
    for index, (number, line) in enumerate(filled):
        if index == 0 and line.lstrip().startswith("["):
            values = enumerate(_parse(source, number, "\n".join(chain([line], (rest for _, rest in filled)))), 1)
        else:
            values = enumerate([_parse(source, number, line.lstrip("\ufeff"))], number)
        for place, value in values:
            if not isinstance(value, dict):
                raise source.error(place, f"expected a JSON object, {{...}}, but got {value!r:.40}")
            yield place, value


def _parse(source: Source, number: int, text: str) -> Any:
    try:
        value = json.loads(text)
        if _SURROGATE_ESCAPE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        problem = f"this is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        raise source.error(number + error.lineno - 1, f"{problem}; write one whole object a line") from None
    except UnicodeEncodeError:
        raise source.error(number, "a \\u escape gives half of a character; export the text again") from None
    except (ValueError, RecursionError):
        raise source.error(number, "the JSON has a number too long or nesting too deep; simplify it") from None
    return value


def read_jsonl(source: Source, lines: Lines, labelled: bool) -> Iterator[Sentence | Text]:
    if given_order(source):
        raise source.error(None, "JSON fields have names, so give --columns roles, as token=words,label=ner_tags")
    roles, annotations = given_roles(source), Annotations(source)
    for number, value in json_objects(source, lines):
        yield from _Record(source, number, value, roles, annotations).read(labelled)


class _Record:
    """One object. Each field is taken out as it is read, and the rest is carried through to the output."""

    def __init__(
        self, source: Source, line: int, fields: dict[str, Any], roles: dict[str, str], annotations: Annotations
    ) -> None:
        self.source, self.line, self.roles, self.annotations = source, line, roles, annotations
        self.fields = {name: value for name, value in fields.items() if value is not None}
        self.names = ", ".join(map(repr, list(fields)[:12])) or "none"

    def read(self, labelled: bool) -> Iterator[Sentence | Text]:
        tokens, text = self._take("token", list), self._take("text", str)
        if tokens is None and text is None:
            raise self._missing('"tokens" (a list) or "text"', "token=NAME or text=NAME")
        spans = self._take("spans", list, of_spans=True) if text is not None else None
        labels = self._take("label", list) if tokens is not None else None
        if labelled and labels is None and spans is None:
            raise self._missing('"labels" with "tokens", or "spans" with "text"', "label=NAME or spans=NAME")
        weight = self._take("weight", object)
        whole = Text(
            text or "",
            self.source.origin(self.line),
            self._spans(spans, text or "") if labelled and spans else (),
            weight=1.0 if weight is None else parse_weight(weight, self.source, self.line),
            partial=self.fields.get("partial") is True,
        )
        columns = self._columns() if tokens is not None else {}
        whole = whole._replace(
            record=Record("jsonl", fields={n: v for n, v in self.fields.items() if n not in _DERIVED})
        )
        if tokens is None:
            yield whole
            return
        sentence = self._sentence(tokens, columns, whole)
        if labelled and labels is None:
            if sentence.offsets is None:
                raise self._error('the "tokens" do not spell the "text", so spans cannot be placed; drop "tokens"')
            yield from label_text(whole, [sentence])
        elif labelled:
            sentence = replace(sentence, labels=[self._annotation(label) for label in labels or ()])
            yield sentence if spans is None else self._with_agreeing_spans(sentence, whole)
        else:
            yield sentence

    def _take(self, role: str, kind: type, of_spans: bool = False) -> Any:
        names = [name for name, value in self.fields.items() if isinstance(value, kind)]
        if of_spans and role not in self.roles:  # "labels" holds spans in some tools, and a label a token in others
            names = [name for name in names if name in ("spans", "entities") or _holds_spans(self.fields[name])]
        name = find_role(role, names, self.roles)
        if name is None and role in self.roles and role not in ("weight", "label", "spans"):
            raise self._error(f"--columns names {self.roles[role]!r}, but the fields are {self.names}")
        return None if name is None else self.fields.pop(name)

    def _sentence(self, tokens: list[Any], columns: dict[str, list[str]], whole: Text) -> Sentence:
        words: list[Any] = [token.get("text") if isinstance(token, dict) else token for token in tokens]
        if wrong := [word for word in words if not isinstance(word, str) or not word]:
            raise self._error(f"a token is a string that is not empty, but got {wrong[0]!r:.40}")
        offsets = align(words, whole.text) if whole.text else None
        text = None if offsets is None else whole.text
        return Sentence(
            words,
            text=text,
            offsets=offsets,
            columns=columns,
            weight=whole.weight,
            origin=whole.origin,
            record=whole.record,
        )

    def _columns(self) -> dict[str, list[str]]:
        """Only those asked for: another list beside the labels is often the labels again."""
        own = self.fields.get("columns")
        columns = dict(own) if isinstance(own, dict) else {}
        columns |= {role: self.fields.pop(name, None) for role, name in self.roles.items() if role not in NAMES}
        for name, values in columns.items():
            if not isinstance(values, list):
                raise self._error(f"the column {name!r} must be a list with a value for each token")
        return {name: list(map(str, values)) for name, values in columns.items()}

    def _annotation(self, label: object) -> Annotation:
        names = label if isinstance(label, list) and label else [label]
        if label is None or label == OPEN:
            return None
        if not all(type(name) in (str, int) for name in names):
            raise self._error(f"a label is a string, a list of strings or null, but got {label!r:.40}")
        if self.source.label_names is None and any(type(name) is int and name != -100 for name in names):
            raise self._error("the labels are integers; say what they stand for, as --label-names O,B-PER,I-PER")
        return self.annotations.parse(EITHER.join(map(str, names)), self.line)

    def _spans(self, values: list[Any], text: str) -> list[Span]:
        spans = [self._span(value, text) for value in values]
        return [span for span in spans if self.source.span_types is None or span.label in self.source.span_types]

    def _span(self, value: Any, text: str) -> Span:
        quoted, parts = None, value
        if isinstance(value, dict):
            quoted = value.get("text")
            parts = [_first(value, _STARTS), _first(value, _ENDS), _first(value, _TYPES, _UNTYPED)]
        match parts:
            case [int(start), int(end), str(label) | [str(label)]] if label.strip():
                pass
            case [int(start), int(end), int(index)]:
                label = str(self._annotation(index))
            case _:
                raise self._error(f'a span is [start, end, "TYPE"] or an object of these, but got {value!r:.60}')
        if not 0 <= start < end <= len(text):
            raise self._error(f"the span {start}-{end} is empty or outside the text of {len(text)} characters; mend it")
        if isinstance(quoted, str) and quoted.strip() != text[start:end].strip():
            problem = f"characters {start}-{end} are {text[start:end]!r:.40}, not {quoted!r:.40}"
            raise self._error(f"{problem}; offsets count characters from 0, and the end is exclusive")
        return Span(start, end, label.strip(), text[start:end])

    def _with_agreeing_spans(self, sentence: Sentence, whole: Text) -> Sentence:
        """Whoever corrects a tagger's output may change the spans and forget the labels."""
        labels = exact_labels(sentence)
        if not labels or sentence.offsets is None or self.source.span_types or not has_span_labels([sentence]):
            return sentence
        placed, _ = place_spans(whole.spans, sentence.offsets, whole.text)
        if list(placed) != [chunk._replace(type=chunk.type or _UNTYPED) for chunk in find_chunks(labels)]:
            raise self._error('the "labels" and the "spans" disagree; correct one of them, or remove it')
        return replace(sentence, spans=list(placed.values()))

    def _missing(self, wanted: str, roles: str) -> CrfkitError:
        return self._error(f"expected {wanted}, but the fields are {self.names}; name yours with --columns {roles}")

    def _error(self, message: str) -> CrfkitError:
        return self.source.error(self.line, message)


def _holds_spans(values: list[Any]) -> bool:
    return all(isinstance(value, dict) or (isinstance(value, list) and _is_triple(value)) for value in values)


def _is_triple(value: list[Any]) -> bool:
    return any(isinstance(part, int) for part in value)


def _first(fields: Mapping[str, Any], names: tuple[str, ...], default: object = None) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), default)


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
    record: dict[str, Any] = {"start": span.start, "end": span.end, "label": span.label, "text": span.text}
    return record if span.confidence is None else record | {"confidence": round(span.confidence, 6)}


def json_line(record: Mapping[str, Any]) -> str:
    """Characters that some readers take for line ends are escaped."""
    line = json.dumps(record, ensure_ascii=False)
    return line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"
