"""Adam, Adamax and SGD with momentum, for dense and sparse gradients alike."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from crfkit.kernels.neural.updates import ADAM, ADAMAX, BETA1, BETA2, EPSILON, SGD, add_up_rows, update
from crfkit.neural.layers.linear import array_of
from crfkit.neural.ragged import Indices
from crfkit.neural.settings import NeuralSettings
from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.storage.state import State

RULES = {"adam": ADAM, "adamax": ADAMAX, "sgd": SGD}


class Gradient(NamedTuple):
    values: Tensor
    rows: Tensor | None  # distinct; None for all


class StepFactors(NamedTuple):
    clip: float  # of the gradient
    decay: float  # of the weights
    rate: float
    bias_correction: float  # of Adam's second moment, which starts at zero


class Optimizer:
    """A row that a sparse gradient does not name is left alone, its moments included."""

    def __init__(self, parameters: Mapping[str, nn.Parameter], rates: Mapping[str, float], settings: NeuralSettings):
        self.parameters = parameters
        self.rates = rates
        self.settings = settings
        self.means = {name: torch.zeros_like(parameter) for name, parameter in parameters.items()}
        self.scales = {name: torch.zeros_like(parameter) for name, parameter in parameters.items()}
        self.steps = 0
        self._slots: dict[str, Indices] = {}  # scratch for add_up_rows

    @torch.no_grad()
    def step(self, factor: float) -> bool:
        """Apply the gradients at `factor` times each rate. If they are not finite, return False instead."""
        used = [name for name, parameter in self.parameters.items() if parameter.grad is not None]
        gradients = {name: self._take_gradient(name) for name in used}
        flat = (gradient.values.flatten() for gradient in gradients.values())
        norm = math.sqrt(sum(values @ values for values in flat))
        if not math.isfinite(norm):
            return False
        self.steps += 1
        clip = self.settings.clip / norm if 0 < self.settings.clip < norm else 1.0
        for name, gradient in gradients.items():
            self._update(name, gradient, clip, self.rates[name] * factor)
        return True

    def _take_gradient(self, name: str) -> Gradient:
        parameter = self.parameters[name]
        gradient = parameter.grad
        parameter.grad = None
        assert gradient is not None
        if not gradient.is_sparse:
            return Gradient(gradient, None)
        if gradient.sparse_dim() > 1:  # single numbers and not rows, as from `gather`
            return Gradient(gradient.to_dense(), None)
        if not _can_use_kernels(parameter) or parameter.ndim != 2:
            gradient = gradient.coalesce()
            return Gradient(gradient.values(), gradient.indices()[0])
        if name not in self._slots:
            self._slots[name] = np.full(len(parameter), -1)
        rows = gradient._indices()[0].contiguous().numpy()
        values = array_of(gradient._values())
        distinct = np.empty_like(rows)
        sums = np.empty_like(values)
        count = add_up_rows(rows, values, self._slots[name], distinct, sums)
        return Gradient(torch.from_numpy(sums[:count]), torch.from_numpy(distinct[:count]))

    def _update(self, name: str, gradient: Gradient, clip: float, rate: float) -> None:
        weights = self.parameters[name]
        decays = gradient.rows is None and weights.ndim > 1
        decay = 1 - rate * self.settings.weight_decay if decays else 1.0
        factors = StepFactors(clip, decay, rate / (1 - BETA1**self.steps), 1 / (1 - BETA2**self.steps))
        apply = _fused_update if _can_use_kernels(weights) else _plain_update
        apply(RULES[self.settings.optimizer], gradient, (weights, self.means[name], self.scales[name]), factors)

    def state(self) -> State:
        state = State({"steps": self.steps})
        return state.put("means", tensors_to_state(self.means)).put("scales", tensors_to_state(self.scales))

    def restore(self, state: State) -> None:
        self.steps = state.values["steps"]
        fill(self.means, tensors_of(state.part("means")))
        fill(self.scales, tensors_of(state.part("scales")))


def rate_factor(settings: NeuralSettings, step: int, steps_per_epoch: int) -> float:
    """The fraction of the highest rate at an update, counted from 0."""
    total = settings.epochs * steps_per_epoch
    warmup_steps = int(settings.warmup * total)
    if step < warmup_steps:
        return (step + 1) / warmup_steps
    if settings.schedule == "linear":
        return (total - step) / (total - warmup_steps)
    return settings.rate_decay ** (step // steps_per_epoch) if settings.schedule == "exponential" else 1.0


def _can_use_kernels(parameter: Tensor) -> bool:
    return parameter.is_cpu and parameter.dtype == torch.float32 and parameter.is_contiguous()


def _fused_update(rule: int, gradient: Gradient, tensors: Sequence[Tensor], factors: StepFactors) -> None:
    values = array_of(gradient.values)
    flat = (tensor.detach().numpy().reshape(-1) for tensor in tensors)
    if gradient.rows is None:
        update(rule, np.zeros(1, np.int64), values.reshape(1, -1), *flat, *factors)
    else:
        update(rule, gradient.rows.numpy(), values.reshape(-1, math.prod(values.shape[1:])), *flat, *factors)


def _plain_update(rule: int, gradient: Gradient, tensors: Sequence[Tensor], factors: StepFactors) -> None:
    """The same in torch's operations, for any device."""
    rows = gradient.rows
    values = gradient.values * factors.clip
    weights, mean, scale = parts = tensors if rows is None else [tensor[rows] for tensor in tensors]
    step = mean.lerp_(values, 1 - BETA1)
    if rule == ADAM:
        step = mean / (scale.lerp_(values.square_(), 1 - BETA2) * factors.bias_correction).sqrt_().add_(EPSILON)
    elif rule == ADAMAX:
        step = mean / torch.maximum(scale * BETA2, values.abs_().add_(EPSILON), out=scale)
    weights.mul_(factors.decay).sub_(step, alpha=factors.rate)
    if rows is not None:
        for tensor, part in zip(tensors, parts, strict=True):
            tensor[rows] = part
