"""FrozenVectors of frozen layers, kept on disk so that a corpus pays for them once."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crfkit.errors import CrfkitWarning
from crfkit.storage.files import cache_folder, write_then_rename

FrozenVectors = NDArray[np.float16]
SILENT_ROWS = 30_000  # more than these keep a user waiting before the first progress bar


def read(key: str, shape: tuple[int, int]) -> FrozenVectors | None:
    """Map the vectors, so that a corpus need not fit in memory. Return None if they are absent or cut short."""
    with suppress(OSError):
        if _path(key).stat().st_size == 2 * shape[0] * shape[1]:
            return np.asarray(np.memmap(_path(key), np.float16, "r", shape=shape))
    return None


def write(key: str, shape: tuple[int, int], blocks: Iterable[FrozenVectors]) -> None:
    path = _path(key)
    if shape[0] > SILENT_ROWS:
        message = f"computing {shape[0]:,} vectors of the frozen encoder, which can take minutes; later runs find them"
        warnings.warn(f"{message} in {path.parent} ({2e-6 * shape[0] * shape[1]:,.0f} MB)", CrfkitWarning, stacklevel=2)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_then_rename(path) as draft, draft.open("wb") as file:
            file.writelines(block.tobytes() for block in blocks)
    except OSError as error:
        message = f"{path.parent}: cannot keep the encoder's vectors here ({error.strerror}); set CRFKIT_CACHE"
        warnings.warn(message, CrfkitWarning, stacklevel=2)


def _path(key: str) -> Path:
    return cache_folder() / "encoder-vectors" / f"{key}.float16"
