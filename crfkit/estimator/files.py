"""The estimator's model as bytes, for `model_filename` and for pickles.

The bytes are a line with the format's number, the SHA-256 of the rest, and a safetensors file.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import safetensors.numpy

from crfkit.errors import CrfkitError
from crfkit.estimator import crfsuite_file
from crfkit.estimator.fitted import Fitted
from crfkit.storage.state import State

MAGIC, FORMAT = b"crfkit estimator ", 1
DIGEST_SIZE = 32


def to_bytes(fitted: Fitted) -> bytes:
    state = fitted.state()
    arrays = {name: np.ascontiguousarray(array) for name, array in state.arrays.items()}
    data = safetensors.numpy.save(arrays | {"values": np.frombuffer(json.dumps(state.values).encode(), np.uint8)})
    return b"%s%d\n%s%s" % (MAGIC, FORMAT, hashlib.sha256(data).digest(), data)


def from_bytes(content: bytes) -> Fitted:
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
    return Fitted.from_state(State(json.loads(arrays.pop("values").tobytes()), arrays))


def load(path: Path) -> Fitted:
    try:
        return from_bytes(path.read_bytes())
    except OSError as error:
        raise CrfkitError(f"{path}: {error.strerror}; call fit first, or check model_filename") from None
    except CrfkitError as error:
        raise CrfkitError(f"{path}: {error}") from None


def check_writable(path: Path) -> None:
    """Fail now, and not after the training."""
    if path.is_dir():
        raise CrfkitError(f"{path} is a folder; model_filename names a file")
    with _writing(path):
        TemporaryFile(dir=path.parent).close()


def save(fitted: Fitted, path: Path) -> None:
    """A model already there is replaced only once the new one is whole."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    with _writing(path):
        try:
            partial.write_bytes(to_bytes(fitted))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CrfkitError(f"{path}: cannot save here ({error.strerror}); choose another model_filename") from None
