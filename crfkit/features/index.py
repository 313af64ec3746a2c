"""From sentences to feature ids."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.features.encoded import Encoded, FeatureRows, join_rows
from crfkit.features.keys import FeatureKeys
from crfkit.features.plan import Plan
from crfkit.features.records import RecordReader, Records
from crfkit.features.signature import Signature
from crfkit.features.vectors import DenseReader
from crfkit.features.vocabulary import Vocabulary
from crfkit.storage.state import State, pack_strings, unpack_strings

RUN_FEATURES = 80_000  # computed together: the arrays between the steps then stay in the processor's cache
PROBED_SENTENCES = 200


class FeatureIndex:
    """Numbers a task's features. Any number of threads may `encode`, as long as none is in `grow`."""

    def __init__(self, features: Sequence[Any]) -> None:
        self._features = features
        self._vocabulary = Vocabulary()
        self._states = FeatureKeys()
        self._edges = FeatureKeys()
        self._dense_readers: list[DenseReader] = []
        self._columns: list[str] | None = None  # None until the first sentences show which there are
        self._signature: Signature | None = None

    @property
    def state_count(self) -> int:
        return len(self._states)

    @property
    def edge_count(self) -> int:
        return len(self._edges)

    @property
    def dense_size(self) -> int:
        return sum(reader.size for reader in self._dense_readers)

    @property
    def columns(self) -> tuple[str | int, ...]:
        return self._plan.columns()

    def state_names(self, ids: ArrayLike | None = None) -> list[str]:
        return self._states.names(list(self._vocabulary), ids)

    def edge_names(self, ids: ArrayLike | None = None) -> list[str]:
        return self._edges.names(list(self._vocabulary), ids)

    def dense_names(self) -> list[str]:
        return [name for reader in self._dense_readers for name in reader.names()]

    def grow(self, sentences: Sequence[Sentence]) -> Encoded:
        """Encode, giving new features the next ids."""
        if self._columns is None:
            self._make_plan(_shared_columns(sentences), ())
        self._vocabulary.growing = True
        try:
            encoded = self._encode(sentences, FeatureKeys.grow)
        finally:
            self._vocabulary.growing = False
        self._signature = self._signature or Signature.of(self._plan, sentences[:PROBED_SENTENCES])
        return encoded

    def encode(self, sentences: Sequence[Sentence]) -> Encoded:
        """Encode, leaving out the features that have no id."""
        return self._encode(sentences, FeatureKeys.encode)

    def _encode(self, sentences: Sequence[Sentence], number: Callable[[FeatureKeys, Records], FeatureRows]) -> Encoded:
        sizes = [len(sentence.tokens) for sentence in sentences]
        lengths = np.array(sizes, np.int64)
        states = []
        edges = []
        for run, tokens in _runs(sizes, self._plan):
            records = self._record_reader.read(sentences[run], lengths[run], tokens)
            states.append(number(self._states, records))
            if self._plan.edges.patterns:
                edges.append(number(self._edges, records))
        blocks = [reader.read(sentences, lengths) for reader in self._dense_readers]
        dense = np.hstack(blocks) if len(blocks) > 1 else next(iter(blocks), None)
        return Encoded(lengths, join_rows(states), join_rows(edges) if edges else None, dense)

    def _make_plan(self, columns: list[str], dense_sizes: Sequence[int]) -> None:
        self._plan = plan = Plan(self._features, columns)
        self._columns = columns
        self._record_reader = RecordReader(plan, self._vocabulary)
        self._states.use_program(plan.states)
        self._edges.use_program(plan.edges)
        sizes = iter(dense_sizes)
        self._dense_readers = [DenseReader(feature, next(sizes, 0)) for feature in plan.dense]

    def pruned(self, keep_states: NDArray[np.bool_], keep_edges: NDArray[np.bool_] | None = None) -> "FeatureIndex":
        """A new index of the features to keep, numbered in their old order."""
        return self._derived(self._features, keep_states, keep_edges)

    def copy(self, features: Sequence[Any] | None = None) -> "FeatureIndex":
        """An index to grow further. Ids stay as they are, even if `features` adds to or takes from the old list."""
        if self._columns is None:
            return FeatureIndex(features or self._features)
        copied = self._derived(features or self._features, np.ones(self.state_count, bool), None)
        if copied._plan.describe_dense() != self._plan.describe_dense():
            raise CrfkitError("the model to start from has other dense features; keep them, or train afresh")
        if features:
            copied._signature = None
        return copied

    def _derived(
        self, features: Sequence[Any], keep_states: NDArray[np.bool_], keep_edges: NDArray[np.bool_] | None
    ) -> "FeatureIndex":
        keep_edges = np.ones(self.edge_count, bool) if keep_edges is None else keep_edges
        used = np.zeros(len(self._vocabulary) + 1, bool)  # the last stands for -1, no atom
        used[self._states.rows[keep_states, 1:]] = used[self._edges.rows[keep_edges, 1:]] = True
        new_atoms = np.cumsum(used, dtype=np.int32) - 1
        new_atoms[-1] = -1
        index = FeatureIndex(features)
        index._vocabulary = Vocabulary(compress(self._vocabulary, used.tolist()))
        index._states = self._states.kept(keep_states, new_atoms)
        index._edges = self._edges.kept(keep_edges, new_atoms)
        index._signature = self._signature
        index._make_plan(self._columns or [], [reader.size for reader in self._dense_readers])
        return index

    def state(self) -> State:
        values = {
            "columns": self._columns,
            "dense_sizes": [reader.size for reader in self._dense_readers],
            "signature": asdict(self._signature or Signature.of(self._plan, ())),
        }
        state = State(values, {"atoms": pack_strings(self._vocabulary)})
        return state.put("states", self._states.state()).put("edges", self._edges.state())

    @classmethod
    def from_state(cls, features: Sequence[Any], state: State) -> "FeatureIndex":
        """The saved index. It is an error if these are not the features that made it."""
        index = cls(features)
        index._vocabulary = Vocabulary(unpack_strings(state.arrays["atoms"]))
        index._states = FeatureKeys.from_state(state.part("states"))
        index._edges = FeatureKeys.from_state(state.part("edges"))
        index._make_plan(state.values["columns"], state.values["dense_sizes"])
        index._signature = Signature(**state.values["signature"])
        index._signature.check(index._plan)
        return index


def _shared_columns(sentences: Sequence[Sentence]) -> list[str]:
    layouts = list(dict.fromkeys(tuple(sentence.columns) for sentence in sentences if sentence.tokens)) or [()]
    gold = {name for sentence in sentences for name in sentence.gold_columns}
    return [name for name in layouts[0] if name not in gold and all(name in layout for layout in layouts)]


def _runs(sizes: Sequence[int], plan: Plan) -> Iterator[tuple[slice, int]]:
    """Runs of whole sentences, each with its count of tokens. There is always one."""
    max_tokens = RUN_FEATURES / max(len(plan.states.terms), len(plan.edges.terms), 16)
    first = tokens = 0
    for end, size in enumerate(sizes):
        if tokens + 2 * plan.reach * (end - first) >= max_tokens:
            yield slice(first, end), tokens
            first = end
            tokens = 0
        tokens += size
    yield slice(first, len(sizes)), tokens
