"""WebAnno TSV 3, as WebAnno and INCEpTION export it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from crfkit.data.record import Record
from crfkit.data.sentence import Annotation, Sentence, Span
from crfkit.data.tokenizer import is_unspaced
from crfkit.errors import unknown
from crfkit.formats.column_layout import unquoted
from crfkit.formats.evidence.names import given_roles, role_flag
from crfkit.formats.request import Request, Split
from crfkit.formats.source import Lines, Source
from crfkit.formats.standoff import Text, align, label_text, typed_text

FORMAT_LINE = re.compile(r'[\s\ufeff"]*#\s*FORMAT\s*=\s*WebAnno TSV 3')

_LAYER = re.compile(r"#T_(SP|CH|RL)=([^|]*)\|?(.*)")
_ROW_ID = re.compile(r"([0-9]+)-[0-9]+(\.[0-9]+)?")
_OFFSETS = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_STACKED = re.compile(r"(?:\\.|[^|])+")  # the annotations of a cell, between bars that are not escaped
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)\[([0-9]+)\]")  # the number joins the tokens of one annotation
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*tnrf])")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_NO_ANNOTATION, _NO_VALUE = "_", "*"
_TOKEN_LAYERS = ("POS", "MorphologicalFeatures", "Lemma", "Stem", "SurfaceForm")  # these give plain tags
_MAIN_FEATURES = ("value", "posvalue", "label", "type", "tag", "chunkvalue")
_NOT_TYPES = re.compile(r"identifier|comments?|notes?|remarks?", re.IGNORECASE)  # features


class _Feature(NamedTuple):
    layer: str
    name: str
    column: int  # counted after the token

    def __str__(self) -> str:
        return f"{self.layer}.{self.name}" if self.name else self.layer


class _Row(NamedTuple):
    """A token, or a part of one that has an annotation of its own. Its offsets count UTF-16 units."""

    line: int
    start: int
    end: int
    word: str
    cells: list[str]
    parts: list["_Row"]


@dataclass
class _Document:
    features: list[_Feature] = field(default_factory=list)  # of the span layers
    width: int = 0  # of all layers
    sentences: list[list[_Row]] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def rows(self) -> Iterator[_Row]:
        return (row for sentence in self.sentences for token in sentence for row in (token, *token.parts))


def read_webanno(source: Source, lines: Lines, request: Request) -> Iterator[Sentence]:
    documents = _parse(source, lines)
    chosen = _choose_feature(source, documents) if request.labelled else None
    record = Record("webanno", "WebAnno TSV 3" + (f", labels in {chosen!r:.60}" if chosen else ""))
    # These tools take a run of Chinese for one token, and any annotation in it for a part of that.
    recut = any(row.parts and any(map(is_unspaced, row.word)) for document in documents for row in document.rows())
    for document in documents:
        text, sentences, bounds = _laid_out(source, document, record)
        feature = next((feature for feature in document.features if str(feature) == chosen), None)
        if feature and feature.layer in _TOKEN_LAYERS:
            for sentence, tokens in zip(sentences, document.sentences, strict=True):
                yield replace(sentence, labels=[_tag(token.cells[feature.column]) for token in tokens])
            continue
        spans = _spans(document, feature, text, bounds) if feature else []
        edges = {edge for span in spans for edge in (span.start, span.end)}
        sentences = [_cut(sentence, edges, request.split if recut else None) for sentence in sentences]
        if request.labelled:
            has_types = any(span.label for span in spans)
            yield from label_text(typed_text(Text(text, record=record), spans, source, has_types), sentences)
        else:
            yield from sentences


def _parse(source: Source, lines: Lines) -> list[_Document]:
    documents: list[_Document] = []
    text_lines: list[str] = []
    sentence_id = None
    for number, line in lines:
        line = line.lstrip("\ufeff ")
        if line.startswith('"#'):  # saved by a spreadsheet
            line = unquoted([line.rstrip("\t")])[0]
        if FORMAT_LINE.match(line):
            documents.append(_Document())
            sentence_id = None
        elif not line.strip():
            continue
        elif not documents:
            raise source.error(number, "expected #FORMAT=WebAnno TSV 3; export the document again in that format")
        elif layer := _LAYER.match(line.rstrip()):
            _add_layer(documents[-1], layer[1], layer[2], layer[3])
        elif line.startswith("#Text="):
            text_lines.append(_unescaped(line.removeprefix("#Text=").rstrip("\t")))
        elif not line.startswith("#"):
            document = documents[-1]
            row_id, row = _row(source, number, line, document.width)
            if row_id[1] != sentence_id:
                document.sentences.append([])
                document.texts.append("\n".join(text_lines))
                text_lines, sentence_id = [], row_id[1]
            tokens = document.sentences[-1]
            (tokens[-1].parts if row_id[2] and tokens else tokens).append(row)
    return documents


def _add_layer(document: _Document, kind: str, name: str, features: str) -> None:
    """A layer without features has one column all the same. A link takes two: its role, and its target."""
    names = features.strip("|").split("|")
    for index, feature in enumerate(names):
        is_link = feature.startswith("ROLE_") or (index > 0 and names[index - 1].startswith("ROLE_"))
        if kind == "SP" and not is_link:
            document.features.append(_Feature(name.rpartition(".")[2], feature, document.width + index))
    document.width += len(names)


def _row(source: Source, number: int, line: str, width: int) -> tuple[re.Match[str], _Row]:
    cells = line.rstrip(" \t").split("\t")
    cells = unquoted(cells) if '"' in line else cells
    row_id = _ROW_ID.fullmatch(cells[0].strip())
    offsets = _OFFSETS.fullmatch(cells[1].strip()) if len(cells) > 1 else None
    if not row_id or not offsets or len(cells) != 3 + width:
        expected = f"an ID such as 1-1, offsets such as 0-4, a token and {width} more column{'s' * (width != 1)}"
        raise source.error(number, f"expected {expected}, split by tabs, but got {line!r:.60}")
    if not cells[2] and not row_id[2]:
        raise source.error(number, "the token is missing; export the document again")
    return row_id, _Row(
        number, int(offsets[1]), int(offsets[2]), _unescaped(cells[2].strip(" ") or cells[2]), cells[3:], []
    )


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), text)


def _annotations(cell: str) -> Iterator[tuple[str, str | None]]:
    """The value of each annotation in a cell, empty if it has none, with its number if it has one."""
    for item in _STACKED.findall(cell.strip()):
        numbered = _NUMBERED.fullmatch(item)
        value = numbered[1] if numbered else item
        if item != _NO_ANNOTATION:
            yield "" if value in (_NO_VALUE, _NO_ANNOTATION) else _unescaped(value), numbered[2] if numbered else None


def _tag(cell: str) -> Annotation:
    tags = frozenset(value for value, _ in _annotations(cell) if value)
    return tags if len(tags) > 1 else min(tags, default=None)


def _choose_feature(source: Source, documents: Sequence[_Document]) -> str:
    """The one layer of spans that was used, or else of tags, and of its features the one that holds the types."""
    features = {str(feature): feature for document in documents for feature in document.features}
    used, valued = set(), set()
    for document in documents:
        for feature in document.features:
            cells = {row.cells[feature.column] for row in document.rows()}
            values = [value for cell in cells for value, _ in _annotations(cell)]
            used |= {feature.layer} if values else set()
            valued |= {str(feature)} if set(values) - {"", "true", "false"} else set()
    roles = given_roles(source)
    if source.columns and set(roles) != {"label"}:
        raise source.error(None, "in WebAnno TSV, --columns only chooses the layer of the labels, as label=NamedEntity")
    candidates = list(features.values())
    if roles:
        wanted = roles["label"].lower()
        candidates = [
            feature
            for feature in candidates
            if wanted in (str(feature).lower(), feature.layer.lower(), feature.name.lower())
        ]
        if not candidates:
            raise source.error(None, str(unknown("layer", roles["label"], features)))
    if not candidates:
        raise source.error(None, "the export has no span layer, so there are no labels; annotate the document first")
    candidates = [feature for feature in candidates if feature.layer in used] or candidates
    candidates = [feature for feature in candidates if feature.layer not in _TOKEN_LAYERS] or candidates
    candidates = [feature for feature in candidates if feature.layer != "Chunk"] or candidates
    candidates = [feature for feature in candidates if feature.layer == "POS"] or candidates
    rivals = []
    for layer in dict.fromkeys(feature.layer for feature in candidates):
        in_layer = [feature for feature in candidates if feature.layer == layer]
        main = [feature for feature in in_layer if feature.name.lower() in _MAIN_FEATURES]
        filled = [feature for feature in in_layer if str(feature) in valued and not _NOT_TYPES.fullmatch(feature.name)]
        rivals += [feature for feature in main if feature in filled] or filled or main[:1] or in_layer[:1]
    if len(rivals) > 1 and used:
        flags = " or ".join(role_flag(source, "label", str(feature)) for feature in rivals[:4])
        raise source.error(None, f"several layers or features could hold the labels; choose with {flags}")
    return str(rivals[0])


def _laid_out(
    source: Source, document: _Document, record: Record
) -> tuple[str, list[Sentence], dict[int, tuple[int, int]]]:
    """The document as a sentence a line, its sentences, and the characters of the row on each line of the file."""
    lines, cuts, bounds = [], [], {}
    shift = 0
    for tokens, line in zip(document.sentences, document.texts, strict=True):
        words = [token.word for token in tokens]
        offsets = align(words, line)
        if offsets is None:
            gaps = ["", *(" " * (after.start > before.end) for before, after in pairwise(tokens))]
            line = "".join(gap + word for gap, word in zip(gaps, words, strict=True))
            offsets = align(words, line) or []
        cuts.append([(start + shift, end + shift) for start, end in offsets])
        for token, (start, end) in zip(tokens, cuts[-1], strict=True):
            bounds[token.line] = start, end
            for part in token.parts:
                first, last = (_characters(token.word, edge - token.start) for edge in (part.start, part.end))
                bounds[part.line] = start + first, start + last
        lines.append(line)
        shift += len(line) + 1
    text = "\n".join(lines)
    sentences = [
        Sentence(
            [token.word for token in tokens],
            text=text,
            offsets=offsets,
            origin=source.origin(tokens[0].line),
            record=record,
        )
        for tokens, offsets in zip(document.sentences, cuts, strict=True)
    ]
    return text, sentences, bounds


def _characters(word: str, units: int) -> int:
    """How many characters the first units of a word's UTF-16 hold."""
    return len(word.encode("utf-16-le")[: 2 * max(units, 0)].decode("utf-16-le", "ignore"))


