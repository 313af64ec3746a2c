"""A pretrained transformer as an Encoder."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from os import PathLike, fspath
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.neural.batches import Windows, padding_mask, under_budget
from crfkit.neural.encoder import Encoder, Inputs
from crfkit.neural.huggingface import cache, loading
from crfkit.neural.huggingface.backbone import Backbone
from crfkit.neural.huggingface.pieces import Pieces, SubwordSplitter
from crfkit.neural.ragged import Indices, bounds_of, ranges
from crfkit.neural.runtime import precision, to_device
from crfkit.storage.state import State

CPU_PIECES = 1024  # in one call of the model, padding included
GPU_PIECES = 8192
CPU_PADDING = 96  # on a CPU, one more call costs about as much as this many pieces
BLOCK_ROWS = 32_768  # frozen vectors are computed about this many at a time


class HuggingFaceEncoder(Encoder):
    """BERT or another pretrained model as an `Encoder`, to use as it is or to nest in your sentence.

    A token's vector is the mean of its subword pieces', averaged over the model's last `layers` layers.
    `name` is a Hugging Face name or a folder; a saved model needs neither. The top `tune_layers` layers learn, at
    `rate`: 0 for none, -1 for the whole model. What the frozen ones make of the training data is cached on disk.
    Tokens are joined by `separator` before they are cut into pieces. `bfloat16` multiplies in that type where the
    processor can, and halves the frozen layers' size.
    """

    def __init__(
        self,
        name: str | PathLike[str],
        *,
        tune_layers: int = 0,
        layers: int = 1,
        rate: float = 3e-5,
        bfloat16: bool = False,
        separator: str = " ",
    ) -> None:
        super().__init__()
        if tune_layers < -1 or layers < 1:
            raise CrfkitError(f"tune_layers must be -1 or more and layers 1 or more, but got {tune_layers}, {layers}")
        self._name = fspath(name)
        self._tune_layers = tune_layers
        self._layers = layers
        self._rate = rate
        self._bfloat16 = bfloat16
        self._separator = separator

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        model, tokenizer, config = loading.pretrained(self._name)
        splitter = SubwordSplitter.of(tokenizer, self._separator)
        self._build(model, config, splitter, loading.longest_input(model, tokenizer))

    def state(self) -> State:
        values = {"config": self._config, "window": self._window, "layers": self._layers}
        return State(values).put("splitter", self._splitter.state())

    def load(self, state: State) -> None:
        config = state.values["config"]
        self._layers = state.values["layers"]
        self._build(
            loading.empty(config), config, SubwordSplitter.from_state(state.part("splitter")), state.values["window"]
        )

    def _build(self, model: Any, config: dict[str, Any], splitter: SubwordSplitter, window: int) -> None:
        self._config = config
        self._splitter = splitter
        self._window = window
        self.size = model.config.hidden_size
        self.backbone = Backbone(model, self._tune_layers, self._layers).eval()
        self.backbone.split_if_exact()
        self.backbone.use_crfkit_layers(self._bfloat16)

    def learning_rate(self) -> float:
        return self._rate

    def prepare(self, sentences: Sequence[Sentence]) -> Inputs:
        pieces = [self._splitter.split(sentence.tokens) for sentence in sentences]
        if not self._tune_layers:
            return {"vectors": self._frozen(self._token_vectors, pieces, [len(sentence.spans) for sentence in pieces])}
        if not self.backbone.lower_depth:
            return {"pieces": pieces}
        sizes = [len(self._windows([sentence]).rows) for sentence in pieces]
        lower = self._frozen(self._lower_states, pieces, sizes)
        return {"pieces": pieces, "lower": np.split(lower, np.cumsum(sizes)[:-1])}

    def forward(self, inputs: Inputs, lengths: Sequence[int]) -> Tensor:
        if "vectors" in inputs:
            return inputs["vectors"].float()
        lower = self._tensor(np.concatenate(inputs["lower"])) if "lower" in inputs else None
        return self._token_vectors(inputs["pieces"], lower)

    def _token_vectors(self, pieces: Sequence[Pieces], lower: Tensor | None = None) -> Tensor:
        windows = self._windows(pieces)
        states = self._run(self.backbone, windows, lower)
        shifts = bounds_of(np.array([len(sentence.ids) for sentence in pieces]))
        spans = np.concatenate([sentence.spans + shift for sentence, shift in zip(pieces, shifts, strict=False)])
        counts = spans[:, 1] - spans[:, 0]
        rows = self._tensor(windows.kept[ranges(spans[:, 0], counts)])
        bounds = self._tensor(bounds_of(counts))
        return functional.embedding_bag(rows, states, bounds, mode="mean", include_last_offset=True)

    def _lower_states(self, pieces: Sequence[Pieces]) -> Tensor:
        return self._run(self.backbone.lower, self._windows(pieces), None)

    def _windows(self, pieces: Sequence[Pieces]) -> Windows:
        """Here `rows` are piece ids, and each window is framed by the model's special pieces."""
        opening = self._splitter.opening
        closing = self._splitter.closing
        frame = len(opening) + len(closing)
        size = self._window - frame
        bare = Windows.cut(np.array([len(sentence.ids) for sentence in pieces]), size, size // 8)
        lengths = bare.lengths + frame
        bounds = bounds_of(lengths)
        inside = ranges(bounds[:-1] + len(opening), bare.lengths)
        ids = np.empty(bounds[-1], np.int64)
        ids[inside] = np.concatenate([sentence.ids for sentence in pieces])[bare.rows]
        ids[bounds[:-1, None] + np.arange(len(opening))] = opening
        ids[bounds[1:, None] + np.arange(-len(closing), 0)] = closing
        return Windows(ids, lengths, inside[bare.kept])

    def _run(self, model: Callable[..., Tensor], windows: Windows, lower: Tensor | None) -> Tensor:
        """A vector for each piece of each window."""
        bounds = bounds_of(windows.lengths)
        outputs = []
        order = []
        limits = (CPU_PIECES, CPU_PADDING) if self._device.type == "cpu" else (GPU_PIECES, np.inf)
        for group in under_budget(np.arange(len(windows.lengths)), windows.lengths, *limits):
            mask = padding_mask(windows.lengths[group])
            rows = (bounds[group, None] + np.arange(mask.shape[1])) * mask
            known = [] if lower is None else [lower[self._tensor(rows)].float()]
            with precision(self._device, self._bfloat16):
                output = model(self._tensor(windows.rows[rows]), self._tensor(mask).long(), *known)
            outputs.append(output.flatten(0, 1).index_select(0, self._tensor(np.flatnonzero(mask))))
            order.append(rows[mask])
        return torch.cat(outputs).index_select(0, self._tensor(np.argsort(np.concatenate(order)))).float()

    def _frozen(
        self, compute: Callable[[Sequence[Pieces]], Tensor], pieces: Sequence[Pieces], sizes: Sequence[int]
    ) -> cache.FrozenVectors:
        """Compute `sizes` rows for each sentence. Text that is only being tagged never reaches the disk."""
        bounds = bounds_of(np.array(sizes))
        if self.training:
            key = self._cache_key(pieces)
            shape = (int(bounds[-1]), self.size)
            if cache.read(key, shape) is None:
                cache.write(key, shape, self._blocks(compute, pieces, bounds))
            if (vectors := cache.read(key, shape)) is not None:
                return vectors
        return np.concatenate(list(self._blocks(compute, pieces, bounds)))

    @torch.no_grad()
    def _blocks(
        self, compute: Callable[[Sequence[Pieces]], Tensor], pieces: Sequence[Pieces], bounds: Indices
    ) -> Iterator[cache.FrozenVectors]:
        cuts = np.flatnonzero(np.diff(bounds[:-1] // BLOCK_ROWS)) + 1
        most = torch.finfo(torch.float16).max
        for first, end in pairwise([0, *cuts, len(pieces)]):
            yield compute(pieces[first:end]).clamp_(-most, most).half().numpy(force=True)

    def _cache_key(self, pieces: Sequence[Pieces]) -> str:
        """A digest of all that the vectors depend on. That includes the weights, since a folder's may change."""
        splitter = self._splitter
        backbone = self.backbone
        layout = self._window, splitter.opening, splitter.closing, self._layers, backbone.lower_depth
        digest = hashlib.sha256(json.dumps([self._config, layout, self._bfloat16, self._device.type]).encode())
        for parameter in backbone.parameters():
            if not parameter.requires_grad:
                digest.update(parameter.flatten().view(torch.uint8).numpy(force=True).data)
        for sentence in pieces:
            digest.update(
                np.concatenate(
                    [[len(sentence.ids), len(sentence.spans)], sentence.ids, sentence.spans.ravel()]
                ).tobytes()
            )
        return digest.hexdigest()[:32]

    @property
    def _device(self) -> torch.device:
        return next(self.parameters()).device

    def _tensor(self, array: np.ndarray) -> Tensor:
        return to_device(array, self._device)
