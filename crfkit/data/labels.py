"""The labels of one model: their ids, their parts, and which may follow which."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crfkit.data.schemes import OUTSIDE, SCHEMES, join_label, may_follow, split_label
from crfkit.errors import CrfkitError
from crfkit.limits import MAX_LABELS


@dataclass(frozen=True)
class LabelSet:
    """The states of a lattice. Label i is `names[i]`, and shares weights with the labels that share its `parts[i]`."""

    names: Sequence[str]
    scheme: str | None = None  # None for plain tags, where anything may follow anything
    parts: Sequence[Sequence[str]] | None = None

    def __post_init__(self) -> None:
        if len(self.names) > MAX_LABELS:
            raise CrfkitError(
                f"{len(self.names):,} distinct labels are past the limit of {MAX_LABELS:,}; "
                "check that the label column is the right one (--columns)"
            )

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def allowed_transitions(self) -> NDArray[np.bool_]:
        """(labels, labels): whether label j may follow label i."""
        if self.scheme is None:
            return np.ones((len(self), len(self)), bool)
        return np.array([[may_follow(before, after, self.scheme) for after in self.names] for before in self.names])

    @cached_property
    def allowed_start(self) -> NDArray[np.bool_]:
        return np.array([self.scheme is None or may_follow(OUTSIDE, name, self.scheme) for name in self.names])

    @cached_property
    def allowed_end(self) -> NDArray[np.bool_]:
        return np.array([self.scheme is None or may_follow(name, OUTSIDE, self.scheme) for name in self.names])


def complete_labels(seen: Iterable[str], scheme: str) -> list[str]:
    """Every label of the span types seen, so that a span of any length has a legal path."""
    seen = set(seen)
    span_types = sorted({split_label(label)[1] for label in seen - {OUTSIDE}})
    inside = [join_label(prefix, span_type) for span_type in span_types for prefix in dict.fromkeys(SCHEMES[scheme])]
    return [OUTSIDE, *inside] if OUTSIDE in seen else inside
