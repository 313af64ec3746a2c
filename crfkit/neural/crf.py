"""A linear-chain CRF as a torch layer. It checks the arguments, and picks the CPU kernels, the GPU's or plain torch."""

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
from crfkit.neural.chain import cpu_path, likelihood, plain_path
from crfkit.neural.chain.arguments import (
    check_batch,
    check_class_weights,
    check_tags,
    forbidden_mask,
    may_overflow,
)
from crfkit.neural.chain.likelihood import FlatBatch
from crfkit.neural.chain.plain_path import PaddedBatch
from crfkit.neural.chain.reporting import checked, raise_pending
from crfkit.neural.chain.selection import choose_path
from crfkit.neural.runtime import is_exporting, to_device

REDUCTIONS = ("none", "sum", "mean", "token_mean")
Method = TypeVar("Method", bound=Callable[..., Any])


def _never_compiled(method: Method) -> Method:
    """`torch.compiler.disable`, without the seconds that importing the compiler would cost everyone."""

    @wraps(method)
    def call(*args: Any, **keywords: Any) -> Any:
        is_compiling = torch.compiler.is_compiling() and not is_exporting()
        return (torch.compiler.disable(method) if is_compiling else method)(*args, **keywords)

    return cast(Method, call)


def _refuse_recording(method: str) -> None:
    if is_exporting() or torch.jit.is_tracing():
        raise CrfkitError(
            f"a traced or exported {method} would repeat the example's answer; use best_tags or marginals"
        )


