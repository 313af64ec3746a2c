"""From encoded sentences to a lattice, under fixed weights."""

from collections.abc import Iterator
from itertools import pairwise
from math import isfinite

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.features.encoded import Encoded
from crfkit.kernels.jit.vector import padded
from crfkit.kernels.sparse.scores import decode_sentence, score_batch
from crfkit.lattice import Lattice, Transitions, filled
from crfkit.sparse.examples import cut_evenly, sentence_starts, slice_encoded
from crfkit.sparse.layout import NO_VALUES, WeightLayout, batch_arrays
from crfkit.sparse.parts import LabelParts
from crfkit.sparse.weights import Weights

MAX_SCORES = 1 << 24  # in one lattice


class Scorer:
    """It changes nothing once made, so threads can share it."""

    def __init__(
        self, labels: LabelSet, parts: LabelParts, weights: Weights, layout: WeightLayout | None = None
    ) -> None:
        self._label_count = len(labels)
        self._layout = layout or WeightLayout(weights, parts)
        self._flat = self._layout.spread(weights.vector())
        by_part = weights.transitions.matrix()
        self.transition_scores = parts.by_label(parts.by_label(by_part[:-1, :-1]), axis=0)
        start, end = parts.by_label(by_part[-1, :-1]), parts.by_label(by_part[:-1, -1])
        self._transitions = Transitions.of(labels, self.transition_scores, start, end)

    def max_tokens(self, has_edges: bool) -> int:
        """How many tokens a lattice of modest size holds. Edge features score every pair of labels at each."""
        return max(MAX_SCORES // self._label_count ** (1 + has_edges), 1)

    def lattice(self, encoded: Encoded, candidates: Candidates | None = None) -> Lattice:
        tokens = len(encoded.states.bounds) - 1
        label_count = self._label_count
        emissions: NDArray[np.float32]
        if candidates is None:
            emissions = np.empty((tokens, padded(label_count)), np.float32)
        else:
            candidates = filled(candidates, label_count)
            emissions = np.empty(len(candidates.labels), np.float32)
        edges = None if encoded.edges is None else np.zeros((tokens, label_count, label_count), np.float32)
        score_batch(
            self._layout.arrays,
            batch_arrays(encoded, candidates),
            self._flat,
            np.empty(self._layout.scratch_size(edges is not None), np.float32),
            emissions.ravel(),
            NO_VALUES if edges is None else edges.ravel(),
        )
        return Lattice(emissions, self._transitions, encoded.lengths, candidates=candidates, edges=edges)

    def lattices(self, encoded: Encoded, candidates: Candidates | None = None) -> Iterator[Lattice]:
        """The lattice of many sentences, in pieces that fit in memory."""
        starts = sentence_starts(encoded)
        for first, last in pairwise(cut_evenly(encoded.lengths, self.max_tokens(encoded.edges is not None))):
            start, end = starts[first], starts[last]
            piece_candidates = None if candidates is None else candidates.slice(start, end)
            yield self.lattice(slice_encoded(encoded, first, last, start, end), piece_candidates)

    def best_path(self, encoded: Encoded) -> NDArray[np.int32]:
        """The same as `lattice(encoded).best_path()`, in one kernel call if there is one sentence."""
        if len(encoded.lengths) == 1 and encoded.edges is None:
            path = np.empty(len(encoded.states.bounds) - 1, np.int32)
            scratch = np.empty(self._layout.scratch_size(False), np.float32)
            batch = batch_arrays(encoded, None)
            if isfinite(
                decode_sentence(self._layout.arrays, batch, self._flat, scratch, self._transitions.table, path)
            ):
                return path
        return self.lattice(encoded).best_path()  # which also explains a score that is not finite
