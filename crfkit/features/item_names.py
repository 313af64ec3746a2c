"""CRFsuite's items, the feature dicts and lists of one token, as names and values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import repeat
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.errors import CrfkitError
from crfkit.features.vocabulary import LARGEST, shown
from crfkit.kernels.features.cpython import TYPE_ADDRESSES, CodePoints, copy_items, fingerprint_names
from crfkit.kernels.features.expand import Floats, Int64s, Prints

DEEPEST = 32  # of nested dicts; one that holds itself has no bottom
SEVERAL = (list, tuple, set, frozenset)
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

    def prints(self) -> Prints:
        prints = np.empty(len(self.ends), np.uint64)
        fingerprint_names(self.text, self.ends, prints)
        return prints

    def chosen(self, indices: NDArray[np.intp]) -> tuple[str, NDArray[np.int32]]:
        """These names joined, and their lengths."""
        ends = self.ends[indices]
        lengths = ends - np.where(indices > 0, self.ends[indices - 1], 0)
        places = np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
        return self.text[places].tobytes().decode("utf-32-le", "surrogatepass"), lengths.astype(np.int32)


def read_items(items: list[Any], where: Callable[[int], str]) -> tuple[Int64s, Names, Floats | None]:
    """Each item's range of names, the names, and their values unless all are 1. Items may be replaced in the list."""
    bounds, odd, cursor = np.empty(len(items) + 1, np.int64), np.empty(len(items), bool), np.empty(3, np.intp)
    count, size = 48 * len(items), 768 * len(items)  # a guess
    while True:
        text, ends, values = np.empty(size, np.uint32), np.empty(count, np.int64), np.empty(count, np.float32)
        count, size, weighted = copy_items(id(items), TYPE_ADDRESSES, cursor, bounds, odd, text, ends, values)
        if odd.any():
            _flatten_odd(items, np.flatnonzero(odd).tolist(), where)
            count, size = max(count, len(ends)), max(size, len(text))
        elif count <= len(ends) and size <= len(text):
            return bounds, Names(text, ends[:count]), values[:count].copy() if weighted else None


def _flatten_odd(items: list[Any], indices: Sequence[int], where: Callable[[int], str]) -> None:
    for index in indices:
        try:
            items[index] = flatten_item(items[index])
        except CrfkitError as error:
            raise CrfkitError(f"{where(index)}: {error}") from None


def flatten_item(item: Any) -> dict[str, float]:
    """Any item as a plain dict from whole names to values, in which repeats have added up."""
    if isinstance(item, str | bytes):
        raise CrfkitError(f"expected a token's features, but got the string {shown(item)}; write {{'word': token}}")
    if not isinstance(item, (Mapping, *SEVERAL)) and not (isinstance(item, np.ndarray) and item.dtype.kind in "USO"):
        raise CrfkitError(f"a token's features are a dict or a list of strings, but got {shown(item)}")
    flat: dict[str, float] = {}
    _add_all(flat, "", item, 0)
    if not all(-LARGEST <= value <= LARGEST for value in flat.values()):
        name = next(name for name, value in flat.items() if not -LARGEST <= value <= LARGEST)
        raise CrfkitError(f"the feature {name!r} is {flat[name]}, but must be finite and fit float32; leave it out")
    return flat


def _add_all(flat: dict[str, float], prefix: str, group: Any, depth: int) -> None:
    if not isinstance(group, dict | Mapping):
        names = [prefix + _text(name, prefix) for name in group]
        # A set's order changes from run to run, and ids must not.
        for name in sorted(names) if isinstance(group, set | frozenset) else names:
            flat[name] = flat.get(name, 0.0) + 1.0
        return
    for key, value in group.items():
        name = prefix + (key if type(key) is str else _text(key, prefix))
        if isinstance(value, (str, bytes)):
            name = f"{name}:{_text(value, name)}"
            flat[name] = flat.get(name, 0.0) + 1.0
        elif isinstance(value, NUMBERS):
            flat[name] = flat.get(name, 0.0) + _float(value)
        elif (vector := _vector(value)) is not None:
            for own, number in zip(_numbered(name, len(vector)), vector, strict=True):
                flat[own] = flat.get(own, 0.0) + number
        elif isinstance(value, (dict, *SEVERAL, Mapping)) and depth < DEEPEST:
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
