"""From sequences of CRFsuite-style feature dicts to feature ids."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crfkit.errors import CrfkitError
from crfkit.features.encoded import Encoded, FeatureRows, join_rows
from crfkit.features.item_names import Names, read_items
from crfkit.features.table import IdTable
from crfkit.kernels.features.arrays import Float32s, Int64s
from crfkit.kernels.features.cpython import ADDRESSES, NO_ROOM, encode_items
from crfkit.limits import MAX_SENTENCE_TOKENS
from crfkit.storage.state import State

RUN_ITEMS = 512  # items read together: their names then stay in the processor's cache
MAX_GUESS = 1024  # names in an item, beyond which `encode_one` takes the general way


class ItemIndex:
    """Numbers the attributes of items, named as CRFsuite names them. It has the members of FeatureIndex."""

    edge_count = dense_size = 0

    def __init__(self, joined: str = "", lengths: ArrayLike = ()) -> None:
        """Empty, or with these names, given end to end: a str for each would take several times the memory."""
        sizes = np.asarray(lengths, np.int32)
        self._blocks = [(joined, sizes)]
        self._names_per_item = 32  # a guess, which sizes the arrays of `encode_one`
        self._table = IdTable(Names.of(joined, sizes).fingerprints()) if len(sizes) else IdTable()

    @property
    def state_count(self) -> int:
        return self._table.count

    def state_names(self, ids: ArrayLike | None = None) -> list[str]:
        joined, lengths = self._names()
        chosen = slice(None) if ids is None else np.asarray(ids, np.intp)
        ends = np.cumsum(lengths)[chosen]
        return [joined[start:end] for start, end in zip((ends - lengths[chosen]).tolist(), ends.tolist(), strict=True)]

    def edge_names(self, ids: ArrayLike | None = None) -> list[str]:
        return []

    def dense_names(self) -> list[str]:
        return []

    def grow(self, sequences: Iterable[Any], first: int = 0) -> Encoded:
        """Encode, giving new attributes the next ids. In errors, sequences count from `first`."""
        return _encode(sequences, first, self._grow)

    def encode(self, sequences: Iterable[Any], first: int = 0) -> Encoded:
        """Encode, leaving out the attributes that have no id."""
        return _encode(sequences, first, self._find)

    def encode_one(self, items: Any) -> Encoded:
        """As `encode([items])`, in one kernel call for a short list. It may leave out attributes whose value is 0."""
        if type(items) is list and len(items) <= RUN_ITEMS:
            items = items.copy()  # so that no other thread changes its length under the kernel
            capacity = self._names_per_item * len(items)
            bounds = np.empty(len(items) + 1, np.int64)
            ids = np.empty(capacity, np.int32)
            values = np.empty(capacity, np.float32)
            size = encode_items(id(items), ADDRESSES, self._table.slots, bounds, ids, values)
            if size >= 0:
                return Encoded(np.array([len(items)]), FeatureRows(bounds, ids[:size], values[:size]))
            if size == NO_ROOM:
                self._names_per_item = min(2 * self._names_per_item, MAX_GUESS)
        return self.encode([items])

    def _grow(self, bounds: Int64s, names: Names, values: Float32s | None) -> FeatureRows:
        ids, firsts = self._table.add(names.fingerprints())
        if len(firsts):
            self._blocks.append(names.chosen(firsts))
        return FeatureRows(bounds, ids, values)

    def _find(self, bounds: Int64s, names: Names, values: Float32s | None) -> FeatureRows:
        return self._table.find(bounds, names.fingerprints(), values)

    def _names(self) -> tuple[str, NDArray[np.int32]]:
        blocks = self._blocks
        if len(blocks) > 1:
            texts, lengths = zip(*blocks, strict=True)
            blocks = self._blocks = [("".join(texts), np.concatenate(lengths))]
        return blocks[0]

    def pruned(self, keep_states: NDArray[np.bool_], keep_edges: NDArray[np.bool_] | None = None) -> "ItemIndex":
        """A new index of the attributes to keep, numbered in their old order."""
        joined, lengths = self._names()
        if not keep_states.all():
            kept = Names.of(joined, lengths).text[np.repeat(keep_states, lengths)]
            joined = str(kept.data, "utf-32-le", "surrogatepass")
        index = ItemIndex()
        index._blocks = [(joined, lengths[keep_states])]
        index._table = IdTable(self._table.fingerprints()[keep_states])
        return index

    def copy(self) -> "ItemIndex":
        return self.pruned(np.ones(self.state_count, bool))

    def state(self) -> State:
        """`names` is all the names end to end in UTF-8, and `lengths` counts each one's code points."""
        joined, lengths = self._names()
        names = np.frombuffer(joined.encode("utf-8", "surrogatepass"), np.uint8)
        return State({}, {"names": names, "lengths": lengths.astype(np.min_scalar_type(lengths.max(initial=0)))})

    @classmethod
    def from_state(cls, state: State) -> "ItemIndex":
        return cls(state.arrays["names"].tobytes().decode("utf-8", "surrogatepass"), state.arrays["lengths"])

    def __reduce__(self) -> tuple[Any, ...]:
        return ItemIndex.from_state, (self.state(),)


def _encode(
    sequences: Iterable[Any], first: int, number: Callable[[Int64s, Names, Float32s | None], FeatureRows]
) -> Encoded:
    lengths: list[int] = []
    parts = []
    done = 0
    for items in _runs(sequences, first, lengths):
        parts.append(number(*read_items(items, partial(_where, lengths, first, done))))
        done += len(items)
    return Encoded(np.array(lengths, np.int64), join_rows(parts))


def _runs(sequences: Iterable[Any], first: int, lengths: list[int]) -> Iterator[list[Any]]:
    """The items of all sequences, a run at a time; there is always one. Their lengths go into `lengths`."""
    items: list[Any] = []
    for number, sequence in enumerate(sequences, first):
        before = len(items)
        items += sequence if type(sequence) is list else _items_of(sequence, number)
        lengths.append(len(items) - before)
        if lengths[-1] > MAX_SENTENCE_TOKENS:
            raise CrfkitError(f"X[{number}] is past the limit of {MAX_SENTENCE_TOKENS:,} items; split it")
        while len(items) >= 2 * RUN_ITEMS:
            yield items[:RUN_ITEMS]
            del items[:RUN_ITEMS]
    yield items


def is_sequence(given: Any) -> bool:
    """Text and dicts can be iterated, but not over what was meant, and a set in no fixed order."""
    return isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | set | frozenset)


def _items_of(sequence: Any, number: int) -> Iterable[Any]:
    if type(sequence).__name__ == "ItemSequence":  # python-crfsuite's
        return sequence.items()
    if not is_sequence(sequence):
        raise CrfkitError(
            f"X[{number}] must be a list with one feature dict for each token, but is {brief(sequence)}; "
            "X is a list of such lists"
        )
    return sequence


def _where(lengths: list[int], first: int, done: int, index: int) -> str:
    ends = np.cumsum(lengths)
    sequence = int(np.searchsorted(ends, done + index, side="right"))
    return f"X[{first + sequence}][{done + index - ends[sequence] + lengths[sequence]}]"
