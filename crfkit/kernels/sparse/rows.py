"""The sums of tokens' rows of weights, and their mirror image, which hands a gradient back."""

from typing import NamedTuple

import numpy as np

from crfkit.kernels.jit.compile import inner
from crfkit.kernels.jit.pointers import Floats, at, present
from crfkit.kernels.jit.routines import routine
from crfkit.kernels.jit.vector import LANES, fma, load, splat, sqrt, store
from crfkit.kernels.sparse.lists import LOW, ONE, ZERO, Rows, long_row, release_lists, sort_rows

# What becomes of the gradient g of one weight.
COLLECT = 0  # target += g
DESCEND = 1  # target -= step * rate * g
ADAGRAD = 2  # memory += g^2; target -= step * rate * g / sqrt(memory)
AVERAGE = 3  # target -= rate * g; memory += step * rate * g, with the number of sentences seen as the step


class Sink(NamedTuple):
    """The arrays are laid out as the weights are."""

    rule: int
    target: Floats
    memory: Floats
    rates: Floats  # zero at the places of a full row that hold no weight
    step: float


@inner
def clear(row: Floats, width: int) -> None:
    for j in range(0, width, LANES):
        store(row, j, splat(ZERO))


@inner
def add_row(total: Floats, value: np.float32, source: Floats, start: int, width: int) -> None:
    for j in range(0, width, LANES):
        store(total, j, fma(splat(value), load(source, start + j), load(total, j)))


@routine
def sum_rows(rows: Rows, first: int, count: int, wanted: int, weights: Floats, totals: Floats) -> None:
    """Set a row of `totals` for each of `count` tokens: zeros if its bit in `wanted` is off."""
    lists, valued, width, start = sort_rows(rows, first, count, wanted, weights), present(rows.values), rows.width, 0
    for t in range(count):
        for j in range(0, width, 2 * LANES):
            other = min(j + LANES, width - LANES)  # the same vector again, if it is the last of an odd number
            left = right = splat(ZERO)
            for n in range(start, lists.ends[t]):
                value = splat(lists.full_values[n] if valued else ONE)
                left = fma(value, load(weights, lists.full[n] + j), left)
                right = fma(value, load(weights, lists.full[n] + other), right)
            store(totals, t * width + j, left)
            store(totals, t * width + other, right)
        start = lists.ends[t]
    for n in range(lists.single_count):
        base, k = lists.single[n] >> 32, lists.single[n] & LOW
        totals[base + rows.columns[k]] += lists.single_values[n] * weights[k] if valued else weights[k]
    for n in range(lists.long_count):
        base, start, end, factor = long_row(rows, first, lists.long[n])
        for k in range(start, end):
            totals[base + rows.columns[k]] += factor * weights[k]
    release_lists(lists)


@inner
def sink_one(sink: Sink, k: int, gradient: np.float32) -> None:
    step = np.float32(sink.step)
    if sink.rule == COLLECT:
        sink.target[k] += gradient
    elif sink.rule == DESCEND:
        sink.target[k] -= step * sink.rates[k] * gradient
    elif sink.rule == ADAGRAD:
        sink.memory[k] += gradient * gradient
        sink.target[k] -= step * sink.rates[k] * gradient / np.sqrt(sink.memory[k])
    else:
        sink.target[k] -= sink.rates[k] * gradient
        sink.memory[k] += step * sink.rates[k] * gradient


@inner
def sink_row(sink: Sink, start: int, value: np.float32, gradients: Floats, width: int) -> None:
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


@routine
def sink_rows(rows: Rows, first: int, count: int, wanted: int, gradients: Floats, sink: Sink) -> None:
    """`gradients` are those of the totals of `sum_rows`."""
    lists, valued, width, start = (
        sort_rows(rows, first, count, wanted, sink.target),
        present(rows.values),
        rows.width,
        0,
    )
    for t in range(count):
        for n in range(start, lists.ends[t]):
            sink_row(
                sink, np.int64(lists.full[n]), lists.full_values[n] if valued else ONE, at(gradients, t * width), width
            )
        start = lists.ends[t]
    for n in range(lists.single_count):
        base, k = lists.single[n] >> 32, lists.single[n] & LOW
        sink_one(sink, k, (lists.single_values[n] if valued else ONE) * gradients[base + rows.columns[k]])
    for n in range(lists.long_count):
        base, start, end, factor = long_row(rows, first, lists.long[n])
        for k in range(start, end):
            sink_one(sink, k, factor * gradients[base + rows.columns[k]])
    release_lists(lists)
