"""Text whose numbers are followed by their forms or their words in braces: "до $5 млн{gen}", "2{вторая} серия"."""

import re
from itertools import accumulate
from typing import Any

from crfkit import CrfkitError
from crfkit_ru.numerals.chain import Chain, Check
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.grammar.forms import (
    ABSENT,
    ACC,
    CARDINAL,
    CASES,
    COLLECTIVE,
    FIXED,
    FORM_OF,
    FORMS,
    GENDERS,
    ORDINAL,
    labels_of,
)
from crfkit_ru.numerals.grammar.senses import SENSE_LABELS, Sense
from crfkit_ru.numerals.learning.gold import Labels, comparable, labelled, located, sayings, sounding_like
from crfkit_ru.numerals.learning.unmarked import evident

_TYPES = {"ord": ORDINAL, "coll": COLLECTIVE}
_CASES = {case.lower(): case for case in CASES}
_GENDERS = dict(zip(("m", "f", "n", "pl"), GENDERS, strict=True))
_SENSES = {str(sense) for sense in Sense}
MARK = re.compile(
    rf"(?<=[^\s{{])\{{((?:{'|'.join([*_TYPES, *_CASES, *Sense])})\b[a-z |]*|[а-яёА-ЯЁ][а-яёА-ЯЁ |–—-]*)\}}"
)


def from_marks(line: str, finder: Finder, origin: str, **details: Any) -> Chain:
    pieces = MARK.split(line)
    passage = finder.find("".join(pieces[::2]))
    ends = list(accumulate(map(len, pieces[:-1:2])))
    found, places = located(passage, [(end - 2, end) for end in ends], finder)
    known = [evident(context) for context in found]
    checks = []
    for start, end, mark in zip([0, *ends], ends, pieces[1::2], strict=False):
        # A mark belongs to the last expression that starts before it.
        before = [(first, index) for index, (first, last) in enumerate(places) if first < end and start < last]
        if not before:
            checks.append(Check("missed", ()))
            continue
        index = max(before)[1]
        expression = found[index].expression
        labels = frozenset().union(*(_labels(each, expression, origin) for each in mark.split("|")))
        known[index] = labels
        forms = frozenset() if expression.ambiguity else labels
        checks.append(Check(expression.kind, ((index, sounding_like(expression, labels)),), forms))
    return labelled(passage, found, known, checks, origin=origin, **details)


def _labels(mark: str, expression: Expression, origin: str) -> Labels:
    if not mark.isascii():
        wanted, said = comparable(mark), sayings(expression)
        return said.get(wanted) or frozenset().union(*(said[words] for words in said if f" {wanted} " in f" {words} "))
    names = set(mark.split())
    if names - {*_TYPES, *_CASES, *_GENDERS, *_SENSES, "anim"} or names.isdisjoint([*_CASES, *_SENSES]):
        raise CrfkitError(
            f"{origin}: {{{mark}}} is not a form; write one like {{gen}}, {{ord loc f}}, {{acc m anim}} or {{time acc}}"
        )
    if not expression.ambiguity:
        return _forms(names, expression)
    # Without the name of a sense, a mark means the first sense that can have its form.
    for sense, meant in expression.ambiguity.senses.items():
        if sense in names and (meant.labels == FIXED or names.isdisjoint(_CASES)):
            return frozenset(SENSE_LABELS[sense, case] for case in CASES) & expression.choices
        if sense in names:
            return frozenset(SENSE_LABELS[sense, _CASES[name]] for name in names & {*_CASES}) & expression.choices
        if names.isdisjoint(_SENSES) and (forms := _forms(names, meant)):
            cases = CASES if forms == FIXED else [FORM_OF[form].case for form in forms if form != ABSENT]
            return frozenset(SENSE_LABELS[sense, case] for case in cases)
    return frozenset()


def _forms(names: set[str], expression: Expression) -> Labels:
    cases = [case for name, case in _CASES.items() if name in names]
    numeral_type = next((each for name, each in _TYPES.items() if name in names), CARDINAL)
    if expression.labels == FIXED:
        is_plain = numeral_type == CARDINAL and (names & {"nom", "acc"} or not cases)
        return FIXED if is_plain or expression.kind in ("compound", "abbreviation") else frozenset()
    possible = [form for form in FORMS if form.type == numeral_type and form.case in cases]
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
