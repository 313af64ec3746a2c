"""Labelled sentences from a file of any of the kinds that the task learns from."""

import re
import warnings
from collections.abc import Iterator

from crfkit import CrfkitWarning, Source, formats
from crfkit_ru.numerals.chain import Chain
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.learning import pairs, treebank
from crfkit_ru.numerals.learning.marked import MARK, from_marks
from crfkit_ru.numerals.learning.spelled import from_text

_HEADER = re.compile(r'(?i)"?(?:[\w ]*"?[,;\t] ?"?)*?(?:sentence_id|written|spoken)"?[,;\t]').match


def read(source: Source, finder: Finder) -> list[Chain]:
    source.refuse("columns", "label_names", "span_types", because="ru_numerals takes its labels from the readings")
    sentences = [sentence for sentence in _sentences(source, finder) if len(sentence)]
    if not sentences:
        raise source.error(
            None, "no labelled numbers; give text with numerals in words, or written text with its spoken form"
        )
    _warn_of_unreadable(sentences)
    return sentences


def _sentences(source: Source, finder: Finder) -> Iterator[Chain]:
    if source.path is not None and source.path.is_dir():
        for path in sorted(source.path.rglob("*.txt")):
            yield from _text(source.at(path), finder)
        return
    kind = _format(source)
    if kind in ("jsonl", "parquet"):
        yield from pairs.read_records(source, finder)
    elif kind == "csv":
        yield from pairs.read_table(source, finder)
    elif kind == "conllu":
        yield from _treebank(source, finder)
    else:
        yield from _text(source, finder)


def _format(source: Source) -> str:
    """A book is not told from a column file by its first lines, so all that is not plainly something else is text."""
    if source.is_stream and source.table is None:
        return source.format or "text"
    if source.suffix == ".csv" or (not source.format and _HEADER(next(source.lines(), (0, ""))[1][:200])):
        return source.format or "csv"
    detected = formats.detect_format(source)
    return "text" if detected == "csv" and not source.format else detected


def _treebank(source: Source, finder: Finder) -> Iterator[Chain]:
    """Gold on digits if the treebank has any, so that it can be scored. Otherwise, what its words can teach."""
    sentences = formats.read(source.replace(format="conllu"))
    gold = list(filter(None, (treebank.from_treebank(sentence, finder) for sentence in sentences)))
    with_digits = sum(any(token.isdigit() for token in sentence.tokens) for sentence in sentences)
    if gold and 2 * len(gold) >= with_digits:
        yield from gold
    else:
        yield from (example for sentence in sentences for example in treebank.derived(sentence, finder))


def _text(source: Source, finder: Finder) -> Iterator[Chain]:
    for number, line in source.lines():
        if line.startswith("# "):
            continue
        if MARK.search(line):
            yield from_marks(line, finder, source.origin(number))
        elif sentence := from_text(line.rpartition("\t")[2], finder, origin=source.origin(number), source="text"):
            yield sentence


def _warn_of_unreadable(sentences: list[Chain]) -> None:
    unreadable = [
        sentence.origin
        for sentence in sentences
        for check in sentence.checks or ()
        if not check.right_labels or not all(labels for _, labels in check.right_labels)
    ]
    if unreadable:
        count = f"{len(unreadable):,} reading{'s' * (len(unreadable) > 1)}"
        message = f"no form gives {count} (first at {unreadable[0]}); they teach nothing, and are scored as wrong"
        warnings.warn(message, CrfkitWarning, stacklevel=2)
