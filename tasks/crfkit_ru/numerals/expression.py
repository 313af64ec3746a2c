"""A stretch of text that is spoken otherwise than it is written, and the ways in which it may be."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from crfkit_ru.numerals.grammar.forms import ABSENT, CASES, FIXED, FORM_OF, Form
from crfkit_ru.numerals.grammar.senses import SENSE_LABELS, SENSE_OF, Sense
from crfkit_ru.numerals.grammar.speller import Number


@dataclass(slots=True)
class Expression:
    """Digits with whatever is spoken as part of them, or an abbreviation. `start` and `end` are in the plain text."""

    start: int
    end: int
    kind: str
    speak: Callable[[Form], str] | str  # a string where there is only one way
    labels: frozenset[str] = FIXED  # the forms that it can take
    number: Number | None = None  # the last one, which the noun after it agrees with
    unit: str = ""  # the first noun that is spoken as part of it
    shape: str = ""  # what else the model should know, such as the suffix
    several: bool = False  # a range
    rule: str = ""  # the name of the rule that found it
    ambiguity: "Ambiguity | None" = None  # if there is one, the other fields are those of the rules' first guess

    @property
    def extent(self) -> tuple[int, int]:
        """The text that any of its senses takes."""
        return self.ambiguity.extent if self.ambiguity else (self.start, self.end)

    @property
    def choices(self) -> frozenset[str]:
        """The labels that it can have: its forms or, if it is ambiguous, each sense in each case."""
        return self.ambiguity.labels if self.ambiguity else self.labels

    def meaning(self, label: str) -> tuple["Expression", str]:
        """The sense that a label stands for, and the label of its form."""
        if not self.ambiguity or label not in SENSE_OF:
            return self, label
        sense, case = SENSE_OF[label]
        meant = self.ambiguity.senses[sense]
        return meant, _form_in_each_case(meant.labels)[case]

    def words(self, label: str) -> str:
        """What is said from `start` to `end` in this form."""
        return self.speak if isinstance(self.speak, str) else self.speak(FORM_OF[label])

    def say(self, label: str) -> str:
        """What is said for the whole extent. Text that the label's sense does not take stays as it is."""
        if not self.ambiguity:
            return self.words(label)
        meant, form = self.meaning(label)
        text, (start, end) = self.ambiguity.text, self.ambiguity.extent
        return f"{text[start : meant.start]}{meant.words(form)}{text[meant.end : end]}"


@dataclass(slots=True)
class Ambiguity:
    """The senses that a rule proposes for one piece of text."""

    name: str  # of the rule
    text: str  # the whole plain text
    extent: tuple[int, int]
    senses: Mapping[Sense, Expression]  # the rule's guess is the first
    labels: frozenset[str]
    cues: Sequence[str]  # what the rule noticed, for the model to weigh


def ambiguous(name: str, text: str, senses: Mapping[Sense, Expression], cues: Sequence[str] = ()) -> Expression:
    """The first of these senses, which carries them all."""
    first = next(iter(senses.values()))
    extent = min(each.start for each in senses.values()), max(each.end for each in senses.values())
    labels = _sense_labels(tuple((sense, each.labels) for sense, each in senses.items()))
    return replace(first, rule=name, ambiguity=Ambiguity(name, text, extent, senses, labels, cues))


@lru_cache(1 << 10)
def _sense_labels(senses: tuple[tuple[Sense, frozenset[str]], ...]) -> frozenset[str]:
    return frozenset(SENSE_LABELS[sense, case] for sense, labels in senses for case in _form_in_each_case(labels))


@lru_cache(1 << 10)
def _form_in_each_case(labels: frozenset[str]) -> dict[str, str]:
    """The plainest of these forms in each case. What has one reading sounds the same in all six."""
    if labels == FIXED:
        return dict.fromkeys(CASES, ABSENT)
    return {form.case: label for label, form in reversed(FORM_OF.items()) if label in labels}
