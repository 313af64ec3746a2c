"""How true span confidences are, before and after calibration on dev.

python benchmarks/calibration.py TRAIN DEV TEST [--task NAME]

A small test set cannot show a small error, so each fifth of TRAIN is also tagged by a model trained on the rest.
"""

import argparse
from itertools import pairwise, starmap

import numpy as np

from crfkit import Tagger
from crfkit.data.schemes import find_chunks
from crfkit.pipeline.calibration import calibration_error
from crfkit.pipeline.corpus import read_gold

FOLDS = 5


def span_outcomes(tagger, gold):
    """Each predicted span's confidence, and whether it is right."""
    confidences = []
    is_right = []
    for sentence, tagged in zip(gold, tagger.tag_many(gold), strict=True):
        gold_chunks = set(find_chunks(sentence.labels))
        confidences += [span.confidence for span in tagged.spans]
        is_right += [chunk in gold_chunks for chunk in find_chunks(tagged.labels)]
    return np.array(confidences), np.array(is_right)


def pooled_outcomes(taggers_and_gold):
    return map(np.concatenate, zip(*starmap(span_outcomes, taggers_and_gold), strict=True))


def chance_error(confidences):
    """The error that so few spans would show on average if the confidences were exactly true."""
    draws = np.random.default_rng(0).random((200, len(confidences)))
    return np.mean([calibration_error(confidences, draw < confidences) for draw in draws])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for split in ("train", "dev", "test"):
        parser.add_argument(split)
    parser.add_argument("--task", default="generic")
    arguments = parser.parse_args()

    raw = Tagger.train(arguments.task, arguments.train, threads=1)
    train, test = (
        read_gold(raw.task, file, raw.labels, raw.scheme, "test") for file in (arguments.train, arguments.test)
    )
    folds = []
    for start, end in pairwise(len(train) * fold // FOLDS for fold in range(FOLDS + 1)):
        folds.append((Tagger.train(arguments.task, train[:start] + train[end:], threads=1), train[start:end]))

    print("| Scored on | Spans | Before | Calibrated | By chance | Right among 0.9 to 0.99 |")
    print("|---|---|---|---|---|---|")
    for name, pairs in (("Test", [(raw, test)]), ("Held-out fifths", folds)):
        before = calibration_error(*pooled_outcomes(pairs))
        confidences, is_right = pooled_outcomes((tagger.calibrated(arguments.dev), gold) for tagger, gold in pairs)
        errors = before, calibration_error(confidences, is_right), chance_error(confidences)
        high = is_right[(confidences >= 0.9) & (confidences < 0.99)]
        cells = name, f"{len(is_right):,}", *(f"{error:.3f}" for error in errors), f"{high.mean():.0%} of {len(high):,}"
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
