"""Helpers for lists of label sequences."""

from collections.abc import Iterable
from typing import TypeVar

__all__ = ["flatten"]

T = TypeVar("T")


def flatten(y: Iterable[Iterable[T]]) -> list[T]:
    """The labels of all sequences, end to end."""
    return [label for sequence in y for label in sequence]
