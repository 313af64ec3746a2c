"""Checks of the CRF layer's arguments. They read shapes and types only, so they never wait for a device."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.data.labels import LabelSet
from crfkit.data.schemes import CONTINUING, OPENING, OUTSIDE, detect_scheme, split_label
from crfkit.errors import CrfkitError

IGNORED = -100  # as in torch's cross entropy


def check_batch(emissions: Tensor, mask: Tensor | None, num_tags: int) -> Tensor:
    """Return the mask as booleans."""
    if emissions.dim() != 3:
        raise CrfkitError(f"emissions must have dimension of 3, got {emissions.dim()}")
    if emissions.shape[2] != num_tags:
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


def bad_tag(tag: int, num_tags: int) -> CrfkitError:
    return CrfkitError(f"tags go from 0 to {num_tags - 1}, but got {tag}; mask that position or give it {IGNORED}")


def forbidden_moves(labels: Sequence[str] | LabelSet, num_tags: int) -> NDArray[np.bool_]:
    """(num_tags + 2, num_tags): the moves, the start and the end."""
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
    if emissions.shape[:2] != other.shape:
        raise CrfkitError(
            f"the first two dimensions of emissions and {name} must match, "
            f"got {tuple(emissions.shape[:2])} and {tuple(other.shape)}"
        )
