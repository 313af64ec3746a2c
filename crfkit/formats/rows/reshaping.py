"""Records whose labels stand elsewhere than in a list beside the tokens or the text."""

from collections.abc import Sequence

from crfkit.formats.evidence.fields import Fields, are_string_tuples, is_tagged_words, word_of
from crfkit.formats.evidence.names import NAMES, by_likelihood, is_input_name, is_label_name
from crfkit.formats.evidence.spans import has_offsets, is_offset_key, span_list
from crfkit.formats.rows.tools import Objects


def reshaped(sample: Sequence[Fields], objects: Objects, labelled: bool) -> Objects:
    names = dict.fromkeys(name for fields in sample for name in fields)
    for name in filter(is_input_name, names):
        if any(is_tagged_words(fields.get(name)) for fields in sample):
            return ((line, _with_tuples_split(fields, name)) for line, fields in objects)
    if labelled and (text := _text_of_span_rows(sample)):
        return _spans_by_text(objects, text)
    return ((line, _with_token_fields(fields)) for line, fields in objects)


def _with_tuples_split(fields: Fields, name: str) -> Fields:
    """Tuples such as (word, POS, label), as NLTK and sklearn-crfsuite have them."""
    if not are_string_tuples(fields.get(name)):
        return fields
    words, *tags, labels = map(list, zip(*fields[name], strict=True))
    columns = {str(place): column for place, column in enumerate(tags, 1)}
    return {"labels": labels, "columns": columns} | fields | {name: words}


def _with_token_fields(fields: Fields) -> Fields:
    """Where each token is an object with tags of its own and there are no spans, the tags as lists beside them."""
    tokens = fields.get("tokens")
    if not (isinstance(tokens, list) and tokens and all(isinstance(token, dict) for token in tokens)):
        return fields
    is_prodigy = "_input_hash" in fields or "answer" in fields
    if is_prodigy or any(span_list(fields.get(name)) is not None for name in NAMES["spans"]):
        return fields
    keys = [key for key, value in tokens[0].items() if isinstance(value, str) and value != word_of(tokens[0])]
    return {key: [token.get(key) for token in tokens] for key in keys} | fields


def _text_of_span_rows(sample: Sequence[Fields]) -> str | None:
    """The field of the text, where each row is one span, as under `text,start,end,label`."""
    if any(isinstance(value, list | dict) for fields in sample for value in fields.values()):
        return None
    first = next(filter(has_offsets, sample[:200]), None)
    if first is None or not any(is_label_name(name) or name == "type" for name in first):
        return None
    texts = [name for name in by_likelihood(first, NAMES["text"]) if isinstance(first[name], str)]
    return max(texts, key=lambda name: len(first[name]), default=None)  # a shorter one quotes the span


def _spans_by_text(objects: Objects, text_field: str) -> Objects:
    """The rows of a text need not be together. One without offsets stands for a text without spans."""
    by_text: dict[object, tuple[int, list[Fields]]] = {}
    for line, fields in objects:
        _, spans = by_text.setdefault(str(fields.get(text_field) or ""), (line, []))
        span = {name: value for name, value in fields.items() if name != text_field}
        if span not in spans and any(value not in (None, "") for name, value in span.items() if is_offset_key(name)):
            spans.append(span)
    return ((line, {text_field: text, "spans": spans}) for text, (line, spans) in by_text.items())
