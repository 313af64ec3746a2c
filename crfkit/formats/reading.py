"""Any source to sentences, by way of the reader for its format."""

import warnings
from collections import Counter
from collections.abc import Iterator
from os import PathLike

from crfkit.data.record import NO_RECORD
from crfkit.data.sentence import Sentence
from crfkit.data.tokenizer import split_text
from crfkit.errors import CrfkitWarning
from crfkit.formats.brat import brat_texts, partner, read_brat
from crfkit.formats.columns import read_columns
from crfkit.formats.conllu import read_conllu
from crfkit.formats.csv_table import read_csv
from crfkit.formats.detection import Opened, open_source
from crfkit.formats.jsonl import read_jsonl
from crfkit.formats.source import Source
from crfkit.formats.standoff import Split, Text, label_text

UNFIT_SPANS = "some spans do not fit one label a token"


def read(source: Source | str | PathLike[str], *, split: Split = split_text) -> list[Sentence]:
    """The labelled sentences of a file or brat folder. `split` cuts text that comes with character spans."""
    source = source if isinstance(source, Source) else Source(source)
    sentences = list(labelled_sentences(source, split))
    if not sentences:
        raise source.error(None, "there are no sentences in it; check the path")
    if source.span_types and not any(sentence.spans for sentence in sentences):
        types = ",".join(source.span_types)
        warnings.warn(f"{source.name}: no character span has a type among {types}", CrfkitWarning, stacklevel=2)
    if flaws := Counter(flaw.kind for sentence in sentences for flaw in (sentence.record or NO_RECORD).flaws):
        counts = ", ".join(f"{count:,} {kind}" for kind, count in flaws.most_common())
        message = f"{source.name}: {UNFIT_SPANS}: {counts}; crfkit check shows where"
        warnings.warn(message, CrfkitWarning, stacklevel=2)
    return sentences


def labelled_sentences(source: Source, split: Split = split_text) -> Iterator[Sentence]:
    opened = open_source(source)
    if opened.format == "brat" or (opened.format == "text" and _has_annotations(source)):
        yield from read_brat(source, split)
        return
    if opened.format == "text" and _is_prose(source, opened):
        remedy = "give a token and its label a line, CoNLL-U, JSONL, CSV or brat (--input-format overrides the guess)"
        raise source.error(None, f"this is plain text, without labels; {remedy}")
    # A column file with faults can pass for text, and its reader names the line.
    for item in _items(source, opened._replace(format="conll") if opened.format == "text" else opened, True):
        if isinstance(item, Text):
            yield from label_text(item, split(item.text))
        elif item.tokens:
            yield item


def read_for_tagging(source: Source, *, keep_labels: bool = False) -> Iterator[Sentence | Text]:
    """Lazily, a corpus's sentences or raw texts, one a line. Labels are read only with `keep_labels`."""
    opened = open_source(source, answering=True)
    if keep_labels and opened.format == "text":
        raise source.error(None, "plain text has no labels to keep; give a corpus file, or see --input-format")
    return _items(source, opened, keep_labels)


def _items(source: Source, opened: Opened, labelled: bool) -> Iterator[Sentence | Text]:
    match opened.format:
        case "conll":
            return read_columns(source, opened.sample, opened.lines, labelled)
        case "conllu":
            return read_conllu(source, opened.lines, labelled)
        case "jsonl":
            return read_jsonl(source, opened.lines, labelled)
        case "csv":
            return read_csv(source, opened.lines, labelled)
        case "brat":
            return brat_texts(source, labelled)
    name = source.name
    return (Text(line, f"{name}:{number}") for number, line in opened.lines)


def _has_annotations(source: Source) -> bool:
    return source.path is not None and source.suffix == ".txt" and partner(source.path, ".ann").is_file()


def _is_prose(source: Source, opened: Opened) -> bool:
    """Whether the lines are too uneven, or too long, for a column file with a few faults."""
    widths = Counter(len(line.split()) for _, line in opened.sample if line.strip() and "\t" not in line)
    if source.format == "text" or not widths or any("\t" in line for _, line in opened.sample):
        return source.format == "text"
    width, count = widths.most_common(1)[0]
    return width > 4 if widths.total() < 3 else 2 * count <= widths.total()
