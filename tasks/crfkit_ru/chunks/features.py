"""The features of the chunker."""

from functools import lru_cache
from typing import Any

from crfkit import Sentence
from crfkit.features import bias, column, edge, per_sentence
from crfkit_ru.language import tags
from crfkit_ru.language.attributes import all_pos, cases, form, lemma, role, shape, suffix
from crfkit_ru.morph import context
from crfkit_ru.morph.survey import surveyed

TAGS = "ru_morph"


def pos(tag: str) -> str:
    own, kind = tags.split_tag(tag)[0], tags.role(tag)
    return own if kind in (own, "noun") else f"{own} {kind}"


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
    own = sentence.columns[TAGS]
    return ["none", *map(_agreement, own, own[1:])]


def noun_ahead(sentence: Sentence) -> list[str]:
    """Whether the next noun agrees with the word, and what lies between them."""
    found, noun, between = [], "", ""
    for tag in reversed(sentence.columns[TAGS]):
        found.append(f"{_agreement(tag, noun)} {between}" if noun else "no noun")
        kind = tags.role(tag)
        if kind == "noun":
            noun, between = tag, ""
        elif kind in ("finite", "infinitive", "ADP", "SCONJ"):
            noun = ""
        elif kind != "modifier":
            between = kind
    return found[::-1]


def modifier_behind(sentence: Sentence) -> list[str]:
    """Whether a modifier is still waiting for its noun, and the next noun agrees with it."""
    own = sentence.columns[TAGS]
    found, waiting = [], ""
    for tag, ahead in zip(own, noun_ahead(sentence), strict=True):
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
        own, person = tags.split_tag(tag)[0], "Animacy=Anim" in tag
        is_name = own == "PROPN" and (person or "Abbr" in tag)
        found.append(None if not is_name else "none" if not title else str(case(tag) in (title, "none")))
        if own == "NOUN" and person and not (title and case(tag) == "Gen"):
            title = case(tag)
        elif case(tag) != "Gen" and own not in ("PROPN", "X"):
            title = None
    return found


def chunk_features() -> list[Any]:
    p, pc, an = (column(TAGS, f) for f in (pos, pos_and_case, animate))
    agree, may, ahead, behind = map(per_sentence, (agrees, context.may_agree, noun_ahead, modifier_behind))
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
        [role[-1] & role & may, role & role[1] & may[1]],
        surveyed("preposition") & role & cases,
        [*p.window(-2, 2), *(p[-1] & p).window(-1, 2)],
        (p[-1] & p & p[1]).window(-1, 1),
        [*pc.window(-1, 1), *(pc[-1] & pc).window(0, 1), p[-1] & pc, p & pc[1]],
        [*(p[-1] & p & agree).window(0, 1), *(an[-1] & an & agree).window(0, 1)],
        [form & p[1], p[-1] & form, form[-1] & p, p & form[1], lemma[-1] & pc, lemma & pc[1]],
        [p & ahead, (p & ahead)[1], p & behind, form & behind, p & behind & p[1]],
        [*title.window(0, 1), *(title & pc[-1]).window(0, 1)],
        edge([p, p[-1]]),
    ]
