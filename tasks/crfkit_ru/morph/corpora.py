"""The corpora that ru_morph and ru_pos can name. All come in the conventions of Taiga 2.7."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from crfkit import Dataset, Sentence, Source, Splits
from crfkit_ru import datasets as files
from crfkit_ru.morph.conventions import as_in_taiga, from_opencorpora

Reader = Callable[[Source], Sequence[Sentence]]
# Its sentences are those without a word that volunteers found hard, so they count for less.
OPENCORPORA_WEIGHT = 0.1


class OtherTreebank(Source):
    """A UD treebank whose tags are to be rewritten as Taiga 2.7's."""

    convert = staticmethod(as_in_taiga)


class OpenCorpora(Source):
    """A corpus with the tags of MorphoRuEval-2017, each of which becomes a set of UD tags."""

    convert = staticmethod(from_opencorpora)


def _treebanks(read: Reader) -> Splits:
    taiga = files.TAIGA.load(read)
    others = (OtherTreebank(file.fetch()) for file in (files.GSD_DEV, files.POETRY_DEV, files.POETRY_TEST))
    return replace(taiga, train=[*taiga.train, *(sentence for source in others for sentence in read(source))])


def _opencorpora(read: Reader) -> Splits:
    distinct = {tuple(sentence.tokens): sentence for sentence in read(OpenCorpora(files.opencorpora_file()))}
    return Splits([Sentence(each.tokens, each.labels, weight=OPENCORPORA_WEIGHT) for each in distinct.values()])


DATASETS = {
    "taiga": files.TAIGA,
    "treebanks": Dataset(files.TREEBANKS.terms, assemble=_treebanks),
    "opencorpora": Dataset(f"{files.OPENCORPORA_TERMS} Use it beside a treebank.", assemble=_opencorpora),
}
