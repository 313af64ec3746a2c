"""What a reader keeps of a file's record, beside its tokens and labels."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Record:
    """It lets a writer give the record back whole. It may hold gold labels, so features never see it."""

    label_columns: frozenset[str] = frozenset()  # the columns from which the labels were read
