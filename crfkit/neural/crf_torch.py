"""The CRF layer in torch operations alone: for other devices, for float64, and for higher derivatives.

Nothing here reads a value back from a device. There, a fault shows as a result that is not finite, or as torch's
own assertion on an index. A table is (tags + 2, tags): moves, start, end.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.data.candidates import Candidates
from crfkit.errors import CrfkitError
from crfkit.neural.crf_checks import IGNORED, bad_tag

# Stands for -inf, whose logsumexp has a gradient of NaN.
IMPOSSIBLE = -1e30
# A device spends its time on launches, not arithmetic. Multiplying neighbouring steps pairwise takes log(length)
# rounds instead of length, for `tags` times the work; it is used while a round has at most this many terms.
MOST_PAIRED_TERMS = 2**25


class FlatBatch(NamedTuple):
    lengths: NDArray[np.int64]
    gold: Candidates
    candidates: Candidates | None


class Chains(NamedTuple):
    """Each sequence's tokens come first. The padding after them holds zeros."""

    emissions: Tensor  # (batch, length, tags)
    mask: Tensor  # (batch, length)
    table: Tensor
    edges: Tensor | None  # (batch, length, tags, tags)


def log_likelihood(emissions: Tensor, tags: Tensor, mask: Tensor, table: Tensor, batch_first: bool) -> Tensor:
    chains, order = _compact(emissions, mask, table, batch_first)
    return _log_likelihood(chains, _reorder(tags, order, batch_first))


