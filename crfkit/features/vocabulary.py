"""Atoms, the texts that attributes take, and the records that stand for a function's result.

A record is one attribute of one token: a count (int32), then that many pairs of an atom's id (int32) and its value
(float32). An empty record has one unused pair, so that the kernel can read a pair before it looks at the count.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, repeat
from numbers import Real
from reprlib import repr as brief
from struct import Struct
from typing import Any

import numpy as np

from crfkit.errors import CrfkitError
from crfkit.features.definitions import Attribute
from crfkit.kernels.features.cpython import ADDRESSES, look_up_words

FLOAT32_MAX = float(np.finfo(np.float32).max)

_count = Struct("i").pack
_value = Struct("f").pack
_pair = Struct("if").pack
_SINGLE = _count(1)
_EMPTY = _count(0) + _pair(0, 1)
_LISTS = (list, tuple)
_SETS = (set, frozenset)
_DICTS = (dict, Mapping)
_NUMBERS = (int, float, np.bool_, Real)


class Vocabulary(dict[str, bytes]):
    """Each atom's pair for a value of 1, in order of id. All attributes share the atoms."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        super().__init__(zip(texts, map(_pair, count(), repeat(1.0)), strict=False))
        self.growing = False

    def __missing__(self, text: str) -> bytes:
        return self.setdefault(str.__str__(text), _pair(len(self), 1.0))

    def record(self, name: str, value: Any) -> bytes:
        """Unknown atoms are added while growing, and otherwise left out."""
        if value is None or value is False:
            return _EMPTY
        if value is True or type(value) is str:
            text = "" if value is True else value
            pair = self[text] if self.growing else self.get(text)
            return _SINGLE + pair if pair else _EMPTY
        if isinstance(value, dict) and not self.growing and (record := self._flat_dict_record(value)):
            return record
        texts, numbers = atoms(value, name)
        pairs = b"".join(map(self.__getitem__, texts) if self.growing else map(self.get, texts, repeat(b"")))
        if numbers:
            known = numbers if self.growing else [number for number in numbers if number[0] in self]
            pairs += b"".join([self[text][:4] + _value(value) for text, value in known])
        return _count(len(pairs) // 8) + pairs if pairs else _EMPTY

    def joined_records(self, attributes: Sequence[Attribute], values: Sequence[Any]) -> bytes:
        """A record for each attribute. The commonest values are handled here, which saves a call for each."""
        look_up = self.__getitem__ if self.growing else self.get
        records = []
        for attribute, value in zip(attributes, values, strict=True):
            if type(value) is str:
                pair = look_up(value)
                records.append(_SINGLE + pair if pair else _EMPTY)
            else:
                records.append(_EMPTY if value is None else self.record(attribute.name, value))
        return b"".join(records)

    def word_records(self, words: list[Any]) -> bytes | None:
        """A record for each word, without unknown atoms, in one compiled pass. None unless all are plain strings."""
        records = np.empty((len(words), 3), np.int32)
        return records.tobytes() if look_up_words(id(words), id(self), ADDRESSES, records) else None

    def _flat_dict_record(self, values: dict[Any, Any]) -> bytes | None:
        """What `record` gives, in one loop, for a dict of plain strings, booleans and floats. None for any other."""
        look_up = self.get
        ones = []
        others = []
        for key, value in values.items():
            if type(key) is not str:
                return None
            if type(value) is float and -FLOAT32_MAX <= value <= FLOAT32_MAX and value != 1:
                if value and (pair := look_up(key)):
                    others.append(pair[:4] + _value(value))
            elif type(value) is str:
                ones.append(look_up(f"{key}:{value}", b""))
            elif value is True or (type(value) is float and value == 1):
                ones.append(look_up(key, b""))
            elif value is not None and value is not False:
                return None
        pairs = b"".join(ones + others)
        return _count(len(pairs) // 8) + pairs if pairs else _EMPTY


def atoms(value: Any, name: str) -> tuple[list[str], list[tuple[str, float]]]:
    """A function's result as texts of value 1, and texts with other values. A dict gives `key:text` or `key`."""
    texts: list[str] = []
    numbers: list[tuple[str, float]] = []
    _collect(value, name, "", texts, numbers)
    return texts, numbers


def _collect(value: Any, name: str, key: str, texts: list[str], numbers: list[tuple[str, float]]) -> None:
    prefix = f"{key}:" if key else ""
    if isinstance(value, _LISTS + _SETS):
        if not all(map(isinstance, value, repeat(str))):
            raise _unusable(value, name, key, "several values must all be strings; for a vector use dense()")
        # A set's order changes from run to run, and ids must not.
        ordered = sorted(value) if isinstance(value, _SETS) else value
        texts += map(prefix.__add__, ordered) if key else ordered
    elif isinstance(value, str):
        texts.append(prefix + value)
    elif isinstance(value, _DICTS):
        if not all(map(isinstance, value, repeat(str))):
            raise _unusable(value, name, key, "a dict's keys must be strings")
        for inner, item in value.items():
            if type(item) is str:
                texts.append(f"{prefix}{inner}:{item}")
            elif item is True:
                texts.append(prefix + inner)
            elif item is not None and item is not False:
                _collect(item, name, prefix + inner, texts, numbers)
    elif isinstance(value, _NUMBERS):
        if not -FLOAT32_MAX <= (value if isinstance(value, int) else float(value)) <= FLOAT32_MAX:
            raise _unusable(value, name, key, "a number must be finite and fit float32; give None where there is none")
        if value == 1:
            texts.append(key)
        elif value:
            numbers.append((key, float(value)))
    elif value is not None:
        raise _unusable(value, name, key, "give a string, a boolean, a number, None, several strings or a dict")


def _unusable(value: Any, name: str, key: str, remedy: str) -> CrfkitError:
    return CrfkitError(f"the feature {name} gave {shown(value)}{f' for the key {key!r}' if key else ''}: {remedy}")


def shown(value: Any) -> str:
    """A value for a message: short, and on one line."""
    return " ".join(brief(value).split())
