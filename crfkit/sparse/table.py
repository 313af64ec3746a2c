"""Weights for some of the (row, column) pairs of a large matrix: the form in which a model is saved."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crfkit.errors import CrfkitError
from crfkit.storage.state import State


@dataclass(frozen=True)
class WeightTable:
    """Row r has the entries `bounds[r]` to `bounds[r + 1]`, in ascending columns. An absent entry counts as zero."""

    bounds: NDArray[np.int64]  # (rows + 1,)
    columns: NDArray[np.int32]
    values: NDArray[np.float32]
    width: int

    @classmethod
    def from_sizes(
        cls, sizes: NDArray[np.integer], columns: np.ndarray, values: np.ndarray, width: int
    ) -> "WeightTable":
        bounds = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, dtype=np.int64, out=bounds[1:])
        return cls(bounds, np.asarray(columns, np.int32), np.asarray(values, np.float32), width)

    @classmethod
    def from_keys(cls, keys: NDArray[np.int64], values: np.ndarray, height: int, width: int) -> "WeightTable":
        rows, columns = np.divmod(keys, width)
        return cls.from_sizes(np.bincount(rows, minlength=height), columns, values, width)

    @classmethod
    def empty(cls, width: int, height: int = 0) -> "WeightTable":
        return cls(np.zeros(height + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32), width)

    @classmethod
    def full(cls, matrix: np.ndarray) -> "WeightTable":
        height, width = matrix.shape
        columns = np.tile(np.arange(width, dtype=np.int32), height)
        return cls.from_sizes(np.full(height, width), columns, matrix.ravel(), width)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def height(self) -> int:
        return len(self.bounds) - 1

    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.bounds)

    def rows(self) -> NDArray[np.int32]:
        """The row of each entry."""
        return np.repeat(np.arange(self.height, dtype=np.int32), self.sizes())

    def keys(self) -> NDArray[np.int64]:
        """An ascending number for each entry: row * width + column."""
        return self.rows().astype(np.int64) * self.width + self.columns

    def row(self, index: int) -> NDArray[np.float32]:
        entries = slice(*self.bounds[index : index + 2])
        row = np.zeros(self.width, np.float32)
        row[self.columns[entries]] = self.values[entries]
        return row

    def matrix(self) -> NDArray[np.float32]:
        matrix = np.zeros((self.height, self.width), np.float32)
        matrix[self.rows(), self.columns] = self.values
        return matrix

    def with_values(self, values: np.ndarray) -> "WeightTable":
        return WeightTable(self.bounds, self.columns, np.asarray(values, np.float32), self.width)

    def where(self, keep: NDArray[np.bool_]) -> "WeightTable":
        """Only these entries."""
        bounds = np.concatenate([[0], np.cumsum(keep)])[self.bounds]
        return WeightTable(bounds, self.columns[keep], self.values[keep], self.width)

    def without_empty_rows(self) -> "WeightTable":
        sizes = self.sizes()
        return WeightTable.from_sizes(sizes[sizes > 0], self.columns, self.values, self.width)

    def state(self) -> State:
        """Each array in the narrowest type that loses nothing."""
        sizes = self.sizes()
        halves = half_precision(self.values)
        arrays = {
            "sizes": sizes.astype(np.min_scalar_type(sizes.max(initial=0))),
            "columns": self.columns.astype(np.min_scalar_type(self.width - 1)),
            "values": halves if np.array_equal(halves, self.values) else self.values.copy(),
        }
        return State({"width": self.width}, arrays)

    @classmethod
    def from_state(cls, state: State) -> "WeightTable":
        sizes, columns, values = (state.arrays[name] for name in ("sizes", "columns", "values"))
        table = cls.from_sizes(sizes, columns, values, state.values["width"])
        # Kernels do not check bounds.
        fits = table.bounds[-1] == len(columns) == len(values) and (table.sizes() >= 0).all()
        if not (fits and ((table.columns >= 0) & (table.columns < table.width)).all() and np.isfinite(values).all()):
            raise CrfkitError("the model's weights are damaged; copy the whole model again, or retrain")
        return table


def half_precision(values: NDArray[np.float32]) -> NDArray[np.float16]:
    largest = np.finfo(np.float16).max
    return np.clip(values, -largest, largest).astype(np.float16)
