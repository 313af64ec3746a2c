"""Column files: a token a line, and a blank line after each sentence."""

from collections.abc import Iterator, Sequence

from crfkit.data.record import NO_RECORD
from crfkit.data.sentence import Sentence
from crfkit.formats.cells import spell_annotation, spell_comments
from crfkit.formats.column_layout import ColumnLayout
from crfkit.formats.rows.table import Table
from crfkit.formats.rows.tokens import DOCUMENT_START, SENTENCE_END, Row
from crfkit.formats.source import Lines, Sample, Source

_BREAKS = str.maketrans("\t\r\n", "   ")


def open_columns(source: Source, sample: Sample, lines: Lines) -> Table:
    """`sample` is the start of `lines`."""
    layout = ColumnLayout(source, sample)
    return Table("conll", layout.width, layout.header, layout.sample, count_gaps(sample), _rows(layout, lines))


def count_gaps(sample: Sample) -> int:
    """How many times blank lines part groups of lines. Those that only space out single lines do not count."""
    groups = "".join("x" if line.strip() else " " for _, line in sample).split()
    return len(groups) - 1 if any(len(group) > 1 for group in groups) else 0


def _rows(layout: ColumnLayout, lines: Lines) -> Iterator[Row]:
    blanks = " \t" if layout.width == 1 else None
    inside_sentence = False
    for number, line in lines:
        if fields := layout.split_plain(line):
            inside_sentence = True
            yield number, fields
            continue
        if line.startswith("\ufeff") and line[1:2] not in " \t":  # files joined with cat
            line = line[1:]
        starts_document = line.lstrip().startswith(DOCUMENT_START)
        if starts_document or not line.strip(blanks):
            inside_sentence = False
            yield number, DOCUMENT_START if starts_document else SENTENCE_END
        elif fields := layout.split(number, line, inside_sentence):
            inside_sentence = True
            yield number, fields
        elif line.lstrip().startswith("#"):
            yield number, line.lstrip()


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
