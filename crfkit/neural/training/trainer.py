"""Trains a network, or each member of an ensemble, by stochastic gradient steps, an epoch at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial

import numpy as np

from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError
from crfkit.lattice import Lattice
from crfkit.model import Batch, Model, Run
from crfkit.neural.encoder import Encoder
from crfkit.neural.inputs import Prepared, take_candidates
from crfkit.neural.layers.sequence import Shape
from crfkit.neural.model import NeuralModel, new_encoder
from crfkit.neural.network import Network
from crfkit.neural.runtime import computing, find_device, seeded
from crfkit.neural.settings import NeuralSettings
from crfkit.neural.training.augment import with_span_lists
from crfkit.neural.training.learner import Learner
from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.storage.state import State

DEV_TOKENS = 20_000  # in one lattice


class NeuralTrainer:
    """Members have the same vocabularies, and so the same prepared inputs. All else they learn apart."""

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
        self.run, self.dev, self.epochs, self.epochs_done = run, dev, settings.epochs, 0
        device = find_device(run.device)
        if not any(sentence.weight for sentence in train.sentences):
            raise CrfkitError("every training sentence has a weight of 0; give at least one a weight above 0")
        widened = with_span_lists(train, labels, settings.span_lists, run.seed)
        with computing(run.threads), seeded(device, run.seed):
            networks = _new_networks(make_encoder, settings, labels, train, dev, start)
            self.networks = [network.to(device).train() for network in networks]
            inputs = Prepared.of(networks[0].encoder, widened.sentences)
            self.dev_inputs = Prepared.of(networks[0].encoder, dev.sentences) if dev else None
            self.learners = [Learner(own, member, widened, inputs, run) for member, own in enumerate(self.networks)]

    def run_epoch(self, progress: Callable[[float], None]) -> float:
        def report(member: int, share: float) -> None:
            progress((member + share) / len(self.learners))

        losses = [own.run_epoch(self.epochs_done + 1, partial(report, own.member)) for own in self.learners]
        self.epochs_done += 1
        return sum(losses) / len(losses)

    def dev_lattices(self) -> Iterator[Lattice]:
        assert self.dev and self.dev_inputs
        inputs = self.dev_inputs
        cuts = np.flatnonzero(np.diff(inputs.bounds[:-1] // DEV_TOKENS)) + 1
        for sentences in np.split(np.arange(len(inputs.lengths)), cuts):
            candidates = take_candidates(self.dev.candidates, inputs.token_rows(sentences))
            with computing(self.run.threads), self._averages_in_place():
                lattice = NeuralModel(self.networks).prepared_lattice(inputs.part(sentences), candidates)
            yield lattice

    @contextmanager
    def _averages_in_place(self) -> Iterator[None]:
        with ExitStack() as stack:
            for learner in self.learners:
                stack.enter_context(learner.average.in_place())
            yield

    def weights(self) -> State:
        with self._averages_in_place():
            return _by_member(State(), (tensors_to_state(network.changing()) for network in self.networks))

    def finish(self, weights: State) -> Model:
        for member, network in enumerate(self.networks):
            fill(network.changing(), tensors_of(weights.part(str(member))))
        return NeuralModel(self.networks)

    def checkpoint(self) -> State:
        return _by_member(State({"epochs": self.epochs_done}), (learner.checkpoint() for learner in self.learners))

    def restore(self, checkpoint: State) -> None:
        self.epochs_done = checkpoint.values["epochs"]
        for learner in self.learners:
            learner.restore(checkpoint.part(str(learner.member)))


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
    shape, corpus = Shape.of(settings), (train.sentences, dev.sentences if dev else [])
    if start is None:
        first = new_encoder(make_encoder)
        first.fit(*corpus)
        encoders = [first, *(_copy(make_encoder, first) for _ in range(settings.ensemble - 1))]
        return [Network(encoder, labels, shape, settings) for encoder in encoders]
    assert isinstance(start, NeuralModel)
    wanted = asdict(shape) | {"ensemble": settings.ensemble}
    for name, value in (asdict(start.network.shape) | {"ensemble": len(start.networks)}).items():
        if wanted[name] != value:
            raise CrfkitError(f"the model to start from has {name} = {value!r}, which cannot change; give that value")
    networks = []
    for older in start.networks:
        encoder = _copy(make_encoder, older.encoder)
        encoder.extend(*corpus)
        networks.append(Network(encoder, labels, shape, settings))
        networks[-1].inherit(older)
    return networks


def _copy(make_encoder: Callable[[], Encoder], original: Encoder) -> Encoder:
    encoder = new_encoder(make_encoder)
    encoder.load(original.state())
    fill(encoder.state_dict(), original.state_dict())
    return encoder
