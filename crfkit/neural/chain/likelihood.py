"""The log-likelihood on the GPU kernels or on the plain torch path: partial labels, overflow and unpadded batches."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.data.candidates import Candidates
from crfkit.errors import CrfkitError
from crfkit.kernels.gpu.conventions import Fault
from crfkit.neural.chain.arguments import bad_tag
from crfkit.neural.chain.plain_path import PaddedBatch, result_dtype, without_faulty
from crfkit.neural.chain.reporting import checked
from crfkit.neural.chain.selection import choose_path
from crfkit.neural.runtime import can_read, to_device


class FlatBatch(NamedTuple):
    """What belongs to emissions that lie end to end, with no padding."""

    lengths: NDArray[np.int64]
    gold: Candidates
    candidates: Candidates | None


def log_likelihood(
    batch: PaddedBatch, tags: Tensor, labels: int, class_weights: Tensor | None = None, may_overflow: bool = False
) -> Tensor:
    """(sequences,). `tags` are integers, or booleans shaped as the emissions."""
    if tags.dim() == 3:
        values, faults = _partial_log_likelihood(batch, tags, labels)
    else:
        if can_read(tags) and len(bad := tags[batch.mask & ((tags < 0) | (tags >= labels))]):
            raise bad_tag(int(bad[0]), labels)
        path = choose_path(batch, labels, "likelihood" if class_weights is None else "weighted likelihood")
        values, faults = path.score(batch, tags, class_weights)
    values = values.to(result_dtype(batch))
    if may_overflow:
        values, faults = _excuse_overflow(batch, values, faults)
    return checked(values, faults)


def flat_log_likelihood(emissions: Tensor, table: Tensor, edges: Tensor | None, flat: FlatBatch) -> Tensor:
    tokens, labels = emissions.shape
    if not flat.lengths.sum() == len(flat.gold) == tokens:
        raise CrfkitError(
            f"got {tokens} tokens' emissions, {flat.lengths.sum()} in lengths and {len(flat.gold)} labels"
        )
    mask = np.arange(flat.lengths.max(initial=0)) < flat.lengths[:, None]
    places = to_device(np.flatnonzero(mask), emissions.device)

    def pad(values: Tensor) -> Tensor:
        return values.new_zeros(mask.size, *values.shape[1:]).index_copy(0, places, values).unflatten(0, mask.shape)

    if flat.candidates is not None:
        emissions = emissions.masked_fill(to_device(~_allowed(flat.candidates, labels), emissions.device), -torch.inf)
    gold = flat.gold.labels.astype(np.int64) if flat.gold.is_path else _allowed(flat.gold, labels)
    padded_edges = None if edges is None else pad(edges)
    batch = PaddedBatch(pad(emissions), to_device(mask, emissions.device), table, True, padded_edges)
    return log_likelihood(batch, pad(to_device(gold, emissions.device)), labels)


def _partial_log_likelihood(batch: PaddedBatch, allowed: Tensor, labels: int) -> tuple[Tensor, Tensor]:
    """log Z of the paths that the labels allow, less log Z of all."""
    path = choose_path(batch, labels, "log Z")
    excluded = ~allowed & allowed.any(2, keepdim=True)
    log_z, faults = path.score(batch, None)
    gold, gold_faults = path.score(batch._replace(emissions=batch.emissions.masked_fill(excluded, -torch.inf)), None)
    faults = faults.maximum(gold_faults.clamp(max=Fault.ILLEGAL_GOLD.value))
    return without_faulty(gold - log_z, faults), faults


def _excuse_overflow(batch: PaddedBatch, values: Tensor, faults: Tensor) -> tuple[Tensor, Tensor]:
    """Where emissions overflowed, give NaN with a gradient of NaN, and no fault: GradScaler then skips the step."""
    emissions = batch.time_first(batch.emissions)
    is_infinite = (~emissions.isfinite().all(2) & batch.time_first(batch.mask)).any(0)
    overflowed = is_infinite & (faults != 0) & (faults != Fault.BAD_TAG.value)
    nan_if_overflowed = torch.zeros_like(values).masked_fill(overflowed, torch.nan)
    poisoned = emissions.sum((0, 2), dtype=values.dtype) * nan_if_overflowed
    return poisoned.where(overflowed, values), faults.masked_fill(overflowed, 0)


def _allowed(rows: Candidates, labels: int) -> NDArray[np.bool_]:
    """(tokens, labels). An empty row allows all."""
    if len(bad := rows.labels[(rows.labels < 0) | (rows.labels >= labels)]):
        raise bad_tag(bad[0], labels)
    counts = np.diff(rows.bounds)
    allowed = np.repeat(counts[:, None] == 0, labels, axis=1)
    allowed[np.repeat(np.arange(len(rows)), counts), rows.labels] = True
    return allowed
