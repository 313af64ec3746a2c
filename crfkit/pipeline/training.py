"""The one training loop: epochs, the choice of the best on dev, early stopping and checkpoints."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.model import Model, Trainer
from crfkit.storage import folder as model_folder
from crfkit.storage.state import State


@dataclass(frozen=True)
class Progress:
    """Where a training stands. `loss`, and `dev` if there is dev data, are set when the epoch is over."""

    epoch: int  # from 1
    epochs: int  # at most
    share: float  # the part of this epoch that is done
    loss: float | None = None
    dev: float | None = None


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    identity: dict[str, Any]  # what must be the same for a run to resume: settings, seed, data and starting model


@dataclass
class EpochLoop:
    """Runs a trainer until it converges, its epochs run out, or the dev score stops improving."""

    trainer: Trainer
    score_dev: Callable[[Trainer], float] | None
    patience: int | None
    report: Callable[[Progress], None]
    checkpoints: Checkpoints | None
    history: list[dict[str, Any]] = field(default_factory=list)
    best: State | None = None

    def run(self) -> Model:
        while len(self.history) < self.trainer.epochs and not self._out_of_patience() and self._run_epoch():
            pass
        return self.trainer.finish(self.best or self.trainer.weights())

    def _run_epoch(self) -> bool:
        epoch = len(self.history) + 1
        epochs = self.trainer.epochs
        loss = self.trainer.run_epoch(lambda share: self.report(Progress(epoch, epochs, share)))
        if loss is None:
            return False
        dev = self.score_dev(self.trainer) if self.score_dev else None
        # On a tie the later weights win: a small dev set is soon all right while the model still improves.
        if dev is not None and all(dev >= past["dev"] for past in self.history):
            self.best = self.trainer.weights()
        self.history.append({"epoch": epoch, "loss": float(loss), "dev": dev})
        if self.checkpoints:
            self._save(self.checkpoints)
        self.report(Progress(epoch, epochs, 1.0, float(loss), dev))
        return True

    def _out_of_patience(self) -> bool:
        scores = [past["dev"] for past in self.history]
        # A score of zero means that learning has not begun, not that it is over.
        if not self.patience or not any(scores):
            return False
        return len(scores) - 1 - scores.index(max(scores)) >= self.patience

    def _save(self, checkpoints: Checkpoints) -> None:
        state = State({"identity": checkpoints.identity, "history": self.history})
        state.put("trainer", self.trainer.checkpoint())
        if self.best:
            state.put("best", self.best)
        if is_leader():
            model_folder.save(state, checkpoints.folder)

    def resume(self) -> None:
        if self.checkpoints is None:
            raise CrfkitError("there is nothing to resume from; pass the checkpoint folder as checkpoint=")
        folder = self.checkpoints.folder
        if not (folder / model_folder.MANIFEST).exists():
            warnings.warn(f"{folder} holds no checkpoint, so training starts afresh", CrfkitWarning, stacklevel=4)
            return
        state = model_folder.load(folder)
        saved = state.values.get("identity", {})
        for name, value in self.checkpoints.identity.items():
            if name not in saved or saved[name] != (list(value) if isinstance(value, tuple) else value):
                raise CrfkitError(
                    f"{folder} is the checkpoint of a run that differs in {name}; "
                    "repeat that run's command, or leave out --resume to start afresh"
                )
        self.trainer.restore(state.part("trainer"))
        self.history = state.values["history"]
        self.best = state.part("best") if "best" in state.values else None


def is_leader() -> bool:
    """Under torchrun every process trains, and only the first writes and prints."""
    return "WORLD_SIZE" not in os.environ or os.environ.get("RANK", "0") == "0"
