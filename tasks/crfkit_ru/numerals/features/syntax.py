"""Features from a table of government, which was counted in far more text than has labelled numbers."""

from collections.abc import Iterator
from functools import cache, lru_cache

from crfkit_lexicons.ru import classes_by_word
from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals.context.clause import Clause
from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.grammar.forms import CASES, DAT, GEN, NOM
from crfkit_ru.numerals.grammar.words import VERBS, Word

GOVERNED_CASES = classes_by_word("numerals/prepositions")
SHORT_PREPOSITIONS = {"со": "с", "во": "в", "обо": "о", "об": "о", "подо": "под"}
_AGES = ("год", "месяц", "неделя", "день", "мес")


@cache
def _government() -> dict[str, str]:
    """For a word, or a word with a preposition, a digit for each case: how often the phrase after it has that case."""
    return {key: levels for levels, keys in table("government") for key in keys.split()}


def government(governor: Word, preposition: str, side: str) -> tuple[str, ...]:
    pos = "VERB" if governor.pos in VERBS else governor.pos
    return _government_features(governor.lemma, pos, SHORT_PREPOSITIONS.get(preposition, preposition), side)


@lru_cache(1 << 14)
def _government_features(lemma: str, pos: str, preposition: str, side: str) -> tuple[str, ...]:
    levels = _government().get(f"{lemma}+{preposition}" if preposition else lemma, "")
    pairs = zip(CASES, levels, strict=False)
    return tuple(f"{pos} {side} {preposition} takes {case} {level}" for case, level in pairs if level != "0")


def barred_cases(preposition: Word) -> Iterator[str]:
    if cases := GOVERNED_CASES.get(preposition.text):
        yield from (f"prep bars {case}" for case in CASES if case not in cases)


def free_amount(context: Context, found: Clause) -> Iterator[str]:
    """An amount with no preposition."""
    governor, verb = context.governor, found.verb
    is_measure = context.role is Role.UNIT or "measure" in context.head.classes
    yield from government(governor, "", "next to")
    if verb is not governor and not governor.nouns:
        yield from government(verb, "", found.side)
    if verb is governor:
        yield f"verb {verb.tag} {verb.agreement} {found.lacks} {' '.join(verb.classes[:1])}"
        if "takes-genitive" in verb.classes:  # "Жилья лишились 5 семей": the object is there already
            before = context.at(context.left - 1)
            has_object = any(cell.case == GEN for cell in before.nouns) and not before.name
            yield f"genitive verb {has_object} {verb.agreement == 'plur'} {'subject' in found.lacks}"
    if not governor.nouns:
        return
    is_first = context.at(context.left - 1).pos in ("EDGE", ".", ":", "!", ",", ";", "(") or context.left < 2
    may_be_subject = any(cell.case == NOM for cell in governor.nouns)
    # Notices and receipts give a noun and its amount with nothing between: "Оплата 790 руб."
    yield f"heading {is_first} {may_be_subject} {is_measure} {found.side}"
    yield f"heading {is_first} {is_measure} before {context.at(context.after).pos}"
    yield f"heading {is_first} {may_be_subject} {context.unit} {context.size == 'round'} {found.side}"
    yield f"heading {is_first} {may_be_subject} {context.unit}"
    if found.side == "none":
        is_amount = is_measure or "time" in context.head.classes
        yield f"verbless {is_amount} {'governs' in governor.classes} {may_be_subject}"
    if "quantity" in governor.classes:
        yield f"quantity {governor.tag} after {context.at(context.left - 1).pos}"
    if context.head.lemma in _AGES or context.unit in _AGES:
        is_person = any(cell.animate and cell.case == DAT for cell in governor.nouns) or governor.name
        yield f"age of {is_person} {found.side == 'none'} {governor.tag}"
        yield f"age of {is_person} {is_first} before {context.at(context.after).pos}"


def modified(context: Context) -> Iterator[str]:
    """An adjective before the number shows its case: "последних пяти лет", but "целых пять лет"."""
    for adjective in context.passed:
        if adjective.adjectives and "filler" not in adjective.classes:
            cases = {cell.case for cell in adjective.adjectives if cell.plural and not cell.animate}
            yield from (f"adjective bars {case}" for case in CASES if cases and case not in cases)
