"""Why a token got its label and not the runner-up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crfkit.data.sentence import Sentence
from crfkit.pipeline.decoding import Path
from crfkit.pipeline.inputs import Query
from crfkit.pipeline.steps import Pipeline

NEIGHBOURS = "(neighbouring labels)"


@dataclass(frozen=True)
class Explanation:
    """Why a token has its label: the best labelling that has `label` here, against the best that has `runner_up`.

    Attributes:
        position: The token's position in its item.
        token: The token.
        label: Its label.
        probability: That label's marginal.
        runner_up: The label with the next highest marginal, or `None` if no other is possible.
        runner_up_probability: That label's marginal.
        margin: The log odds of the two labellings.
        reasons: `(name, weight)` pairs that add up to the margin, largest first. Negative ones favour the runner-up.
    """

    position: int
    token: str
    label: str
    probability: float
    runner_up: str | None = None
    runner_up_probability: float = 0.0
    margin: float | None = None
    reasons: Sequence[tuple[str, float]] = ()


def explain_tokens(pipeline: Pipeline, sentence: Sentence, positions: Iterable[int]) -> Iterator[Explanation]:
    def best_path_with(label: str, position: int) -> Path:
        forced = [label if index == position else None for index in range(len(sentence))]
        return pipeline.score([Query(sentence, forced)]).best_path()

    queries = [Query(sentence)]
    batch = pipeline.encoder.for_tagging(queries)
    lattice = pipeline.model.lattice(batch)
    labels = next(pipeline.decoder.labels(lattice, pipeline.decoder.path(lattice, queries)))
    marginals = pipeline.decoder.marginals(lattice)
    for position in positions:
        label = labels[position]
        rivals = dict(zip(pipeline.codec.labels, marginals[position].tolist(), strict=True))
        explanation = Explanation(position, sentence.tokens[position], label, min(rivals.pop(label), 1.0))
        if not any(rivals.values()):
            yield explanation
            continue
        runner_up = max(rivals, key=rivals.__getitem__)
        winner = best_path_with(label, position)
        loser = best_path_with(runner_up, position)
        margin = float((lattice.path_log_probability(winner) - lattice.path_log_probability(loser))[0])
        evidence = pipeline.model.evidence(batch.sentences[0], position)
        terms = {name: float(scores[winner[position]] - scores[loser[position]]) for name, scores in evidence.items()}
        terms[NEIGHBOURS] = margin - sum(terms.values())
        reasons = sorted((term for term in terms.items() if not np.isclose(term[1], 0)), key=lambda term: -abs(term[1]))
        yield replace(
            explanation, runner_up=runner_up, runner_up_probability=rivals[runner_up], margin=margin, reasons=reasons
        )
