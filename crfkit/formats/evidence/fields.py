"""Which fields of whole records hold the text, the tokens, the labels and the spans."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from crfkit.formats.cells import split_sequence
from crfkit.formats.evidence.column import Column, is_prose, span_label
from crfkit.formats.evidence.labels import ambiguous, find_label_column
from crfkit.formats.evidence.names import (
    NAMES,
    by_likelihood,
    is_bookkeeping,
    is_feature_name,
    is_label_name,
    plain_name,
    resolve_roles,
)
from crfkit.formats.evidence.spans import has_offsets, has_studio_regions, span_list
from crfkit.formats.request import SAMPLE_ROWS
from crfkit.formats.source import Source

Fields = dict[str, Any]

_NOT_SPANS = (
    "tokens",
    "words",
    "sents",
    "sentences",
    "relations",
    "offsets",
    "predictions",
    "drafts",
    "n_best",
    "fields",
)
_WORD_KEYS = ("text", "orth", "form", "word", "token")  # where a token is an object


@dataclass
class FieldRoles:
    tokens: str | None = None
    text: str | None = None
    label: str | None = None
    spans: str | None = None
    weight: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # from a column's name to its field
    passed_over: frozenset[str] = frozenset()  # other lists beside the labels

    def taken(self) -> set[str | None]:
        return {self.tokens, self.text, self.label, self.spans, self.weight, *self.columns.values()}


def word_of(token: Any) -> Any:
    if isinstance(token, dict):
        return next((token[key] for key in _WORD_KEYS if key in token), None)
    return token


def are_string_tuples(value: Any) -> bool:
    if not (isinstance(value, list) and value and isinstance(value[0], list) and 2 <= len(value[0]) <= 4):
        return False
    return all(isinstance(item, list) and list(map(type, item)) == [str] * len(value[0]) for item in value)


def is_tagged_words(value: Any) -> bool:
    """Whether it is a sentence as [["Anna", "B-PER"], ["left", "O"]], perhaps with further tags in the middle."""
    return are_string_tuples(value) and all(
        not is_prose(word) and (span_label(tag) or tag == tag.upper()) for word, *_, tag in value
    )


def _is_typed_span(item: Any) -> bool:
    return isinstance(item, list) and {int, str} <= set(map(type, item))


def labels_of(value: Any) -> list[Any] | None:
    """A field as a label for each token."""
    return split_sequence(value) if isinstance(value, str) else value if isinstance(value, list) else None


def cut_to_fit(text: str, count: int) -> list[str]:
    """The words or the characters of a text, whichever there are `count` of. If neither, the words."""
    words = text.split("\x02") if "\x02" in text else text.split()
    choices = (words, text.split(" "), list(text), list("".join(words)))
    return next((tokens for tokens in choices if len(tokens) == count and all(tokens)), words)


class FieldEvidence:
    """A sample of records."""

    def __init__(self, source: Source, records: Sequence[Fields], labelled: bool) -> None:
        self.source = source
        self.records = records
        self.labelled = labelled
        self.values: dict[str, list[Any]] = {}
        for record in records:
            for name, value in record.items():
                self.values.setdefault(name, []).extend([] if value is None else [value])

    def roles(self, spans: str | None = None, ignored: Collection[str] = ()) -> FieldRoles:
        """`spans` is their field, if it is known. No field among `ignored` is taken for the labels."""
        optional = ("span_type",) if self.labelled else ("span_type", "label", "spans", "weight")
        given = resolve_roles(self.source, list(self.values), optional)
        if strange := given.keys() & {"sentence", "document"}:
            raise self.source.error(None, f"each row is a whole record; leave {min(strange)}= out of --columns")
        roles = FieldRoles(given.get("token"), given.get("text"), given.get("label"), given.get("spans", spans))
        roles.columns = {role: name for role, name in given.items() if role not in NAMES}
        if self.labelled:
            roles.weight = given.get("weight") or next(iter(by_likelihood(self.values, NAMES["weight"])), None)
        # A string of words in the role of the tokens is a text, and a list in the role of the text is the tokens.
        if roles.tokens and not roles.text and not self._lists(roles.tokens):
            roles.tokens, roles.text = None, roles.tokens
        elif roles.text and not roles.tokens and self._lists(roles.text):
            roles.tokens, roles.text = roles.text, None
        if roles.label and not roles.spans and self._holds_spans(roles.label) and (roles.text or not roles.tokens):
            roles.label, roles.spans = None, roles.label
        if not roles.tokens and "text" not in given:
            roles.tokens = self._usual_tokens(roles)
        roles.text = roles.text or self._usual_text(roles)
        if self.labelled and not roles.tokens and "text" not in given:
            roles.text = self._quoted_text(roles.text) or roles.text
        if not roles.tokens and not roles.text:
            self._find_input(roles)
        if roles.text and not roles.spans and not roles.label:
            roles.spans = self._find_spans(roles)
        if not roles.label and "spans" not in given and not spans:
            self._find_label(roles, ignored)
        return roles

    def _free(self, roles: FieldRoles) -> list[str]:
        taken = roles.taken()
        return [name for name in self.values if name not in taken]

    def _lists(self, name: str) -> list[list[Any]]:
        return [value for value in self.values[name][:SAMPLE_ROWS] if isinstance(value, list)]

    def _strings(self, name: str) -> Column:
        return Column(name, [value for value in self.values[name][:SAMPLE_ROWS] if isinstance(value, str)])

    def _words(self, name: str) -> Column:
        words = (word_of(token) for tokens in self._lists(name)[:200] for token in tokens)
        return Column(name, [word for word in words if isinstance(word, str)])

    def _usual_tokens(self, roles: FieldRoles) -> str | None:
        for name in by_likelihood(self._free(roles), NAMES["token"] + NAMES["text"]):
            items = [item for tokens in self._lists(name)[:200] for item in tokens]
            if self._lists(name) and not (items and all(isinstance(item, int | float) for item in items)):
                return name
        return None

    def _usual_text(self, roles: FieldRoles) -> str | None:
        for name in by_likelihood(self._free(roles), NAMES["text"]):
            strings = self._strings(name)
            is_blank = not self.values[name]
            if (plain_name(name) == "text" and (strings.cells or is_blank)) or (strings.values and not strings.is_ids):
                return name
        return None

    def _quoted_text(self, usual: str | None) -> str | None:
        """Of several texts, the one in which the spans find what they quote."""
        found = Counter[str]()
        for record in self.records[:200]:
            items = (item for value in record.values() if isinstance(value, list) for item in value)
            quotes = [(item.get("start"), item.get("text")) for item in items if isinstance(item, dict)]
            for name, text in record.items():
                found[name] += isinstance(text, str) and sum(
                    type(start) is int and isinstance(quote, str) and text.startswith(quote, start)
                    for start, quote in quotes
                )
        best = [name for name, count in found.items() if count == max(found.values()) > 2 * found[usual or ""]]
        return best[0] if len(best) == 1 else None

    def _find_input(self, roles: FieldRoles) -> None:
        """Where no field has a usual name: the one list of words, or else the one text."""
        free = [name for name in self._free(roles) if not is_bookkeeping(name)]
        strings = [column for column in map(self._strings, free) if column.values and not column.is_ids]
        prose = [column for column in strings if column.is_prose and not column.is_label_sequences]
        prose = [column for column in prose if not is_label_name(column.name)] or prose
        strings = [column for column in strings if not is_label_name(column.name)]
        free = [name for name in free if not (is_label_name(name) or is_feature_name(name) or self._holds_spans(name))]
        lists = list(map(self._words, free))
        lists = [words for words in lists if words.values and not (words.is_spans or words.is_upper_case)]
        if spaced := by_likelihood((column.name for column in strings), NAMES["token"]):
            roles.text = spaced[0]
        elif lists and not prose:
            if len(lists) > 1:
                raise ambiguous(self.source, "token", lists)
            roles.tokens = lists[0].name
        elif len(texts := prose or strings) > 1:
            raise ambiguous(self.source, "text", sorted(texts, key=lambda column: -column.mean_length))
        elif texts:
            roles.text = texts[0].name

    def _holds_spans(self, name: str) -> bool:
        is_usual = plain_name(name) in NAMES["spans"]
        for value in self.values[name]:
            if items := span_list(value):
                is_typed = isinstance(items[0], dict) or len(items[0]) > 2
                if is_usual or (is_typed and has_offsets(items[0])):
                    return True
        return False

    def _find_spans(self, roles: FieldRoles) -> str | None:
        free = [name for name in self._free(roles) if plain_name(name) not in _NOT_SPANS]
        holders = [name for name in free if self._holds_spans(name)]
        usual = by_likelihood(free, NAMES["spans"])
        usual = [name for name in usual if any(span_list(value) is not None for value in self.values[name])]
        rivals = [name for name in usual if name in holders] or [*holders, *usual[:1]]
        # Label Studio gives each set of labels a field of its own, and none is the main one.
        if len(layers := [name for name in holders if any(map(has_studio_regions, self.values[name]))]) > 1:
            rivals, usual = layers, []
        if len(rivals) > 1 and self.labelled:
            together = [record for record in self.records if all(record.get(name) is not None for name in rivals[:2])]
            if rivals[0] not in usual or any(record[rivals[0]] != record[rivals[1]] for record in together):
                raise ambiguous(self.source, "spans", [Column(name, ()) for name in rivals])
        return next(iter(rivals), None)

    def _find_label(self, roles: FieldRoles, ignored: Collection[str]) -> None:
        free = [name for name in self._free(roles) if name not in ignored]
        columns = (self._label_column(name, roles) for name in free if self.labelled or is_label_name(name))
        candidates = [column for column in columns if column]
        if not candidates:
            return
        # Files that were joined may each name the labels in their own way.
        beside = {name for record in self.records[:SAMPLE_ROWS] if candidates[0].name in record for name in record}
        candidates = [column for column in candidates if column.name in beside]
        if not self.labelled:
            roles.label = next(iter(by_likelihood((column.name for column in candidates), NAMES["label"])), None)
            return
        label = find_label_column(self.source, candidates, names_decide=True)
        has_spans = roles.spans is not None and self._holds_spans(roles.spans)
        if label and not (has_spans and not label.is_spans and not is_label_name(label.name)):
            roles.label = label.name
        roles.passed_over = frozenset(column.name for column in candidates if column.name != roles.label)

    def _label_column(self, name: str, roles: FieldRoles) -> Column | None:
        """The labels that a field would give, if it has one for each token."""
        cells: list[str] = []
        fitting = filled = longest = 0
        for record in self.records[:SAMPLE_ROWS]:
            tokens, text = record.get(roles.tokens or ""), record.get(roles.text or "")
            labels = labels_of(record.get(name))
            if not labels or isinstance(labels[0], dict) or _is_typed_span(labels[0]):
                continue
            if not isinstance(tokens, list):
                tokens = cut_to_fit(text, len(labels)) if isinstance(text, str) else []
            filled += 1
            fitting += len(tokens) == len(labels)
            longest = max(longest, len(labels))
            cells += (
                "" if label is None else str(label[0] if isinstance(label, list) and label else label)
                for label in labels
            )
        if not filled and any(self.values[name]):
            return None
        column = Column(name, cells)
        is_list = bool(self._lists(name))
        if is_label_name(name) and (column.is_spans or (is_list and roles.tokens)):
            return column
        if 2 * fitting <= filled:
            return None
        if is_list and roles.tokens:
            return column
        # One label for a whole text is a class, and a string of other words may be as long as the text by chance.
        return column if longest > 1 and (column.is_spans or is_label_name(name) or is_feature_name(name)) else None
