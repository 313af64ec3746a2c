"""A tagger's answers in each output format."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from crfkit.data.markup import text_html
from crfkit.data.record import NO_RECORD
from crfkit.data.sentence import Sentence
from crfkit.data.tagged import Tagged
from crfkit.formats.columns import write_columns
from crfkit.formats.conllu import field_for, write_conllu
from crfkit.formats.csv_table import csv_lines
from crfkit.formats.jsonl import as_record, json_line, span_record
from crfkit.formats.standoff import Text, cropped, span_types
from crfkit.report.terminal import render_text

FORMATS = ("text", "jsonl", "conll", "conllu", "csv", "html")
CSV_HEADER = "sentence,id,token,start,end,label,confidence\n"  # whoever joins the answers writes it once
DIGITS = 6


class Answer(NamedTuple):
    item: Sentence | Text
    best: Sequence[Tagged]
    ranked: bool = False  # whether alternatives were asked for
    marginals: Sequence[Mapping[str, float]] | None = None


class Printer:
    """`print` spells an answer in one of the FORMATS. `has_label_field`: whether the user chose CoNLL-U's field."""

    def __init__(
        self, format: str, labels: Sequence[str], scheme: str | None, coloured: bool, has_label_field: bool
    ) -> None:
        self.print: Callable[[Answer], str] = getattr(self, f"_{format}")
        self.types = span_types(labels) if scheme else []
        self.coloured = coloured
        self.has_label_field = has_label_field
        self.field = field_for(labels)
        self.has_fields = scheme is None and not self.field.startswith("upos")  # a run of nouns is no field

    def _text(self, answer: Answer) -> str:
        if not answer.ranked:
            return render_text(answer.best[0], self.types, self.coloured) + "\n"
        lines = (
            f"{tagged.probability:.4g}\t{render_text(tagged, self.types, self.coloured)}\n" for tagged in answer.best
        )
        return "".join(lines) + "\n"

    def _html(self, answer: Answer) -> str:
        shown = [tagged for tagged in answer.best if tagged.text.strip()]
        return "".join(text_html(tagged, self.types, f"{tagged.probability:.2%}" * answer.ranked) for tagged in shown)

    def _jsonl(self, answer: Answer) -> str:
        tagged = answer.best[0]
        record: dict[str, Any] = {**(answer.item.record or NO_RECORD).fields, **as_record(tagged)}
        record["spans"] = record["spans"] if tagged.spans else []
        if self.has_fields:
            record["fields"] = list(map(span_record, tagged.fields))
        record["offsets"] = tagged.offsets
        record["confidences"] = [round(confidence, DIGITS) for confidence in tagged.confidences]
        record["probability"] = _probability(tagged)
        if answer.ranked:
            record["n_best"] = [
                {
                    "labels": alternative.labels,
                    "spans": list(map(span_record, alternative.spans or ())),
                    "probability": _probability(alternative),
                }
                for alternative in answer.best
            ]
        if answer.marginals is not None:
            record["marginals"] = list(map(_likely, answer.marginals))
        return json_line(record)

    def _csv(self, answer: Answer) -> str:
        """A token a row. Each sentence is named after its record's place in the input."""
        tagged = answer.best[0]
        record_id = str((answer.item.record or NO_RECORD).fields.get("id", ""))
        rows = []
        for number, part in enumerate(_sentence_slices(tagged), 1):
            sentence = answer.item.origin if number == 1 else f"{answer.item.origin}.{number}"
            columns = (tagged.tokens[part], tagged.offsets[part], tagged.labels[part], tagged.confidences[part])
            for token, (start, end), label, confidence in zip(*columns, strict=True):
                rows.append([sentence, record_id, token, str(start), str(end), label, f"{confidence:.{DIGITS}f}"])
        return csv_lines(rows)

    def _conll(self, answer: Answer) -> str:
        marginals = [
            " ".join(f"{label}/{probability:.{DIGITS}f}" for label, probability in _likely(token).items())
            for token in answer.marginals or ()
        ]
        return "".join(
            write_columns(sentence, [marginals[part]] if marginals else []) for sentence, part in _sentences(answer)
        )

    def _conllu(self, answer: Answer) -> str:
        field = (self.has_label_field and (answer.item.record or NO_RECORD).label_field) or self.field
        given = None if isinstance(answer.item, Text) else answer.item.columns.get("upos")
        # A task that fills in UPOS itself has said all that its labels say.
        filled = answer.best[0].columns.get("upos", given) is not given
        return "".join(
            write_conllu(replace(sentence, labels=None) if filled else sentence, field)
            for sentence, _ in _sentences(answer)
        )


def _probability(tagged: Tagged) -> float:
    return float(f"{tagged.probability:.{DIGITS}g}")


def _likely(marginals: Mapping[str, float]) -> dict[str, float]:
    """The labels whose probability does not round to 0, likeliest first."""
    ranked = sorted(marginals.items(), key=lambda pair: -pair[1])
    return {label: rounded for label, probability in ranked if (rounded := round(probability, DIGITS))}


def _sentence_slices(tagged: Tagged) -> list[slice]:
    ends = tagged.meta.get("sentence_ends", [len(tagged)] if tagged.tokens else [])
    return [slice(start, end) for start, end in pairwise([0, *ends])]


def _sentences(answer: Answer) -> Iterator[tuple[Sentence, slice]]:
    """Each sentence of each labelling, with its place among the record's tokens."""
    for rank, tagged in enumerate(answer.best, 1):
        record = tagged.record or NO_RECORD
        if answer.ranked:
            ranking = [f"# rank = {rank}", f"# probability = {_probability(tagged)}"]
            record = replace(record, comments=[*record.comments, *ranking])
        for part in _sentence_slices(tagged):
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
