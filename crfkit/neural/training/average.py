"""A moving average of the weights, which scores higher and varies less than the last ones."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import nn

from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.storage.state import State

SAMPLES = 16  # in each horizon; neighbouring updates are too alike to be worth a pass over every table


class MovingAverage:
    def __init__(self, parameters: Mapping[str, nn.Parameter], horizon: float) -> None:
        """`horizon` is the number of updates over which a sample fades by a factor of e; with 0 nothing is kept."""
        self.parameters = parameters
        self.horizon = horizon
        self.means = {name: parameter.detach().clone() for name, parameter in parameters.items()} if horizon else {}
        self.mass = 0.0  # the weight of all samples so far
        self.unsampled = 0  # the updates since the last sample

    def count_update(self) -> None:
        self.unsampled += 1
        if self.unsampled * SAMPLES >= self.horizon:
            self.sample()

    @torch.no_grad()
    def sample(self) -> None:
        if self.means and self.unsampled:
            self.mass = self.mass * math.exp(-self.unsampled / self.horizon) + self.unsampled
            for name, mean in self.means.items():
                mean.lerp_(self.parameters[name], self.unsampled / self.mass)
        self.unsampled = 0

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Let the averages stand in for the weights."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    @torch.no_grad()
    def _swap(self) -> None:
        """Values are swapped, and not storage, because cuDNN needs an LSTM's weights to stay in one block."""
        for name, mean in self.means.items():
            weights = self.parameters[name].clone()
            self.parameters[name].copy_(mean)
            mean.copy_(weights)

    def state(self) -> State:
        """Call it straight after `sample`, when no update is left uncounted."""
        return State({"mass": self.mass}).put("means", tensors_to_state(self.means))

    def restore(self, state: State) -> None:
        self.mass = state.values["mass"]
        fill(self.means, tensors_of(state.part("means")))