def _spans(document: _Document, feature: _Feature, text: str, bounds: dict[int, tuple[int, int]]) -> list[Span]:
    found: dict[object, tuple[int, int, str]] = {}
    for token in (token for sentence in document.sentences for token in sentence):
        in_parts = {number for part in token.parts for _, number in _annotations(part.cells[feature.column])}
        for row in (token, *token.parts):
            start, end = bounds[row.line]
            for index, (value, number) in enumerate(_annotations(row.cells[feature.column])):
                if row is not token or number is None or number not in in_parts:
                    first = found.get(number, (start,))[0]
                    found[number or (row.line, index)] = min(first, start), end, value
    return [Span(start, end, value, text[start:end]) for start, end, value in found.values()]


def _cut(sentence: Sentence, edges: set[int], split: Split | None) -> Sentence:
    """With its tokens cut where a span starts or ends inside one, and by `split` if that is given."""
    text = sentence.text or ""
    offsets: list[tuple[int, int]] = []
    for start, end in sentence.offsets or ():
        cuts = {start, end, *edges.intersection(range(start, end))}
        if split and any(map(is_unspaced, text[start:end])):
            cuts |= {start + first for part in split(text[start:end]) for first, _ in part.offsets or ()}
        offsets += pairwise(sorted(cuts))
    return replace(sentence, tokens=[text[start:end] for start, end in offsets], offsets=offsets)
