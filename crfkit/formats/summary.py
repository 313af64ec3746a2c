"""One line that says how a file was read, so that a wrong reading shows at once."""

from collections.abc import Sequence
from contextlib import suppress

from crfkit.data.schemes import OUTSIDE, detect_scheme, find_chunks
from crfkit.data.sentence import Sentence, label_names
from crfkit.errors import CrfkitError
from crfkit.formats.audit import written_scheme
from crfkit.formats.detection import detect_format
from crfkit.formats.source import Source

_SCHEME_SENTENCES = 2_000  # enough to tell IOB1 from BIO


def summary(source: Source, sentences: Sequence[Sentence], task: str | None = None) -> str:
    """Such as "a.csv: csv, tokens in 'word', labels in 'ner'; BIO, 120 sentences, 85 spans"."""
    names = label_names(sentences)
    size = _counted(len(sentences), "sentence")
    if scheme := detect_scheme(names):
        scheme = (scheme == "BIO" and written_scheme(sentences[:_SCHEME_SENTENCES])) or scheme
        known = ([label if isinstance(label, str) else OUTSIDE for label in row.labels or ()] for row in sentences)
        content = f"{scheme}, {size}, {_counted(sum(map(len, map(find_chunks, known))), 'span')}"
    elif names == {OUTSIDE}:
        content = f"every label is O, {size}, 0 spans"
    else:
        content = f"{_counted(len(names), 'plain tag')}, {size}"
    return f"{source.name}: {_reading(source, sentences, task)}; {content}"


def _reading(source: Source, sentences: Sequence[Sentence], task: str | None) -> str:
    """A task with a reader of its own leaves no record, and one that derives its labels names their columns."""
    record = sentences[0].record if sentences else None
    if record is None or not record.reading:
        with suppress(CrfkitError):
            return f"{detect_format(source)}, as the task {task} reads it"
        return f"as the task {task} reads it"
    if derived_from := sorted(sentences[0].gold_columns - record.label_columns):
        return f"{record.format}, labels made by the task {task} from {', '.join(derived_from)}"
    return record.reading


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
