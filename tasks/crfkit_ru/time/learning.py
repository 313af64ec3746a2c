"""How the two ready time taggers are trained."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from crfkit import Sentence, Source, Splits, Tagger, formats
from crfkit_ru import starter
from crfkit_ru.datasets import TAIGA_TRAIN
from crfkit_ru.language.text import fold
from crfkit_ru.time import generated, tokens
from crfkit_ru.time.grammar import Kind, Reading, best_cover, phrases, terminals
from crfkit_ru.time.task import TYPES, RuTime, RuTimeTyped, read_nerel
from crfkit_ru.time.typed_features import may_be_age

Label = str | frozenset[str] | None
GENERATED_TEXTS = 24_000
LONGEST_HOST = 12


def ready_untyped() -> Tagger:
    """ru_time: NEREL, and the generated sentences at lower weights."""
    task = RuTime(half_precision=True, min_weight=0.005)
    nerel = read_nerel(lambda source: list(task.read(source)))
    dev = list(map(_without_covid, nerel.dev))
    news = [*starter.span_sentences("{}", "TIME"), *generated.news_sentences("TIME")]
    made = [replace(sentence, weight=0.5) for sentence in news]
    made += [replace(sentence, weight=0.2) for sentence in task.everyday_sentences(6000)]
    middle = len(dev) // 2
    return Tagger.train(task, [*nerel.train, *dev[:middle], *made], threads=1).calibrated(dev[middle:])


def _without_covid(sentence: Sentence) -> Sentence:
    """NEREL's dev part marks the 19 of COVID-19 as a date, which no user would want."""
    words = sentence.tokens
    labels = list(sentence.labels or ())
    for at in range(2, len(words)):
        if words[at] == "19" and words[at - 2].upper() == "COVID":
            labels[at] = "O"
    return replace(sentence, labels=labels, spans=None)


def _typed_nerel() -> Splits:
    """NEREL's sentences in which the grammar finds a phrase, with the types that it gives their spans."""

    def read(source: Source) -> list[Sentence]:
        sentences = formats.read(source.replace(format="brat", span_types=TYPES), split=tokens.split)
        return [typed for sentence in sentences if (typed := _typed(_without_covid(sentence)))]

    return read_nerel(read)


def ready_typed() -> Tagger:
    """ru_time_typed: NEREL, the templates, and their expressions put into posts that had none."""
    nerel = _typed_nerel()
    posts = [sentence.tokens for sentence in formats.read(Source(TAIGA_TRAIN.fetch())) if len(sentence) <= LONGEST_HOST]
    hosts = [words for words in posts if not phrases(list(map(fold, words))) and not {"{", "}"} & {*"".join(words)}]
    texts = generated.typed_texts(GENERATED_TEXTS, hosts)
    made = [sentence for text in texts for sentence in generated.from_marks(text, tokens.split)]
    task = RuTimeTyped(half_precision=True, min_weight=0.02, max_iterations=5)
    exact = [sentence for sentence in nerel.dev if all(isinstance(label, str) for label in sentence.labels or ())]
    return Tagger.train(task, [*nerel.train, *made], threads=1).calibrated(exact)


def _typed(sentence: Sentence) -> Sentence | None:
    words = list(map(fold, sentence.tokens))
    found = phrases(words)
    if not found:
        return None
    labels: list[Label] = ["O"] * len(words)
    marked = list(_marked(sentence.labels or ()))
    for start, end in best_cover(found):
        inside = [(first, last) for first, last in marked if first < end and start < last]
        readings = found[start, end]
        if readings[0].cost > 0 and start > 1 and words[start - 1] in ("-", "—"):  # Евро-2016 is a name
            continue
        if not inside:
            if _may_be_omitted(words[start:end], readings) or _is_no_age(words, start, end, readings):
                labels[start:end] = [None] * (end - start)
        elif inside == [(start, end)] or (readings[0].cost <= 0 and start <= inside[0][0] and inside[-1][1] <= end):
            labels[start:end] = _span_labels(readings, end - start)
        elif len(inside) == 1 and inside[0] in found:
            first, last = inside[0]
            labels[first:last] = _span_labels(found[first, last], last - first)
        else:  # the grammar and the corpus disagree on where it ends
            labels[start:end] = [None] * (end - start)
    return Sentence(sentence.tokens, labels)


def _marked(labels: Sequence[Label]) -> Iterator[tuple[int, int]]:
    prefixes = "".join(str(label)[0] for label in labels)
    return (span.span() for span in re.finditer("BI*", prefixes))


def _may_be_omitted(words: Sequence[str], readings: Sequence[Reading]) -> bool:
    """NEREL marks words such as сегодня and ежедневно only some of the time."""
    symbols = {terminals(word)[0][0] for word in words}
    best = readings[0]
    is_relative = best.cost <= 0 and len(words) > 1 and best.kind != Kind.DURATION and "month" not in symbols
    return best.kind == Kind.SET or is_relative or "near_day" in symbols or words[0].lower() == "накануне"


def _is_no_age(words: Sequence[str], start: int, end: int, readings: Sequence[Reading]) -> bool:
    """A counted length that NEREL leaves unmarked is an age, or else an omission."""
    is_counted = readings[0].kind == Kind.DURATION and readings[0].cost <= 0 and end - start > 1
    return is_counted and not may_be_age(words, start)


def _span_labels(readings: Sequence[Reading], size: int) -> list[Label]:
    """The kinds of the cheapest readings. Where there are several, the tagger is left to choose."""
    kinds = {
        reading.kind for reading in readings if reading.cost <= readings[0].cost + (readings[0].kind == Kind.DURATION)
    }
    labels = [frozenset(f"{'I' if at else 'B'}-{kind}" for kind in kinds) for at in range(size)]
    return [min(label) if len(label) == 1 else label for label in labels]
