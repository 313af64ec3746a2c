"""Explanations of a pipeline's labels."""

from collections.abc import Iterable, Iterator
from functools import partial

from crfkit.data.explanation import Explanation, explain_token
from crfkit.data.sentence import Sentence
from crfkit.pipeline.decoding import Path
from crfkit.pipeline.inputs import Query
from crfkit.pipeline.steps import Pipeline


def explain_tokens(pipeline: Pipeline, sentence: Sentence, positions: Iterable[int]) -> Iterator[Explanation]:
    queries = [Query(sentence)]
    batch = pipeline.encoder.for_tagging(queries)
    lattice = pipeline.model.lattice(batch)
    labels = next(pipeline.decoder.labels(lattice, pipeline.decoder.path(lattice, queries)))
    marginals = pipeline.decoder.marginals(lattice)

    def best_path_with(label: str, position: int) -> Path:
        forced = [label if index == position else None for index in range(len(sentence))]
        return pipeline.score([Query(sentence, forced)]).best_path()

    for position in positions:
        yield explain_token(
            position,
            sentence.tokens[position],
            labels[position],
            dict(zip(pipeline.codec.labels, marginals[position].tolist(), strict=True)),
            best_path_with,
            lambda path: float(lattice.path_log_probability(path)[0]),
            partial(pipeline.model.evidence, batch.sentences[0]),
        )
