"""The CRF layer on the lattice's kernels, for CPU tensors. A table is (tags + 2, tags): moves, start, end."""

from itertools import compress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.data.candidates import Candidates
from crfkit.lattice import Lattice, Loss, Transitions
from crfkit.neural import crf_torch as crf_portable
from crfkit.neural.crf_checks import bad_tag
from crfkit.neural.crf_torch import FlatBatch

Array = NDArray[Any]


def serves(emissions: Tensor, table: Tensor) -> bool:
    """The kernels take float32, and are opaque to torch.func."""
    return (
        emissions.is_cpu
        and torch.float64 not in (emissions.dtype, table.dtype)
        and not torch._C._are_functorch_transforms_active()
    )


def as_array(scores: Tensor) -> Array:
    return scores.float().numpy(force=True)


def lattice(
    emissions: Array, table: Tensor, edges: Tensor | None, lengths: Array, candidates: Candidates | None
) -> Lattice:
    scores = as_array(table)
    return Lattice(
        emissions,
        lengths=lengths,
        transitions=Transitions(scores[:-2], scores[-2], scores[-1]),
        candidates=candidates,
        edges=None if edges is None else as_array(edges),
        threads=torch.get_num_threads(),
    )


class Packing:
    """Between padded arrays and the unmasked tokens of one sequence after another."""

    def __init__(self, mask: Tensor, batch_first: bool) -> None:
        kept = mask.numpy(force=True)
        self.shape, self.lengths = kept.shape, kept.sum(axis=int(batch_first))
        self.rows: Array | None = None  # where each token is among the padded positions, unless all are in place
        if not batch_first:
            self.rows = np.arange(kept.size).reshape(kept.shape).T[kept.T]
        elif not kept.all():
            self.rows = np.flatnonzero(kept)

    def pack(self, padded: Array) -> Array:
        flat = padded.reshape(-1, *padded.shape[2:])
        return flat if self.rows is None else flat.take(self.rows, axis=0)

    def unpack(self, packed: Array, fill: int) -> Array:
        if self.rows is None:
            return packed.reshape(*self.shape, *packed.shape[1:])
        padded = np.full((*self.shape, *packed.shape[1:]), fill, packed.dtype)
        padded.reshape(-1, *packed.shape[1:])[self.rows] = packed
        return padded


def log_likelihood(emissions: Tensor, tags: Tensor, mask: Tensor, table: Tensor, batch_first: bool) -> Tensor:
    if torch.compiler.is_compiling() or torch.jit.is_tracing():
        return _log_likelihood_op(emissions, tags, mask, table, batch_first)
    return _LogLikelihood.apply(emissions, table, None, *_flatten(tags, mask, table.shape[1], batch_first))


def flat_log_likelihood(emissions: Tensor, table: Tensor, edges: Tensor | None, batch: FlatBatch) -> Tensor:
    return _LogLikelihood.apply(emissions, table, edges, batch, None)


class _LogLikelihood(torch.autograd.Function):
    """The forward pass finds the gradients too, on the guess that all sequences will weigh the same."""

    @staticmethod
    def forward(
        context: Any, emissions: Tensor, table: Tensor, edges: Tensor | None, batch: FlatBatch, packing: Packing | None
    ) -> Tensor:
        loss = _loss(emissions, table, edges, batch, packing)
        context.save_for_backward(emissions, table, edges, *_gradients(loss, packing))
        context.batch, context.packing = batch, packing
        return _values(loss)

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        saved = context.saved_tensors
        scores, gradients = saved[:3], saved[3:]
        if torch.is_grad_enabled():
            return *_differentiable_gradients(scores, context.batch, context.packing, upstream), None, None
        weights = -as_array(upstream)
        if len(weights) and (weights == weights[0]).all():
            return *(None if own is None else own * float(weights[0]) for own in gradients), None, None
        emissions, table, edges = scores
        loss = _loss(emissions, table, edges, context.batch, context.packing, weights)
        return *_gradients(loss, context.packing), None, None


