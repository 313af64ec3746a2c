"""Model folders: `model.json`, and the arrays in a safetensors file that it names."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import safetensors.numpy

from crfkit.errors import CrfkitError
from crfkit.storage.state import State

FORMAT = 1
MANIFEST = "model.json"
ARRAYS_NAME = re.compile(r"arrays-[0-9a-f]{16}\.safetensors(\.partial)?")


def save(state: State, folder: Path) -> None:
    """Write a model. An older one in the folder stays whole until the last rename, and other files are left alone."""
    check_writable(folder)
    # safetensors writes a non-contiguous array's memory as it lies, which scrambles it.
    data = safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in state.arrays.items()})
    manifest = {"format": FORMAT, **state.values, "arrays_sha256": hashlib.sha256(data).hexdigest()}
    text = json.dumps({**manifest, "sha256": _checksum(manifest)}, ensure_ascii=False, indent=1) + "\n"
    arrays = _arrays_path(folder, manifest)
    with _writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        _write_then_rename(data, arrays)
        _write_then_rename(text.encode("utf-8", "backslashreplace"), folder / MANIFEST)
        for stale in set(_array_files(folder)) - {arrays}:
            stale.unlink()


def load(folder: Path) -> State:
    manifest = _read_manifest(folder / MANIFEST)
    arrays = _arrays_path(folder, manifest)
    data = _read(arrays)
    if hashlib.sha256(data).hexdigest() != manifest.pop("arrays_sha256"):
        raise _damaged(arrays, "it is cut short or changed")
    return State(manifest, safetensors.numpy.load(data))


def remove(folder: Path) -> None:
    """Delete what `save` wrote, and the folder if nothing else is in it."""
    for file in (folder / MANIFEST, *_array_files(folder)):
        file.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


def check_writable(folder: Path) -> None:
    """Fail now if a model could not be saved here, and not after the training."""
    with _writing_to(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise CrfkitError(f"{nearest} is a file, but a model is a folder; choose another --output")
        TemporaryFile(dir=nearest).close()
        manifest = folder / MANIFEST
        if manifest.exists() and not _array_files(folder) and b'"arrays_sha256"' not in manifest.read_bytes():
            raise CrfkitError(f"{manifest} is not crfkit's and would be overwritten; choose another --output")


def _read_manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise CrfkitError(f"{path.parent} is not a model: it has no {MANIFEST}; give the folder that training wrote")
    try:
        manifest = json.loads(_read(path))
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        raise _damaged(path, "it is cut short or not JSON") from None
    if not isinstance(manifest, dict) or type(manifest.get("format")) is not int:
        raise _damaged(path, "it has no format number")
    if manifest["format"] > FORMAT:
        raise CrfkitError(
            f"{path}: the model has format {manifest['format']}, newer than this crfkit's {FORMAT}; upgrade crfkit"
        )
    if manifest.pop("sha256", None) != _checksum(manifest):
        raise _damaged(path, "it was changed after saving")
    del manifest["format"]
    return manifest


def _checksum(manifest: dict[str, Any]) -> str:
    """Of the content, not of its layout, which git may change by converting line ends."""
    return hashlib.sha256(json.dumps(manifest, separators=(",", ":")).encode()).hexdigest()


def _arrays_path(folder: Path, manifest: dict[str, Any]) -> Path:
    """Named by content, so that new arrays can stand beside the old ones until the manifest changes over."""
    return folder / f"arrays-{manifest['arrays_sha256'][:16]}.safetensors"


def _array_files(folder: Path) -> list[Path]:
    return [file for file in folder.glob("arrays-*") if ARRAYS_NAME.fullmatch(file.name)]


def _write_then_rename(data: bytes, path: Path) -> None:
    partial = path.with_name(f"{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CrfkitError(f"{folder}: cannot save here ({error.strerror}); choose another --output") from None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise _damaged(path, str(error.strerror)) from None


def _damaged(path: Path, reason: str) -> CrfkitError:
    return CrfkitError(f"{path}: the model is damaged ({reason}); copy the whole folder again, or retrain")
