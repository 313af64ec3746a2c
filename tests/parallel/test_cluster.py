"""A scheduler and two worker processes on loopback."""

import logging
import os
import socket
import subprocess
import sys

import pytest

import toy
import workloads
from crfkit import CrfkitError, CrfkitWarning, Tagger

distributed = pytest.importorskip("distributed")

from crfkit.parallel import batching, cluster  # noqa: E402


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


def test_warnings_reach_the_caller_in_every_run(client):
    for _ in range(3):  # more runs than workers, so that one worker warns twice
        with pytest.warns(CrfkitWarning, match="careful"):
            list(cluster.stream(client.scheduler.address, workloads.Shout, ["warn"]))


def test_shards_give_the_local_output_though_a_worker_is_killed(client, tmp_path, monkeypatch):
    Tagger.train(toy.NAMES_TASK, toy.NAMES, threads=1).save(tmp_path / "model")
    shards = [tmp_path / f"{number}.txt" for number in range(3)]
    for number, shard in enumerate(shards):
        shard.write_text("".join(f"Anna {number} flew to Oslo {line}.\n" for line in range(100)))
    monkeypatch.setattr(batching, "BATCH_SIZE", 200)
    monkeypatch.chdir(tmp_path)  # the workers stay elsewhere, so the model must travel to them
    command = "tag", "model", *shards, "--task", toy.NAMES_TASK, "--format", "jsonl"
    local = toy.run(*command).stdout
    victim = min(client.run(os.getpid).values())
    in_order = cluster.in_order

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


SCHEDULER_WITHOUT_CRFKIT = """
import asyncio, sys
from distributed import Scheduler

async def serve():
    async with Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0") as scheduler:
        print(scheduler.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)

sys.modules["crfkit"] = None
asyncio.run(serve())
"""


def test_a_scheduler_without_crfkit():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", SCHEDULER_WITHOUT_CRFKIT], **pipes, text=True) as scheduler:
        address = scheduler.stdout.readline().strip()
        with pytest.raises(CrfkitError, match=r"scheduler at .* cannot import crfkit"):
            list(cluster.stream(address, workloads.Shout, ["word"]))
