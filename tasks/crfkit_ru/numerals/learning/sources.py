"""Labelled sentences from a file of any of the kinds that the task learns from."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice

from crfkit import CrfkitWarning, Sentence, Source, formats
from crfkit_ru.numerals.grammar.units import Units
from crfkit_ru.numerals.learning import pairs, treebank
from crfkit_ru.numerals.learning.marked import MARK, from_marks
from crfkit_ru.numerals.learning.spelled import from_text

_HEADER = re.compile(r'(?i)"?(?:[\w ]*"?[,;\t] ?"?)*?(?:sentence_id|written|spoken)"?([,;\t])').match


def read(source: Source, units: Units) -> list[Sentence]:
    sentences = [sentence for sentence in _sentences(source, units) if len(sentence)]
    if not sentences:
        raise source.error(
            None, "no labelled numbers; give text with numerals in words, or written text with its spoken form"
        )
    _warn_of_unreadable(sentences)
    return sentences


def _sentences(source: Source, units: Units) -> Iterator[Sentence]:
    if source.path is not None and source.path.is_dir():
        for path in sorted(source.path.rglob("*.txt")):
            yield from _text(source.at(path), units)
        return
    kind, delimiter = _format(source)
    if kind == "jsonl":
        yield from pairs.read_records(source, units)
    elif kind == "csv":
        yield from pairs.read_table(source, units, delimiter)
    elif kind == "conllu":
        yield from _treebank(source, units)
    else:
        yield from _text(source, units)


def _format(source: Source) -> tuple[str, str]:
    """A book is not told from a column file by its first lines, so all that is not plainly something else is text."""
    named = source.format or {".jsonl": "jsonl", ".json": "jsonl", ".csv": "csv", ".conllu": "conllu"}.get(
        source.suffix
    )
    if source.is_stream:
        return named or "text", ","
    head = [line for _, line in islice(source.lines(), 20) if line.strip()]
    if named in (None, "csv") and head and (header := _HEADER(head[0][:200])):
        return "csv", header[1]
    if not named and head and head[0].lstrip().startswith('{"'):
        return "jsonl", ""
    return named or ("conllu" if any(line.count("\t") == 9 for line in head) else "text"), ","


def _treebank(source: Source, units: Units) -> Iterator[Sentence]:
    """Gold on digits if the treebank has any, so that it can be scored. Otherwise, what its words can teach."""
    sentences = formats.read(Source(source.path, encoding=source.encoding, format="conllu"))
    gold = list(filter(None, (treebank.from_treebank(sentence, units) for sentence in sentences)))
    with_digits = sum(any(token.isdigit() for token in sentence.tokens) for sentence in sentences)
    if gold and 2 * len(gold) >= with_digits:
        yield from gold
    else:
        yield from (example for sentence in sentences for example in treebank.derived(sentence, units))


def _text(source: Source, units: Units) -> Iterator[Sentence]:
    for number, line in source.lines():
        if line.startswith("# "):
            continue
        if MARK.search(line):
            yield from_marks(line, units, source.origin(number))
        elif sentence := from_text(
            line.rpartition("\t")[2], units, origin=source.origin(number), meta={"source": "text"}
        ):
            yield sentence


def _warn_of_unreadable(sentences: list[Sentence]) -> None:
    unreadable = [
        sentence.origin
        for sentence in sentences
        for check in sentence.meta.get("checks", ())
        if not check.sayings or not all(labels for _, labels in check.sayings)
    ]
    if unreadable:
        count = f"{len(unreadable):,} reading{'s' * (len(unreadable) > 1)}"
        message = f"no form gives {count} (first at {unreadable[0]}); they teach nothing, and are scored as wrong"
        warnings.warn(message, CrfkitWarning, stacklevel=2)
