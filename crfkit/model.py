"""What the one training and tagging loop asks of a kind of model, sparse or neural."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.storage.state import State

if TYPE_CHECKING:  # listing the tasks should not wait for numba
    from crfkit.lattice import Lattice


@dataclass(frozen=True)
class Batch:
    """Sentences as a model sees them: none empty, folded, unlabelled. Token rows run through all sentences in order."""

    sentences: Sequence[Sentence]
    candidates: Candidates | None = None  # in training they hold the gold labels too
    gold: Candidates | None = None  # in training only; has a legal path
    hints: NDArray[np.float16] | None = None  # in distillation only: a vector of the teacher's for each token


@dataclass(frozen=True)
class Run:
    """How one training is carried out, as opposed to what the task asks of it."""

    seed: int = 0
    threads: int = 1
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.threads < 1:
            raise CrfkitError(f"threads must be 1 or more, but got {self.threads}")
        if not 0 <= self.seed < 2**32:
            raise CrfkitError(f"the seed must be from 0 to {2**32 - 1}, but got {self.seed}")


class Model(Protocol):
    """Turns sentences into scores. Safe to share among threads."""

    labels: LabelSet

    @property
    def columns(self) -> Sequence[str | int]:
        """The sentence columns that it reads, by name or by position."""

    @property
    def max_batch_tokens(self) -> int:
        """The most tokens whose lattice fits comfortably in memory."""

    def lattice(self, batch: Batch) -> "Lattice":
        """The scores of the batch in its order, under its candidates, with illegal transitions forbidden."""

    def state(self) -> State:
        """A copy of everything learned, the labels aside."""

    def transitions(self) -> NDArray[np.floating]:
        """(labels, labels): the score of label j after label i, whatever the input."""

    def strongest_features(self, count: int) -> dict[str, list[tuple[str, float]]]:
        """For each label, the features that speak most for it. Empty where features have no names."""

    def evidence(self, sentence: Sentence, position: int) -> dict[str, NDArray[np.floating]]:
        """The named terms, each (labels,), that add up to one token's scores."""


class Trainer(Protocol):
    """Improves a model, an epoch at a time. The same data, settings and seed give the same model."""

    epochs: int  # the most that it will run

    def run_epoch(self, progress: Callable[[float], None]) -> float | None:
        """Return the epoch's loss, or None if training had converged before it. `progress` takes the share done."""

    def dev_lattices(self) -> Iterator["Lattice"]:
        """The dev batch under the current weights, in order, in as many pieces as memory asks for."""

    def agree_on(self, score: float) -> float:
        """The first process's dev score, so that all the processes of a distributed run stop at the same epoch."""

    def weights(self) -> State:
        """A copy of the current weights, cheap enough to take at each best epoch."""

    def finish(self, weights: State) -> Model:
        """The model that has these weights."""

    def checkpoint(self) -> State:
        """All that `restore` needs to continue exactly as this trainer would."""

    def restore(self, checkpoint: State) -> None:
        """Take up a checkpoint made by a trainer with the same data and settings."""
