"""A linear layer on our own matrix product, for a CPU."""

from typing import Any

import torch
from torch import Tensor, nn

from crfkit.kernels.neural_instructions import HAS_BFLOAT16
from crfkit.kernels.neural_products import Matrix, Panels, as_words, product, transposed_product

THREAD_PRODUCTS = 40_000_000  # fewer multiplications than this are over before another thread has woken


def array_of(tensor: Tensor) -> Matrix:
    return tensor.detach().float().contiguous().numpy()


def is_paired(asked: bool = False) -> bool:
    """Whether to multiply in bfloat16. Results are float32 either way."""
    return HAS_BFLOAT16 and (asked or torch.is_autocast_enabled("cpu"))


def threads_for(multiplications: int) -> int:
    return max(1, min(torch.get_num_threads(), multiplications // THREAD_PRODUCTS))


class Linear(nn.Linear):
    """A batch's ever-changing height would make oneDNN compile at each call, and MKL is slow on AMD's processors."""

    def __init__(self, inputs: int, outputs: int, device: str | None = None) -> None:
        super().__init__(inputs, outputs, device=device)
        self.bfloat16 = False  # also outside autocast
        self._packed: dict[bool, Panels] = {}

    @classmethod
    def replacing(cls, other: nn.Linear, bfloat16: bool) -> "Linear":
        layer = cls(other.in_features, other.out_features, "meta")
        layer.weight, layer.bias, layer.bfloat16 = other.weight, other.bias, bfloat16
        return layer

    def train(self, mode: bool = True) -> "Linear":
        self._packed = {}  # weights are laid out for tagging once, so they may change only before `eval()`
        return super().train(mode)

    def forward(self, input: Tensor) -> Tensor:
        if not input.is_cpu:
            return super().forward(input)
        paired, rows = is_paired(self.bfloat16), input.flatten(0, -2)
        if self.training or (torch.is_grad_enabled() and (input.requires_grad or self.weight.requires_grad)):
            out = _Product.apply(rows, self.weight, self.bias, paired)
        else:
            if paired not in self._packed:
                self._packed[paired] = Panels.of(array_of(self.weight), paired, transposed=True)
            out = _times(rows, self._packed[paired], self.bias)
        return out if input.ndim == 2 else out.unflatten(0, input.shape[:-1])


def _times(left: Tensor, right: Panels, bias: Tensor | None = None) -> Tensor:
    words = as_words(array_of(left), right.paired)
    out = torch.from_numpy(product(words, right, threads_for(left.numel() * right.columns)))
    return out if bias is None else out.add_(bias.detach())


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
