"""The BiLSTM's input product, as sums of cached rows.

A character's vector is its embeddings and its word sets side by side, and each set is a weighted sum of word vectors.
The product is linear, so it is worked out once for each character, bigram and word, and not for each occurrence.
"""

import threading
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.neural import Bags, Projection, kernel
from crfkit_zh.trie import Indices

CACHE_BYTES = 96 << 20
Matrix = NDArray[np.float32]


class Block(NamedTuple):
    """A table of vectors, and the first column of each place where they stand in a character's vector."""

    vectors: Callable[[Tensor], Tensor]
    ids: int
    columns: Sequence[int]


class _Store:
    """Row `slots[key]` of `rows` is the product for a key. Slot 0 means that it has not been worked out."""

    def __init__(self, keys: int, capacity: int, width: int) -> None:
        self.slots = np.zeros(keys, np.int32)
        self.rows = np.empty((capacity + 1, width), np.float32)  # memory is taken only as rows are filled
        self.used = 1


class ProjectionCache:
    """The blocks are the lookups and then the words. Each column of a block has a run of keys, one for each id."""

    def __init__(self, projection: Projection, blocks: Sequence[Block]) -> None:
        self._projection = projection
        self._blocks = blocks
        self._first_keys = np.cumsum([0, *(block.ids for block in blocks for _ in block.columns)])
        self._capacity = CACHE_BYTES // (4 * projection.size)
        self._store = _Store(self._first_keys[-1], self._capacity, projection.size)
        self._lock = threading.Lock()

    def __call__(self, lookup_ids: Sequence[Tensor], sets: Bags) -> Tensor:
        """(characters, the projection's size)."""
        ids = np.array([block_ids.numpy() for block_ids in lookup_ids])
        characters = ids.shape[1]
        size = ids.size + len(sets.ids)
        keys = np.empty(size, np.int64)
        weights = np.empty(size, np.float32)
        bounds = np.zeros(characters + 1, np.int64)
        set_arrays = sets.bounds.numpy(), sets.ids.numpy(), sets.weights.numpy()
        _list_terms(ids, *set_arrays, self._first_keys, bounds, keys, weights)
        with self._lock:
            store = self._store_with(keys)
        sums = np.empty((characters, self._projection.size), np.float32)
        _sum_rows(bounds, keys, weights, store.slots, store.rows, sums)
        return torch.from_numpy(sums)

    def _store_with(self, keys: Indices) -> _Store:
        """A store that has these keys. A full one is replaced and not emptied, since other threads may be reading."""
        store = self._store
        missing = keys[store.slots[keys] == 0]
        if not len(missing):
            return store
        missing = np.unique(missing)
        if store.used + len(missing) > len(store.rows):
            missing = np.unique(keys)
            store = self._store = _Store(len(store.slots), max(self._capacity, len(missing)), self._projection.size)
        self._fill(missing, store.rows[store.used :])
        store.slots[missing] = np.arange(store.used, store.used + len(missing))
        store.used += len(missing)
        return store

    def _fill(self, keys: Indices, rows: Matrix) -> None:
        """Write the products of these ascending keys."""
        ids = keys - self._first_keys[self._first_keys.searchsorted(keys, "right") - 1]
        runs = pairwise(keys.searchsorted(self._first_keys).tolist())
        for block in self._blocks:
            block_runs = list(islice(runs, len(block.columns)))
            first, last = block_runs[0][0], block_runs[-1][1]
            if first == last:
                continue
            vectors = block.vectors(torch.from_numpy(ids[first:last]))
            for column, (start, end) in zip(block.columns, block_runs, strict=True):
                if start < end:
                    rows[start:end] = self._projection(vectors[start - first : end - first], column).numpy()


@kernel
def _list_terms(
    ids: Indices,
    set_bounds: Indices,
    words: Indices,
    word_weights: Matrix,
    first_keys: Indices,
    bounds: Indices,
    keys: Indices,
    weights: Matrix,
) -> None:
    """Write the key and weight of each term of each character's sum. `ids` is (lookups, characters)."""
    lookups, characters = ids.shape
    sets = len(first_keys) - 1 - lookups
    term = 0
    for character in range(characters):
        for block in range(lookups):
            keys[term] = first_keys[block] + ids[block, character]
            weights[term] = 1
            term += 1
        for word_set in range(sets):
            bag = character * sets + word_set
            for item in range(set_bounds[bag], set_bounds[bag + 1]):
                keys[term] = first_keys[lookups + word_set] + words[item]
                weights[term] = word_weights[item]
                term += 1
        bounds[character + 1] = term


@kernel
def _sum_rows(
    bounds: Indices, keys: Indices, weights: Matrix, slots: NDArray[np.int32], rows: Matrix, sums: Matrix
) -> None:
    for character in range(len(sums)):
        total = sums[character]
        for column in range(len(total)):
            total[column] = 0
        for term in range(bounds[character], bounds[character + 1]):
            row = rows[slots[keys[term]]]
            weight = weights[term]
            for column in range(len(total)):
                total[column] += weight * row[column]
