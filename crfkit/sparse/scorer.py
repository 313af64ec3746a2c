"""From encoded sentences to a lattice, under fixed weights."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.features.encoded import Encoded
from crfkit.kernels.jit.vector import padded
from crfkit.kernels.sparse.scores import score_batch
from crfkit.lattice import Lattice, Transitions, filled
from crfkit.sparse.examples import cut_evenly, sentence_starts, slice_encoded
from crfkit.sparse.layout import NO_VALUES, Layout, kernel_inputs
from crfkit.sparse.parts import Parts
from crfkit.sparse.weights import Weights

MOST_SCORES = 1 << 24


class Scorer:
    """Changes nothing once made, so threads can share it."""

    def __init__(self, labels: LabelSet, parts: Parts, weights: Weights, layout: Layout | None = None) -> None:
        self.size = len(labels)
        self._layout = layout or Layout(weights, parts)
        self._flat = self._layout.spread(weights.vector())
        by_part = weights.transitions.matrix()
        self.transition_scores = parts.by_label(parts.by_label(by_part[:-1, :-1]), axis=0)
        start, end = parts.by_label(by_part[-1, :-1]), parts.by_label(by_part[:-1, -1])
        self._transitions = Transitions.of(labels, self.transition_scores, start, end)

    def most_tokens(self, has_edges: bool) -> int:
        """In a lattice of modest size. Edge features give each token a score for every pair of labels."""
        return max(MOST_SCORES // self.size ** (1 + has_edges), 1)

    def lattice(self, encoded: Encoded, candidates: Candidates | None = None) -> Lattice:
        tokens, size = len(encoded.states.bounds) - 1, self.size
        scores: NDArray[np.float32]
        if candidates is None:
            scores = np.empty((tokens, padded(size)), np.float32)
        else:
            candidates = filled(candidates, size)
            scores = np.empty(len(candidates.labels), np.float32)
        edges = None if encoded.edges is None else np.zeros((tokens, size, size), np.float32)
        score_batch(
            self._layout.network,
            kernel_inputs(encoded, candidates),
            self._flat,
            np.empty(self._layout.scratch_size(edges is not None), np.float32),
            scores.ravel(),
            NO_VALUES if edges is None else edges.ravel(),
        )
        return Lattice(scores, encoded.lengths, self._transitions, candidates=candidates, edges=edges)

    def lattices(self, encoded: Encoded, candidates: Candidates | None = None) -> Iterator[Lattice]:
        """The lattice of many sentences, in pieces that fit in memory."""
        starts = sentence_starts(encoded)
        for first, last in pairwise(cut_evenly(encoded.lengths, self.most_tokens(encoded.edges is not None))):
            start, end = starts[first], starts[last]
            own = None if candidates is None else candidates.slice(start, end)
            yield self.lattice(slice_encoded(encoded, first, last, start, end), own)
