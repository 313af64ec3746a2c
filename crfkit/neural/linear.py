"""A linear layer on our own matrix product, for a CPU."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from crfkit.kernels.neural_instructions import HAS_BFLOAT16
from crfkit.kernels.neural_products import Matrix, Panels, aligned_empty, as_words, product, transposed_product
from crfkit.kernels.pool import run_shards

THREAD_PRODUCTS = 40_000_000  # fewer multiplications than this are over before another thread has woken


def array_of(tensor: Tensor) -> Matrix:
    return tensor.detach().float().contiguous().numpy()


def is_paired() -> bool:
    """Whether to multiply in bfloat16. Results are float32 either way."""
    return HAS_BFLOAT16 and torch.is_autocast_enabled("cpu")


def threads_for(multiplications: int) -> int:
    return max(1, min(torch.get_num_threads(), multiplications // THREAD_PRODUCTS))


class Linear(nn.Linear):
    """For (tokens, width) inputs, whose ever-changing height would make oneDNN compile at each call."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self._packed: dict[bool, Panels] = {}

    def train(self, mode: bool = True) -> "Linear":
        self._packed = {}  # weights are laid out for tagging once, so they may change only before `eval()`
        return super().train(mode)

    def forward(self, input: Tensor) -> Tensor:
        if not input.is_cpu:
            return super().forward(input)
        paired = is_paired()
        if self.training or torch.is_grad_enabled():
            return _Affine.apply(input, self.weight, self.bias, paired)
        if paired not in self._packed:
            self._packed[paired] = Panels.of(array_of(self.weight), paired, transposed=True)
        return _times(input, self._packed[paired]).add_(self.bias)


def _times(left: Tensor, right: Panels) -> Tensor:
    rows, out = array_of(left), aligned_empty(len(left), right.columns)
    threads = threads_for(rows.size * right.columns)
    step = -(-len(rows) // threads)
    shards = [np.s_[first : first + step] for first in range(0, len(rows), step)]
    run_shards(lambda own: product(as_words(rows[own], right.paired), right, out[own]), shards, threads)
    return torch.from_numpy(out)


class _Affine(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, vectors: Tensor, weight: Tensor, bias: Tensor, paired: bool) -> Tensor:
        context.save_for_backward(vectors, weight)
        context.paired = paired
        return _times(vectors, Panels.of(array_of(weight), paired, transposed=True)).add_(bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor, Tensor, None]:
        (vectors, weight), paired = context.saved_tensors, context.paired
        of_vectors = _times(gradient, Panels.of(array_of(weight), paired)) if context.needs_input_grad[0] else None
        of_weight = transposed_product(Panels.of(array_of(gradient), paired), Panels.of(array_of(vectors), paired))
        return of_vectors, torch.from_numpy(of_weight), gradient.sum(0), None
