"""A scheduler and two worker processes on loopback."""

import logging
import os
import socket

import pytest

import toy
import workloads
from crfkit import CrfkitError, Tagger

distributed = pytest.importorskip("distributed")

from crfkit.parallel import cluster  # noqa: E402
from crfkit.parallel import processes as parallel  # noqa: E402


@pytest.fixture(scope="module")
def client():
    local = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=logging.CRITICAL
    )
    with local, distributed.Client(local, set_as_default=False) as client:
        yield client


def test_a_worker_starts_once_and_nothing_is_left_behind(client):
    words = [f"word {number}" for number in range(20_000)]
    results = list(cluster.stream(client.scheduler.address, workloads.Shout, words))
    assert [word for batch, _ in results for word in batch] == [word.upper() for word in words]
    assert len(results) > 2 >= len({mark for _, mark in results})
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert not [name for names in plugins.values() for name in names if name.startswith("crfkit")]


def test_shards_give_the_local_output_though_a_worker_is_killed(client, tmp_path, monkeypatch):
    Tagger.train(toy.NAMES_TASK, toy.NAMES, threads=1).save(tmp_path / "model")
    shards = [tmp_path / f"{number}.txt" for number in range(3)]
    for number, shard in enumerate(shards):
        shard.write_text("".join(f"Anna {number} flew to Oslo {line}.\n" for line in range(100)))
    monkeypatch.setattr(parallel, "BATCH_SIZE", 200)
    monkeypatch.chdir(tmp_path)  # the workers stay elsewhere, so the model must travel to them
    command = "tag", "model", *shards, "--task", toy.NAMES_TASK, "--format", "jsonl"
    local = toy.run(*command).stdout
    victim, in_order = min(client.run(os.getpid).values()), cluster.in_order

    def killing(futures, window):
        for number, result in enumerate(in_order(futures, window)):
            if number == 3:
                os.kill(victim, 9)
            yield result

    monkeypatch.setattr(cluster, "in_order", killing)
    assert toy.run(*command, "--scheduler", client.scheduler.address).stdout == local
    assert local.count("\n") == 300
    assert victim not in client.run(os.getpid).values()


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.1)
    with socket.socket() as unheard, pytest.raises(CrfkitError, match="no Dask scheduler answers"):
        unheard.bind(("127.0.0.1", 0))
        list(cluster.stream(f"tcp://127.0.0.1:{unheard.getsockname()[1]}", workloads.Shout, []))
