"""The sequences that a trainer has been given. They are kept as numbers, so callers may reuse or drop their dicts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from crfkit.errors import CrfkitError
from crfkit.estimator.reading import ExampleCollector, LabelIndex, TrainingData
from crfkit.estimator.sequences import as_items, as_labels
from crfkit.features.encoded import Encoded, FeatureRows, join_rows
from crfkit.features.items import ItemIndex


class Instance(NamedTuple):
    features: FeatureRows
    labels: list[Any]
    group: int


class Dataset:
    def __init__(self) -> None:
        self._instances: list[Instance] = []
        self._attributes = ItemIndex()
        self._known_labels = LabelIndex()  # only to refuse a bad label at once; a training numbers its own

    def append(self, xseq: Any, yseq: Any, group: int) -> None:
        items = as_items(xseq, "xseq")
        labels = list(as_labels(yseq, "yseq"))
        if len(items) != len(labels):
            raise CrfkitError(f"xseq has {len(items)} items but yseq has {len(labels)} labels; give one for each")
        self._known_labels.rows(labels, "yseq")
        features = self._attributes.grow([items], len(self._instances)).states
        self._instances.append(Instance(features, labels, group))

    def split(self, holdout: int) -> TrainingData:
        """The group `holdout` is the dev set, unless it is negative."""
        held_out = [instance for instance in self._instances if 0 <= holdout == instance.group]
        training = [instance for instance in self._instances if not 0 <= holdout == instance.group]
        if not any(instance.labels for instance in training):
            cause = f"all sequences are in the holdout group {holdout}" if held_out else "call append first"
            raise CrfkitError(f"there is nothing to train on; {cause}")
        if holdout >= 0 and not any(instance.labels for instance in held_out):
            raise CrfkitError(f"the holdout group {holdout} is empty; append to it, or leave holdout out")
        labels = LabelIndex()
        collected = _collect(training, labels)
        label_names = list(labels.names)
        return TrainingData(
            examples=collected.finish(),
            positions=np.flatnonzero(collected.lengths),
            label_names=label_names,
            attributes=self._attributes.state(),
            attribute_count=self._attributes.state_count,
            dev=_collect(held_out, labels).finish() if held_out else None,
            dev_label_names=labels.names,
        )


def _collect(instances: Sequence[Instance], labels: LabelIndex) -> ExampleCollector:
    lengths = np.array([len(instance.labels) for instance in instances], np.int64)
    encoded = Encoded(lengths, join_rows([instance.features for instance in instances]))
    collector = ExampleCollector(labels, "xseq", "yseq")
    collector.add(encoded, (instance.labels for instance in instances))
    return collector
