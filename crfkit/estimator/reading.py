"""From X and y to training examples, in one pass that keeps no feature dict."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crfkit.data.batching import group_by_size
from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError
from crfkit.estimator.model import BATCH_TOKENS, ItemModel
from crfkit.estimator.sequences import LabelTypeError, as_items, as_labels, as_sequences, sequence_weights
from crfkit.estimator.spool import RowSpool
from crfkit.features.encoded import Encoded, FeatureRows
from crfkit.features.items import ItemIndex
from crfkit.limits import MAX_LABELS
from crfkit.sparse.examples import Examples
from crfkit.storage.state import State

LabelRow = tuple[int, ...]  # the ids of the labels that a token may have; empty if its label is unknown
_END = object()


@dataclass(frozen=True)
class TrainingData:
    examples: Examples
    positions: NDArray[np.int64]  # of each example in X, which may also hold empty sequences
    label_names: list[str]
    attributes: State  # of the ItemIndex that numbered them
    attribute_count: int
    dev: Examples | None
    dev_label_names: list[str]  # `label_names`, and then those that only the dev set has


class LabelIndex(dict[Any, LabelRow]):
    """Gives the row of a label, of a set of labels or of None. A new label gets the next id."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        super().__init__({None: ()} | {name: (label_id,) for label_id, name in enumerate(names)})
        self.names = list(names)

    def __missing__(self, label: Any) -> LabelRow:
        if isinstance(label, str):
            self.names.append(str(label))
            self[label] = (len(self.names) - 1,)
            if len(self.names) > MAX_LABELS:
                LabelSet(self.names)  # refuses them, before the rest of the data is read
        elif isinstance(label, bytes):
            self[label] = self[label.decode("utf-8", "surrogateescape")]
        elif isinstance(label, frozenset) and label and all(isinstance(name, str) for name in label):
            self[label] = tuple(sorted(self[name][0] for name in sorted(label)))
        else:
            raise TypeError
        return self[label]

    def rows(self, labels: list[Any], where: str) -> list[LabelRow]:
        try:
            return list(map(self.__getitem__, labels))
        except TypeError:
            return [self._row(label, f"{where}[{position}]") for position, label in enumerate(labels)]

    def _row(self, label: Any, where: str) -> LabelRow:
        try:
            return self[frozenset(label) if isinstance(label, set) else label]
        except TypeError:
            raise LabelTypeError(
                f"{where} is {label!r:.60}; a label is a string, a non-empty set of strings, or None if it is unknown"
            ) from None


class ExampleCollector:
    """Gathers encoded sequences and their labels. With `may_spill`, large arrays go to temporary files."""

    def __init__(self, labels: LabelIndex, x_name: str, y_name: str, may_spill: bool = False) -> None:
        self.lengths: list[int] = []
        self._labels = labels
        self._x_name = x_name
        self._y_name = y_name
        self._features = RowSpool(may_spill)
        self._gold = RowSpool(may_spill)

    def add(self, encoded: Encoded, yseqs: Iterable[Any]) -> None:
        rows: list[LabelRow] = []
        for length, yseq in zip(encoded.lengths.tolist(), yseqs, strict=True):
            number = len(self.lengths)
            where = f"{self._y_name}[{number}]"
            labels = as_labels(yseq, where)
            if len(labels) != length:
                hint = "; in a string, each character is a label" if isinstance(yseq, str) else ""
                raise CrfkitError(
                    f"{self._x_name}[{number}] has {length} items but {where} has {len(labels)} labels{hint}"
                )
            rows += self._labels.rows(labels, where)
            self.lengths.append(length)
        gold = Candidates.from_rows(rows)
        self._features.extend(encoded.states)
        self._gold.extend(FeatureRows(gold.bounds, gold.labels))

    def finish(self, weights: ArrayLike | None = None) -> Examples:
        """The sequences that are not empty."""
        gold = self._gold.finish()
        if not len(gold.ids):
            raise CrfkitError(f"{self._x_name} and {self._y_name} hold no labelled token; give at least one sequence")
        lengths = np.array(self.lengths, np.int64)
        encoded = Encoded(lengths[lengths > 0], self._features.finish())
        kept_weights = sequence_weights(weights, len(lengths))[lengths > 0]
        return Examples(encoded, Candidates(gold.bounds, gold.ids), None, kept_weights)


def read_training_data(
    xseqs: Any, yseqs: Any, weights: ArrayLike | None, dev: tuple[Any, Any] | None, start: ItemModel | None
) -> TrainingData:
    """The attributes and labels of `start` keep their ids. The dev set adds none to the model."""
    index = start.index.copy() if start else ItemIndex()
    labels = LabelIndex(start.labels.names if start else ())
    collected = _collect(xseqs, yseqs, "X", "y", index.grow, labels)
    examples = collected.finish(weights)
    label_names = list(labels.names)
    dev_examples = _collect(*dev, "X_dev", "y_dev", index.encode, labels).finish() if dev else None
    positions = np.flatnonzero(collected.lengths)
    return TrainingData(examples, positions, label_names, index.state(), index.state_count, dev_examples, labels.names)


def _collect(
    xseqs: Any, yseqs: Any, x_name: str, y_name: str, encode: Callable[..., Encoded], labels: LabelIndex
) -> ExampleCollector:
    collector = ExampleCollector(labels, x_name, y_name, may_spill=not isinstance(xseqs, Sized))
    for batch in group_by_size(in_step(xseqs, yseqs, x_name, y_name), BATCH_TOKENS, lambda pair: len(pair[0])):
        batch_items, batch_labels = zip(*batch, strict=True)
        collector.add(encode(batch_items, len(collector.lengths)), batch_labels)
    return collector


def in_step(xseqs: Any, yseqs: Any, x_name: str, y_name: str) -> Iterator[tuple[list[Any], Any]]:
    """Each sequence's items and labels. Both sides must end together."""
    xseqs = as_sequences(xseqs, x_name)
    yseqs = as_sequences(yseqs, y_name)
    if isinstance(xseqs, Sized) and isinstance(yseqs, Sized) and len(xseqs) != len(yseqs):
        raise CrfkitError(f"{x_name} has {len(xseqs)} sequences but {y_name} has {len(yseqs)}; give one for each")
    for number, (xseq, yseq) in enumerate(zip_longest(xseqs, yseqs, fillvalue=_END)):
        if xseq is _END or yseq is _END:
            shorter, longer = (x_name, y_name) if xseq is _END else (y_name, x_name)
            raise CrfkitError(f"{shorter} ends after {number} sequences but {longer} goes on; give one for each")
        yield as_items(xseq, f"{x_name}[{number}]"), yseq
