"""Text whose numbers are followed by their forms or their words in braces: "до $5 млн{gen}", "2{вторая} серия"."""

import re
from bisect import bisect_left
from typing import Any

from crfkit import CrfkitError, Sentence
from crfkit_ru.numerals.context.resolve import contexts
from crfkit_ru.numerals.finder import find
from crfkit_ru.numerals.grammar.forms import ACC, CARDINAL, CASES, COLLECTIVE, FIXED, FORMS, GENDERS, ORDINAL, labels_of
from crfkit_ru.numerals.grammar.units import Units
from crfkit_ru.numerals.learning.gold import Labels, comparable, labelled, sayings, sounding_like
from crfkit_ru.numerals.learning.unmarked import evident
from crfkit_ru.numerals.passage import Expression
from crfkit_ru.numerals.scoring import Check

MARK = re.compile(r"(?<=[^\s{])\{((?:ord|coll|nom|gen|dat|acc|ins|loc)\b[a-z |]*|[а-яё][а-яё |-]*)\}")
_TYPES = {"ord": ORDINAL, "coll": COLLECTIVE}
_CASES = {case.lower(): case for case in CASES}
_GENDERS = dict(zip(("m", "f", "n", "pl"), GENDERS, strict=True))


def from_marks(line: str, units: Units, origin: str, **details: Any) -> Sentence:
    pieces = MARK.split(line)
    passage = find("".join(pieces[::2]), units)
    found, starts = contexts(passage), [start for start, _ in passage.offsets()]
    known = [evident(context) for context in found]
    checks, position = [], 0
    for piece, mark in zip(pieces[::2], pieces[1::2], strict=False):
        index = bisect_left(starts, position + len(piece)) - 1
        if index < 0 or passage.offsets()[index][1] <= position:
            checks.append(Check("missed", ()))
        else:
            expression = passage.expressions[index]
            labels = frozenset().union(*(_labels(each, expression, origin) for each in mark.split("|")))
            known[index] = labels
            checks.append(Check(expression.kind, ((index, sounding_like(expression, labels)),), labels))
        position += len(piece)
    return labelled(passage, known, checks, found=found, origin=origin, **details)


def _labels(mark: str, expression: Expression, origin: str) -> Labels:
    if not mark.isascii():
        wanted = f" {comparable(mark)} "
        return frozenset().union(*(own for words, own in sayings(expression).items() if wanted in f" {words} "))
    names = set(mark.split())
    cases = [case for name, case in _CASES.items() if name in names]
    if not cases or names - {*_TYPES, *_CASES, *_GENDERS, "anim"}:
        raise CrfkitError(
            f"{origin}: {{{mark}}} is not a form; write one like {{gen}}, {{ord loc f}} or {{acc m anim}}"
        )
    type = next((type for name, type in _TYPES.items() if name in names), CARDINAL)
    if expression.labels == FIXED:
        return FIXED if (type == CARDINAL and names & {"nom", "acc"}) or expression.kind == "compound" else frozenset()
    possible = [form for form in FORMS if form.type == type and form.case in cases]
    genders = [gender for name, gender in _GENDERS.items() if name in names]
    shown = [
        form for form in possible if form.gender in genders and form.animate == ("anim" in names and form.case == ACC)
    ]
    shown = shown or [
        form for form in possible if form.gender in genders or (not genders and form.animate == ("anim" in names))
    ]
    # A unit inside the expression settles the gender.
    return labels_of(shown) & expression.labels or (
        labels_of(possible) & expression.labels if expression.unit else frozenset()
    )
