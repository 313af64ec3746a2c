"""Arrays that grow at their end, in memory or in a temporary file."""

from tempfile import TemporaryFile, gettempdir
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from crfkit.errors import CrfkitError

MOST_BYTES = 1 << 22  # that a spool which may spill keeps in memory


class Spool:
    def __init__(self, dtype: DTypeLike, may_spill: bool) -> None:
        self.size, self._dtype, self._may_spill = 0, np.dtype(dtype), may_spill
        self._buffer = bytearray()
        self._file: IO[bytes] | None = None

    def extend(self, values: ArrayLike) -> None:
        array = np.ascontiguousarray(values, self._dtype)
        self._buffer += array.data
        self.size += len(array)
        if self._may_spill and len(self._buffer) > MOST_BYTES:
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
