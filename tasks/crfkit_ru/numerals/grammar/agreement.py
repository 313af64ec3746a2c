"""Which forms of a number the noun after it leaves possible."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from crfkit_ru.numerals.grammar.forms import (
    ACC,
    CARDINAL,
    CASES,
    COLLECTIVE,
    FEM,
    GEN,
    LABELS,
    MASC,
    NOM,
    ORDINAL,
    PLURAL,
    Form,
    make_form,
)
from crfkit_ru.numerals.grammar.speller import counted
from crfkit_ru.numerals.grammar.words import Cell

Cells = frozenset[Cell]


class Fit(NamedTuple):
    labels: frozenset[str]
    cases: str  # the types and cases among the labels, as one value
    facts: tuple[str, ...]  # the same one by one, with the genders


NO_FIT = Fit(frozenset(), "", ())


@lru_cache(1 << 14)
def fit(size: str, simple: bool, several: bool, adjectives: tuple[Cells, ...], nouns: Cells | None) -> Fit:
    """`simple` is for numbers up to four. Without `nouns`, the last adjective is the noun, as in "2 рабочих"."""
    heads = nouns or frozenset(_as_nouns(adjectives[-1]))
    forms: set[Form] = set()
    for noun in heads:
        agreeing = all(_agrees(cells, noun.case, noun.plural, noun.gender) for cells in adjectives)
        if agreeing:
            forms.update(_ordinals(noun, several))
        if agreeing or (size in ("few", "part") and all(map(_is_direct_plural, adjectives))):
            forms.update(_cardinals(size, simple, noun, is_adjective=not nouns))
    pairs = sorted({f"{form.type} {form.case}" for form in forms})
    genders = {f"{form.type} {form.gender}" for form in forms if form.type == CARDINAL}
    ordinals = {f"{ORDINAL} {form.case} {form.gender}" for form in forms if form.type == ORDINAL}
    animate = {f"{form.type} animate" for form in forms if form.animate}
    missing = [f"no {type}" for type in (CARDINAL, ORDINAL) if all(form.type != type for form in forms)]
    missing += [f"no {CARDINAL} {case}" for case in (NOM, GEN, ACC) if f"{CARDINAL} {case}" not in pairs]
    facts = [*pairs, *sorted(genders | ordinals | animate), *missing]
    return Fit(frozenset(LABELS[form] for form in forms), ",".join(pairs), tuple(f"fits {fact}" for fact in facts))


def _as_nouns(adjective: Cells) -> Iterator[Cell]:
    return (Cell(cell.case, cell.plural, MASC if cell.plural else cell.gender, True) for cell in adjective)


def _agrees(adjective: Cells, case: str, plural: bool, gender: str) -> bool:
    return any(cell.case == case and cell.plural == plural and (plural or cell.gender == gender) for cell in adjective)


def _is_direct_plural(adjective: Cells) -> bool:
    return any(cell.plural and cell.case in (NOM, GEN) for cell in adjective)


def can_modify(adjective: Cells, nouns: Cells) -> bool:
    """Whether the adjective agrees with the noun, or could after two to four: "два новых дома"."""
    return any(
        _agrees(adjective, noun.case, noun.plural, noun.gender)
        or (noun.case == GEN and not noun.plural and _is_direct_plural(adjective))
        for noun in nouns
    )


def _ordinals(noun: Cell, several: bool) -> Iterator[Form]:
    yield make_form(ORDINAL, noun.case, PLURAL if noun.plural else noun.gender, noun.animate)
    if several and noun.plural:  # "в пятом и шестом классах"
        yield make_form(ORDINAL, noun.case, noun.gender, noun.animate)


def _cardinals(size: str, simple: bool, noun: Cell, is_adjective: bool) -> Iterator[Form]:
    written, no_singular = (noun.case, noun.plural), noun.gender == PLURAL
    gender = MASC if no_singular else noun.gender
    for case in CASES:
        direct = case in (NOM, ACC)
        if size == "one":
            if noun.case == case and noun.plural == no_singular:
                yield make_form(CARDINAL, case, noun.gender, noun.animate)
        elif size == "few" and direct:
            yield from _few(case, simple, noun, is_adjective)
        elif written == counted(size, case) or (size in ("round", "part") and written in _loosely(case)):
            yield make_form(CARDINAL, case, gender)


def _loosely(case: str) -> tuple[tuple[str, bool], ...]:
    """What people write after thousands and decimals: "к 2000 рублям", "5,5 тысяч"."""
    return ((GEN, True),) if case in (NOM, ACC) else ((GEN, True), (case, True))


def _few(case: str, simple: bool, noun: Cell, is_adjective: bool) -> Iterator[Form]:
    shows_animacy = case == ACC and simple and noun.animate
    if (noun.case, noun.plural) == (GEN, False) and not is_adjective and not shows_animacy:
        yield make_form(CARDINAL, case, noun.gender)
    if (noun.case, noun.plural) == (NOM, True) and (is_adjective or noun.adjectival):
        yield make_form(CARDINAL, case, FEM)  # "две золотые"
    if (noun.case, noun.plural) != (GEN, True):
        return
    if shows_animacy:
        yield make_form(CARDINAL, case, FEM if noun.gender == FEM else MASC, True)
    if (is_adjective or noun.adjectival) and not shows_animacy:
        yield make_form(CARDINAL, case, MASC if noun.gender == PLURAL else noun.gender)
    if noun.gender == PLURAL or (noun.animate and noun.gender == MASC and case == NOM):
        yield make_form(COLLECTIVE, case, PLURAL)
