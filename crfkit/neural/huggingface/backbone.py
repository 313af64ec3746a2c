"""Runs a transformers model: all of it, its lower layers alone, or the upper ones from the lower ones' output."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from crfkit.errors import CrfkitError
from crfkit.neural.layers.dropout import Dropout
from crfkit.neural.layers.linear import Linear

# What the running call asks of the lower layers. Each thread has its own, so that threads can share a model.
_stop_at_split: ContextVar[bool] = ContextVar("stop_at_split", default=False)
_lower_output: ContextVar[Any] = ContextVar("lower_output", default=None)


class _SplitReached(Exception):
    """Carries the lower layers' output out of the model's forward."""


class Backbone(nn.Module):
    """Architectures differ in masks and positions, so the model's own forward always runs, and layers are skipped."""

    def __init__(self, model: Any, tune_layers: int, layers: int) -> None:
        super().__init__()
        self.model = model
        self.tune_layers = tune_layers
        self.layers = layers
        depth = model.config.num_hidden_layers
        lists = (module for module in model.modules() if isinstance(module, nn.ModuleList) and len(module) == depth)
        self.stack: list[Any] = list(next(lists, ()))
        if tune_layers > len(self.stack) or layers > depth:
            raise CrfkitError(
                f"the encoder has {depth} layers, {len(self.stack)} of them separate; "
                f"ask for no more (got {tune_layers} to tune and {layers} to average), or tune all with -1"
            )
        self.tuned = [model] if tune_layers < 0 else self.stack[len(self.stack) - tune_layers :]
        model.requires_grad_(False)
        for module in self.tuned:
            module.requires_grad_(True)
        model.get_input_embeddings().sparse = True
        self.lower_depth = 0  # the number of frozen layers whose output can be computed once
        self._returns_tuple = False

    def train(self, mode: bool = True) -> "Backbone":
        """Frozen layers have no dropout."""
        super().train(False)
        for module in self.tuned:
            module.train(mode)
        return self

    def use_crfkit_layers(self, bfloat16: bool) -> None:
        """Swap in crfkit's linear and dropout layers. With `bfloat16`, frozen matrices are kept in that type."""
        for parent in list(self.model.modules()):
            for name, module in parent.named_children():
                if type(module) is nn.Dropout:
                    setattr(parent, name, Dropout(module.p))
                elif type(module) is nn.Linear:
                    setattr(parent, name, _as_crfkit_linear(module, bfloat16))
        self.train(self.training)

    def forward(self, ids: Tensor, mask: Tensor, lower: Tensor | None = None) -> Tensor:
        """(windows, pieces, size). Given the output of the `lower` layers, they do not run."""
        before = _lower_output.set((lower,) if self._returns_tuple and lower is not None else lower)
        try:
            output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=self.layers > 1)
        finally:
            _lower_output.reset(before)
        return torch.stack(output.hidden_states[-self.layers :]).mean(0) if self.layers > 1 else output[0]

    def lower(self, ids: Tensor, mask: Tensor) -> Tensor:
        output = self._run_lower(ids, mask)
        return output[0] if self._returns_tuple else output

    def _run_lower(self, ids: Tensor, mask: Tensor) -> Any:
        before = _stop_at_split.set(True)
        try:
            self.model(input_ids=ids, attention_mask=mask)
        except _SplitReached as reached:
            return reached.args[0]
        finally:
            _stop_at_split.reset(before)
        raise CrfkitError("the encoder never ran its lower layers; tune all of them with -1")

    def split(self, depth: int) -> None:
        """Make the first `depth` layers the lower ones."""
        self.lower_depth = depth
        for number, layer in enumerate(self.stack[:depth], 1):
            layer.forward = partial(_lower_layer, layer.forward, number == depth)
        if depth:
            with torch.no_grad():
                self._returns_tuple = not isinstance(self._run_lower(*_trial_input()), Tensor)

    @torch.no_grad()
    def split_if_exact(self) -> None:
        """Split below the tuned layers, unless a trial shows that layers hand on more than their output, as T5's do."""
        if self.tune_layers <= 0:
            return
        ids, mask = _trial_input()
        whole = self(ids, mask)
        try:
            self.split(len(self.stack) - max(self.tune_layers, self.layers - 1))
            is_exact = self.lower_depth and torch.allclose(self(ids, mask, self.lower(ids, mask)), whole, atol=1e-4)
        except (IndexError, RuntimeError, TypeError, ValueError):
            is_exact = False
        if not is_exact:
            self.lower_depth = 0


def _as_crfkit_linear(original: nn.Linear, bfloat16: bool) -> Linear:
    linear = Linear(original.in_features, original.out_features, device="meta")
    linear.weight = original.weight
    linear.bias = original.bias
    if bfloat16 and not linear.weight.requires_grad:
        linear.weight.data = linear.weight.data.bfloat16()
    return linear


def _lower_layer(forward: Callable[..., Any], is_last: bool, *arguments: Any, **keywords: Any) -> Any:
    if (known := _lower_output.get()) is not None:
        return known
    output = forward(*arguments, **keywords)
    if is_last and _stop_at_split.get():
        raise _SplitReached(output)
    return output


def _trial_input() -> tuple[Tensor, Tensor]:
    """Two windows, one of them padded."""
    return torch.arange(8).view(2, 4), torch.tensor([[1, 1, 1, 1], [1, 1, 1, 0]])
