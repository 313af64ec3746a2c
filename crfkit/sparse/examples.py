"""Training data as numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.features.encoded import Encoded, FeatureRows

PIECE_COST = 1 << 19


@dataclass(frozen=True)
class Examples:
    """No sentence is empty. The arrays may be mapped from files."""

    encoded: Encoded
    gold: Candidates
    candidates: Candidates | None
    weights: NDArray[np.float32]  # (sentences,)

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """(sentences + 1,): where each sentence's tokens begin."""
        return sentence_starts(self.encoded)

    def pieces(self) -> Iterator["Examples"]:
        """Runs of sentences small enough for temporary copies."""
        for first, last in pairwise(cut_evenly(costs(self.encoded), PIECE_COST)):
            start, end = self.starts[first], self.starts[last]
            candidates = None if self.candidates is None else self.candidates.slice(start, end)
            encoded = slice_encoded(self.encoded, first, last, start, end)
            yield Examples(encoded, self.gold.slice(start, end), candidates, self.weights[first:last])


def sentence_starts(encoded: Encoded) -> NDArray[np.int64]:
    if len(encoded.lengths) == 1:  # the quicker way, which counts when sentences are tagged one by one
        return np.array([0, len(encoded.states.bounds) - 1], np.int64)
    starts = np.zeros(len(encoded.lengths) + 1, np.int64)
    np.add.accumulate(encoded.lengths, out=starts[1:])
    return starts


def costs(encoded: Encoded) -> NDArray[np.int64]:
    """(sentences,): tokens and features, as a measure of work."""
    return encoded.lengths + np.diff(encoded.states.bounds[sentence_starts(encoded)])


def cut_evenly(costs: NDArray[np.int64], cost: float) -> list[int]:
    """The bounds of runs that each cost about this much, or less."""
    totals = np.cumsum(costs)
    count = max(int(np.ceil(totals[-1] / cost)), 1)
    ends = np.searchsorted(totals, np.arange(1, count) * (totals[-1] / count)) + 1
    return sorted({0, *ends.tolist(), len(costs)})


def slice_encoded(encoded: Encoded, first: int, last: int, start: int, end: int) -> Encoded:
    """Sentences first to last, which hold the tokens start to end."""
    edges = None if encoded.edges is None else _slice_rows(encoded.edges, start, end)
    dense = None if encoded.dense is None else encoded.dense[start:end]
    return Encoded(encoded.lengths[first:last], _slice_rows(encoded.states, start, end), edges, dense)


def _slice_rows(rows: FeatureRows, start: int, end: int) -> FeatureRows:
    bounds = rows.bounds[start : end + 1]
    entries = slice(bounds[0], bounds[-1])
    return FeatureRows(bounds - bounds[0], rows.ids[entries], None if rows.values is None else rows.values[entries])
