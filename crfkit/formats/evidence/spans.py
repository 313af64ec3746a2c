"""Character spans in the shapes that tools and corpora write them."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from crfkit.formats.cells import Annotations
from crfkit.formats.evidence.names import given_roles, is_bookkeeping, plain_name, role_flag
from crfkit.formats.evidence.offsets import WrittenSpan

_START = re.compile(r"(?:char_?)?(?:start|begin)(?:_?(?:offset|char|idx|index|pos|position))?|offset|from")
_END = re.compile(r"(?:char_?)?(?:end|stop)(?:_?(?:offset|char|idx|index|pos|position))?|to")
_PAIRS = ("offsets", "offset", "span", "position", "pos", "char_span")  # keys of [start, end]
_TYPES = (
    *("label", "labels", "entity_type", "label_type", "type", "entity_group", "tag", "category", "ent_type"),
    *("entitytype", "entity_label", "ner", "class", "taxonomy", "entity"),
)
_QUOTES = ("text", "entity", "mention", "word", "entity_text", "entity_name", "surface", "quote", "span")
_REMARKS = re.compile(
    r"score|prob(?:ability)?|token_?(?:start|end)|(?:start|end)_?token|overlap|source|answer|user|.*_at|.*_hash|len(?:gth)?"
)
_TYPE_WORDS = re.compile("label|type|tag|class|categor|taxonomy|choices")
_BRAT_ID = re.compile(r"T[0-9]+")


def span_list(value: Any) -> list[Any] | None:
    """The items of a field that could hold spans, or None."""
    if isinstance(value, list):
        return value if all(isinstance(item, dict) or _is_offset_list(item) for item in value) else None
    if not isinstance(value, dict):
        return None
    filled = {key: item for key, item in value.items() if item is not None}
    if isinstance(filled.get("entities"), list):  # spaCy's annotations
        return span_list(filled["entities"])
    if all(isinstance(item, dict) for item in filled.values()):
        return _cluener_spans(filled)
    if not all(isinstance(item, list) for item in filled.values()):
        return None
    if _find_key(filled, _START):  # Hugging Face turns a list of objects into an object of lists
        return [dict(zip(filled, parts, strict=False)) for parts in zip(*filled.values(), strict=False)]
    return span_list(next(iter(filled.values()))) if len(filled) == 1 else None  # one of spaCy's span groups


def _cluener_spans(by_type: Mapping[str, dict[str, Any]]) -> list[Any] | None:
    """{"name": {"王芳": [[0, 1]]}}"""
    spans = []
    for label, mentions in by_type.items():
        for quoted, places in mentions.items():
            if not isinstance(places, list | None):
                return None
            spans += [{"offsets": place, "label": label, "text": quoted} for place in places or ()]
    return spans


def has_offsets(item: Any) -> bool:
    return _is_offset_list(item) or (isinstance(item, dict) and None not in _offsets(_flattened(item)))


def has_studio_regions(value: Any) -> bool:
    """Whether a field holds spans as Label Studio writes them."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and {"start", "text", "labels"} <= first.keys()


def _is_offset_list(item: Any) -> bool:
    return isinstance(item, list) and any(type(part) in (int, float) for part in item)


def _flattened(item: dict[str, Any]) -> dict[str, Any]:
    """With the keys of inner objects, such as Dataturks' "points"."""
    flat: dict[str, Any] = {}
    for key, value in item.items():
        inner = value[0] if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict) else value
        if not isinstance(inner, dict):
            flat[plain_name(key)] = value
        elif key != "meta":
            flat = {plain_name(name): part for name, part in inner.items()} | flat
    return flat


def _find_key(fields: Mapping[str, Any], pattern: re.Pattern[str]) -> str | None:
    return next((key for key in fields if pattern.fullmatch(key) and fields[key] is not None), None)


def _offsets(fields: Mapping[str, Any]) -> tuple[int | None, int | None]:
    for key in _PAIRS:
        match fields.get(key):
            case [[start, end]] | [start, end] if None not in (_integer(start), _integer(end)):
                return _integer(start), _integer(end)
    start, end = (_integer(fields.get(_find_key(fields, pattern) or "")) for pattern in (_START, _END))
    length = _integer(fields.get("length"))
    return start, start + length if end is None and start is not None and length is not None else end


def is_offset_key(name: str) -> bool:
    key = plain_name(name)
    return key in _PAIRS or bool(_START.fullmatch(key) or _END.fullmatch(key))


def _integer(value: Any) -> int | None:
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return int(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value) else None


