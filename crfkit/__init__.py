"""A linear-chain CRF toolkit."""

from typing import TYPE_CHECKING

from crfkit._lazy import lazy_exports

if TYPE_CHECKING:
    from crfkit.data.scores import Scores, Table
    from crfkit.data.sentence import Sentence, Span
    from crfkit.data.tagged import Tagged
    from crfkit.errors import CrfkitError, CrfkitWarning
    from crfkit.formats.source import Source
    from crfkit.pipeline.tagger import Tagger
    from crfkit.pipeline.validation import cross_validate
    from crfkit.plugin.datasets import Dataset, Download, Splits
    from crfkit.plugin.task import NeuralTask, SparseTask, Task
    from crfkit.settings import setting
    from crfkit.storage.files import cache_folder, write_then_rename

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
    "lazy_exports",
    "setting",
    "write_then_rename",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "crfkit.data.scores": ["Scores", "Table"],
        "crfkit.data.sentence": ["Sentence", "Span"],
        "crfkit.data.tagged": ["Tagged"],
        "crfkit.errors": ["CrfkitError", "CrfkitWarning"],
        "crfkit.formats.source": ["Source"],
        "crfkit.pipeline.tagger": ["Tagger"],
        "crfkit.pipeline.validation": ["cross_validate"],
        "crfkit.plugin.datasets": ["Dataset", "Download", "Splits"],
        "crfkit.plugin.task": ["NeuralTask", "SparseTask", "Task"],
        "crfkit.settings": ["setting"],
        "crfkit.storage.files": ["cache_folder", "write_then_rename"],
    },
)
