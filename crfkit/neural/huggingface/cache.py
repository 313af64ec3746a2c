"""Vectors of frozen layers, kept on disk so that a corpus pays for them once."""

import os
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from crfkit.errors import CrfkitWarning
from crfkit.storage.files import cache_folder

Vectors = NDArray[np.float16]
SILENT_ROWS = 30_000  # more than these keep a user waiting before the first progress bar


def read(key: str, shape: tuple[int, int]) -> Vectors | None:
    """Mapped, so a corpus need not fit in memory. None if absent or cut short."""
    with suppress(OSError):
        if _path(key).stat().st_size == 2 * shape[0] * shape[1]:
            return np.asarray(np.memmap(_path(key), np.float16, "r", shape=shape))
    return None


def write(key: str, shape: tuple[int, int], blocks: Iterable[Vectors]) -> None:
    path = _path(key)
    if shape[0] > SILENT_ROWS:
        message = f"computing {shape[0]:,} vectors of the frozen encoder, which can take minutes; later runs find them"
        warnings.warn(f"{message} in {path.parent} ({2e-6 * shape[0] * shape[1]:,.0f} MB)", CrfkitWarning, stacklevel=2)
    partial = path.with_suffix(f".{uuid4().hex}.partial")  # other processes may be writing the same vectors
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.writelines(block.tobytes() for block in blocks)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        message = f"{path.parent}: cannot keep the encoder's vectors here ({error.strerror}); set CRFKIT_CACHE"
        warnings.warn(message, CrfkitWarning, stacklevel=2)
    finally:
        with suppress(OSError):
            partial.unlink()


def _path(key: str) -> Path:
    return cache_folder() / "encoder-vectors" / f"{key}.float16"
