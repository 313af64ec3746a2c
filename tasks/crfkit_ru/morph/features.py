"""The features of the part-of-speech and morphology taggers."""

from typing import Any

from crfkit.features import word
from crfkit_lexicons.ru import word_classes
from crfkit_ru.language.attributes import all_pos, cases, form, naming, role, shape, suffix, tag
from crfkit_ru.language.frequencies import declension
from crfkit_ru.language.shapes import NUMBER_SHAPES
from crfkit_ru.language.tags import agreement
from crfkit_ru.language.words import describe
from crfkit_ru.morph.context import context_features

_MONTHS = frozenset(word_classes("time_words")["month"])
_DATED = frozenset({"год", "г", "г.", "гг", "гг.", "век", "в.", "вв."})


def sure_lemma(token: str) -> str | None:
    """A homonym's likeliest lemma would pass that word's tags on to the other."""
    described = describe(token)
    return described.lemma if described.has_one_lemma else None


def number(token: str) -> str | None:
    kind = describe(token).shape
    return kind if kind in NUMBER_SHAPES else None


def counted(token: str) -> str:
    """What the word tells of a number before it: a date is an ordinal, and a count takes the genitive."""
    described = describe(token)
    if described.lemma in _MONTHS:
        return "month"
    if described.lemma in _DATED:
        return described.form
    return described.profile.role + described.profile.cases + " plural" * ("Plur" in described.profile.tag)


def unknown_name(token: str) -> tuple[str, ...] | None:
    """How a large corpus declines a capitalised word that the dictionary lacks, which shows its gender and case."""
    described = describe(token)
    if described.shape != "title" or described.profile.known:
        return None
    ending, commonest, instrumental = declension(described.form)
    return f"{ending} {commonest}", f"{ending} {commonest} {instrumental}"


def name_kind(token: str) -> str | None:
    """What the dictionary takes a capitalised word for, such as a woman's first name."""
    described = describe(token)
    if described.shape != "title":
        return None
    if not described.profile.known:
        return "unknown"
    kinds = [kind for kind in ("Name", "Surn", "Patr", "Geox") if kind in described.profile.evidence]
    return f"{kinds[0]} {agreement(described.profile.tag)}" if kinds else None


def subject_form(token: str) -> str | None:
    """What a verb or a noun says of a name beside it: the gender, and whether it is a person's."""
    profile = describe(token).profile
    if profile.pos == "NOUN":
        return f"{agreement(profile.tag)} {'Animacy=Anim' in profile.tag} {profile.cases}"
    return profile.verb_form or None


def name_features() -> list[Any]:
    kind = word(name_kind)
    neighbour = word(subject_form)
    return [
        [word(unknown_name), kind, kind[-1] & kind, kind & kind[1], kind[-1] & suffix(2) & shape, form[-1] & kind],
        [neighbour[-1] & kind, kind & neighbour[1], neighbour[-2] & kind[-1] & kind, kind & kind[1] & neighbour[2]],
    ]


def morphology_features() -> list[Any]:
    digits = word(number)
    noun = word(counted)
    suffix2 = suffix(2)
    evidence, place, preposition, before, after = context_features()
    return [
        [form, word(sure_lemma), shape, tag, all_pos, suffix2, suffix(3), evidence],
        [form[-1], form[1], all_pos[-1], all_pos[1], cases[-1], cases[1], shape[-1] & shape, shape & shape[1]],
        [form & role[1], role[-1] & form, form[-1] & form, form & form[1]],
        [role[-2] & role[-1], role[1] & role[2]],
        [place, place & naming, shape & all_pos, shape & suffix2],
        [digits & noun[1], digits & noun[2], form[-1] & digits],
        [preposition, before, after, before & cases, after & cases],
    ]
