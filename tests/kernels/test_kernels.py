"""What the kernels stand on: vectors, routines, the cache and the thread pool."""

import importlib.util
import multiprocessing
import threading

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crfkit.kernels.chain.table import new_table, prepare
from crfkit.kernels.jit import cache
from crfkit.kernels.jit.pool import cut_shards, run_shards
from crfkit.kernels.jit.vector import aligned_zeros

SOURCE = """
from crfkit.kernels.jit.compile import kernel
from crfkit.kernels.jit.routines import routine

@routine
def scaled(x: int) -> int:
    return {factor} * x

@kernel
def entry(x):
    return scaled(x) if x else -1
"""


def test_exp_is_as_exact_as_float32_and_zero_for_minus_infinity():
    scores = np.linspace(-86.9, 0, 300 * 300, dtype=np.float32).reshape(300, 300)
    scores[0, :3] = -np.inf, -3e38, -104
    table = new_table(300)
    table[0, :300, :300] = scores
    prepare(table)
    assert_allclose(table[1, :300, :300], np.exp(scores, dtype=float).astype(np.float32), rtol=2.5e-7)
    assert_array_equal(table[2, :300, :300], table[1, :300, :300].T)
    assert not table[1, :, 300:].any()


def test_aligned_zeros_start_on_a_cache_line():
    assert {aligned_zeros((size, 3), np.float64).ctypes.data % 64 for size in range(1, 20)} == {0}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Imports a module of kernels afresh, as a new process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))

    def load(factor):
        (tmp_path / "toy.py").write_text(SOURCE.format(factor=factor))
        cache._read.cache_clear()
        spec = importlib.util.spec_from_file_location(f"toy{factor}", tmp_path / "toy.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.entry

    return load


def test_kernels_are_cached_until_their_source_changes(install, tmp_path):
    first = install(2)
    assert first(0) == -1
    assert not list(tmp_path.rglob("toy.scaled*")), "a routine is compiled only when it is reached"
    assert first(5) == 10
    again = install(2)
    assert again(5) == 10
    assert again.stats.cache_hits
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
    again = install(2)
    assert again(5) == 10
    assert again.stats.cache_hits


def test_an_interrupt_while_a_routine_compiles_reaches_the_caller(install, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    entry = install(2)
    entry(0)
    with monkeypatch.context() as patch:
        patch.setattr(cache.KernelCache, "load_overload", interrupt)
        with pytest.raises(KeyboardInterrupt):
            entry(5)
    assert entry(5) == 10


def test_the_stamp_follows_imports_among_kernels(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "KERNELS_ROOT", tmp_path)
    (tmp_path / "a.py").write_text("from crfkit.kernels.b import (\n    f,\n)\n")
    (tmp_path / "b.py").write_text("from crfkit.kernels import a, c\n")

    def stamp_after_writing(name):
        (tmp_path / name).write_text("x = 1")
        cache._read.cache_clear()
        return cache.source_stamp(tmp_path / "a.py")

    assert stamp_after_writing("d.py") == stamp_after_writing("e.py") != stamp_after_writing("c.py")


@pytest.mark.parametrize(
    ("costs", "count", "shards"),
    [
        ([1] * 6, 3, [(0, 2), (2, 4), (4, 6)]),
        ([9, 1, 4, 4], 2, [(0, 1), (1, 4)]),
        ([5], 4, [(0, 1)]),
        ([0, 0], 2, [(0, 2)]),
        ([], 3, []),
    ],
)
def test_shards_cover_everything_once(costs, count, shards):
    assert cut_shards(costs, count) == shards


def meet():
    """Passes only if two threads work at once."""
    barrier = threading.Barrier(2, timeout=20)
    assert run_shards(lambda shard: (barrier.wait(), shard)[1], range(6), 2) == list(range(6))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_shards_run_side_by_side_also_after_a_fork():
    meet()
    child = multiprocessing.get_context("fork").Process(target=meet)
    child.start()
    child.join()
    assert child.exitcode == 0


def test_an_error_in_a_shard_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_shards(lambda shard: 1 / shard, [3, 2, 1, 0, 5], 3)
