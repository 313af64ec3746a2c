"""Decides whether a call may use the GPU kernels. Each compiled kernel must first agree with the plain torch path."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from types import ModuleType
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from crfkit.errors import CrfkitWarning
from crfkit.kernels.gpu.conventions import MAX_LABELS
from crfkit.neural.chain import gpu_path, plain_path
from crfkit.neural.chain.plain_path import PaddedBatch
from crfkit.neural.runtime import is_capturing, needs_torch_operations, read_switch

Work = Literal["likelihood", "weighted likelihood", "log Z", "marginals", "best tags"]
TRIAL_LENGTH = 70  # more than one block of positions
TRIAL_CELLS = 2_000_000  # transitions in a sequence, which bounds the plain path's time and memory


class Variant(NamedTuple):
    """All that selects a compiled kernel."""

    device: torch.device
    labels: int
    work: Work
    has_edges: bool


_passed: dict[Variant, bool] = {}


def choose_path(batch: PaddedBatch, labels: int, work: Work) -> ModuleType:
    """`gpu_path` or `plain_path`."""
    suits_kernels = (
        is_on_gpu(batch.emissions)
        and labels <= MAX_LABELS
        and plain_path.result_dtype(batch) == torch.float32
        and not needs_torch_operations()
        and batch.emissions.numel() > 0
    )
    if suits_kernels and _is_trusted(batch.emissions.device, labels, work, batch.edges is not None):
        return gpu_path
    return plain_path


def is_on_gpu(emissions: Tensor) -> bool:
    return emissions.is_cuda


def _is_trusted(device: torch.device, labels: int, work: Work, has_edges: bool) -> bool:
    if not read_switch("CRFKIT_GPU_KERNELS", True):
        return False
    variant = Variant(device, labels, work, has_edges)
    if variant not in _passed:
        if is_capturing(device):
            return False
        _passed[variant] = find_spec("triton") is not None and _passes(variant)
    return _passed[variant]


# What torch.compiler.assume_constant_result does, without the seconds that importing the compiler would cost everyone.
_is_trusted._dynamo_marked_constant = True  # type: ignore[attr-defined]


def _passes(variant: Variant) -> bool:
    # A new thread is free of the caller's autocast, inference mode, default device and checkpointing hooks.
    with ThreadPoolExecutor(1) as thread:
        error = thread.submit(self_check, variant).exception()
    if error is not None:  # a wrong result, or whatever Triton raises when it cannot compile or launch
        reason = " ".join(str(error).split())[:200]
        warnings.warn(
            f"the CRF's GPU kernel for the {variant.work} failed its self-check ({type(error).__name__}: {reason}), "
            "so slower torch operations take its place; set CRFKIT_GPU_KERNELS=0 to skip the check",
            CrfkitWarning,
            stacklevel=2,
        )
    return error is None


def self_check(variant: Variant) -> None:
    """Raise unless the kernel agrees with the plain path on the CPU, and gives the same bits when it runs again."""
    expected = _run_trial(plain_path, variant._replace(device=torch.device("cpu")))
    first, second = (_run_trial(gpu_path, variant) for _ in range(2))
    torch.testing.assert_close(first, expected, rtol=1e-4, atol=1e-3, equal_nan=True)
    torch.testing.assert_close(second, first, rtol=0, atol=0, equal_nan=True)


def _run_trial(path: ModuleType, variant: Variant) -> list[Tensor]:
    batch, tags, class_weights = _trial_batch(variant)
    if variant.work in ("marginals", "best tags"):
        results = (path.marginals if variant.work == "marginals" else path.best_tags)(batch)
    else:
        scores = [
            tensor.requires_grad_() for tensor in (batch.emissions, batch.table, batch.edges) if tensor is not None
        ]
        values, faults = path.score(
            batch,
            None if variant.work == "log Z" else tags,
            class_weights if variant.work == "weighted likelihood" else None,
        )
        with torch.autograd.set_multithreading_enabled(False):  # the caller may be autograd's own thread
            results = values, faults, *torch.autograd.grad(values.sum(), scores)
    return [tensor.detach().cpu() for tensor in results]


def _trial_batch(variant: Variant) -> tuple[PaddedBatch, Tensor, Tensor]:
    """Sequences with holes and forbidden transitions, of one token and of none, and with each kind of fault."""
    random = torch.Generator().manual_seed(0)
    labels = variant.labels
    length = max(min(TRIAL_LENGTH, TRIAL_CELLS // labels**2), 4)

    def scores(*shape: int) -> Tensor:
        # Sums of eighths are exact, so both paths meet the same ties.
        return torch.randint(-24, 25, shape, generator=random, dtype=torch.float32) / 8

    mask = torch.arange(length) < torch.tensor([length, 4, 1, 0, 2, 2, 2, 2])[:, None]
    mask[1, 0] = mask[1, 2] = False
    tags = torch.randint(labels, mask.shape, generator=random)
    emissions = scores(*mask.shape, labels).masked_fill(~mask[:, :, None], torch.nan)
    emissions[4, 1, -1] = torch.nan
    emissions[5, 0] = -torch.inf
    emissions[6, 1, tags[6, 1]] = -torch.inf
    tags[7, 0] = labels
    forbidden = torch.rand(labels + 2, labels, generator=random, dtype=torch.float32) < 0.2
    forbidden[tags[0, :-1], tags[0, 1:]] = forbidden[-2:] = False
    table = scores(labels + 2, labels).masked_fill(forbidden, -torch.inf)
    edges = scores(*mask.shape, labels, labels).to(variant.device) if variant.has_edges else None
    batch = PaddedBatch(emissions.to(variant.device), mask.to(variant.device), table.to(variant.device), True, edges)
    return batch, tags.to(variant.device), scores(labels).abs().to(variant.device)
