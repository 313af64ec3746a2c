"""All that a sparse model has learned."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from crfkit.errors import CrfkitError
from crfkit.sparse.parts import LabelParts
from crfkit.sparse.table import WeightTable, half_precision
from crfkit.storage.state import State


@dataclass(frozen=True)
class Weights:
    """With P label parts. A pair of parts, p followed by q, is column p * P + q."""

    states: WeightTable  # (state features, P)
    edges: WeightTable  # (edge features, P * P)
    dense: WeightTable  # (dense dimensions, P)
    transitions: WeightTable  # (P + 1, P + 1); the last part stands for what lies before and after a sentence

    def __iter__(self) -> Iterator[WeightTable]:
        return iter((self.states, self.edges, self.dense, self.transitions))

    def map(self, change: Callable[[WeightTable], WeightTable]) -> "Weights":
        return Weights(*map(change, self))

    def vector(self) -> NDArray[np.float32]:
        """The values of all tables, as an optimiser sees them."""
        return np.concatenate([table.values for table in self])

    def with_vector(self, vector: NDArray[np.float32]) -> "Weights":
        ends = accumulate(map(len, self))
        return Weights(
            *(table.with_values(vector[end - len(table) : end]) for table, end in zip(self, ends, strict=True))
        )

    def rounded(self) -> "Weights":
        return self.map(lambda table: table.with_values(half_precision(table.values)))

    def without_small(self, smallest: float) -> "Weights":
        """Without zeros, and without the weights whose size is below `smallest`."""
        return self.map(lambda table: table.where((np.abs(table.values) >= smallest) & (table.values != 0)))

    def without_unused_features(self) -> "Weights":
        return Weights(self.states.without_empty_rows(), self.edges.without_empty_rows(), self.dense, self.transitions)

    def renumbered(self, old: LabelParts, new: LabelParts) -> "Weights":
        """The same weights in a model with more labels."""
        numbers = {name: number for number, name in enumerate(new.names)}
        if lost := [name for name in old.names if name not in numbers]:
            raise CrfkitError(f"the model to start from has the label part {lost[0]!r}, and this one does not; retrain")
        size = len(new)
        new_ids = np.array([*(numbers[name] for name in old.names), size], np.int64)
        previous, current = np.divmod(self.edges.columns, len(old))
        transitions = self.transitions
        return Weights(
            _rebuilt(self.states, self.states.rows(), new_ids[self.states.columns], self.states.height, size),
            _rebuilt(
                self.edges,
                self.edges.rows(),
                new_ids[previous] * size + new_ids[current],
                self.edges.height,
                size * size,
            ),
            _rebuilt(self.dense, self.dense.rows(), new_ids[self.dense.columns], self.dense.height, size),
            _rebuilt(transitions, new_ids[transitions.rows()], new_ids[transitions.columns], size + 1, size + 1),
        )

    def state(self) -> State:
        state = State()
        for field, table in zip(fields(self), self, strict=True):
            state.put(field.name, table.state())
        return state

    @classmethod
    def from_state(cls, state: State, parts: int) -> "Weights":
        weights = cls(*(WeightTable.from_state(state.part(field.name)) for field in fields(cls)))
        shapes = [*(table.width for table in weights), weights.transitions.height]
        if shapes != [parts, parts * parts, parts, parts + 1, parts + 1]:
            raise CrfkitError("the model's weights do not fit its labels; copy the whole model again, or retrain")
        return weights


def _rebuilt(table: WeightTable, rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> WeightTable:
    keys = rows.astype(np.int64) * width + columns
    order = np.argsort(keys, kind="stable")
    return WeightTable.from_keys(keys[order], table.values[order], height, width)
