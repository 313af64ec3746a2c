"""What a neural task supplies: the way from sentences to one vector a token."""

from collections.abc import Iterable, Sequence

from torch import Tensor, nn

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.neural.inputs import Inputs
from crfkit.storage.state import State


class Encoder(nn.Module):
    """Made empty from the task's settings, then filled once: by `fit` to train, or by `load` to open a model.

    crfkit saves and restores the module's `state_dict()`; `state` and `load` carry the rest. A parameter whose
    gradient is sparse is updated only in the rows that a batch used, so a large table costs no more than a small one.
    One that needs no gradient is left out of checkpoints.
    """

    size: int  # the width of a token's vector; `fit` and `load` set it
    # How many indicator features there are. If any, `prepare` gives a bag of them for each token, as "indicators",
    # and crfkit learns a weight for each feature and label that is added straight to the token's scores.
    indicators: int = 0

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        """Build the vocabularies and the layers. Only here may files that the settings name be read."""
        raise self._missing("fit(train, dev)")

    def state(self) -> State:
        """All that `load` needs: vocabularies, lexicons, sizes, and any table kept out of `state_dict()`."""
        raise self._missing("state()")

    def load(self, state: State) -> None:
        """Build what `fit` built, from the state alone. The weights are filled in afterwards."""
        raise self._missing("load(state)")

    def prepare(self, sentences: Sequence[Sentence]) -> Inputs:
        """Turn sentences into NumPy arrays, by name. Training does it once. Threads may call it side by side."""
        raise self._missing("prepare(sentences)")

    def forward(self, inputs: Inputs, lengths: Sequence[int]) -> Tensor:
        """(tokens, size) for some of the prepared sentences, end to end with no padding. The arrays come as tensors."""
        raise self._missing("forward(inputs, lengths)")

    def extend(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        """Before a trained model trains again: add the new data's words, keeping the ids of the old ones."""

    def add_words(self, words: Iterable[str]) -> None:
        """Add to a trained model's lexicon."""
        raise CrfkitError(f"this model's encoder, {type(self).__name__}, has no lexicon to add words to")

    def indicator_names(self) -> Sequence[str]:
        """A name for each indicator feature, for `inspect` and `explain`. Empty if they have none."""
        return ()

    def learning_rate(self) -> float | None:
        """A rate for this encoder's parameters, nested encoders' aside, if not the task's."""
        return None

    def _missing(self, method: str) -> CrfkitError:
        return CrfkitError(f"{type(self).__name__} needs a {method} method; see crfkit.neural.Encoder")
