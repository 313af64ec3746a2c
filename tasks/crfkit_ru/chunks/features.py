"""The features of the chunker."""

from functools import lru_cache
from typing import Any

from crfkit import Sentence
from crfkit.features import bias, column, edge, per_sentence
from crfkit_ru.language import tags
from crfkit_ru.language.attributes import all_pos, cases, form, lemma, role, shape, suffix
from crfkit_ru.language.words import words_of
from crfkit_ru.morph import context

TAGS = "ru_morph"


def pos(tag: str) -> str:
    upos = tags.split_tag(tag)[0]
    kind = tags.role(tag)
    return upos if kind in (upos, "noun") else f"{upos} {kind}"


def case(tag: str) -> str:
    return tags.split_tag(tag)[1].get("Case", "none")


def pos_and_case(tag: str) -> str:
    return f"{pos(tag)} {case(tag)}"


def animate(tag: str) -> str:
    return f"{pos(tag)} {tags.split_tag(tag)[1].get('Animacy', '')}"


@lru_cache(context.CACHED_PAIRS)
def _agreement(first: str, second: str) -> str:
    if "none" in (case(first), case(second)):
        return "none"
    return f"{case(first) == case(second)} {tags.agreement(first) == tags.agreement(second)}"


def agrees(sentence: Sentence) -> list[str]:
    labels = sentence.columns[TAGS]
    return ["none", *map(_agreement, labels, labels[1:])]


def noun_ahead(sentence: Sentence) -> list[str]:
    """Whether the next noun agrees with the word, and what lies between them."""
    found = []
    noun = between = ""
    for tag in reversed(sentence.columns[TAGS]):
        found.append(f"{_agreement(tag, noun)} {between}" if noun else "no noun")
        kind = tags.role(tag)
        if kind == "noun":
            noun = tag
            between = ""
        elif kind in ("finite", "infinitive", "ADP", "SCONJ"):
            noun = ""
        elif kind != "modifier":
            between = kind
    return found[::-1]


def modifier_behind(sentence: Sentence) -> list[str]:
    """Whether a modifier is still waiting for its noun, and the next noun agrees with it."""
    labels = sentence.columns[TAGS]
    found = []
    waiting = ""
    for tag, ahead in zip(labels, noun_ahead(sentence), strict=True):
        found.append(waiting or "none")
        kind = tags.role(tag)
        if kind in ("modifier", "NUM"):
            waiting = f"{tags.split_tag(tag)[0]} {ahead[:9]}"
        elif kind in ("noun", "finite", "infinitive", "ADP", "SCONJ"):
            waiting = ""
    return found


def title_behind(sentence: Sentence) -> list[str | None]:
    """Whether a person's name follows a title in the same case, with only genitives and names in between."""
    found: list[str | None] = []
    title = None
    for tag in sentence.columns[TAGS]:
        upos = tags.split_tag(tag)[0]
        person = "Animacy=Anim" in tag
        is_name = upos == "PROPN" and (person or "Abbr" in tag)
        found.append(None if not is_name else "none" if not title else str(case(tag) in (title, "none")))
        if upos == "NOUN" and person and not (title and case(tag) == "Gen"):
            title = case(tag)
        elif case(tag) != "Gen" and upos not in ("PROPN", "X"):
            title = None
    return found


def preposition(sentence: Sentence) -> list[Any]:
    return context.preposition(words_of(sentence))


def chunk_features() -> list[Any]:
    upos = column(TAGS, pos)
    cased = column(TAGS, pos_and_case)
    animacy = column(TAGS, animate)
    agree = per_sentence(agrees)
    may_agree = per_sentence(context.may_agree)
    ahead = per_sentence(noun_ahead)
    behind = per_sentence(modifier_behind)
    title = per_sentence(title_behind)
    return [
        bias,
        form.window(-1, 1),
        [form[-2], form[2]],
        lemma.window(-1, 1),
        [suffix(2), suffix(3)[-1], suffix(3)],
        [*shape.window(-1, 1), shape[-1] & shape, shape & shape[1]],
        [*all_pos.window(-1, 1), all_pos[-1] & all_pos, all_pos & all_pos[1]],
        [role[-1] & role & cases, role & role[1] & cases[1], cases[-1] & cases, cases & cases[1]],
        [role[-1] & role & may_agree, role & role[1] & may_agree[1]],
        per_sentence(preposition) & role & cases,
        [*upos.window(-2, 2), *(upos[-1] & upos).window(-1, 2)],
        (upos[-1] & upos & upos[1]).window(-1, 1),
        [*cased.window(-1, 1), *(cased[-1] & cased).window(0, 1), upos[-1] & cased, upos & cased[1]],
        [*(upos[-1] & upos & agree).window(0, 1), *(animacy[-1] & animacy & agree).window(0, 1)],
        [form & upos[1], upos[-1] & form, form[-1] & upos, upos & form[1], lemma[-1] & cased, lemma & cased[1]],
        [upos & ahead, (upos & ahead)[1], upos & behind, form & behind, upos & behind & upos[1]],
        [*title.window(0, 1), *(title & cased[-1]).window(0, 1)],
        edge([upos, upos[-1]]),
    ]
