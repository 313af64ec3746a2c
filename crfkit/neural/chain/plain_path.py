"""The CRF layer in plain torch operations: for any device, float64, higher derivatives, tracing and export.

Nothing here reads a value, so nothing waits for a device or depends on an example input. Each function returns a
fault code for every sequence beside its result. The GPU kernels have the same three functions.
"""

from collections.abc import Callable
from itertools import repeat
from typing import NamedTuple

import torch
from torch import Tensor

from crfkit.kernels.gpu.conventions import BROKEN, IMPOSSIBLE, LARGEST_SCORE, Fault
from crfkit.neural.chain.arguments import IGNORED
from crfkit.neural.runtime import is_exporting

Step = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]


class PaddedBatch(NamedTuple):
    emissions: Tensor  # (length, batch, tags), or (batch, length, tags) with `batch_first`
    mask: Tensor  # boolean, with the emissions' first two dimensions
    table: Tensor  # (tags + 2, tags): the transitions, the start scores and the end scores
    batch_first: bool
    edges: Tensor | None = None  # (..., tags, tags): added to the transitions into each token

    def time_first(self, values: Tensor) -> Tensor:
        """From the caller's layout to (length, batch, ...), and back."""
        return values.transpose(0, 1) if self.batch_first else values


class _Chains(NamedTuple):
    """A batch with time first, and with a masked position put in front so that the length is never 0."""

    scores: Tensor  # the emissions, with the start and end scores added at each sequence's ends; 0 where masked
    transitions: Tensor  # (tags, tags), or (length, batch, tags, tags) with edges
    mask: Tensor
    rank: Tensor  # the number of tokens up to and including each position
    has_previous: Tensor
    has_next: Tensor


