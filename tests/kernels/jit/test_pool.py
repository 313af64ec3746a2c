"""Threads for kernels."""

import multiprocessing
import threading

import pytest

from crfkit.kernels.jit.pool import cut_shards, run_shards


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


def run_two_at_once():
    barrier = threading.Barrier(2, timeout=20)
    assert run_shards(lambda shard: (barrier.wait(), shard)[1], range(6), 2) == list(range(6))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_shards_run_side_by_side_also_after_a_fork():
    run_two_at_once()
    child = multiprocessing.get_context("fork").Process(target=run_two_at_once)
    child.start()
    child.join()
    assert child.exitcode == 0


def test_an_error_in_a_shard_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_shards(lambda shard: 1 / shard, [3, 2, 1, 0, 5], 3)
