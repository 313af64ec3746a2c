"""What the estimator has learned, and all that it can say with it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.data.batching import group_by_size
from crfkit.data.candidates import Candidates
from crfkit.data.explanation import Explanation, explain_token
from crfkit.data.labels import LabelSet
from crfkit.data.schemes import detect_scheme, find_chunks, join_label
from crfkit.errors import CrfkitError, unknown
from crfkit.estimator.sequences import as_items, as_sequences
from crfkit.features.encoded import Encoded, FeatureRows
from crfkit.features.items import ItemIndex
from crfkit.lattice import Lattice
from crfkit.limits import MAX_EXPLAINED_TOKENS
from crfkit.sparse.parts import LabelParts
from crfkit.sparse.scorer import Scorer
from crfkit.sparse.table import WeightTable
from crfkit.sparse.weights import Weights
from crfkit.storage.state import State

Forced = Mapping[int, str | Collection[str]]
BATCH_TOKENS = 4_000  # of a stream's feature dicts, no more than about these are held at once


class UnknownLabelError(CrfkitError, RuntimeError):
    """python-crfsuite raises a RuntimeError for a label that the model lacks."""


class ItemModel:
    """A sparse model over CRFsuite's items. It changes nothing once made, so threads can share it."""

    def __init__(self, label_names: Sequence[str], index: ItemIndex, weights: Weights) -> None:
        if weights.states.height != index.state_count:
            raise CrfkitError("the model's weights do not fit its attributes; copy the whole model again, or retrain")
        self.labels = LabelSet(list(label_names))
        self.index = index
        self.weights = weights
        self._scorer = Scorer(self.labels, LabelParts.of(self.labels), weights)
        self._label_names = np.array(self.labels.names, object)

    @classmethod
    def pruned(cls, label_names: Sequence[str], index: ItemIndex, weights: Weights) -> "ItemModel":
        """The model without its zero weights, and without the attributes that have no other."""
        weights = weights.without_small(0)
        used = weights.states.sizes() > 0
        return cls(label_names, index if used.all() else index.pruned(used), weights.without_unused_features())

    def state(self) -> State:
        state = State({"labels": list(self.labels.names)})
        return state.put("attributes", self.index.state()).put("weights", self.weights.state())

    @classmethod
    def from_state(cls, state: State) -> "ItemModel":
        label_names = state.values["labels"]
        weights = Weights.from_state(state.part("weights"), len(label_names))
        return cls(label_names, ItemIndex.from_state(state.part("attributes")), weights)

    def encode(self, xseq: Any) -> Encoded:
        return self.index.encode_one(as_items(xseq, "xseq"))

    def tag(self, encoded: Encoded) -> list[str]:
        """The labels of the Viterbi path of one sequence."""
        return self.label_names(self._scorer.best_path(encoded))

    def lattice(self, encoded: Encoded, forced: Forced | None = None) -> Lattice:
        """The lattice of one sequence."""
        return self._scorer.lattice(encoded, self._candidates(forced, int(encoded.lengths[0])))

    def lattices(self, xseqs: Iterable[Any]) -> Iterator[Lattice]:
        """The lattices of many sequences, a batch in each."""
        sequences = (as_items(xseq, f"X[{number}]") for number, xseq in enumerate(as_sequences(xseqs, "X")))
        done = 0
        for batch in group_by_size(sequences, BATCH_TOKENS, len):
            yield from self._scorer.lattices(self.index.encode(batch, done))
            done += len(batch)

    def label_names(self, label_ids: NDArray[np.int32]) -> list[str]:
        return self._label_names.take(label_ids).tolist()

    def label_id(self, label: Any) -> int:
        if not isinstance(label, str) or label not in self.labels.ids:
            raise UnknownLabelError(*unknown("label", label, self.labels.names).args)
        return self.labels.ids[label]

    def marginals(self, lattice: Lattice) -> list[dict[str, float]]:
        return [dict(zip(self.labels.names, row, strict=True)) for row in lattice.marginals().tolist()]

    def spans(self, lattice: Lattice) -> list[tuple[int, int, str, float]]:
        """Those of one sequence. In BIO a span's probability includes that the next token does not continue it."""
        if (scheme := detect_scheme(self.labels.names)) is None:
            raise CrfkitError("this model's labels are plain tags; spans need labels such as B-PER and I-PER")
        path = lattice.best_path()
        if not (chunks := find_chunks(self.label_names(path))):
            return []
        starts, ends, types = zip(*chunks, strict=True)
        inner = [self.labels.ids.get(join_label("I", name), -1) if scheme == "BIO" else -1 for name in types]
        probabilities = np.minimum(lattice.segment_probabilities(path, starts, ends, inner), 1)
        return list(zip(starts, ends, types, probabilities.tolist(), strict=True))

    def explain(self, encoded: Encoded, positions: Iterable[int] | None) -> list[Explanation]:
        length = int(encoded.lengths[0])
        if not isinstance(positions, Iterable | None):
            raise CrfkitError(f"positions is a list of token positions, as in [0, 2], but got {positions!r:.60}")
        wanted = list(range(length) if positions is None else positions)
        if len(wanted) > MAX_EXPLAINED_TOKENS:
            raise CrfkitError(f"{len(wanted):,} tokens are past the limit of {MAX_EXPLAINED_TOKENS:,}; choose some")
        for position in wanted:
            check_position(position, length)
        lattice = self.lattice(encoded)
        labels = self.tag(encoded)
        marginals = self.marginals(lattice)

        def best_path_with(label: str, position: int) -> NDArray[np.int32]:
            return self.lattice(encoded, {position: label}).best_path()

        def log_probability(path: NDArray[np.int32]) -> float:
            return float(lattice.path_log_probability(path)[0])

        evidence = partial(self._evidence, encoded.states)
        # Items name no token.
        return [
            explain_token(
                position, "", labels[position], marginals[position], best_path_with, log_probability, evidence
            )
            for position in sorted(set(map(int, wanted)))
        ]

    def _evidence(self, rows: FeatureRows, position: int) -> dict[str, NDArray[np.floating]]:
        """What each attribute of one token adds to the score of each label."""
        terms: dict[str, NDArray[np.floating]] = {}
        for entry in range(*rows.bounds[position : position + 2]):
            name = self.attributes[rows.ids[entry]]
            value = 1 if rows.values is None else rows.values[entry]
            terms[name] = terms.get(name, 0) + value * self.weights.states.row(rows.ids[entry])
        return terms

    def _candidates(self, forced: Forced | None, length: int) -> Candidates | None:
        if forced is not None and not isinstance(forced, Mapping):
            raise CrfkitError(f"forced maps positions to labels, as in {{0: 'O'}}, but is {forced!r:.60}")
        if not forced:
            return None
        rows: list[list[int]] = [[] for _ in range(length)]
        for position, labels in forced.items():
            check_position(position, length)
            is_set = isinstance(labels, Collection) and not isinstance(labels, str) and len(labels) > 0
            rows[position] = sorted(set(map(self.label_id, labels if is_set else [labels])))
        return Candidates.from_rows(rows)

    @cached_property
    def attributes(self) -> list[str]:
        return self.index.state_names()

    @cached_property
    def state_features(self) -> dict[tuple[str, str], float]:
        return self._weights_by_name(self.weights.states, self.attributes)

    @cached_property
    def transition_features(self) -> dict[tuple[str, str], float]:
        return self._weights_by_name(self.weights.transitions, self.labels.names)

    def _weights_by_name(self, table: WeightTable, row_names: Sequence[str]) -> dict[tuple[str, str], float]:
        pairs = zip(map(row_names.__getitem__, table.rows().tolist()), self.label_names(table.columns), strict=True)
        return dict(zip(pairs, table.values.tolist(), strict=True))


def check_position(position: Any, length: int) -> None:
    if not isinstance(position, int | np.integer) or not 0 <= position < length:
        raise CrfkitError(f"there is no position {position!r} in a sequence of {length} items; count from 0")
