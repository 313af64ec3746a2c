"""Trains the ready models of ru_morph, ru_pos, ru_chunks and ru_time in place.

    python -m crfkit_ru.rebuild [TASK ...]

No model sees a test set, or Taiga's dev set.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import click

from crfkit import Sentence, Splits, Tagger, Task
from crfkit_ru.base import READY
from crfkit_ru.chunks.task import RuChunks
from crfkit_ru.language.tags import split_tag
from crfkit_ru.morph.task import RuMorph, RuPos
from crfkit_ru.time.learning import ready_typed, ready_untyped

Keep = Callable[[Sentence], bool]  # lets a benchmark hold sentences out
FOLDS = 4
# At that corpus's weight, a feature needs three uses there to count, or one in a treebank.
_WITH_OPENCORPORA: dict[str, Any] = {"min_freq": 0.25, "half_precision": True, "min_weight": 0.005}


def load(task: Task, dataset: str) -> Splits:
    return task.datasets[dataset].load(lambda source: list(task.read(source)))


def _starter(task: Task, weight: float = 1.0) -> list[Sentence]:
    splits = task.starter() or Splits(())
    return [replace(sentence, weight=weight) for sentence in (*splits.train, *splits.dev)]


def _train(task: Task, sentences: Sequence[Sentence], keep: Keep) -> Tagger:
    return Tagger.train(task, [own for own in sentences if keep(own)], threads=1)


def _treebanks(task: Task) -> list[Sentence]:
    return [*load(task, "treebanks").train, *_starter(task)]


def _opencorpora(teacher: Tagger) -> list[Sentence]:
    """The corpus with exact tags: where its own leave a choice, a model of the treebanks makes it."""
    known = frozenset(teacher.labels)

    def usable(tags: str | frozenset[str] | None) -> frozenset[str] | None:
        return known.intersection([tags] if isinstance(tags, str) else tags or ()) or None

    sentences = load(teacher.task, "opencorpora").train
    partial = (replace(own, labels=list(map(usable, own.labels or ()))) for own in sentences)
    return [Sentence(own.tokens, own.labels, weight=own.weight) for own in teacher.tag_many(partial, keep_labels=True)]


def _morph(keep: Keep) -> Tagger:
    treebanks = _treebanks(RuMorph())
    teacher = _train(RuMorph(), treebanks, keep)
    return _train(RuMorph(**_WITH_OPENCORPORA), treebanks + _opencorpora(teacher), keep)


def _pos(keep: Keep, morphology: str = "ru_morph") -> Tagger:
    full = _opencorpora(Tagger.load(morphology))
    short = [replace(own, labels=[split_tag(str(tag))[0] for tag in own.labels or ()]) for own in full]
    return _train(RuPos(**_WITH_OPENCORPORA), _treebanks(RuPos()) + short, keep)


def _chunks(keep: Keep, morphology: str = "ru_morph") -> Tagger:
    task = RuChunks(morphology=morphology, half_precision=True, min_weight=0.005)
    # The morphology model is too often right on its own training data, and those of the folds too seldom.
    twice = [replace(own, weight=0.5) for own in (*load(task, "treebanks").train, *cross_tagged_chunks(keep))]
    return _train(task, [*twice, *_starter(task)], keep)


def cross_tagged_chunks(keep: Keep = lambda sentence: True) -> list[Sentence]:
    """The treebanks' chunks, with tags from models that did not see them."""
    tagged, tags = load(RuMorph(), "treebanks").train, []
    for first, end in pairwise(part * len(tagged) // FOLDS for part in range(FOLDS + 1)):
        tags += _train(RuMorph(), [*tagged[:first], *tagged[end:]], keep).predict(tagged[first:end])
    chunks = zip(load(RuChunks(), "treebanks").train, tags, strict=True)
    return [replace(own, columns={RuMorph.name: labels}) for own, labels in chunks]


# In this order, because the next two need the first.
RECIPES: dict[str, Callable[..., Tagger]] = {
    "ru_morph": _morph,
    "ru_pos": _pos,
    "ru_chunks": _chunks,
    "ru_time": lambda keep: ready_untyped(),
    "ru_time_typed": lambda keep: ready_typed(),
}


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1, type=click.Choice(list(RECIPES)))
def main(tasks: tuple[str, ...]) -> None:
    for name, recipe in RECIPES.items():
        if name in tasks or not tasks:
            recipe(lambda sentence: True).save(READY / name)
            click.echo(f"Saved {READY / name}", err=True)


if __name__ == "__main__":
    main()
