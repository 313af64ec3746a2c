"""Column files: a token a line, and a blank line after each sentence."""

from collections.abc import Iterator, Sequence

from crfkit.data.record import NO_RECORD, Record
from crfkit.data.sentence import Annotation, Sentence
from crfkit.formats.cells import OPEN, Annotations, Comments, spell_annotation, spell_comments
from crfkit.formats.column_layout import DOCUMENT_START, Layout
from crfkit.formats.roles import SKIPPED
from crfkit.formats.source import Lines, Source
from crfkit.limits import MAX_SENTENCE_TOKENS


def read_columns(source: Source, sample: Sequence[tuple[int, str]], lines: Lines, labelled: bool) -> Iterator[Sentence]:
    """Unless `labelled`, the last column is a column like any other. `sample` is the start of `lines`."""
    block = _Block(source, layout := Layout(source, sample, labelled), annotations := Annotations(source))
    for number, line in lines:
        if line.startswith("\ufeff") and line[1:2] not in " \t":  # files joined with cat
            line = line[1:]
        starts_document = line.lstrip().startswith(DOCUMENT_START)
        if starts_document or not line.strip(" \t" if layout.width == 1 else None):
            if block.rows:
                yield block.sentence(labelled)
                block = _Block(source, layout, annotations)
            block.starts_document |= starts_document
        elif fields := layout.split(number, line, bool(block.rows)):
            block.add(number, fields)
        elif line.lstrip().startswith("#"):
            block.comments.add(number, line.lstrip())
    if block.rows:
        yield block.sentence(labelled)


class _Block:
    """The lines of one sentence."""

    def __init__(self, source: Source, layout: Layout, annotations: Annotations) -> None:
        self.source, self.layout, self.annotations = source, layout, annotations
        self.rows: list[list[str]] = []
        self.numbers: list[int] = []
        self.comments, self.starts_document = Comments(source), False

    def add(self, number: int, fields: list[str]) -> None:
        self.rows.append(fields)
        self.numbers.append(number)
        check_length(self.source, self.numbers[0], len(self.rows))

    def sentence(self, labelled: bool) -> Sentence:
        columns = dict(zip(self.layout.names, map(list, zip(*self.rows, strict=True)), strict=True))
        columns.pop(SKIPPED, None)
        tokens, cells = columns.pop("token"), columns.pop("label", [])
        if "" in tokens:
            raise self.source.error(self.numbers[tokens.index("")], "the token is missing; write it, or drop the line")
        return Sentence(
            tokens,
            self._labels(tokens, cells) if labelled else None,
            columns=columns,
            weight=self.comments.weight,
            origin=self.source.origin(self.numbers[0]),
            record=Record("conll", comments=self.comments.lines, starts_document=self.starts_document),
        )

    def _labels(self, tokens: list[str], cells: list[str]) -> list[Annotation]:
        labels = list(map(self.annotations.parse, cells, self.numbers))
        if self.layout.has_spans or OPEN not in cells:
            return labels
        # Some tag sets label punctuation with itself.
        return [OPEN if token == cell == OPEN else own for token, cell, own in zip(tokens, cells, labels, strict=True)]


def check_length(source: Source, line: int, size: int) -> None:
    if size > MAX_SENTENCE_TOKENS:
        limit = f"the limit of {MAX_SENTENCE_TOKENS:,} tokens"
        raise source.error(line, f"the sentence that starts here is past {limit}; mark where sentences end")


def write_columns(sentence: Sentence, after: Sequence[Sequence[str]] = ()) -> str:
    """Token, other columns and label, then the columns `after`."""
    labels = [] if sentence.labels is None else [list(map(spell_annotation, sentence.labels))]
    columns = [sentence.tokens, *sentence.columns.values(), *labels, *after]
    record = sentence.record or NO_RECORD
    lines = spell_comments(record.comments, sentence.weight)
    if record.starts_document:
        lines = ["\t".join([DOCUMENT_START, *["O"] * (len(columns) - 1)]), "", *lines]
    return "\n".join([*lines, *tab_rows(columns), "", ""])


def tab_rows(columns: Sequence[Sequence[str]]) -> list[str]:
    """A line for each token. Tabs and line breaks inside a value become spaces, and an empty value `_`."""
    return list(map("\t".join, zip(*map(_one_line_cells, columns), strict=True)))


def _one_line_cells(cells: Sequence[str]) -> Sequence[str]:
    joined = "".join(cells)
    if all(cells) and not any(sign in joined for sign in "\t\r\n"):
        return cells
    return [cell.translate(_BREAKS) or "_" for cell in cells]


_BREAKS = str.maketrans("\t\r\n", "   ")
