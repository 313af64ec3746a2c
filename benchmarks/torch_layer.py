"""crfkit.neural.CRF against pytorch-crf: time, memory, and the kernel's fraction of the core's peak FLOP/s.

python benchmarks/torch_layer.py [--threads N]
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torchcrf

from crfkit.data.candidates import Candidates
from crfkit.kernels.jit.compile import kernel
from crfkit.kernels.jit.vector import LANES, fma, splat, total
from crfkit.lattice import Lattice, Transitions
from crfkit.neural import CRF

SHAPES = [(32, 50, 28), (32, 128, 17), (16, 30, 400)]  # batch, length, labels
LAYERS = {"pytorch-crf": torchcrf.CRF, "crfkit": CRF}
ROUNDS = 5
SECONDS_PER_ROUND = 0.1


def make_batch(shape, device="cpu"):
    """Sequences have from half the length to all of it."""
    batch, length, labels = shape
    torch.manual_seed(0)
    emissions = torch.randn(shape, device=device, requires_grad=True)
    lengths = torch.linspace(length, length // 2, batch, device=device).long()
    mask = torch.arange(length, device=device) < lengths[:, None]
    return emissions, torch.randint(labels, (batch, length), device=device), mask


def make_layer(name, labels, device="cpu"):
    torch.manual_seed(0)
    return LAYERS[name](labels, batch_first=True).to(device)


def train_step(layer, emissions, tags, mask):
    emissions.grad = None
    layer.zero_grad()
    loss = -layer(emissions, tags, mask)
    loss.backward()
    return loss.detach(), emissions.grad, layer.transitions.grad


@torch.no_grad()
def decode(layer, emissions, tags, mask):
    return layer.decode(emissions, mask)


def median_seconds(*calls, clock=time.thread_time):
    """The calls take turns. On one thread the clock is CPU time, since other jobs would hold up long calls most."""
    times = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, seconds in zip(calls, times, strict=True):
            stop = clock() + SECONDS_PER_ROUND
            while (start := clock()) < stop:
                call()
                seconds.append(clock() - start)
    return [statistics.median(seconds) for seconds in times]


def compare_times():
    clock = time.thread_time if torch.get_num_threads() == 1 else time.perf_counter
    print("| batch, length, labels | work | pytorch-crf, ms | crfkit, ms | ratio |\n|---|---|---|---|---|")
    for shape in SHAPES:
        batch = make_batch(shape)
        layers = [make_layer(name, shape[2]) for name in LAYERS]
        for name, work in (("loss + backward", train_step), ("decode", decode)):
            calls = [partial(work, layer, *batch) for layer in layers]
            torch.testing.assert_close(*(call() for call in calls), atol=1e-3, rtol=1e-3)
            theirs, ours = median_seconds(*calls, clock=clock)
            print(f"| {shape} | {name} | {1e3 * theirs:.2f} | {1e3 * ours:.3f} | {theirs / ours:.1f} |")


def step_megabytes(name, shape, threads):
    """How far one training step raises the peak resident memory of a process that has done a tiny one. Linux only."""

    def peak():
        return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6

    torch.set_num_threads(threads)
    train_step(make_layer(name, 2), *make_batch((2, 4, 2)))
    layer = make_layer(name, shape[2])
    batch = make_batch(shape)
    Path("/proc/self/clear_refs").write_text("5")  # sets the peak to the present size
    before = peak()
    train_step(layer, *batch)
    return peak() - before


def compare_memory(threads):
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        theirs, ours = (pool.apply(step_megabytes, (name, SHAPES[-1], threads)) for name in LAYERS)
    print(f"\nPeak memory of a step at {SHAPES[-1]}: pytorch-crf {theirs:.0f} MB, crfkit {ours:.1f} MB")


@kernel
def multiply_and_add(rounds, factor):
    """Twelve independent chains in registers, which is all that a core can do."""
    x = splat(factor)
    a, b, c, d, e, f = splat(1), splat(2), splat(3), splat(4), splat(5), splat(6)
    g, h, i, j, k, m = splat(7), splat(8), splat(9), splat(10), splat(11), splat(12)
    for _ in range(rounds):
        a, b, c, d, e, f = fma(a, x, x), fma(b, x, x), fma(c, x, x), fma(d, x, x), fma(e, x, x), fma(f, x, x)
        g, h, i, j, k, m = fma(g, x, x), fma(h, x, x), fma(i, x, x), fma(j, x, x), fma(k, x, x), fma(m, x, x)
    return total(a + b + c + d + e + f + g + h + i + j + k + m)


def compare_with_peak():
    """A transition costs a multiplication and an addition in each of forward, backward and the expected counts."""
    rounds = 200_000
    multiply_and_add(1, 0.5)
    peak = 12 * 2 * LANES * rounds / median_seconds(lambda: multiply_and_add(rounds, 0.5))[0]
    print(f"\nOne core's measured peak: {peak / 1e9:.0f} GFLOP/s\n")
    print("| batch, length, labels | Lattice.loss, ns a token | GFLOP/s | fraction of peak |\n|---|---|---|---|")
    random = np.random.default_rng(0)
    for batch, length, labels in SHAPES:
        tokens = batch * length
        transitions = Transitions(random.normal(size=(labels, labels)))
        lattice = Lattice(random.normal(size=(tokens, labels)), lengths=[length] * batch, transitions=transitions)
        (seconds,) = median_seconds(partial(lattice.loss, Candidates.from_path(lattice.best_path())))
        rate = 6 * labels**2 * (tokens - batch) / seconds
        print(f"| {batch, length, labels} | {1e9 * seconds / tokens:.0f} | {rate / 1e9:.0f} | {rate / peak:.0%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    compare_times()
    compare_with_peak()
    if sys.platform == "linux":
        compare_memory(options.threads)


if __name__ == "__main__":
    main()
