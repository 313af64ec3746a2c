"""Rows of weights that are summed once a pass, and not at each token; see `kernels.sparse.implied`."""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.sparse.implied import absorb_implied_rows, add_rows, count_row_uses
from crfkit.kernels.sparse.uses import AHEAD, UseArrays
from crfkit.sparse.layout import WeightLayout

MIN_TOTAL_USES = 100_000  # of full rows; with fewer, the gain would not pay for compiling the kernels
MIN_ROW_USES = 16  # of a row that absorbs others; an absorbed row costs as much as several uses


class ImpliedRows:
    """Takes the listed uses, and keeps in `uses` those that are left."""

    def __init__(self, uses: UseArrays, layout: WeightLayout) -> None:
        self.uses = uses
        self._width = width = layout.state_width
        self._pairs = np.zeros((0, 2), np.int32)
        if len(uses.row_bounds) and uses.row_bounds[-1] >= MIN_TOTAL_USES:
            first_place = layout.first_full_row
            counts = np.zeros((layout.arrays.dense_start - first_place) // width, np.int64)
            count_row_uses(uses, first_place, width, counts)
            bounds = np.concatenate([[0], np.cumsum(counts)])
            order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= MIN_ROW_USES)]
            pairs = np.empty((bounds[-1] // MIN_ROW_USES, 2), np.int32)
            self._pairs = pairs[: absorb_implied_rows(uses, first_place, width, bounds, order, pairs)].copy()
            size = uses.row_bounds[-1]
            self.uses = uses._replace(
                row_places=np.pad(uses.row_places[:size], (0, AHEAD)), row_values=uses.row_values[: size + 1].copy()
            )
        self._reversed_pairs = self._pairs[::-1, ::-1].copy()

    def __len__(self) -> int:
        return len(self._pairs)

    def absorb(self, weights: NDArray[np.float32]) -> None:
        """Add to each row those that it implies. That also fills the row's places that hold no weight."""
        if len(self):
            add_rows(weights, self._pairs, self._width)

    def hand_back(self, gradient: NDArray[np.float32]) -> None:
        """Add each row's gradient to those of the rows that it implies."""
        if len(self):
            add_rows(gradient, self._reversed_pairs, self._width)