class SpanParser:
    def __init__(self, annotations: Annotations) -> None:
        self.annotations = annotations
        self.source = annotations.source
        given = given_roles(self.source).get("span_type")
        self.given_key = None if given is None else plain_name(given)
        self.reads_plainly = given is None and self.source.label_names is None
        self._unnamed_types: dict[int, int] = {}  # each with the line where it first stands

    def check_types_are_named(self) -> None:
        """Raise if any span so far had an integer for its type, as old versions of doccano write."""
        if self._unnamed_types:
            names = ",".join(f"{number}=TYPE{number}" for number in sorted(self._unnamed_types)[:100])
            problem = f"the types of the spans are integers; name each, as --label-names {names}"
            raise self.source.error(min(self._unnamed_types.values()), problem)

    def spans(self, items: list[Any], text: str, line: int) -> Iterator[WrittenSpan]:
        """A span with several types gives one for each."""
        for item in items:
            if isinstance(item, dict) and item.get("answer") in ("reject", "ignore"):  # Prodigy's verdict
                continue
            if self.reads_plainly and (span := _plain_span(item)):
                yield span
                continue
            fields = _flattened(item) if isinstance(item, dict) else _named_parts(item, text)
            start, end = _offsets(fields)
            if start is None or end is None:
                raise self.source.error(
                    line, f'a span is [start, end, "TYPE"] or an object of these, but got {item!r:.60}'
                )
            type_key = self._type_key(fields, text, start, end, line)
            quoted = _quoted(fields, type_key, text, end - start)
            labels = fields.get(type_key or "")
            for label in (labels or [None]) if isinstance(labels, list) else [labels]:
                yield WrittenSpan(start, end, self._type(label, line), quoted)

    def _type_key(self, fields: dict[str, Any], text: str, start: int, end: int, line: int) -> str | None:
        if self.given_key:
            if self.given_key not in fields:
                raise self.source.error(line, f"--columns names {self.given_key!r}, but a span has no such key")
            return self.given_key
        filled = {key: value for key, value in fields.items() if value not in (None, "")}
        quotes = {key for key, value in filled.items() if _could_be_quote(value, text, end - start)}
        if known := next((key for key in _TYPES if key in filled and not (key in _QUOTES and key in quotes)), None):
            return known
        for key, value in filled.items():
            speaks_of_type = _TYPE_WORDS.search(key) is not None
            is_remark = _REMARKS.fullmatch(key) or (is_bookkeeping(key) and not speaks_of_type)
            could_be_type = type(value) in (str, int) or (isinstance(value, list) and speaks_of_type)
            if could_be_type and not (is_offset_key(key) or is_remark or key in quotes or key in _QUOTES):
                problem = f"a span has no type under a usual key, but has {key!r:.30}: {value!r:.30}"
                raise self.source.error(
                    line, f"{problem}; if that is the type, add {role_flag(self.source, 'span_type', key)}"
                )
        return None

    def _type(self, label: Any, line: int) -> str | None:
        if isinstance(label, list) and label:  # a path through a taxonomy
            label = label[-1]
        if label is None or (isinstance(label, str) and not label.strip()):
            return None
        if type(label) is int:
            if self.source.label_names is None:
                self._unnamed_types.setdefault(label, line)
                return None
            return str(self.annotations.parse_integer(label, line))
        if not isinstance(label, str):
            raise self.source.error(line, f"a span's type is a string, but got {label!r:.40}")
        return str(self.annotations.parse(label, line)) if self.source.label_names else label.strip()


def _plain_span(item: Any) -> WrittenSpan | None:
    """The usual shapes, which need no search for their parts."""
    if isinstance(item, dict):
        item = [item[key] for key in _plain_keys(tuple(item))]
    elif len(item) != 3:
        return None
    if list(map(type, item)) not in ([int, int, str], [int, int, str, str]) or not all(item[2:]):
        return None
    return WrittenSpan(item[0], item[1], item[2].strip() or None, *item[3:])


@lru_cache(256)
def _plain_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    """Those of the start, the end, the type and any quotation, if no other key could matter."""
    telling = [key for key in keys if key != "id" and not _REMARKS.fullmatch(key)]
    for start, end in (("start", "end"), ("start_offset", "end_offset")):
        for usual in ((start, end, "label"), (start, end, "label", "text")):
            if set(telling) == set(usual):
                return usual
    return ()


def _named_parts(parts: list[Any], text: str) -> dict[str, Any]:
    """Two integers are the offsets. The type, and perhaps the quoted text, may stand before or after them."""
    integers = [_integer(part) for part in parts if type(part) in (int, float)]
    strings = [part for part in parts if isinstance(part, str)]
    if len(strings) > 1:
        strings = [string for string in strings if not _BRAT_ID.fullmatch(string)]
    match integers, strings:
        case [start, end, index], []:
            return {"start": start, "end": end, "label": index}
        case [start, end], [label]:
            return {"start": start, "end": end, "label": label}
        case [int(start), int(end)], [first, second]:
            for label, quoted in ((first, second), (second, first)):
                if _could_be_quote(quoted, text, end - start):
                    return {"start": start, "end": end, "label": label, "text": quoted}
    return {}


def _could_be_quote(value: Any, text: str, length: int) -> bool:
    return isinstance(value, str) and bool(value) and abs(len(value) - length) <= 1 and value in text


def _quoted(fields: Mapping[str, Any], type_key: str | None, text: str, length: int) -> str | None:
    """Under a usual key the text is trusted to be a quotation. Under another, only if it occurs in the text."""
    strings = {key: value for key, value in fields.items() if isinstance(value, str) and key != type_key}
    if usual := next((key for key in _QUOTES if strings.get(key)), None):
        return strings[usual].removeprefix("##") if usual == "word" else strings[usual]
    others = (
        value
        for key, value in strings.items()
        if not (is_bookkeeping(key) or is_offset_key(key) or _REMARKS.fullmatch(key))
    )
    return next((value for value in others if _could_be_quote(value, text, length)), None)
