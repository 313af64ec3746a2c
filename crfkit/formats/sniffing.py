"""The tests that tell a format from a file's first lines, where its name does not."""

import re
from collections import Counter
from collections.abc import Sequence

from crfkit.data.schemes import OUTSIDE
from crfkit.formats.cells import OPEN
from crfkit.formats.column_layout import is_row, split_fields
from crfkit.formats.columns import count_gaps
from crfkit.formats.conllu import WORD_ID
from crfkit.formats.csv_table import Dialect, evenness, find_dialect
from crfkit.formats.evidence.column import Column, are_tagged_phrases, columns_of, is_prose
from crfkit.formats.evidence.names import NAMES, by_likelihood, given_order, given_roles, is_known_name
from crfkit.formats.rows.tokens import DOCUMENT_START
from crfkit.formats.source import JSON_ARRAY, Sample, Source
from crfkit.formats.webanno import FORMAT_LINE
from crfkit.formats.word_tag import find_separator

_CONLLU_COMMENT = re.compile(r"# *(?:sent_id|text|newdoc|newpar|generator|weight)\b(?: id)? *(?:=|$)")
# A label that can open a corpus. Not as in vitamin B-12 or a U-turn.
_FIRST_LABEL = re.compile(r"[BIS][-_][^\W\d]\S*|U[-_][A-Z]{2}\S*|[A-Z]{2,}[-_][BS]")
# The start of an object, or of a pair of a text and its spans.
_JSON_RECORD = re.compile(r'\s*(?:\{\s*"|\[\s*"(?:[^"\\]|\\.)*+"\s*,\s*[\[{])')
_TAG = re.compile(r"[^a-zа-яё\s\u3040-\u9fff]{1,12}(?:[|=:+_-]\S*)?")


def sniff(source: Source, sample: Sample, is_named_conll: bool, model_columns: int) -> str:
    """`is_named_conll`: whether the extension is a column file's. `model_columns`: how many the tagger reads."""
    filled = [line for _, line in sample if line.strip()]
    rows = list(filter(is_row, filled))
    if filled and FORMAT_LINE.match(filled[0]):
        return "webanno"
    if rows and _is_json(rows):
        return "jsonl"
    if rows and _is_conllu_row(rows[0]) and "token" not in (given_order(source) or ()):
        return "conllu"
    if _is_table(source, sample, is_named_conll):
        return "csv"
    if given_order(source) or any(map(_starts_document, filled)):
        return "conll"
    word_counts = [len(line.split()) for line in filled]
    if sum(word_counts) > 2 and max(word_counts) > 1 and find_separator(filled):
        return "word-tag"
    if _are_columns(rows, len(filled) < len(sample)) or (
        rows and all(_has_features(row, model_columns) for row in rows)
    ):
        return "conll"
    if is_named_conll and may_be_columns(rows, count_gaps(sample) > 0):  # such a name is also given to a list of texts
        return "text" if max(word_counts, default=0) == 1 and Column("", rows).is_prose else "conll"
    return "text"


def may_open_corpus(source: Source, line: str, model_columns: int) -> bool:
    """Whether this first line of a pipe makes it worth waiting for more."""
    line = line.strip()
    if line.startswith(DOCUMENT_START) or _CONLLU_COMMENT.match(line) or _is_conllu_row(line) or line in ("[", "{"):
        return True
    fields = split_fields(line)
    if "\t" in line:
        return " " not in line and not is_prose(fields[-1]) and not names_text(source, [(1, line)])
    if fields[1:] == [OPEN] or _has_features(line, model_columns):
        return True
    return 1 < len(fields) < 5 and (fields[-1] == OUTSIDE or bool(_FIRST_LABEL.fullmatch(fields[-1])))


def names_text(source: Source, sample: Sample) -> bool:
    """Whether a header shows that each row is a whole text."""
    header = next(iter(find_dialect(source, sample).sample_rows(source, sample)), [])
    return bool(by_likelihood(header, ["text"])) and not by_likelihood(header, NAMES["token"])


def may_be_columns(lines: Sequence[str], is_grouped: bool) -> bool:
    """Whether most lines have one width and end as a token's line does, faults apart."""
    if any("\t" in line.strip() for line in lines) or not any(len(line.split()) > 1 for line in lines):
        return True
    rows = [line.split() for line in lines]
    width, count = _usual_width(rows)
    last = Column("", [row[-1] for row in rows if len(row) > 1])
    if last.is_spans or not last.values:
        return True
    if 2 * count <= len(rows) or (width > 4 and len(rows) < 3):
        return False
    is_tagged = last.is_tags or last.fraction(_TAG.fullmatch) > 0.8 or (is_grouped and last.fraction(str.isascii) == 1)
    return is_tagged and last.fraction(lambda cell: cell[-1] not in ".!?。！？") > 0.5


