"""Writing to disk so that a failure, or another writer, never leaves half a file."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def write_then_rename(path: Path, *, folder: bool = False, sync: bool = True) -> Iterator[Path]:
    """Give a new empty file (or folder) to fill. It takes the place of `path` only if the block succeeds.

    Readers see the old content or the new, and of several writers the last to finish wins. A link stays a link, and a
    file keeps its permissions. `sync=False` does not wait for the disk, which suits a file that can be made again.
    """
    target = path.resolve()
    draft = _create_draft(target, folder)
    try:
        yield draft
        if sync and not folder:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        if folder and target.is_dir():
            target.rmdir()  # Windows cannot rename onto a folder, even an empty one
        elif target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def probe_write(path: Path) -> None:
    """Raise now the OSError that writing `path` would raise later."""
    _create_draft(path.resolve(), folder=False).unlink()


def _create_draft(target: Path, folder: bool) -> Path:
    # A rename would replace a device, a pipe or a read-only file without complaint.
    if target.exists() and not (target.is_dir() if folder else target.is_file()):
        raise OSError(errno.EINVAL, f"it is not a {'folder' if folder else 'regular file'}", str(target))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only", str(target))
    # Not `tempfile`: on Windows it retries without end in a folder that it may not write to.
    draft = target.with_name(f".{target.name[:40]}.{uuid.uuid4().hex[:12]}.partial")
    if folder:
        draft.mkdir()
    else:
        draft.touch(exist_ok=False)
    return draft


def cache_folder() -> Path:
    """Where downloads are kept: `CRFKIT_CACHE`, or the system's place for caches."""
    import pooch

    return Path(os.environ.get("CRFKIT_CACHE") or pooch.os_cache("crfkit"))
