"""Scores from one body of labelled data: a held-out part, or cross-validation."""

import random
from collections.abc import Hashable, Sequence
from typing import Any

from crfkit.data.scores import Scores
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.pipeline import corpus
from crfkit.pipeline.fitting import with_labels
from crfkit.pipeline.tagger import Tagger
from crfkit.plugin.registry import TaskLike, make_task


def cross_validate(task: TaskLike, data: corpus.Data, folds: int = 5, *, seed: int = 0, **training: Any) -> Scores:
    """Tag each fold with a model trained on the others, and score all the folds together.

    Repeats of a sentence stay in one fold, and so do whole documents if there are many. `training` holds keywords for
    `Tagger.train`.
    """
    if folds < 2:
        raise CrfkitError(f"cross-validation needs 2 folds or more, but got {folds}")
    task = make_task(task)
    sentences = corpus.read_labelled(task, data, "training")
    scheme = corpus.find_scheme(sentences) if task.spans else None
    sentences = corpus.in_scheme(sentences, scheme, "training")
    parts: list[list[int]] = [[] for _ in range(folds)]
    for group in _shuffled_groups(sentences, seed, folds):
        min(parts, key=len).extend(group)
    gold = []
    predicted = []
    for part in parts:
        rest, held = _cut(sentences, set(part))
        labels = Tagger.train(task, rest, seed=seed, **training).predict(held)
        gold += held
        predicted += corpus.in_scheme(with_labels(held, labels), scheme, "predicted")
    return task.score(gold, predicted, scheme)


def hold_out(sentences: Sequence[Sentence], fraction: float, seed: int) -> tuple[list[Sentence], list[Sentence]]:
    """The rest, and about this fraction of the sentences. Neither is empty."""
    held: set[int] = set()
    for group in _shuffled_groups(sentences, seed, 2)[1:]:
        if len(held) < fraction * len(sentences):
            held.update(group)
    return _cut(sentences, held)


def _shuffled_groups(sentences: Sequence[Sentence], seed: int, fewest: int) -> list[list[int]]:
    """Sentences that must stay on one side: those of one document if there are many documents, and repeats."""
    by_document = len({sentence.text for sentence in sentences}) >= 10 * fewest
    groups: dict[Hashable, list[int]] = {}
    for index, sentence in enumerate(sentences):
        key = sentence.text if by_document and sentence.text else tuple(sentence.tokens)
        groups.setdefault(key, []).append(index)
    if len(groups) < fewest:
        raise CrfkitError(f"{len(groups)} distinct sentences cannot be cut into {fewest} parts; give more data")
    return random.Random(seed).sample(list(groups.values()), len(groups))


def _cut(sentences: Sequence[Sentence], held: set[int]) -> tuple[list[Sentence], list[Sentence]]:
    rest = [sentence for index, sentence in enumerate(sentences) if index not in held]
    return rest, [sentences[index] for index in sorted(held)]
