"""Reads CRFsuite's training log, ours or the real one, into events and figures."""

import re
from collections.abc import Callable
from typing import Any

from crfkit.crfsuite.messages import CAPTIONS
from crfkit.estimator.dev_scores import accuracy_entries
from crfkit.estimator.log import LabelScore

_KEYS = {caption: key for key, caption in CAPTIONS.items()}
_ITERATION_TITLE = re.compile(r"\*+ (?:Iteration|Epoch) #(\d+) \*+\n")
_PROGRESS_MARK = re.compile(r"\.|\d+")
_LABEL_SCORE = re.compile(r" {4}(.*): \((\d+), (\d+), (\d+)\) \((\S+), (\S+), (\S+)\)\n", re.DOTALL)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class TrainLogParser:
    """What `Trainer.logparser` holds.

    Attributes:
        iterations: A dict for each iteration, with `num`, `loss`, `time` and the algorithm's other figures. With a
            holdout group it also has `scores` by label, `avg_f1`, `item_accuracy` and the like.
        last_iteration: The last of them, or None.
        featgen_num_features: The number of weights that were trained.
        featgen_percent: How far the generation of features has come.
        featgen_seconds: The time that it took; `training_seconds` and `storing_seconds` are those of the later steps.
        log: Every message so far.
        events: For each event, its name and the start and end of its messages in `log`.
    """

    def __init__(self) -> None:
        self.iterations: list[dict[str, Any]] = []
        self.last_iteration: dict[str, Any] | None = None
        self.featgen_num_features: int | None = None
        self.featgen_percent = -2  # the first mark of the bar stands for 0
        self.featgen_seconds: float | None = None
        self.training_seconds: float | None = None
        self.storing_seconds: float | None = None
        self.log: list[str] = []
        self.events: list[tuple[str, int, int]] = []
        self._read: Callable[[str], str | None] = self._read_first

    def feed(self, line: str) -> str | None:
        """Take one message, and return the name of the event that it completes, if any."""
        self.log.append(line)
        if event := self._read(line):
            # These two are known to be over only once the next part's first line has come.
            end = len(self.log) - (event in ("prepared", "optimization_end"))
            self.events.append((event, self.events[-1][2] if self.events else 0, end))
        return event

    @property
    def last_log(self) -> str:
        """The text of the last event."""
        _, start, end = self.events[-1]
        return "".join(self.log[start:end])

    def _read_first(self, line: str) -> str:
        self._read = self._read_features
        return "start"

    def _read_features(self, line: str) -> str | None:
        if _PROGRESS_MARK.fullmatch(line):
            self.featgen_percent += 2
            return "featgen_progress"
        if line.startswith("Number of features:"):
            self.featgen_num_features = _numbers(line)[0]
        elif line.startswith("Seconds required:"):
            self.featgen_seconds = _numbers(line)[0]
            self._read = self._read_settings
            return "featgen_end"
        return None

    def _read_settings(self, line: str) -> str | None:
        if "terminated with error" in line:
            self._read = self._read_between_iterations
            return "prepare_error"
        event = self._read_between_iterations(line)
        return "prepared" if self.iterations else event

    def _read_between_iterations(self, line: str) -> str | None:
        if title := _ITERATION_TITLE.fullmatch(line):
            self.last_iteration = {"num": int(title[1]), "scores": {}}
            self.iterations.append(self.last_iteration)
            self._read = self._read_iteration
        elif line.startswith("Total seconds required for training:"):
            self.training_seconds = _numbers(line)[0]
        elif line.startswith("Storing the model"):
            self._read = self._read_storing
            return "optimization_end"
        return None

    def _read_iteration(self, line: str) -> str | None:
        if line == "\n":
            self._read = self._read_between_iterations
            return "iteration"
        figures = self.iterations[-1]
        caption, _, value = line.partition(": ")
        numbers = _numbers(value)
        if score := _LABEL_SCORE.fullmatch(line):
            counts_and_rates = [None if "*" in text else _numbers(text)[0] for text in score.groups()[1:]]
            figures["scores"][score[1]] = LabelScore._make(counts_and_rates)
        elif caption in _KEYS and numbers:
            figures[_KEYS[caption]] = numbers[0]
        elif caption.startswith("Macro-average"):
            figures.update(zip(("avg_precision", "avg_recall", "avg_f1"), numbers, strict=False))
        elif caption in ("Item accuracy", "Instance accuracy"):
            figures.update(accuracy_entries(caption.split()[0].lower(), *numbers[:2]))
        return None

    def _read_storing(self, line: str) -> str | None:
        if line.startswith("Seconds required:"):
            self.storing_seconds = _numbers(line)[0]
        return "end" if line == "\n" else None


def _numbers(text: str) -> list[Any]:
    return [float(number) if "." in number else int(number) for number in _NUMBER.findall(text)]
