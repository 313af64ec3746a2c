"""Labelled sentences to a file, in any format and scheme."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from os import PathLike
from pathlib import Path

from crfkit.data.record import NO_RECORD
from crfkit.data.schemes import SCHEMES, convert_labels
from crfkit.data.sentence import Sentence, exact_labels, label_names, text_and_offsets
from crfkit.data.tokenizer import is_unspaced
from crfkit.errors import CrfkitError, CrfkitWarning, unknown
from crfkit.formats.audit import ill_formed_spans, written_scheme
from crfkit.formats.brat import write_brat
from crfkit.formats.columns import write_columns
from crfkit.formats.conllu import FIELDS, field_for, write_conllu
from crfkit.formats.csv_table import write_csv
from crfkit.formats.jsonl import as_record, json_line
from crfkit.formats.output import open_output, write_folder
from crfkit.formats.source import OUTPUT_FORMATS
from crfkit.formats.standoff import cropped, has_span_labels, with_spans


def write(
    sentences: Iterable[Sentence],
    path: str | PathLike[str] | None,
    *,
    format: str = "conll",
    scheme: str | None = None,
    columns: Sequence[str] | None = None,
) -> None:
    """Write sentences as conll, conllu, jsonl, csv, brat (a new folder) or bare text. None is standard output.

    `scheme` respells the spans. `columns` are the other columns to keep: by default all, except that CoNLL-U's,
    which hold the labels over again, stay in CoNLL-U.
    """
    if format not in OUTPUT_FORMATS:
        raise unknown("format", format, OUTPUT_FORMATS)
    if format in ("text", "brat") and (scheme or columns):
        raise CrfkitError(
            f"{format} has no labels or columns by token; leave out {'--scheme' if scheme else '--keep-columns'}"
        )
    if format == "conllu" and (strange := [name for name in columns or () if name not in FIELDS]):
        raise CrfkitError(f"CoNLL-U has no field {strange[0]!r}; name the column as one of {', '.join(FIELDS)}")
    corpus = [_with_columns(cropped(sentence), columns, format) for sentence in sentences if sentence.tokens]
    corpus = _in_scheme(corpus, scheme) if scheme else corpus
    if format != "brat":
        with open_output(None if path is None else Path(path)) as file:
            file.writelines(_lines(corpus, format))
    elif path is None:
        raise CrfkitError("brat is a folder of files; give the name of a new one as the output")
    else:
        write_folder(Path(path), _brat_files(corpus))


def _with_columns(sentence: Sentence, names: Sequence[str] | None, format: str) -> Sentence:
    if names is None:
        is_treebank = (sentence.record or NO_RECORD).format == "conllu"
        return replace(sentence, columns={}) if is_treebank and format != "conllu" else sentence
    if strange := [name for name in names if name not in sentence.columns]:
        raise sentence.error(str(unknown("column", strange[0], sentence.columns)))
    return replace(sentence, columns={name: sentence.columns[name] for name in names})


def _in_scheme(sentences: list[Sentence], scheme: str) -> list[Sentence]:
    if scheme not in SCHEMES:
        raise unknown("scheme", scheme, SCHEMES)
    labelled = _exact_spans(sentences, f"to spell in {scheme}")
    written = written_scheme(sentences) or "BIO"
    if broken := [sentence for sentence, labels in labelled if ill_formed_spans(labels, written)]:
        count = f"{len(broken):,} sentence{'s' * (len(broken) > 1)}"
        warnings.warn(
            f"repaired ill-formed spans in {count} (first at {broken[0].origin})", CrfkitWarning, stacklevel=3
        )
    return [replace(sentence, labels=convert_labels(labels, scheme)) for sentence, labels in labelled]


def _exact_spans(sentences: list[Sentence], purpose: str) -> list[tuple[Sentence, list[str]]]:
    labelled = [(sentence, exact_labels(sentence) or []) for sentence in sentences]
    if partial := [sentence for sentence, labels in labelled if not labels]:
        raise partial[0].error(f"some labels are not known, so there are no whole spans {purpose}; fill them in")
    if sentences and not has_span_labels(sentences):
        raise sentences[0].error(f"the labels are plain tags, with no spans {purpose}; see crfkit check")
    return labelled


def _lines(sentences: list[Sentence], format: str) -> Iterator[str]:
    if format == "csv":
        return write_csv(sentences)
    if format == "conll":
        _check_same_columns(sentences)
        return map(write_columns, sentences)
    if format == "conllu":
        field = field_for(label_names(sentences))
        return (write_conllu(sentence, (sentence.record or NO_RECORD).label_field or field) for sentence in sentences)
    separator = _separator(sentences)
    if format == "text":
        return (" ".join(text_and_offsets(row, separator)[0].splitlines()) + "\n" for row in sentences)
    if has_span_labels(sentences):
        sentences = [with_spans(row, separator) if exact_labels(row) else row for row in sentences]
    return (json_line(as_record(sentence)) for sentence in sentences)


def _check_same_columns(sentences: list[Sentence]) -> None:
    if odd := [sentence for sentence in sentences if list(sentence.columns) != list(sentences[0].columns)]:
        raise odd[0].error("this sentence has other columns than the first; choose some with --keep-columns")


def _separator(sentences: list[Sentence]) -> str:
    """What stood between the tokens of a corpus that gives no text."""
    tokens = [token for sentence in sentences[:100] for token in sentence.tokens]
    return "" if 2 * sum(map(is_unspaced, tokens)) > len(tokens) else " "


def _brat_files(sentences: list[Sentence]) -> Iterator[tuple[str, str]]:
    """A document for each -DOCSTART- or each value of the field `document`, and otherwise one for all."""
    _exact_spans(sentences, "for brat")
    separator = _separator(sentences)
    number = 0

    def document(sentence: Sentence) -> object:
        nonlocal number
        record = sentence.record or NO_RECORD
        number += record.starts_document
        return number, record.fields.get("document")

    for index, (_, group) in enumerate(groupby(sentences, document), 1):
        text, annotations = write_brat([with_spans(sentence, separator) for sentence in group])
        yield from ((f"{index:05}.txt", text), (f"{index:05}.ann", annotations))
