"""The CRF layer on the lattice's kernels, for CPU tensors. A table is (tags + 2, tags): transitions, start, end."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.data.candidates import Candidates
from crfkit.errors import CrfkitError
from crfkit.lattice import Lattice, Loss, Transitions
from crfkit.neural.chain import likelihood
from crfkit.neural.chain.arguments import IGNORED, bad_tag
from crfkit.neural.chain.likelihood import FlatBatch
from crfkit.neural.chain.plain_path import PaddedBatch, differentiable_gradients
from crfkit.neural.runtime import needs_torch_operations

Array = NDArray[Any]


def can_use_kernels(emissions: Tensor, table: Tensor) -> bool:
    return emissions.is_cpu and torch.float64 not in (emissions.dtype, table.dtype) and not needs_torch_operations()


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
    """Converts between padded arrays and the unmasked tokens of one sequence after another."""

    def __init__(self, mask: Tensor, batch_first: bool) -> None:
        kept = mask.numpy(force=True)
        self.shape = kept.shape
        self.lengths = kept.sum(axis=int(batch_first))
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


def padded_lattice(batch: PaddedBatch) -> tuple[Lattice, Packing]:
    packing = Packing(batch.mask, batch.batch_first)
    return lattice(packing.pack(as_array(batch.emissions)), batch.table, None, packing.lengths, None), packing


def best_tags(batch: PaddedBatch) -> Tensor:
    scores, packing = padded_lattice(batch)
    return torch.from_numpy(packing.unpack(scores.best_path(), IGNORED)).long()


def marginals(batch: PaddedBatch) -> Tensor:
    scores, packing = padded_lattice(batch)
    return torch.from_numpy(packing.unpack(scores.marginals(), 0))


def log_likelihood(batch: PaddedBatch, tags: Tensor, may_overflow: bool) -> Tensor:
    if torch.compiler.is_compiling():
        return _log_likelihood_op(batch.emissions, batch.table, tags, batch.mask, batch.batch_first, may_overflow)
    gold = _Gold.from_padded(tags, batch.mask, batch.table.shape[1], batch.batch_first, may_overflow)
    return _LogLikelihood.apply(batch.emissions, batch.table, None, gold)


def flat_log_likelihood(emissions: Tensor, table: Tensor, edges: Tensor | None, flat: FlatBatch) -> Tensor:
    return _LogLikelihood.apply(emissions, table, edges, _Gold(flat, None, may_overflow=False))


class _Gold(NamedTuple):
    """A batch's labels, and all else that its loss depends on besides the scores."""

    flat: FlatBatch
    packing: Packing | None
    may_overflow: bool

    @classmethod
    def from_padded(cls, tags: Tensor, mask: Tensor, num_tags: int, batch_first: bool, may_overflow: bool) -> "_Gold":
        packing = Packing(mask, batch_first)
        packed = packing.pack(tags.numpy())
        if packed.ndim == 2:
            tokens, labels = packed.nonzero()
            gold = Candidates(tokens.searchsorted(np.arange(len(packed) + 1)), labels.astype(np.int32))
        elif len(packed) and not 0 <= packed.min() <= packed.max() < num_tags:
            raise bad_tag(packed.min() if packed.min() < 0 else packed.max(), num_tags)
        else:
            gold = Candidates.from_path(packed.astype(np.int32))
        return cls(FlatBatch(packing.lengths, gold, None), packing, may_overflow)

    def loss(self, emissions: Tensor, table: Tensor, edges: Tensor | None, weights: Array | None = None) -> Loss:
        scores = self.packing.pack(as_array(emissions)) if self.packing else as_array(emissions)
        try:
            return lattice(scores, table, edges, self.flat.lengths, self.flat.candidates).loss(self.flat.gold, weights)
        except CrfkitError:
            if not self.may_overflow or np.isfinite(scores).all():
                raise
        # Gradients of NaN make GradScaler skip the step.
        values = np.full(len(self.flat.lengths), np.nan)
        return Loss(values, np.full_like(scores, np.nan), np.full(table.shape, np.nan), None)

    def gradients(self, loss: Loss) -> tuple[Tensor, Tensor, Tensor | None]:
        return (
            torch.from_numpy(self.packing.unpack(loss.emissions, 0) if self.packing else loss.emissions),
            torch.from_numpy(loss.transitions.astype(np.float32)),
            None if loss.edges is None else torch.from_numpy(loss.edges),
        )

    def plain_log_likelihood(self, emissions: Tensor, table: Tensor, edges: Tensor | None) -> Tensor:
        tokens = emissions.flatten(0, -2)
        if self.packing and self.packing.rows is not None:
            tokens = tokens[torch.from_numpy(self.packing.rows)]
        return likelihood.flat_log_likelihood(tokens, table, edges, self.flat)


class _LogLikelihood(torch.autograd.Function):
    """The forward pass finds the gradients too, on the guess that all sequences will weigh the same."""

    @staticmethod
    def forward(context: Any, emissions: Tensor, table: Tensor, edges: Tensor | None, gold: _Gold) -> Tensor:
        loss = gold.loss(emissions, table, edges)
        context.save_for_backward(emissions, table, edges, *gold.gradients(loss))
        context.gold = gold
        return _log_likelihoods(loss)

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        gold = context.gold
        emissions, table, edges, *gradients = context.saved_tensors
        if torch.is_grad_enabled():
            return *differentiable_gradients(gold.plain_log_likelihood, (emissions, table, edges), upstream), None
        weights = -as_array(upstream)
        if len(weights) and (weights == weights[0]).all():
            return *(None if gradient is None else gradient * float(weights[0]) for gradient in gradients), None
        return *gold.gradients(gold.loss(emissions, table, edges, weights)), None


def _log_likelihoods(loss: Loss) -> Tensor:
    return torch.from_numpy(np.subtract(0, loss.values, dtype=np.float32))


# torch.compile sees the kernels as these two operators. Eager calls go round them, which saves their dispatch.


@torch.library.custom_op("crfkit::log_likelihood", mutates_args=())
def _log_likelihood_op(
    emissions: Tensor, table: Tensor, tags: Tensor, mask: Tensor, batch_first: bool, may_overflow: bool
) -> Tensor:
    gold = _Gold.from_padded(tags, mask, table.shape[1], batch_first, may_overflow)
    return _log_likelihoods(gold.loss(emissions, table, None))


@torch.library.custom_op("crfkit::log_likelihood_backward", mutates_args=())
def _backward_op(
    upstream: Tensor,
    emissions: Tensor,
    table: Tensor,
    tags: Tensor,
    mask: Tensor,
    batch_first: bool,
    may_overflow: bool,
) -> tuple[Tensor, Tensor]:
    gold = _Gold.from_padded(tags, mask, table.shape[1], batch_first, may_overflow)
    return gold.gradients(gold.loss(emissions, table, None, -as_array(upstream)))[:2]


@_log_likelihood_op.register_fake
def _(emissions: Tensor, table: Tensor, tags: Tensor, mask: Tensor, batch_first: bool, may_overflow: bool) -> Tensor:
    return emissions.new_empty(emissions.shape[0 if batch_first else 1], dtype=torch.float32)


@_backward_op.register_fake
def _(upstream: Tensor, emissions: Tensor, table: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    return emissions.new_empty(emissions.shape, dtype=torch.float32), table.new_empty(table.shape, dtype=torch.float32)


def _save_inputs(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:4])
    ctx.options = inputs[4:]


def _differentiate(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
    return *_backward_op(upstream, *context.saved_tensors, *context.options), None, None, None, None


_log_likelihood_op.register_autograd(_differentiate, setup_context=_save_inputs)
