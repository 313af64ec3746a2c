"""Arrays that grow at their end, in memory or in a temporary file."""

from tempfile import TemporaryFile, gettempdir
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from crfkit.errors import CrfkitError
from crfkit.features.encoded import FeatureRows

MAX_BUFFER_BYTES = 1 << 22  # past this, a spool that may spill writes its buffer to its file


class Spool:
    def __init__(self, dtype: DTypeLike, may_spill: bool) -> None:
        self.size = 0
        self._dtype = np.dtype(dtype)
        self._may_spill = may_spill
        self._buffer = bytearray()
        self._file: IO[bytes] | None = None

    def extend(self, values: ArrayLike) -> None:
        array = np.ascontiguousarray(values, self._dtype)
        self._buffer += array.data
        self.size += len(array)
        if self._may_spill and len(self._buffer) > MAX_BUFFER_BYTES:
            self._spill()

    def finish(self) -> NDArray[Any]:
        """The array. One that was spilled is mapped, and the system keeps in memory what there is room for."""
        if self._file is None:
            return np.frombuffer(self._buffer, self._dtype)
        self._spill()
        with self._file:
            return np.asarray(np.memmap(self._file, self._dtype, "r+"))

    def _spill(self) -> None:
        try:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._file.write(self._buffer)
            self._file.flush()
        except OSError as error:
            raise CrfkitError(f"{gettempdir()}: cannot keep the stream here ({error.strerror}); set TMPDIR") from None
        self._buffer.clear()


class RowSpool:
    """FeatureRows that grow at their end. Values are kept only once one of them differs from 1."""

    def __init__(self, may_spill: bool) -> None:
        self._bounds = Spool(np.int64, may_spill)
        self._ids = Spool(np.int32, may_spill)
        self._values = Spool(np.float32, may_spill)
        self._bounds.extend([0])

    def extend(self, rows: FeatureRows) -> None:
        if rows.values is not None:
            self._pad_values()
            self._values.extend(rows.values)
        self._bounds.extend(rows.bounds[1:] + self._ids.size)
        self._ids.extend(rows.ids)

    def finish(self) -> FeatureRows:
        if not self._values.size:
            return FeatureRows(self._bounds.finish(), self._ids.finish())
        self._pad_values()
        return FeatureRows(self._bounds.finish(), self._ids.finish(), self._values.finish())

    def _pad_values(self) -> None:
        """Give ones to the rows that came without values, a piece at a time."""
        while missing := self._ids.size - self._values.size:
            self._values.extend(np.ones(min(missing, 1 << 20), np.float32))
