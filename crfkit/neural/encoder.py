"""What a neural task supplies: an encoder that gives each token a vector, and the arrays that it works from."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.neural.layers.linear import Projection
from crfkit.neural.ragged import Indices, bounds_of, ranges, take_ragged
from crfkit.neural.runtime import to_device
from crfkit.storage.state import State

Inputs: TypeAlias = Mapping[str, Any]
"""What `Encoder.prepare` returns and `Encoder.forward` takes: values by name.

Each value is an array with a row for each token, `Bags`, a list with an item for each sentence, or nested `Inputs`.
"""


@dataclass(frozen=True, slots=True)
class Bags:
    """The same number of id lists for each token, token after token. Bag i is `ids[bounds[i] : bounds[i + 1]]`.

    The fields suit `embedding_bag(ids, table, bounds, per_sample_weights=weights, include_last_offset=True)`.
    They are NumPy arrays in `prepare`, and tensors in `forward`.

    Attributes:
        bounds: (tokens * bags a token + 1,) integers that start at 0.
        ids: (items, ...)
        weights: (items,), or `None` if all items count the same.
    """

    bounds: Any
    ids: Any
    weights: Any = None


class Encoder(nn.Module):
    """Gives each token a vector. It is made empty, then filled once: by `fit` to train, or by `load` to open a model.

    crfkit saves and restores the module's `state_dict()`; `state` and `load` carry the rest. A parameter whose
    gradient is sparse is updated only in the rows that a batch used, so a large table costs no more than a small one.
    A parameter that needs no gradient is left out of checkpoints.
    """

    size: int
    """The width of a token's vector. `fit` and `load` set it."""
    indicators: int = 0
    """The number of indicator features.

    If there are any, `prepare` gives a bag of them for each token, named "indicators". crfkit learns a weight for
    each feature and label, and adds it straight to the token's emissions.
    """
    columns: tuple[str, ...] = ()
    """The names of the `Sentence.columns` that `prepare` reads."""
    output_labels: tuple[str, ...] = ()
    """The labels that the network scores, in the order of the emissions. crfkit sets it after `fit` or `load`.

    `prepare` may give "emission_bonus", a (tokens, labels) array that is added to the emissions as it is. That lets
    words added to a trained model speak for a label.
    """

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        """Build the vocabularies and the layers. Only this method may read files that the settings name."""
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

    def project(self, inputs: Inputs, lengths: Sequence[int], projection: Projection) -> Tensor:
        """The token vectors times the BiLSTM's input matrix: a new tensor, (tokens, projection.size).

        Tagging on crfkit's CPU kernels calls this in place of `forward`. Override it if part of the product can be
        looked up, such as that of each character's vector.
        """
        return projection(checked_vectors(self, inputs, lengths))

    def unlabelled_tokens(self, sentence: Sentence) -> Mapping[int, str]:
        """Tokens that the network reads when tagging, and that get no label, such as a comma that a space stands for.

        Each is keyed by the position of the token that it comes before. Its columns are empty strings.
        """
        return {}

    def extend(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        """Before a warm start, add the new data's words. The old words keep their ids."""

    def add_words(self, words: Iterable[str]) -> None:
        """Add to a trained model's lexicon. The entries come as the user gave them, not folded."""
        raise CrfkitError(f"this model's encoder, {type(self).__name__}, has no lexicon to add words to")

    def indicator_names(self) -> Sequence[str]:
        """A name for each indicator feature, for `inspect` and `explain`. Empty if they have none."""
        return ()

    def learning_rate(self) -> float | None:
        """The learning rate of this encoder's parameters, or `None` for the task's. Nested encoders set their own."""
        return None

    def _missing(self, method: str) -> CrfkitError:
        return CrfkitError(f"{type(self).__name__} needs a {method} method; see crfkit.neural.Encoder")


def checked_vectors(encoder: Encoder, inputs: Inputs, lengths: Sequence[int]) -> Tensor:
    """The encoder's output, in float32."""
    vectors = encoder(inputs, lengths)
    expected = (sum(lengths), encoder.size)
    if vectors.shape != expected:
        raise CrfkitError(
            f"{type(encoder).__name__}.forward must give (tokens, size), here {expected}, "
            f"but gave {tuple(vectors.shape)}"
        )
    return vectors.float()


def readable_columns(sentence: Sentence) -> dict[str, Sequence[str]]:
    """The columns that a changed copy of the sentence keeps. Reading one that held the labels is an error."""
    columns: dict[str, Sequence[str]] = {}
    for name, values in sentence.columns.items():
        with suppress(CrfkitError):
            columns[name] = list(values)
    return columns


class PreparedInputs:
    """An encoder's arrays for many sentences, from which batches are cut."""

    def __init__(self, inputs: Inputs, lengths: Indices) -> None:
        self.inputs = inputs
        self.lengths = lengths
        self.bounds = bounds_of(lengths)
        self.tokens = int(self.bounds[-1])
        self._check(inputs, ())

    @classmethod
    def of(cls, encoder: Encoder, sentences: Sequence[Sentence]) -> "PreparedInputs":
        return cls(encoder.prepare(sentences), np.fromiter(map(len, sentences), np.int64, len(sentences)))

    def token_rows(self, sentences: Indices) -> Indices:
        return ranges(self.bounds[sentences], self.lengths[sentences])

    def tensors(self, device: torch.device, sentences: Indices | None = None) -> Inputs:
        """The inputs of these sentences, or of all, as `Encoder.forward` takes them."""
        if sentences is None:
            return _as_tensors(self.inputs, device)
        return _as_tensors(self._take(self.inputs, sentences, self.token_rows(sentences)), device)

    def subset(self, sentences: Indices) -> "PreparedInputs":
        return PreparedInputs(self._take(self.inputs, sentences, self.token_rows(sentences)), self.lengths[sentences])

    def window(self, rows: Indices) -> "PreparedInputs":
        """These tokens as one sentence. It needs `is_per_token`."""
        return PreparedInputs(self._take(self.inputs, rows[:0], rows), np.array([len(rows)]))

    @property
    def is_per_token(self) -> bool:
        """Whether every value belongs to a token, and none to a whole sentence."""
        return not _has_list(self.inputs)

    def _take(self, value: Any, sentences: Indices, rows: Indices) -> Any:
        if isinstance(value, np.ndarray):
            return value[rows]
        if isinstance(value, list):
            return [value[index] for index in sentences]
        if isinstance(value, Bags):
            per_token = (len(value.bounds) - 1) // self.tokens
            bounds, items = take_ragged(value.bounds, (rows[:, None] * per_token + np.arange(per_token)).ravel())
            return Bags(bounds, value.ids[items], None if value.weights is None else value.weights[items])
        return {name: self._take(part, sentences, rows) for name, part in value.items()}

    def _check(self, value: Any, keys: tuple[str, ...]) -> None:
        if isinstance(value, np.ndarray):
            if len(value) != self.tokens:
                raise _bad_input(keys, f"has {len(value)} rows, but needs one for each of {self.tokens} tokens")
        elif isinstance(value, list):
            if len(value) != len(self.lengths):
                raise _bad_input(
                    keys, f"has {len(value)} items, but needs one for each of {len(self.lengths)} sentences"
                )
        elif isinstance(value, Bags):
            if (len(value.bounds) - 1) % self.tokens or value.bounds[0] or value.bounds[-1] != len(value.ids):
                raise _bad_input(
                    keys,
                    f"needs the same number of bags for each of {self.tokens} tokens and bounds from 0 to "
                    f"{len(value.ids)}, but has {len(value.bounds) - 1} bags, {value.bounds[0]} to {value.bounds[-1]}",
                )
        elif isinstance(value, Mapping):
            for key, part in value.items():
                self._check(part, (*keys, key))
        else:
            raise _bad_input(keys, f"must be a NumPy array, Bags, a list or a dict, but is a {type(value).__name__}")


def _bad_input(keys: tuple[str, ...], problem: str) -> CrfkitError:
    return CrfkitError(f"prepare(){''.join(f'[{key!r}]' for key in keys)} {problem}")


def _has_list(value: Any) -> bool:
    return any(map(_has_list, value.values())) if isinstance(value, Mapping) else isinstance(value, list)


def _as_tensors(value: Any, device: torch.device) -> Any:
    """Integers become int64, which all of torch's lookups take, and float64 becomes the layers' float32."""
    if isinstance(value, np.ndarray):
        dtype = np.int64 if value.dtype.kind in "iu" else np.float32 if value.dtype.char == "d" else value.dtype
        return to_device(value.astype(dtype, "C", copy=not value.flags.writeable), device)
    if isinstance(value, Bags):
        return Bags(*(_as_tensors(part, device) for part in (value.bounds, value.ids, value.weights)))
    if isinstance(value, Mapping):
        return {name: _as_tensors(part, device) for name, part in value.items()}
    return value
