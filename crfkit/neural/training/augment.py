"""Made-up lists of spans. News has rolls of names with nothing between them, but too few for a network to learn."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crfkit.data.labels import LabelSet
from crfkit.data.schemes import find_chunks, split_label
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError, unknown
from crfkit.model import Batch
from crfkit.neural.encoder import readable_columns
from crfkit.neural.ragged import Indices, bounds_of, take_candidates

SPANS_PER_LIST = 25  # one list is made for this many spans of its type in the corpus
LONGEST_LIST = 40


class _Mention(NamedTuple):
    sentence: int
    rows: Indices  # its tokens, counted through the whole batch


def with_span_lists(train: Batch, labels: LabelSet, types: Sequence[str], seed: int) -> Batch:
    """The batch, and copies of some sentences in which a span is followed by others of its type."""
    if not types:
        return train
    if labels.scheme is None:
        raise CrfkitError("the setting span_lists needs span labels such as B-PER; leave it out")
    known = {split_label(name)[1] for name in labels.names} - {""}
    bounds = bounds_of(np.array([len(sentence) for sentence in train.sentences]))
    tokens = [(sentence, place) for sentence in train.sentences for place in range(len(sentence))]
    sentences = list(train.sentences)
    rows = [np.arange(bounds[-1])]
    random = np.random.default_rng(seed)
    for span_type in types:
        if span_type not in known:
            raise unknown("span_lists type", span_type, known)
        mentions = list(_mentions(train, labels, bounds, span_type))
        # Each spelling once, or the lists would hold little but the best-known names.
        distinct = list({_copy(tokens, mention.rows).tokens: mention.rows for mention in mentions}.values())
        for index in random.permutation(len(mentions))[::SPANS_PER_LIST]:
            sentence, span = mentions[index]
            others = [distinct[pick] for pick in random.integers(len(distinct), size=random.integers(1, LONGEST_LIST))]
            before = np.arange(bounds[sentence], span[-1] + 1)
            after = np.arange(span[-1] + 1, bounds[sentence + 1])
            rows.append(np.concatenate([before, *others, after]))
            sentences.append(_copy(tokens, rows[-1]))
    every = np.concatenate(rows)
    hints = None if train.hints is None else train.hints[every]
    return Batch(sentences, take_candidates(train.candidates, every), take_candidates(train.gold, every), hints)


def _mentions(train: Batch, labels: LabelSet, bounds: Indices, span_type: str) -> Iterator[_Mention]:
    """The spans of this type in the sentences that count in training and are labelled in full."""
    gold = train.gold
    assert gold is not None
    sizes = np.diff(gold.bounds)
    for sentence, (start, end) in enumerate(pairwise(bounds)):
        if train.sentences[sentence].weight and (sizes[start:end] == 1).all():
            names = [labels.names[label] for label in gold.labels[gold.bounds[start] : gold.bounds[end]].tolist()]
            for chunk in find_chunks(names):
                if chunk.type == span_type:
                    yield _Mention(sentence, start + np.arange(chunk.start, chunk.end))


def _copy(tokens: Sequence[tuple[Sentence, int]], rows: Indices) -> Sentence:
    """These tokens as a sentence, with the columns and weight of the first one's."""
    picked = [tokens[row] for row in rows]
    first = picked[0][0]
    columns = {
        name: [source.columns[name][place] if name in source.columns else "" for source, place in picked]
        for name in readable_columns(first)
    }
    return Sentence(tuple(source.tokens[place] for source, place in picked), columns=columns, weight=first.weight)
