"""A tagger's answers in each output format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from crfkit.data.record import NO_RECORD
from crfkit.data.sentence import Sentence
from crfkit.data.tagged import Tagged
from crfkit.formats.columns import write_columns
from crfkit.formats.conllu import field_for, write_conllu
from crfkit.formats.jsonl import as_record, json_line, span_record
from crfkit.formats.standoff import Text, cropped, span_types
from crfkit.report.terminal import render_text
from crfkit.report.text import text_html

DIGITS = 6


class Answer(NamedTuple):
    item: Sentence | Text
    best: Sequence[Tagged]
    ranked: bool = False  # whether alternatives were asked for
    marginals: Sequence[Mapping[str, float]] | None = None


class Printer:
    def __init__(
        self, format: str, labels: Sequence[str], scheme: str | None, coloured: bool, has_label_field: bool
    ) -> None:
        self.print = getattr(self, f"_{format}")
        self.types = span_types(labels) if scheme else []
        self.coloured, self.has_label_field, self.field = coloured, has_label_field, field_for(labels)

    def _text(self, answer: Answer) -> str:
        if not answer.ranked:
            return render_text(answer.best[0], self.types, self.coloured) + "\n"
        lines = [f"{own.probability:.4g}\t{render_text(own, self.types, self.coloured)}\n" for own in answer.best]
        return "".join(lines) + "\n"

    def _html(self, answer: Answer) -> str:
        shown = [tagged for tagged in answer.best if tagged.text.strip()]
        return "".join(text_html(own, self.types, f"{own.probability:.2%}" * answer.ranked) for own in shown)

    def _jsonl(self, answer: Answer) -> str:
        tagged = answer.best[0]
        record: dict[str, Any] = {**(answer.item.record or NO_RECORD).fields, **as_record(tagged)}
        record.setdefault("spans", [])
        record["offsets"] = tagged.offsets
        record["confidences"] = [round(confidence, DIGITS) for confidence in tagged.confidences]
        record["probability"] = _probability(tagged)
        if answer.ranked:
            record["n_best"] = [
                {
                    "labels": own.labels,
                    "spans": list(map(span_record, own.spans or ())),
                    "probability": _probability(own),
                }
                for own in answer.best
            ]
        if answer.marginals is not None:
            record["marginals"] = list(map(_likely, answer.marginals))
        return json_line(record)

    def _conll(self, answer: Answer) -> str:
        spelled = [[" ".join(f"{k}/{p:.6f}" for k, p in _likely(own).items()) for own in answer.marginals or ()]]
        return "".join(
            write_columns(sentence, [column[part] for column in spelled if answer.marginals])
            for sentence, part in _sentences(answer)
        )

    def _conllu(self, answer: Answer) -> str:
        field = (self.has_label_field and (answer.item.record or NO_RECORD).label_field) or self.field
        given = None if isinstance(answer.item, Text) else answer.item.columns.get("upos")
        # A task that fills in UPOS itself has said all that its labels say.
        filled = answer.best[0].columns.get("upos", given) is not given
        return "".join(
            write_conllu(replace(own, labels=None) if filled else own, field) for own, _ in _sentences(answer)
        )


def _probability(tagged: Tagged) -> float:
    return float(f"{tagged.probability:.{DIGITS}g}")


def _likely(marginals: Mapping[str, float]) -> dict[str, float]:
    """The labels whose probability does not round to 0, likeliest first."""
    ranked = sorted(marginals.items(), key=lambda pair: -pair[1])
    return {label: rounded for label, probability in ranked if (rounded := round(probability, DIGITS))}


def _sentences(answer: Answer) -> Iterator[tuple[Sentence, slice]]:
    """Each sentence of each labelling, with its place among the record's tokens."""
    for rank, tagged in enumerate(answer.best, 1):
        record = tagged.record or NO_RECORD
        if answer.ranked:
            ranking = [f"# rank = {rank}", f"# probability = {_probability(tagged)}"]
            record = replace(record, comments=[*record.comments, *ranking])
        for start, end in pairwise([0, *tagged.meta.get("sentence_ends", [len(tagged)] if tagged.tokens else [])]):
            part = slice(start, end)
            sentence = Sentence(
                tagged.tokens[part],
                tagged.labels[part],
                text=tagged.text,
                offsets=tagged.offsets[part],
                columns={name: values[part] for name, values in tagged.columns.items()},
                weight=tagged.weight,
                record=record,
            )
            yield cropped(sentence), part
