"""What the estimator has learned, and all that it can say with it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.data.schemes import detect_scheme, find_chunks, join_label
from crfkit.errors import CrfkitError, unknown
from crfkit.features.items import ItemIndex
from crfkit.lattice import Lattice
from crfkit.sparse.parts import Parts
from crfkit.sparse.scorer import Scorer
from crfkit.sparse.table import Table
from crfkit.sparse.weights import Weights
from crfkit.storage.state import State

Forced = Mapping[int, str | Collection[str]]
BATCH = 256  # sequences


class Fitted:
    """Changes nothing once made, so threads can share it."""

    def __init__(self, names: Sequence[str], index: ItemIndex, weights: Weights) -> None:
        if weights.states.height != index.state_count:
            raise CrfkitError("the model's weights do not fit its attributes; copy the whole model again, or retrain")
        self.labels, self.index, self.weights = LabelSet(list(names)), index, weights
        self._scorer = Scorer(self.labels, Parts.of(self.labels), weights)
        self._names = np.array(self.labels.names, object)

    @classmethod
    def compact(cls, names: Sequence[str], index: ItemIndex, weights: Weights) -> "Fitted":
        """Without zero weights, and the attributes that have no other."""
        weights = weights.without_small(0)
        used = weights.states.sizes() > 0
        return cls(names, index if used.all() else index.pruned(used), weights.without_unused_features())

    def state(self) -> State:
        state = State({"labels": list(self.labels.names)})
        return state.put("attributes", self.index.state()).put("weights", self.weights.state())

    @classmethod
    def from_state(cls, state: State) -> "Fitted":
        names = state.values["labels"]
        weights = Weights.from_state(state.part("weights"), len(names))
        return cls(names, ItemIndex.from_state(state.part("attributes")), weights)

    def lattice(self, xseq: Any, forced: Forced | None = None) -> Lattice:
        encoded = self.index.encode([xseq])
        return self._scorer.lattice(encoded, self._candidates(forced, int(encoded.lengths[0])))

    def lattices(self, xseqs: Iterable[Any]) -> Iterator[Lattice]:
        remaining, done = iter(xseqs), 0
        while len((encoded := self.index.encode(islice(remaining, BATCH), done)).lengths):
            yield from self._scorer.lattices(encoded)
            done += len(encoded.lengths)

    def names(self, path: NDArray[np.int32]) -> list[str]:
        return self._names[path].tolist()

    def marginals(self, lattice: Lattice) -> list[dict[str, float]]:
        return [dict(zip(self.labels.names, row, strict=True)) for row in lattice.marginals().tolist()]

    def spans(self, lattice: Lattice) -> list[tuple[int, int, str, float]]:
        """Those of one sequence. In BIO a span's probability includes that the next token does not go on with it."""
        if (scheme := detect_scheme(self.labels.names)) is None:
            raise CrfkitError("this model's labels are plain tags; spans need labels such as B-PER and I-PER")
        path = lattice.best_path()
        if not (chunks := find_chunks(self.names(path))):
            return []
        starts, ends, types = zip(*chunks, strict=True)
        inner = [self.labels.ids.get(join_label("I", name), -1) if scheme == "BIO" else -1 for name in types]
        probabilities = np.minimum(lattice.segment_probabilities(path, starts, ends, inner), 1)
        return list(zip(starts, ends, types, probabilities.tolist(), strict=True))

    def label_id(self, label: Any) -> int:
        if not isinstance(label, str) or label not in self.labels.ids:
            raise unknown("label", label, self.labels.names)
        return self.labels.ids[label]

    def _candidates(self, forced: Forced | None, length: int) -> Candidates | None:
        if forced is not None and not isinstance(forced, Mapping):
            raise CrfkitError(f"forced maps positions to labels, as in {{0: 'O'}}, but is {forced!r:.60}")
        if not forced:
            return None
        rows: list[list[int]] = [[] for _ in range(length)]
        for position, labels in forced.items():
            if not isinstance(position, Integral) or not 0 <= position < length:
                raise CrfkitError(f"cannot force position {position!r} in a sequence of {length} items; count from 0")
            names = labels if isinstance(labels, Collection) and not isinstance(labels, str) and labels else [labels]
            rows[position] = sorted(set(map(self.label_id, names)))
        return Candidates.from_rows(rows)

    @cached_property
    def attributes(self) -> list[str]:
        return self.index.state_names()

    @cached_property
    def state_features(self) -> dict[tuple[str, str], float]:
        return self._named(self.weights.states, self.attributes)

    @cached_property
    def transition_features(self) -> dict[tuple[str, str], float]:
        return self._named(self.weights.transitions, self.labels.names)

    def _named(self, table: Table, row_names: Sequence[str]) -> dict[tuple[str, str], float]:
        pairs = zip(map(row_names.__getitem__, table.rows().tolist()), self.names(table.columns), strict=True)
        return dict(zip(pairs, table.values.tolist(), strict=True))
