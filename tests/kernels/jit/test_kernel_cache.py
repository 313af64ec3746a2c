"""Compiled kernels on disk."""

import ast
import importlib.util
import multiprocessing
import subprocess
import sys
import threading
import time

import pytest

from crfkit.kernels.jit import cache, compiler
from crfkit.kernels.jit.cache import KERNELS_ROOT, KernelCache

SOURCE = """
from crfkit.kernels.jit.compile import kernel, routine

@routine
def scaled(x: int) -> int:
    return {factor} * x

@kernel
def entry(x):
    return scaled(x) if x else -1
"""


def forget_sources():
    cache._read.cache_clear()
    cache.source_stamp.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Imports a module of kernels afresh, as a new process would."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))

    def load(factor):
        (tmp_path / "toy.py").write_text(SOURCE.format(factor=factor))
        forget_sources()
        spec = importlib.util.spec_from_file_location(f"toy{factor}", tmp_path / "toy.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.entry

    return load


def without_compiling(entry, number):
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(compiler, "_compile")
        return entry(number)


def test_kernels_are_cached_until_their_source_changes(install, tmp_path):
    first = install(2)
    assert first(0) == -1
    assert not list(tmp_path.rglob("toy.scaled*")), "a routine is compiled only when it is reached"
    assert first(5) == 10
    assert without_compiling(install(2), 5) == 10
    assert install(30)(5) == 150
    assert len(list(tmp_path.rglob("*.kernel"))) == 2, "outdated files are removed"
    for path in tmp_path.rglob("*.kernel"):
        path.write_bytes(path.read_bytes()[:-9])
    assert install(30)(5) == 150


def test_an_install_that_cannot_be_written_to(install, tmp_path):
    (tmp_path / "__pycache__").touch()  # unlike permissions, this stops root too
    (tmp_path / "home").touch()
    assert install(2)(5) == 10
    (tmp_path / "home").unlink()
    assert install(2)(5) == 10
    assert without_compiling(install(2), 5) == 10


def test_an_interrupt_while_a_routine_compiles_reaches_the_caller(install, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    entry = install(2)
    entry(0)
    with monkeypatch.context() as patch:
        patch.setattr(KernelCache, "load", interrupt)
        with pytest.raises(KeyboardInterrupt):
            entry(5)
    assert entry(5) == 10


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_while_another_thread_loads_a_kernel_can_load_more(install, monkeypatch):
    entry = install(2)
    loading = threading.Event()

    def slow_miss(*_):
        loading.set()
        time.sleep(0.1)

    monkeypatch.setattr(KernelCache, "load", slow_miss)
    thread = threading.Thread(target=entry, args=[0])
    thread.start()
    loading.wait()
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(entry(5)), daemon=True)
    child.start()
    child.join(60)
    thread.join()
    assert child.exitcode == 10


def test_cached_kernels_run_without_numba_or_scipy():
    program = """
from crfkit import Tagger
tagger = Tagger.train("generic", [(["Ann", "ran"], ["B-PER", "O"])] * 2, threads=1)
assert tagger.tag(["Ann", "ran"]).labels == ["B-PER", "O"]
"""
    exec(program, {})  # fills the cache
    check = "import sys; assert not {'numba', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program + check], check=True)


def test_the_stamp_follows_imports_through_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "KERNELS_ROOT", tmp_path)
    (tmp_path / "near").mkdir()
    (tmp_path / "far").mkdir()
    (tmp_path / "near/a.py").write_text("from crfkit.kernels.far.b import (\n    f,\n)\n")
    (tmp_path / "far/b.py").write_text("from crfkit.kernels.near import a, c\n")

    def stamp_after_writing(name):
        (tmp_path / name).write_text("x = 1")
        forget_sources()
        return cache.source_stamp(tmp_path / "near/a.py")

    assert stamp_after_writing("near/d.py") == stamp_after_writing("far/c.py") != stamp_after_writing("near/c.py")
    forget_sources()


def test_kernels_import_each_other_only_in_ways_that_the_stamp_follows():
    """A constant from any other module would be compiled in, and a change to it would go unnoticed."""
    for path in KERNELS_ROOT.rglob("*.py"):
        if path.parent.name in ("jit", "gpu"):  # the first is in every stamp, and Triton has a cache of its own
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("crfkit") for alias in node.names), path
            elif isinstance(node, ast.ImportFrom) and (node.level or node.module.startswith("crfkit")):
                named = KERNELS_ROOT.joinpath(*(node.module or "").split(".")[2:])
                assert {named.with_suffix(".py"), named / "__init__.py"} & set(cache.source_files(path)), path
