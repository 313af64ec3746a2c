"""The recipe of the ready model, which `python -m crfkit_ru.rebuild ru_numerals` follows."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from zlib import crc32

from crfkit import CrfkitWarning, Source, Tagger
from crfkit_ru.numerals.chain import Chain
from crfkit_ru.numerals.learning import corpora, sources, starter, treebank
from crfkit_ru.numerals.learning.marked import from_marks
from crfkit_ru.numerals.learning.nouns import from_nouns
from crfkit_ru.numerals.learning.spelled import from_text
from crfkit_ru.numerals.task import RuNumerals

TASK = RuNumerals(min_weight=0.003, half_precision=True)
READINGS = Path(__file__).with_name("readings.tsv")
_FRAME_TIMES = 24


def starter_corpus() -> Iterator[Chain]:
    yield from starter.written(TASK.finder())
    yield from starter.generated(TASK.finder(), _FRAME_TIMES)


def news() -> list[Chain]:
    with warnings.catch_warnings(action="ignore", category=CrfkitWarning):
        return sources.read(Source(corpora.data("numerals-news/train.jsonl")), TASK.finder())


def real_text() -> list[str]:
    """Sentences with digits, those of the treebanks both as written and with their tokens joined."""
    texts = [*corpora.modern_text()]
    for sentence in corpora.treebanks():
        texts += [sentence.text or "", re.sub(r" (?=[,.;:!?)»%…])|(?<=[(«]) ", "", " ".join(sentence.tokens))]
    return [text for text in dict.fromkeys(texts) if re.search(r"[\dIVX]", text)]


def doubtful() -> Iterator[Chain]:
    """Real sentences with the readings that are kept beside this file."""
    readings = defaultdict(list)
    for line in READINGS.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            key, end, words = line.split("\t")
            readings[int(key, 16)].append((int(end), words))
    for text in real_text():
        if marks := readings.get(crc32(text.encode())):
            for position, words in sorted(marks, reverse=True):
                text = f"{text[:position]}{{{words}}}{text[position:]}"
            yield from_marks(text, TASK.finder(), READINGS.name)


def phrases() -> Iterator[Chain]:
    """Noun phrases with a number put in, and numerals in words, which count for more."""
    for sentence in corpora.treebanks():
        yield from (
            replace(line, weight=0.1 if line.source else 0.5) for line in treebank.derived(sentence, TASK.finder())
        )


def spelled() -> Iterator[Chain]:
    """Numerals in words in modern text."""
    for text in corpora.modern_text():
        if not re.search(r"\d", text) and (line := from_text(text, TASK.finder(), source="text")):
            yield replace(line, weight=0.5)


def nouns() -> Iterator[Chain]:
    """The cases of nouns, for abbreviations."""
    for sentence in corpora.treebanks():
        yield from (replace(line, weight=0.2) for line in from_nouns(sentence, TASK.finder()))


SOURCES: tuple[Callable[[], Iterable[Chain]], ...] = (starter_corpus, news, doubtful, phrases, spelled, nouns)


def ready_model() -> Tagger:
    return Tagger.train(TASK, [chain for source in SOURCES for chain in TASK.as_chains(source())], threads=1)
