"""How true span confidences are, before and after calibration on dev.

python benchmarks/calibration.py TRAIN DEV TEST [--task NAME]
"""

import argparse

import numpy as np

from crfkit import Tagger
from crfkit.data.schemes import find_chunks
from crfkit.pipeline.calibration import calibration_error
from crfkit.pipeline.corpus import read_gold


def span_outcomes(tagger, gold):
    """Each predicted span's confidence, and whether it is right."""
    confidences = []
    is_right = []
    for sentence, tagged in zip(gold, tagger.tag_many(gold), strict=True):
        gold_chunks = set(find_chunks(sentence.labels))
        confidences += [span.confidence for span in tagged.spans]
        is_right += [chunk in gold_chunks for chunk in find_chunks(tagged.labels)]
    return np.array(confidences), np.array(is_right)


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
    gold = read_gold(raw.task, arguments.test, raw.labels, raw.scheme, "test")
    print("| Confidence | Spans | Calibration error | By chance | Right among 0.9 to 0.99 |")
    print("|---|---|---|---|---|")
    for name, tagger in (("The model's own", raw), ("Calibrated", raw.calibrated(arguments.dev))):
        confidences, is_right = span_outcomes(tagger, gold)
        high = is_right[(confidences >= 0.9) & (confidences < 0.99)]
        error = calibration_error(confidences, is_right)
        errors = f"{error:.3f} | {chance_error(confidences):.3f}"
        print(f"| {name} | {len(is_right):,} | {errors} | {high.mean():.0%} of {len(high):,} |")


if __name__ == "__main__":
    main()
