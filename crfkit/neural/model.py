"""A trained network, as the tagger uses it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import repeat
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.data.schemes import OUTSIDE
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.lattice import Lattice, Transitions
from crfkit.model import Batch
from crfkit.neural.batches import Windows, under_budget
from crfkit.neural.encoder import Encoder, Inputs, PreparedInputs, readable_columns
from crfkit.neural.layers.sequence import Architecture
from crfkit.neural.network import MAX_PAIRED_LABELS, Network, NetworkScores
from crfkit.neural.ragged import Indices
from crfkit.neural.runtime import find_device, seeded
from crfkit.neural.settings import NeuralSettings
from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.storage.state import State

# The network reads a longer sentence in overlapping windows, which bounds memory. The lattice is still one chain.
WINDOW_TOKENS = 16_384
WINDOW_MARGIN = 512
MAX_BATCH_SCORES = 1 << 25


class TaggingInputs(NamedTuple):
    """Prepared sentences, with the encoder's unlabelled tokens put in among their own."""

    prepared: PreparedInputs
    lengths: Indices  # without the unlabelled tokens
    is_labelled: NDArray[np.bool_] | None  # for each prepared token, or None if all are

    @classmethod
    def of(cls, encoder: Encoder, sentences: Sequence[Sentence]) -> "TaggingInputs":
        insertions = list(map(encoder.unlabelled_tokens, sentences))
        if not any(insertions):
            prepared = PreparedInputs.of(encoder, sentences)
            return cls(prepared, prepared.lengths, None)
        longer, is_labelled = zip(*map(_insert_tokens, sentences, insertions), strict=True)
        lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        return cls(PreparedInputs.of(encoder, longer), lengths, np.concatenate(is_labelled))

    def subset(self, sentences: Indices) -> "TaggingInputs":
        is_labelled = None if self.is_labelled is None else self.is_labelled[self.prepared.token_rows(sentences)]
        return TaggingInputs(self.prepared.subset(sentences), self.lengths[sentences], is_labelled)

    def labelled_rows(self, scores: Tensor) -> NDArray[np.float32]:
        array = scores.numpy(force=True)
        return array if self.is_labelled is None else array[self.is_labelled]


def _insert_tokens(sentence: Sentence, inserted: Mapping[int, str]) -> tuple[Sentence, NDArray[np.bool_]]:
    """The longer sentence, and which of its tokens were there before."""
    is_original = np.insert(np.ones(len(sentence), bool), list(inserted), False)
    if not inserted:
        return sentence, is_original

    def merge(values: Sequence[str], additions: Iterable[str]) -> list[str]:
        sources = iter(additions), iter(values)
        return [next(sources[flag]) for flag in is_original.tolist()]

    tokens = merge(sentence.tokens, map(inserted.__getitem__, sorted(inserted)))
    columns = {name: merge(values, repeat("")) for name, values in readable_columns(sentence).items()}
    return replace(sentence, tokens=tokens, columns=columns, text=None, offsets=None), is_original


