"""How the ready morphology models and their lemma weights are trained.

None of them sees Taiga's test file, or every third sentence of GSD's dev file. Only ru_pos sees Taiga's dev file.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from crfkit import Sentence, Source, Splits, Tagger, Task
from crfkit_ru import datasets, starter
from crfkit_ru.language.dictionary import analyse
from crfkit_ru.language.readings import tags_of
from crfkit_ru.language.tags import split_tag
from crfkit_ru.language.text import fold
from crfkit_ru.language.words import describe
from crfkit_ru.morph.corpora import OtherTreebank
from crfkit_ru.morph.lemmas import learning as lemma_learning
from crfkit_ru.morph.lemmas.choice import LemmaModel
from crfkit_ru.morph.task import RuMorph, RuPos

FOLDS = 4
RUN = 10  # sentences of one text stay in one fold, more or less
# At that corpus's weight, a feature needs three uses there to count, or one in a treebank.
_WITH_OPENCORPORA: dict[str, Any] = {"min_freq": 0.25, "half_precision": True, "min_weight": 0.005}


def load(task: Task, dataset: str) -> Splits:
    return task.datasets[dataset].load(lambda source: list(task.read(source)))


def gsd_third(task: Task, kind: type[Source] = Source) -> list[Sentence]:
    """The sentences of Wikipedia that are kept for testing."""
    return list(task.read(kind(datasets.GSD_DEV.fetch())))[::3]


def treebanks(task: Task) -> list[Sentence]:
    """The sentences with trees that are trained on."""
    held_out = {tuple(sentence.tokens) for sentence in gsd_third(task)}
    sentences = [*load(task, "treebanks").train, *task.read(OtherTreebank(datasets.later_taiga_file()))]
    return [sentence for sentence in sentences if tuple(sentence.tokens) not in held_out]


def whole_starter(task: Task) -> list[Sentence]:
    splits = task.starter() or Splits(())
    return [*splits.train, *splits.dev]


@cache
def cross_validated_tags() -> list[Sequence[str]]:
    """For each of the `treebanks`, the full tags from a model that did not see it."""
    sentences = treebanks(RuMorph())
    tags: dict[int, Sequence[str]] = {}
    for part in range(FOLDS):
        unseen = [index for index in range(len(sentences)) if index // RUN % FOLDS == part]
        seen = [sentence for index, sentence in enumerate(sentences) if index // RUN % FOLDS != part]
        tagger = Tagger.train(RuMorph(max_iterations=4), seen, threads=1)
        tags.update(zip(unseen, tagger.predict(sentences[index] for index in unseen), strict=True))
    return [tags[index] for index in range(len(sentences))]


@cache
def opencorpora() -> list[Sentence]:
    """The corpus with exact tags: where its tags leave a choice, a model of the treebanks makes it."""
    teacher = Tagger.train(RuMorph(), [*treebanks(RuMorph()), *whole_starter(RuMorph())], threads=1)
    known = frozenset(teacher.labels)

    def usable(tags: str | frozenset[str] | None) -> frozenset[str] | None:
        return known.intersection([tags] if isinstance(tags, str) else tags or ()) or None

    sentences = load(teacher.task, "opencorpora").train
    partial = (replace(sentence, labels=list(map(usable, sentence.labels or ()))) for sentence in sentences)
    tagged = teacher.tag_many(partial, keep_labels=True)
    return [Sentence(sentence.tokens, sentence.labels, weight=sentence.weight) for sentence in tagged]


def ready_morph() -> Tagger:
    task = RuMorph(**_WITH_OPENCORPORA)
    return Tagger.train(task, [*treebanks(task), *whole_starter(task), *opencorpora()], threads=1)


def ready_pos() -> Tagger:
    task = RuPos(**_WITH_OPENCORPORA)
    short = [replace(each, labels=[split_tag(str(tag))[0] for tag in each.labels or ()]) for each in opencorpora()]
    taiga = load(task, "taiga")
    # The other treebanks divide function words a little otherwise, so Taiga's way should win.
    in_taiga = {tuple(sentence.tokens) for sentence in taiga.train}
    others = [replace(each, weight=0.5) for each in treebanks(task) if tuple(each.tokens) not in in_taiga]
    return Tagger.train(task, [*taiga.train, *taiga.dev, *others, *whole_starter(task), *short], threads=1)


def ready_lemmas() -> LemmaModel:
    gold = treebanks(RuMorph())
    predicted = [replace(sentence, labels=tags) for sentence, tags in zip(gold, cross_validated_tags(), strict=True)]
    return lemma_learning.train([*gold, *_homographs()], predicted)


def _homographs() -> Iterator[Sentence]:
    """Sentences with lemmas only for the words that a tag cannot tell apart, such as стоять and стоить."""
    for line in starter.lines("homographs.txt"):
        tokens, _, lemmas = zip(*(word.partition("=") for word in line.split()), strict=True)
        yield _with_lemmas(tokens, [lemma or "_" for lemma in lemmas])


def _with_lemmas(tokens: Sequence[str], lemmas: Sequence[str]) -> Sentence:
    def tag(token: str, lemma: str) -> str:
        fitting = (tags_of(parse)[0] for parse in analyse(fold(token)) if fold(parse.lemma) == lemma)
        return next(fitting, describe(fold(token)).profile.tag)

    return Sentence(tokens, list(map(tag, tokens, lemmas)), columns={"lemma": lemmas})
