"""A feature index with its weights: what a sparse task tags with."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.data.labels import LabelSet
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.features.index import FeatureIndex
from crfkit.lattice import Lattice
from crfkit.model import Batch
from crfkit.sparse.parts import LabelParts
from crfkit.sparse.scorer import Scorer
from crfkit.sparse.weights import Weights
from crfkit.storage.state import State


class SparseModel:
    """The `Model` of a sparse task. A lattice of up to `max_batch_tokens` tokens has a modest size."""

    def __init__(self, index: FeatureIndex, labels: LabelSet, weights: Weights) -> None:
        heights = (weights.states.height, weights.edges.height, weights.dense.height)
        if heights != (index.state_count, index.edge_count, index.dense_size):
            raise CrfkitError("the model's weights do not fit its features; copy the whole model again, or retrain")
        self.index = index
        self.labels = labels
        self.weights = weights
        self.parts = LabelParts.of(labels)
        self._scorer = Scorer(labels, self.parts, weights)
        self.max_batch_tokens = self._scorer.max_tokens(has_edges=index.edge_count > 0)

    @property
    def columns(self) -> tuple[str | int, ...]:
        """The columns that `column()` features and templates read: names, or positions from 0."""
        return self.index.columns

    def lattice(self, batch: Batch) -> Lattice:
        return self._scorer.lattice(self.index.encode(batch.sentences), batch.candidates)

    def state(self) -> State:
        return State().put("features", self.index.state()).put("weights", self.weights.state())

    @classmethod
    def from_state(cls, features: Sequence[Any], labels: LabelSet, state: State) -> "SparseModel":
        weights = Weights.from_state(state.part("weights"), len(LabelParts.of(labels)))
        return cls(FeatureIndex.from_state(features, state.part("features")), labels, weights)

    def transitions(self) -> NDArray[np.floating]:
        return self._scorer.transition_scores.copy()

    def strongest_features(self, count: int) -> dict[str, list[tuple[str, float]]]:
        best = list(self._strongest(count))
        named = sorted({feature for features, _ in best for feature in features})
        names = dict(zip(named, self.index.state_names(np.array(named, np.int64)), strict=True))
        return {
            label: list(zip(map(names.__getitem__, features), totals, strict=True))
            for label, (features, totals) in zip(self.labels.names, best, strict=True)
        }

    def _strongest(self, count: int) -> Iterator[tuple[list[int], list[float]]]:
        """For each label, the features with the largest positive sums over its parts, and those sums."""
        states = self.weights.states
        parts = self.parts
        order = np.argsort(states.columns, kind="stable")
        cuts = np.searchsorted(states.columns[order], np.arange(1, len(parts)))
        features, values = np.split(states.rows()[order], cuts), np.split(states.values[order], cuts)
        for label_parts in np.split(parts.ids, parts.bounds[1:-1]):
            totals = np.zeros(states.height, np.float32)
            for part in label_parts:
                totals[features[part]] += values[part]
            best = np.flatnonzero(totals > 0)
            if 0 < count < len(best):
                best = best[totals[best] >= np.partition(totals[best], -count)[-count]]
            best = best[np.argsort(-totals[best], kind="stable")[:count]]
            yield best.tolist(), totals[best].tolist()

    def evidence(self, sentence: Sentence, position: int) -> dict[str, NDArray[np.floating]]:
        encoded = self.index.encode([sentence])
        rows = encoded.states
        entries = slice(*rows.bounds[position : position + 2])
        terms: dict[str, NDArray[np.floating]] = {}
        ids = rows.ids[entries]
        values = np.ones(len(ids), np.float32) if rows.values is None else rows.values[entries]
        for name, feature, value in zip(self.index.state_names(ids), ids, values, strict=True):
            terms[name] = terms.get(name, 0) + value * self.parts.by_label(self.weights.states.row(feature))
        if encoded.dense is not None:
            terms["(dense features)"] = self.parts.by_label(encoded.dense[position] @ self.weights.dense.matrix())
        return terms
