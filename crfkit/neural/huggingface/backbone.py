"""Running a transformers model: in whole, up to one of its layers, or on from that layer."""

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
_stopping: ContextVar[bool] = ContextVar("stopping", default=False)
_known: ContextVar[Any] = ContextVar("known", default=None)


class _Reached(Exception):
    """Carries the lower layers' output out of the model's forward."""


class Backbone(nn.Module):
    """Architectures differ in masks and positions, so the model's own forward always runs, and layers are skipped."""

    def __init__(self, model: Any, tune_layers: int, layers: int) -> None:
        super().__init__()
        self.model, self.tune_layers, self.layers = model, tune_layers, layers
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
        self.lower_depth, self._in_tuple = 0, False  # the layers whose output can be computed once

    def train(self, mode: bool = True) -> "Backbone":
        """Frozen layers have no dropout."""
        super().train(False)
        for module in self.tuned:
            module.train(mode)
        return self

    def use_own_kernels(self, bfloat16: bool) -> None:
        """With `bfloat16`, frozen matrices are kept in that type."""
        for parent in list(self.model.modules()):
            for name, module in parent.named_children():
                if type(module) is nn.Dropout:
                    setattr(parent, name, Dropout(module.p))
                elif type(module) is nn.Linear:
                    setattr(parent, name, _own_linear(module, bfloat16))
        self.train(self.training)

    def forward(self, ids: Tensor, mask: Tensor, lower: Tensor | None = None) -> Tensor:
        """(windows, pieces, size). Given the output of the `lower` layers, they do not run."""
        asked = _known.set((lower,) if self._in_tuple and lower is not None else lower)
        try:
            output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=self.layers > 1)
        finally:
            _known.reset(asked)
        return torch.stack(output.hidden_states[-self.layers :]).mean(0) if self.layers > 1 else output[0]

    def lower(self, ids: Tensor, mask: Tensor) -> Tensor:
        output = self._lower_output(ids, mask)
        return output[0] if self._in_tuple else output

    def _lower_output(self, ids: Tensor, mask: Tensor) -> Any:
        asked = _stopping.set(True)
        try:
            self.model(input_ids=ids, attention_mask=mask)
        except _Reached as reached:
            return reached.args[0]
        finally:
            _stopping.reset(asked)
        raise CrfkitError("the encoder never ran its lower layers; tune all of them with -1")

    def split(self, depth: int) -> None:
        """Make the first `depth` layers the lower ones."""
        self.lower_depth = depth
        for number, layer in enumerate(self.stack[:depth], 1):
            layer.forward = partial(_lower_layer, layer.forward, number == depth)
        if depth:
            with torch.no_grad():
                self._in_tuple = not isinstance(self._lower_output(*_trial_input()), Tensor)

    @torch.no_grad()
    def split_if_sound(self) -> None:
        """Split below the tuned layers, unless a trial shows that layers hand on more than their output, as T5's do."""
        if self.tune_layers <= 0:
            return
        ids, mask = _trial_input()
        whole = self(ids, mask)
        try:
            self.split(len(self.stack) - max(self.tune_layers, self.layers - 1))
            sound = self.lower_depth and torch.allclose(self(ids, mask, self.lower(ids, mask)), whole, atol=1e-4)
        except (IndexError, RuntimeError, TypeError, ValueError):
            sound = False
        if not sound:
            self.lower_depth = 0


def _own_linear(theirs: nn.Linear, bfloat16: bool) -> Linear:
    own = Linear(theirs.in_features, theirs.out_features, device="meta")
    own.weight, own.bias = theirs.weight, theirs.bias
    if bfloat16 and not own.weight.requires_grad:
        own.weight.data = own.weight.data.bfloat16()
    return own


def _lower_layer(forward: Callable[..., Any], is_last: bool, *arguments: Any, **keywords: Any) -> Any:
    if (known := _known.get()) is not None:
        return known
    output = forward(*arguments, **keywords)
    if is_last and _stopping.get():
        raise _Reached(output)
    return output


def _trial_input() -> tuple[Tensor, Tensor]:
    """Two windows, one of them padded."""
    return torch.arange(8).view(2, 4), torch.tensor([[1, 1, 1, 1], [1, 1, 1, 0]])
