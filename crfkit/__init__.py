"""A linear-chain CRF toolkit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crfkit.datasets import Dataset, Download, Splits, cache_folder
    from crfkit.errors import CrfkitError, CrfkitWarning
    from crfkit.formats.source import Source
    from crfkit.scores import Scores, Table
    from crfkit.sentence import Sentence, Span
    from crfkit.settings import setting
    from crfkit.tagged import Tagged
    from crfkit.tagger import Tagger
    from crfkit.task import NeuralTask, SparseTask, Task
    from crfkit.validation import cross_validate

__all__ = [
    "CrfkitError",
    "CrfkitWarning",
    "Dataset",
    "Download",
    "NeuralTask",
    "Scores",
    "Sentence",
    "Source",
    "Span",
    "SparseTask",
    "Splits",
    "Table",
    "Tagged",
    "Tagger",
    "Task",
    "cache_folder",
    "cross_validate",
    "setting",
]

# Names load on first use, so that `crfkit --help` does not wait for NumPy. The lightest modules come first.
_HOMES = (
    "errors",
    "sentence",
    "settings",
    "scores",
    "formats.source",
    "datasets",
    "task",
    "tagged",
    "tagger",
    "validation",
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'crfkit' has no attribute {name!r}")
    modules = (import_module(f"crfkit.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
