"""Where each weight lies in the one flat array that the kernels read."""

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.errors import CrfkitError
from crfkit.features.encoded import Encoded, FeatureRows
from crfkit.kernels.jit.vector import LANES, aligned_zeros, padded
from crfkit.kernels.sparse.views import BatchArrays, LayoutArrays, block_size
from crfkit.sparse.examples import sentence_starts
from crfkit.sparse.parts import LabelParts
from crfkit.sparse.table import WeightTable
from crfkit.sparse.weights import Weights

# A feature with weights for at least this fraction of the columns gets a full row, which is added a vector at a time.
FULL_ROW_DENSITY = 1 / 8
HUGE_PAGE = 2 << 20  # bytes

NO_BOUNDS = np.zeros(0, np.int64)
NO_IDS = np.zeros(0, np.int32)
NO_VALUES = np.zeros(0, np.float32)
NO_ROWS = FeatureRows(NO_BOUNDS, NO_IDS)
NO_CANDIDATES = Candidates(NO_BOUNDS, NO_IDS)


class WeightLayout:
    """First come the short rows, which list their columns, and then the full ones, padded to whole vectors.

    The padding depends on the CPU, so nothing in this layout is ever saved.
    """

    def __init__(self, weights: Weights, parts: LabelParts) -> None:
        states, edges, dense, transitions = weights
        full_states, full_edges = _has_full_row(states), _has_full_row(edges)
        short_state_columns = states.columns[np.repeat(~full_states, states.sizes())]
        columns = np.concatenate([short_state_columns, edges.columns[np.repeat(~full_edges, edges.sizes())]])
        self.size = self.first_full_row = padded(len(columns))
        self.state_width = padded(len(parts))
        state_index, state_places = self._place(states, full_states, 0)
        edge_index, edge_places = self._place(edges, full_edges, len(short_state_columns))
        dense_start = self.size
        _, dense_places = self._place(dense, np.ones(dense.height, bool), 0)
        transition_start = self.size
        _, transition_places = self._place(transitions, np.ones(transitions.height, bool), 0)
        # The place of each weight of `Weights.vector()`.
        self.places = np.concatenate([state_places, edge_places, dense_places, transition_places])
        self.arrays = LayoutArrays(
            state_index,
            edge_index,
            columns,
            dense_start,
            transition_start,
            np.append(parts.bounds, len(parts.ids) + 1),
            np.append(parts.ids, np.int32(len(parts))),
            np.arange(len(parts.bounds) - 1, dtype=np.int32),
            len(parts),
            parts.shared,
        )
        self._state_scratch = block_size(self.state_width) * self.state_width + LANES
        self._edge_scratch = padded(len(parts) ** 2)

    def scratch_size(self, has_edges: bool) -> int:
        """The floats that `View` needs."""
        return self._state_scratch + has_edges * self._edge_scratch

    def zeros(self) -> NDArray[np.float32]:
        """A flat array. Weights are read at random, so a large one is laid on huge pages where the system has them."""
        size = 4 * self.size
        if size < HUGE_PAGE // 2:
            return aligned_zeros(self.size)
        block = np.empty(size + 2 * HUGE_PAGE, np.uint8)  # NumPy asks Linux for huge pages from 4 MB on
        flat = np.ndarray(self.size, np.float32, block, -block.ctypes.data % HUGE_PAGE)
        flat.fill(0)
        return flat

    def spread(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """A value for each weight, as a flat array."""
        flat = self.zeros()
        flat[self.places] = vector
        return flat

    def _place(self, table: WeightTable, full: NDArray[np.bool_], short_start: int) -> tuple[np.ndarray, np.ndarray]:
        """The table's index for the kernels, and the place of each of its entries. Full rows go at the end."""
        width = padded(table.width)
        end = self.size + int(full.sum()) * width
        if end >= 2**31:
            raise CrfkitError(f"the model would need {4 * end / 1e9:.0f} GB for its weights; raise min_freq")
        index = np.full((table.height + 1, 2), (short_start, -1), np.int32)
        index[1:, 0] += np.cumsum(np.where(full, 0, table.sizes()), dtype=np.int32)
        index[:-1, 1][full] = np.arange(self.size, end, width)
        self.size = end
        row_places = np.repeat(index[:-1, 1], table.sizes())
        places = row_places + table.columns
        places[row_places < 0] = np.arange(short_start, index[-1, 0], dtype=np.int32)
        return index.ravel(), places


def _has_full_row(table: WeightTable) -> NDArray[np.bool_]:
    return table.sizes() >= max(2, FULL_ROW_DENSITY * padded(table.width))


def batch_arrays(encoded: Encoded, candidates: Candidates | None) -> BatchArrays:
    """`candidates` has no empty row."""
    states = encoded.states
    edges = encoded.edges or NO_ROWS
    candidates = NO_CANDIDATES if candidates is None else candidates
    return BatchArrays(
        sentence_starts(encoded),
        states.bounds,
        states.ids,
        NO_VALUES if states.values is None else states.values,
        edges.bounds,
        edges.ids,
        NO_VALUES if edges.values is None else edges.values,
        NO_VALUES if encoded.dense is None else encoded.dense.ravel(),
        0 if encoded.dense is None else encoded.dense.shape[1],
        candidates.bounds,
        candidates.labels,
    )
