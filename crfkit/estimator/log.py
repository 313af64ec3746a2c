"""The record of one fit, in the shape of sklearn-crfsuite's. Users' pickles name these classes: do not move them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class LabelScore(NamedTuple):
    """How one label fared on the dev set.

    Attributes:
        match: How often it was predicted rightly.
        model: How often it was predicted.
        ref: How often it was the gold label.
    """

    match: int
    model: int
    ref: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass
class TrainingLog:
    """What `CRF.training_log_` holds.

    Attributes:
        featgen_num_features: The number of weights that were trained.
        iterations: For each iteration, a dict with CRFsuite's keys, such as `num`, `loss` and `time`.
        log: The lines that `verbose` prints.
    """

    featgen_num_features: int
    iterations: list[dict[str, Any]] = field(default_factory=list)
    log: list[str] = field(default_factory=list)

    @property
    def last_iteration(self) -> dict[str, Any] | None:
        """The last of `iterations`, if there is one."""
        return self.iterations[-1] if self.iterations else None
