"""Checks of the CRF layer's arguments. None of them waits for a device."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.data.labels import LabelSet
from crfkit.data.schemes import CONTINUING, OPENING, OUTSIDE, detect_scheme, split_label
from crfkit.errors import CrfkitError
from crfkit.neural.runtime import can_read

IGNORED = -100  # as in torch's cross entropy
CAST_DEPTH = 4  # how many operations back a cast from float16 is looked for


def check_batch(emissions: Tensor, mask: Tensor | None, num_tags: int) -> Tensor:
    """Return the mask as booleans."""
    if emissions.dim() != 3:
        raise CrfkitError(f"emissions must have dimension of 3, got {emissions.dim()}")
    if not torch.jit.is_tracing() and emissions.shape[2] != num_tags:  # the tracer warns of each size that is read
        raise CrfkitError(f"expected last dimension of emissions is {num_tags}, got {emissions.shape[2]}")
    if mask is None:
        return emissions.new_ones(emissions.shape[:2], dtype=torch.bool)
    _check_positions(emissions, mask, "mask")
    if mask.is_floating_point():  # an additive mask, with 0 for "keep", would be read the wrong way round
        raise CrfkitError(f"the mask must be boolean or integer, true where there is a token, but is {mask.dtype}")
    return mask.bool()


def check_tags(emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
    """Return the mask without the ignored positions."""
    if tags.dtype == torch.bool and tags.shape == emissions.shape:
        return mask
    if tags.is_floating_point() or tags.dtype == torch.bool or tags.dim() == 3:
        raise CrfkitError(
            f"tags must be integers, or for partial labels booleans of the shape {tuple(emissions.shape)}, "
            f"but got {tags.dtype} of the shape {tuple(tags.shape)}"
        )
    _check_positions(emissions, tags, "tags")
    return mask & (tags.long() != IGNORED)


def check_class_weights(
    class_weights: Tensor | Sequence[float] | None, tags: Tensor, num_tags: int, dtype: torch.dtype
) -> Tensor | None:
    """Return them as a tensor on the tags' device."""
    if class_weights is None:
        return None
    if tags.dim() == 3:
        raise CrfkitError("class weights need one tag at each position, but got partial labels; leave out one of them")
    weights = torch.as_tensor(class_weights, dtype=dtype).detach()
    if weights.shape != (num_tags,):
        raise CrfkitError(
            f"expected {num_tags} class weights, one for each tag, but got the shape {tuple(weights.shape)}"
        )
    if can_read(weights) and not ((weights >= 0) & weights.isfinite()).all():
        raise CrfkitError(f"class weights must be finite and not negative, but got {weights.tolist()!s:.80}")
    return weights.to(tags.device, non_blocking=tags.is_cuda)


def may_overflow(emissions: Tensor) -> bool:
    """Whether the emissions were computed in float16, where an overflow is routine and GradScaler skips its step."""
    if emissions.dtype == torch.float16:
        return True
    device = emissions.device.type
    if device != "meta" and torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device) == torch.float16:
        return True
    # Emissions that left autocast through .float() show their origin only in the autograd graph.
    node: Any = None if torch.compiler.is_compiling() else emissions.grad_fn
    for _ in range(CAST_DEPTH):
        if node is None:
            break
        if any(output.dtype == torch.float16 for output in getattr(node, "_input_metadata", ())):
            return True
        node = node.next_functions[0][0] if node.next_functions else None
    return False


def bad_tag(tag: int, num_tags: int) -> CrfkitError:
    return CrfkitError(f"tags go from 0 to {num_tags - 1}, but got {tag}; mask that position or give it {IGNORED}")


def forbidden_mask(labels: Sequence[str] | LabelSet, num_tags: int) -> NDArray[np.bool_]:
    """(num_tags + 2, num_tags): true for the transitions, the starts and the ends that the scheme rules out."""
    states = labels if isinstance(labels, LabelSet) else _span_labels(labels)
    if len(states) != num_tags:
        raise CrfkitError(f"expected {num_tags} labels, one for each tag, but got {len(states)}")
    return ~np.vstack([states.allowed_transitions, states.allowed_start, states.allowed_end])


def _span_labels(labels: Sequence[str]) -> LabelSet:
    """Labels without a span prefix, such as [PAD], behave as O."""
    if not isinstance(labels, Sequence | np.ndarray) or not all(isinstance(label, str) for label in labels):
        raise CrfkitError(f"labels must be a list of names in the order of the tags, but got {labels!r:.60}")
    names = [label if split_label(label)[0] in OPENING | CONTINUING else OUTSIDE for label in labels]
    scheme = detect_scheme(names)
    if scheme is None:
        raise CrfkitError(f"labels must be in BIO, BIOES, BMES or BILOU, like B-PER, but got {labels!r:.60}")
    opened = {span_type for prefix, span_type in map(split_label, names) if prefix == "B"}
    for name in names:
        prefix, span_type = split_label(name)
        if prefix in CONTINUING and span_type not in opened:
            raise CrfkitError(f"the label {name} could never be used without B-{span_type}; convert IOB1 data to BIO")
    return LabelSet(names, scheme)


def _check_positions(emissions: Tensor, other: Tensor, name: str) -> None:
    if not torch.jit.is_tracing() and emissions.shape[:2] != other.shape:
        raise CrfkitError(
            f"the first two dimensions of emissions and {name} must match, "
            f"got {tuple(emissions.shape[:2])} and {tuple(other.shape)}"
        )
