"""What a reader keeps of a file's record, beside its tokens and labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Flaw(NamedTuple):
    """A character span that does not fit one label a token. `kind` says why, and what was done with it."""

    kind: str
    start: int
    end: int
    label: str
    text: str


@dataclass(frozen=True, slots=True)
class Record:
    """It lets a writer give the record back whole. It may hold gold labels, so features never see it."""

    format: str = ""  # of the file, as `formats.detect_format` names it
    reading: str = ""  # how the file was read, in words, such as "csv, tokens in 'word', labels in 'ner'"
    label_columns: frozenset[str] = frozenset()  # the columns from which the labels were read
    label_field: str | None = None  # where the labels stand in CoNLL-U, such as "upos+feats" or "misc.NE"
    fields: Mapping[str, Any] = field(default_factory=dict)  # the rest of a JSON object or a table's row
    comments: Sequence[str] = ()
    other_lines: Sequence[tuple[int, str]] = ()  # CoNLL-U's multiword tokens and empty nodes, after so many words
    starts_document: bool = False
    flaws: Sequence[Flaw] = ()


NO_RECORD = Record()  # stands in for the record of a sentence that came from no file
