"""Raw text in, and the same text out with its numbers in words."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from crfkit import CrfkitError, Source, Tagger, paragraphs
from crfkit_ru.numerals.expansion.dictionary import Dictionary, read_dictionary
from crfkit_ru.numerals.expansion.expander import Expander
from crfkit_ru.numerals.expansion.kinds import parse_kinds
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.grammar.forms import ABSENT, PARTS
from crfkit_ru.numerals.grammar.units import Units, read_units
from crfkit_ru.numerals.reader import Decision, Judge, Piece, Reader
from crfkit_ru.numerals.task import RuNumerals
from crfkit_ru.numerals.text.pieces import PIECE, pieces

T = TypeVar("T")
Table = str | os.PathLike[str] | Source | Mapping[str, str]
BATCH_CHARACTERS = 16_000  # larger batches keep so many objects alive that collecting garbage costs more than they save
_WARM_UP = "С 5 по 7 мая 1990 г. до 2%, $5 млн, 3 млрд руб. и 2 тыс. км на ул. Мира в 11.05"


@dataclass(frozen=True, slots=True)
class Reading:
    """One expression and how it is spoken.

    Attributes:
        start: Where it starts in the text, in characters.
        end: Where it ends, exclusive.
        text: The expression as it was written.
        reading: Its words.
        kind: What it was taken for, such as `date`, `money` or `abbreviation`.
        form: Those of TYPE, CASE, GEN, SNGL and ANIM that apply.
        confidence: The probability of these words, over all the senses and forms that the rules proposed.
        runner_up: The next likeliest words, if there are any.
        runner_up_confidence: Their probability, or 0.
    """

    start: int
    end: int
    text: str
    reading: str
    kind: str
    form: Mapping[str, str]
    confidence: float
    runner_up: str | None
    runner_up_confidence: float


@dataclass(frozen=True, slots=True)
class Normalized:
    """A text and how it is spoken.

    Attributes:
        text: The text as it was given.
        spoken: The text with each expression in words.
        spans: A reading for each expression, in order.
    """

    text: str
    spoken: str
    spans: tuple[Reading, ...]


class Normalizer:
    """Writes out Russian text for a speech synthesiser. One normalizer can serve many threads, and it pickles.

    Args:
        model: A model folder or a Tagger of the task ru_numerals; by default, the ready model.
        units: Your own units, as a file or as a mapping such as `{"бут.": "бутылка"}`.
        expand: What to write out besides numbers: `"all"`, or any of `abbreviations`, `acronyms`, `symbols`, `latin`,
            `links` and `markup`, in a list or between commas.
        dictionary: Your own readings, which override all others, as a file or as a mapping such as `{"1С": "один эс"}`.
        join_lines: Read each hard-wrapped paragraph as one line. The line breaks stay.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Tagger = RuNumerals.name,
        *,
        units: Table | None = None,
        expand: str | Iterable[str] = (),
        dictionary: Table | None = None,
        join_lines: bool = False,
    ) -> None:
        expander = Expander(parse_kinds(expand), Dictionary(_entries(read_dictionary, dictionary, "dictionary")))
        tagger = model if isinstance(model, Tagger) else Tagger.load(model)
        task = tagger.task
        if not isinstance(task, RuNumerals):
            raise CrfkitError(f"{model} is a model of the task {task.name!r}; give one of {RuNumerals.name!r}")
        finder = task.finder()
        if units is not None:
            finder = Finder(Units([*task.added_units(), *_entries(read_units, units, "units")]), task.weigh_senses)
        judge = Judge(tagger, task)
        knows_abbreviations = task.weigh_senses or not expander
        self._join_lines = join_lines
        self._reader = Reader(finder, judge, expander, judge if knows_abbreviations else _ready_judge(), join_lines)
        # The dictionary, the kernels and the tables load on first use, and leave the collector a long pass to make.
        # Both would otherwise delay some early sentence by a hundred times its cost.
        self.normalize(_WARM_UP)
        if gc.isenabled():
            gc.collect()

    def normalize(self, text: str) -> str:
        """The text with every number in words. All that `expand` does not name is unchanged, spacing too."""
        if len(_checked(text)) <= PIECE and not self._join_lines:
            return self._reader.read([text], ranked=False)[0].spoken
        return next(self.normalize_many([text]))

    def normalize_many(self, texts: Iterable[str]) -> Iterator[str]:
        """Like `normalize` for each text, lazily and in order, but quicker."""
        for _, spoken in self._by_text(texts, False, lambda shift, piece: piece.spoken):
            yield _joined(spoken)

    def read(self, text: str) -> Normalized:
        """The spoken text, with each expression's place, form, confidence and runner-up."""
        return next(self.read_many([text]))

    def read_many(self, texts: Iterable[str]) -> Iterator[Normalized]:
        """Like `read` for each text, lazily and in order, but quicker."""
        for text, parts in self._by_text(texts, True, lambda shift, piece: (piece.spoken, _readings(shift, piece))):
            spans = tuple(reading for _, readings in parts for reading in readings)
            yield Normalized(text, _joined([spoken for spoken, _ in parts]), spans)

    def trace(self, text: str) -> str:
        """A line for each expression: the rules that found it and narrowed its forms, and its likeliest readings."""
        ((_, parts),) = self._by_text([text], True, lambda shift, piece: [_traced(piece, d) for d in piece.decisions])
        return "".join(line for lines in parts for line in lines)

    def _by_text(
        self, texts: Iterable[str], ranked: bool, keep: Callable[[int, Piece], T]
    ) -> Iterator[tuple[str, list[T]]]:
        """Each text with what `keep` makes of its pieces. No more than a batch of them is alive at a time."""
        kept: list[T] = []
        for batch in _batches(self._pieces(texts)):
            read = self._reader.read([piece for _, _, piece in batch], ranked)
            for (text, shift, written), piece in zip(batch, read, strict=True):
                kept.append(keep(shift, piece))
                if shift + len(written) == len(text):
                    yield text, kept
                    kept = []

    def _pieces(self, texts: Iterable[str]) -> Iterator[tuple[str, int, str]]:
        if isinstance(texts, str):
            raise CrfkitError("expected several texts, but got one string; put it in a list")
        for text in map(_checked, texts):
            start = 0
            for part in map("".join, paragraphs(text.splitlines(True))) if self._join_lines and text else [text]:
                yield from ((text, start + shift, piece) for shift, piece in pieces(part) if piece or not text)
                start += len(part)