class CRF(nn.Module):
    """Takes the place of `torchcrf.CRF`: the same arguments, methods and `state_dict`.

    `emissions` is (length, batch, num_tags), or (batch, length, num_tags) with `batch_first`; `tags` and `mask` have
    its first two dimensions. Masked positions may be anywhere and hold anything: the chain steps over them.
    With `labels`, such as ["O", "B-PER", "I-PER"], only sequences that are well formed in their scheme are legal.
    """

    _needs_values = False  # whether the parameters were made on the meta device, and have not been drawn since

    def __init__(
        self, num_tags: int, batch_first: bool = False, *, labels: Sequence[str] | LabelSet | None = None
    ) -> None:
        if num_tags <= 0:
            raise CrfkitError(f"invalid number of tags: {num_tags}")
        super().__init__()
        self.num_tags = num_tags
        self.batch_first = batch_first
        self.start_transitions = nn.Parameter(torch.empty(num_tags))
        self.end_transitions = nn.Parameter(torch.empty(num_tags))
        self.transitions = nn.Parameter(torch.empty(num_tags, num_tags))  # [i, j] scores tag j after tag i
        # Not a buffer: loaders that build a model on the meta device leave unsaved buffers uninitialised.
        self._forbidden = None if labels is None else forbidden_mask(labels, num_tags)
        self._forbidden_on_device = None if self._forbidden is None else torch.from_numpy(self._forbidden)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw all scores uniformly from -0.1 to 0.1."""
        self._draw([self.start_transitions, self.end_transitions, self.transitions])

    @torch.no_grad()
    def _draw(self, parameters: Sequence[Tensor]) -> None:
        for parameter in parameters:
            parameter.uniform_(-0.1, 0.1)  # from_pretrained switches off the functions of torch.nn.init
        self._needs_values = self.transitions.is_meta

    @property
    def _is_hf_initialized(self) -> bool:
        """transformers' `from_pretrained` gives empty memory to the parameters that a checkpoint lacks.

        It then reads this flag of each module, and initialises only the kinds that it knows. So this is the moment
        to draw them: after loading, and before the model's own `_init_weights`.
        """
        is_marked = vars(self).get("_is_hf_initialized", False)
        if self._needs_values and not is_marked:
            self._draw([tensor for tensor in self.parameters() if not getattr(tensor, "_is_hf_initialized", False)])
        return is_marked

    @_is_hf_initialized.setter
    def _is_hf_initialized(self, is_marked: bool) -> None:
        vars(self)["_is_hf_initialized"] = is_marked

    def extra_repr(self) -> str:
        return f"num_tags={self.num_tags}"

    def forward(
        self,
        emissions: Tensor,
        tags: Tensor,
        mask: Tensor | None = None,
        reduction: str = "sum",
        *,
        class_weights: Tensor | Sequence[float] | None = None,
    ) -> Tensor:
        """The log-likelihood of the tags; negate it for a loss. A tag of -100 masks its position.

        For partial labels, `tags` is boolean and shaped as `emissions`. It marks the tags that may be right at each
        position, where none marked means any. `reduction` is none, sum, mean or token_mean.

        The log-likelihood is a sum of one term for each token, log p(tag | next tag). `class_weights`, one for each
        tag, scales those terms as `weight` does in torch's cross entropy; token_mean then divides by their weights.
        """
        if reduction not in REDUCTIONS:
            raise unknown("reduction", reduction, REDUCTIONS)
        batch = self._batch(emissions, mask)
        batch = batch._replace(mask=check_tags(emissions, tags, batch.mask))
        weights = check_class_weights(class_weights, tags, self.num_tags, plain_path.result_dtype(batch))
        if weights is None and cpu_path.can_use_kernels(emissions, batch.table):
            values = cpu_path.log_likelihood(batch, tags, may_overflow(emissions))
        else:
            values = likelihood.log_likelihood(batch, tags, self.num_tags, weights, may_overflow(emissions))
        if reduction == "none":
            return values
        if reduction == "token_mean":
            counts = batch.mask if weights is None else weights[tags.long().clamp(0, self.num_tags - 1)] * batch.mask
            total = counts.sum()
            return values.sum() / total.masked_fill(total == 0, 1)
        return values.sum() if reduction == "sum" else values.mean()

    @_never_compiled
    def decode(self, emissions: Tensor, mask: Tensor | None = None) -> list[list[int]]:
        """The best tags of each sequence's unmasked positions."""
        _refuse_recording("decode")
        batch = self._batch(emissions, mask)
        path = choose_path(batch, self.num_tags, "best tags")
        # Lists live on the host, where the CPU kernels are quicker than plain torch operations on any device.
        if path is plain_path and emissions.dtype != torch.float64:
            lattice, packing = cpu_path.padded_lattice(batch)
            tags = lattice.best_path().tolist()
        else:
            padded = checked(*path.best_tags(batch)).cpu()
            packing = cpu_path.Packing(padded >= 0, self.batch_first)
            tags = packing.pack(padded.numpy()).tolist()
        raise_pending(wait=not emissions.is_cpu)
        return [tags[start:end] for start, end in pairwise(accumulate(packing.lengths.tolist(), initial=0))]

    @_never_compiled
    def best_tags(self, emissions: Tensor, mask: Tensor | None = None) -> Tensor:
        """As `decode`, but shaped as `tags`, with -100 at masked positions. It stays on the device, and exports."""
        batch = self._batch(emissions, mask)
        if cpu_path.can_use_kernels(emissions, batch.table):
            return cpu_path.best_tags(batch)
        return checked(*choose_path(batch, self.num_tags, "best tags").best_tags(batch))

    @_never_compiled
    def marginals(self, emissions: Tensor, mask: Tensor | None = None) -> Tensor:
        """The probability of each tag, shaped as `emissions`, 0 at masked positions. Quickest under `no_grad`."""
        batch = self._batch(emissions, mask)
        if torch.is_grad_enabled() and (emissions.requires_grad or batch.table.requires_grad):
            return checked(*plain_path.marginals(batch))
        if cpu_path.can_use_kernels(emissions, batch.table):
            return cpu_path.marginals(batch)
        return checked(*choose_path(batch, self.num_tags, "marginals").marginals(batch))

    @_never_compiled
    def n_best(self, emissions: Tensor, n: int, mask: Tensor | None = None) -> list[list[tuple[list[int], float]]]:
        """For each sequence, its n likeliest lists of tags with their log probabilities. Fewer if fewer are legal."""
        _refuse_recording("n_best")
        lattice, _ = cpu_path.padded_lattice(self._batch(emissions, mask))
        return [[(path.tolist(), log_p) for path, log_p in paths] for paths in lattice.n_best(n)]

    @staticmethod
    def check_faults() -> None:
        """Wait for the GPU, and raise the error of any call so far that met a bad tag, illegal gold labels or NaN.

        Without this, a later call of any CRF layer raises it. On a CPU, each call raises its own at once.
        """
        raise_pending(wait=True)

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
        _refuse_recording("flat_log_likelihood")
        self._check_flat(emissions)
        table = self._table()
        path = cpu_path if cpu_path.can_use_kernels(emissions, table) else likelihood
        return path.flat_log_likelihood(emissions, table, edges, FlatBatch(np.asarray(lengths), gold, candidates))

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
        _refuse_recording("lattice")
        self._check_flat(emissions)
        return cpu_path.lattice(cpu_path.as_array(emissions), self._table(), edges, lengths, candidates)

    def _batch(self, emissions: Tensor, mask: Tensor | None) -> PaddedBatch:
        return PaddedBatch(emissions, check_batch(emissions, mask, self.num_tags), self._table(), self.batch_first)

    def _table(self) -> Tensor:
        """(num_tags + 2, num_tags): the transitions, the start scores and the end scores, with -inf where forbidden."""
        table = torch.cat([self.transitions, self.start_transitions[None], self.end_transitions[None]])
        forbidden = self._forbidden_on(table.device)
        return table if forbidden is None else table.masked_fill(forbidden, -torch.inf)

    def _forbidden_on(self, device: torch.device) -> Tensor | None:
        forbidden = self._forbidden_on_device
        if self._forbidden is None or (forbidden is not None and forbidden.device == device):
            return forbidden
        if torch.compiler.is_compiling():  # a graph may reuse the memory of what it makes, so nothing is kept
            return torch.from_numpy(self._forbidden).to(device)
        with torch.inference_mode(False):  # training may follow, and cannot use a tensor made in that mode
            forbidden = self._forbidden_on_device = to_device(self._forbidden, device)
        return forbidden

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> "CRF":
        """`to` and its relatives call this. The constraints follow the parameters to their device."""
        super()._apply(fn, recurse)
        self._forbidden_on(self.transitions.device)
        return self

    def _check_flat(self, emissions: Tensor) -> None:
        if emissions.dim() != 2 or emissions.shape[1] != self.num_tags:
            raise CrfkitError(f"emissions must have the shape (tokens, {self.num_tags}), got {tuple(emissions.shape)}")
