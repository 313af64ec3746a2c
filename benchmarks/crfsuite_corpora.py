"""The two corpora on which crfkit is compared with CRFsuite, each with one set of features in both notations."""

import warnings
from dataclasses import dataclass

from crfkit import Sentence, formats
from crfkit.data.schemes import find_chunks


def _runs(column, size):
    """Every run of so many neighbours within two tokens of this one, as (offset, column) terms."""
    return [[(offset, column) for offset in range(first, first + size)] for first in range(-2, 4 - size)]


FEATURES = {
    # CRF++'s chunking template: words and parts of speech, two word bigrams, and all tag bigrams and trigrams.
    "conll2000": [*_runs(0, 1), *_runs(0, 2)[1:3], *_runs(1, 1), *_runs(1, 2), *_runs(1, 3)],
    # Characters, their bigrams, and the pair on both sides of this one.
    "resume": [*_runs(0, 1), *_runs(0, 2), [(-1, 0), (1, 0)]],
}


@dataclass
class Corpus:
    name: str
    train: list[Sentence]
    test: list[Sentence]

    @classmethod
    def load(cls, name):
        if name == "resume":
            from crfkit_zh.datasets import DATASETS
        else:
            from crfkit_generic.datasets import DATASETS
        with warnings.catch_warnings(action="ignore"):
            splits = DATASETS[name].load(formats.read)
        return cls(name, list(splits.train), list(splits.test))

    @property
    def template(self):
        lines = ("/".join(f"%x[{offset},{column}]" for offset, column in terms) for terms in FEATURES[self.name])
        return "".join(f"U{number:02}:{line}\n" for number, line in enumerate(lines)) + "B\n"

    def dicts(self, sentences):
        return [self.features(sentence) for sentence in sentences]

    def features(self, sentence):
        """The template as feature dicts, built a whole column at a time, which is the quickest way in Python."""
        size = len(sentence)
        columns = [["_B-2", "_B-1", *own, "_B+1", "_B+2"] for own in (sentence.tokens, *sentence.columns.values())]
        values = []
        for terms in FEATURES[self.name]:
            shifted = [columns[column][2 + offset : 2 + offset + size] for offset, column in terms]
            values.append(shifted[0] if len(terms) == 1 else map("/".join, zip(*shifted, strict=True)))
        return [dict(zip(_KEYS, token, strict=False)) for token in zip(*values, strict=True)]

    def f1(self, predicted):
        """Of exact spans on the test set, in percent, as conlleval counts them."""
        gold, found = (
            {(number, *chunk) for number, own in enumerate(side) for chunk in find_chunks(own)}
            for side in (labels(self.test), predicted)
        )
        return 200 * len(gold & found) / (len(gold) + len(found))


_KEYS = [f"U{number:02}" for number in range(max(map(len, FEATURES.values())))]


def labels(sentences):
    return [list(sentence.labels) for sentence in sentences]