def _flatten(tags: Tensor, mask: Tensor, num_tags: int, batch_first: bool) -> tuple[FlatBatch, Packing]:
    packing = Packing(mask, batch_first)
    own = packing.pack(tags.numpy())
    if own.ndim == 2:
        tokens, labels = own.nonzero()
        gold = Candidates(tokens.searchsorted(np.arange(len(own) + 1)), labels.astype(np.int32))
    elif len(own) and not 0 <= own.min() <= own.max() < num_tags:
        raise bad_tag(own.min() if own.min() < 0 else own.max(), num_tags)
    else:
        gold = Candidates.from_path(own.astype(np.int32))
    return FlatBatch(packing.lengths, gold, None), packing


def _loss(
    emissions: Tensor,
    table: Tensor,
    edges: Tensor | None,
    batch: FlatBatch,
    packing: Packing | None,
    weights: Array | None = None,
) -> Loss:
    scores = packing.pack(as_array(emissions)) if packing else as_array(emissions)
    return lattice(scores, table, edges, batch.lengths, batch.candidates).loss(batch.gold, weights)


def _values(loss: Loss) -> Tensor:
    return torch.from_numpy(np.subtract(0, loss.values, dtype=np.float32))


def _gradients(loss: Loss, packing: Packing | None) -> tuple[Tensor, Tensor, Tensor | None]:
    return (
        torch.from_numpy(packing.unpack(loss.emissions, 0) if packing else loss.emissions),
        torch.from_numpy(loss.transitions.astype(np.float32)),
        None if loss.edges is None else torch.from_numpy(loss.edges),
    )


def _differentiable_gradients(
    scores: tuple[Any, ...], batch: FlatBatch, packing: Packing | None, upstream: Tensor
) -> list[Tensor | None]:
    """For `create_graph=True`, as in gradient penalties and meta-learning."""
    # Views, so that only the way through this layer counts when one input was computed from another.
    inputs: list[Any] = [None if own is None else own.view_as(own) for own in scores]
    emissions, table, edges = inputs
    flat = emissions.flatten(0, -2)
    if packing and packing.rows is not None:
        flat = flat[torch.from_numpy(packing.rows)]
    values = crf_portable.flat_log_likelihood(flat, table, edges, batch)
    wanted = [own is not None and own.requires_grad for own in inputs]
    found = iter(torch.autograd.grad(values, list(compress(inputs, wanted)), upstream, create_graph=True))
    return [next(found) if own else None for own in wanted]


# torch.compile sees the kernels as these two operators. Eager calls go round them, which saves their dispatch.


@torch.library.custom_op("crfkit::log_likelihood", mutates_args=())
def _log_likelihood_op(emissions: Tensor, tags: Tensor, mask: Tensor, table: Tensor, batch_first: bool) -> Tensor:
    return _values(_loss(emissions, table, None, *_flatten(tags, mask, table.shape[1], batch_first)))


@torch.library.custom_op("crfkit::log_likelihood_backward", mutates_args=())
def _backward_op(
    emissions: Tensor, tags: Tensor, mask: Tensor, table: Tensor, batch_first: bool, upstream: Tensor
) -> tuple[Tensor, Tensor]:
    batch, packing = _flatten(tags, mask, table.shape[1], batch_first)
    return _gradients(_loss(emissions, table, None, batch, packing, -as_array(upstream)), packing)[:2]


@_log_likelihood_op.register_fake
def _(emissions: Tensor, tags: Tensor, mask: Tensor, table: Tensor, batch_first: bool) -> Tensor:
    return emissions.new_empty(emissions.shape[0 if batch_first else 1], dtype=torch.float32)


@_backward_op.register_fake
def _(
    emissions: Tensor, tags: Tensor, mask: Tensor, table: Tensor, batch_first: bool, upstream: Tensor
) -> tuple[Tensor, Tensor]:
    return emissions.new_empty(emissions.shape, dtype=torch.float32), table.new_empty(table.shape, dtype=torch.float32)


def _save_inputs(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:4])
    ctx.batch_first = inputs[4]


def _differentiate(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
    emissions, table = _backward_op(*context.saved_tensors, context.batch_first, upstream)
    return emissions, None, None, table, None


_log_likelihood_op.register_autograd(_differentiate, setup_context=_save_inputs)
