"""Devices, precision, and torch's process-wide switches, which crfkit always sets back."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import torch

from crfkit.errors import CrfkitError
from crfkit.kernels.neural.instructions import HAS_BFLOAT16

in_bfloat16 = ContextVar("in_bfloat16", default=False)  # this thread's CPU products


def find_device(name: str) -> torch.device:
    """The device so named. Under torchrun, plain "cuda" is the GPU of this process."""
    try:
        device = torch.device(name)
    except RuntimeError:
        raise CrfkitError(f"unknown device {name!r}; choose cpu, cuda, cuda:N or mps") from None
    if device.type == "cpu":
        return torch.device("cpu")
    present = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    if present is None or present.type != device.type:
        raise CrfkitError(
            f"this torch finds no {device.type} device; use --device {present.type if present else 'cpu'}"
        )
    index = int(os.environ.get("LOCAL_RANK", 0)) if device.index is None else device.index
    if index >= (count := torch.accelerator.device_count()):
        raise CrfkitError(f"there is no device {device.type}:{index}; this machine has {count}, numbered from 0")
    return torch.device(device.type, index)


@contextmanager
def precision(device: torch.device, bfloat16: bool) -> Iterator[None]:
    """Multiply in bfloat16 if asked to and the hardware can; emulating it is slower than float32.

    On a CPU that concerns our own layers alone. Autocast would have oneDNN compile for each new batch shape.
    """
    if device.type == "cuda" and bfloat16 and torch.cuda.is_bf16_supported(including_emulation=False):
        with torch.autocast("cuda", torch.bfloat16):
            yield
        return
    before = in_bfloat16.set(bfloat16 and HAS_BFLOAT16)
    try:
        yield
    finally:
        in_bfloat16.reset(before)


def keep_freed_memory() -> None:
    """glibc gives the system back each freed block over a threshold, and a step then spends a third of its time on
    page faults. The threshold follows the largest block freed so far, up to 32 MiB, so free one of nearly that size.
    """
    np.empty(31 << 20, np.uint8)


@contextmanager
def computing(threads: int) -> Iterator[None]:
    """Run on so many threads, with denormals flushed: fading gradients are full of them, and they are slow."""
    threads_before = torch.get_num_threads()
    flushed_before = (torch.tensor(1e-30) * 1e-10).item() == 0
    torch.set_num_threads(threads)
    # A thread inherits the mode of the one that starts it, so with several the mode could not be set back.
    torch.set_flush_denormal(flushed_before or threads == 1)
    try:
        yield
    finally:
        torch.set_flush_denormal(flushed_before)
        torch.set_num_threads(threads_before)


@contextmanager
def seeded(device: torch.device, *key: int) -> Iterator[None]:
    """Draw random numbers that depend on the key alone, and leave the caller's generators as they were."""
    seed = int(np.random.SeedSequence(key).generate_state(1)[0])
    accelerated = device.type != "cpu"
    with torch.random.fork_rng([device] if accelerated else [], device_type=device.type if accelerated else "cuda"):
        (torch.manual_seed if accelerated else torch.default_generator.manual_seed)(seed)
        yield
