"""From an encoder's inputs to the scores of a lattice."""

from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError
from crfkit.neural.crf import CRF
from crfkit.neural.encoder import Bags, Encoder, Inputs, checked_vectors
from crfkit.neural.layers.dropout import dropout
from crfkit.neural.layers.linear import Linear, is_float32_matrix, times_transpose
from crfkit.neural.layers.sequence import SEQUENCE_LAYERS, Architecture, Recurrent
from crfkit.neural.ragged import Indices
from crfkit.neural.runtime import keep_freed_memory, layer_kernels_are_on, make_forks_safe, precision
from crfkit.neural.settings import NeuralSettings
from crfkit.neural.weights import fill

MAX_PAIRED_LABELS = 128  # label pairs cost labels^2 scores a token


class NetworkScores(NamedTuple):
    emissions: Tensor  # (tokens, labels)
    edges: Tensor | None  # (tokens, labels, labels)


class Network(nn.Module):
    """Encoder, sequence layer, output layer and CRF. The names of its weights are part of the model format."""

    def __init__(
        self, encoder: Encoder, labels: LabelSet, architecture: Architecture, settings: NeuralSettings
    ) -> None:
        super().__init__()
        if not hasattr(encoder, "size"):
            raise CrfkitError(f"{type(encoder).__name__} must set self.size, the width of its vectors, in fit and load")
        keep_freed_memory()
        make_forks_safe()
        self.labels = labels
        self.architecture = architecture
        self.settings = settings
        self.encoder = encoder
        encoder.output_labels = tuple(labels.names)
        self.layer = SEQUENCE_LAYERS[architecture.sequence_layer](encoder.size, architecture, settings.layer_dropout)
        self.membership: Tensor | None
        self.register_buffer("membership", _membership(labels), persistent=False)
        parts = len(labels) if self.membership is None else len(self.membership)
        self.output = Linear(self.layer.size, parts)
        self.pairs = _pair_weights(len(labels), self.layer.size) if architecture.label_pairs else None
        self.indicators = nn.Parameter(torch.zeros(encoder.indicators, parts)) if encoder.indicators else None
        self.crf = CRF(len(labels), labels=labels)

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    def forward(self, inputs: Inputs, lengths: Indices) -> NetworkScores:
        return self.scores(self.hidden(inputs, lengths), inputs)

    def scores(self, hidden: Tensor, inputs: Inputs) -> NetworkScores:
        scores = self.output(hidden)
        if self.indicators is not None:
            scores = scores + self._indicator_scores(self.indicators, inputs, len(hidden))
        emissions = self.by_label(scores)
        if "emission_bonus" in inputs:
            emissions = emissions + self._bonus(inputs["emission_bonus"], emissions)
        if self.pairs is None:
            return NetworkScores(emissions, None)
        with precision(self.device, self.settings.bfloat16):
            edges = times_transpose(hidden, self.pairs.flatten(0, 1)).float().unflatten(1, self.pairs.shape[:2])
        return NetworkScores(emissions, edges)

    def hidden(self, inputs: Inputs, lengths: Indices) -> Tensor:
        """(tokens, the sequence layer's size), in float32."""
        device = self.device
        with precision(device, self.settings.bfloat16):
            layer = self.layer
            is_tagging = not (self.training or torch.is_grad_enabled())
            if is_tagging and isinstance(layer, Recurrent) and device.type == "cpu" and layer_kernels_are_on():
                return layer.forward_projected(self._projected(layer, inputs, lengths.tolist()), lengths)
            vectors = checked_vectors(self.encoder, inputs, lengths.tolist())
            vectors = dropout(vectors, self.settings.dropout, self.training)
            if self.architecture.sequence_layer == "none":
                return vectors
            return dropout(layer(vectors, lengths).float(), self.settings.output_dropout, self.training)

    def _projected(self, layer: Recurrent, inputs: Inputs, lengths: list[int]) -> Tensor:
        projection = layer.projection()
        gates = self.encoder.project(inputs, lengths, projection)
        if not is_float32_matrix(gates, sum(lengths), projection.size):
            raise CrfkitError(
                f"{type(self.encoder).__name__}.project must give a contiguous float32 tensor of the shape "
                f"{(sum(lengths), projection.size)}, but gave {gates.dtype} of the shape {tuple(gates.shape)}"
            )
        return gates

    def by_label(self, by_part: Tensor) -> Tensor:
        """Add up the scores of each label's parts."""
        return by_part if self.membership is None else by_part @ self.membership

    def _bonus(self, bonus: object, emissions: Tensor) -> Tensor:
        if not isinstance(bonus, Tensor) or bonus.shape != emissions.shape:
            raise CrfkitError(f'"emission_bonus" must have a column for each of the {len(self.labels)} output_labels')
        return bonus

    def _indicator_scores(self, weights: Tensor, inputs: Inputs, tokens: int) -> Tensor:
        bags = inputs.get("indicators")
        if not isinstance(bags, Bags) or len(bags.bounds) != tokens + 1:
            raise CrfkitError('an encoder with indicators must prepare "indicators" as Bags, one for each token')
        return functional.embedding_bag(
            bags.ids,
            weights,
            bags.bounds,
            mode="sum",
            sparse=True,
            per_sample_weights=None if bags.weights is None else bags.weights.float(),
            include_last_offset=True,
        )

    def learning_rates(self) -> dict[str, float]:
        """The highest learning rate of each weight that learns."""
        rates = {id(parameter): self.settings.learning_rate for parameter in self.parameters()}
        for module in self.encoder.modules():  # outer ones first, so that a nested encoder has the last word
            if isinstance(module, Encoder):
                rate = module.learning_rate()
                rates |= dict.fromkeys(
                    map(id, module.parameters()), self.settings.learning_rate if rate is None else rate
                )
        if self.settings.indicator_rate is not None:
            rates[id(self.indicators)] = self.settings.indicator_rate
        return {name: rates[id(parameter)] for name, parameter in self.named_parameters() if parameter.requires_grad}

    def trainable_state(self) -> dict[str, Tensor]:
        """The weights that training changes: all but the frozen parameters."""
        tensors = self.state_dict(keep_vars=True).items()
        return {
            name: tensor for name, tensor in tensors if tensor.requires_grad or not isinstance(tensor, nn.Parameter)
        }

    def inherit(self, older: "Network") -> None:
        """Take an older network's weights, its encoder's aside. New labels and indicators come after the old ones."""
        current = self.state_dict()
        given = {name: tensor for name, tensor in older.state_dict().items() if not name.startswith("encoder.")}
        fill({name: current[name][tuple(map(slice, given[name].shape))] for name in given if name in current}, given)


def _membership(labels: LabelSet) -> Tensor | None:
    """(parts, labels): 1 where a label has a part. Parts go by first appearance, so new labels move none."""
    if labels.parts is None:
        return None
    rows = {part: row for row, part in enumerate(dict.fromkeys(chain.from_iterable(labels.parts)))}
    membership = torch.zeros(len(rows), len(labels))
    for label, parts in enumerate(labels.parts):
        membership[[rows[part] for part in parts], label] = 1
    return membership


def _pair_weights(labels: int, size: int) -> nn.Parameter:
    """Eq. 13 of the SoftLexicon paper, less each label's own vector, which learns sooner when it is kept apart."""
    if labels > MAX_PAIRED_LABELS:
        raise CrfkitError(f"label_pairs takes at most {MAX_PAIRED_LABELS} labels, but there are {labels}; leave it off")
    return nn.Parameter(torch.zeros(labels, labels, size))
