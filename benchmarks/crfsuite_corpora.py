"""The corpora on which crfkit is compared with CRFsuite, with their features."""

import warnings
from dataclasses import dataclass
from itertools import accumulate, pairwise

from crfkit import Sentence, formats
from crfkit.data.schemes import find_chunks

NESTED_TOKENS = 50_000


def _ngrams(column, size):
    """Every run of this many neighbours within two tokens of this one, as (offset, column) terms."""
    return [[(offset, column) for offset in range(first, first + size)] for first in range(-2, 4 - size)]


TEMPLATES = {
    # CRF++'s chunking template: words and parts of speech, two word bigrams, and all tag bigrams and trigrams.
    "conll2000": [*_ngrams(0, 1), *_ngrams(0, 2)[1:3], *_ngrams(1, 1), *_ngrams(1, 2), *_ngrams(1, 3)],
    # Characters, their bigrams, and the pair on both sides of this one.
    "resume": [*_ngrams(0, 1), *_ngrams(0, 2), [(-1, 0), (1, 0)]],
}
CORPORA = [*TEMPLATES, "nested"]
_KEYS = [f"U{number:02}" for number in range(max(map(len, TEMPLATES.values())))]


@dataclass
class Corpus:
    """A corpus of spans, with one set of features both as a CRF++ template and as flat dicts."""

    name: str
    train: list[Sentence]
    test: list[Sentence]

    metric = "F1"

    @property
    def template(self):
        lines = ("/".join(f"%x[{offset},{column}]" for offset, column in terms) for terms in TEMPLATES[self.name])
        return "".join(f"U{number:02}:{line}\n" for number, line in enumerate(lines)) + "B\n"

    def dicts(self, sentences):
        return [self.features(sentence) for sentence in sentences]

    def features(self, sentence):
        """The template as feature dicts, built a whole column at a time, which is the quickest way in Python."""
        size = len(sentence)
        columns = [["_B-2", "_B-1", *cells, "_B+1", "_B+2"] for cells in (sentence.tokens, *sentence.columns.values())]
        values = []
        for terms in TEMPLATES[self.name]:
            shifted = [columns[column][2 + offset : 2 + offset + size] for offset, column in terms]
            values.append(shifted[0] if len(terms) == 1 else map("/".join, zip(*shifted, strict=True)))
        return [dict(zip(_KEYS, token, strict=False)) for token in zip(*values, strict=True)]

    def score(self, predicted):
        """The F1 of exact spans on the test set, in percent, as conlleval counts them."""
        gold, found = (
            {(number, *chunk) for number, row in enumerate(rows) for chunk in find_chunks(row)}
            for rows in (labels(self.test), predicted)
        )
        return 200 * len(gold & found) / (len(gold) + len(found))


class NestedCorpus(Corpus):
    """Parts of speech, with dicts in usaddress's style: a token's holds those of both its neighbours."""

    metric = "accuracy"

    def features(self, sentence):
        flat = list(map(_spelling, sentence.tokens))
        items = [dict(features) for features in flat]
        for before, after in pairwise(range(len(flat))):
            items[before]["next"] = flat[after]
            items[after]["previous"] = flat[before]
        return items

    def score(self, predicted):
        pairs = zip(labels(self.test), predicted, strict=True)
        right = sum(gold == found for rows in pairs for gold, found in zip(*rows, strict=True))
        return 100 * right / sum(map(len, self.test))


def _spelling(token):
    lower = token.lower()
    return {
        "word": lower,
        "prefix": lower[:2],
        "suffix2": lower[-2:],
        "suffix3": lower[-3:],
        "length": str(len(token)),
        "title": token.istitle(),
        "upper": token.isupper(),
        "digits": token.isdigit(),
        "letters": token.isalpha(),
    }


def load_corpus(name):
    if name == "nested":
        from crfkit_ru.datasets import TREEBANKS as dataset
    elif name == "resume":
        from crfkit_zh.datasets import DATASETS

        dataset = DATASETS[name]
    else:
        from crfkit_generic.datasets import DATASETS

        dataset = DATASETS[name]
    with warnings.catch_warnings(action="ignore"):
        splits = dataset.load(formats.read)
    train = list(splits.train)
    if name != "nested":
        return Corpus(name, train, list(splits.test))
    count = sum(total <= NESTED_TOKENS for total in accumulate(map(len, train)))
    return NestedCorpus(name, train[:count], list(splits.test))


def labels(sentences):
    return [list(sentence.labels) for sentence in sentences]
