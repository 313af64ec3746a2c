"""Between the labels that users write and the states of a lattice."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet, complete_labels
from crfkit.data.schemes import OUTSIDE, SCHEMES, convert_labels, join_label, split_label
from crfkit.data.sentence import Annotation, Sentence
from crfkit.errors import CrfkitError, unknown
from crfkit.plugin.task import Task
from crfkit.storage.state import State

Row = tuple[int, ...]  # ascending state ids; empty allows any


class LabelCodec:
    """States and labels are the same, except that BIO labels may be learned as BIOES states."""

    def __init__(self, states: LabelSet, scheme: str | None) -> None:
        self.states = states
        self.scheme = scheme
        self.label_of_state = [self._label_of(name) for name in states.names]
        self.rows: dict[str, Row] = {}  # each label's states
        for state, label in enumerate(self.label_of_state):
            self.rows[label] = (*self.rows.get(label, ()), state)
        self.labels = list(self.rows)
        self.known_row = lru_cache(maxsize=1 << 16)(self._known_row)

    @classmethod
    def build(cls, task: Task, names: Iterable[str], scheme: str | None, start: "LabelCodec | None") -> "LabelCodec":
        """The codec for these labels. The states of `start` keep their ids."""
        state_scheme = "BIOES" if scheme == "BIO" and task.mark_span_ends else scheme
        if start:
            state_scheme = start.states.scheme
        new_states = complete_labels(names, state_scheme) if state_scheme else sorted(names)
        states = list(dict.fromkeys([*(start.states.names if start else ()), *new_states]))
        declared_parts = [tuple(task.label_parts(name)) for name in states]
        parts = [declared or (name,) for name, declared in zip(states, declared_parts, strict=True)]
        return cls(LabelSet(states, state_scheme, parts if any(declared_parts) else None), scheme)

    def state(self) -> State:
        # Parts are kept, not asked of the task again, because the weights are laid out by them.
        labels = self.states
        return State(
            {"scheme": self.scheme, "state_scheme": labels.scheme, "names": labels.names, "parts": labels.parts}
        )

    @classmethod
    def from_state(cls, state: State) -> "LabelCodec":
        values = state.values
        parts = values["parts"] and list(map(tuple, values["parts"]))
        return cls(LabelSet(values["names"], values["state_scheme"], parts), values["scheme"])

    def _label_of(self, name: str) -> str:
        if self.scheme == self.states.scheme or name == OUTSIDE:
            return name
        prefix, span_type = split_label(name)
        return join_label(SCHEMES["BIO"][SCHEMES["BIOES"].index(prefix)], span_type)

    def _known_row(self, labels: Annotation) -> Row:
        names = [labels] if isinstance(labels, str) else labels or ()
        return tuple(sorted({state for name in names for state in self.rows.get(name, ())}))

    def annotated_rows(self, sentence: Sentence, given: Sequence[Annotation] | None) -> list[Row]:
        """The states that gold or forced labels leave open. They must have a legal path."""
        annotations = given or [None] * len(sentence)
        for annotation in set(annotations) - self.rows.keys() - {None}:
            if not self.known_row(annotation):
                name = annotation if isinstance(annotation, str) else min(annotation or ())
                raise sentence.error(str(unknown("label", name, self.rows)))
        if self.states.scheme is None:
            return list(map(self.known_row, annotations))
        labels = [label for label in annotations if isinstance(label, str)]
        if len(labels) == len(annotations) and self.scheme and convert_labels(labels, self.scheme) == labels:
            return [(self.states.ids[name],) for name in convert_labels(labels, self.states.scheme)]
        rows = list(map(self.known_row, annotations))
        if any(rows):
            self._check_path(sentence, rows)
        return rows

    def _check_path(self, sentence: Sentence, rows: Sequence[Row]) -> None:
        reachable = self.states.allowed_start
        for position, row in enumerate(rows):
            here = np.flatnonzero(reachable) if not row else np.array(row)[reachable[list(row)]]
            if position == len(rows) - 1:
                here = here[self.states.allowed_end[here]]
            if not len(here):
                raise sentence.error(
                    f"no well-formed {self.scheme} sequence has the given labels up to token {position + 1} "
                    f"({sentence.tokens[position]!r}); correct them or leave more of them open"
                )
            reachable = np.logical_or.reduce(self.states.allowed_transitions[here])

    def candidate_rows(self, task: Task, sentence: Sentence) -> list[Row] | None:
        sets = task.candidates(sentence)
        if sets is None:
            return None
        if len(sets) != len(sentence):
            raise CrfkitError(f"{task.name}: candidates() gave {len(sets)} sets for {len(sentence)} tokens")
        return [self.known_row(frozenset(names) if isinstance(names, set | list) else names) for names in sets]


def pack_rows(rows: Sequence[Sequence[Row] | None], sentences: Sequence[Sentence]) -> Candidates | None:
    """The rows of a batch, where None stands for a sentence without any."""
    if all(sentence_rows is None for sentence_rows in rows):
        return None
    filled = (sentence_rows or [()] * len(sentence) for sentence_rows, sentence in zip(rows, sentences, strict=True))
    return Candidates.from_rows(list(chain.from_iterable(filled)))


@lru_cache(maxsize=1 << 16)
def reconcile(candidates: Row, gold: Row) -> tuple[Row, Row]:
    """Make gold a subset of the candidates: narrow it if they overlap, and otherwise widen them."""
    if not candidates or not gold:
        return candidates, gold or candidates
    shared = tuple(sorted({*candidates} & {*gold}))
    return (candidates, shared) if shared else (tuple(sorted({*candidates, *gold})), gold)
