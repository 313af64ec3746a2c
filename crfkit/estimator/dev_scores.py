"""The scores of a dev set after an iteration, under the keys that python-crfsuite's log gives them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from crfkit.data.metrics import precision_recall_f1
from crfkit.estimator.log import LabelScore
from crfkit.sparse.examples import Examples
from crfkit.sparse.scorer import Scorer


def score_dev(scorer: Scorer, dev: Examples, label_names: Sequence[str]) -> dict[str, Any]:
    """`label_names` has the dev set's own labels after the model's. Tokens without exactly one label are left out."""
    path = np.concatenate([lattice.best_path() for lattice in scorer.lattices(dev.encoded)])
    has_one_label = np.diff(dev.gold.bounds) == 1
    gold = dev.gold.labels[dev.gold.bounds[:-1][has_one_label]]
    predicted = path[has_one_label]
    is_right = gold == predicted
    counts = (np.bincount(ids, minlength=len(label_names)).tolist() for ids in (gold[is_right], predicted, gold))
    scores = {
        name: LabelScore(match, model, ref, *precision_recall_f1(match, model, ref))
        for name, match, model, ref in zip(label_names, *counts, strict=True)
    }
    precision, recall, f1 = np.array([score[3:] for score in scores.values()]).mean(axis=0).tolist()
    is_wrong_token = np.zeros(len(path), bool)
    is_wrong_token[has_one_label] = ~is_right
    right_sequences = int((~np.logical_or.reduceat(is_wrong_token, dev.starts[:-1])).sum())
    return {
        "scores": scores,
        "avg_precision": precision,
        "avg_recall": recall,
        "avg_f1": f1,
        **accuracy_entries("item", int(is_right.sum()), len(gold)),
        **accuracy_entries("instance", right_sequences, len(dev)),
    }


def accuracy_entries(unit: str, right: int, total: int) -> dict[str, Any]:
    accuracy = Fraction(right, max(total, 1))
    return {f"{unit}_accuracy": accuracy, f"{unit}_accuracy_float": float(accuracy)}
