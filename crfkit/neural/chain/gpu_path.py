"""The CRF layer on the fused Triton kernels. It has the functions of `plain_path`, and never waits for the GPU."""

from typing import Any

import torch
from torch import Tensor

from crfkit.errors import CrfkitError
from crfkit.neural.chain import plain_path
from crfkit.neural.chain.arguments import IGNORED
from crfkit.neural.chain.plain_path import PaddedBatch


def score(batch: PaddedBatch, tags: Tensor | None, class_weights: Tensor | None = None) -> tuple[Tensor, Tensor]:
    edges = None if batch.edges is None else batch.edges.float()
    scores = batch.emissions.float(), batch.table.float(), edges
    tags = None if tags is None else tags.long()
    values, faults, *_ = _score_op(*scores, batch.mask, tags, class_weights, batch.batch_first)
    return values, faults


def marginals(batch: PaddedBatch) -> tuple[Tensor, Tensor]:
    _, faults, probabilities, _, _ = _forward_backward(batch, None, None, with_table_gradient=False)
    is_faulty = batch.mask & batch.time_first(faults[None] != 0)
    return probabilities.masked_fill_(is_faulty[:, :, None], torch.nan), faults


def best_tags(batch: PaddedBatch) -> tuple[Tensor, Tensor]:
    from crfkit.kernels.gpu.viterbi import viterbi

    length, sequences, labels = batch.time_first(batch.emissions).shape
    new = batch.emissions.new_empty
    rows = new((sequences, length), dtype=torch.int64)
    backpointers = new((sequences, length, labels), dtype=torch.int16)
    tags = rows.new_full(batch.mask.shape, IGNORED)
    faults = new(sequences, dtype=torch.int32)
    _launch(viterbi, batch, rows, backpointers, tags, faults)
    return tags, faults


def _forward_backward(
    batch: PaddedBatch, tags: Tensor | None, class_weights: Tensor | None, with_table_gradient: bool
) -> tuple[Tensor, Tensor, Tensor, Any, Any]:
    """The values, the faults, and each sequence's gradients of the emissions, the table and the edges."""
    from crfkit.kernels.gpu.forward_backward import forward_backward

    length, sequences, labels = batch.time_first(batch.emissions).shape
    inputs = (None if tensor is None else tensor.contiguous() for tensor in (batch.edges, tags, class_weights))
    alphas = batch.emissions.new_empty((sequences, length, labels), dtype=torch.float32)
    scratch = alphas.new_empty((sequences, length), dtype=torch.int64), alphas, alphas.new_empty(sequences, length)
    outputs = (
        alphas.new_empty(sequences, dtype=torch.float64),
        alphas.new_empty(sequences, dtype=torch.int32),
        alphas.new_zeros(batch.emissions.shape),
        alphas.new_zeros(sequences, labels + 2, labels) if with_table_gradient else None,
        None if batch.edges is None else alphas.new_zeros(batch.edges.shape),
    )
    _launch(forward_backward, batch, *inputs, *scratch, *outputs)
    return outputs


def _launch(kernel: Any, batch: PaddedBatch, *arguments: Tensor | None) -> None:
    from crfkit.kernels.gpu.tiles import launch_options

    length, sequences, labels = batch.time_first(batch.emissions).shape
    inputs = batch.emissions.float().contiguous(), batch.mask.contiguous(), batch.table.float().contiguous()
    steps = (length, 1) if batch.batch_first else (1, sequences)
    for tensor in (*inputs, *arguments):
        if tensor is not None and tensor.device != batch.emissions.device:  # the kernel would read a stray address
            raise CrfkitError(
                f"the emissions are on {batch.emissions.device}, but the layer, tags or mask on {tensor.device}; "
                "move them all to one device"
            )
    with torch.cuda.device_of(batch.emissions):  # Triton launches on the current device, wherever the tensors are
        kernel[(sequences,)](*inputs, *arguments, length, *steps, **launch_options(labels))


@torch.library.custom_op("crfkit::score", mutates_args=())
def _score_op(
    emissions: Tensor,
    table: Tensor,
    edges: Tensor | None,
    mask: Tensor,
    tags: Tensor | None,
    class_weights: Tensor | None,
    batch_first: bool,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """An operator, so that torch.compile takes it whole. It cannot return None, so an empty tensor stands for that."""
    batch = PaddedBatch(emissions, mask, table, batch_first, edges)
    values, faults, d_emissions, d_table, d_edges = _forward_backward(batch, tags, class_weights, True)
    return values, faults, d_emissions, d_table, table.new_empty(0) if d_edges is None else d_edges


@_score_op.register_fake
def _(
    emissions: Tensor,
    table: Tensor,
    edges: Tensor | None,
    mask: Tensor,
    tags: Tensor | None,
    class_weights: Tensor | None,
    batch_first: bool,
) -> tuple[Tensor, ...]:
    sequences = emissions.shape[0 if batch_first else 1]
    return (
        table.new_empty(sequences, dtype=torch.float64),
        table.new_empty(sequences, dtype=torch.int32),
        table.new_empty(emissions.shape),
        table.new_empty(sequences, *table.shape),
        table.new_empty(0 if edges is None else edges.shape),
    )


def _save_for_backward(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    *tensors, ctx.batch_first = inputs
    ctx.save_for_backward(*tensors, *output[2:])
    ctx.mark_non_differentiable(*output[1:])
    ctx.set_materialize_grads(False)


def _backward(context: Any, upstream: Tensor | None, *_: Tensor | None) -> tuple[Tensor | None, ...]:
    emissions, table, edges, mask, tags, class_weights, d_emissions, d_table, d_edges = context.saved_tensors
    if upstream is None:
        return (None,) * 7

    def compute(emissions: Tensor, table: Tensor, edges: Tensor | None) -> Tensor:
        return plain_path.score(PaddedBatch(emissions, mask, table, context.batch_first, edges), tags, class_weights)[0]

    if torch.is_grad_enabled():
        gradients = plain_path.differentiable_gradients(compute, (emissions, table, edges), upstream)
    else:
        by_sequence = upstream.float()[:, None, None]
        by_position = by_sequence if context.batch_first else by_sequence.transpose(0, 1)
        # torch's sum adds in a fixed order, where atomic additions in the kernel would not.
        gradients = [d_emissions * by_position, (d_table * by_sequence).sum(0), None]
        if edges is not None:
            gradients[2] = d_edges * by_position[..., None]
    return *gradients, None, None, None, None


_score_op.register_autograd(_backward, setup_context=_save_for_backward)
