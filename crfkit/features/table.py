"""Ids for fingerprints, counted in order of first appearance."""

import numpy as np

from crfkit.features.encoded import FeatureRows
from crfkit.kernels.features import hash_table
from crfkit.kernels.features.arrays import Fingerprints, Float32s, Int32s, Int64s
from crfkit.kernels.jit.vector import aligned_zeros

NO_VALUES = np.empty(0, np.float32)
NO_FINGERPRINTS = np.empty(0, np.uint64)


class IdTable:
    """`slots` is the hash table as the kernels read it, and `count` the number of ids."""

    def __init__(self, fingerprints: Fingerprints = NO_FINGERPRINTS) -> None:
        self._rebuild(fingerprints, 2 * len(fingerprints) + 16)

    def _rebuild(self, fingerprints: Fingerprints, size: int) -> None:
        self.slots = aligned_zeros((size - size % hash_table.BUCKET, 2), np.uint64)
        self.count = 0
        if len(fingerprints):
            self.add(fingerprints)

    def fingerprints(self) -> Fingerprints:
        """The fingerprint of each id."""
        by_id = np.empty(self.count + 1, np.uint64)
        by_id[self.slots[:, 1].view(np.int64)] = self.slots[:, 0]
        return by_id[1:]

    def add(self, fingerprints: Fingerprints) -> tuple[Int32s, Int64s]:
        """The id of each fingerprint, and where each new one first stands."""
        ids = np.empty(len(fingerprints), np.int32)
        firsts = np.empty(len(fingerprints), np.int64)
        known = self.count
        done = 0
        while True:
            new_firsts = firsts[self.count - known :]
            more, count = hash_table.add(self.slots, self.count, fingerprints[done:], ids[done:], new_firsts)
            new_firsts[: count - self.count] += done
            self.count = count
            done += more
            if done == len(fingerprints):
                return ids, firsts[: count - known]
            self._rebuild(self.fingerprints(), max(2 * len(self.slots), 1 << 12))

    def find(self, bounds: Int64s, fingerprints: Fingerprints, values: Float32s | None) -> FeatureRows:
        """The rows without their unknown features. `bounds` and `values` are overwritten."""
        ids = np.empty(len(fingerprints), np.int32)
        size = hash_table.find(self.slots, fingerprints, bounds, NO_VALUES if values is None else values, ids)
        return FeatureRows(bounds, ids[:size], None if values is None else values[:size])
