"""brat standoff: a folder of texts, each with an .ann file of character spans."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from crfkit.data.record import Flaw, Record
from crfkit.data.sentence import Sentence, Span
from crfkit.errors import CrfkitWarning
from crfkit.formats.request import Split
from crfkit.formats.source import Source
from crfkit.formats.standoff import DISCONTINUOUS, UNTYPED, Text, flaw_of, label_text

_ENTITY = re.compile(r"T\S*\s+(\S+)\s+([0-9]{1,9}\s+[0-9]{1,9}(?:; *[0-9]{1,9}\s+[0-9]{1,9})*)(?:\s(.*))?")
_OTHER_KINDS = re.compile(r"(?:[RENAM#][0-9]\S*|[#*])\s")  # relations, events, links, attributes, notes, equivalences


class _Entity(NamedTuple):
    line: int
    label: str
    fragments: list[tuple[int, int]]
    quoted: str

    def fits(self, text: str) -> bool:
        if not all(start <= end <= len(text) for start, end in self.fragments):
            return False
        return not self.quoted.strip() or self.covered(text).split() == self.quoted.split()

    def covered(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.fragments)


def read_brat(source: Source, split: Split) -> Iterator[Sentence]:
    for text in brat_texts(source, labelled=True):
        line_starts = [match.end() for match in re.finditer(r"\r\n?|\n", text.text)]
        for sentence in label_text(text, split(text.text)):
            line = 1 + bisect_right(line_starts, sentence.offsets[0][0]) if sentence.offsets else 1
            yield replace(sentence, origin=f"{text.origin.rpartition(':')[0]}:{line}")


def brat_texts(source: Source, labelled: bool) -> Iterator[Text]:
    """Each document of a folder, or the one that a .txt or .ann file belongs to."""
    for path in _documents(source, labelled):
        document = source.at(path)
        annotations = source.at(partner(path, ".ann"))
        text = "".join(line for _, line in document.lines(keep_ends=True, may_be_empty=True))
        text, spans, flaws = _spans(text, annotations) if labelled else (text, [], [])
        yield Text(text, document.origin(1), spans, Record("brat", "brat", fields={"document": path.stem}, flaws=flaws))


def _documents(source: Source, labelled: bool) -> list[Path]:
    if source.path is None:
        raise source.error(None, "brat is a folder of .txt and .ann files; give its path")
    if not source.path.is_dir():
        return [partner(source.path, ".txt") if source.suffix == ".ann" else source.path]
    texts = _visible(source.path, "*.[tT][xX][tT]")
    annotated = [partner(path, ".txt") for path in _visible(source.path, "*.[aA][nN][nN]")]
    if not (annotated if labelled else texts):
        inner = next(iter(_visible(source.path, "*/*.ann")), None)
        remedy = f"give one of its folders, such as {inner.parent}" if inner else "give its files one by one"
        raise source.error(None, f"this folder has no .txt files with .ann files; {remedy}")
    if labelled and (bare := sorted({*texts} - {*annotated})):
        message = f"{source.name}: left out {len(bare):,} .txt without an .ann file, such as {bare[0].name}"
        warnings.warn(message, CrfkitWarning, stacklevel=2)
    return annotated if labelled else texts


def has_annotations(source: Source) -> bool:
    """Whether the source is the text of a pair."""
    return source.path is not None and source.suffix == ".txt" and partner(source.path, ".ann").is_file()


def partner(path: Path, suffix: str) -> Path:
    """The other file of a document."""
    lower, upper = path.with_suffix(suffix), path.with_suffix(suffix.upper())
    return upper if upper.exists() and not lower.exists() else lower


def _visible(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def _spans(saved: str, source: Source) -> tuple[str, list[Span], list[Flaw]]:
    entities = [entity for entity in _entities(source) if entity.label in (source.span_types or [entity.label])]
    # Line ends are often converted after labelling, and some tools count a byte order mark.
    unix = saved.replace("\r\n", "\n")
    versions = [mark + text for mark in ("", " ") for text in (saved, unix, unix.replace("\n", "\r\n"))]
    text = next((text for text in versions if all(entity.fits(text) for entity in entities)), None)
    if text is None:
        wrong = next(entity for entity in entities if not entity.fits(saved))
        problem = f"the offsets give {wrong.covered(saved)!r:.40}, not {wrong.quoted!r:.40}"
        raise source.error(wrong.line, f"{problem}; was the text edited after it was labelled?")
    spans, flaws = [], []
    for entity in entities:
        fragments = sorted(entity.fragments)
        span = Span(fragments[0][0], fragments[-1][1], entity.label, entity.quoted)
        gaps = [text[end:start] for (_, end), (start, _) in pairwise(fragments)]
        if all(gap.isspace() and "\n" in gap for gap in gaps):  # brat cuts a span at each line break
            spans.append(span)
        else:
            flaws.append(flaw_of(DISCONTINUOUS, span))
    return text, spans, flaws


def _entities(source: Source) -> Iterator[_Entity]:
    for number, line in source.lines(may_be_empty=True):
        if match := _ENTITY.fullmatch(line.strip()):
            fragments = [(int(start), int(end)) for start, end in map(str.split, match[2].split(";"))]
            yield _Entity(number, match[1], fragments, match[3] or "")
        elif re.match(r"T[0-9]", line.strip()):
            raise source.error(number, f"expected an entity such as 'T1<tab>PER 0 4<tab>Anna', but got {line!r:.60}")
        elif line.strip() and not _OTHER_KINDS.match(line.strip()):  # such as a quotation that ran over its line
            message = f"{source.origin(number)}: skipped a line that is no annotation: {line!r:.60}"
            warnings.warn(message, CrfkitWarning, stacklevel=2)


def write_brat(sentences: Sequence[Sentence]) -> tuple[str, str]:
    """The .txt and .ann of one document, a sentence a line. The sentences have their own text and spans."""
    lines: list[str] = []
    entities: list[str] = []
    shift = 0
    for sentence in sentences:
        line = re.sub(r"[\r\n]", " ", sentence.text or "")
        for span in sentence.spans or ():
            label = "_".join(span.label.split()) or UNTYPED
            quoted = line[span.start : span.end]
            entities.append(f"T{len(entities) + 1}\t{label} {shift + span.start} {shift + span.end}\t{quoted}\n")
        lines.append(f"{line}\n")
        shift += len(line) + 1
    return "".join(lines), "".join(entities)
