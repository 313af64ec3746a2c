"""Sentences as arrays, and the cutting of batches from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError

if TYPE_CHECKING:
    from crfkit.neural.encoder import Encoder

# Each value is an array with a row for each token, Bags, a list with an item for each sentence, or nested Inputs.
Inputs: TypeAlias = Mapping[str, Any]
Indices: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Bags:
    """The same number of bags for each token, token after token. Bag i is `ids[bounds[i] : bounds[i + 1]]`.

    The fields suit `embedding_bag(ids, table, bounds, per_sample_weights=weights, include_last_offset=True)`.
    """

    bounds: Any  # (tokens * bags a token + 1,) integers from 0
    ids: Any  # (items, ...)
    weights: Any = None  # (items,)


def bounds_of(sizes: NDArray[np.integer]) -> Indices:
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds


def ranges(starts: Indices, sizes: Indices) -> Indices:
    """range(start, start + size) for each pair, end to end."""
    bounds = bounds_of(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def take_ragged(bounds: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """The bounds of these rows of a ragged array, and where their items were."""
    starts = bounds[rows]
    sizes = bounds[rows + 1] - starts
    return bounds_of(sizes), ranges(starts, sizes)


def take_candidates(candidates: Candidates | None, rows: Indices) -> Candidates | None:
    if candidates is None:
        return None
    bounds, items = take_ragged(candidates.bounds, rows)
    return Candidates(bounds, candidates.labels[items])


class Prepared:
    """An encoder's arrays for many sentences."""

    def __init__(self, inputs: Inputs, lengths: Indices) -> None:
        self.inputs, self.lengths, self.bounds = inputs, lengths, bounds_of(lengths)
        self._check(inputs, "prepare()")

    @classmethod
    def of(cls, encoder: "Encoder", sentences: Sequence[Sentence]) -> "Prepared":
        return cls(encoder.prepare(sentences), np.fromiter(map(len, sentences), np.int64, len(sentences)))

    def token_rows(self, sentences: Indices) -> Indices:
        return ranges(self.bounds[sentences], self.lengths[sentences])

    def take(self, sentences: Indices | None, device: torch.device) -> Inputs:
        """These sentences, or else all, as tensors."""
        if sentences is None:
            return _tensors(self.inputs, device)
        return _tensors(self._take(self.inputs, sentences, self.token_rows(sentences)), device)

    def as_one_sentence(self, rows: Indices) -> "Prepared":
        """These tokens alone. Only if `can_recut`."""
        return Prepared(self._take(self.inputs, rows[:0], rows), np.array([len(rows)]))

    def part(self, sentences: Indices) -> "Prepared":
        return Prepared(self._take(self.inputs, sentences, self.token_rows(sentences)), self.lengths[sentences])

    @property
    def can_recut(self) -> bool:
        """Whether every value belongs to a token, and none to a whole sentence."""
        return not _has_list(self.inputs)

    def _take(self, value: Any, sentences: Indices, rows: Indices) -> Any:
        if isinstance(value, np.ndarray):
            return value[rows]
        if isinstance(value, list):
            return [value[index] for index in sentences]
        if isinstance(value, Bags):
            each = (len(value.bounds) - 1) // self.bounds[-1]
            bounds, items = take_ragged(value.bounds, (rows[:, None] * each + np.arange(each)).ravel())
            return Bags(bounds, value.ids[items], None if value.weights is None else value.weights[items])
        return {name: self._take(part, sentences, rows) for name, part in value.items()}

    def _check(self, value: Any, name: str) -> None:
        tokens = self.bounds[-1]
        if isinstance(value, Mapping):
            for key, part in value.items():
                self._check(part, f"{name}[{key!r}]")
        elif isinstance(value, Bags):
            if (len(value.bounds) - 1) % tokens or value.bounds[0] or value.bounds[-1] != len(value.ids):
                raise CrfkitError(
                    f"{name} needs the same number of bags for each of {tokens} tokens and bounds from 0 to "
                    f"{len(value.ids)}, but has {len(value.bounds) - 1} bags, {value.bounds[0]} to {value.bounds[-1]}"
                )
        elif not isinstance(value, np.ndarray | list):
            raise CrfkitError(f"{name} must be a NumPy array, Bags, a list or a dict, but is a {type(value).__name__}")
        elif len(value) != (tokens if isinstance(value, np.ndarray) else len(self.lengths)):
            raise CrfkitError(
                f"{name} has {len(value)} items; an array needs one for each of {tokens} tokens, "
                f"and a list one for each of {len(self.lengths)} sentences"
            )


def _has_list(value: Any) -> bool:
    return any(map(_has_list, value.values())) if isinstance(value, Mapping) else isinstance(value, list)


def _tensors(value: Any, device: torch.device) -> Any:
    """Integers become int64, which all of torch's lookups take, and NumPy's float64 the layers' float32."""
    if isinstance(value, np.ndarray):
        kind = np.int64 if value.dtype.kind in "iu" else np.float32 if value.dtype.char == "d" else value.dtype
        tensor = torch.from_numpy(value.astype(kind, "C", copy=not value.flags.writeable))
        return tensor if device.type == "cpu" else tensor.to(device)
    if isinstance(value, Bags):
        return Bags(_tensors(value.bounds, device), _tensors(value.ids, device), _tensors(value.weights, device))
    if isinstance(value, Mapping):
        return {name: _tensors(part, device) for name, part in value.items()}
    return value
