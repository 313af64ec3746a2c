"""Any source to sentences, by way of the reader for its format."""

import os
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, tee
from typing import Any

from crfkit.data.paragraphs import paragraphs
from crfkit.data.record import NO_RECORD
from crfkit.data.schemes import OUTSIDE, split_label, standard_spellings
from crfkit.data.sentence import Sentence, label_names, respelled
from crfkit.data.tokenizer import split_text
from crfkit.errors import CrfkitWarning
from crfkit.formats.brat import brat_texts, read_brat
from crfkit.formats.ccks import read_ccks
from crfkit.formats.columns import open_columns
from crfkit.formats.conllu import read_conllu
from crfkit.formats.csv_table import open_csv
from crfkit.formats.detection import Opened, as_corpus, open_source, with_open_labels
from crfkit.formats.jsonl import json_records
from crfkit.formats.request import Request, Split
from crfkit.formats.rows.table import read_objects, read_table
from crfkit.formats.segmented import read_segmented
from crfkit.formats.source import Source
from crfkit.formats.standoff import Text, has_span_labels, label_text
from crfkit.formats.webanno import read_webanno
from crfkit.formats.word_tag import read_word_tag

UNFIT_SPANS = "some spans do not fit one label a token"

_LABEL_OPTIONS = ("label_names", "span_types", "offsets", "annotator")
# The options that mean nothing for a format. In tables and JSON that depends on the content.
_IDLE_OPTIONS = {
    "text": ("columns", *_LABEL_OPTIONS),
    "segmented": ("columns", *_LABEL_OPTIONS),
    "conllu": ("offsets", "annotator"),
    "word-tag": ("offsets", "annotator"),
    "webanno": ("label_names", "offsets", "annotator"),
    "brat": ("columns", "label_names", "offsets", "annotator"),
    "ccks": ("columns", "label_names", "annotator"),
}


def read(
    source: Source | str | os.PathLike[str] | Any, *, split: Split = split_text, respell: bool = True
) -> list[Sentence]:
    """The labelled sentences of a file, a folder or a table.

    Args:
        source: A path, a table, or a Source that says how to read one.
        split: Cuts a text that comes with character spans into sentences and tokens.
        respell: Whether to give span labels such as `B_PER` and `PER-B` as `B-PER`.
    """
    source = source if isinstance(source, Source) else Source(source)
    opened = open_source(source)
    items = _items(source, as_corpus(source, opened) if opened.format == "text" else opened, Request(True, split))
    sentences = list(_labelled(items, split))
    sentences = _with_standard_labels(source, sentences, known=() if respell else label_names(sentences))
    if not sentences:
        raise source.error(None, "there are no sentences in it; check the path")
    if source.span_types and label_names(sentences) <= {OUTSIDE}:
        message = f"{source.name}: no span has a type among {','.join(source.span_types)}"
        warnings.warn(message, CrfkitWarning, stacklevel=2)
    if flaws := Counter(flaw.kind for sentence in sentences for flaw in (sentence.record or NO_RECORD).flaws):
        counts = ", ".join(f"{count:,} {kind}" for kind, count in flaws.most_common())
        warnings.warn(f"{source.name}: {UNFIT_SPANS}: {counts}; crfkit check shows where", CrfkitWarning, stacklevel=2)
    return sentences


def read_rows(
    table: Any,
    *,
    labelled: bool = False,
    split: Split = split_text,
    columns: Collection[str | int] = (),
    labels: Collection[str] = (),
) -> Iterator[str | Sentence]:
    """Lazily, what a tagger takes of a table: a text or a Sentence for each record, or for each sentence's rows.

    Args:
        table: Anything for which `is_table` holds, an iterator of dicts, or a Source.
        labelled: Whether to read the labels too. Each record is then a Sentence.
        split: Cuts a text that comes with character spans.
        columns: The columns that the tagger reads.
        labels: The tagger's labels, so that a column of them is never taken for one of its features.
    """
    source = table if isinstance(table, Source) else Source(table)
    for item in read_for_tagging(source, keep_labels=labelled, columns=columns, labels=labels):
        if not isinstance(item, Text):
            yield item
        elif labelled:
            yield next(label_text(item, split(item.text), whole=True), Sentence([], []))
        else:
            yield item.text


