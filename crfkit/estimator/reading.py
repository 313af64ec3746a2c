"""From X and y to examples, in one pass that keeps no feature dict."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError
from crfkit.estimator.spool import Spool
from crfkit.features.encoded import Encoded, FeatureRows
from crfkit.features.items import ItemIndex, is_sequence
from crfkit.limits import MAX_LABELS
from crfkit.sparse.examples import Examples

RUN = 256  # sequences read at a time
_END = object()


class LabelTypeError(CrfkitError, TypeError):
    """sklearn-crfsuite raises a TypeError for a label that is no string."""


class LabelRows(dict[Any, tuple[int, ...]]):
    """The ids that a label, a set of labels or None allows. New labels get the next id."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        super().__init__({None: ()} | {name: (index,) for index, name in enumerate(names)})
        self.names = list(names)

    def __missing__(self, label: Any) -> tuple[int, ...]:
        if isinstance(label, str):
            self.names.append(str(label))
            self[label] = (len(self.names) - 1,)
            if len(self.names) > MAX_LABELS:
                LabelSet(self.names)  # refuses them, before the rest of the data is read
        elif isinstance(label, frozenset) and label and all(isinstance(name, str) for name in label):
            self[label] = tuple(sorted(self[name][0] for name in sorted(label)))
        else:
            raise TypeError
        return self[label]

    def rows(self, labels: Any, where: str) -> list[tuple[int, ...]]:
        if not is_sequence(labels):
            raise LabelTypeError(f"{where} must be a list with one label for each token, but is {labels!r:.60}")
        labels = labels if type(labels) is list else list(labels)
        try:
            return list(map(self.__getitem__, labels))
        except TypeError:
            return [self._row(label, f"{where}[{position}]") for position, label in enumerate(labels)]

    def _row(self, label: Any, where: str) -> tuple[int, ...]:
        try:
            return self[frozenset(label) if isinstance(label, set) else label]
        except TypeError:
            raise LabelTypeError(
                f"{where} is {label!r:.60}; a label is a string, a non-empty set of strings, or None if it is unknown"
            ) from None


def read_examples(
    xseqs: Any, yseqs: Any, weights: ArrayLike | None, index: ItemIndex, labels: LabelRows, *, dev: bool = False
) -> tuple[Examples, NDArray[np.int64]]:
    """The sequences that are not empty, and their places in X. The index grows, unless they are for `dev`."""
    x_name, y_name = ("X_dev", "y_dev") if dev else ("X", "y")
    encode: Callable[..., Encoded] = index.encode if dev else index.grow
    features, gold = (_RowSpool(may_spill=not isinstance(xseqs, Sized)) for _ in range(2))
    lengths: list[int] = []
    for run in _in_step(xseqs, yseqs, x_name, y_name):
        encoded = encode(run, len(lengths))
        rows = [labels.rows(own, f"{y_name}[{number}]") for number, own in enumerate(run.labels, len(lengths))]
        for length, own in zip(encoded.lengths.tolist(), rows, strict=True):
            if length != len(own):
                number = len(lengths)
                raise CrfkitError(f"{x_name}[{number}] has {length} items but {y_name}[{number}] has {len(own)} labels")
            lengths.append(length)
        own_gold = Candidates.from_rows(list(chain.from_iterable(rows)))
        features.extend(encoded.states)
        gold.extend(FeatureRows(own_gold.bounds, own_gold.labels))
    known, places = gold.finish(), np.flatnonzero(lengths)
    if not len(known.ids):
        raise CrfkitError(f"{x_name} and {y_name} hold no labelled token; give at least one sequence")
    encoded = Encoded(np.array(lengths, np.int64)[places], features.finish())
    own_weights = sequence_weights(weights, len(lengths))[places]
    return Examples(encoded, Candidates(known.bounds, known.ids), None, own_weights), places


class _Run:
    """Gives some sequences of items one by one, so that a stream's are soon freed, and keeps their labels."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        self._pairs, self.labels = pairs, list[Any]()

    def __iter__(self) -> Iterator[Any]:
        for items, labels in self._pairs:
            self.labels.append(labels)
            yield items


def _in_step(xseqs: Any, yseqs: Any, x_name: str, y_name: str) -> Iterator[_Run]:
    for name, given in ((x_name, xseqs), (y_name, yseqs)):
        check_sequences(given, name)
    if isinstance(xseqs, Sized) and isinstance(yseqs, Sized) and len(xseqs) != len(yseqs):
        raise CrfkitError(f"{x_name} has {len(xseqs)} sequences but {y_name} has {len(yseqs)}; give one for each")
    pairs = _pairs(xseqs, yseqs, x_name, y_name)
    for first in pairs:
        yield _Run(chain([first], islice(pairs, RUN - 1)))


def _pairs(xseqs: Any, yseqs: Any, x_name: str, y_name: str) -> Iterator[tuple[Any, Any]]:
    for count, (items, labels) in enumerate(zip(chain(xseqs, [_END]), chain(yseqs, [_END]), strict=False)):
        if items is _END and labels is _END:
            return
        if items is _END or labels is _END:
            short, long = (x_name, y_name) if items is _END else (y_name, x_name)
            raise CrfkitError(f"{short} ends after {count} sequences but {long} goes on; give one for each")
        yield items, labels


def check_sequences(given: Any, name: str) -> None:
    if not is_sequence(given):
        raise CrfkitError(f"{name} must be a list or a stream of sequences, but is {given!r:.60}")


def sequence_weights(given: ArrayLike | None, count: int) -> NDArray[np.float32]:
    if given is None:
        return np.ones(count, np.float32)
    try:
        weights = np.asarray(given, np.float32)
    except (TypeError, ValueError):
        weights = np.zeros(0, np.float32)
    if weights.shape != (count,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise CrfkitError(f"sample_weight must have a finite number, 0 or more, for each of the {count} sequences")
    return weights


class _RowSpool:
    def __init__(self, may_spill: bool) -> None:
        self._bounds, self._ids, self._values = (Spool(kind, may_spill) for kind in (np.int64, np.int32, np.float32))
        self._bounds.extend([0])

    def extend(self, rows: FeatureRows) -> None:
        if rows.values is not None:
            self._fill_values()
            self._values.extend(rows.values)
        self._bounds.extend(rows.bounds[1:] + self._ids.size)
        self._ids.extend(rows.ids)

    def finish(self) -> FeatureRows:
        if not self._values.size:
            return FeatureRows(self._bounds.finish(), self._ids.finish())
        self._fill_values()
        return FeatureRows(self._bounds.finish(), self._ids.finish(), self._values.finish())

    def _fill_values(self) -> None:
        """Rows that came without values have ones."""
        while missing := self._ids.size - self._values.size:
            self._values.extend(np.ones(min(missing, 1 << 20), np.float32))
