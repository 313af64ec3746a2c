"""A trained network, as the tagger uses it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.lattice import Lattice, Transitions
from crfkit.model import Batch
from crfkit.neural.batches import Windows, under_budget
from crfkit.neural.encoder import Encoder
from crfkit.neural.inputs import Indices, Inputs, Prepared
from crfkit.neural.layers.sequence import Shape
from crfkit.neural.network import Network, Scored
from crfkit.neural.runtime import find_device, seeded
from crfkit.neural.settings import NeuralSettings
from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.storage.state import State

# The network reads a longer sentence in overlapping windows, which bounds memory. The lattice is still one chain.
LONGEST_READ, READ_MARGIN = 16_384, 512


class NeuralModel:
    """Its scores are the mean of its networks'. They have one shape and the same vocabularies."""

    def __init__(self, networks: Sequence[Network]) -> None:
        self.networks = [network.eval() for network in networks]
        self.network, self.labels = networks[0], networks[0].labels
        by_member = ((own.crf.transitions, own.crf.start_transitions, own.crf.end_transitions) for own in networks)
        scores = (_mean(own).numpy(force=True) for own in zip(*by_member, strict=True))
        self._transitions = Transitions.of(self.labels, *scores)

    @classmethod
    def from_state(
        cls, make_encoder: Callable[[], Encoder], settings: NeuralSettings, labels: LabelSet, state: State, device: str
    ) -> "NeuralModel":
        place, networks, weights = find_device(device), [], tensors_of(state.part("weights"))
        for member in range(state.values.get("members", 1)):
            with seeded(torch.device("cpu"), 0):  # opening a model must not move the caller's random numbers
                encoder = new_encoder(make_encoder)
                encoder.load(state.part("encoder"))
                network = Network(encoder, labels, Shape(**state.values["shape"]), settings)
            fill(network.state_dict(), weights | tensors_of(state.part(f"member{member}")) if member else weights)
            networks.append(network.to(place))
        return cls(networks)

    def state(self) -> State:
        """What training leaves alone is saved once, with the first member."""
        state = State({"shape": asdict(self.network.shape), "members": len(self.networks)})
        first = self.network.state_dict()
        for member, network in enumerate(self.networks[1:], 1):
            own = {name: tensor for name, tensor in network.state_dict().items() if not tensor.equal(first[name])}
            state.put(f"member{member}", tensors_to_state(own))
        return state.put("encoder", self.network.encoder.state()).put("weights", tensors_to_state(first))

    def lattice(self, batch: Batch) -> Lattice:
        prepared = Prepared.of(self.network.encoder, batch.sentences)
        return self.prepared_lattice(prepared, batch.candidates)

    def prepared_lattice(self, prepared: Prepared, candidates: Candidates | None) -> Lattice:
        with torch.inference_mode():
            scored = self._score(prepared)
        emissions = scored.emissions.numpy(force=True)
        edges = None if scored.edges is None else scored.edges.numpy(force=True)
        return Lattice(emissions, prepared.lengths, self._transitions, candidates=candidates, edges=edges)

    def _score(self, prepared: Prepared) -> Scored:
        lengths, network = prepared.lengths, self.network
        if len(lengths) * lengths.max() <= min(network.settings.batch_tokens, LONGEST_READ):
            return self._forward(prepared.take(None, network.device), lengths)
        size, tokens = len(self.labels), int(prepared.bounds[-1])
        whole = Scored(torch.empty(tokens, size), None if network.pairs is None else torch.empty(tokens, size, size))
        for rows, scored in self._passes(prepared):
            for target, part in zip(whole, scored, strict=True):
                if target is not None and part is not None:
                    target[torch.from_numpy(rows)] = part.cpu()
        return whole

    def _forward(self, inputs: Inputs, lengths: Indices) -> Scored:
        emissions, edges = zip(*(network(inputs, lengths) for network in self.networks), strict=True)
        return Scored(_mean(emissions), None if edges[0] is None else _mean(edges))

    def _passes(self, prepared: Prepared) -> Iterator[tuple[Indices, Scored]]:
        """Some tokens at a time, with their scores."""
        lengths, network = prepared.lengths, self.network
        too_long = (lengths > LONGEST_READ) & prepared.can_recut
        for group in under_budget(np.flatnonzero(~too_long), lengths, network.settings.batch_tokens):
            yield prepared.token_rows(group), self._forward(prepared.take(group, network.device), lengths[group])
        for sentence in np.flatnonzero(too_long):
            windows = Windows.cut(lengths[[sentence]], LONGEST_READ, READ_MARGIN)
            for number, rows in enumerate(prepared.bounds[sentence] + windows.rows.reshape(-1, LONGEST_READ)):
                window = prepared.as_one_sentence(rows)
                kept = windows.kept[windows.kept // LONGEST_READ == number] % LONGEST_READ
                emissions, edges = self._forward(window.take(None, network.device), window.lengths)
                yield rows[kept], Scored(emissions[kept], None if edges is None else edges[kept])

    def add_words(self, words: Iterable[str]) -> None:
        words = list(words)
        for network in self.networks:
            network.encoder.add_words(words)
            network.to(network.device).eval()

    def transitions(self) -> NDArray[np.floating]:
        return _mean([network.crf.transitions for network in self.networks]).numpy(force=True).copy()

    @torch.no_grad()
    def strongest_features(self, count: int) -> dict[str, list[tuple[str, float]]]:
        network, names = self.network, self.network.encoder.indicator_names()
        if network.indicators is None or not names:
            return {}
        by_label = network.by_label(_mean([own.get_parameter("indicators") for own in self.networks]))
        weights, rows = (own.T.tolist() for own in by_label.topk(min(count, len(names)), 0))
        return {
            label: [(names[row], weight) for row, weight in zip(rows[index], weights[index], strict=True) if weight > 0]
            for index, label in enumerate(self.labels.names)
        }

    @torch.no_grad()
    def evidence(self, sentence: Sentence, position: int) -> dict[str, NDArray[np.floating]]:
        prepared = Prepared.of(self.network.encoder, [sentence])
        members = [_evidence(network, prepared, position) for network in self.networks]
        return {name: _mean([terms[name] for terms in members]).numpy(force=True).copy() for name in members[0]}


def _mean(tensors: Sequence[Tensor]) -> Tensor:
    return tensors[0] if len(tensors) == 1 else torch.stack(list(tensors)).mean(0)


def _evidence(network: Network, prepared: Prepared, position: int) -> dict[str, Tensor]:
    inputs = prepared.take(None, network.device)
    hidden = network.hidden(inputs, prepared.lengths)[position]
    terms = {name: network.output.weight[:, part] @ hidden[part] for name, part in network.layer.terms().items()}
    terms["bias"] = network.output.bias
    if network.indicators is not None:
        bags, names = inputs["indicators"], network.encoder.indicator_names()
        for item in range(*bags.bounds[position : position + 2]):
            name = names[bags.ids[item]] if names else "indicator features"
            term = network.indicators[bags.ids[item]] * (1 if bags.weights is None else bags.weights[item])
            terms[name] = terms.get(name, 0) + term
    return {name: network.by_label(term) for name, term in terms.items()}


def new_encoder(make_encoder: Callable[[], Encoder]) -> Encoder:
    encoder = make_encoder()
    if not isinstance(encoder, Encoder):
        raise CrfkitError(f"a task's encoder() must return a crfkit.neural.Encoder, not a {type(encoder).__name__}")
    return encoder
