"""The estimator's model as a file, in crfkit's format or in CRFsuite's.

crfkit's is a line with the format's number, the SHA-256 of the rest, and a safetensors file. Pickles hold it too.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from crfkit.errors import CrfkitError
from crfkit.estimator import crfsuite_file
from crfkit.estimator.model import ItemModel
from crfkit.storage.files import probe_write, write_then_rename
from crfkit.storage.state import State

MAGIC = b"crfkit estimator "
FORMAT = 1
DIGEST_SIZE = 32
CRFSUITE_SUFFIX = ".crfsuite"


def to_bytes(model: ItemModel) -> bytes:
    state = model.state()
    arrays = {name: np.ascontiguousarray(array) for name, array in state.arrays.items()}
    data = safetensors.numpy.save(arrays | {"values": np.frombuffer(json.dumps(state.values).encode(), np.uint8)})
    return b"%s%d\n%s%s" % (MAGIC, FORMAT, hashlib.sha256(data).digest(), data)


def from_bytes(content: bytes) -> ItemModel:
    """Reads either format."""
    if content.startswith(crfsuite_file.MAGIC):
        return crfsuite_file.read(content)
    header, _, rest = content.partition(b"\n")
    number = header.removeprefix(MAGIC)
    if not header.startswith(MAGIC) or not number.isdigit() or len(number) > 9:
        raise CrfkitError("this is neither crfkit's nor CRFsuite's model, or it is cut short; give the file of a fit")
    if int(number) > FORMAT:
        raise CrfkitError(f"the model has format {int(number)}, newer than this crfkit's {FORMAT}; upgrade crfkit")
    digest, data = rest[:DIGEST_SIZE], rest[DIGEST_SIZE:]
    if hashlib.sha256(data).digest() != digest:
        raise CrfkitError("the model is damaged (it is cut short or changed); copy it again, or retrain")
    arrays = safetensors.numpy.load(data)
    return ItemModel.from_state(State(json.loads(arrays.pop("values").tobytes()), arrays))


def as_path(given: Any, parameter: str) -> Path:
    try:
        return Path(os.fsdecode(given))
    except TypeError:
        raise CrfkitError(f"{parameter} must be the name of a file, but got {given!r:.60}") from None


def holds_model(path: Path) -> bool:
    """An empty file, as `tempfile` leaves one, is only a place for a model."""
    return path.is_file() and path.stat().st_size > 0


def starts_as_crfsuite(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(crfsuite_file.MAGIC)) == crfsuite_file.MAGIC
    except OSError:
        return False


def to_bytes_for(path: Path | None, model: ItemModel) -> bytes:
    """The model in this file's format. One that is CRFsuite's, by name or content, stays so: CRFsuite may serve it."""
    is_crfsuite = path is not None and (path.suffix.lower() == CRFSUITE_SUFFIX or starts_as_crfsuite(path))
    return crfsuite_file.write(model) if is_crfsuite else to_bytes(model)


def load(path: Path) -> ItemModel:
    """An OSError is left to the caller, since python-crfsuite's users catch it."""
    content = path.read_bytes()
    try:
        return from_bytes(content)
    except CrfkitError as error:
        raise CrfkitError(f"{path}: {error}") from None


def check_writable(path: Path) -> None:
    """Fail now, and not after the training."""
    with _writing(path):
        probe_write(path)


def save(content: bytes, path: Path) -> None:
    """A file already there is replaced only once the new one is whole."""
    with _writing(path), write_then_rename(path) as draft:
        draft.write_bytes(content)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        if path.is_dir():
            raise CrfkitError(f"{path} is a folder; name a file")
        yield
    except OSError as error:
        raise CrfkitError(f"{path}: cannot save here ({error.strerror}); choose another file") from None
