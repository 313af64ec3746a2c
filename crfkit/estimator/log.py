"""The record of one fit, in the shape of sklearn-crfsuite's. Users' pickles name these classes: do not move them."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from crfkit.data.metrics import precision_recall_f1
from crfkit.sparse.examples import Examples
from crfkit.sparse.scorer import Scorer


class LabelScore(NamedTuple):
    match: int
    model: int  # how often the label was predicted
    ref: int  # how often it was right
    precision: float
    recall: float
    f1: float


@dataclass
class TrainingLog:
    featgen_num_features: int
    iterations: list[dict[str, Any]] = field(default_factory=list)
    log: list[str] = field(default_factory=list)  # the lines that `verbose` prints

    @property
    def last_iteration(self) -> dict[str, Any] | None:
        return self.iterations[-1] if self.iterations else None


def describe(iteration: dict[str, Any]) -> str:
    line = "Iteration {num:<4} {time:6.2f} s  loss {loss:<12.2f} weights {active_features:<9,}".format(**iteration)
    if "avg_f1" in iteration:
        line += " dev accuracy {item_accuracy_float:.4f}  mean F1 {avg_f1:.4f}".format(**iteration)
    return line.rstrip()


def score_dev(scorer: Scorer, dev: Examples, names: list[str]) -> dict[str, Any]:
    """`names` has the dev set's own labels after the model's. Tokens without exactly one label are left out."""
    path = np.concatenate([lattice.best_path() for lattice in scorer.lattices(dev.encoded)])
    exact = np.diff(dev.gold.bounds) == 1
    gold, guessed = dev.gold.labels[dev.gold.bounds[:-1][exact]], path[exact]
    wrong = np.zeros(len(path), bool)
    wrong[exact] = gold != guessed
    counts = (np.bincount(own, minlength=len(names)).tolist() for own in (gold[gold == guessed], guessed, gold))
    scores = {
        name: LabelScore(match, model, ref, *precision_recall_f1(match, model, ref))
        for name, match, model, ref in zip(names, *counts, strict=True)
    }
    means = np.mean([score[3:] for score in scores.values()], axis=0).tolist()
    items = Fraction(int((gold == guessed).sum()), max(len(gold), 1))
    instances = Fraction(int((~np.logical_or.reduceat(wrong, dev.starts[:-1])).sum()), len(dev))
    return {
        "scores": scores,
        **dict(zip(("avg_precision", "avg_recall", "avg_f1"), means, strict=True)),
        "item_accuracy": items,
        "item_accuracy_float": float(items),
        "instance_accuracy": instances,
        "instance_accuracy_float": float(instances),
    }
