"""Between transition weights, which belong to pairs of parts, and the lattice's table, which has pairs of labels.

With M the (labels, parts) matrix of membership and A the weights, the table is M A M'. The sentence boundary is one
more label with a part of its own. Its row is the table's start row, and its column the table's end row.
"""

import numpy as np

from crfkit.kernels.jit.compile import routine
from crfkit.kernels.jit.pointers import Doubles, Floats, at
from crfkit.kernels.jit.vector import padded
from crfkit.kernels.sparse.rows import ONE, add_row, clear
from crfkit.kernels.sparse.updates import Update, update_row
from crfkit.kernels.sparse.views import View, add_to_parts, sum_parts


@routine
def score_transitions(
    view: View, weights: Floats, forbidden_mask: Floats, part_by_label: Floats, table: Floats
) -> None:
    """`forbidden_mask` is laid out as the table, and holds 0 or -inf. `part_by_label` is scratch for A M'."""
    labels = view.labels
    label_count = labels.label_count
    width = padded(label_count)
    weight_width = padded(labels.part_count + 1)
    weights = at(weights, view.transition_start)
    for part in range(labels.part_count + 1):
        clear(at(part_by_label, part * width), width)
        for j in range(label_count):
            part_by_label[part * width + j] = sum_parts(labels, j, at(weights, part * weight_width))
    end_row = (label_count + 1) * width
    for i in range(label_count + 1):
        row = at(table, i * width)
        for j in range(label_count):
            row[j] = forbidden_mask[i * width + j]
        end_score = np.float32(0)
        for k in range(labels.part_bounds[i], labels.part_bounds[i + 1]):
            add_row(row, ONE, part_by_label, labels.part_ids[k] * width, width)
            end_score += weights[labels.part_ids[k] * weight_width + labels.part_count]
        if i < label_count:
            table[end_row + i] = forbidden_mask[end_row + i] + end_score


@routine
def update_transitions(view: View, gradients: Doubles, part_by_label: Floats, update: Update) -> None:
    """The reverse of `score_transitions`. It leaves `gradients` zero."""
    labels = view.labels
    label_count = labels.label_count
    width = padded(label_count)
    weight_width = padded(labels.part_count + 1)
    end_gradients = at(part_by_label, (labels.part_count + 1) * width)
    clear(part_by_label, (labels.part_count + 1) * width + weight_width)
    for i in range(label_count + 1):
        source = at(gradients, i * width)
        for k in range(labels.part_bounds[i], labels.part_bounds[i + 1]):
            target = at(part_by_label, labels.part_ids[k] * width)
            for j in range(width):
                target[j] += np.float32(source[j])
        if i < label_count:
            add_to_parts(labels, i, np.float32(gradients[(label_count + 1) * width + i]), end_gradients)
    for k in range((label_count + 2) * width):
        gradients[k] = 0.0
    for part in range(labels.part_count + 1):
        clear(view.by_part, weight_width)
        for j in range(label_count):
            add_to_parts(labels, j, part_by_label[part * width + j], view.by_part)
        view.by_part[labels.part_count] = end_gradients[part]
        update_row(update, view.transition_start + part * weight_width, ONE, view.by_part, weight_width)
