"""The features of the part-of-speech and morphology taggers."""

from typing import Any

from crfkit.features import per_sentence, word
from crfkit_lexicons.ru import word_classes
from crfkit_ru import attributes as own
from crfkit_ru.morph import context, position
from crfkit_ru.shapes import NUMBER_SHAPES
from crfkit_ru.words import describe

_CLOSED = frozenset({"SCONJ", "CCONJ", "PART", "ADV", "PRON", "DET", "AUX", "ADP", "INTJ"})
_MONTHS = frozenset(word_classes("time_words")["month"])
_DATED = frozenset({"год", "г", "г.", "гг", "гг.", "век", "в.", "вв."})


def choice(token: str) -> str:
    """The parts of speech to choose from or, for an ambiguous function word, the word."""
    word = describe(token)
    return word.form if word.profile.pos in _CLOSED and "/" in word.profile.all_pos else word.profile.all_pos


def number(token: str) -> str | None:
    shape = describe(token).shape
    return shape if shape in NUMBER_SHAPES else None


def counted(token: str) -> str:
    """What the word tells of a number before it: a date is an ordinal, and a count takes the genitive."""
    word = describe(token)
    if word.lemma in _MONTHS:
        return "month"
    return (
        word.form
        if word.lemma in _DATED
        else word.profile.role + word.profile.cases + " plural" * ("Plur" in word.profile.tag)
    )


def pos_features() -> dict[str, Any]:
    form, role, all_pos, shape, cases = own.form, own.role, own.all_pos, own.shape, own.cases
    options, digits, noun = word(choice), word(number), word(counted)
    capital, predicates, pauses = map(per_sentence, (position.capital, position.predicates, position.pauses))
    return dict(
        word=[form, own.lemma, shape, own.tag, own.evidence, own.shares, own.marks, all_pos],
        suffix=[own.suffix(1), own.suffix(2), own.suffix(3), own.suffix(4)],
        form1=[form[-1], form[1]],
        pos1=[all_pos[-1], all_pos[1]],
        shape1=[shape[-1] & shape, shape & shape[1]],
        cases1=[cases[-1], cases[1]],
        verb1=[own.verb[-1], own.verb[1]],
        formpos=[form & role[1], role[-1] & form],
        bigram=[form[-1] & form, form & form[1]],
        capital=[capital, capital & own.naming],
        frame=[predicates & options, predicates & all_pos],
        pauses=[pauses & options, pauses & all_pos],
        tri=[role[-1] & options & role[1], options & own.tag[1], own.tag[-1] & options, options & role[1] & role[2]],
        digit=[digits & noun[1], digits & noun[2], form[-1] & digits, per_sentence(position.unopened)],
        governor=per_sentence(context.governor),
        head=per_sentence(context.head_noun),
    )


def morphology_features() -> dict[str, Any]:
    cases = own.cases
    before, after = per_sentence(context.verb_before), per_sentence(context.verb_after)
    clause = per_sentence(context.clause)
    return pos_features() | dict(
        govcases=per_sentence(context.governor) & cases,
        govlemma=per_sentence(context.governor_lemma),
        prep=per_sentence(context.preposition),
        before=before,
        after=after,
        vcases=[before & cases, after & cases],
        verblemma=per_sentence(context.verb_lemma),
        clause=clause,
        clausecases=clause & cases,
        nounbefore=per_sentence(context.noun_before),
        antecedent=per_sentence(context.antecedent),
    )
