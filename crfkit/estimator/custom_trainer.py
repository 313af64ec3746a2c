"""Training through the estimator's `trainer_cls`: a class with the interface of python-crfsuite's `Trainer`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from crfkit.errors import CrfkitError
from crfkit.estimator import files
from crfkit.estimator.model import ItemModel
from crfkit.estimator.reading import in_step

DEV_GROUP = 1


def train_with_class(
    trainer_class: Any, arguments: dict[str, Any], xseqs: Any, yseqs: Any, dev: tuple[Any, Any] | None
) -> tuple[ItemModel, Any]:
    """The model, and the trainer's log parser if it has one. `arguments` are those of the class."""
    if not (hasattr(trainer_class, "append") and hasattr(trainer_class, "train")):
        raise CrfkitError(f"trainer_cls must be a subclass of crfkit.crfsuite.Trainer, but is {trainer_class!r:.60}")
    trainer = trainer_class(**arguments)
    for xseq, yseq in in_step(xseqs, yseqs, "X", "y"):
        trainer.append(xseq, yseq)
    for xseq, yseq in in_step(*dev, "X_dev", "y_dev") if dev else ():
        trainer.append(xseq, yseq, DEV_GROUP)
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.crfsuite")
        trainer.train(str(path), holdout=DEV_GROUP if dev else -1)
        return files.load(path), getattr(trainer, "logparser", None)
