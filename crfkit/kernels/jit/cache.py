"""Compiled kernels on disk.

numba's own cache needs numba to read it, misses a change in a file that a kernel imports, and can pair a signature with
the wrong code when two processes compile at once. Here a file's name says all that its code depends on.
"""

import hashlib
import marshal
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import llvmlite

from crfkit.kernels.jit.machine_code import MachineCode
from crfkit.kernels.jit.target import CPU_FEATURES, CPU_NAME
from crfkit.storage.files import write_then_rename

KERNELS_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^ *from crfkit\.kernels((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)
_DIGEST_SIZE = 16


class KernelCache:
    """One function's compiled versions. A file that cannot be read or written only costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._source = Path(function.__code__.co_filename)
        self._name = f"{self._source.stem}.{function.__name__}"
        # Taken on import, so that a later edit of the file cannot lend its stamp to this code.
        self._stamp = source_stamp(self._source)

    def load(self, signature: str) -> list[MachineCode] | None:
        for folder in self._folders():
            with suppress(OSError):
                content = (folder / self._file_name(signature)).read_bytes()
                digest, payload = content[:_DIGEST_SIZE], content[_DIGEST_SIZE:]
                if digest == _digest(payload):
                    return [MachineCode(*fields) for fields in marshal.loads(payload)]
        return None

    def save(self, signature: str, codes: list[MachineCode]) -> None:
        payload = marshal.dumps(list(map(tuple, codes)))
        for folder in self._folders():
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                with write_then_rename(folder / self._file_name(signature), sync=False) as draft:
                    draft.write_bytes(_digest(payload) + payload)
                for path in folder.glob(f"{self._name}-*.kernel"):
                    if self._stamp not in path.name:
                        path.unlink(missing_ok=True)
                return

    def _file_name(self, signature: str) -> str:
        return f"{self._name}-{self._stamp}-{_digest(signature.encode() + _toolchain()).hex()}.kernel"

    def _folders(self) -> Iterator[Path]:
        """NUMBA_CACHE_DIR if it is set; otherwise beside the source, then in the user's cache folder."""
        if not self._source.is_file():  # a change could not be noticed
            return
        install = Path("crfkit", _digest(os.fsencode(self._source.parent)).hex())
        if chosen := os.environ.get("NUMBA_CACHE_DIR"):
            yield chosen / install
            return
        yield self._source.parent / "__pycache__"
        with suppress(RuntimeError):  # a user without a home
            yield (os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / install


@cache
def source_stamp(source: Path) -> str:
    """A digest of the files that `source_files` lists."""
    return _digest(b"".join(_read(path)[0] for path in source_files(source))).hex()


def source_files(source: Path) -> list[Path]:
    """A file, every kernel module that it imports, directly or not, and the compiler's own modules."""
    found = dict.fromkeys([source, *_jit_files()])
    waiting = list(found)
    while waiting:
        imports = [path for path in _read(waiting.pop())[1] if path not in found]
        found.update(dict.fromkeys(imports))
        waiting += imports
    return list(found)


@cache
def _jit_files() -> list[Path]:
    return sorted((KERNELS_ROOT / "jit").glob("*.py"))


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A module's digest, and the kernel modules that it names."""
    text = path.read_bytes() if path.is_file() else b""
    imports = []
    for module, names in _IMPORT.findall(text):
        named = KERNELS_ROOT.joinpath(*module.decode().split("."))
        if named.is_dir():
            imports += [named / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names.decode())]]
        else:
            imports.append(named.with_suffix(".py"))
    return _digest(text), imports


@cache
def _toolchain() -> bytes:
    """All that machine code depends on besides its source and its argument types."""
    numba = find_spec("numba")
    numba_version = _read(Path(numba.origin).with_name("_version.py"))[0] if numba and numba.origin else b""
    options = [os.environ.get(f"NUMBA_{name}") for name in ("OPT", "ENABLE_AVX", "BOUNDSCHECK", "DEBUGINFO")]
    return repr(
        (CPU_NAME, CPU_FEATURES, sys.platform, sys.version, llvmlite.__version__, numba_version, options)
    ).encode()


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_DIGEST_SIZE]
