"""A set of label ids for each token."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Candidates:
    """Token t of a batch may take `labels[bounds[t] : bounds[t + 1]]`, which ascend. An empty row allows any label.

    One type serves for pruning, for forced labels and for gold annotation, full or partial.
    """

    bounds: NDArray[np.int64]  # (tokens + 1,)
    labels: NDArray[np.int32]

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> "Candidates":
        bounds = np.zeros(len(rows) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, rows), np.int64, len(rows)), out=bounds[1:])
        return cls(bounds, np.fromiter(chain.from_iterable(rows), np.int32, bounds[-1]))

    @classmethod
    def from_path(cls, path: NDArray[np.integer]) -> "Candidates":
        return cls(np.arange(len(path) + 1, dtype=np.int64), np.ascontiguousarray(path, np.int32))

    @property
    def is_path(self) -> bool:
        """Whether every token has exactly one label."""
        return bool((np.diff(self.bounds) == 1).all())

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def slice(self, start: int, end: int) -> "Candidates":
        """The rows of tokens start to end."""
        bounds = self.bounds[start : end + 1]
        return Candidates(bounds - bounds[0], self.labels[bounds[0] : bounds[-1]])