def _starts_document(line: str) -> bool:
    return line.startswith(DOCUMENT_START) and not any(word.islower() for word in line.split()[1:2])


def _usual_width(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """And how many rows have it."""
    return Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)


def _usual_columns(rows: Sequence[Sequence[str]]) -> list[Column]:
    width, _ = _usual_width(rows)
    return columns_of([""] * width, [row for row in rows if len(row) == width])


def _is_json(lines: Sequence[str]) -> bool:
    start = "".join(lines[:3]) if lines[0].strip() in ("[", "{") else lines[0]
    return bool(JSON_ARRAY.match(start) or _JSON_RECORD.match(start))


def _is_conllu_row(line: str) -> bool:
    fields = line.strip().split("\t" if "\t" in line else None)
    return len(fields) == 10 and WORD_ID.fullmatch(fields[0]) is not None and ("\t" in line or "_" in fields)


def _has_features(line: str, count: int) -> bool:
    """Whether the line is a token with as many tags as the model reads, and perhaps a label."""
    tags = line.split()[1:]
    return count > 0 and len(tags) in (count, count + 1) and any(map(_TAG.fullmatch, tags))


def _is_table(source: Source, sample: Sample, is_named_conll: bool) -> bool:
    """Tab-separated tokens with blank lines between sentences are a column file, header or not."""
    dialect = find_dialect(source, sample)
    rows = [row for row in dialect.sample_rows(source, sample) if "".join(row).strip()]
    if not rows:
        return False
    names = [*given_roles(source), *(given_order(source) or rows[0] * dialect.has_known_header)]
    if len(rows[0]) == 1 and dialect.has_known_header:
        return is_named_conll and bool(by_likelihood(names, NAMES["text"]))
    if evenness(rows) < 0.75:
        return False
    if dialect.delimiter != "\t":
        has_names = sum(is_known_name(name, source) for name in names) > 1
        if any(len(line.split()) > 1 for _, line in sample[:50]):
            return has_names and len(rows) > 1  # one line such as "word, text" is prose
        has_labels = any(column.span_types for column in _usual_columns(rows[1:]))
        return has_labels or (has_names and (len(rows) > 1 or source.is_stream))
    if by_likelihood(names, NAMES["sentence"] + NAMES["text"]) and not count_gaps(sample):
        return True
    above = [line.strip() for number, line in sample if number < dialect.first_line and is_row(line)]
    has_title = bool(above) and all(line.count("\t") + 1 < len(rows[0]) for line in above)
    if dialect.has_known_header and (has_title or not rows[0][0].strip()):  # a DataFrame's index has no name
        return True
    return _has_whole_texts(source, dialect, rows, is_named_conll)


def _has_whole_texts(source: Source, dialect: Dialect, rows: Sequence[list[str]], is_named_conll: bool) -> bool:
    """Whether tabs part the cells of records. Without a telling name, any other text with tabs stays as it is."""
    body = [row for row in rows[dialect.has_known_header :] if not row[0].startswith("# ")]
    columns = _usual_columns(body)
    if any(column.is_lists or column.is_label_sequences for column in columns):
        return True
    if any(column.is_spans for column in columns) or sum(bool(column.values) for column in columns) < 2:
        return False
    has_prose = any(column.is_prose for column in columns) and not are_tagged_phrases(columns)
    if not has_prose or _are_columns(["\t".join(row) for row in body], has_blank_lines=False):
        return False
    if is_named_conll or dialect.has_known_header:
        return True
    is_numbered = Column("", columns[0].cells[1:] or columns[0].cells).is_ids  # the first may be a header
    return is_numbered and not source.is_stream and len(columns[0].cells) == len(body)


def _are_columns(lines: Sequence[str], has_blank_lines: bool) -> bool:
    """Whether nearly all lines have as many fields, and some of those are like labels."""
    rows = [split_fields(line.strip(" \t")) for line in lines]
    width, count = _usual_width(rows)
    if width < 2 or 4 * count < 3 * len(rows):
        return False
    first, *_, last = columns = _usual_columns(rows)
    if set(last.cells) <= {OPEN, "-"} and not all("\t" in line for line in lines):  # French asks "Tu dors ?"
        between = [cell for column in columns[1:-1] for cell in column.cells]
        is_grouped = has_blank_lines and any(cell.islower() for cell in first.cells)
        return count > 1 and (all(map(_TAG.fullmatch, between)) if between else is_grouped)
    is_bare = not (last.span_types or OUTSIDE in last.values or first.mean_length == 1)  # as in Vitamin B, Vitamin E
    if (last.is_spans and not is_bare) or not last.values:
        if count == 1:
            return "\t" in lines[0] or (width == 2 and bool(_FIRST_LABEL.fullmatch(last.cells[0])))
        return not all(cell[-1:].isdigit() for cell in last.cells)
    if count > 1 and any(column.span_types and OUTSIDE in column.values for column in columns):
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
