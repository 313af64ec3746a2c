"""A table of pretrained vectors, and bringing it to a common size and scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit_zh.script import simplify
from crfkit_zh.text import keys_of

SCALE = 0.3  # the root mean square of a vector's values, as the network gets them
_STEP, _STEPS_EACH_WAY = 0.375 * SCALE, 7  # 15 levels, which cover values that are normally distributed
_ROWS_FOR_AXES = 50_000
_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Vectors:
    """`rows` maps a word's key to its row of `table`. Words may share a row."""

    rows: dict[str, int]
    table: NDArray[Any]

    @classmethod
    def of(cls, words: Sequence[str], rows: Sequence[int], table: NDArray[Any]) -> "Vectors":
        """Where words share a key, as 1月 and 2月 do, the first is kept: files list the commonest first."""
        return cls(dict(zip(reversed(keys_of(words)), reversed(rows), strict=True)), table)

    def simplified(self) -> "Vectors":
        """The same vectors under simplified keys. A word that is there in both scripts keeps its simplified row."""
        rows: dict[str, int] = {}
        for key, row in self.rows.items():
            simple = simplify(key)
            if simple == key or simple not in self.rows:
                rows[simple] = row
        return Vectors(rows, self.table)

    def rows_of(self, keys: Sequence[str]) -> NDArray[np.int32]:
        """The row of each key, or -1 where it has no vector."""
        return np.array([self.rows.get(key, -1) for key in keys], np.int32)


def standardise(table: NDArray[Any], max_columns: int) -> NDArray[np.float16]:
    """Centred, cut to the main axes if too wide, and of one length, so that any source suits the same settings."""
    sample = table[:: 1 + len(table) // _ROWS_FOR_AXES].astype(np.float32)
    mean = sample.mean(axis=0) if len(sample) > 1 else 0
    axes = None
    if table.shape[1] > max_columns:
        sample -= mean
        axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :max_columns].copy()
    result = np.empty((len(table), min(table.shape[1], max_columns)), np.float16)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = table[start : start + _ROWS_AT_ONCE].astype(np.float32) - mean
        rows = rows if axes is None else rows @ axes
        sizes = np.sqrt(np.square(rows).mean(axis=1, keepdims=True))
        result[start : start + _ROWS_AT_ONCE] = SCALE * rows / np.maximum(sizes, 1e-12)
    return result


def quantise(table: NDArray[np.float16]) -> NDArray[np.float16]:
    """A standardised table rounded to a few levels, so that it compresses to about a quarter."""
    steps = np.rint(table.astype(np.float32) / _STEP).clip(-_STEPS_EACH_WAY, _STEPS_EACH_WAY).astype(np.int8)
    return (steps * np.float32(_STEP)).astype(np.float16)
