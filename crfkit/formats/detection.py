"""Telling a file's format from its name and first lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from crfkit.data.tokenizer import is_unspaced
from crfkit.formats.brat import has_annotations
from crfkit.formats.ccks import ccks_texts
from crfkit.formats.cells import OPEN
from crfkit.formats.column_layout import is_row, split_fields
from crfkit.formats.columns import count_gaps
from crfkit.formats.conllu import WORD_ID
from crfkit.formats.csv_table import Dialect, find_dialect, is_even
from crfkit.formats.evidence.column import Column, are_tagged_phrases, columns_of
from crfkit.formats.evidence.names import NAMES, by_likelihood, given_order, given_roles, is_known_name
from crfkit.formats.request import SAMPLE_ROWS
from crfkit.formats.rows.tokens import DOCUMENT_START
from crfkit.formats.source import JSON_ARRAY, SUFFIXES, Source
from crfkit.formats.webanno import FORMAT_LINE
from crfkit.formats.word_tag import find_separator

Sample = list[tuple[int, str]]

_SAMPLE_CHARACTERS = 500_000
_TELLING_LINES = 500  # enough to tell the format; the roles of the columns are told from the whole sample
_CONLLU_COMMENT = re.compile(r"# *(?:sent_id|text|newdoc|newpar|generator|weight)\b(?: id)? *(?:=|$)")
# A label that can open a corpus. Not as in vitamin B-12 or a U-turn.
_FIRST_LABEL = re.compile(r"[BIS][-_][^\W\d]\S*|U[-_][A-Z]{2}\S*|[A-Z]{2,}[-_][BS]")
_JSON_OBJECT = re.compile(r'\s*(?:\{\s*"|\[\s*"(?:[^"\\]|\\.)*+"\s*,\s*\{)')  # or a pair of a text and an object
_TAG = re.compile(r"[^a-zа-яё\s\u3040-\u9fff]{1,12}(?:[|=:+_-]\S*)?")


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


def open_source(source: Source, live: bool = False) -> Opened:
    """If `live`, a pipe is read no further than its first record, whose writer may be awaiting the result."""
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
    sample = _first_record(source, lines, named) if live else _sample(lines)
    found = source.format or ("csv" if named == "csv" else _by_content(source, sample[:_TELLING_LINES], named))
    if live and found == "csv":
        sample += _sample(lines, 1 if _names_text(source, sample) else SAMPLE_ROWS)
    return Opened(found, sample, chain(sample, lines))


def as_corpus(source: Source, opened: Opened) -> Opened:
    """A file that passes for plain text, where labels are wanted."""
    if source.format is None and has_annotations(source):
        return opened._replace(format="brat")
    lines = [line for _, line in opened.sample[:_TELLING_LINES] if is_row(line)]
    if source.format is None and find_separator(lines):
        return opened._replace(format="word-tag")
    # A column file with faults can pass for text, and its reader names the line.
    if source.format is None and _may_be_columns(lines, count_gaps(opened.sample) > 0):
        return opened._replace(format="conll")
    remedy = "give a corpus in one of the formats of --input-format"
    if len({len(line.split()) for line in lines}) == 1 and source.format is None:
        remedy = "if its last column holds labels, add --input-format conll"
    if sum(not line.isascii() and " " in line.strip() for line in lines) > len(lines) / 2 and _is_unspaced_text(lines):
        remedy = "to learn where the spaces between its words go, add --input-format segmented"
    raise source.error(None, f"this is plain text, without labels; {remedy}")


def _is_unspaced_text(lines: Sequence[str]) -> bool:
    return 2 * sum(is_unspaced(word) for line in lines for word in line.split()) > sum(
        len(line.split()) for line in lines
    )


def _sample(lines: Iterator[tuple[int, str]], most: int = SAMPLE_ROWS) -> Sample:
    sample, size = [], 0
    for number, line in lines:
        sample.append((number, line))
        size += len(line)
        if len(sample) >= most or (size >= _SAMPLE_CHARACTERS and len(sample) > 2):
            break
    return sample


def _first_record(source: Source, lines: Iterator[tuple[int, str]], named: str | None) -> Sample:
    """The first line that is not blank or, if that opens a corpus, the first sentence."""
    is_corpus = named == "conll" or (named is None and given_order(source) is not None)
    sample, has_rows = [], False
    for number, line in lines:
        sample.append((number, line))
        if len(sample) >= SAMPLE_ROWS or (has_rows and not line.strip()):
            break
        if line.strip() and not (is_corpus or has_rows or (named is None and _may_open_corpus(source, line))):
            break
        has_rows = has_rows or is_row(line)
    return sample


def _may_open_corpus(source: Source, line: str) -> bool:
    if (
        line.startswith(DOCUMENT_START)
        or _CONLLU_COMMENT.match(line)
        or _is_conllu_row(line)
        or line.strip() in ("[", "{")
    ):
        return True
    fields = split_fields(line.strip())
    if "\t" in line.strip():
        return " " not in line.strip() and not Column("", fields[-1:]).is_prose and not _names_text(source, [(1, line)])
    if fields[1:] == [OPEN]:
        return True
    return 1 < len(fields) < 5 and (fields[-1] == "O" or bool(_FIRST_LABEL.fullmatch(fields[-1])))


def _names_text(source: Source, sample: Sample) -> bool:
    """Whether a header shows that each row is a whole text."""
    header = next(iter(find_dialect(source, sample).sample_rows(source, sample)), [])
    return bool(by_likelihood(header, ["text"])) and not by_likelihood(header, NAMES["token"])


def _by_content(source: Source, sample: Sample, named: str | None) -> str:
    filled = [line for _, line in sample if line.strip()]
    rows = list(filter(is_row, filled))
    if filled and FORMAT_LINE.match(filled[0]):
        return "webanno"
    if rows and _is_json(rows):
        return "jsonl"
    if rows and _is_conllu_row(rows[0]) and "token" not in (given_order(source) or ()):
        return "conllu"
    if _is_table(source, sample, named):
        return "csv"
    if given_order(source) or any(line.startswith(DOCUMENT_START) for line in filled):
        return "conll"
    if (
        sum(len(line.split()) for line in filled) > 2
        and any(len(line.split()) > 1 for line in filled)
        and find_separator(filled)
    ):
        return "word-tag"
    if _are_columns(rows, any(not line.strip() for _, line in sample)):
        return "conll"
    return "conll" if named and _may_be_named_columns(rows, count_gaps(sample) > 0) else "text"


def _is_json(lines: Sequence[str]) -> bool:
    start = "".join(lines[:3]) if lines[0].strip() in ("[", "{") else lines[0]
    return bool(JSON_ARRAY.match(start) or _JSON_OBJECT.match(start))


def _is_conllu_row(line: str) -> bool:
    fields = line.strip().split("\t" if "\t" in line else None)
    return len(fields) == 10 and WORD_ID.fullmatch(fields[0]) is not None and ("\t" in line or "_" in fields)


def _is_table(source: Source, sample: Sample, named: str | None) -> bool:
    """Tab-separated tokens with blank lines between sentences are a column file, header or not."""
    dialect = find_dialect(source, sample)
    rows = [row for row in dialect.sample_rows(source, sample) if "".join(row).strip()]
    if not rows:
        return False
    names = [*given_roles(source), *(given_order(source) or rows[0] * dialect.has_known_header)]
    if len(rows[0]) == 1 and dialect.has_known_header:
        return named is not None and bool(by_likelihood(names, NAMES["text"]))
    if not is_even(source, dialect, sample, 0.75):
        return False
    if dialect.delimiter != "\t":
        has_labels = any(
            column.span_types
            for column in columns_of([""] * len(rows[-1]), [row for row in rows[1:] if len(row) == len(rows[-1])])
        )
        has_blanks = any(len(line.split()) > 1 for _, line in sample[:50])
        return sum(is_known_name(name, source) for name in names) > 1 or (has_labels and not has_blanks)
    if by_likelihood(names, NAMES["sentence"] + NAMES["text"]) and not count_gaps(sample):
        return True
    above = [line.strip() for number, line in sample if number < dialect.first_line and is_row(line)]
    has_title = bool(above) and all(line.count("\t") + 1 < len(rows[0]) for line in above)
    if dialect.has_known_header and (has_title or not rows[0][0].strip()):  # a DataFrame's index has no name
        return True
    return _has_whole_texts(source, dialect, rows, named)


def _has_whole_texts(source: Source, dialect: Dialect, rows: Sequence[list[str]], named: str | None) -> bool:
    """Whether tabs part the cells of records. Without a telling name, any other text with tabs stays as it is."""
    body = [row for row in rows[dialect.has_known_header :] if not row[0].startswith("# ")]
    width = Counter(map(len, body)).most_common(1)[0][0] if body else 0
    columns = columns_of([""] * width, [row for row in body if len(row) == width])
    if any(column.is_lists or column.is_label_sequences for column in columns):
        return True
    if any(column.is_spans for column in columns) or sum(bool(column.values) for column in columns) < 2:
        return False
    if (
        are_tagged_phrases(columns)
        or not any(column.is_prose for column in columns)
        or _are_columns(["\t".join(row) for row in body], False)
    ):
        return False
    if named or dialect.has_known_header:
        return True
    is_numbered = Column("", columns[0].cells[1:] or columns[0].cells).is_ids
    return is_numbered and not source.is_stream and all(len(row) == width for row in body)


def _are_columns(lines: Sequence[str], has_blank_lines: bool) -> bool:
    """Whether nearly all lines have as many fields, and some of those are like labels."""
    rows = [split_fields(line.strip(" \t")) for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if width < 2 or 4 * count < 3 * len(rows):
        return False
    columns = columns_of([""] * width, [row for row in rows if len(row) == width])
    first, last = columns[0], columns[-1]
    is_bare = not (last.span_types or "O" in last.values or first.mean_length == 1)  # as in Vitamin B, Vitamin E
    if (last.is_spans and not is_bare) or not last.values:
        if count == 1:
            return "\t" in lines[0] or (width == 2 and bool(_FIRST_LABEL.fullmatch(last.cells[0])))
        return not all(cell[-1:].isdigit() for cell in last.cells)
    if count > 1 and any(column.span_types and "O" in column.values for column in columns):
        return True
    if all("\t" in line.strip() and " " not in line.strip() for line in lines):
        is_tagged = last.is_tags or last.fraction(lambda cell: cell.isascii() or _TAG.fullmatch(cell)) == 1
        return not first.is_prose and not last.is_prose and (is_tagged or has_blank_lines)
    # Lines such as "Austin TX" are text, unless blank lines group them or they start in the middle of a sentence.
    if first.is_prose or not (has_blank_lines or any(cell.islower() for cell in first.cells)):
        return False
    if not all(map(_TAG.fullmatch, last.cells)):
        return has_blank_lines and count > 20 and 3 * len(last.values) < count < 4 * len(first.values)
    return count > 2 and last.fraction(lambda cell: cell.isascii() and cell[0].isalpha()) > 0.5


def _may_be_named_columns(lines: Sequence[str], is_grouped: bool) -> bool:
    """The extension says that it is a column file, but such a name is also given to a list of texts."""
    if any("\t" in line.strip() for line in lines):
        return True
    if all(len(line.split()) == 1 for line in lines):
        return not Column("", lines).is_prose
    return _may_be_columns(lines, is_grouped)


def _may_be_columns(lines: Sequence[str], is_grouped: bool) -> bool:
    """Whether most lines have one width and end as a token's line does, faults apart."""
    if any("\t" in line.strip() for line in lines) or not any(len(line.split()) > 1 for line in lines):
        return True
    rows = [line.split() for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    last = Column("", [row[-1] for row in rows if len(row) > 1])
    if last.is_spans:
        return True
    if 2 * count <= len(rows) or (width > 4 and len(rows) < 3):
        return False
    is_tagged = last.is_tags or last.fraction(_TAG.fullmatch) > 0.8 or (is_grouped and last.fraction(str.isascii) == 1)
    return is_tagged and last.fraction(lambda cell: cell[-1] not in ".!?。！？") > 0.5
