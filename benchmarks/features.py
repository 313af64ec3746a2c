"""What each way of writing the same features costs: CoNLL-2000's test set to feature ids, on one thread.

python benchmarks/features.py
"""

import gc
import time

from crfkit.features import per_sentence, word
from crfkit.features.index import FeatureIndex
from crfkit.features.items import ItemIndex
from crfsuite_corpora import load_corpus

FUNCTIONS = {"lower": str.lower, "suffix": lambda token: token[-3:], "title": str.istitle}
OFFSETS = range(-2, 3)
KEYS = [(f"{name}{offset:+}", function, offset) for name, function in FUNCTIONS.items() for offset in OFFSETS]


def at_position(sentence, position):
    tokens = sentence.tokens
    return {key: read(tokens[position + offset]) for key, read, offset in KEYS if 0 <= position + offset < len(tokens)}


def over_sentence(function):
    return lambda sentence: list(map(function, sentence.tokens))


def as_dicts(sentences):
    return [[at_position(sentence, position) for position in range(len(sentence))] for sentence in sentences]


def seconds(work):
    gc.collect()
    started = time.process_time()
    work()
    return time.process_time() - started


def report(name, trained, data, tokens):
    """The first pass meets every word for the first time, and the later ones find it in the cache."""
    trained.copy().encode(data[:2])  # loads the kernels
    passes = [[seconds(lambda index=index: index.encode(data)) for index in [trained.copy()] * 2] for _ in range(3)]
    first, later = (tokens / min(times) for times in zip(*passes, strict=True))
    alone = seconds(lambda: [trained.encode([sentence]) for sentence in data]) / len(data)
    print(f"| {name} | {first:,.0f} | {later:,.0f} | {alone * 1e6:.0f} |")


def main():
    corpus = load_corpus("conll2000")
    train = corpus.train[:2000]
    tokens = sum(map(len, corpus.test))
    ways = {
        "`word(f)`": [word(function, name).window(-2, 2) for name, function in FUNCTIONS.items()],
        "`per_sentence(f)`": [
            per_sentence(over_sentence(function), name).window(-2, 2) for name, function in FUNCTIONS.items()
        ],
        "`f(sentence, position)`": [at_position],
    }
    print("| Written as | Tokens/s, first pass | Tokens/s, second pass | Microseconds for a sentence alone |")
    print("|---|---|---|---|")
    for name, features in ways.items():
        index = FeatureIndex(features)
        index.grow(train)
        report(name, index, corpus.test, tokens)
    items = ItemIndex()
    items.grow(as_dicts(train))
    report("Ready feature dicts", items, as_dicts(corpus.test), tokens)


if __name__ == "__main__":
    main()
