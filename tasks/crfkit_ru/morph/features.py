"""The features of the part-of-speech and morphology taggers."""

from typing import Any

from crfkit import Sentence
from crfkit.features import per_sentence, word
from crfkit_lexicons.ru import word_classes
from crfkit_ru.attributes import all_pos, cases, form, lemma, naming, role, shape, suffix, tag
from crfkit_ru.morph import context, position
from crfkit_ru.morph.profile import Evidence
from crfkit_ru.shapes import NUMBER_SHAPES
from crfkit_ru.words import describe

_MONTHS = frozenset(word_classes("time_words")["month"])
_DATED = frozenset({"год", "г", "г.", "гг", "гг.", "век", "в.", "вв."})


def evidence(sentence: Sentence) -> list[Evidence]:
    """Of the sentence, and not of the word, so that the engine remembers it by value: many words share one."""
    return [word.profile.evidence for word in map(describe, sentence.tokens)]


def number(token: str) -> str | None:
    own = describe(token).shape
    return own if own in NUMBER_SHAPES else None


def counted(token: str) -> str:
    """What the word tells of a number before it: a date is an ordinal, and a count takes the genitive."""
    own = describe(token)
    if own.lemma in _MONTHS:
        return "month"
    if own.lemma in _DATED:
        return own.form
    return own.profile.role + own.profile.cases + " plural" * ("Plur" in own.profile.tag)


def morphology_features() -> list[Any]:
    digits, noun = word(number), word(counted)
    place, before, after = map(per_sentence, (position.place, context.verb_before, context.verb_after))
    return [
        [form, lemma, shape, tag, all_pos, suffix(2), suffix(3), per_sentence(evidence)],
        [form[-1], form[1], all_pos[-1], all_pos[1], cases[-1], cases[1], shape[-1] & shape, shape & shape[1]],
        [form & role[1], role[-1] & form, form[-1] & form, form & form[1]],
        [role[-2] & role[-1], role[1] & role[2]],
        [place, place & naming],
        [digits & noun[1], digits & noun[2], form[-1] & digits],
        [per_sentence(context.preposition), before, after, before & cases, after & cases],
    ]
