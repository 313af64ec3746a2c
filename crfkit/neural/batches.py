"""Which sentences go through the network together, and how one that is too long is cut."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crfkit.neural.ragged import Indices, bounds_of, ranges


def shuffled_batches(lengths: Indices, size: int, bucket: int, random: np.random.Generator) -> list[Indices]:
    """An epoch's batches. Sorting a few batches at a time saves padding, and still mixes them anew each epoch."""
    order = random.permutation(len(lengths))
    batches = []
    for start in range(0, len(order), size * bucket):
        pool = order[start : start + size * bucket]
        pool = pool[np.argsort(-lengths[pool], kind="stable")]
        batches += np.split(pool, range(size, len(pool), size))
    return [batches[index] for index in random.permutation(len(batches))]


def under_budget(sentences: Indices, lengths: Indices, budget: int, most_padding: float = np.inf) -> list[Indices]:
    """Groups of like length that hold at most `budget` tokens when padded. A longer sentence goes alone."""
    order = sentences[np.argsort(-lengths[sentences], kind="stable")]
    groups = []
    start = 0
    while start < len(order):
        longest = int(lengths[order[start]])
        padding = np.cumsum(longest - lengths[order[start : start + max(1, budget // longest)]])
        count = int(np.count_nonzero(padding <= most_padding))
        groups.append(order[start : start + count])
        start += count
    return groups


def padding_mask(lengths: Indices) -> NDArray[np.bool_]:
    """(sentences, longest): true where there is a token."""
    return np.arange(lengths.max()) < lengths[:, None]


@dataclass(frozen=True)
class Windows:
    """Sequences, end to end, cut into overlapping windows."""

    rows: Indices  # the items of all windows, end to end
    lengths: Indices  # (windows,)
    kept: Indices  # (items,): each item's place in `rows`, in the window that gives it the most context

    @classmethod
    def cut(cls, lengths: Indices, size: int, margin: int) -> "Windows":
        """Windows of at most `size` items, in which each item has `margin` others on either side if it can."""
        stride = size - 2 * margin
        counts = 1 + -(-np.maximum(lengths - size, 0) // stride)
        number = ranges(np.zeros_like(counts), counts)  # of each window within its sequence
        whole = np.repeat(lengths, counts)  # the length of that sequence
        sizes = np.minimum(whole, size)
        starts = np.minimum(number * stride, whole - sizes)  # the last window is moved back, so as to be full
        keep_from = np.where(number == 0, 0, number * stride + margin)
        keep_to = np.where(starts + sizes == whole, whole, (number + 1) * stride + margin)
        rows = ranges(np.repeat(bounds_of(lengths)[:-1], counts) + starts, sizes)
        return cls(rows, sizes, ranges(bounds_of(sizes)[:-1] + keep_from - starts, keep_to - keep_from))