def score(batch: PaddedBatch, tags: Tensor | None, class_weights: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Each sequence's log-likelihood, or without tags its log Z. Both are float64 where the device has it."""
    chains = _chains(batch)
    alphas = _sweep(_sum_step, chains.scores, chains.has_previous, chains.transitions)
    shifts = alphas.detach().amax(2)
    faults = _faults(shifts)
    if tags is None:
        values = _sum_over_time(torch.cat([shifts[:-1], alphas[-1:].logsumexp(2)])).where(chains.rank[-1] > 0, 0)
    else:
        values, gold_faults = _log_likelihood(chains, alphas, shifts, _padded(batch, tags.long()), class_weights)
        faults = faults.maximum(gold_faults)
    return without_faulty(values, faults), faults


def marginals(batch: PaddedBatch) -> tuple[Tensor, Tensor]:
    """Shaped as the emissions: 0 where masked, and NaN in a sequence with a fault."""
    chains = _chains(batch)
    alphas = _sweep(_sum_step, chains.scores, chains.has_previous, chains.transitions)
    betas = _sweep(_sum_step, chains.scores.flip(0), chains.has_next.flip(0), chains.transitions.t()).flip(0)
    faults = _faults(alphas.amax(2))
    probabilities = (alphas - chains.scores + betas).softmax(2)  # both sweeps hold a token's own scores
    probabilities = probabilities.masked_fill((faults != 0)[:, None], torch.nan)
    return batch.time_first(probabilities.masked_fill(~chains.mask[:, :, None], 0)[1:]), faults


def best_tags(batch: PaddedBatch) -> tuple[Tensor, Tensor]:
    """Shaped as the mask: -100 where masked, and in a sequence with a fault."""
    chains = _chains(batch._replace(emissions=batch.emissions.detach(), table=batch.table.detach()))
    best = _sweep(_max_step, chains.scores, chains.has_previous, chains.transitions)
    shifts = best.amax(2)
    faults = _faults(shifts)
    # A position's tag is chosen for the sake of the next position's, if that is a token with one before it.
    is_linked = torch.cat([chains.has_previous[1:], chains.has_previous[:1]])
    inputs = (best - shifts[:, :, None]).flip(0), is_linked.flip(0), chains.transitions.t().contiguous()
    tags = _scan(_backtrack_step, best[-1].argmax(1), *inputs).flip(0)
    return batch.time_first(tags.masked_fill(~chains.mask | (faults != 0), IGNORED)[1:]), faults


def without_faulty(values: Tensor, faults: Tensor) -> Tensor:
    """Give -inf for illegal gold labels and NaN for any other fault, and let no gradient through either."""
    return values.masked_fill(faults != 0, torch.nan).masked_fill(faults == Fault.ILLEGAL_GOLD.value, -torch.inf)


def result_dtype(batch: PaddedBatch) -> torch.dtype:
    return torch.float64 if torch.float64 in (batch.emissions.dtype, batch.table.dtype) else torch.float32


def differentiable_gradients(
    compute: Callable[..., Tensor], inputs: tuple[Tensor | None, ...], upstream: Tensor
) -> list[Tensor | None]:
    """The gradients of `compute(*inputs)` with their graph. A kernel's backward pass uses it under `create_graph`."""
    # Views, so that only the way through this layer counts when one input was computed from another.
    views = [None if tensor is None else tensor.view_as(tensor) for tensor in inputs]
    wanted = {place: view for place, view in enumerate(views) if view is not None and view.requires_grad}
    gradients = torch.autograd.grad(compute(*views), list(wanted.values()), upstream, create_graph=True)
    return list(map(dict(zip(wanted, gradients, strict=True)).get, range(len(inputs))))


def _chains(batch: PaddedBatch) -> _Chains:
    dtype = result_dtype(batch)
    table = _made_finite(batch.table.to(dtype))
    mask = _padded(batch, batch.mask)
    rank = mask.long().cumsum(0)
    has_previous = mask & (rank > 1)
    has_next = mask & (rank < rank[-1])
    scores = _made_finite(_padded(batch, batch.emissions.to(dtype))).masked_fill(~mask[:, :, None], 0)
    scores = scores + (mask & ~has_previous)[:, :, None] * table[-2] + (mask & ~has_next)[:, :, None] * table[-1]
    transitions = table[:-2]
    if batch.edges is not None:
        transitions = transitions + _made_finite(_padded(batch, batch.edges.to(dtype)))
    return _Chains(scores, transitions, mask, rank, has_previous, has_next)


def _padded(batch: PaddedBatch, values: Tensor) -> Tensor:
    values = batch.time_first(values)
    return torch.cat([values.new_zeros((1, *values.shape[1:])), values])


def _made_finite(scores: Tensor) -> Tensor:
    return scores.clamp(min=IMPOSSIBLE).masked_fill(~(scores < LARGEST_SCORE), BROKEN)


def _faults(shifts: Tensor) -> Tensor:
    """From the highest score at each position."""
    no_path = (shifts.amin(0) < -LARGEST_SCORE).int() * Fault.NO_PATH.value
    return no_path.masked_fill(shifts.amax(0) > LARGEST_SCORE, Fault.NOT_FINITE.value)


def _log_likelihood(
    chains: _Chains, alphas: Tensor, shifts: Tensor, tags: Tensor, class_weights: Tensor | None
) -> tuple[Tensor, Tensor]:
    """The sum over tokens of log p(tag | next tag), each term scaled by its tag's class weight."""
    is_bad = chains.mask & ((tags < 0) | (tags >= alphas.shape[2]))
    tags = tags.masked_fill(is_bad | ~chains.mask, 0)
    # Like the alphas, a masked position repeats the last token's tag.
    tags = torch.zeros_like(tags).scatter(0, chains.rank * chains.mask, tags).gather(0, chains.rank)
    gold_alphas, gold_scores = (values.gather(2, tags[:, :, None])[:, :, 0] for values in (alphas, chains.scores))
    if chains.transitions.dim() == 2:
        transitions = chains.transitions[tags[:-1], tags[1:]]
    else:
        cells = tags[:-1] * alphas.shape[2] + tags[1:]
        transitions = chains.transitions[1:].flatten(2).gather(2, cells[:, :, None])[:, :, 0]
    gold = torch.cat([(gold_alphas - shifts)[:-1] + transitions, gold_alphas[-1:]])
    totals = torch.cat([(gold_alphas - gold_scores)[1:], alphas[-1:].logsumexp(2)])
    has_term = torch.cat([chains.has_previous[1:], chains.rank[-1:] > 0])
    terms = (gold - totals).masked_fill(~has_term, 0)
    faults = (has_term & (gold < -LARGEST_SCORE)).any(0).int() * Fault.ILLEGAL_GOLD.value
    values = _sum_over_time(terms if class_weights is None else terms * class_weights[tags])
    return values, faults.masked_fill(is_bad.any(0), Fault.BAD_TAG.value)


def _sum_over_time(terms: Tensor) -> Tensor:
    """In float64, since the likelihood of partial labels is a small difference of two such sums."""
    return terms.sum(0, dtype=None if terms.is_mps else torch.float64)


def _sum_step(alpha: Tensor, scores: Tensor, is_linked: Tensor, transitions: Tensor) -> Tensor:
    """alpha[t, j] = logsumexp over i of (alpha[t - 1, i] - shift + transition[i, j]) + score[t, j]

    The shift, the highest alpha, keeps scores near 0, where they are most precise.
    """
    alpha = alpha - alpha.detach().amax(1, keepdim=True)
    return torch.where(is_linked.unsqueeze(1), (alpha.unsqueeze(2) + transitions).logsumexp(1), alpha) + scores


def _max_step(best: Tensor, scores: Tensor, is_linked: Tensor, transitions: Tensor) -> Tensor:
    best = best - best.amax(1, keepdim=True)
    return torch.where(is_linked.unsqueeze(1), (best.unsqueeze(2) + transitions).amax(1), best) + scores


def _backtrack_step(next_tag: Tensor, best: Tensor, is_linked: Tensor, by_target: Tensor) -> Tensor:
    return torch.where(is_linked, (best + by_target.index_select(0, next_tag)).argmax(1), next_tag)


def _sweep(step: Step, scores: Tensor, is_linked: Tensor, transitions: Tensor) -> Tensor:
    return _scan(step, torch.zeros_like(scores[0]), scores, is_linked, transitions)


def _scan(step: Step, state: Tensor, scores: Tensor, is_linked: Tensor, transitions: Tensor) -> Tensor:
    """The state after each position. A recorded graph gets a real loop, so that it takes any length."""
    if is_exporting():
        return _exported_scan(step, state, scores, is_linked, transitions)
    if torch.jit.is_tracing():
        return _scripted_scan(step)(state, scores, is_linked, transitions)
    by_position = repeat(transitions, len(scores)) if transitions.dim() == 2 else transitions.unbind()
    states = []
    for inputs in zip(scores.unbind(), is_linked.unbind(), by_position, strict=True):
        state = step(state, *inputs)
        states.append(state)
    return torch.stack(states)


def _exported_scan(step: Step, state: Tensor, scores: Tensor, is_linked: Tensor, transitions: Tensor) -> Tensor:
    from torch._higher_order_ops.scan import scan

    def body(state: Tensor, inputs: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        state = step(state, *inputs, transitions)
        return state, state.clone()

    return scan(body, state, (scores, is_linked))[1]


def _scripted_scan(step: Step) -> Step:
    def loop(state: Tensor, scores: Tensor, is_linked: Tensor, transitions: Tensor) -> Tensor:
        states = []
        for position in range(scores.size(0)):
            state = step(state, scores[position], is_linked[position], transitions)
            states.append(state)
        return torch.stack(states)

    return torch.jit.script(loop)
