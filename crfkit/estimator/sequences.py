"""The containers that users keep X and y in, as plain iterables. Iterating a DataFrame would give its column names."""

from collections.abc import Iterable
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crfkit.errors import CrfkitError
from crfkit.features.items import is_sequence


class LabelTypeError(CrfkitError, TypeError):
    """sklearn-crfsuite raises a TypeError for a label that is no string."""


def as_sequences(given: Any, name: str) -> Iterable[Any]:
    """All of X or of y. A table must have one column, with a sequence in each row."""
    if _is_table(given):
        return _only_column(given, name, "give the column of sequences or, if rows are tokens, a list of tables")
    if not is_sequence(given):
        raise CrfkitError(f"{name} must be a list or a stream of sequences, but is {given!r:.60}")
    return given


def as_items(xseq: Any, where: str) -> list[Any]:
    """One sequence's items. A table has a row for each token and a column for each feature; cells may be empty."""
    if type(xseq) is list:
        return xseq
    if type(xseq).__name__ == "ItemSequence":  # ours, or python-crfsuite's
        return xseq.items()
    if _is_table(xseq):
        return [{str(name): value for name, value in row.items() if not _is_missing(value)} for row in _rows(xseq)]
    if not is_sequence(xseq):
        raise CrfkitError(f"{where} must be a list with one feature dict for each token, but is {xseq!r:.60}")
    return list(xseq)


def as_labels(yseq: Any, where: str) -> list[Any]:
    """One sequence's labels. A string gives one label for each of its characters, as in "BMES"."""
    if type(yseq) is list:
        return yseq
    if _is_table(yseq):
        return _only_column(yseq, where, "give the column of labels")
    if not (isinstance(yseq, str) or is_sequence(yseq)):
        cause = "a set has no order" if isinstance(yseq, set | frozenset) else "give one label for each token"
        raise LabelTypeError(f"{where} must be a list, but is {yseq!r:.60}; {cause}")
    return list(yseq)


def sequence_weights(given: ArrayLike | None, count: int) -> NDArray[np.float32]:
    if given is None:
        return np.ones(count, np.float32)
    try:
        weights = np.asarray(given, np.float32)
    except (TypeError, ValueError):
        weights = None
    if weights is None or weights.shape != (count,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise CrfkitError(f"sample_weight must have a finite number, 0 or more, for each of the {count} sequences")
    return weights


def _is_table(given: Any) -> bool:
    return hasattr(given, "columns") and hasattr(given, "shape")


def _rows(table: Any) -> list[dict[Any, Any]]:
    if hasattr(table, "to_pylist"):  # Arrow
        return table.to_pylist()
    return table.to_dicts() if hasattr(table, "to_dicts") else table.to_dict("records")  # Polars, or pandas


def _only_column(table: Any, name: str, remedy: str) -> list[Any]:
    if table.shape[1] != 1:
        raise CrfkitError(f"{name} is a table of {table.shape[1]} columns; {remedy}")
    return [value for row in _rows(table) for value in row.values()]


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and isnan(value))
