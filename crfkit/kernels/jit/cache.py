"""Compiled kernels on disk.

numba's own cache misses a change in a file that a kernel imports, and its index can pair a signature with the wrong
code when two processes compile at once. Here a file's name says all that its code depends on, so there is no index.
"""

import hashlib
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

_IMPORT = re.compile(rb"^from crfkit\.kernels((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)
_DIGEST_SIZE = 16
KERNELS_ROOT = Path(__file__).parent.parent


class KernelCache(NullCache):
    """One function's compiled versions. A file that cannot be read or written only costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._source = Path(function.__code__.co_filename)
        self._name = f"{self._source.stem}.{function.__name__}"
        self._stamp = source_stamp(self._source)

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._file_name(signature, context.codegen())
        for folder in self._folders():
            with suppress(OSError):
                content = (folder / name).read_bytes()
                digest, payload = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
                if digest == _digest(payload):
                    rtsys.initialize(context)
                    return CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        name, payload = self._file_name(signature, result.codegen), dumps(result._reduce())
        for folder in self._folders():
            with suppress(OSError):
                _write(folder / name, _digest(payload) + payload)
                for old in folder.glob(f"{self._name}-*.kernel"):
                    if self._stamp not in old.name:
                        old.unlink(missing_ok=True)
                return

    def _file_name(self, signature: Any, codegen: Any) -> str:
        target = (signature, codegen.magic_tuple(), sys.version, numba.__version__, llvmlite.__version__)
        return f"{self._name}-{self._stamp}-{_digest(str(target).encode()).hex()}.kernel"

    def _folders(self) -> Iterator[Path]:
        """NUMBA_CACHE_DIR if it is set; otherwise beside the source, then in the user's cache folder."""
        install = Path("crfkit", _digest(os.fsencode(self._source.parent)).hex())
        if numba.config.CACHE_DIR:
            yield numba.config.CACHE_DIR / install
            return
        yield self._source.parent / "__pycache__"
        with suppress(RuntimeError):  # a user without a home
            yield (os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / install


def source_stamp(source: Path) -> str:
    """A digest of a file and of every kernel module that it imports, directly or not."""
    seen, waiting = {}, [source]
    while waiting:
        path = waiting.pop()
        if path not in seen:
            seen[path], imports = _read(path)
            waiting += imports
    return _digest(b"".join(seen.values())).hex()


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A module's digest and the kernel modules that it names."""
    text, imports = path.read_bytes() if path.is_file() else b"", []
    for module, names in _IMPORT.findall(text):
        home = KERNELS_ROOT.joinpath(*module.decode().split("."))
        modules = [home / name for name in re.findall(r"\w+", names.decode())] if home.is_dir() else [home]
        imports += [module.with_suffix(".py") for module in modules]
    return _digest(text), imports


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_DIGEST_SIZE]


def _write(path: Path, content: bytes) -> None:
    """Readers see the whole file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        draft.replace(path)
