"""One network in training, with its optimizer and its averaged weights."""

from collections.abc import Callable
from functools import partial

import numpy as np
from torch import Tensor, nn

from crfkit.errors import CrfkitError
from crfkit.model import Batch, Run
from crfkit.neural.batches import shuffled_batches, under_budget
from crfkit.neural.encoder import PreparedInputs
from crfkit.neural.layers.linear import Linear
from crfkit.neural.network import Network
from crfkit.neural.ragged import Indices, take_candidates
from crfkit.neural.runtime import seeded, to_device, torch_threads
from crfkit.neural.training.average import MovingAverage
from crfkit.neural.training.distributed import join_processes
from crfkit.neural.training.optimizer import Optimizer, rate_factor
from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.storage.state import State

LARGEST_SANE_SCORE = 1e20


class NetworkTrainer:
    """An epoch's random numbers depend on the seed, its number and the member, so a checkpoint needs no generator."""

    def __init__(self, network: Network, member: int, train: Batch, inputs: PreparedInputs, run: Run) -> None:
        self.network = network
        self.member = member  # its place in the ensemble
        self.train = train
        self.inputs = inputs
        self.run = run
        self.settings = network.settings
        self.device = network.device
        weights = np.array([sentence.weight for sentence in train.sentences])
        self.used = np.flatnonzero(weights)
        self.sample_weights = (weights / weights[self.used].mean()).astype(np.float32)
        self.steps_per_epoch = -(-len(self.used) // self.settings.batch_size)
        rates = network.learning_rates()
        parameters = {name: network.get_parameter(name) for name in rates}
        self.average = MovingAverage(parameters, self.settings.average * self.steps_per_epoch)
        # It predicts a teacher's hints from the hidden vectors, and is no part of the model.
        self.hint_layer = nn.Identity() if train.hints is None else Linear(network.layer.size, train.hints.shape[1])
        hint_parameters = dict(self.hint_layer.to(self.device).named_parameters("hint_layer"))
        parameters = parameters | hint_parameters
        rates |= dict.fromkeys(hint_parameters, self.settings.learning_rate)
        self.optimizer = Optimizer(parameters, rates, self.settings)
        self.processes = join_processes(list(parameters.values()), self.device, partial(self._loss, self.used[:1], 1.0))

    def run_epoch(self, epoch: int, progress: Callable[[float], None]) -> float:
        """Return the mean of -log p(labels | sentence) and of any hint loss, under dropout."""
        settings = self.settings
        random = np.random.default_rng((self.run.seed, epoch, self.member))
        batches = shuffled_batches(self.inputs.lengths[self.used], settings.batch_size, settings.bucket, random)
        key = self.run.seed, epoch, self.processes.rank, self.member
        total = 0.0
        self.network.train()
        with torch_threads(self.run.threads), seeded(self.device, *key):
            for number, batch in enumerate(batches, 1):
                total += self._update(self.used[batch])
                progress(number / len(batches))
            self.average.sample()
        return total * settings.batch_size / len(self.used)

    def _update(self, batch: Indices) -> float:
        local = batch[self.processes.rank :: self.processes.size]
        scale = 1 / self.settings.batch_size
        if not len(local):  # a process that is left without a sentence must still take part
            local = batch[:1]
            scale = 0.0
        groups = under_budget(local, self.inputs.lengths, self.settings.batch_tokens)
        loss = self.processes.backward([partial(self._loss, group, scale) for group in groups])
        try:
            self.network.crf.check_faults()  # a GPU reports them late; reading the loss has waited for it already
        except CrfkitError:
            raise self._diverged() from None
        if not self.optimizer.step(rate_factor(self.settings, self.optimizer.steps, self.steps_per_epoch)):
            raise self._diverged()
        self.average.count_update()
        return loss

    def _loss(self, sentences: Indices, scale: float) -> Tensor:
        lengths = self.inputs.lengths[sentences]
        rows = self.inputs.token_rows(sentences)
        inputs = self.inputs.tensors(self.device, sentences)
        hidden = self.network.hidden(inputs, lengths)
        emissions, edges = self.network.scores(hidden, inputs)
        candidates = take_candidates(self.train.candidates, rows)
        gold = take_candidates(self.train.gold, rows)
        assert gold is not None
        try:
            likelihoods = self.network.crf.flat_log_likelihood(
                emissions, lengths, gold, candidates=candidates, edges=edges
            )
        except CrfkitError:
            if all(scores is None or scores.abs().max() < LARGEST_SANE_SCORE for scores in (emissions, edges)):
                raise
            raise self._diverged() from None
        weights = self.sample_weights[sentences] * scale
        loss = likelihoods @ to_device(-weights, self.device).to(likelihoods.dtype)
        if self.train.hints is None:
            return loss
        errors = (self.hint_layer(hidden) - to_device(self.train.hints[rows], self.device)).square().mean(1)
        return loss + self.settings.hint_weight * errors @ to_device(weights.repeat(lengths), self.device)

    def _diverged(self) -> CrfkitError:
        if not self.optimizer.steps:
            return CrfkitError(
                "the network's scores are not finite from the start; look for NaN in the encoder's inputs"
            )
        return CrfkitError(
            f"the scores stopped being finite in epoch {self.optimizer.steps // self.steps_per_epoch + 1}; "
            "lower --learning-rate, or look for NaN in the encoder's inputs"
        )

    def checkpoint(self) -> State:
        state = State().put("weights", tensors_to_state(self.network.trainable_state()))
        state.put("hint_layer", tensors_to_state(self.hint_layer.state_dict()))
        return state.put("optimizer", self.optimizer.state()).put("average", self.average.state())

    def restore(self, checkpoint: State) -> None:
        fill(self.network.trainable_state(), tensors_of(checkpoint.part("weights")))
        fill(self.hint_layer.state_dict(), tensors_of(checkpoint.part("hint_layer")))
        self.optimizer.restore(checkpoint.part("optimizer"))
        self.average.restore(checkpoint.part("average"))
