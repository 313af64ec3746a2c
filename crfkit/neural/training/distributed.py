"""Training in several processes, as torchrun starts them."""

import atexit
import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

ComputeLoss = Callable[[], Tensor]


class SingleProcess:
    """The one process of an ordinary run."""

    rank = 0
    size = 1

    def backward(self, losses: Sequence[ComputeLoss]) -> float:
        """Leave the gradient of all processes' losses in the parameters, and return the sum of those losses."""
        return sum(_backward(compute()) for compute in losses)

    def agree_on(self, score: float) -> float:
        """The first process's score, in every process."""
        return score


class DistributedGroup(SingleProcess):
    """DistributedDataParallel adds up the dense gradients. NCCL cannot add sparse ones, so those are gathered."""

    def __init__(self, parameters: Sequence[nn.Parameter], device: torch.device, trial: ComputeLoss) -> None:
        if not distributed.is_initialized():
            if device.type == "cuda":
                torch.cuda.set_device(device)
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
            atexit.register(_leave_group)
        self.rank = distributed.get_rank()
        self.size = distributed.get_world_size()
        self.dense: list[nn.Parameter] = []
        self.gathered: list[nn.Parameter] = []
        # Only a backward pass shows which gradients are dense.
        gradients = torch.autograd.grad(trial(), parameters, allow_unused=True)
        for parameter, gradient in zip(parameters, gradients, strict=True):
            (self.gathered if gradient is None or gradient.is_sparse else self.dense).append(parameter)
        self.parallel = DistributedDataParallel(_DenseParameters(self.dense), find_unused_parameters=True)

    def backward(self, losses: Sequence[ComputeLoss]) -> float:
        total = 0.0
        for number, compute in enumerate(losses, 1):
            with nullcontext() if number == len(losses) else self.parallel.no_sync():
                total += _backward(self.parallel(compute))
        for parameter in self.dense:
            if parameter.grad is not None:
                parameter.grad *= self.size  # from the mean to the sum
        return self._gather(total)

    def agree_on(self, score: float) -> float:
        scores = [score]
        distributed.broadcast_object_list(scores, src=0)
        return scores[0]

    def _gather(self, loss: float) -> float:
        by_rank: list[Any] = [None] * self.size
        local = [None if parameter.grad is None else parameter.grad.cpu() for parameter in self.gathered]
        distributed.all_gather_object(by_rank, (loss, local))
        for index, parameter in enumerate(self.gathered):
            if parts := [grads[index].to(parameter.device) for _, grads in by_rank if grads[index] is not None]:
                parameter.grad = sum(parts[1:], parts[0])
        return sum(loss for loss, _ in by_rank)


def join_processes(parameters: Sequence[nn.Parameter], device: torch.device, trial: ComputeLoss) -> SingleProcess:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        return DistributedGroup(parameters, device, trial)
    return SingleProcess()


class _DenseParameters(nn.Module):
    """Shows DistributedDataParallel only the parameters whose gradients it adds up."""

    def __init__(self, parameters: Sequence[nn.Parameter]) -> None:
        super().__init__()
        self.shared = nn.ParameterList(parameters)

    def forward(self, compute: ComputeLoss) -> Tensor:
        return compute()


def _backward(loss: Tensor) -> float:
    loss.backward()
    return loss.item()


def _leave_group() -> None:
    if distributed.is_initialized():
        distributed.destroy_process_group()
