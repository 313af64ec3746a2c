"""A rough look at the clause: its verb, and whether the verb still lacks a subject or an object."""

from collections.abc import Iterator
from typing import NamedTuple

from crfkit_ru.numerals.context.record import Context
from crfkit_ru.numerals.grammar.words import DASHES, EDGE, VERBS, Word

REACH = 14  # tokens
_STOPS = frozenset([".", "!", "?", ";", "…", "EDGE"])
_BREAKS = _STOPS | {",", ":", "(", "-"}
_BREAK_MARKS = (_BREAKS - {"EDGE"}) | {*DASHES}  # the same as tokens, which need no look-up
_NOUN_ENDINGS: tuple[str, ...] = ("ия", "ии", "ию", "ией", "иям", "ях", "ами", "ями", "ство", "ства", "стве", "ор")
_NOUN_ENDINGS += ("тора", "ке", "ков", "нов", "ский", "ской", "ского", "ских", "ская", "ские", "ском")
_WITH_NUMBERS = ("plur", "neut", "sing")  # the forms of a verb whose subject is an amount
_NOMINAL = ("NOUN", "NPRO", "ADJ", "PRT", "LATN", "UNKN", "#", "NUM", '"')


class Clause(NamedTuple):
    verb: Word
    side: str  # left, right, or far for one on the left past a comma
    negated: bool
    lacks: str  # the subject, the object, both or nothing
    between: str  # what stands between a verb on the left and the number


def clause(context: Context, start: int) -> Clause:
    """`start` is the position of the last word on the left that is not part of the number's own phrase."""
    position, crossed = _verb_on_left(context, start)
    if position is not None and not crossed:
        return _with_verb_on_left(context, position, start, "left")
    if (ahead := _verb_on_right(context)) is not None:
        verb, opening = context.at(ahead), _opening(context, start)
        stretches = (opening, start + 1), (context.after + 1, ahead)
        has_subject = verb.agreement not in _WITH_NUMBERS or any(
            _has_subject(context, *each, verb) for each in stretches
        )
        lacks = "" if has_subject else "subject?" if _has_subject(context, ahead + 1, ahead + 4, verb) else "subject"
        return Clause(verb, "right", context.at(ahead - 1).text == "не", lacks, "")
    if position is not None:
        return _with_verb_on_left(context, position, start, "far")
    return Clause(EDGE, "none", False, "", "")


def _verb_on_left(context: Context, start: int) -> tuple[int | None, bool]:
    crossed, depth = False, 0
    for position in range(start, max(-1, start - REACH), -1):
        if _is_no_verb(context.tokens[position]):
            continue
        here = context.at(position)
        depth += (here.pos == ")") - (here.pos == "(" and depth > 0)
        if depth or (here.pos == "(" and position < start - 1):
            continue
        if here.pos in _STOPS and not _is_abbreviated(context, position):
            break
        if here.pos in VERBS and not _modifies_next(context, position):
            return position, crossed
        crossed = crossed or here.pos in _BREAKS
    return None, False


def _is_no_verb(token: str) -> bool:
    """Known from the ending, which saves looking the word up."""
    return token.endswith(_NOUN_ENDINGS)


def _is_abbreviated(context: Context, dot: int) -> bool:
    return context.at(dot).pos == "." and 0 < len(context.at(dot - 1).text) < 3 and context.at(dot - 1).pos != "#"


def _modifies_next(context: Context, position: int) -> bool:
    here = context.at(position)
    return here.pos == "PRT" and context.at(position - 1).pos != "," and context.at(position + 1).pos in ("NOUN", "ADJ")


def _verb_on_right(context: Context) -> int | None:
    for position in range(context.after, min(context.after + REACH, len(context.tokens))):
        if _is_no_verb(context.tokens[position]):
            continue
        pos = context.at(position).pos
        if pos in ("VERB", "PRED"):
            return position
        if pos in _BREAKS:
            break
    return None


def _opening(context: Context, position: int) -> int:
    """Where the stretch without punctuation that holds `position` starts."""
    first = position + 1
    while first > position - REACH and first > 0 and context.tokens[first - 1] not in _BREAK_MARKS:
        first -= 1
    return first


def _with_verb_on_left(context: Context, position: int, start: int, side: str) -> Clause:
    verb, before = context.at(position), context.at(position - 1)
    lacks = []
    opening = _opening(context, position - 1)
    if verb.agreement in _WITH_NUMBERS and not _has_subject(context, opening, start + 1, verb):
        lacks.append("subject" if opening < position else "first")
    objects = _free_nouns(context, position + 1, start + 1)
    if verb.tag.endswith(":tran") and not any("Acc" in noun.tag for noun in objects):
        lacks.append("object")
    following = context.at(position + 1)
    between = "" if position == start else following.text if following.pos == "PREP" else following.tag
    return Clause(verb, side, before.text == "не", "+".join(lacks), between)


def _has_subject(context: Context, first: int, end: int, verb: Word) -> bool:
    for noun in _free_nouns(context, first, end):
        cells = [cell for cell in noun.nouns if cell.case == "Nom"]
        if not noun.nouns and ("Nom" in noun.tag or noun.pos in ("LATN", "UNKN")):
            return True
        if any(cell.plural == (verb.agreement == "plur") for cell in cells) or (cells and noun.name):
            return verb.agreement != "neut" or any(cell.gender == "Neut" for cell in cells)
    return False


def _free_nouns(context: Context, first: int, end: int) -> Iterator[Word]:
    """The heads of the noun phrases that no preposition or other noun governs."""
    governed = False
    for position in range(first, end):
        here = context.at(position)
        if here.pos not in _NOMINAL:
            governed = here.pos == "PREP"
        elif "time" in here.classes or "month" in here.classes:
            governed = False
        elif here.pos in ("NOUN", "NPRO", "LATN", "UNKN") or here.lemma == "который":
            # After another noun, only one that cannot be in the genitive starts a phrase of its own.
            follows = context.at(position - 1).pos == "NOUN" and "Gen" not in here.tag and not here.name
            if not governed or (follows and not here.tag.endswith("any")):
                yield here
            governed = here.pos != "NPRO"
