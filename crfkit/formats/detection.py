"""Telling a file's format from its name and first lines."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from crfkit.data.tokenizer import is_unspaced
from crfkit.formats.brat import has_annotations
from crfkit.formats.ccks import ccks_texts
from crfkit.formats.cells import OPEN
from crfkit.formats.column_layout import is_row
from crfkit.formats.columns import count_gaps
from crfkit.formats.evidence.names import given_order
from crfkit.formats.request import SAMPLE_ROWS
from crfkit.formats.sniffing import may_be_columns, may_open_corpus, names_text, sniff
from crfkit.formats.source import SUFFIXES, Sample, Source
from crfkit.formats.word_tag import find_separator

_SAMPLE_CHARACTERS = 500_000
_TELLING_LINES = 500  # enough to tell the format; the roles of the columns are told from the whole sample


class Opened(NamedTuple):
    format: str
    sample: Sample
    lines: Iterator[tuple[int, str]]  # all of them, the sample's too


def detect_format(source: Source) -> str:
    """The source's format: text, conll, conllu, jsonl, csv, brat, parquet, webanno, ccks, word-tag or segmented.

    A table counts as jsonl. A pipe cannot be looked into, so its format must be given.
    """
    if not source.is_stream or source.table is not None:
        return open_source(source).format
    if not source.format and source.suffix not in SUFFIXES:
        raise source.error(None, "a pipe can be read only once; say what it holds with --input-format")
    return source.format or SUFFIXES[source.suffix]


def open_source(source: Source, live: bool = False, model_columns: int = 0) -> Opened:
    """If `live`, a pipe is read no further than its first record, whose writer may be awaiting the result.

    `model_columns` is how many columns the tagger reads.
    """
    if source.table is not None:
        source.refuse("format", because="a table has no file format")
        return Opened("jsonl", [], source.lines())
    named = source.format or SUFFIXES.get(source.suffix)
    if source.path is not None and named is None:
        if ccks_texts(source.path):
            named = "ccks"
        elif source.path.is_dir():
            named = "brat"
    if named in ("brat", "ccks"):
        return Opened(named, [], iter(()))
    lines = source.lines()
    if named not in (None, "conll", "csv", "word-tag"):
        return Opened(named, [], lines)
    sample = _first_record(source, lines, named, model_columns) if live else _sample(lines)
    if named is not None and (source.format or named == "csv"):
        found = named
    else:
        found = sniff(source, sample[:_TELLING_LINES], named == "conll", model_columns)
    if live and found == "csv":
        sample = [*sample, *_sample(lines, 1 if names_text(source, sample) else SAMPLE_ROWS)]
    return Opened(found, sample, chain(sample, lines))


def as_corpus(source: Source, opened: Opened) -> Opened:
    """A file that passes for plain text, where labels are wanted."""
    if source.format is None and has_annotations(source):
        return opened._replace(format="brat")
    lines = [line for _, line in opened.sample[:_TELLING_LINES] if is_row(line)]
    if source.format is None and find_separator(lines):
        return opened._replace(format="word-tag")
    # A column file with faults can pass for text, and its reader names the line.
    if source.format is None and may_be_columns(lines, count_gaps(opened.sample) > 0):
        return opened._replace(format="conll")
    remedy = "give a corpus in one of the formats of --input-format"
    if len({len(line.split()) for line in lines}) == 1 and source.format is None:
        remedy = "if its last column holds labels, add --input-format conll"
    words = [word for line in lines for word in line.split()]
    if sum("/" in word[1:-1] for word in words) > 0.7 * len(words):
        remedy = "if its words carry tags, as in dog/noun, add --input-format word-tag"
    elif 2 * sum(map(is_unspaced, words)) > len(words) > 1.5 * len(lines):
        remedy = "to learn where the spaces between its words go, add --input-format segmented"
    raise source.error(None, f"this is plain text, without labels; {remedy}")


def with_open_labels(source: Source, opened: Opened) -> Opened:
    """Lines such as `Anna ?` pass for questions, but where labels are to be kept they are tokens without one."""
    rows = [line.split() for _, line in opened.sample if is_row(line)]
    is_corpus = source.format is None and {tuple(row[1:]) for row in rows} == {(OPEN,)}
    return opened._replace(format="conll") if is_corpus else opened


def _sample(lines: Iterator[tuple[int, str]], most: int = SAMPLE_ROWS) -> Sample:
    sample = []
    size = 0
    for number, line in lines:
        sample.append((number, line))
        size += len(line)
        if len(sample) >= most or (size >= _SAMPLE_CHARACTERS and len(sample) > 2):
            break
    return sample


def _first_record(source: Source, lines: Iterator[tuple[int, str]], named: str | None, model_columns: int) -> Sample:
    """The first line that is not blank or, if that opens a corpus, the first sentence."""
    is_corpus = named == "conll" or (named is None and given_order(source) is not None)
    sample = []
    has_rows = False
    for number, line in lines:
        sample.append((number, line))
        if len(sample) >= SAMPLE_ROWS or (has_rows and not line.strip()):
            break
        if line.strip() and not (
            is_corpus or has_rows or (named is None and may_open_corpus(source, line, model_columns))
        ):
            break
        has_rows = has_rows or is_row(line)
    return sample