def _entries(read: Callable[[Iterable[str], str], Iterable[T]], table: Table | None, name: str) -> list[T]:
    if table is None:
        return []
    if isinstance(table, Mapping):
        return list(read((f"{written}\t{words}" for written, words in table.items()), name))
    source = table if isinstance(table, Source) else Source(Path(table))
    return list(read((line for _, line in source.lines()), source.name))


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise CrfkitError(f"expected text as a string, but got {text!r:.60}; for several texts use normalize_many")
    return text


def _batches(cut: Iterable[tuple[str, int, str]]) -> Iterator[list[tuple[str, int, str]]]:
    batch, size = [], 0
    for item in cut:
        batch.append(item)
        size += len(item[2]) + 16
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _joined(spoken: list[str]) -> str:
    """A run of thousands of digits has no better place for a cut than between two of them."""
    ends = [piece[-1:].isalnum() for piece in spoken]
    return "".join(
        " " * (end and piece[:1].isalnum()) + piece for end, piece in zip([False, *ends], spoken, strict=False)
    )


def _readings(shift: int, piece: Piece) -> list[Reading]:
    readings = []
    for start, end, words, kind, label, ranked, _ in piece.decisions:
        form = {part: value for part, value in zip(PARTS, label.split("|"), strict=False) if value != ABSENT}
        if kind in ("abbreviation", "dictionary"):
            form = {part: value for part, value in form.items() if part == "CASE"}
        confidence = ranked[0].probability if ranked else 1.0
        runner_up = (ranked[1].words, ranked[1].probability) if len(ranked) > 1 else (None, 0.0)
        readings.append(
            Reading(start + shift, end + shift, piece.text[start:end], words, kind, form, confidence, *runner_up)
        )
    return readings


def _traced(piece: Piece, decision: Decision) -> str:
    cells = [repr(piece.text[decision.start : decision.end]), decision.kind]
    if context := decision.context:
        cells += [f"rule={context.expression.rule}", f"role={context.role}", f"forms={context.narrowed_by or 'all'}"]
    readings = [f"{option.words!r} {option.label} {option.probability:.2f}" for option in decision.ranked[:3]]
    return "\t".join([*cells, *(readings or [repr(decision.words)])]) + "\n"


def _ready_judge() -> Judge:
    tagger = Tagger.load(RuNumerals.name)
    assert isinstance(tagger.task, RuNumerals)
    return Judge(tagger, tagger.task)


@cache
def _ready() -> Normalizer:
    return Normalizer()


def normalize(text: str) -> str:
    """The text with every number in words, by the ready model, which is loaded on the first call."""
    return _ready().normalize(text)
