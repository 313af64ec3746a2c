"""A linear layer on crfkit's matrix kernels. oneDNN compiles for each new batch shape, and MKL is slow on AMD."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crfkit.errors import CrfkitError
from crfkit.kernels.neural.matmul import Matrix, Panels, as_words, product, transposed_product
from crfkit.neural.runtime import can_use_layer_kernels, in_bfloat16

THREAD_PRODUCTS = 40_000_000  # fewer multiplications than this are over before another thread has woken


def array_of(tensor: Tensor) -> Matrix:
    """The tensor's values as the kernels take them: contiguous float32, and not a copy if they are that already."""
    return np.ascontiguousarray((tensor if tensor.dtype == torch.float32 else tensor.float()).numpy(force=True))


def threads_for(multiplications: int) -> int:
    useful = multiplications // THREAD_PRODUCTS
    return min(torch.get_num_threads(), useful) if useful > 1 else 1


class Linear(nn.Linear):
    """`torch.nn.Linear` on crfkit's CPU kernels, where it also follows the task's `bfloat16` setting.

    Its weights are laid out for tagging once, so call `eval()` again after changing them by hand.
    """

    def __init__(self, in_features: int, out_features: int, bias: bool = True, device: str | None = None) -> None:
        super().__init__(in_features, out_features, bias, device)
        self._for_tagging: dict[bool, tuple[Panels, Matrix | None]] = {}  # by whether the panels hold bfloat16
        self._widened: Tensor | None = None

    def train(self, mode: bool = True) -> "Linear":
        """Set the mode, and drop the weights that were laid out for tagging."""
        self._for_tagging = {}
        self._widened = None
        return super().train(mode)

    def forward(self, input: Tensor) -> Tensor:
        """input @ weight.T + bias"""
        if not (can_use_layer_kernels(input) and input.numel() and self.out_features):
            return functional.linear(input, self._weight_for(input), self.bias)
        if input.ndim != 2:
            return self.forward(input.reshape(-1, input.shape[-1])).view(*input.shape[:-1], -1)
        if input.shape[1] != self.in_features:
            raise CrfkitError(f"this layer takes vectors of {self.in_features} numbers, but got {input.shape[1]}")
        bfloat16 = in_bfloat16.get()
        if self.training or (torch.is_grad_enabled() and (input.requires_grad or self.weight.requires_grad)):
            return _Product.apply(input, self.weight, self.bias, bfloat16)
        if bfloat16 not in self._for_tagging:
            self._for_tagging[bfloat16] = _laid_out(self.weight, self.bias, bfloat16)
        return _times(input, *self._for_tagging[bfloat16])

    def _weight_for(self, input: Tensor) -> Tensor:
        """A frozen matrix may be stored in bfloat16. On a CPU, widening it costs more than a short product."""
        if self.weight.dtype == input.dtype or self.weight.requires_grad or not input.is_cpu:
            return self.weight.to(input.dtype)
        if self._widened is None or self._widened.dtype != input.dtype:
            with torch.inference_mode(False):
                self._widened = self.weight.to(input.dtype)
        return self._widened


class Projection:
    """The matrix by which a BiLSTM multiplies token vectors, as `Encoder.project` gets it.

    crfkit makes a new one whenever the weights change.
    """

    size: int
    """The width of a product: four gates for each of two directions."""
    cache: dict[Any, Any]
    """For products that the encoder keeps. They are dropped with this object, so they never go stale."""

    def __init__(self, weight: Matrix, bfloat16: bool) -> None:
        self.size = len(weight)
        self.cache = {}
        self._weight = weight
        self._bfloat16 = bfloat16
        self._panels: dict[tuple[int, int], Panels] = {}

    def __call__(self, vectors: Tensor, start: int = 0, add_to: Tensor | None = None) -> Tensor:
        """Multiply `vectors`, (rows, width), which stand for the columns of a token's vector from `start` on.

        The product is (rows, size). Given `add_to`, it is added to that tensor in place, which is returned.
        """
        rows, width = vectors.shape
        if not 0 <= start <= self._weight.shape[1] - width:
            raise CrfkitError(f"a token's vector has {self._weight.shape[1]} columns, not {start} to {start + width}")
        if add_to is not None and not is_float32_matrix(add_to, rows, self.size):
            raise CrfkitError(f"add_to must be a contiguous float32 tensor of the shape {(rows, self.size)}")
        if not rows or not width:
            return torch.zeros(rows, self.size) if add_to is None else add_to
        if (start, width) not in self._panels:
            columns = np.ascontiguousarray(self._weight[:, start : start + width])
            self._panels[start, width] = Panels.of(columns, self._bfloat16, transposed=True)
        words = as_words(array_of(vectors), self._bfloat16)
        threads = threads_for(rows * width * self.size)
        if add_to is None:
            return torch.from_numpy(product(words, self._panels[start, width], threads))
        product(words, self._panels[start, width], threads, add_to=add_to.numpy())
        return add_to


def is_float32_matrix(tensor: Tensor, rows: int, columns: int) -> bool:
    """Whether a kernel, which checks no bounds, may write to the tensor."""
    return tensor.shape == (rows, columns) and tensor.dtype == torch.float32 and tensor.is_contiguous()


def times_transpose(vectors: Tensor, weight: Tensor) -> Tensor:
    """vectors @ weight.T, for weights that are not a layer's."""
    if can_use_layer_kernels(vectors):
        return _Product.apply(vectors, weight, None, in_bfloat16.get())
    return vectors @ weight.T


def _laid_out(weight: Tensor, bias: Tensor | None, bfloat16: bool) -> tuple[Panels, Matrix | None]:
    return Panels.of(array_of(weight), bfloat16, transposed=True), None if bias is None else array_of(bias)


def _times(left: Tensor, right: Panels, bias: Matrix | None = None) -> Tensor:
    rows = array_of(left)
    out = product(as_words(rows, right.bfloat16), right, threads_for(rows.size * right.columns))
    if bias is not None:
        out += bias
    return torch.from_numpy(out)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, vectors: Tensor, weight: Tensor, bias: Tensor | None, bfloat16: bool) -> Tensor:
        context.save_for_backward(vectors, weight)
        context.bfloat16 = bfloat16
        return _times(vectors, *_laid_out(weight, bias, bfloat16))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        vectors, weight = context.saved_tensors
        wants_vectors, wants_weight, wants_bias, _ = context.needs_input_grad
        vector_gradient = _times(gradient, Panels.of(array_of(weight), context.bfloat16)) if wants_vectors else None
        weight_gradient = None
        if wants_weight:
            left = Panels.of(array_of(gradient), context.bfloat16)
            right = Panels.of(array_of(vectors), context.bfloat16)
            threads = threads_for(len(vectors) * weight.numel())
            weight_gradient = torch.from_numpy(transposed_product(left, right, threads))
        return vector_gradient, weight_gradient, gradient.sum(0) if wants_bias else None, None
