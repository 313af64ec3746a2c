"""A linear-chain CRF toolkit."""

from typing import TYPE_CHECKING

from crfkit._lazy import lazy_exports

if TYPE_CHECKING:
    from crfkit.data.explanation import Explanation
    from crfkit.data.paragraphs import Unwrapped, paragraphs, unwrap
    from crfkit.data.scores import Scores, Table
    from crfkit.data.sentence import Sentence, Span
    from crfkit.data.tagged import Tagged
    from crfkit.errors import CrfkitError, CrfkitWarning
    from crfkit.formats.source import Source
    from crfkit.lattice import Lattice
    from crfkit.pipeline.search import SearchResult, Trial, search
    from crfkit.pipeline.tagger import Tagger
    from crfkit.pipeline.validation import cross_validate
    from crfkit.plugin.datasets import Dataset, Splits
    from crfkit.plugin.downloads import Download
    from crfkit.plugin.task import NeuralTask, SparseTask, Task
    from crfkit.settings import setting
    from crfkit.storage.files import cache_folder, write_then_rename

__all__ = [
    "CrfkitError",
    "CrfkitWarning",
    "Dataset",
    "Download",
    "Explanation",
    "Lattice",
    "NeuralTask",
    "Scores",
    "SearchResult",
    "Sentence",
    "Source",
    "Span",
    "SparseTask",
    "Splits",
    "Table",
    "Tagged",
    "Tagger",
    "Task",
    "Trial",
    "Unwrapped",
    "cache_folder",
    "cross_validate",
    "lazy_exports",
    "paragraphs",
    "search",
    "setting",
    "unwrap",
    "write_then_rename",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "crfkit.data.paragraphs": ["Unwrapped", "paragraphs", "unwrap"],
        "crfkit.data.scores": ["Scores", "Table"],
        "crfkit.data.sentence": ["Sentence", "Span"],
        "crfkit.data.tagged": ["Tagged"],
        "crfkit.errors": ["CrfkitError", "CrfkitWarning"],
        "crfkit.formats.source": ["Source"],
        "crfkit.lattice": ["Lattice"],
        "crfkit.data.explanation": ["Explanation"],
        "crfkit.pipeline.search": ["SearchResult", "Trial", "search"],
        "crfkit.pipeline.tagger": ["Tagger"],
        "crfkit.pipeline.validation": ["cross_validate"],
        "crfkit.plugin.datasets": ["Dataset", "Splits"],
        "crfkit.plugin.downloads": ["Download"],
        "crfkit.plugin.task": ["NeuralTask", "SparseTask", "Task"],
        "crfkit.settings": ["setting"],
        "crfkit.storage.files": ["cache_folder", "write_then_rename"],
    },
)


def __dir__() -> list[str]:
    """So that a REPL completes the names that are not yet imported."""
    return sorted({*globals(), *__all__})
