"""Trains a network by stochastic gradient steps, an epoch at a time."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial

import numpy as np
import torch
from torch import Tensor

from crfkit.errors import CrfkitError
from crfkit.labels import LabelSet
from crfkit.lattice import Lattice
from crfkit.model import Batch, Model, Run
from crfkit.neural import distributed
from crfkit.neural.average import Average
from crfkit.neural.batches import shuffled_batches, under_budget
from crfkit.neural.encoder import Encoder
from crfkit.neural.inputs import Indices, Prepared, take_candidates
from crfkit.neural.layers import Shape
from crfkit.neural.model import NeuralModel, new_encoder
from crfkit.neural.network import Network
from crfkit.neural.optimizer import Optimizer, rate_factor
from crfkit.neural.runtime import computing, find_device, seeded
from crfkit.neural.settings import NeuralSettings
from crfkit.neural.span_lists import with_span_lists
from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.state import State

DEV_TOKENS = 20_000  # in one lattice
SANE_SCORE = 1e20


class NeuralTrainer:
    """An epoch's random numbers depend on the seed and its number alone, so a checkpoint needs no generator."""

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
        self.settings, self.run, self.dev = settings, run, dev
        self.train = with_span_lists(train, labels, settings.span_lists, run.seed)
        self.epochs, self.epochs_done, self.device = settings.epochs, 0, find_device(run.device)
        weights = np.array([sentence.weight for sentence in self.train.sentences])
        self.used = np.flatnonzero(weights)
        if not len(self.used):
            raise CrfkitError("every training sentence has a weight of 0; give at least one a weight above 0")
        self.sample_weights = (weights / weights[self.used].mean()).astype(np.float32)
        self.steps_an_epoch = -(-len(self.used) // settings.batch_size)
        with computing(run.threads), seeded(self.device, run.seed):
            self.network = _new_network(make_encoder, settings, labels, train, dev, start).to(self.device).train()
            self.inputs = Prepared.of(self.network.encoder, self.train.sentences)
            self.dev_inputs = Prepared.of(self.network.encoder, dev.sentences) if dev else None
            rates = self.network.rates()
            learning = {name: self.network.get_parameter(name) for name in rates}
            self.team = distributed.join(list(learning.values()), self.device, partial(self._loss, self.used[:1], 1.0))
        self.optimizer = Optimizer(learning, rates, settings)
        self.average = Average(learning, settings.average * self.steps_an_epoch)

    def run_epoch(self, progress: Callable[[float], None]) -> float:
        """The loss is the mean of -log p(labels | sentence), under dropout."""
        settings, key = self.settings, (self.run.seed, self.epochs_done + 1)
        lengths, total = self.inputs.lengths[self.used], 0.0
        batches = shuffled_batches(lengths, settings.batch_size, settings.bucket, np.random.default_rng(key))
        self.network.train()
        with computing(self.run.threads), seeded(self.device, *key, self.team.rank):
            for number, batch in enumerate(batches, 1):
                total += self._update(self.used[batch])
                progress(number / len(batches))
            self.average.sample()
        self.epochs_done += 1
        return total * settings.batch_size / len(self.used)

    def _update(self, batch: Indices) -> float:
        own = batch[self.team.rank :: self.team.size]
        # A process that is left without a sentence must still take part, and does so with a weight of 0.
        own, scale = (own, 1 / self.settings.batch_size) if len(own) else (batch[:1], 0.0)
        groups = under_budget(own, self.inputs.lengths, self.settings.batch_tokens)
        loss = self.team.backward([partial(self._loss, group, scale) for group in groups])
        if not self.optimizer.step(rate_factor(self.settings, self.optimizer.steps, self.steps_an_epoch)):
            raise self._diverged()
        self.average.count_update()
        return loss

    def _loss(self, sentences: Indices, scale: float) -> Tensor:
        lengths, rows = self.inputs.lengths[sentences], self.inputs.token_rows(sentences)
        emissions, edges = self.network(self.inputs.take(sentences, self.device), lengths)
        gold, candidates = take_candidates(self.train.gold, rows), take_candidates(self.train.candidates, rows)
        assert gold is not None
        try:
            likelihoods = self.network.crf.flat_log_likelihood(
                emissions, lengths, gold, candidates=candidates, edges=edges
            )
        except CrfkitError:
            if all(own is None or own.abs().max() < SANE_SCORE for own in (emissions, edges)):
                raise
            raise self._diverged() from None
        return likelihoods @ torch.from_numpy(self.sample_weights[sentences] * -scale).to(likelihoods)

    def _diverged(self) -> CrfkitError:
        if not self.optimizer.steps:
            return CrfkitError(
                "the network's scores are not finite from the start; look for NaN in the encoder's inputs"
            )
        return CrfkitError(
            f"the scores stopped being finite in epoch {self.epochs_done + 1}; "
            "lower --learning-rate, or look for NaN in the encoder's inputs"
        )

    def dev_lattices(self) -> Iterator[Lattice]:
        assert self.dev and self.dev_inputs
        inputs = self.dev_inputs
        cuts = np.flatnonzero(np.diff(inputs.bounds[:-1] // DEV_TOKENS)) + 1
        for sentences in np.split(np.arange(len(inputs.lengths)), cuts):
            candidates = take_candidates(self.dev.candidates, inputs.token_rows(sentences))
            with computing(self.run.threads), self.average.in_place():
                lattice = NeuralModel(self.network).prepared_lattice(inputs.part(sentences), candidates)
            yield lattice

    def weights(self) -> State:
        with self.average.in_place():
            return tensors_to_state(self.network.changing())

    def finish(self, weights: State) -> Model:
        fill(self.network.changing(), tensors_of(weights))
        return NeuralModel(self.network)

    def checkpoint(self) -> State:
        state = State({"epochs": self.epochs_done}).put("weights", tensors_to_state(self.network.changing()))
        return state.put("optimizer", self.optimizer.state()).put("average", self.average.state())

    def restore(self, checkpoint: State) -> None:
        self.epochs_done = checkpoint.values["epochs"]
        fill(self.network.changing(), tensors_of(checkpoint.part("weights")))
        self.optimizer.restore(checkpoint.part("optimizer"))
        self.average.restore(checkpoint.part("average"))


def _new_network(
    make_encoder: Callable[[], Encoder],
    settings: NeuralSettings,
    labels: LabelSet,
    train: Batch,
    dev: Batch | None,
    start: Model | None,
) -> Network:
    encoder, shape = new_encoder(make_encoder), Shape.of(settings)
    corpus = train.sentences, dev.sentences if dev else []
    if start is None:
        encoder.fit(*corpus)
        return Network(encoder, labels, shape, settings)
    assert isinstance(start, NeuralModel)
    older = start.network
    for name, value in asdict(older.shape).items():
        if getattr(shape, name) != value:
            raise CrfkitError(f"the model to start from has {name} = {value!r}, which cannot change; give that value")
    encoder.load(older.encoder.state())
    fill(encoder.state_dict(), older.encoder.state_dict())
    encoder.extend(*corpus)
    network = Network(encoder, labels, shape, settings)
    network.inherit(older)
    return network
