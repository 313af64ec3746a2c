"""Where each weight lies in the one flat array that the kernels read."""

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.errors import CrfkitError
from crfkit.features.encoded import Encoded, FeatureRows
from crfkit.kernels.jit.vector import LANES, aligned_zeros, padded
from crfkit.kernels.sparse.scores import Inputs, Network, block_size
from crfkit.sparse.examples import sentence_starts
from crfkit.sparse.parts import Parts
from crfkit.sparse.table import Table
from crfkit.sparse.weights import Weights

# A feature with weights for at least this share of the columns gets a full row, which is added a vector at a time.
FULL_SHARE = 1 / 8

NO_BOUNDS, NO_IDS, NO_VALUES = np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32)
NO_ROWS = FeatureRows(NO_BOUNDS, NO_IDS)
NO_CANDIDATES = Candidates(NO_BOUNDS, NO_IDS)


class Layout:
    """First come the short rows, which list their columns, and then the full ones, padded to whole vectors.

    The padding depends on the CPU, so nothing in this layout is ever saved.
    """

    def __init__(self, weights: Weights, parts: Parts) -> None:
        states, edges, dense, transitions = weights
        full = [table.sizes() >= max(2, FULL_SHARE * padded(table.width)) for table in (states, edges)]
        short_columns = [table.columns[~own[table.rows()]] for table, own in zip((states, edges), full, strict=True)]
        columns = np.concatenate(short_columns)
        self.size = padded(len(columns))
        state_index, state_slots = self._place(states, full[0], 0)
        edge_index, edge_slots = self._place(edges, full[1], len(short_columns[0]))
        dense_start, (_, dense_slots) = self.size, self._place(dense, np.ones(dense.height, bool), 0)
        start, (_, transition_slots) = self.size, self._place(transitions, np.ones(transitions.height, bool), 0)
        self.slots = np.concatenate([state_slots, edge_slots, dense_slots, transition_slots])  # by Weights.vector
        self.network = Network(
            state_index,
            edge_index,
            columns,
            dense_start,
            start,
            np.append(parts.bounds, len(parts.ids) + 1),
            np.append(parts.ids, np.int32(len(parts))),
            np.arange(len(parts.bounds) - 1, dtype=np.int32),
            len(parts),
            parts.shared,
        )

    def scratch_size(self, has_edges: bool) -> int:
        parts = self.network.parts
        return block_size(padded(parts)) * padded(parts) + LANES + has_edges * padded(parts * parts)

    def _place(self, table: Table, full: NDArray[np.bool_], short_start: int) -> tuple[np.ndarray, np.ndarray]:
        """The table's index for the kernels, and the place of each of its entries. Full rows go at the end."""
        width, rows = padded(table.width), table.rows()
        end = self.size + int(full.sum()) * width
        if end >= 2**31:
            raise CrfkitError(f"the model would need {4 * end / 1e9:.0f} GB for its weights; raise min_freq")
        index = np.full((table.height + 1, 2), (short_start, -1), np.int32)
        index[1:, 0] += np.cumsum(np.where(full, 0, table.sizes()), dtype=np.int32)
        index[:-1, 1][full] = np.arange(self.size, end, width)
        self.size = end
        short = ~full[rows]
        slots = index[rows, 1] + table.columns
        slots[short] = np.arange(short_start, index[-1, 0], dtype=np.int32)
        return index.ravel(), slots

    def spread(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        flat = aligned_zeros(self.size)
        flat[self.slots] = vector
        return flat


def kernel_inputs(encoded: Encoded, candidates: Candidates | None) -> Inputs:
    """`candidates` has no empty row."""
    states, edges = encoded.states, encoded.edges or NO_ROWS
    candidates = NO_CANDIDATES if candidates is None else candidates
    return Inputs(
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
