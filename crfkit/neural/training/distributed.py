"""Training in several processes, as torchrun starts them."""

import atexit
import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

Loss = Callable[[], Tensor]


class Alone:
    """The one process of an ordinary run."""

    rank, size = 0, 1

    def backward(self, losses: Sequence[Loss]) -> float:
        """Leave the gradient of all processes' losses in the parameters, and return their sum."""
        return sum(_backward(loss()) for loss in losses)


class Team(Alone):
    """DistributedDataParallel adds up the dense gradients. NCCL cannot add sparse ones, so those are gathered."""

    def __init__(self, parameters: Sequence[nn.Parameter], device: torch.device, trial: Loss) -> None:
        if not distributed.is_initialized():
            if device.type == "cuda":
                torch.cuda.set_device(device)
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
            atexit.register(_leave)
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        # Only a backward pass shows which gradients are dense.
        gradients = torch.autograd.grad(trial(), parameters, allow_unused=True)
        dense = {id(own) for own, grad in zip(parameters, gradients, strict=True) if _is_dense(grad)}
        self.dense = [parameter for parameter in parameters if id(parameter) in dense]
        self.others = [parameter for parameter in parameters if id(parameter) not in dense]
        self.parallel = DistributedDataParallel(_Caller(self.dense), find_unused_parameters=True)

    def backward(self, losses: Sequence[Loss]) -> float:
        total = 0.0
        for number, loss in enumerate(losses, 1):
            with nullcontext() if number == len(losses) else self.parallel.no_sync():
                total += _backward(self.parallel(loss))
        for parameter in self.dense:
            if parameter.grad is not None:
                parameter.grad *= self.size  # from the mean to the sum
        return self._gather(total)

    def _gather(self, loss: float) -> float:
        everyone: list[Any] = [None] * self.size
        own = [None if parameter.grad is None else parameter.grad.cpu() for parameter in self.others]
        distributed.all_gather_object(everyone, (loss, own))
        for index, parameter in enumerate(self.others):
            if parts := [grads[index].to(parameter.device) for _, grads in everyone if grads[index] is not None]:
                parameter.grad = sum(parts[1:], parts[0])
        return sum(loss for loss, _ in everyone)


def join(parameters: Sequence[nn.Parameter], device: torch.device, trial: Loss) -> Alone:
    return Team(parameters, device, trial) if int(os.environ.get("WORLD_SIZE", 1)) > 1 else Alone()


class _Caller(nn.Module):
    """Shows DistributedDataParallel only the parameters that are its business."""

    def __init__(self, parameters: Sequence[nn.Parameter]) -> None:
        super().__init__()
        self.shared = nn.ParameterList(parameters)

    def forward(self, loss: Loss) -> Tensor:
        return loss()


def _backward(loss: Tensor) -> float:
    loss.backward()
    return loss.item()


def _is_dense(gradient: Tensor | None) -> bool:
    return gradient is not None and not gradient.is_sparse


def _leave() -> None:
    if distributed.is_initialized():
        distributed.destroy_process_group()