def flat_log_likelihood(emissions: Tensor, table: Tensor, edges: Tensor | None, batch: FlatBatch) -> Tensor:
    def send(array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(emissions.device, non_blocking=emissions.is_cuda)

    (tokens, size), lengths = emissions.shape, batch.lengths
    if not lengths.sum() == len(batch.gold) == tokens:
        raise CrfkitError(f"got emissions of {tokens} tokens, lengths of {lengths.sum()} and {len(batch.gold)} labels")
    if batch.candidates is not None:
        emissions = emissions.masked_fill(~send(_allowed(batch.candidates, size)), -torch.inf)
    positions = np.arange(lengths.max(initial=0))
    mask = positions < lengths[:, None]
    rows = send(((np.cumsum(lengths) - lengths)[:, None] + positions) * mask)
    gold = batch.gold.labels.astype(np.int64) if batch.gold.is_path else _allowed(batch.gold, size)
    chains = _chains(emissions[rows], send(mask), table, None if edges is None else edges[rows])
    return _log_likelihood(chains, send(gold)[rows])


def marginals(emissions: Tensor, mask: Tensor, table: Tensor, batch_first: bool, differentiable: bool) -> Tensor:
    """They are the gradient of log Z."""
    with torch.inference_mode(False), torch.enable_grad():
        scores = emissions.to(_precision(emissions, table), copy=True).requires_grad_()
        chains, _ = _compact(scores, mask.clone(), table.clone(), batch_first)
        log_z = _log_partition(chains)
        (shares,) = torch.autograd.grad(log_z.sum(), scores, create_graph=differentiable)
    legal = _check_legal(log_z).unsqueeze(int(batch_first))
    return shares.where(legal[..., None], torch.nan)


@torch.no_grad()
def best_tags(emissions: Tensor, mask: Tensor, table: Tensor, batch_first: bool) -> Tensor:
    chains, order = _compact(emissions, mask, table, batch_first)
    scores = chains.emissions - chains.emissions.amax(2, keepdim=True)
    best, stay, pointers = chains.table[-2] + scores[:, 0], torch.arange(table.shape[1], device=table.device), []
    lowest = chains.emissions.amax(2).amin(1)
    for t in range(1, scores.shape[1]):
        top = best.amax(1, keepdim=True)
        lowest, kept = lowest.minimum(top[:, 0]), chains.mask[:, t, None]
        moved, sources = ((best - top)[:, :, None] + chains.table[:-2]).max(1)
        best = torch.where(kept, moved + scores[:, t], best)
        pointers.append(torch.where(kept, sources, stay))
    top, last = (best + chains.table[-1]).max(1, keepdim=True)
    path = [last]
    for sources in reversed(pointers):
        path.append(sources.gather(1, path[-1]))
    legal = _check_legal(lowest.minimum(top[:, 0]).where(chains.mask[:, 0], 0))
    tags = torch.cat(path[::-1], 1).where(chains.mask & legal[:, None], IGNORED)[:, : order.shape[1]]
    tags = torch.empty_like(tags).scatter(1, order, tags)
    return tags if batch_first else tags.T


def _compact(emissions: Tensor, mask: Tensor, table: Tensor, batch_first: bool) -> tuple[Chains, Tensor]:
    """Close the mask's holes. Also return where each position came from."""
    order = (~(mask if batch_first else mask.T)).to(torch.uint8).argsort(dim=1, stable=True)
    return _chains(_reorder(emissions, order, batch_first), _reorder(mask, order, batch_first), table, None), order


def _reorder(values: Tensor, order: Tensor, batch_first: bool) -> Tensor:
    values = values if batch_first else values.transpose(0, 1)
    return values.gather(1, order if values.dim() == 2 else order[:, :, None].expand(values.shape))


def _chains(emissions: Tensor, mask: Tensor, table: Tensor, edges: Tensor | None) -> Chains:
    def usable(scores: Tensor) -> Tensor:
        return scores.to(_precision(emissions, table)).clamp(min=IMPOSSIBLE)

    emissions, mask = _not_empty(emissions), _not_empty(mask)
    if edges is not None:
        edges = usable(_not_empty(edges).where(mask[:, :, None, None], 0))
    return Chains(usable(emissions.where(mask[:, :, None], 0)), mask, usable(table), edges)


def _not_empty(values: Tensor) -> Tensor:
    """A batch of no length gets one position of padding, so that there is a first one."""
    return values if values.shape[1] else torch.cat([values, values.new_zeros(len(values), 1, *values.shape[2:])], 1)


def _log_likelihood(chains: Chains, tags: Tensor) -> Tensor:
    tags, log_z = _not_empty(tags), _log_partition(chains)
    if tags.dim() == 3:
        excluded = ~tags & (tags.any(2) & chains.mask)[:, :, None]
        gold = _log_partition(chains._replace(emissions=chains.emissions.masked_fill(excluded, IMPOSSIBLE)))
    else:
        gold = _path_score(chains, tags.long().where(chains.mask, 0))
    values = (gold - log_z).where(gold > IMPOSSIBLE / 2, -torch.inf).where(_check_legal(log_z), torch.nan)
    if _can_read(values) and values.isinf().any():
        raise CrfkitError("the gold labels are illegal: they take a forbidden transition or label")
    return values.to(chains.emissions.dtype)


def _path_score(chains: Chains, tags: Tensor) -> Tensor:
    emissions, mask, table, edges = chains
    size = table.shape[1]
    if _can_read(tags) and len(bad := tags[(tags < 0) | (tags >= size)]):
        raise bad_tag(int(bad[0]), size)
    moves = tags[:, :-1] * size + tags[:, 1:]
    steps = table.flatten()[moves]
    if edges is not None:
        steps = steps + edges[:, 1:].flatten(2).gather(2, moves[:, :, None])[:, :, 0]
    last = tags.gather(1, (mask.sum(1, keepdim=True) - 1).clamp(min=0))
    ends = (table[-2][tags[:, :1]] + table[-1][last]).where(mask[:, :1], 0)
    return _sum([emissions.gather(2, tags[:, :, None])[:, :, 0], steps.where(mask[:, 1:], 0), ends])


def _log_partition(chains: Chains) -> Tensor:
    """Scores are kept near zero, where they are most precise, and what is taken off them is summed apart."""
    shifts: list[Tensor] = []
    emissions = _shifted(chains.emissions, (2,), shifts)
    (batch, length, size), moves = emissions.shape, chains.table[:-2]
    mass = chains.table[-2] + emissions[:, 0]  # (batch, tags)
    if length > 1 and _prefers_pairs(emissions) and batch * length // 2 * size**3 <= MOST_PAIRED_TERMS:
        steps = moves + emissions[:, 1:, None, :]
        steps = steps if chains.edges is None else steps + chains.edges[:, 1:]
        mass = (mass[:, :, None] + _product(steps, chains.mask[:, 1:], shifts)).logsumexp(1)
    else:
        edges = [None] * length if chains.edges is None else chains.edges.unbind(1)
        for scores, kept, own in list(zip(emissions.unbind(1), chains.mask.unbind(1), edges, strict=True))[1:]:
            mass = _shifted(mass, (1,), shifts)
            moved = (mass[:, :, None] + (moves if own is None else moves + own)).logsumexp(1) + scores
            mass = moved.where(kept[:, None], mass)
    return _sum([*shifts, (mass + chains.table[-1]).logsumexp(1, keepdim=True)]).where(chains.mask[:, 0], 0)


def _product(steps: Tensor, mask: Tensor, shifts: list[Tensor]) -> Tensor:
    """Of the matrices (batch, steps, tags, tags), in logarithms. A masked step leaves every tag as it is."""
    size = steps.shape[-1]
    identity = (1 - torch.eye(size, dtype=steps.dtype, device=steps.device)) * IMPOSSIBLE
    steps = steps.where(mask[:, :, None, None], identity)
    while steps.shape[1] > 1:
        if steps.shape[1] % 2:
            steps = torch.cat([steps, identity.expand(len(steps), 1, size, size)], 1)
        left, right = steps.unflatten(1, (-1, 2)).unbind(2)
        steps = _shifted((left[..., None] + right[:, :, None]).logsumexp(3), (2, 3), shifts)
    return steps[:, 0]


def _prefers_pairs(emissions: Tensor) -> bool:
    return not emissions.is_cpu


def _shifted(scores: Tensor, dims: tuple[int, ...], shifts: list[Tensor]) -> Tensor:
    top = scores.detach().amax(dims, keepdim=True)
    shifts.append(top.flatten(1))
    return scores - top


def _sum(terms: list[Tensor]) -> Tensor:
    """Of each row, in float64 where the device has it: the loss is a small difference of two such sums."""
    return torch.cat(terms, 1).sum(1, dtype=None if terms[0].is_mps else torch.float64)


def _precision(emissions: Tensor, table: Tensor) -> torch.dtype:
    return torch.float64 if torch.float64 in (emissions.dtype, table.dtype) else torch.float32


def _allowed(rows: Candidates, size: int) -> NDArray[np.bool_]:
    """(tokens, tags)"""
    if len(bad := rows.labels[(rows.labels < 0) | (rows.labels >= size)]):
        raise bad_tag(bad[0], size)
    counts = np.diff(rows.bounds)
    allowed = np.repeat(counts[:, None] == 0, size, axis=1)
    allowed[np.repeat(np.arange(len(rows)), counts), rows.labels] = True
    return allowed


def _check_legal(scores: Tensor) -> Tensor:
    """Whether each sequence has a legal path and no NaN. Where that is free to know, the lack is an error."""
    legal = (scores > IMPOSSIBLE / 2) & scores.isfinite()
    if _can_read(legal) and not legal.all():
        index = int((~legal).nonzero()[0])
        raise CrfkitError(f"sentence {index} of the batch has no legal path, or its scores hold NaN or +inf")
    return legal


def _can_read(values: Tensor) -> bool:
    return values.is_cpu and not torch.compiler.is_compiling() and not torch._C._are_functorch_transforms_active()
