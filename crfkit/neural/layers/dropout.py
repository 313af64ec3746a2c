"""Dropout at the speed of a copy. torch's draws each number from a generator, which on a CPU costs ten times more."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from crfkit.kernels.neural.updates import drop
from crfkit.neural.runtime import is_recording


def dropout(values: Tensor, rate: float, training: bool = True) -> Tensor:
    """As `torch.nn.functional.dropout`, and like it follows `torch.manual_seed`."""
    if not training or not rate:
        return values
    if not (values.is_cpu and values.dtype == torch.float32 and 0 < rate < 1) or is_recording():
        return functional.dropout(values, rate)
    return _Dropout.apply(values, int(torch.randint(2**32, ())), float(rate))


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p, self.training)


class _Dropout(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, seed: int, rate: float) -> Tensor:
        context.seed_and_rate = seed, rate
        out = torch.empty(values.shape, dtype=torch.float32)
        drop(values.detach().contiguous().numpy().reshape(-1), seed, rate, out.numpy().reshape(-1))
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _Dropout.apply(gradient, *context.seed_and_rate), None, None
