"""A linear layer on our own matrix product. oneDNN compiles for each new batch shape, and MKL is slow on AMD."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crfkit.errors import CrfkitError
from crfkit.kernels.neural.matmul import Matrix, Panels, as_words, product, transposed_product
from crfkit.neural.runtime import in_bfloat16

THREAD_PRODUCTS = 40_000_000  # fewer multiplications than this are over before another thread has woken


def array_of(tensor: Tensor) -> Matrix:
    return np.ascontiguousarray((tensor if tensor.dtype == torch.float32 else tensor.float()).numpy(force=True))


def threads_for(multiplications: int) -> int:
    return max(1, min(torch.get_num_threads(), multiplications // THREAD_PRODUCTS))


class Linear(nn.Linear):
    """`torch.nn.Linear`, quicker on a CPU, where it also follows the task's `bfloat16` setting.

    Its weights are laid out for tagging once, so call `eval()` again after changing them by hand.
    """

    def __init__(self, in_features: int, out_features: int, bias: bool = True, device: str | None = None) -> None:
        super().__init__(in_features, out_features, bias, device)
        self._packed: dict[bool, Panels] = {}

    def train(self, mode: bool = True) -> "Linear":
        self._packed = {}
        return super().train(mode)

    def forward(self, input: Tensor) -> Tensor:
        weight, bias, paired = self.weight, self.bias, in_bfloat16.get()
        if not (input.is_cpu and input.numel() and weight.numel()):
            return functional.linear(input, weight.to(input.dtype), bias)
        if input.ndim != 2:
            return self.forward(input.reshape(-1, input.shape[-1])).view(*input.shape[:-1], -1)
        if input.shape[1] != self.in_features:
            raise CrfkitError(f"this layer takes vectors of {self.in_features} numbers, but got {input.shape[1]}")
        if self.training or (torch.is_grad_enabled() and (input.requires_grad or weight.requires_grad)):
            return _Product.apply(input, weight, bias, paired)
        if paired not in self._packed:
            self._packed[paired] = Panels.of(array_of(weight), paired, transposed=True)
        return _times(input, self._packed[paired], bias)


def times_transpose(vectors: Tensor, weight: Tensor) -> Tensor:
    """vectors @ weight.T, for weights that are not a layer's."""
    return _Product.apply(vectors, weight, None, in_bfloat16.get()) if vectors.is_cpu else vectors @ weight.T


def _times(left: Tensor, right: Panels, bias: Tensor | None = None) -> Tensor:
    rows = array_of(left)
    out = torch.from_numpy(product(as_words(rows, right.paired), right, threads_for(rows.size * right.columns)))
    return out if bias is None else out.add_(bias)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, vectors: Tensor, weight: Tensor, bias: Tensor | None, paired: bool) -> Tensor:
        context.save_for_backward(vectors, weight)
        context.paired = paired
        return _times(vectors, Panels.of(array_of(weight), paired, transposed=True), bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (vectors, weight), paired, needed = context.saved_tensors, context.paired, context.needs_input_grad
        of_vectors = _times(gradient, Panels.of(array_of(weight), paired)) if needed[0] else None
        of_weight = None
        if needed[1]:
            left, right = Panels.of(array_of(gradient), paired), Panels.of(array_of(vectors), paired)
            of_weight = torch.from_numpy(transposed_product(left, right, threads_for(len(vectors) * weight.numel())))
        return of_vectors, of_weight, gradient.sum(0) if needed[2] else None, None
