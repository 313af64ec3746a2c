"""A moving average of the weights, which scores higher and varies less than the last ones."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from crfkit.neural.weights import fill, tensors_of, tensors_to_state
from crfkit.storage.state import State

SAMPLES = 16  # in each horizon; neighbouring updates are too alike to be worth a pass over every table


class Average:
    def __init__(self, parameters: Mapping[str, nn.Parameter], horizon: float) -> None:
        """`horizon` is the number of updates over which a sample fades by a factor of e; with 0 nothing is kept."""
        self.parameters, self.horizon = parameters, horizon
        self.means = {name: parameter.detach().clone() for name, parameter in parameters.items()} if horizon else {}
        self.mass, self.waiting = 0.0, 0  # the weight of all samples so far; the updates since the last

    def count_update(self) -> None:
        self.waiting += 1
        if self.waiting * SAMPLES >= self.horizon:
            self.sample()

    @torch.no_grad()
    def sample(self) -> None:
        if self.means and self.waiting:
            self.mass = self.mass * math.exp(-self.waiting / self.horizon) + self.waiting
            for name, mean in self.means.items():
                mean.lerp_(self.parameters[name], self.waiting / self.mass)
        self.waiting = 0

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Let the averages stand in for the weights."""
        own: dict[str, Tensor] = {name: self.parameters[name].data for name in self.means}
        try:
            for name, mean in self.means.items():
                self.parameters[name].data = mean
            yield
        finally:
            for name, data in own.items():
                self.parameters[name].data = data

    def state(self) -> State:
        """Taken straight after a sample."""
        return State({"mass": self.mass}).put("means", tensors_to_state(self.means))

    def restore(self, state: State) -> None:
        self.mass = state.values["mass"]
        fill(self.means, tensors_of(state.part("means")))
