"""Model folders: `model.json`, and the arrays in a safetensors file that it names."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from crfkit.errors import CrfkitError
from crfkit.storage.files import probe_write, write_then_rename
from crfkit.storage.state import State

FORMAT = 1
MANIFEST = "model.json"
CHECKPOINT = "training.checkpoint"  # the folder, inside a model's, in which `crfkit train` keeps its checkpoint
_LOCK = ".saving.lock"
_ARRAYS_NAME = re.compile(r"arrays-[0-9a-f]{16}\.safetensors(\.partial)?")
_DRAFT_NAME = re.compile(r"\.(arrays-[0-9a-f]{16}\.safetensors|model\.json)\.[0-9a-f]+\.partial")


def save(state: State, folder: Path) -> None:
    """Write a model. An older one in the folder stays whole until the last rename, and other files are left alone."""
    # safetensors writes a non-contiguous array's memory as it lies, which scrambles it.
    data = safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in state.arrays.items()})
    manifest = {"format": FORMAT, **state.values, "arrays_sha256": hashlib.sha256(data).hexdigest()}
    text = json.dumps({**manifest, "sha256": _checksum(manifest)}, ensure_ascii=False, indent=1) + "\n"
    arrays = _arrays_path(folder, manifest)
    check_writable(folder)
    with _save_errors(folder), _writer_lock(folder):
        with write_then_rename(arrays) as draft:
            draft.write_bytes(data)
        with write_then_rename(folder / MANIFEST) as draft:
            draft.write_bytes(text.encode("utf-8", "backslashreplace"))
        for stale in set(_arrays_and_drafts(folder)) - {arrays}:
            with suppress(OSError):  # Windows keeps a file that a reader has open; the next save removes it
                stale.unlink()


def load(folder: Path) -> State:
    """Read a model. This takes no lock, so the folder may be read-only."""
    while True:
        version = _version(folder)
        manifest = _read_manifest(folder / MANIFEST)
        arrays = _arrays_path(folder, manifest)
        try:
            data = arrays.read_bytes()
            break
        except OSError as error:
            # A save may have replaced the model since its manifest was read.
            if _version(folder) == version:
                raise _damaged(arrays, str(error.strerror)) from None
    if hashlib.sha256(data).hexdigest() != manifest.pop("arrays_sha256"):
        raise _damaged(arrays, "it is cut short or changed")
    return State(manifest, safetensors.numpy.load(data))


def _version(folder: Path) -> tuple[int, int] | None:
    """Changes with every save, even one of the same model."""
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns


def remove(folder: Path) -> None:
    """Delete what `save` wrote, and the folder if nothing else is in it."""
    if not folder.is_dir():
        return
    with _save_errors(folder), _writer_lock(folder):
        for file in (folder / MANIFEST, *_arrays_and_drafts(folder)):
            file.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


def check_writable(folder: Path) -> None:
    """Fail now if a model could not be saved here, and not after the training."""
    with _save_errors(folder):
        for place in (folder, *folder.absolute().parents):
            if place.is_file():
                raise CrfkitError(f"{place} is a file, but a model is a folder; choose another --output")
            with suppress(FileNotFoundError, NotADirectoryError):
                probe_write(place / _LOCK)
                break
        with suppress(FileNotFoundError):
            if b'"arrays_sha256"' not in (folder / MANIFEST).read_bytes() and not _arrays_and_drafts(folder):
                raise CrfkitError(
                    f"{folder / MANIFEST} is not crfkit's and would be overwritten; choose another --output"
                )


@contextmanager
def _writer_lock(folder: Path) -> Iterator[None]:
    """One writer at a time, among threads and processes. Each deletes the arrays that its manifest does not name."""
    from filelock import FileLock

    lock = FileLock(folder / _LOCK)
    while not lock.is_locked:
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # `remove` took the folder away meanwhile
            lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):  # filelock makes a waiter start over if the file that it locked was deleted
            (folder / _LOCK).unlink()
        lock.release()


def _read_manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        if (path.parent / CHECKPOINT / MANIFEST).exists():
            raise CrfkitError(f"{path.parent}: its training is unfinished; repeat that command with --resume")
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


def _arrays_and_drafts(folder: Path) -> list[Path]:
    """Drafts are left by a save that was killed."""
    return [file for file in folder.iterdir() if _ARRAYS_NAME.fullmatch(file.name) or _DRAFT_NAME.fullmatch(file.name)]


@contextmanager
def _save_errors(folder: Path) -> Iterator[None]:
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
