"""Treebanks: digit tokens that have features are gold, and ordinary noun phrases show which case goes where."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

from crfkit import Sentence
from crfkit_ru.language.dictionary import analyzer
from crfkit_ru.numerals.chain import Chain, Check
from crfkit_ru.numerals.context.resolve import contexts
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.finder.roman import value_of
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import (
    ACC,
    CARDINAL,
    CASES,
    FIXED,
    FORM_OF,
    FORMS,
    GEN,
    GENDERS,
    NOM,
    ORDINAL,
    PLURAL,
    labels_of,
)
from crfkit_ru.numerals.grammar.words import word
from crfkit_ru.numerals.learning.gold import Labels, comparable, labelled, sounding_like
from crfkit_ru.numerals.learning.spelled import from_text

_TYPES = {"NUM": CARDINAL, "ADJ": ORDINAL}
_QUOTES = {"&#39;&#39;": "»", "``": "«", "&#39;": "'"}  # as GSD writes them; the digits are no number
_NUMBER = re.compile(r"\d+(?:[,.:/-]\d+)*(?:-[а-я]{1,3})?|[IVX]+").fullmatch


class Token(NamedTuple):
    start: int
    end: int
    text: str
    pos: str
    features: dict[str, str]


def tokens_of(sentence: Sentence) -> tuple[str, list[Token]]:
    text, offsets = sentence.text or "", sentence.offsets or ()
    for escaped, quote in _QUOTES.items():
        text = text.replace(escaped, quote.center(len(escaped)))
    columns = zip(offsets, sentence.tokens, sentence.columns["upos"], sentence.columns["feats"], strict=True)
    return text, [
        Token(*place, token, pos, dict(pair.partition("=")[::2] for pair in features.split("|")))
        for place, token, pos, features in columns
    ]


def from_treebank(sentence: Sentence, finder: Finder) -> Chain | None:
    """The sentence with its digits' gold forms or, if they have none, with whatever plain text would give."""
    text, tokens = tokens_of(sentence)
    gold = [(token, labels) for token in tokens if _NUMBER(token.text) and (labels := _forms(token, token.pos))]
    if not gold:
        return None
    passage = finder.find(text)
    known: list[Labels | None] = [None] * len(passage.expressions)
    checks = []
    for token, labels in gold:
        index = next(
            (i for i, (start, end) in enumerate(passage.offsets()) if start < token.end and token.start < end), None
        )
        if index is None:
            checks.append(Check("missed", (), labels))
            continue
        expression = passage.expressions[index]
        known[index] = known[index] or labels & expression.labels
        checks.append(Check(expression.kind, ((index, _saying(expression, token.text, labels)),), labels))
    return labelled(passage, contexts(passage), known, checks, origin=sentence.origin)


def _forms(token: Token, pos: str) -> Labels:
    features = token.features
    if pos not in _TYPES or features.get("Case") not in CASES:
        return frozenset()
    gender = PLURAL if features.get("Number") == PLURAL and pos == "ADJ" else features.get("Gender")
    genders = [gender] if gender in GENDERS else GENDERS if pos == "ADJ" else GENDERS[:3]
    forms = [form for form in FORMS if form[:2] == (_TYPES[pos], features["Case"]) and form.gender in genders]
    if "Animacy" in features:
        forms = [form for form in forms if form.animate == (features["Animacy"] == "Anim")] or forms
    return labels_of(forms)


def _saying(expression: Expression, written: str, gold: Labels) -> Labels:
    """The labels with which the expression says this token as the gold forms do."""
    if not (written.isdigit() and len(written) <= speller.MAX_DIGITS) and not written.isalpha():
        return (
            sounding_like(expression, FIXED)
            if expression.labels == FIXED
            else sounding_like(expression, gold & expression.labels)
        )
    if expression.labels != FIXED and gold & expression.labels:
        return sounding_like(expression, gold & expression.labels)
    number = speller.Number(written if written.isdigit() else str(value_of(written) or 0))
    wanted = [f" {comparable(speller.spell(number, FORM_OF[label]))} " for label in gold]
    return frozenset(
        label
        for label in expression.choices
        if any(words in f" {comparable(expression.say(label))} " for words in wanted)
    )


def derived(sentence: Sentence, finder: Finder) -> Iterator[Chain]:
    """Examples from a sentence without digits: its spelled numerals, and a number put into its noun phrases."""
    text, tokens = tokens_of(sentence)
    if any(character.isdigit() for character in text):
        return
    if spelled := from_text(text, finder, origin=sentence.origin):
        yield spelled
    for position in range(len(tokens)):
        if change := _with_number(tokens, position, crc32(f"{position}{text}".encode())):
            start, end, words, labels = change
            passage = finder.find(text[:start] + words + text[end:])
            known = [
                labels & each.labels if place[0] == start else None
                for each, place in zip(passage.expressions, passage.offsets(), strict=True)
            ]
            if any(known):
                yield labelled(passage, contexts(passage), known, [], origin=sentence.origin, source="treebank")


def _with_number(tokens: Sequence[Token], position: int, chance: int) -> tuple[int, int, str, Labels] | None:
    """A count before a plural noun, or an ordinal in place of an adjective. The numeral takes the phrase's case."""
    noun = tokens[position]
    case = noun.features.get("Case")
    if noun.pos != "NOUN" or case not in CASES or not noun.text.islower():
        return None
    first = position
    while first and tokens[first - 1].pos == "ADJ":
        first -= 1
    before = tokens[first - 1] if first else None
    if before and (
        before.pos in ("NUM", "DET", "CONJ", "CCONJ") or before.text in (",", "-") or word(before.text).pos == "NUM"
    ):
        return None
    if before and before.pos in ("ADV", "PART") and (first < position or "comparative" in word(before.text).classes):
        return None  # in "более крупные города", более belongs to the adjective
    if noun.features.get("Number") != PLURAL:
        if first != position - 1 or ("ordered" not in word(noun.text).classes and chance % 8):
            return None
        return tokens[first].start, noun.end, f"{2 + chance // 8 % 18} {noun.text}", _forms(noun, "ADJ")
    # The noun's case is not the numeral's: after a nominative or an accusative the noun is in the genitive.
    counted = _genitive_plural(noun.text) if case in (NOM, ACC) else noun.text
    if counted is None:
        return None
    labels = labels_of(form for form in FORMS if form[:2] == (CARDINAL, case) and form.gender != PLURAL)
    is_animate = noun.features.get("Animacy") == "Anim"
    value = 2 + chance // 8 % 3 if is_animate and case in (ACC, GEN) and chance % 2 else 5 + chance // 8 % 15
    return tokens[first].start, noun.end, f"{value} {counted}", labels


def _genitive_plural(noun: str) -> str | None:
    parse = next((each for each in analyzer().parse(noun) if {"NOUN", "plur"} <= each.tag.grammemes), None)
    form = parse and parse.inflect({"gent", "plur"})
    return None if not form else "человек" if form.word == "людей" else form.word
