"""Why a token got its label and not the runner-up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crfkit.data.sentence import Sentence
from crfkit.model import Model
from crfkit.pipeline.decoding import Decoder, Path
from crfkit.pipeline.encoding import Batcher

NEIGHBOURS = "(neighbouring labels)"


@dataclass(frozen=True)
class Explanation:
    """Compares the best labelling that has `label` at this token with the best that has `runner_up`.

    `margin` is the log of their odds. `reasons` add up to it, weightiest first; negative ones favour the runner-up.
    """

    position: int
    token: str
    label: str
    probability: float
    runner_up: str | None = None  # None if no other label is possible
    runner_up_probability: float = 0.0
    margin: float | None = None
    reasons: Sequence[tuple[str, float]] = ()


def explain_tokens(
    model: Model, batcher: Batcher, decoder: Decoder, sentence: Sentence, positions: Iterable[int]
) -> Iterator[Explanation]:
    def best_path_with(label: str, position: int) -> Path:
        labels = [label if index == position else None for index in range(len(sentence))]
        return model.lattice(batcher.for_tagging([replace(sentence, labels=labels)], forced=True)).best_path()

    batch = batcher.for_tagging([sentence])
    lattice = model.lattice(batch)
    labels, probabilities = next(decoder.labels(lattice, [sentence])), decoder.probabilities(lattice)
    for position in positions:
        label, rivals = labels[position], dict(zip(decoder.names, probabilities[position].tolist(), strict=True))
        alone = Explanation(position, sentence.tokens[position], label, min(rivals.pop(label), 1.0))
        if not any(rivals.values()):
            yield alone
            continue
        runner_up = max(rivals, key=rivals.__getitem__)
        won, lost = best_path_with(label, position), best_path_with(runner_up, position)
        margin = float((lattice.path_log_probability(won) - lattice.path_log_probability(lost))[0])
        evidence = model.evidence(batch.sentences[0], position)
        terms = {name: float(scores[won[position]] - scores[lost[position]]) for name, scores in evidence.items()}
        terms[NEIGHBOURS] = margin - sum(terms.values())
        reasons = sorted((term for term in terms.items() if not np.isclose(term[1], 0)), key=lambda term: -abs(term[1]))
        yield replace(
            alone, runner_up=runner_up, runner_up_probability=rivals[runner_up], margin=margin, reasons=reasons
        )
