"""How the ready chunker is trained."""

from dataclasses import replace

from crfkit import Tagger
from crfkit_ru.chunks.features import TAGS
from crfkit_ru.chunks.task import RuChunks
from crfkit_ru.morph.learning import cross_validated_tags, load, treebanks, whole_starter


def ready_chunks() -> Tagger:
    task = RuChunks(half_precision=True, min_weight=0.005)
    sentences = treebanks(task)
    pairs = zip(sentences, cross_validated_tags(), strict=True)
    cross_tagged = [replace(sentence, columns={TAGS: tags}) for sentence, tags in pairs]
    # The morphology model is too often right on its training data, and those of the folds too seldom.
    twice = [replace(sentence, weight=0.5) for sentence in (*sentences, *cross_tagged)]
    return Tagger.train(task, [*twice, *whole_starter(task)], threads=1).calibrated(load(task, "taiga").dev)
