"""Whole records, a sentence or a document each: tokens with labels, or text with character spans."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from crfkit.data.record import Record
from crfkit.data.schemes import find_chunks, standard_spellings
from crfkit.data.sentence import Annotation, Sentence, Span, exact_labels
from crfkit.errors import CrfkitError
from crfkit.formats.cells import EITHER, Annotations, parse_weight
from crfkit.formats.evidence.column import Column
from crfkit.formats.evidence.fields import FieldEvidence, FieldRoles, Fields, cut_to_fit, labels_of, word_of
from crfkit.formats.evidence.names import NAMES, by_likelihood, given_roles, is_label_name, listed, role_flag
from crfkit.formats.evidence.offsets import CHARACTERS, DESCRIPTIONS, Marked, find_counting, locate
from crfkit.formats.evidence.spans import SpanParser, span_list
from crfkit.formats.frames import is_table
from crfkit.formats.request import Request, peek
from crfkit.formats.rows.list_cells import find_list_fields, with_lists
from crfkit.formats.rows.reshaping import reshaped
from crfkit.formats.rows.tools import Export, Objects, open_export
from crfkit.formats.source import Source
from crfkit.formats.standoff import (
    UNTYPED,
    Text,
    align,
    are_token_labels,
    has_span_labels,
    join_token_spans,
    label_text,
    place_spans,
    typed_text,
)
from crfkit.limits import MAX_LINE_CHARACTERS

# What a tagger wrote about its own labels, which would be stale in new output.
_DERIVED = frozenset(("columns", "offsets", "partial", "confidences", "probability", "n_best", "marginals"))
_ADDRESS = re.compile(r"/data/\S+|(?:https?|s3|gs|azure-blob)://\S+\.txt")  # Label Studio may keep a text in a file
_TOKEN_OFFSETS = "spans count the characters of a text, so give positions of tokens as a label for each"


def read_records(source: Source, format: str, objects: Objects, request: Request) -> Iterator[Sentence | Text]:
    sample, objects = peek(objects, request.lookahead)
    if not sample:
        return
    list_fields = find_list_fields([fields for _, fields in sample[:200]])
    if list_fields:
        decoded = ((line, with_lists(source, line, fields, list_fields)) for line, fields in objects)
        sample, objects = peek(decoded, request.lookahead)
    export = open_export(source, [fields for _, fields in sample], objects, request.labelled)
    sample, objects = peek(export.objects, request.lookahead)
    objects = iter(reshaped([fields for _, fields in sample], objects, request.labelled))
    sample, objects = peek(objects, request.lookahead)
    reader = _Records(source, format, export, sample, request)
    for (line, fields), marked in zip_longest(objects, reader.marked_sample):
        yield from reader.read(line, fields, marked)
    reader.annotations.check_names_were_used()


class _Records:
    """Reads each record by the roles and the kind of offsets that a sample of them shows."""

    def __init__(
        self, source: Source, format: str, export: Export, sample: Sequence[tuple[int, Fields]], request: Request
    ) -> None:
        self.source = source
        self.format = format
        self.export = export
        self.request = request
        self.annotations = Annotations(source)
        self.span_parser = SpanParser(self.annotations)
        self.roles = FieldEvidence(source, [fields for _, fields in sample], request.labelled).roles(export.spans)
        self._check_tokens([fields.get(self.roles.tokens or "") for _, fields in sample[:200]])
        self.marked_sample = [self._marked(line, fields, self.roles) for line, fields in sample if request.labelled]
        self.span_parser.check_types_are_named()
        # Where the sample is only the start of the file, a later text may be the first to show the kind.
        self.counting = find_counting(self.marked_sample) or (None if request.lazy else CHARACTERS)
        types = {span.label for text in self.marked_sample for span in text.spans if span.label}
        self.has_types = bool(types)
        self.has_prefixes = are_token_labels(types)
        self.reading = self._reading(self.roles)
        self.taken = self.roles.taken() | _DERIVED
        if request.labelled and not self.roles.spans and not export.tool:
            source.refuse("offsets", because="there are no character spans")
            if self.span_parser.given_key:
                raise source.error(None, "there are no character spans; leave span_type= out of --columns")

    def _check_tokens(self, lists: Sequence[Any]) -> None:
        words = [word for tokens in lists if isinstance(tokens, list) for word in tokens if isinstance(word, str)]
        column = Column(self.roles.tokens or "", words)
        if "token" in given_roles(self.source) or not words:
            return
        if column.is_lists or (column.is_integers and len(words) >= 10):
            kind = "whole lists" if column.is_lists else "only numbers or ids"
            flag = role_flag(self.source, "token", column.name)
            problem = f"{column} should hold the tokens, but holds {kind}"
            raise self.source.error(None, f"{problem}; if those are the tokens, add {flag}")

    def read(self, line: int, fields: Fields, marked: Marked | None) -> Iterator[Sentence | Text]:
        """`marked` is the record's text with its spans, if those have been parsed as evidence."""
        roles = self.roles if self._fits(fields, self.roles) else self._roles_of_odd_record(line, fields)
        if marked is None or roles is not self.roles:
            marked = self._marked(line, fields, roles)
            self.span_parser.check_types_are_named()
        whole = self._text(marked, fields, roles)
        if not (self.request.labelled or roles.tokens or roles.columns or "\x02" in whole.text):
            yield whole
            return
        labels = labels_of(fields.get(roles.label or "")) or None
        sentence = self._sentence(line, fields, roles, whole, labels)
        if sentence is None:
            yield whole
        elif not self.request.labelled:
            yield sentence
        elif labels is None:
            if _counts_tokens(whole.spans, sentence.offsets or ()):
                raise self.source.error(line, f"the spans seem to count tokens; {_TOKEN_OFFSETS}")
            yield from label_text(whole, [sentence])
        else:
            sentence = replace(sentence, labels=[self._annotation(label, line) for label in labels])
            has_spans = fields.get(roles.spans or "") is not None
            yield self._with_agreeing_spans(line, sentence, whole, roles) if has_spans else sentence

    def _roles_of_odd_record(self, line: int, fields: Fields) -> FieldRoles:
        """Files that were joined may each have a layout of their own. Only usual names are trusted to show it."""
        roles = self.roles
        if not given_roles(self.source) and by_likelihood(fields, NAMES["token"] + NAMES["text"]):
            evidence = FieldEvidence(self.source, [fields], self.request.labelled)
            roles = evidence.roles(self.export.spans, ignored=roles.passed_over)
        if not self._fits(fields, roles):
            raise self._missing(line, fields, roles)
        return roles

    def _fits(self, fields: Fields, roles: FieldRoles) -> bool:
        """Whether the record has what is to be read of it."""
        tokens = fields.get(roles.tokens or "")
        text = fields.get(roles.text or "")
        if not self.request.labelled:
            return isinstance(tokens, list) or isinstance(text, str) or (roles.text in fields and text is None)
        labels = labels_of(fields.get(roles.label or ""))
        if isinstance(tokens, list) and labels is not None:
            return bool(labels) or not tokens
        if not isinstance(text, str):
            return False
        spans = fields.get(roles.spans or "")
        has_spans = span_list(spans) is not None or (self.export.tool is not None and spans in (None, ""))
        return has_spans or bool(labels) or (labels is not None and not text.strip())

    def _marked(self, line: int, fields: Fields, roles: FieldRoles) -> Marked:
        text = fields.get(roles.text or "")
        if not isinstance(text, str):
            return Marked(self.source, line, "", ())
        if len(text) > MAX_LINE_CHARACTERS:
            raise self.source.error(line, f"the text is past the limit of {MAX_LINE_CHARACTERS:,} characters; split it")
        items = span_list(fields.get(roles.spans or "")) if self.request.labelled else None
        if items and self.export.tool == "Label Studio" and _ADDRESS.fullmatch(text):
            problem = f"{roles.text!r} holds the address of the text, {text!r:.40}"
            raise self.source.error(line, f"{problem}; put the text itself in its place")
        return Marked(self.source, line, text, list(self.span_parser.spans(items, text, line)) if items else ())

    def _text(self, marked: Marked, fields: Fields, roles: FieldRoles) -> Text:
        taken = self.taken if roles is self.roles else roles.taken() | _DERIVED
        others = {name: value for name, value in fields.items() if name not in taken}
        weight = fields.get(roles.weight or "")
        whole = Text(
            marked.text,
            self.source.origin(marked.line),
            record=Record(self.format, self.reading, fields=others),
            weight=1.0 if weight in (None, "") else parse_weight(weight, self.source, marked.line),
            partial=fields.get("partial") is True,
        )
        if not marked.spans:
            return whole
        spans = locate(marked, self.counting)
        spans = join_token_spans(spans, marked.text) if self.has_prefixes else spans
        return typed_text(whole, spans, self.source, self.has_types)

    def _reading(self, roles: FieldRoles) -> str:
        named = {"tokens" if roles.tokens else "text": roles.tokens or roles.text}
        named |= {"labels": roles.label} if roles.label else {"spans": roles.spans}
        parts = [f"{self.format} from {self.export.tool}" if self.export.tool else self.format]
        parts += [f"{role} in {name!r:.40}" for role, name in named.items() if name is not None]
        return ", ".join([*parts, *filter(None, [DESCRIPTIONS.get(self.counting or "")])])

    def _sentence(
        self, line: int, fields: Fields, roles: FieldRoles, whole: Text, labels: list[Any] | None
    ) -> Sentence | None:
        """The record's own tokens, or None if its text is to be cut into tokens."""
        tokens, text = fields.get(roles.tokens or ""), whole.text
        if not isinstance(tokens, list):
            if "\x02" not in text and (labels is None or not self.request.labelled):
                if roles.columns:
                    remedy = f"leave {min(roles.columns)}= out of --columns"
                    raise self.source.error(line, f"a column needs tokens; {remedy}")
                return None
            tokens = cut_to_fit(text, len(labels or ()))
            text = "" if "\x02" in text else text
        words = [self._word(token, text, line) for token in tokens]
        offsets = align(words, text) if text else None
        columns = self._columns(line, fields, roles)
        record = whole.record
        if text and offsets is None:  # such as a model's word pieces
            if labels is None and not columns:
                return None
            if labels is None and self.request.labelled:
                raise self.source.error(line, "the tokens do not spell the text, so spans cannot be placed; drop them")
            record = replace(record, fields={**record.fields, "original_text": text})
        return Sentence(
            words,
            text=None if offsets is None else text,
            offsets=offsets,
            columns=columns,
            weight=whole.weight,
            origin=whole.origin,
            record=record,
        )

    def _word(self, token: Any, text: str, line: int) -> str:
        word = word_of(token)
        match word, token:
            case None, {"start": int(start), "end": int(end)}:  # as spaCy's Doc.to_json writes
                word = text[start:end]
        if not isinstance(word, str) or not word:
            raise self.source.error(line, f"a token is a string that is not empty, but got {token!r:.40}")
        return word

    def _columns(self, line: int, fields: Fields, roles: FieldRoles) -> dict[str, list[str]]:
        """Only those asked for: another list beside the labels is often the labels again."""
        columns = dict(fields["columns"]) if isinstance(fields.get("columns"), dict) else {}
        columns |= {name: labels_of(fields.get(field)) for name, field in roles.columns.items()}
        for name, values in columns.items():
            if not isinstance(values, list):
                raise self.source.error(line, f"the column {name!r} must be a list with a value for each token")
        return {name: list(map(str, values)) for name, values in columns.items()}

    def _annotation(self, label: object, line: int) -> Annotation:
        if label is None or isinstance(label, str):
            return None if label is None else self.annotations.parse(label, line)
        if type(label) is int or (isinstance(label, float) and label.is_integer()):
            return self.annotations.parse_integer(int(label), line)
        if not (isinstance(label, list) and label and all(type(name) in (str, int) for name in label)):
            raise self.source.error(line, f"a label is a string, a list of strings or null, but got {label!r:.40}")
        for name in label:
            self._annotation(name, line)
        return self.annotations.parse(EITHER.join(map(str, label)), line)

    def _with_agreeing_spans(self, line: int, sentence: Sentence, whole: Text, roles: FieldRoles) -> Sentence:
        """Whoever corrects a tagger's output may change the spans and forget the labels."""
        labels = exact_labels(sentence)
        if not labels or sentence.offsets is None or self.source.span_types:
            return sentence
        spellings = standard_spellings(labels)
        labels = [spellings.get(label, label) for label in labels]
        if not has_span_labels([replace(sentence, labels=labels)]):
            return sentence
        placed, _ = place_spans(whole.spans, sentence.offsets, whole.text)
        if list(placed) != [chunk._replace(type=chunk.type or UNTYPED) for chunk in find_chunks(labels)]:
            choices = {"label": roles.label or "", "spans": roles.spans or ""}
            flags = " or ".join(role_flag(self.source, role, name) for role, name in choices.items())
            problem = f"{roles.label!r} and {roles.spans!r} disagree"
            raise self.source.error(line, f"{problem}; correct one, or choose with {flags}")
        return replace(sentence, spans=list(placed.values()))

    def _missing(self, line: int, fields: Fields, roles: FieldRoles) -> CrfkitError:
        found = f"the fields are {listed(fields)}"
        tokens, text = fields.get(roles.tokens or ""), fields.get(roles.text or "")
        if not isinstance(tokens, list) and not isinstance(text, str):
            if len(groups := [name for name, value in fields.items() if is_table(value)]) > 1:
                return self.source.error(line, f"{listed(groups)} each hold records; save each as a file of its own")
            return self.source.error(line, f'expected "tokens" (a list of strings) or "text", but {found}; add one')
        problem = f'expected "labels" with one for each token, or "spans" with a text, but {found}'
        size = len(tokens) if isinstance(tokens, list) else -1
        lists = {name: value for name, value in fields.items() if isinstance(value, list) and name != roles.tokens}
        parallel = [name for name, value in lists.items() if len(value) == size and not span_list(value)]
        if self.roles.spans and isinstance(text, str):
            remedy = f"write [] in {self.roles.spans!r} for a text without spans"
        elif parallel and not self.roles.label:
            remedy = f"name yours, as {role_flag(self.source, 'label', parallel[-1])}"
        elif any(map(span_list, lists.values())):
            remedy = _TOKEN_OFFSETS
        elif any(is_label_name(name) and value for name, value in fields.items()):
            remedy = "a class for the whole text is no label for a tagger"
        else:
            remedy = "add them"
        return self.source.error(line, f"{problem}; {remedy}")


def _counts_tokens(spans: Sequence[Span], offsets: Sequence[tuple[int, int]]) -> bool:
    """Whether several spans could be positions of tokens, and make no sense as characters."""
    edges = {edge for pair in offsets for edge in pair}
    return len(spans) > 1 and all(span.end <= len(offsets) and not {span.start, span.end} <= edges for span in spans)
