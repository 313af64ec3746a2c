"""CRFsuite's items, the feature dicts and lists of one token, as names and values."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import repeat
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.errors import CrfkitError
from crfkit.features.vocabulary import FLOAT32_MAX, shown
from crfkit.kernels.features.arrays import CodePoints, Fingerprints, Float32s, Int64s
from crfkit.kernels.features.cpython import ADDRESSES, MAX_DEPTH, copy_items
from crfkit.kernels.features.hash_table import fingerprint_names

NUMBERS = (float, int, np.bool_, Real, Decimal)


@dataclass(frozen=True, slots=True)
class Names:
    """Many strings in one buffer. Name n ends at `ends[n]`."""

    text: CodePoints
    ends: Int64s

    @classmethod
    def of(cls, joined: str, lengths: NDArray[np.integer]) -> "Names":
        text = np.frombuffer(bytearray(joined, "utf-32-le", "surrogatepass"), np.uint32)
        return cls(text, np.cumsum(lengths, dtype=np.int64))

    def fingerprints(self) -> Fingerprints:
        fingerprints = np.empty(len(self.ends), np.uint64)
        fingerprint_names(self.text, self.ends, fingerprints)
        return fingerprints

    def chosen(self, indices: NDArray[np.intp]) -> tuple[str, NDArray[np.int32]]:
        """These names joined, and their lengths."""
        ends = self.ends[indices]
        lengths = ends - np.where(indices > 0, self.ends[indices - 1], 0)
        places = np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
        return self.text[places].tobytes().decode("utf-32-le", "surrogatepass"), lengths.astype(np.int32)


def read_items(items: list[Any], where: Callable[[int], str]) -> tuple[Int64s, Names, Float32s | None]:
    """Each item's range of names, the names, and their values unless all are 1. Items may be replaced in the list."""
    bounds = np.empty(len(items) + 1, np.int64)
    unread = np.empty(len(items), bool)
    count = 48 * len(items)  # of names: a guess
    size = 768 * len(items)  # and of code points
    while True:
        text = np.empty(size, np.uint32)
        ends = np.empty(count, np.int64)
        values = np.empty(count, np.float32)
        count, size, has_values = copy_items(id(items), ADDRESSES, bounds, unread, text, ends, values)
        if unread.any():
            _flatten_in_place(items, np.flatnonzero(unread).tolist(), where)
            count = max(count, len(ends))
            size = max(size, len(text))
        elif count <= len(ends) and size <= len(text):
            return bounds, Names(text, ends[:count]), values[:count].copy() if has_values else None


def _flatten_in_place(items: list[Any], indices: Sequence[int], where: Callable[[int], str]) -> None:
    for index in indices:
        try:
            items[index] = flatten_item(items[index])
        except CrfkitError as error:
            raise CrfkitError(f"{where(index)}: {error}") from None


def flatten_item(item: Any) -> dict[str, float]:
    """Any item as a plain dict from whole names to values, in which repeats have added up."""
    if isinstance(item, str | bytes):
        raise CrfkitError(f"expected a token's features, but got the string {shown(item)}; write {{'word': token}}")
    if isinstance(item, np.void) and item.dtype.names:  # a row of a structured array
        item = dict(zip(item.dtype.names, item.tolist(), strict=True))
    elif hasattr(item, "to_dict"):  # a row of a DataFrame
        item = item.to_dict()
    elif isinstance(item, np.ndarray) and (vector := _vector(item)) is not None:
        item = dict(zip(map(str, range(len(vector))), vector, strict=True))
    if not _is_group(item):
        raise CrfkitError(f"a token's features are a dict or a list of strings, but got {shown(item)}")
    flat: dict[str, float] = {}
    _add_all(flat, "", item, 0)
    if not all(-FLOAT32_MAX <= value <= FLOAT32_MAX for value in flat.values()):
        name = next(name for name, value in flat.items() if not -FLOAT32_MAX <= value <= FLOAT32_MAX)
        raise CrfkitError(f"the feature {name!r} is {flat[name]}, but must be finite and fit float32; leave it out")
    return flat


def _is_group(value: Any) -> bool:
    """Whether it can hold names, as a dict or a list does."""
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and value.dtype.kind in "USO"
    return isinstance(value, Collection) and not isinstance(value, bytearray | memoryview)


def _add_all(flat: dict[str, float], prefix: str, group: Any, depth: int) -> None:
    if not isinstance(group, dict | Mapping):
        names = [prefix + _text(name, prefix) for name in group]
        # A set's order changes from run to run, and ids must not.
        for name in sorted(names) if isinstance(group, set | frozenset) else names:
            flat[name] = flat.get(name, 0.0) + 1.0
        return
    for key, value in group.items():
        name = prefix + (key if type(key) is str else _text(key, prefix))
        if isinstance(value, np.ndarray) and not value.ndim:
            value = value.item()
        if isinstance(value, (str, bytes)):
            name = f"{name}:{_text(value, name)}"
            flat[name] = flat.get(name, 0.0) + 1.0
        elif isinstance(value, NUMBERS):
            flat[name] = flat.get(name, 0.0) + _float(value)
        elif (vector := _vector(value)) is not None:
            for dimension, number in zip(_numbered(name, len(vector)), vector, strict=True):
                flat[dimension] = flat.get(dimension, 0.0) + number
        elif _is_group(value) and depth < MAX_DEPTH:
            _add_all(flat, f"{name}:", value, depth + 1)
        else:
            raise CrfkitError(
                f"the feature {name!r:.60} is {shown(value)}; give a string, a boolean, a number, "
                "a list of strings, a vector or a dict, or leave the key out"
            )


def _vector(value: Any) -> list[float] | None:
    """The numbers of an embedding, or None if the value is not one."""
    if isinstance(value, np.ndarray):
        return value.tolist() if value.ndim == 1 and value.dtype.kind in "biuf" else None
    if isinstance(value, (list, tuple)) and all(map(isinstance, value, repeat(NUMBERS))):
        return list(map(_float, value))
    return None


@lru_cache(maxsize=64)
def _numbered(name: str, size: int) -> list[str]:
    return [f"{name}:{dimension}" for dimension in range(size)]


def _float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return np.inf


def _text(name: Any, within: str) -> str:
    if isinstance(name, str):
        return str.__str__(name)  # a plain str, whatever a subclass prints as
    if isinstance(name, bytes):
        return name.decode("utf-8", "surrogateescape")
    place = f" in the feature {within.removesuffix(':')!r}" if within else ""
    raise CrfkitError(f"a feature's name must be a string, but got {shown(name)}{place}; convert it with str()")
