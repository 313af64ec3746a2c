"""Dense features: a vector for each token."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.features.cache import Cache
from crfkit.features.definitions import Dense
from crfkit.features.values import apply, sentence_values, words_of
from crfkit.features.vocabulary import shown
from crfkit.kernels.features.arrays import Float32s, Int64s

VECTOR_CACHE_BYTES = 64 << 20


class DenseReader:
    """One dense feature. Its size is that of the first vector that it gives."""

    def __init__(self, feature: Dense, size: int = 0) -> None:
        self._attribute = feature.attribute
        self._offset = feature.offset
        self.size = size
        self._cache = Cache(lambda word: self._checked(apply(self._attribute, word)), VECTOR_CACHE_BYTES)

    def names(self) -> list[str]:
        return [f"{self._attribute.name}[{self._offset}]:{dimension}" for dimension in range(self.size)]

    def read(self, sentences: Sequence[Sentence], lengths: Int64s) -> Float32s:
        """(tokens, size), with zeros where there is no vector."""
        if self._attribute.whole_sentence:
            rows = [self._checked(each) for one in sentences for each in sentence_values([self._attribute], one)[0]]
        else:
            rows = list(map(self._cache.__getitem__, words_of(sentences, self._attribute)))
        if not self.size:
            raise CrfkitError(f"the dense feature {self._attribute.name} gave no vector for any training token")
        zeros = bytes(4 * self.size)
        matrix = np.frombuffer(bytearray().join([row or zeros for row in rows]), np.float32).reshape(-1, self.size)
        return _shifted(matrix, lengths, self._offset) if self._offset else matrix

    def _checked(self, value: Any) -> bytes:
        if value is None:
            return b""
        try:
            with np.errstate(over="ignore"):
                vector = np.asarray(value, np.float32)
        except (TypeError, ValueError, OverflowError):
            raise self._unusable(value, "give a row of numbers, or None") from None
        if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
            raise self._unusable(value, "give one row of finite numbers, or None")
        self.size = self.size or len(vector)
        if len(vector) != self.size:
            raise self._unusable(value, f"its vectors have {self.size} numbers, and this has {len(vector)}")
        return vector.tobytes()

    def _unusable(self, value: Any, remedy: str) -> CrfkitError:
        return CrfkitError(f"the dense feature {self._attribute.name} gave {shown(value)}: {remedy}")


def _shifted(matrix: Float32s, lengths: Int64s, offset: int) -> Float32s:
    ends = np.repeat(np.cumsum(lengths), lengths)
    sources = np.arange(len(matrix)) + offset
    shifted = matrix.take(sources, axis=0, mode="clip")
    shifted[(sources < ends - np.repeat(lengths, lengths)) | (sources >= ends)] = 0
    return shifted
