"""A linear-chain CRF as a torch layer."""

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import accumulate, pairwise
from typing import Any, TypeVar, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError, unknown
from crfkit.lattice import Lattice
from crfkit.neural import crf_kernels as crf_cpu
from crfkit.neural import crf_torch as crf_portable
from crfkit.neural.crf_checks import IGNORED, check_batch, check_tags, forbidden_moves

REDUCTIONS = ("none", "sum", "mean", "token_mean")
Method = TypeVar("Method", bound=Callable[..., Any])


def _never_compiled(method: Method) -> Method:
    """`torch.compiler.disable`, without the seconds that importing the compiler would cost everyone."""

    @wraps(method)
    def call(*args: Any, **keywords: Any) -> Any:
        return (torch.compiler.disable(method) if torch.compiler.is_compiling() else method)(*args, **keywords)

    return cast(Method, call)


class CRF(nn.Module):
    """Takes the place of `torchcrf.CRF`: the same arguments, methods and `state_dict`.

    `emissions` is (length, batch, num_tags), or (batch, length, num_tags) with `batch_first`; `tags` and `mask` have
    its first two dimensions. Masked positions may be anywhere and hold anything: the chain steps over them.
    With `labels`, such as ["O", "B-PER", "I-PER"], only sequences that are well formed in their scheme are legal.
    """

    def __init__(
        self, num_tags: int, batch_first: bool = False, *, labels: Sequence[str] | LabelSet | None = None
    ) -> None:
        if num_tags <= 0:
            raise CrfkitError(f"invalid number of tags: {num_tags}")
        super().__init__()
        self.num_tags, self.batch_first = num_tags, batch_first
        self.start_transitions = nn.Parameter(torch.empty(num_tags))
        self.end_transitions = nn.Parameter(torch.empty(num_tags))
        self.transitions = nn.Parameter(torch.empty(num_tags, num_tags))  # [i, j] scores tag j after tag i
        # Not a buffer: loaders that build a model on the meta device leave unsaved buffers uninitialised.
        self._forbidden = None if labels is None else forbidden_moves(labels, num_tags)
        self._forbidden_on_device = None if self._forbidden is None else torch.from_numpy(self._forbidden)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        for parameter in (self.start_transitions, self.end_transitions, self.transitions):
            nn.init.uniform_(parameter, -0.1, 0.1)

    def extra_repr(self) -> str:
        return f"num_tags={self.num_tags}"

    def forward(self, emissions: Tensor, tags: Tensor, mask: Tensor | None = None, reduction: str = "sum") -> Tensor:
        """The log-likelihood of the tags; negate it for a loss. A tag of -100 masks its position.

        For partial labels, `tags` is boolean and shaped as `emissions`. It marks the tags that may be right at each
        position, where none marked means any. `reduction` is none, sum, mean or token_mean.
        """
        if reduction not in REDUCTIONS:
            raise unknown("reduction", reduction, REDUCTIONS)
        mask = check_tags(emissions, tags, check_batch(emissions, mask, self.num_tags))
        table = self._table()
        path = crf_cpu if crf_cpu.serves(emissions, table) else crf_portable
        values = path.log_likelihood(emissions, tags, mask, table, self.batch_first)
        if reduction == "none":
            return values
        if reduction == "token_mean":
            return values.sum() / mask.sum().clamp(min=1)
        return values.sum() if reduction == "sum" else values.mean()

    @_never_compiled
    def decode(self, emissions: Tensor, mask: Tensor | None = None) -> list[list[int]]:
        """The best tags of each sequence's unmasked positions."""
        if emissions.dtype == torch.float64:
            best = self.best_tags(emissions, mask)
            return [[tag for tag in row if tag != IGNORED] for row in (best if self.batch_first else best.T).tolist()]
        # Lists live on the host, so on any device one copy of the emissions replaces a launch for every step.
        lattice, _ = self._on_host(emissions, mask)
        path = lattice.best_path().tolist()
        return [path[start:end] for start, end in pairwise(accumulate(lattice.lengths.tolist(), initial=0))]

    @_never_compiled
    def best_tags(self, emissions: Tensor, mask: Tensor | None = None) -> Tensor:
        """As `decode`, but shaped as `tags`, with -100 at masked positions, and without leaving the device."""
        if crf_cpu.serves(emissions, self.transitions):
            lattice, packing = self._on_host(emissions, mask)
            return torch.from_numpy(packing.unpack(lattice.best_path(), IGNORED)).long()
        mask = check_batch(emissions, mask, self.num_tags)
        return crf_portable.best_tags(emissions, mask, self._table(), self.batch_first)

    @_never_compiled
    def marginals(self, emissions: Tensor, mask: Tensor | None = None) -> Tensor:
        """The probability of each tag, shaped as `emissions`, 0 at masked positions. Quickest under `no_grad`."""
        table = self._table()
        differentiable = torch.is_grad_enabled() and (emissions.requires_grad or table.requires_grad)
        if crf_cpu.serves(emissions, table) and not differentiable:
            lattice, packing = self._on_host(emissions, mask)
            return torch.from_numpy(packing.unpack(lattice.marginals(), 0))
        mask = check_batch(emissions, mask, self.num_tags)
        return crf_portable.marginals(emissions, mask, table, self.batch_first, differentiable)

    @_never_compiled
    def n_best(self, emissions: Tensor, n: int, mask: Tensor | None = None) -> list[list[tuple[list[int], float]]]:
        """For each sequence, its n likeliest lists of tags with their log probabilities. Fewer if fewer are legal."""
        lattice, _ = self._on_host(emissions, mask)
        return [[(path.tolist(), value) for path, value in own] for own in lattice.n_best(n)]

    @_never_compiled
    def flat_log_likelihood(
        self,
        emissions: Tensor,
        lengths: NDArray[np.int64],
        gold: Candidates,
        *,
        candidates: Candidates | None = None,
        edges: Tensor | None = None,
    ) -> Tensor:
        """(sentences,), from unpadded emissions (tokens, num_tags). The arguments are those of `Lattice`."""
        self._check_flat(emissions)
        table, batch = self._table(), crf_portable.FlatBatch(np.asarray(lengths), gold, candidates)
        path = crf_cpu if crf_cpu.serves(emissions, table) else crf_portable
        return path.flat_log_likelihood(emissions, table, edges, batch)

    @_never_compiled
    def lattice(
        self,
        emissions: Tensor,
        lengths: NDArray[np.int64],
        *,
        candidates: Candidates | None = None,
        edges: Tensor | None = None,
    ) -> Lattice:
        """The scores of unpadded emissions (tokens, num_tags), on the host and without gradients."""
        self._check_flat(emissions)
        return crf_cpu.lattice(crf_cpu.as_array(emissions), self._table(), edges, lengths, candidates)

    def _table(self) -> Tensor:
        """(num_tags + 2, num_tags): the moves, the start and the end, with -inf where forbidden."""
        table = torch.vstack([self.transitions, self.start_transitions, self.end_transitions])
        if self._forbidden is None:
            return table
        forbidden = self._forbidden_on_device
        if forbidden is None or forbidden.device != table.device:
            with torch.inference_mode(False):  # training may follow, and cannot use a tensor made in that mode
                forbidden = self._forbidden_on_device = torch.from_numpy(self._forbidden).to(table.device)
        return table.masked_fill(forbidden, -torch.inf)

    def _on_host(self, emissions: Tensor, mask: Tensor | None) -> tuple[Lattice, crf_cpu.Packing]:
        packing = crf_cpu.Packing(check_batch(emissions, mask, self.num_tags), self.batch_first)
        scores = packing.pack(crf_cpu.as_array(emissions))
        return crf_cpu.lattice(scores, self._table(), None, packing.lengths, None), packing

    def _check_flat(self, emissions: Tensor) -> None:
        if emissions.dim() != 2 or emissions.shape[1] != self.num_tags:
            raise CrfkitError(f"emissions must have the shape (tokens, {self.num_tags}), got {tuple(emissions.shape)}")
