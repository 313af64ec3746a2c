"""What becomes of the gradient of a weight."""

from typing import NamedTuple

import numpy as np

from crfkit.kernels.jit.compile import inner
from crfkit.kernels.jit.pointers import Floats, Ints
from crfkit.kernels.jit.vector import LANES, fma, load, splat, sqrt, store

# The rules, for a gradient g.
COLLECT = 0  # target += g
DESCEND = 1  # target -= step * rate * g
ADAGRAD = 2  # memory += g^2; target -= step * rate * g / sqrt(memory)
AVERAGE = 3  # target -= rate * g; memory += step * rate * g, with the number of sentences seen as the step
RECORD = 4  # target += g; the first time, the weight's place joins `touched` and memory = 1


class Update(NamedTuple):
    """The arrays of floats are laid out as the weights are. Those that the rule does not use may be null."""

    rule: int
    target: Floats
    memory: Floats
    rates: Floats  # zero at the places of a full row that hold no weight
    step: float
    touched: Ints  # a count, and then that many places


@inner
def update_weight(update: Update, k: int, gradient: np.float32) -> None:
    step = np.float32(update.step)
    if update.rule == COLLECT:
        update.target[k] += gradient
    elif update.rule == DESCEND:
        update.target[k] -= step * update.rates[k] * gradient
    elif update.rule == ADAGRAD:
        update.memory[k] += gradient * gradient
        update.target[k] -= step * update.rates[k] * gradient / np.sqrt(update.memory[k])
    elif update.rule == AVERAGE:
        update.target[k] -= update.rates[k] * gradient
        update.memory[k] += step * update.rates[k] * gradient
    else:
        _record(update, k, gradient)


@inner
def update_row(update: Update, start: int, value: np.float32, gradients: Floats, width: int) -> None:
    """`update_weight` for a full row, whose gradient is value * gradients."""
    if update.rule == RECORD:
        for j in range(width):
            _record(update, start + j, value * gradients[j])
        return
    for j in range(0, width, LANES):
        k = start + j
        gradient = splat(value) * load(gradients, j)
        if update.rule == COLLECT:
            change = gradient
        elif update.rule == DESCEND:
            change = splat(-update.step) * load(update.rates, k) * gradient
        elif update.rule == ADAGRAD:
            squares = fma(gradient, gradient, load(update.memory, k))
            store(update.memory, k, squares)
            change = splat(-update.step) * load(update.rates, k) * gradient / sqrt(squares)
        else:
            change = splat(-1) * load(update.rates, k) * gradient
            store(update.memory, k, fma(splat(-update.step), change, load(update.memory, k)))
        store(update.target, k, load(update.target, k) + change)


@inner
def _record(update: Update, k: int, gradient: np.float32) -> None:
    if gradient and update.rates[k]:
        update.target[k] += gradient
        if not update.memory[k]:
            update.memory[k] = 1
            update.touched[0] += 1
            update.touched[update.touched[0]] = k
