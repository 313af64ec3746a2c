"""The task ru_chunks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from crfkit import Dataset, Sentence, Source, Splits, Tagged, setting
from crfkit_ru import starter
from crfkit_ru.base import READY, RussianTask
from crfkit_ru.chunks.features import TAGS, chunk_features
from crfkit_ru.chunks.phrases import noun_phrases
from crfkit_ru.chunks.trees import chunk_labels, has_tree
from crfkit_ru.chunks.units import continuations
from crfkit_ru.datasets import TAIGA, TREEBANKS

_CONTINUING = frozenset({"I-NP", "E-NP", "L-NP", "M-NP"})  # in any span scheme


class RuChunks(RussianTask):
    """Russian noun-phrase chunks, learned from BIO files or from UD trees."""

    name = "ru_chunks"
    version = 2
    mark_span_ends = True
    datasets: ClassVar[Mapping[str, Dataset]] = {"taiga": TAIGA, "treebanks": TREEBANKS}
    ready_model: ClassVar[Path | None] = READY / "ru_chunks"

    morphology: str = setting("ru_morph", "The ru_morph model whose tags serve as features.")
    keep_whole: bool = setting(True, "Never cut a number such as 25 000, or a noun from its name in quotation marks.")
    algorithm = "adagrad"
    c1 = 0.01
    c2 = 1.0
    all_possible_states = True

    def read(self, source: Source) -> Iterable[Sentence]:
        sentences = super().read(source)
        return [
            _from_tree(sentence, self.keep_whole) if _wants_tree(sentence, source) else sentence
            for sentence in sentences
        ]

    def starter(self) -> Splits:
        return starter.split(starter.span_sentences("[]", "NP"))

    def upstream(self) -> str | None:
        return self.morphology

    def features(self) -> Sequence[Any]:
        return chunk_features()

    def candidates(self, sentence: Sentence) -> Sequence[frozenset[str] | None] | None:
        joined = set(continuations(sentence.tokens, sentence.columns[TAGS])) if self.keep_whole else ()
        return [_CONTINUING if at in joined else None for at in range(len(sentence))] if joined else None

    def render(self, tagged: Tagged) -> Tagged:
        return replace(tagged, spans=noun_phrases(tagged, tagged.columns[TAGS])) if tagged.spans else tagged

    @classmethod
    def upgrade(cls, version: int, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {"keep_whole": False}


def _wants_tree(sentence: Sentence, source: Source) -> bool:
    """CoNLL-U gives its trees, unless it holds chunk labels of its own or the user names a field."""
    is_conllu = sentence.record is not None and sentence.record.format == "conllu"
    if not is_conllu or source.columns or "misc" in sentence.gold_columns:
        return False
    if not has_tree(sentence):
        raise sentence.error("chunks come from dependency trees, but HEAD is empty; give a treebank, or a BIO file")
    return True


def _from_tree(sentence: Sentence, keep_whole: bool) -> Sentence:
    labels = chunk_labels(sentence)
    for at in continuations(sentence.tokens, sentence.columns["upos"]) if keep_whole else ():
        labels[at - 1] = "B-NP" if labels[at - 1] == "O" else labels[at - 1]
        labels[at] = "I-NP"
    return replace(sentence, labels=labels, meta={"gold_columns": ["head", "deprel", "deps"]})
