"""Devices, precision, the modes that torch may be in, and its process-wide switches."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.errors import CrfkitError
from crfkit.kernels.neural.instructions import HAS_BFLOAT16, IS_AMD_ZEN

in_bfloat16 = ContextVar("in_bfloat16", default=False)  # whether this thread's CPU kernels multiply in bfloat16
_is_forked = False


def find_device(name: str) -> torch.device:
    """The device of that name. Under torchrun, plain "cuda" is the GPU of this process."""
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


def to_device(array: NDArray[Any], device: torch.device) -> Tensor:
    """The array as a tensor. CUDA stages pageable memory before it returns, so the copy need not wait for the GPU."""
    tensor = torch.from_numpy(array)
    return tensor if device.type == "cpu" else tensor.to(device, non_blocking=device.type == "cuda")


def read_switch(variable: str, default: bool) -> bool:
    """An environment variable that is 0, 1 or unset."""
    value = os.environ.get(variable, "")
    if value not in ("", "0", "1"):
        raise CrfkitError(f"{variable} must be 0 or 1, but is {value!r}")
    return value == "1" if value else default


def is_recording() -> bool:
    """Whether torch is recording operations into a graph, where a kernel's output would become a constant."""
    return torch.compiler.is_compiling() or torch.jit.is_tracing()


def can_read(values: Tensor) -> bool:
    """Whether Python may look at the values: at no cost, and without freezing them into a graph."""
    return values.is_cpu and not (is_recording() or needs_torch_operations())


def needs_torch_operations() -> bool:
    """Whether tracing, export or torch.func is active. Unlike torch.compile, they cannot take our operators."""
    return torch.jit.is_tracing() or is_exporting() or torch._C._are_functorch_transforms_active()


def is_exporting() -> bool:
    return torch.compiler.is_compiling() and getattr(torch.compiler, "is_exporting", bool)()  # new in torch 2.7


def is_capturing(device: torch.device) -> bool:
    """Whether a CUDA graph is being captured, during which nothing may ask the GPU how far it has come."""
    return device.type == "cuda" and torch.cuda.is_current_stream_capturing()


def can_use_layer_kernels(tensor: Tensor) -> bool:
    """Whether crfkit's LSTM and matrix kernels take this input."""
    return tensor.is_cpu and not is_recording() and layer_kernels_are_on()


@cache
def layer_kernels_are_on() -> bool:
    """They have been shown to beat torch's on AMD processors only."""
    return read_switch("CRFKIT_LAYER_KERNELS", IS_AMD_ZEN)


@contextmanager
def precision(device: torch.device, bfloat16: bool) -> Iterator[None]:
    """Multiply in bfloat16 if asked to and the hardware can; emulating it is slower than float32.

    On a CPU that concerns crfkit's kernels alone. Autocast would have oneDNN compile for each new batch shape.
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
    """Stop glibc from returning large freed blocks to the system, which costs a third of a step in page faults.

    Its threshold follows the largest block freed so far, up to 32 MiB, so this frees one of nearly that size.
    """
    np.empty(31 << 20, np.uint8)


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    """Run torch on this many threads, with denormals flushed: fading gradients are full of them, and they are slow."""
    threads = 1 if _is_forked else threads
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


@cache
def make_forks_safe() -> None:
    """A forked child has none of its parent's OpenMP threads, and torch would wait for them for ever.

    A network calls this, so that a program that uses only the CRF layer keeps torch as it was.
    """
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_use_one_thread)


def _use_one_thread() -> None:
    global _is_forked
    _is_forked = True
    torch.set_num_threads(1)