class NeuralModel:
    """One network, or an ensemble whose scores are averaged. Members share their architecture and vocabularies."""

    def __init__(self, networks: Sequence[Network]) -> None:
        self.networks = [network.eval() for network in networks]
        self.network = networks[0]
        self.labels = self.network.labels
        self.device = self.network.device
        names = "crf.transitions", "crf.start_transitions", "crf.end_transitions"
        self._transitions = Transitions.of(self.labels, *(self._mean_of(name).numpy(force=True) for name in names))

    @property
    def max_batch_tokens(self) -> int:
        may_have_edges = len(self.labels) <= MAX_PAIRED_LABELS
        return MAX_BATCH_SCORES // len(self.labels) ** (2 if may_have_edges else 1)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.network.encoder.columns)

    @classmethod
    def from_state(
        cls, make_encoder: Callable[[], Encoder], settings: NeuralSettings, labels: LabelSet, state: State, device: str
    ) -> "NeuralModel":
        target = find_device(device)
        weights = tensors_of(state.part("weights"))
        networks = []
        for member in range(state.values.get("members", 1)):
            with seeded(torch.device("cpu"), 0):  # opening a model must not move the caller's random numbers
                encoder = new_encoder(make_encoder)
                encoder.load(state.part("encoder"))
                network = Network(encoder, labels, Architecture(**state.values["shape"]), settings)
            fill(network.state_dict(), weights | tensors_of(state.part(f"member{member}")) if member else weights)
            networks.append(network.to(target))
        return cls(networks)

    def state(self) -> State:
        """What training leaves alone is saved once, with the first member."""
        state = State({"shape": asdict(self.network.architecture), "members": len(self.networks)})
        first = self.network.state_dict()
        for member, network in enumerate(self.networks[1:], 1):
            changed = {name: tensor for name, tensor in network.state_dict().items() if not tensor.equal(first[name])}
            state.put(f"member{member}", tensors_to_state(changed))
        return state.put("encoder", self.network.encoder.state()).put("weights", tensors_to_state(first))

    def lattice(self, batch: Batch) -> Lattice:
        return self.prepared_lattice(TaggingInputs.of(self.network.encoder, batch.sentences), batch.candidates)

    def lattice_and_hidden(self, batch: Batch) -> tuple[Lattice, NDArray[np.float32]]:
        """Also the sequence layer's output for each token, the members' side by side. A frozen encoder runs once."""
        inputs = TaggingInputs.of(self.network.encoder, batch.sentences)
        prepared = inputs.prepared
        lengths = prepared.lengths
        with torch.inference_mode():
            hidden = torch.empty(prepared.tokens, len(self.networks) * self.network.layer.size)
            for group in under_budget(np.arange(len(lengths)), lengths, self.network.settings.batch_tokens):
                tensors = prepared.tensors(self.device, group)
                members = [network.hidden(tensors, lengths[group]) for network in self.networks]
                hidden[torch.from_numpy(prepared.token_rows(group))] = torch.cat(members, 1).cpu()
        return self.prepared_lattice(inputs, batch.candidates), inputs.labelled_rows(hidden)

    def prepared_lattice(self, inputs: TaggingInputs, candidates: Candidates | None) -> Lattice:
        with torch.inference_mode():
            emissions, pair_scores = self._score(inputs.prepared)
        edges = None if pair_scores is None else inputs.labelled_rows(pair_scores)
        if inputs.is_labelled is not None and OUTSIDE in self.labels.ids and len(self.labels) <= MAX_PAIRED_LABELS:
            edges = self._through_outside(edges, inputs.is_labelled)
        return Lattice(
            inputs.labelled_rows(emissions),
            lengths=inputs.lengths,
            transitions=self._transitions,
            candidates=candidates,
            edges=edges,
        )

    def _through_outside(
        self, edges: NDArray[np.float32] | None, is_labelled: NDArray[np.bool_]
    ) -> NDArray[np.float32]:
        """Across an unlabelled token, a path takes the transitions to O and from O in place of the direct one."""
        transitions = self.transitions()
        outside = self.labels.ids[OUTSIDE]
        follows_unlabelled = np.roll(~is_labelled, 1)[is_labelled]
        if edges is None:
            edges = np.zeros((len(follows_unlabelled), *transitions.shape), np.float32)
        edges[follows_unlabelled] += transitions[:, outside, None] + transitions[outside] - transitions
        return edges

    def _score(self, prepared: PreparedInputs) -> NetworkScores:
        lengths = prepared.lengths
        longest = prepared.tokens if len(lengths) == 1 else lengths.max()
        if len(lengths) * longest <= min(self.network.settings.batch_tokens, WINDOW_TOKENS):
            return self._forward(prepared.tensors(self.device), lengths)
        emissions = torch.empty(prepared.tokens, len(self.labels))
        edges = None if self.network.pairs is None else torch.empty(*emissions.shape, len(self.labels))
        for rows, scores in self._score_in_parts(prepared):
            for whole, part in zip((emissions, edges), scores, strict=True):
                if whole is not None and part is not None:
                    whole[torch.from_numpy(rows)] = part.cpu()
        return NetworkScores(emissions, edges)

    def _forward(self, inputs: Inputs, lengths: Indices) -> NetworkScores:
        if len(self.networks) == 1:
            return self.network(inputs, lengths)
        emissions, edges = zip(*(network(inputs, lengths) for network in self.networks), strict=True)
        return NetworkScores(_mean(emissions), None if edges[0] is None else _mean(edges))

    def _score_in_parts(self, prepared: PreparedInputs) -> Iterator[tuple[Indices, NetworkScores]]:
        """Yield the rows of some tokens at a time, with their scores."""
        lengths = prepared.lengths
        too_long = (lengths > WINDOW_TOKENS) & prepared.is_per_token
        for group in under_budget(np.flatnonzero(~too_long), lengths, self.network.settings.batch_tokens):
            yield prepared.token_rows(group), self._forward(prepared.tensors(self.device, group), lengths[group])
        for sentence in np.flatnonzero(too_long):
            windows = Windows.cut(lengths[[sentence]], WINDOW_TOKENS, WINDOW_MARGIN)
            for number, rows in enumerate(prepared.bounds[sentence] + windows.rows.reshape(-1, WINDOW_TOKENS)):
                window = prepared.window(rows)
                kept = windows.kept[windows.kept // WINDOW_TOKENS == number] % WINDOW_TOKENS
                emissions, edges = self._forward(window.tensors(self.device), window.lengths)
                yield rows[kept], NetworkScores(emissions[kept], None if edges is None else edges[kept])

    def _mean_of(self, parameter: str) -> Tensor:
        return _mean([network.get_parameter(parameter) for network in self.networks])

    def add_words(self, words: Iterable[str]) -> None:
        words = list(words)
        for network in self.networks:
            network.encoder.add_words(words)
            network.to(network.device).eval()

    def transitions(self) -> NDArray[np.floating]:
        return self._mean_of("crf.transitions").numpy(force=True).copy()

    @torch.no_grad()
    def strongest_features(self, count: int) -> dict[str, list[tuple[str, float]]]:
        network = self.network
        names = network.encoder.indicator_names()
        if network.indicators is None or not names:
            return {}
        by_label = network.by_label(self._mean_of("indicators"))
        weights, rows = (part.T.tolist() for part in by_label.topk(min(count, len(names)), 0))
        return {
            label: [(names[row], weight) for row, weight in zip(rows[index], weights[index], strict=True) if weight > 0]
            for index, label in enumerate(self.labels.names)
        }

    @torch.no_grad()
    def evidence(self, sentence: Sentence, position: int) -> dict[str, NDArray[np.floating]]:
        prepared, _, is_labelled = TaggingInputs.of(self.network.encoder, [sentence])
        if is_labelled is not None:
            position = int(np.flatnonzero(is_labelled)[position])
        members = [_evidence(network, prepared, position) for network in self.networks]
        return {name: _mean([terms[name] for terms in members]).numpy(force=True).copy() for name in members[0]}


def _mean(tensors: Sequence[Tensor]) -> Tensor:
    return tensors[0] if len(tensors) == 1 else torch.stack(list(tensors)).mean(0)


def _evidence(network: Network, prepared: PreparedInputs, position: int) -> dict[str, Tensor]:
    inputs = prepared.tensors(network.device)
    hidden = network.hidden(inputs, prepared.lengths)[position]
    terms = {name: network.output.weight[:, part] @ hidden[part] for name, part in network.layer.terms().items()}
    terms["bias"] = network.output.bias
    if network.indicators is not None:
        bags = inputs["indicators"]
        names = network.encoder.indicator_names()
        for item in range(*bags.bounds[position : position + 2]):
            name = names[bags.ids[item]] if names else "indicator features"
            term = network.indicators[bags.ids[item]] * (1 if bags.weights is None else bags.weights[item])
            terms[name] = terms.get(name, 0) + term
    terms = {name: network.by_label(term) for name, term in terms.items()}
    if "emission_bonus" in inputs and inputs["emission_bonus"][position].any():
        terms["added words"] = inputs["emission_bonus"][position]
    return terms


def new_encoder(make_encoder: Callable[[], Encoder]) -> Encoder:
    encoder = make_encoder()
    if not isinstance(encoder, Encoder):
        raise CrfkitError(f"a task's encoder() must return a crfkit.neural.Encoder, not a {type(encoder).__name__}")
    return encoder
