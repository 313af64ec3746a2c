"""Ids for fingerprints, counted in order of first appearance."""

import numpy as np
from numpy.typing import NDArray

from crfkit.features.encoded import FeatureRows
from crfkit.kernels.features import hash_table as kernels
from crfkit.kernels.features.expand import Floats, Int32s, Int64s, Prints
from crfkit.kernels.jit.vector import aligned_zeros

NO_VALUES = np.empty(0, np.float32)
NO_PRINTS = np.empty(0, np.uint64)


class IdTable:
    def __init__(self, prints: Prints = NO_PRINTS) -> None:
        self._rebuild(prints, 2 * len(prints) + 16)

    def _rebuild(self, prints: Prints, size: int) -> None:
        self._slots = aligned_zeros((size - size % kernels.BUCKET, 2), np.uint64)
        self.count = kernels.add(self._slots, 0, prints, np.empty(len(prints), np.int32))[1] if len(prints) else 0

    def prints(self) -> Prints:
        """The fingerprint of each id."""
        by_id = np.empty(self.count + 1, np.uint64)
        by_id[self._slots[:, 1].view(np.int64)] = self._slots[:, 0]
        return by_id[1:]

    def add(self, prints: Prints) -> tuple[Int32s, NDArray[np.intp]]:
        """The id of each fingerprint, and where each new one first stands."""
        ids, known, done = np.empty(len(prints), np.int32), self.count, 0
        while True:
            more, self.count = kernels.add(self._slots, self.count, prints[done:], ids[done:])
            done += more
            if done == len(prints):
                break
            self._rebuild(self.prints(), max(2 * len(self._slots), 1 << 12))
        new = np.flatnonzero(ids >= known)
        # New ids count upwards, so each first stands where the running maximum rises.
        return ids, new[np.diff(np.maximum.accumulate(ids[new]), prepend=known - 1) > 0]

    def find(self, bounds: Int64s, prints: Prints, values: Floats | None) -> FeatureRows:
        """The rows without their unknown features. `bounds` and `values` are used up."""
        ids = np.empty(len(prints), np.int32)
        size = kernels.find(self._slots, prints, bounds, NO_VALUES if values is None else values, ids)
        return FeatureRows(bounds, ids[:size], None if values is None else values[:size])