def read_for_tagging(
    source: Source,
    *,
    keep_labels: bool = False,
    join_lines: bool = False,
    columns: Collection[str | int] = (),
    labels: Collection[str] = (),
) -> Iterator[Sentence | Text]:
    """Lazily, a corpus's sentences or raw texts. Labels are read only with `keep_labels`.

    `columns` and `labels` are the model's. With `join_lines`, plain text comes a paragraph at a time.
    """
    live = source.is_stream and source.table is None
    opened = open_source(source, live, len(columns))
    if keep_labels and opened.format == "text":
        opened = with_open_labels(source, opened)
    if keep_labels and opened.format == "text":
        raise source.error(None, "plain text has no labels to keep; give a corpus file, or see --input-format")
    if not keep_labels:
        source.refuse(*_LABEL_OPTIONS, because="labels are read only when they are to be kept")
    request = Request(keep_labels, lazy=True, live=live, model_columns=columns, model_labels=labels)
    items = _items(source, opened, request)
    for item in _paragraphs(items) if join_lines and opened.format == "text" else items:
        if isinstance(item, Text):
            yield item
        elif join_lines:
            raise item.error("these are tokens, with no lines to join; leave out --join-lines")
        else:
            yield _with_standard_labels(source, [item], labels)[0] if keep_labels else item


def _paragraphs(lines: Iterable[Any]) -> Iterator[Text]:
    lines, starts = tee(lines)
    for group in paragraphs(line.text for line in lines):
        first, *_ = islice(starts, len(group))
        yield Text("\n".join(group), first.origin)


def _items(source: Source, opened: Opened, request: Request) -> Iterator[Sentence | Text]:
    format, sample, lines = opened
    source.refuse(*_IDLE_OPTIONS.get(format, ()), because=f"the file is read as {format}")
    match format:
        case "conll":
            return read_table(source, open_columns(source, sample, lines), request)
        case "csv":
            return read_table(source, open_csv(source, sample, lines), request)
        case "jsonl" | "parquet":
            return read_objects(
                source, format if source.table is None else "table", json_records(source, lines), request
            )
        case "conllu":
            return read_conllu(source, lines, request.labelled)
        case "webanno":
            return read_webanno(source, lines, request)
        case "word-tag":
            return read_word_tag(source, sample, lines, request.labelled)
        case "segmented":
            return read_segmented(source, lines, request)
        case "brat":
            return brat_texts(source, request.labelled) if request.lazy else read_brat(source, request.split)
        case "ccks":
            return read_ccks(source, request.labelled)
    name = source.name
    return (Text(line, f"{name}:{number}") for number, line in lines)


def _labelled(items: Iterable[Sentence | Text], split: Split) -> Iterator[Sentence]:
    for item in items:
        if isinstance(item, Text):
            yield from label_text(item, split(item.text))
        elif item.tokens:
            yield item


def _with_standard_labels(source: Source, sentences: list[Sentence], known: Collection[str] = ()) -> list[Sentence]:
    """With B_PER and PER-B spelled B-PER, unless a model knows them so, and only the span types that were asked for."""
    names = label_names(sentences)
    renamed = {name: standard for name, standard in standard_spellings(names).items() if name not in known}
    sentences = respelled(sentences, renamed)
    if not source.span_types or not names:
        return sentences
    if not has_span_labels(sentences):
        source.refuse("span_types", because="the labels are plain tags, with no spans")
    unwanted = [name for name in label_names(sentences) if split_label(name)[1] not in ("", *source.span_types)]
    return respelled(sentences, dict.fromkeys(unwanted, OUTSIDE))
