"""One token's features: the sum of their rows of weights, and its mirror image, which hands a gradient back.

Feature f has a full row at `weights[index[2f + 1]:]` if that is not negative. Otherwise it has the short row
`weights[index[2f] : index[2f + 2]]`, whose columns are at the same places in `columns`.
"""

from typing import NamedTuple

import numpy as np

from crfkit.kernels.compile import inner
from crfkit.kernels.pointers import Pointer, present
from crfkit.kernels.vector import LANES, fma, load, splat, sqrt, store

ZERO, ONE = np.float32(0), np.float32(1)

# What becomes of the gradient g of one weight.
COLLECT = 0  # target += g
DESCEND = 1  # target -= step * rate * g
ADAGRAD = 2  # memory += g^2; target -= step * rate * g / sqrt(memory)
AVERAGE = 3  # target -= rate * g; memory += step * rate * g, with the number of sentences seen as the step


class Rows(NamedTuple):
    """The features of a sentence's tokens, and where their weights are."""

    bounds: Pointer  # by token
    ids: Pointer
    values: Pointer  # absent if all are 1
    index: Pointer
    columns: Pointer
    width: int  # of a full row, padded


class Sink(NamedTuple):
    """The arrays are laid out as the weights are."""

    rule: int
    target: Pointer
    memory: Pointer
    rates: Pointer  # zero at the places of a full row that hold no weight
    step: np.float32


@inner
def clear(row: Pointer, width: int) -> None:
    for j in range(0, width, LANES):
        store(row, j, splat(ZERO))


@inner
def add_row(total: Pointer, value: np.float32, source: Pointer, start: int, width: int) -> None:
    for j in range(0, width, LANES):
        store(total, j, fma(splat(value), load(source, start + j), load(total, j)))


@inner
def sum_rows(rows: Rows, token: int, weights: Pointer, total: Pointer) -> None:
    index, columns = rows.index, rows.columns
    clear(total, rows.width)
    for n in range(rows.bounds[token], rows.bounds[token + 1]):
        feature, value = 2 * rows.ids[n], rows.values[n] if present(rows.values) else ONE
        if index[feature + 1] >= 0:
            add_row(total, value, weights, index[feature + 1], rows.width)
        else:
            for k in range(index[feature], index[feature + 2]):
                total[columns[k]] += value * weights[k]


@inner
def sink_one(sink: Sink, k: int, gradient: np.float32) -> None:
    if sink.rule == COLLECT:
        sink.target[k] += gradient
    elif sink.rule == DESCEND:
        sink.target[k] -= sink.step * sink.rates[k] * gradient
    elif sink.rule == ADAGRAD:
        sink.memory[k] += gradient * gradient
        sink.target[k] -= sink.step * sink.rates[k] * gradient / np.sqrt(sink.memory[k])
    else:
        sink.target[k] -= sink.rates[k] * gradient
        sink.memory[k] += sink.step * sink.rates[k] * gradient


@inner
def sink_row(sink: Sink, start: int, value: np.float32, gradients: Pointer, width: int) -> None:
    """`sink_one` for a full row."""
    for j in range(0, width, LANES):
        k, gradient = start + j, splat(value) * load(gradients, j)
        if sink.rule == COLLECT:
            change = gradient
        elif sink.rule == DESCEND:
            change = splat(-sink.step) * load(sink.rates, k) * gradient
        elif sink.rule == ADAGRAD:
            squares = fma(gradient, gradient, load(sink.memory, k))
            store(sink.memory, k, squares)
            change = splat(-sink.step) * load(sink.rates, k) * gradient / sqrt(squares)
        else:
            change = splat(-ONE) * load(sink.rates, k) * gradient
            store(sink.memory, k, fma(splat(-sink.step), change, load(sink.memory, k)))
        store(sink.target, k, load(sink.target, k) + change)


@inner
def sink_rows(rows: Rows, token: int, gradients: Pointer, sink: Sink) -> None:
    """`gradients` is that of the total of `sum_rows`."""
    index, columns = rows.index, rows.columns
    for n in range(rows.bounds[token], rows.bounds[token + 1]):
        feature, value = 2 * rows.ids[n], rows.values[n] if present(rows.values) else ONE
        if index[feature + 1] >= 0:
            sink_row(sink, index[feature + 1], value, gradients, rows.width)
        else:
            for k in range(index[feature], index[feature + 2]):
                sink_one(sink, k, value * gradients[columns[k]])
