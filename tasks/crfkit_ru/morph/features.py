"""The features of the part-of-speech and morphology taggers."""

from typing import Any

from crfkit.features import word
from crfkit_lexicons.ru import word_classes
from crfkit_ru.language.attributes import all_pos, cases, form, naming, role, shape, suffix, tag
from crfkit_ru.language.shapes import NUMBER_SHAPES
from crfkit_ru.language.words import describe
from crfkit_ru.morph.survey import surveyed

_MONTHS = frozenset(word_classes("time_words")["month"])
_DATED = frozenset({"год", "г", "г.", "гг", "гг.", "век", "в.", "вв."})


def sure_lemma(token: str) -> str | None:
    """A homonym's likeliest lemma would pass that word's tags on to the other."""
    own = describe(token)
    return own.lemma if own.has_one_lemma else None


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
    digits, noun, suffix2 = word(number), word(counted), suffix(2)
    place, before, after = map(surveyed, ("place", "verb_before", "verb_after"))
    return [
        [form, word(sure_lemma), shape, tag, all_pos, suffix2, suffix(3), surveyed("evidence")],
        [form[-1], form[1], all_pos[-1], all_pos[1], cases[-1], cases[1], shape[-1] & shape, shape & shape[1]],
        [form & role[1], role[-1] & form, form[-1] & form, form & form[1]],
        [role[-2] & role[-1], role[1] & role[2]],
        [place, place & naming, shape & all_pos, shape & suffix2],
        [digits & noun[1], digits & noun[2], form[-1] & digits],
        [surveyed("preposition"), before, after, before & cases, after & cases],
    ]
