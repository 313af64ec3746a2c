"""The plugin contract. A task is frozen settings and pure hooks; it holds nothing learned."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from crfkit import formats
from crfkit.data import metrics
from crfkit.data.labels import LabelSet
from crfkit.data.paragraphs import keeps_hyphen
from crfkit.data.scores import Scores
from crfkit.data.sentence import Sentence
from crfkit.data.tagged import Tagged
from crfkit.data.tokenizer import split_text
from crfkit.errors import CrfkitError
from crfkit.formats.source import Source
from crfkit.model import Batch, Model, Run, Trainer
from crfkit.neural.installation import require_torch
from crfkit.neural.settings import NeuralSettings
from crfkit.plugin.datasets import Dataset, Splits
from crfkit.settings import Settings
from crfkit.sparse.settings import SparseSettings
from crfkit.storage.state import State

if TYPE_CHECKING:
    from crfkit.neural.encoder import Encoder


class Task(Settings):
    """Frozen settings and pure hooks. Subclass `SparseTask` or `NeuralTask`, and override the hooks that you need.

    `crfkit tasks` shows the first line of a task's docstring.

    Attributes:
        name: The name under which models record the task. It is required.
        version: Raise it when a change to the hooks would make older models score differently.
        spans: `False` if labels that look like `B-X` are plain tags all the same.
        mark_span_ends: Whether BIO data is learned with BIOES states. The output stays BIO.
        token_separator: What joins the tokens of a corpus that gives no text.
        learns_tokenization: Whether a model corrects `split`, so that raw text is cut as its training data was.
        presets: Named dicts of settings, for `preset(name, **changes)`. `crfkit train` applies the one named `starter`
            when it is given no data.
        datasets: The public corpora that `--dataset` can name.
        ready_model: A model folder that is opened by the task's name.
        choose: Define it as a method, `choose(self, sentence, probabilities, labels)`, to pick a sentence's labels
            from their marginals, an array of (tokens, labels). Without it, the likeliest path is taken.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    spans: ClassVar[bool] = True
    mark_span_ends: ClassVar[bool] = False
    token_separator: ClassVar[str] = " "
    learns_tokenization: ClassVar[bool] = False
    datasets: ClassVar[Mapping[str, Dataset]] = {}
    ready_model: ClassVar[Path | None] = None
    choose: ClassVar[Callable[..., Sequence[str]] | None] = None

    def read(self, source: Source) -> Iterable[Sentence]:
        """The labelled sentences of a file or folder."""
        return map(self.prepare, formats.read(source, split=self.split, respell=self.spans))

    def prepare(self, sentence: Sentence) -> Sentence:
        """Mend a corpus's quirks in one of its sentences, whether it was read to train on, to score or to tag."""
        return sentence

    def starter(self) -> Splits | None:
        """A small corpus to train on when the user gives none."""
        return None

    def split(self, text: str) -> Sequence[Sentence]:
        """Cut raw text into sentences of tokens. Each has all of `text` as its text, and offsets into it."""
        return split_text(text)

    def keeps_hyphen(self, before: str, after: str) -> bool:
        """Whether a hyphen at a line's end, between these two runs of letters or digits, belongs to the word."""
        return keeps_hyphen(before, after)

    def fold(self, token: str) -> str:
        """The spelling that features, candidates and encoders see. Output keeps the user's own."""
        return unicodedata.normalize("NFKC", token)

    def extra_labels(self, train: Sequence[Sentence]) -> Iterable[str]:
        """Labels that the model should have even if no training sentence does."""
        return ()

    def label_parts(self, label: str) -> Sequence[str]:
        """The parts through which a label shares weights with others, such as ("NOUN", "Case=Gen").

        A label that has parts has no weights but theirs, so list the label too if it should have its own.
        """
        return ()

    def candidates(self, sentence: Sentence) -> Sequence[frozenset[str] | None] | None:
        """For each token, the only labels to consider. None, or a set of which the model has none, allows any."""
        return None

    def span_breaks(self, sentence: Sentence) -> Iterable[int]:
        """The positions of the tokens that, when tagging, never continue the span of the token before."""
        return ()

    def outside_spans(self, sentence: Sentence) -> Iterable[int]:
        """The positions of the tokens that, when tagging, are in no span."""
        return ()

    def upstream(self) -> str | None:
        """A model that tags first. Features and `render` get its labels as the column named after its task.

        It is saved inside the new model.
        """
        return None

    def render(self, tagged: Tagged) -> Tagged:
        """Add to a freshly tagged sentence what follows from its labels, such as lemmas in `columns`."""
        return tagged

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence], scheme: str | None) -> Scores:
        """Compare predictions with gold. `scheme` is that of both, or None if the labels are not spans."""
        return metrics.score(gold, predicted, scheme)

    def rehearsal(self) -> Iterable[Sentence]:
        """Sentences that keep a warm start from forgetting. The starting model labels them, and they are trained on."""
        return ()

    def unlearned(self, gold: Sequence[Sentence], predict: Callable[[], Sequence[Sentence]]) -> Iterable[str]:
        """Warnings to give after a warm start, about training sentences that the new model still gets wrong.

        `predict()` gives the same sentences with the new model's labels.
        """
        return ()

    @classmethod
    def upgrade(cls, version: int, settings: dict[str, Any]) -> dict[str, Any]:
        """The settings under which a model saved by an older `version` scores as it did then."""
        raise CrfkitError(
            f"the model is from version {version} of the task {cls.name!r}, now {cls.version}; retrain it"
        )

    def _trainer(self, labels: LabelSet, train: Batch, dev: Batch | None, run: Run, start: Model | None) -> Trainer:
        raise CrfkitError(f"{type(self).__name__} must subclass crfkit.SparseTask or crfkit.NeuralTask")

    def _model(self, labels: LabelSet, state: State, device: str) -> Model:
        raise CrfkitError(f"{type(self).__name__} must subclass crfkit.SparseTask or crfkit.NeuralTask")


class SparseTask(Task, SparseSettings):
    """A task whose scores are sums of feature weights."""

    def features(self) -> Sequence[Any]:
        """Features from `crfkit.features`, or plain functions of a sentence and a position."""
        raise CrfkitError(f"{type(self).__name__} needs a features() method that returns a list of features")

    def _trainer(self, labels: LabelSet, train: Batch, dev: Batch | None, run: Run, start: Model | None) -> Trainer:
        from crfkit.sparse.trainer import SparseTrainer

        return SparseTrainer(self.features(), self, labels, train, dev, run, start)

    def _model(self, labels: LabelSet, state: State, device: str) -> Model:
        from crfkit.sparse.model import SparseModel

        return SparseModel.from_state(self.features(), labels, state)


class NeuralTask(Task, NeuralSettings):
    """A task whose scores come from a torch network."""

    def encoder(self) -> "Encoder":
        """A new encoder, as yet without vocabularies or weights."""
        raise CrfkitError(f"{type(self).__name__} needs an encoder() method that returns a crfkit.neural.Encoder")

    def _trainer(self, labels: LabelSet, train: Batch, dev: Batch | None, run: Run, start: Model | None) -> Trainer:
        require_torch()
        from crfkit.neural.training.trainer import NeuralTrainer

        return NeuralTrainer(self.encoder, self, labels, train, dev, run, start)

    def _model(self, labels: LabelSet, state: State, device: str) -> Model:
        require_torch()
        from crfkit.neural.model import NeuralModel

        return NeuralModel.from_state(self.encoder, self, labels, state, device)
