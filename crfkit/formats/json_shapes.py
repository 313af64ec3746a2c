"""The records in JSON that is not simply an object for each: pairs, wrappers and the layouts of pandas."""

from collections.abc import Collection
from typing import Any

from crfkit.formats.evidence.column import is_prose, span_label
from crfkit.formats.evidence.fields import Fields, is_tagged_words
from crfkit.formats.evidence.names import is_input_name
from crfkit.formats.evidence.spans import has_offsets

_WRAPPERS = ("data", "annotations", "examples", "records", "rows", "items", "documents", "paragraphs", "sentences")


def as_object(value: Any) -> Any:
    """A record that was written as a string or a list, as an object. Anything else comes back as it is."""
    match value:
        case str(text):
            return {"text": text}
        case [str(text), dict(annotations)]:
            return {"text": text} | (annotations or {"entities": []})
        case [str(text), list(spans)] if all(map(has_offsets, spans)):
            return {"text": text, "entities": spans}
        case [[str(), *_] as tokens, [str(), *_] as labels] if all(span_label(str(label)) for label in labels):
            return {"tokens": tokens, "labels": labels}
    return {"tokens": value} if is_tagged_words(value) else value


def is_array_of_records(value: Any) -> bool:
    """A list of single words is none, since it may as well be one sentence."""
    if not isinstance(value, list) or as_object(value) is not value:
        return False
    words = [item for item in value if isinstance(item, str)]
    return not words or any(map(is_prose, words))


def unwrapped(value: Fields, given: Collection[str]) -> list[Fields]:
    """The records in an object such as {"data": [...]}, or else the object. `given` are the fields of --columns."""
    if (rows := _frame_rows(value)) is not None:
        return rows
    match value:
        case {"result": list(), "task": {"data": dict()} as task}:  # as Label Studio writes to a storage
            return [task | {"annotations": [{name: item for name, item in value.items() if name != "task"}]}]
    if _has_input(value, given):
        return _sentence_rows(value) or [value]
    if isinstance(value.get("data"), dict | str):  # a task of Label Studio, or a text of doccano
        return [value]
    groups = {name: records for name, item in value.items() if (records := _inner_records(item))}
    if usual := [name for name in _WRAPPERS if name in groups and isinstance(value[name], list)]:
        return [record for item in groups[usual[0]] for record in unwrapped(item, given)]
    if any(isinstance(item, str) and is_prose(item) for item in value.values()):  # a text under an unusual name
        return [value]
    others = [records for items in groups.values() if (records := _with_input(items, given))]
    return others[0] if len(others) == 1 else [value]


def _has_input(value: Fields, given: Collection[str]) -> bool:
    return any(name in given or (is_input_name(name) and name != "data") for name in value)


def _inner_records(value: Any) -> list[Fields]:
    """What a field holds, if that could be one record or a list of them."""
    if isinstance(value, dict):
        return [] if has_offsets(value) else [value]
    if not isinstance(value, list) or any(isinstance(item, str) for item in value):
        return []
    items = [as_object(item) for item in value if item]
    return items if all(isinstance(item, dict) and not has_offsets(item) for item in items) else []


def _with_input(items: list[Fields], given: Collection[str]) -> list[Fields]:
    """Under a name that says nothing, only records with a list beside a text or tokens are taken for the data."""
    records = [record for item in items for record in unwrapped(item, given)]
    has_lists = any(isinstance(value, list) for record in records for value in record.values())
    return records if has_lists and all(_has_input(record, given) for record in records) else []


def _frame_rows(value: Fields) -> list[Fields] | None:
    """The rows of a DataFrame that pandas wrote with the orient `split`, `index` or `columns`."""
    match value:
        case {"columns": list(names), "data": list(rows)} if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    parts = list(value.values())
    if not parts or not all(isinstance(part, dict) and part for part in parts):
        return None
    if all(key.isdigit() for part in parts for key in part):
        return [{name: column.get(row) for name, column in value.items()} for row in parts[0]]
    return parts if all(map(str.isdigit, value)) else None


def _sentence_rows(value: Fields) -> list[Fields]:
    """A record for each sentence, where the tokens and the labels are lists of sentences."""
    nested = {name: item for name, item in value.items() if isinstance(item, list) and item and type(item[0]) is list}
    tokens = next((item for name, item in nested.items() if is_input_name(name)), None)
    if tokens is None or len(nested) < 2 or is_tagged_words(tokens):
        return []
    columns = {name: item for name, item in value.items() if isinstance(item, list) and len(item) == len(tokens)}
    shared = {name: item for name, item in value.items() if name not in columns and not is_input_name(name)}
    return [shared | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
