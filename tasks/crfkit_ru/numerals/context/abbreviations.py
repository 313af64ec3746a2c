"""The words round each abbreviation."""

from collections.abc import Sequence
from operator import attrgetter

from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.context.resolve import tokenize
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.grammar.senses import Sense
from crfkit_ru.numerals.grammar.words import Word

ADJECTIVE = "~"  # the token in place of an abbreviated adjective
_MAX_PASSED = 4


def abbreviation_contexts(
    text: str, abbreviations: Sequence[Expression], numbers: Sequence[Expression]
) -> list[Context]:
    """`text` is plain. Numbers stand in it as one token each."""
    tokens: list[str] = []
    found, position, starts = [], 0, {each.start for each in abbreviations}
    for expression in sorted([*abbreviations, *numbers], key=attrgetter("start")):
        tokens += tokenize(text, position, expression.start)
        is_number = expression.start not in starts
        if not is_number:
            found.append(
                Context(expression, tokens, len(tokens), role=Role.ABBREVIATION, candidates=expression.choices)
            )
        tokens.append("#" if is_number else _stand_in(expression))
        position = expression.end
    tokens += tokenize(text, position)
    for context, previous in zip(found, [None, *found], strict=False):
        context.previous = previous
        context.after = context.position + 1
        _find_governor(context)
        if previous and context.governor.text in ("и", "или") and context.left - previous.position < 3:
            context.left = previous.left  # "на рис. 3 и табл. 2"
            context.governor = previous.governor
    return found


def _stand_in(expression: Expression) -> str:
    """The noun of the likeliest sense, or the last word of a phrase."""
    if expression.ambiguity and next(iter(expression.ambiguity.senses)) is Sense.ADJECTIVE:
        return ADJECTIVE
    return (expression.speak if isinstance(expression.speak, str) else expression.unit).split()[-1].replace("ё", "е")


def _find_governor(context: Context) -> None:
    position = context.position - 1
    passed: list[Word] = []
    while len(passed) < _MAX_PASSED:
        here = context.at(position)
        is_adjective = here.pos in ("ADJ", "PRT") and here.adjectives and here.lemma != "который"
        is_ordinal = here.text == "#" and context.at(position - 1).pos in ("PREP", "EDGE")
        if not (is_adjective or is_ordinal or here.text in (ADJECTIVE, '"', "его", "ее", "их", "же")):
            break
        passed.append(here)
        position -= 1
    context.left = position
    context.governor = context.at(position)
    context.passed = passed
