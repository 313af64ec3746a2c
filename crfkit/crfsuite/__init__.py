"""The interface of python-crfsuite, on crfkit's engine: `import crfkit.crfsuite as pycrfsuite`."""

from typing import TYPE_CHECKING

from crfkit._lazy import lazy_exports
from crfkit.crfsuite.item_sequence import ItemSequence
from crfkit.estimator.dump import ParsedDump
from crfkit.estimator.tagger import Tagger

if TYPE_CHECKING:
    from crfkit.crfsuite.log_parser import TrainLogParser
    from crfkit.crfsuite.trainer import BaseTrainer, CRFSuiteError, Trainer

__all__ = [
    "CRFSUITE_VERSION",
    "BaseTrainer",
    "CRFSuiteError",
    "ItemSequence",
    "ParsedDump",
    "Tagger",
    "TrainLogParser",
    "Trainer",
]

CRFSUITE_VERSION = "0.12.2"
"""The release of CRFsuite whose files, parameters and log these classes follow."""

# A process that only tags need not import the trainers.
__getattr__ = lazy_exports(
    __name__,
    {
        "crfkit.crfsuite.log_parser": ["TrainLogParser"],
        "crfkit.crfsuite.trainer": ["BaseTrainer", "CRFSuiteError", "Trainer"],
    },
)
