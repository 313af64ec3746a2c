"""Runs the CUDA tests, then measures crfkit on a GPU against its targets. It needs the dev extra.

python benchmarks/gpu.py [--only tests|layer|bert|chinese]... [--epochs N]

The Chinese row trains on MSRA twice, and the run on two CPU threads takes minutes an epoch. BERT has random weights,
which cost the same. --dry-run goes through the measurements at toy sizes on the CPU, to check this script.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
from torch.nn import functional

from crfkit import Tagger
from crfkit.neural import CRF
from torch_layer import LAYERS, decode, make_batch, make_layer, median_seconds, train_step

SHAPES = [(32, 128, 17), (32, 512, 9), (128, 256, 64)]  # batch, length, labels
PARTS = ("tests", "layer", "bert", "chinese")


def print_row(work, peer, ours, result, target, is_met):
    print(f"| {work} | {peer} | {ours} | {result} | {target} | {'met' if is_met else 'MISSED'} |", flush=True)


def milliseconds(device, *calls):
    """The clock waits for the device, so queued work is counted. The first calls compile and check the kernels."""

    def clock():
        if device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter()

    for call in calls * 3:
        call()
    return [1e3 * seconds for seconds in median_seconds(*calls, clock=clock)]


def run_tests():
    command = [sys.executable, "-m", "pytest", "-q", "tests/neural", "-k", "cuda or on_a_gpu"]
    environment = os.environ | {"TRITON_INTERPRET": "0"}
    if subprocess.run(command, cwd=Path(__file__).parent.parent, env=environment).returncode:
        sys.exit("The CUDA tests failed, so nothing was measured.")


def measure_layer(device, shapes):
    for name, work in ("Loss and backward", train_step), ("decode", decode):
        for shape in shapes:
            batch = make_batch(shape, device)
            peer, ours = (partial(work, make_layer(layer, shape[2], device), *batch) for layer in LAYERS)
            torch.testing.assert_close(ours(), peer(), atol=1e-2, rtol=1e-3)
            peer_ms, our_ms = milliseconds(device, peer, ours)
            with patch.dict(os.environ, CRFKIT_GPU_KERNELS="0"):
                (plain_ms,) = milliseconds(device, ours)
            times = f"pytorch-crf {peer_ms:.1f} ms", f"{our_ms:.2f} ms ({plain_ms:.1f} without the kernels)"
            print_row(f"{name}, {shape}", *times, f"{peer_ms / our_ms:.1f}x", "30x", peer_ms >= 30 * our_ms)


def measure_bert(device, shape, **sizes):
    from transformers import BertConfig, BertModel

    _, tags, mask = make_batch(shape, device)
    bert = BertModel(BertConfig(**sizes), add_pooling_layer=False)
    head = torch.nn.Linear(bert.config.hidden_size, shape[2])
    crf = CRF(shape[2], batch_first=True)
    model = torch.nn.ModuleList([bert, head, crf]).to(device).train()
    optimizer = torch.optim.AdamW(model.parameters(), 3e-5, fused=True)
    ids = torch.randint(bert.config.vocab_size, tags.shape, device=device)
    tags = tags.masked_fill(~mask, -100)

    def step(loss_of):
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda" and torch.cuda.is_bf16_supported()):
            loss = loss_of(head(bert(ids, attention_mask=mask).last_hidden_state))
        loss.backward()
        optimizer.step()

    softmax_ms, crf_ms = milliseconds(
        device,
        partial(step, lambda emissions: functional.cross_entropy(emissions.flatten(0, 1), tags.flatten())),
        partial(step, lambda emissions: -crf(emissions, tags, reduction="token_mean")),
    )
    extra = crf_ms / softmax_ms - 1
    times = f"softmax {softmax_ms:.1f} ms", f"{crf_ms:.1f} ms"
    print_row(f"BERT-base training step, {shape}", *times, f"{extra:+.1%}", "within 5%", extra <= 0.05)


def train_chinese(task, train, test, device):
    """The characters a second of the last epoch, and the test F1."""
    ends = {}
    tagger = Tagger.train(
        task, train, threads=2, device=device, progress=lambda at: ends.update({at.epoch: time.time()})
    )
    return sum(map(len, train)) / (ends[task.epochs] - ends[task.epochs - 1]), 100 * tagger.evaluate(test)["f1"]


def measure_chinese(device, epochs, sentences=None):
    from crfkit_zh.task import ZhSoftLexicon

    task = ZhSoftLexicon(epochs=epochs, batch_size=32)
    splits = task.datasets["msra"].load(task.read)
    runs = [train_chinese(task, splits.train[:sentences], splits.test[:sentences], on) for on in ("cpu", device)]
    (cpu_rate, cpu_f1), (rate, f1) = runs
    work = f"zh_softlexicon on MSRA, {epochs} epochs"
    rates = f"two CPU threads {cpu_rate:,.0f} characters/s", f"{rate:,.0f}"
    print_row(work, *rates, f"{rate / cpu_rate:.1f}x", "10x", rate >= 10 * cpu_rate)
    print_row("Its test F1", f"{cpu_f1:.2f}", f"{f1:.2f}", f"{f1 - cpu_f1:+.2f}", "within 0.5", abs(f1 - cpu_f1) <= 0.5)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", choices=PARTS)
    parser.add_argument("--epochs", type=int, default=3, choices=range(2, 101), metavar="N")
    parser.add_argument("--dry-run", action="store_true")
    options = parser.parse_args()
    parts = options.only or PARTS
    if options.dry_run:
        device = "cpu"
        print("A dry run on the CPU: these figures mean nothing.")
    elif torch.cuda.is_available():
        import triton

        device = "cuda"
        if "tests" in parts:
            run_tests()
        print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, Triton {triton.__version__}")
    else:
        sys.exit("torch finds no CUDA device.")
    warnings.filterwarnings("error", "the CRF's GPU kernel")  # the plain path must not be timed in its place
    print("\n| Work | Beside it | crfkit | Result | Target | |\n|---|---|---|---|---|---|")
    if "layer" in parts:
        measure_layer(device, [(2, 8, 3)] if options.dry_run else SHAPES)
    if "bert" in parts and options.dry_run:
        measure_bert(device, (2, 8, 3), hidden_size=12, intermediate_size=12, num_hidden_layers=1)
    elif "bert" in parts:
        measure_bert(device, SHAPES[0])
    if "chinese" in parts:
        measure_chinese(device, options.epochs, 32 if options.dry_run else None)


if __name__ == "__main__":
    main()
