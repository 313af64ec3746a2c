"""One network in training, with its optimizer and its averaged weights."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from crfkit.errors import CrfkitError
from crfkit.model import Batch, Run
from crfkit.neural.batches import shuffled_batches, under_budget
from crfkit.neural.inputs import Indices, Prepared, take_candidates
from crfkit.neural.network import Network
from crfkit.neural.runtime import computing, seeded
from crfkit.neural.training import distributed
from crfkit.neural.training.average import Average
from crfkit.neural.training.optimizer import Optimizer, rate_factor
from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.storage.state import State

SANE_SCORE = 1e20


class Learner:
    """An epoch's random numbers depend on the seed, its number and the member, so a checkpoint needs no generator."""

    def __init__(self, network: Network, member: int, train: Batch, inputs: Prepared, run: Run) -> None:
        self.network, self.member, self.train, self.inputs, self.run = network, member, train, inputs, run
        self.settings, self.device = network.settings, network.device
        weights = np.array([sentence.weight for sentence in train.sentences])
        self.used = np.flatnonzero(weights)
        self.sample_weights = (weights / weights[self.used].mean()).astype(np.float32)
        self.steps_an_epoch = -(-len(self.used) // self.settings.batch_size)
        rates = network.rates()
        learning = {name: network.get_parameter(name) for name in rates}
        self.optimizer = Optimizer(learning, rates, self.settings)
        self.average = Average(learning, self.settings.average * self.steps_an_epoch)
        self.team = distributed.join(list(learning.values()), self.device, partial(self._loss, self.used[:1], 1.0))

    def run_epoch(self, epoch: int, progress: Callable[[float], None]) -> float:
        """The loss is the mean of -log p(labels | sentence), under dropout."""
        settings, key = self.settings, (self.run.seed, epoch)
        order, total = np.random.default_rng((*key, self.member)), 0.0
        batches = shuffled_batches(self.inputs.lengths[self.used], settings.batch_size, settings.bucket, order)
        self.network.train()
        with computing(self.run.threads), seeded(self.device, *key, self.team.rank, self.member):
            for number, batch in enumerate(batches, 1):
                total += self._update(self.used[batch])
                progress(number / len(batches))
            self.average.sample()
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
            f"the scores stopped being finite in epoch {self.optimizer.steps // self.steps_an_epoch + 1}; "
            "lower --learning-rate, or look for NaN in the encoder's inputs"
        )

    def checkpoint(self) -> State:
        state = State().put("weights", tensors_to_state(self.network.changing()))
        return state.put("optimizer", self.optimizer.state()).put("average", self.average.state())

    def restore(self, checkpoint: State) -> None:
        fill(self.network.changing(), tensors_of(checkpoint.part("weights")))
        self.optimizer.restore(checkpoint.part("optimizer"))
        self.average.restore(checkpoint.part("average"))
