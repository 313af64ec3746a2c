"""Trains a network, or each member of an ensemble, by stochastic gradient steps, an epoch at a time."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial

import numpy as np

from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.lattice import Lattice
from crfkit.model import Batch, Model, Run
from crfkit.neural.encoder import Encoder, PreparedInputs
from crfkit.neural.layers.sequence import Architecture
from crfkit.neural.model import NeuralModel, TaggingInputs, new_encoder
from crfkit.neural.network import Network
from crfkit.neural.ragged import bounds_of, ranges, take_candidates
from crfkit.neural.runtime import find_device, seeded, torch_threads
from crfkit.neural.settings import NeuralSettings
from crfkit.neural.training.augment import with_span_lists
from crfkit.neural.training.network_trainer import NetworkTrainer
from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.storage.state import State

DEV_TOKENS = 20_000  # in one lattice


class NeuralTrainer:
    """The members of an ensemble share their vocabularies, and so their prepared inputs, but no weights."""

    def __init__(
        self,
        make_encoder: Callable[[], Encoder],
        settings: NeuralSettings,
        labels: LabelSet,
        train: Batch,
        dev: Batch | None,
        run: Run,
        start: Model | None,
    ) -> None:
        self.run = run
        self.dev = dev
        self.epochs = settings.epochs
        self.epochs_done = 0
        device = find_device(run.device)
        if not any(sentence.weight for sentence in train.sentences):
            raise CrfkitError("every training sentence has a weight of 0; give at least one a weight above 0")
        augmented = with_span_lists(train, labels, settings.span_lists, run.seed)
        with torch_threads(run.threads), seeded(device, run.seed):
            networks = _new_networks(make_encoder, settings, labels, train, dev, start)
            self.networks = [network.to(device).train() for network in networks]
            _warn_of_unused(settings, networks[0].encoder, train)
            inputs = PreparedInputs.of(networks[0].encoder, augmented.sentences)
            self.dev_inputs = TaggingInputs.of(networks[0].encoder, dev.sentences) if dev else None
            self.members = [
                NetworkTrainer(network, member, augmented, inputs, run) for member, network in enumerate(self.networks)
            ]

    def run_epoch(self, progress: Callable[[float], None]) -> float:
        def report(member: int, fraction: float) -> None:
            progress((member + fraction) / len(self.members))

        losses = [trainer.run_epoch(self.epochs_done + 1, partial(report, trainer.member)) for trainer in self.members]
        self.epochs_done += 1
        return sum(losses) / len(losses)

    def agree_on(self, score: float) -> float:
        return self.members[0].processes.agree_on(score)

    def dev_lattices(self) -> Iterator[Lattice]:
        assert self.dev and self.dev_inputs
        inputs = self.dev_inputs
        starts = bounds_of(inputs.lengths)[:-1]
        cuts = np.flatnonzero(np.diff(starts // DEV_TOKENS)) + 1
        for sentences in np.split(np.arange(len(inputs.lengths)), cuts):
            candidates = take_candidates(self.dev.candidates, ranges(starts[sentences], inputs.lengths[sentences]))
            with torch_threads(self.run.threads), self._averages_in_place():
                lattice = NeuralModel(self.networks).prepared_lattice(inputs.subset(sentences), candidates)
            yield lattice

    @contextmanager
    def _averages_in_place(self) -> Iterator[None]:
        with ExitStack() as stack:
            for trainer in self.members:
                stack.enter_context(trainer.average.in_place())
            yield

    def weights(self) -> State:
        with self._averages_in_place():
            return _by_member(State(), (tensors_to_state(network.trainable_state()) for network in self.networks))

    def finish(self, weights: State) -> Model:
        for member, network in enumerate(self.networks):
            fill(network.trainable_state(), tensors_of(weights.part(str(member))))
        return NeuralModel(self.networks)

    def checkpoint(self) -> State:
        return _by_member(State({"epochs": self.epochs_done}), (trainer.checkpoint() for trainer in self.members))

    def restore(self, checkpoint: State) -> None:
        self.epochs_done = checkpoint.values["epochs"]
        for trainer in self.members:
            trainer.restore(checkpoint.part(str(trainer.member)))


def _warn_of_unused(settings: NeuralSettings, encoder: Encoder, train: Batch) -> None:
    """A value that the task or one of its presets gives is not the user's doing."""
    unused = settings.unused_settings()
    if not encoder.indicators:
        unused["indicator_rate"] = "indicator features"
    if train.hints is None and settings.hint_weight:
        unused["hint_weight"] = "a neural teacher"
    for name, need in unused.items():
        given = [
            getattr(type(settings), name),
            *(preset[name] for preset in settings.presets.values() if name in preset),
        ]
        if getattr(settings, name) not in given:
            warnings.warn(f"the setting {name} has no effect here; it needs {need}", CrfkitWarning, stacklevel=2)


def _by_member(state: State, parts: Iterable[State]) -> State:
    for member, part in enumerate(parts):
        state.put(str(member), part)
    return state


def _new_networks(
    make_encoder: Callable[[], Encoder],
    settings: NeuralSettings,
    labels: LabelSet,
    train: Batch,
    dev: Batch | None,
    start: Model | None,
) -> list[Network]:
    architecture = Architecture.of(settings)
    corpus = (train.sentences, dev.sentences if dev else [])
    if start is None:
        first = new_encoder(make_encoder)
        first.fit(*corpus)
        encoders = [first, *(_copy(make_encoder, first) for _ in range(settings.ensemble - 1))]
        return [Network(encoder, labels, architecture, settings) for encoder in encoders]
    assert isinstance(start, NeuralModel)
    wanted = asdict(architecture) | {"ensemble": settings.ensemble}
    for name, value in (asdict(start.network.architecture) | {"ensemble": len(start.networks)}).items():
        if wanted[name] != value:
            raise CrfkitError(f"the starting model has {name} = {value!r}, which cannot change; give that value")
    networks = []
    for previous in start.networks:
        encoder = _copy(make_encoder, previous.encoder)
        encoder.extend(*corpus)
        networks.append(Network(encoder, labels, architecture, settings))
        networks[-1].inherit(previous)
    return networks


def _copy(make_encoder: Callable[[], Encoder], original: Encoder) -> Encoder:
    encoder = new_encoder(make_encoder)
    encoder.load(original.state())
    fill(encoder.state_dict(), original.state_dict())
    return encoder
